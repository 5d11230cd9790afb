import type { PresetPalette } from './palette.ts'
import { ROLES, type Policy } from './policy.ts'

/** DSH's default preset before 0.4.1. */
export const FORMER_DEFAULT_PRESET = 'standard'

/** The id of the preset that new sessions get, if it has no binding and so lacks the profile of the former default. */
export function findUnboundDefault(parsedPolicy: Policy, presets: readonly PresetPalette[]): string | undefined {
  const policy = parsedPolicy.resolvePresetAliases(presets.map(({ id }) => id))
  const id = presets.find(preset => preset.isDefault)?.id
  if (!id || policy.findPresetKey(id) !== undefined) return undefined
  const lacksProfile = ROLES.some(role => {
    const formerProfile = policy.getProfile({ preset: FORMER_DEFAULT_PRESET, role })
    return formerProfile && formerProfile.name !== policy.getProfile({ preset: id, role })?.name
  })
  return lacksProfile ? id : undefined
}
