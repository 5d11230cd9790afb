import { parse, TomlError } from 'smol-toml'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { getStartRules } from '../starts.ts'
import { FieldReader, toText } from './field-reader.ts'
import { ImportedRules, withExceptions } from './imported-rules.ts'
import { addStarts, OUTSIDE_READS, selectLayers, type SettingsLayer, type SettingsSource } from './layers.ts'

interface CodexLayer extends SettingsLayer {
  config: unknown
}

const SPECIAL_PATHS = new Map([
  [':root', '/'],
  [':workspace_roots', '.'],
  [':project_roots', '.'],
  [':slash_tmp', '/tmp'],
])

export function parseToml(path: string, text: string): Record<string, unknown> {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' })
  } catch (error) {
    if (!(error instanceof TomlError)) throw error
    // The rest of the message quotes the file, which may contain a secret.
    throw new UserFacingError('import.badToml', { path, line: error.line, cause: error.message.replace(/\n.*/s, '') })
  }
}

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Merges tables recursively. Any other value of `override` replaces that of `base`. */
function mergeTables(base: unknown, override: unknown): unknown {
  if (!isTable(base) || !isTable(override)) return override ?? base
  const keys = Object.keys({ ...base, ...override })
  return Object.fromEntries(keys.map(key => [key, mergeTables(base[key], override[key])]))
}

const mergeLayers = (layers: readonly CodexLayer[]): FieldReader =>
  new FieldReader(layers.map(layer => layer.config).reduce(mergeTables, {}))

/** The permission profile `name` merged over its ancestors. `extends` of the result is its built-in ancestor, if any. */
function resolveProfile(config: FieldReader, name: unknown, descendants: unknown[] = []): unknown {
  const profile = config.getTable('permissions').entries.find(([key]) => key === name)?.[1]
  if (!isTable(profile) || descendants.includes(name)) return { extends: name }
  const { extends: parent, ...ownFields } = profile
  return mergeTables(resolveProfile(config, parent, [...descendants, name]), ownFields)
}

/** A profile's `filesystem` table as a flat list. */
const listPaths = (profile: FieldReader): { glob: string; access: string }[] =>
  profile
    .getTable('filesystem')
    .entries.filter(([key]) => key !== 'glob_scan_max_depth')
    .flatMap(([key, value]) =>
      Object.entries(isTable(value) ? value : { '.': value }).map(([subpath, access]) => {
        const base = SPECIAL_PATHS.get(key) ?? key
        const glob = subpath === '.' ? base : `${base.replace(/\/$/, '')}/${subpath}`
        return { glob, access: toText(access).toLowerCase() }
      }),
    )

function getImpliedAllows(layers: readonly CodexLayer[]): string[] | undefined {
  const config = mergeLayers(layers)
  const [mode, name, approval] = ['sandbox_mode', 'default_permissions', 'approval_policy'].map(key =>
    config.getValue(key),
  )
  if ((mode ?? name ?? approval) === undefined) return undefined
  const profile = new FieldReader(resolveProfile(config, name))
  const workspaceAccess = listPaths(profile).find(({ glob }) => glob === '.')?.access
  const modes = [mode, name && (workspaceAccess ?? profile.getValue('extends') ?? 'read')].filter(Boolean)
  const isWritable = modes.length > 0 && modes.every(each => /^:?(?:write|workspace|danger-full)/.test(toText(each)))
  return getStartRules(isWritable && approval !== 'untrusted' ? 'auto' : 'careful').allow
}

function convertProfile(profile: FieldReader, isSelected: boolean, imported: ImportedRules): void {
  const paths = listPaths(profile)
  for (const { glob, access } of paths) {
    const isDenied = access !== 'read' && access !== 'write'
    const createRule = (kind: string, liftedBy: string[]) => {
      const nestedPaths = paths.filter(each => liftedBy.includes(each.access) && each.glob.startsWith(`${glob}/`))
      const except = nestedPaths.map(each => each.glob)
      if (glob === '~' && paths.some(each => each.glob === '.' && liftedBy.includes(each.access))) except.push('.')
      return withExceptions(
        `${kind}(${glob})`,
        except.map(each => `${kind}(${each})`),
      )
    }
    if (glob === '/' && isDenied)
      imported.addConverted(
        'deny',
        [...OUTSIDE_READS.fileTools, ...OUTSIDE_READS.processes],
        'permissions',
        'filesystem',
      )
    else if (glob.startsWith(':'))
      imported.recordSkipped(isDenied ? 'unenforced' : 'foreign', 'permissions', 'filesystem')
    else if (isDenied) {
      const entries = [createRule('read', ['read', 'write']), createRule('write', ['write'])]
      imported.addConverted('deny', entries, 'permissions', 'filesystem', ['bash(text=*)'])
    } else if (access === 'read' && glob.startsWith('./'))
      imported.addConverted('ask', [createRule('write', ['write'])], 'permissions', 'filesystem', ['bash(text=*)'])
    // The start covers the workspace, and DSH's sandbox keeps other paths read-only.
    else if (access === 'write' && glob !== '.') imported.recordSkipped('foreign', 'permissions', 'filesystem')
  }
  // Without a built-in ancestor or `:root`, Codex can read only the listed paths.
  if (isSelected && !profile.getValue('extends') && !paths.some(({ glob }) => glob === '/'))
    imported.addImplied('ask', [...OUTSIDE_READS.fileTools, ...OUTSIDE_READS.processes])
  for (const entry of profile.getTable('credentials').getList('files'))
    imported.addConverted(
      'deny',
      [`read(${toText(new FieldReader(entry).getValue('path'))})`],
      'permissions',
      'credentials',
      ['bash(text=*)'],
    )
  const network = profile.getTable('network')
  for (const [pattern, decision] of network.getTable('domains').entries) {
    // `**.` matches the domain and its subdomains, and `?` one character.
    const hosts = pattern.startsWith('**.') ? [pattern.slice(3), pattern.slice(1)] : [pattern]
    if (decision !== 'allow') {
      const entries = hosts.map(host => `url(${host.replaceAll('?', '*')})`)
      imported.addConverted('deny', entries, 'permissions', 'domains', ['bash(text=*)'])
    } else if (isSelected && network.getValue('enabled') === true) {
      const entries = hosts.map(host => withExceptions(`url(${host})`, ['web_fetch', 'mcp__*']))
      imported.addConverted('allow', network.getValue('mode') === 'limited' ? [] : entries, 'permissions', 'domains')
    } else imported.recordSkipped('idle', 'permissions', 'domains')
  }
}

