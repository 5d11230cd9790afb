import { isDeepStrictEqual } from 'node:util'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { findBuiltinProfile } from '../builtin-profiles.ts'
import { iterateBindings } from '../parse.ts'
import { getBoundProfileName, NO_PROFILE, Policy, ROLES, type Role } from '../policy.ts'
import {
  isValidName,
  PROFILE_LISTS,
  getEntryRule,
  type Binding,
  type RuleEntry,
  type Profile,
  type Rules,
} from '../schema.ts'
import { assertMergeable, mergeThreeWay } from './merge.ts'
import type { PolicyChange } from './rewrite.ts'

const mapValues = <T>(record: Record<string, T> | undefined, change: (value: T) => T) =>
  record && Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]))

/** Sets `key`, or removes it if `value` is undefined. Returns undefined if no entry remains. */
function withEntry<T>(record: Record<string, T> | undefined, key: string, value: NoInfer<T> | undefined) {
  const entries = Object.entries({ ...record, [key]: value }).filter(([, kept]) => kept !== undefined)
  return entries.length > 0 ? (Object.fromEntries(entries) as Record<string, T>) : undefined
}

/** `preset` is null for the default row. */
function withBinding(rules: Rules, preset: string | null, binding: Binding | undefined): Rules {
  if (preset === null) return { ...rules, default: binding }
  return { ...rules, presets: withEntry(rules.presets, new Policy(rules).findPresetKey(preset) ?? preset, binding) }
}

/** Binds `role` to `profile`. The other role keeps its profile, even one inherited from `default`. */
export const bindProfile =
  (preset: string | null, role: Role, profile: string): PolicyChange =>
  rules => {
    const current = new Policy(rules).getBinding(preset)
    const main = role === 'main' ? profile : (getBoundProfileName(current, 'main') ?? NO_PROFILE)
    const subagents = getBoundProfileName(role === 'subagent' ? { subagents: profile } : current, 'subagent')
    return withBinding(rules, preset, subagents === undefined ? main : { main, subagents })
  }

/** Clears `role`. If the other role has no profile either, the entry is removed and `default` applies. */
export const unbindProfile =
  (preset: string | null, role: Role): PolicyChange =>
  rules => {
    const policy = new Policy(rules)
    if (preset !== null && policy.findPresetKey(preset) === undefined) return rules
    const other = getBoundProfileName(policy.getBinding(preset), role === 'main' ? 'subagent' : 'main')
    return other === undefined ? withBinding(rules, preset, undefined) : bindProfile(preset, role, NO_PROFILE)(rules)
  }

/** Replaces the binding of `preset`, or removes it if `binding` is undefined. */
export const setBinding =
  (preset: string, binding: Binding | undefined): PolicyChange =>
  rules =>
    withBinding(rules, preset, binding)

/** The keys that bind the profile `name`, such as `standard` or `default`. */
export function findProfileUsages(policy: Policy, name: string): string[] {
  const resolved = policy.findProfile(name)?.name
  const usesProfile = (binding: Binding) =>
    ROLES.some(role => policy.findProfile(getBoundProfileName(binding, role) ?? '')?.name === resolved)
  return [...iterateBindings(policy.rules)]
    .filter(([, binding]) => usesProfile(binding))
    .map(([path]) => String(path.at(-1)))
}

export function validateNewProfileName(policy: Policy, name: string): void {
  if (!isValidName(name)) throw new UserFacingError('policy.badName', { name })
  if (name.toLowerCase() === NO_PROFILE) throw new UserFacingError('policy.reservedName', { name })
  if (policy.findProfile(name)) throw new UserFacingError('edit.nameTaken', { name })
}

/** Saves a profile that was edited from `base`. A new one has no base. */
export const saveProfile =
  (name: string, base: Profile | undefined, edited: Profile): PolicyChange =>
  rules => {
    const policy = new Policy(rules)
    if (!base) validateNewProfileName(policy, name)
    const current = policy.findProfile(name)
    if (base && !current) throw new UserFacingError('policy.unknownProfile', { name })
    assertMergeable(name, base, edited, current?.profile)
    const profile = current && base ? mergeThreeWay(base, edited, current.profile) : edited
    return { ...rules, profiles: withEntry(rules.profiles, current?.name ?? name, profile) }
  }

/** Reverts the change from `before` to `after`, and preserves later changes. */
export const revertChange =
  (before: Rules, after: Rules): PolicyChange =>
  rules => {
    for (const name of Object.keys({ ...before.profiles, ...after.profiles })) {
      assertMergeable(name, after.profiles?.[name], before.profiles?.[name], rules.profiles?.[name])
    }
    return mergeThreeWay(after, before, rules)
  }

export const renameProfile =
  (from: string, to: string): PolicyChange =>
  rules => {
    const policy = new Policy(rules)
    if (from.toLowerCase() !== to.toLowerCase()) validateNewProfileName(policy, to)
    const mapName = (name: string | undefined) => (name?.toLowerCase() === from.toLowerCase() ? to : name)
    const mapBinding = (binding: Binding): Binding =>
      typeof binding === 'string'
        ? (mapName(binding) ?? binding)
        : { main: mapName(binding.main), subagents: mapName(binding.subagents) }
    return {
      ...rules,
      presets: mapValues(rules.presets, mapBinding),
      default: rules.default && mapBinding(rules.default),
      profiles: Object.fromEntries(
        Object.entries(rules.profiles ?? {}).map(([name, profile]) => [mapName(name), profile]),
      ),
    }
  }

/** Deletes a profile, or resets a built-in one. Throws if it is bound, since deleting it would expand access. */
export const deleteProfile =
  (name: string): PolicyChange =>
  rules => {
    const usages = findBuiltinProfile(name) ? [] : findProfileUsages(new Policy(rules), name)
    if (usages.length > 0) throw new UserFacingError('edit.profileInUse', { name, uses: usages.join(', ') })
    return { ...rules, profiles: withEntry(rules.profiles, name, undefined) }
  }

/** Removes a pattern from every profile, group and top-level list. */
export const removePattern =
  (pattern: string): PolicyChange =>
  rules => {
    const filterList = <T extends RuleEntry>(list: T[]) =>
      list.filter(entry => getEntryRule(entry).toLowerCase() !== pattern.toLowerCase())
    const filterProfile = (profile: Profile): Profile => ({
      ...profile,
      ...Object.fromEntries(PROFILE_LISTS.map(list => [list, profile[list] && filterList(profile[list])])),
    })
    return {
      ...rules,
      profiles: mapValues(rules.profiles, filterProfile),
      groups: mapValues(rules.groups, filterList),
      deny: rules.deny && filterList(rules.deny),
      ask: rules.ask && filterList(rules.ask),
      allow: rules.allow && filterList(rules.allow),
    }
  }

/** Applies `change` only if the rules still equal `expectedRules`, from which it was computed. */
export const requireUnchangedRules =
  (expectedRules: Rules, change: PolicyChange): PolicyChange =>
  rules => {
    if (!isDeepStrictEqual(rules, expectedRules)) throw new UserFacingError('suggest.policyChanged')
    return change(rules)
  }
