import { intersectWildcards } from '../base/wildcard.ts'
import { READ_ONLY_TOOLS } from '../calls/tools.ts'
import { BUILTIN_PROFILES } from './builtin-profiles.ts'
import { resolveToolAvailability, isRequestable } from './tool-availability.ts'
import type { PresetPalette } from './palette.ts'
import { iteratePatternLists } from './parse.ts'
import { parseGroupName, type ToolRef } from './patterns.ts'
import { ROLES, type Policy, type PolicySubject } from './policy.ts'
import { findLoosenedRules } from './rules/loosened-rules.ts'
import { isCallRule } from './rules/call-rule.ts'
import { toToolRef, getPresetTools } from './scan.ts'

/**
 * One way in which a policy change expands permissions. A name with `*` represents tools that are not yet known. For
 * `lifted` and `allowed`, `tools` contains rules.
 */
export type PermissionExpansion =
  | { kind: 'filteringOff' }
  | { kind: 'confinementOff' }
  | { kind: 'checkpointsOff' }
  | { kind: 'available' | 'unasked' | 'lifted' | 'allowed'; subjects: PolicySubject[]; tools: string[] }

/** Access levels in ascending order. Any increase is a permission expansion. */
const [NEVER, ON_REQUEST, NEEDS_APPROVAL, UNRESTRICTED] = [0, 1, 2, 3]

function getAccessLevel(policy: Policy, subject: PolicySubject, tool: ToolRef, escalationPolicy: Policy): number {
  const availability = resolveToolAvailability(policy, subject, tool)
  if (availability.state === 'off') return isRequestable(escalationPolicy, subject, availability) ? ON_REQUEST : NEVER
  return availability.ask ? NEEDS_APPROVAL : UNRESTRICTED
}

const getToolPatterns = (policy: Policy): Set<string> =>
  new Set(
    [...iteratePatternLists(policy.rules)]
      .flatMap(([, patterns]) => patterns)
      .filter(pattern => parseGroupName(pattern) === undefined && !isCallRule(pattern)),
  )

/** Only this many wildcards are checked for pairwise overlaps. */
const MAX_OVERLAPS = 200

/**
 * Names that represent every possible tool. A pattern used as a name is matched only by patterns that subsume it, so it
 * shows the effect on servers that are offline or added later.
 */
function getRepresentativeNames(before: Policy, after: Policy): string[] {
  const builtin = BUILTIN_PROFILES.flatMap(({ profile }) => [...(profile.tools ?? []), ...(profile.onDemand ?? [])])
  const hasChangesGroup = [before, after].some(({ rules }) => /group: *changes/i.test(JSON.stringify(rules)))
  const readOnlyTools = hasChangesGroup ? READ_ONLY_TOOLS : []
  const patterns = ['*', ...builtin, ...readOnlyTools, ...getToolPatterns(before), ...getToolPatterns(after)]
  const names = [...new Set(patterns.map(name => name.toLowerCase()))]
  const wildcards = names.filter(name => name.includes('*')).slice(0, MAX_OVERLAPS)
  const overlaps = wildcards.flatMap((a, index) =>
    wildcards.slice(0, index).flatMap(b => intersectWildcards(a.split('*'), b.split('*')) ?? []),
  )
  return [...new Set([...names, ...overlaps])]
}

/** The permissions that `after` adds to `before`, globally or in any one project. No other code computes this. */
export function findPermissionExpansions(
  before: Policy,
  after: Policy,
  presets: readonly PresetPalette[],
): PermissionExpansion[] {
  const scopes = [[], ...[...new Set([...before.projects, ...after.projects])].map(directory => [directory])]
  const expansions = scopes.flatMap(directories =>
    findExpansionsInScope(before.scopeToProjects(directories), after.scopeToProjects(directories), presets),
  )
  return [...new Map(expansions.map(expansion => [JSON.stringify(expansion), expansion])).values()]
}

function findExpansionsInScope(
  before: Policy,
  after: Policy,
  presets: readonly PresetPalette[],
): PermissionExpansion[] {
  const settingExpansions: PermissionExpansion[] =
    before.isFiltering && !after.isFiltering ? [{ kind: 'filteringOff' }] : []
  if (before.settings.confine && !after.settings.confine) settingExpansions.push({ kind: 'confinementOff' })
  if (before.settings.checkpoints && !after.settings.checkpoints) settingExpansions.push({ kind: 'checkpointsOff' })
  const knownPresets = presets.map(preset => preset.id)
  const boundPresets = [before, after].flatMap(policy =>
    Object.keys(policy.rules.presets ?? {}).map(id => id.toLowerCase()),
  )
  const representativeTools = getRepresentativeNames(before, after).flatMap(name => [{ name }, { name, own: true }])
  const expansionsByKey = new Map<string, PermissionExpansion & { subjects: PolicySubject[] }>()

  for (const preset of new Set([...knownPresets, ...boundPresets, null])) {
    const [oldPolicy, newPolicy] = [before, after].map(policy =>
      policy.resolvePresetAliases(knownPresets.includes(preset) ? knownPresets : [preset]),
    ) as [Policy, Policy]
    const palette = presets.find(({ id }) => id === preset)
    for (const role of ROLES) {
      const subject = { preset, role }
      const gained = { available: new Map<string, string>(), unasked: new Map<string, string>() }
      for (const tool of [...representativeTools, ...(palette ? getPresetTools(palette, role).map(toToolRef) : [])]) {
        // `subagentEscalation` only lets a subagent request approval, so both sides use its new value.
        const oldLevel = getAccessLevel(oldPolicy, subject, tool, newPolicy)
        const newLevel = getAccessLevel(newPolicy, subject, tool, newPolicy)
        if (newLevel > oldLevel)
          gained[oldLevel === NEEDS_APPROVAL ? 'unasked' : 'available'].set(tool.name.toLowerCase(), tool.name)
      }
      const namesByKind = { ...gained, ...findLoosenedRules(oldPolicy, newPolicy, subject) }
      for (const kind of ['available', 'unasked', 'lifted', 'allowed'] as const) {
        const tools = [...namesByKind[kind].values()].sort(
          (a, b) => Number(a.includes('*')) - Number(b.includes('*')) || (a < b ? -1 : 1),
        )
        const key = JSON.stringify([kind, tools])
        if (tools.length > 0)
          expansionsByKey.set(key, { kind, tools, subjects: [...(expansionsByKey.get(key)?.subjects ?? []), subject] })
      }
    }
  }
  return [...settingExpansions, ...expansionsByKey.values()]
}
