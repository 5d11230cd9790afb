// Logic shared by Claude Code and Codex, whose settings are layers: the user's files, then a project's.
import { containsPath } from '../../base/paths.ts'
import { getEntryRule, type RuleEntry } from '../schema.ts'
import { getStartRules, STARTS } from '../starts.ts'
import { withExceptions, type ImportedRules } from './imported-rules.ts'

export interface SettingsSource {
  path: string
  text: string
  /** The directory that the file's relative paths resolve against, or `.` for the agent's workspace. */
  root: string
  homeDirectory: string
  /** Undefined for a file that applies everywhere. */
  project?: string | undefined
  /** Whether the file's allows are imported. */
  isTrusted: boolean
}

export interface SettingsLayer extends SettingsSource {
  imported: ImportedRules
}

/** The layers that apply in `project`, in ascending precedence. */
export const selectLayers = <T extends SettingsSource>(layers: readonly T[], project: string | undefined): T[] =>
  layers.filter(layer => !layer.project || (!!project && containsPath(layer.project, project)))

/**
 * Adds the start of each scope to that scope's last layer. `getImpliedAllows` maps merged layers to the allows that
 * their mode implies, or to undefined if they set no mode.
 */
export function addStarts<T extends SettingsLayer>(
  layers: readonly T[],
  getImpliedAllows: (merged: readonly T[]) => string[] | undefined,
): void {
  const inheritedAllows = new Set<string>()
  for (const [project, scope] of Map.groupBy(layers, layer => layer.project)) {
    const merged = selectLayers(layers, project)
    const requested =
      getImpliedAllows(merged) ?? (inheritedAllows.size > 0 ? getStartRules('careful').allow : undefined)
    const { imported } = scope.findLast(layer => layer.isTrusted) ?? scope.at(-1) ?? {}
    if (!requested || !imported) continue
    // An untrusted layer can narrow the mode and cannot widen it.
    const trustedAllows = getImpliedAllows(merged.filter(layer => layer.isTrusted)) ?? []
    const allowed = requested.filter(rule => trustedAllows.includes(rule))
    const start = STARTS.find(name => getStartRules(name).allow.every(rule => allowed.includes(rule)))
    if (start) imported.notes.push({ key: 'import.start', params: { start } })
    imported.addImplied('ask', getStartRules('careful').ask)
    if (inheritedAllows.difference(new Set(allowed)).size > 0) {
      // An outer scope's start also applies in this project. An `ask` whose exceptions have arguments overrides it.
      const unconditional = merged
        .flatMap(layer => layer.imported.explicitAllows)
        .filter(entry => typeof entry === 'string' || !entry.except)
      const exceptions = [...allowed, ...unconditional.map(getEntryRule)].map(rule =>
        rule === 'group:confined' ? 'bash' : rule,
      )
      imported.addImplied('ask', [withExceptions('group:changes', ['group:read-only', ...exceptions])])
    }
    imported.addImplied('allow', allowed)
    for (const rule of allowed) inheritedAllows.add(rule)
  }
}

/** Tools whose file rules the sandbox enforces, and which need the system directories to start. */
const PROCESS_TOOLS = ['bash', 'terminal_open', 'run_code']
const USER_DATA_ROOTS = ['~/', '/Users', '/home', '/root', '/Volumes', '/mnt', '/media', '/run/media', '/srv']

/** Rules that limit reads to the workspace: `fileTools` for all other paths, and `processes` for user data only. */
export const OUTSIDE_READS = {
  fileTools: [withExceptions('read(/**)', ['read(./)', ...PROCESS_TOOLS])],
  processes: USER_DATA_ROOTS.map((root): RuleEntry =>
    withExceptions(`read(${root})`, ['read(./)', 'read(~/.gitconfig)', 'read(~/.config/git)']),
  ),
}
