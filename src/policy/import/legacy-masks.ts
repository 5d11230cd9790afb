import { findBuiltinProfile } from '../builtin-profiles.ts'
import { TOOL_FILTER, TOOL_GUARD } from '../legacy-plugins.ts'
import type { PolicySubject } from '../policy.ts'
import type { LayeredTool } from '../scan.ts'
import type { FilterConfig, GuardConfig, LegacyPatches } from './patch-file.ts'

const getOwnEntry = <T>(record: Record<string, T> | undefined, key: string | null | undefined): T | undefined =>
  record && typeof key === 'string' && Object.hasOwn(record, key) ? record[key] : undefined

function createFilterMask(config: FilterConfig, { preset, role }: PolicySubject): (name: string) => boolean {
  const profileName = getOwnEntry(config.presets, preset)
  const profile = getOwnEntry(config.profiles, profileName) ?? findBuiltinProfile(profileName ?? '')?.profile
  if (!profile || role !== 'main' || config.enabled === false) return () => true
  const listed = new Set(profile.tools)
  return name => listed.has(name) === (profile.mode === 'allow')
}

function createGuardMask(
  config: GuardConfig,
  { preset }: PolicySubject,
  tools: readonly LayeredTool[],
): (name: string) => boolean {
  if (config.dryRun) return () => true
  const groups = (config.disableGroups ?? []).flatMap(id => getOwnEntry(config.groups, id) ?? [])
  const denied = new Set([...(config.deny ?? []), ...groups.flatMap(group => group.names ?? [])])
  const prefixes = [...(config.denyPrefixes ?? []), ...groups.flatMap(group => group.prefix || [])]
  const allowed = new Set(getOwnEntry(config.allowlists, preset))
  const allowsAll = !tools.some(tool => tool.layer === 'restrictable' && allowed.has(tool.name))
  return name =>
    (allowsAll || allowed.has(name)) && !denied.has(name) && !prefixes.some(prefix => name.startsWith(prefix))
}

/** The tools that `subject` has under the legacy plugins: the baseline of an import's diff. */
export function getLegacyTools(
  patches: LegacyPatches,
  subject: PolicySubject,
  tools: readonly LayeredTool[],
): LayeredTool[] {
  const { [TOOL_FILTER]: filter, [TOOL_GUARD]: guard } = patches
  const masks = [
    ...(filter?.config && !filter.disabled ? [createFilterMask(filter.config, subject)] : []),
    ...(guard?.config && !guard.disabled ? [createGuardMask(guard.config, subject, tools)] : []),
  ]
  return tools.filter(tool => tool.layer !== 'restrictable' || masks.every(isKept => isKept(tool.name)))
}