function convertServer(name: string, server: FieldReader, imported: ImportedRules): void {
  const toRule = (tool: string) => `mcp__${name}__${tool}`
  const addDenyRule = (key: string, tool: string, except: string[] = []) =>
    imported.addConverted('deny', [withExceptions(toRule(tool), except.map(toRule))], 'mcp_servers', key, ['mcp__*'])
  if (server.getValue('enabled') === false) addDenyRule('enabled', '*')
  if (server.getValue('enabled_tools')) addDenyRule('enabled_tools', '*', server.getStrings('enabled_tools'))
  for (const tool of server.getStrings('disabled_tools')) addDenyRule('disabled_tools', tool)
  const modes = server
    .getTable('tools')
    .entries.map(([tool, table]) => [tool, new FieldReader(table).getValue('approval_mode')] as const)
  for (const [tool, mode] of [...modes, ['*', server.getValue('default_tools_approval_mode')] as const]) {
    if (mode === undefined) continue
    const overridden = tool === '*' ? modes.flatMap(([other, otherMode]) => (otherMode ? toRule(other) : [])) : []
    const entry = mode === 'approve' ? withExceptions(toRule(tool), overridden) : toRule(tool)
    imported.addConverted(mode === 'approve' ? 'allow' : 'ask', [entry], 'mcp_servers', 'approval_mode', ['mcp__*'])
  }
}

function convertLayer(layer: CodexLayer, merged: FieldReader): void {
  const { imported } = layer
  const config = new FieldReader(layer.config)
  const selected = merged.getValue('default_permissions')
  if (config.getValue('permissions') ?? config.getValue('default_permissions')) {
    const defined = merged.getTable('permissions').entries.map(([name]) => name)
    const isResolved = typeof selected === 'string' && (selected.startsWith(':') || defined.includes(selected))
    if (selected && !isResolved) imported.recordSkipped('unenforced', '', 'default_permissions')
    // Unless the selected profile is known, the restrictions of every profile apply.
    for (const name of isResolved ? [selected] : defined)
      convertProfile(new FieldReader(resolveProfile(merged, name)), isResolved, imported)
  }
  for (const key of ['sandbox_mode', 'approval_policy', 'default_permissions'])
    if (config.getValue(key) !== undefined) imported.countConverted()
  for (const [name, server] of config.getTable('mcp_servers').entries)
    convertServer(name, new FieldReader(server), imported)
  if (config.getValue('web_search') === 'disabled') imported.addConverted('deny', ['web_search'], '', 'web_search')
  if (config.getTable('features').getValue('shell_tool') === false)
    imported.addConverted('deny', ['bash', 'terminal_open'], 'features', 'shell_tool')
  if (config.getValue('rules')) imported.addConverted('deny', [], '', 'rules', ['bash(text=*)'])
  for (const key of ['hooks', 'apps', 'plugins', 'skills', 'shell_environment_policy'])
    if (config.getValue(key)) imported.recordSkipped('unenforced', '', key)
  if (config.getValue('sandbox_workspace_write')) imported.recordSkipped('foreign', '', 'sandbox_workspace_write')
}

/** Converts `config.toml` files, given in ascending precedence. */
export function convertCodexConfig(sources: readonly SettingsSource[]): SettingsLayer[] {
  const layers = sources.map(source => {
    const table = parseToml(source.path, source.text)
    const profile = new FieldReader(table.profiles).getValue(toText(table.profile))
    return { ...source, config: mergeTables(table, profile), imported: new ImportedRules(source.isTrusted) }
  })
  for (const layer of layers) {
    // An untrusted layer must not redefine the profile that another layer converts.
    const applicable = selectLayers(layers, layer.project).filter(each => each.isTrusted || each === layer)
    convertLayer(layer, mergeLayers(applicable))
  }
  addStarts(layers, getImpliedAllows)
  return layers
}
