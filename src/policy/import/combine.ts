import { isDeepStrictEqual } from 'node:util'
import type { Message } from '../../base/translate.ts'
import { findBuiltinProfile } from '../builtin-profiles.ts'
import { getBoundProfileName, Policy, ROLES } from '../policy.ts'
import { DEFAULT_SETTINGS, VERDICTS, type Rules, type Settings } from '../schema.ts'

export interface LabeledRules {
  /** Where these rules come from, for a message. */
  label: string
  rules: Rules
}

const SETTINGS = Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[]
const SECTIONS = ['presets', 'profiles', 'groups'] as const

const findEntry = (record: object | undefined, name: string): [string, unknown] | undefined =>
  Object.entries(record ?? {}).find(([key]) => key.toLowerCase() === name.toLowerCase())

/** The key paths that `a` and `b` both set, to different values. */
function findConflictingPaths(a: Rules, b: Rules): string[] {
  const paths: string[] = SETTINGS.filter(key => a[key] !== undefined && b[key] !== undefined && a[key] !== b[key])
  for (const section of SECTIONS) {
    for (const [name, value] of Object.entries(b[section] ?? {})) {
      const other = findEntry(a[section], name)
      if (other && !isDeepStrictEqual(other[1], value)) paths.push(`${section}.${name}`)
    }
  }
  return paths
}

/** The key paths at which combining `existing` and `imported` would implicitly relax either one. */
function findImplicitOverrides(existing: Policy, imported: Rules): string[] {
  const { rules } = existing
  const isActive = existing.isFiltering && (rules.presets ?? rules.default ?? rules.deny) !== undefined
  const paths = [
    ...(isActive && imported.enabled === false ? ['enabled'] : []),
    ...(isActive && imported.dryRun ? ['dryRun'] : []),
  ]
  for (const [preset, binding] of Object.entries(imported.presets ?? {})) {
    const name = getBoundProfileName(binding, 'main') ?? ''
    if (findBuiltinProfile(name) && existing.findProfile(name)?.isUserDefined) paths.push(`profiles.${name}`)
    const inherits = existing.findPresetKey(preset) === undefined
    if (inherits && ROLES.some(role => getBoundProfileName(rules.default, role) !== undefined))
      paths.push(`presets.${preset} / default`)
  }

  return paths
}

function mergeRules(a: Rules, b: Rules): Rules {
  const result: Rules = { ...a }
  for (const key of SETTINGS) {
    if (b[key] !== undefined && b[key] !== DEFAULT_SETTINGS[key]) Object.assign(result, { [key]: b[key] })
  }
  for (const section of SECTIONS) {
    const added = Object.entries(b[section] ?? {}).filter(([name]) => !findEntry(a[section], name))
    if (added.length > 0) result[section] = { ...a[section], ...Object.fromEntries(added) }
  }
  for (const list of VERDICTS) {
    const existingEntries = new Set(a[list]?.map(entry => JSON.stringify(entry)))
    const added = b[list]?.filter(entry => !existingEntries.has(JSON.stringify(entry))) ?? []
    if (added.length > 0) result[list] = [...(a[list] ?? []), ...added]
  }
  return result
}

/** Merges the `imports` of several dsh profiles into `existing`, and reports conflicts. `others` only add rules. */
export function combineImports(
  existing: LabeledRules,
  imports: readonly LabeledRules[],
  others: readonly LabeledRules[] = [],
): { rules: Rules; conflicts: Message[] } {
  const conflicts: Message[] = []
  const reportConflicts = (first: LabeledRules, second: LabeledRules, paths: string[]) => {
    for (const path of new Set(paths)) {
      conflicts.push({ key: 'import.conflict', params: { place: path, first: first.label, second: second.label } })
    }
  }
  imports.forEach((origin, index) => {
    reportConflicts(existing, origin, [
      ...findConflictingPaths(existing.rules, origin.rules),
      ...findImplicitOverrides(new Policy(existing.rules), origin.rules),
    ])
    for (const earlier of imports.slice(0, index)) {
      const [a, b] = [earlier.rules.deny, origin.rules.deny]
      const denyDiffers = a && b && !isDeepStrictEqual(new Set(a), new Set(b))
      reportConflicts(earlier, origin, [
        ...findConflictingPaths(earlier.rules, origin.rules),
        ...(denyDiffers ? ['deny'] : []),
      ])
    }
  })
  return {
    rules: [...imports, ...others].reduce((rules, origin) => mergeRules(rules, origin.rules), existing.rules),
    conflicts,
  }
}
