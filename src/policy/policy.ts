import { findBuiltinProfile } from './builtin-profiles.ts'
import { RuleList } from './rules/rule-list.ts'
import type { Path } from '../base/problem.ts'
import {
  DEFAULT_SETTINGS,
  getEntryProject,
  VERDICTS,
  type Binding,
  type RuleEntry,
  type Profile,
  type Rules,
  type Settings,
} from './schema.ts'

export const ROLES = ['main', 'subagent'] as const
export type Role = (typeof ROLES)[number]

/** The properties of an agent that select its profiles. */
export interface PolicySubject {
  preset: string | null
  role: Role
  /** The ancestor presets of a subagent that differ from its own. Their restrictions also apply to it. */
  inherits?: readonly (string | null)[]
  /** Tools required to exit the agent's current DSH mode, such as plan mode. */
  needs?: readonly string[]
}

export const NO_PROFILE = 'none'

export interface NamedProfile {
  name: string
  profile: Profile
  /** False for a built-in profile that the file does not override. */
  isUserDefined: boolean
}

/** The profile that a binding gives a role. A plain name binds main agents only. */
export function getBoundProfileName(binding: Binding | undefined, role: Role): string | undefined {
  const roles = typeof binding === 'string' ? { main: binding } : binding
  const name = role === 'main' ? roles?.main : roles?.subagents
  return name?.toLowerCase() === NO_PROFILE ? undefined : name
}

const indexByLowercaseKey = <T>(record: Record<string, T> = {}) =>
  new Map(Object.entries(record).map(([key, value]) => [key.toLowerCase(), { key, value }]))

/** DSH renamed its code-mode preset, so a policy may have either name. */
const CODE_PRESETS = ['code', 'ptc']

export const getPresetAlias = (preset: string): string | undefined =>
  CODE_PRESETS.includes(preset) ? CODE_PRESETS.find(name => name !== preset) : undefined

const NO_PATTERNS: readonly string[] = []

/** Valid rules, indexed for look-up. Names of presets, profiles and groups match in any letter case. */
export class Policy {
  readonly rules: Rules
  readonly settings: Settings
  readonly getLine: (path: Path) => number | undefined
  private readonly presets
  private readonly profiles
  private readonly groups
  private readonly listCache = new WeakMap<readonly RuleEntry[], RuleList>()
  private readonly aliasedPreset: string | undefined
  private readonly policyByAlias = new Map<string, Policy>()
  private readonly policyByProjects = new Map<string, Policy>()
  private cachedProjects: string[] | undefined
  private cachedEnforced: Policy | undefined
  private cachedWithoutProfiles: Policy | undefined

  /** `aliasedPreset` is a preset that uses the binding of its alias. */
  constructor(rules: Rules, getLine: (path: Path) => number | undefined = () => undefined, aliasedPreset?: string) {
    this.rules = rules
    const settings = Object.entries(rules).filter(([key, value]) => key in DEFAULT_SETTINGS && value !== undefined)
    this.settings = { ...DEFAULT_SETTINGS, ...Object.fromEntries(settings) }
    this.getLine = getLine
    this.presets = indexByLowercaseKey(rules.presets)
    this.aliasedPreset = aliasedPreset
    const inherited = aliasedPreset && this.presets.get(getPresetAlias(aliasedPreset) ?? '')
    if (inherited) this.presets.set(aliasedPreset, inherited)
    this.profiles = indexByLowercaseKey(rules.profiles)
    this.groups = indexByLowercaseKey(rules.groups)
  }

  get isEmpty(): boolean {
    return Object.keys(this.rules).length === 0
  }

  get isFiltering(): boolean {
    return this.settings.enabled && !this.settings.dryRun
  }

  /** This policy with filtering on, as dry runs and previews report it. */
  get enforced(): Policy {
    if (this.isFiltering) return this
    return (this.cachedEnforced ??= this.withChange(rules => ({ ...rules, enabled: true, dryRun: false })))
  }

  /** A policy with `change` applied, and the same line numbers and preset alias. */
  withChange(change: (rules: Rules) => Rules): Policy {
    return new Policy(change(this.rules), this.getLine, this.aliasedPreset)
  }

  /** The directories in the `in` fields of the rules. */
  get projects(): string[] {
    return (this.cachedProjects ??= [
      ...new Set(VERDICTS.flatMap(list => this.rules[list]?.flatMap(entry => getEntryProject(entry) ?? []) ?? [])),
    ])
  }

  /** Activates the rules whose `in` is one of `directories`. Other rules with `in` match nothing. */
  scopeToProjects(directories: readonly string[]): Policy {
    if (directories.length === 0) return this
    const activateEntry = (entry: RuleEntry): RuleEntry =>
      typeof entry !== 'string' && directories.includes(entry.in ?? '') ? { ...entry, in: undefined } : entry
    const key = directories.join('\0')
    const policy =
      this.policyByProjects.get(key) ??
      this.withChange(rules => ({
        ...rules,
        ...Object.fromEntries(VERDICTS.map(list => [list, rules[list]?.map(activateEntry)])),
      }))
    this.policyByProjects.set(key, policy)
    return policy
  }

  /** The top-level rules alone. */
  get withoutProfiles(): Policy {
    return (this.cachedWithoutProfiles ??= new Policy(
      { ...this.rules, presets: undefined, default: undefined },
      this.getLine,
    ))
  }

  /** If the host's preset `ids` include only one of `code` and `ptc`, a binding under either name applies to it. */
  resolvePresetAliases(ids: readonly (string | null)[]): Policy {
    const [only, second] = CODE_PRESETS.filter(name => ids.includes(name))
    if (!only || second || this.presets.has(only) || !this.presets.has(getPresetAlias(only) ?? '')) return this
    const policy = this.policyByAlias.get(only) ?? new Policy(this.rules, this.getLine, only)
    this.policyByAlias.set(only, policy)
    return policy
  }

  /** The key under `presets` that lists this preset. */
  findPresetKey(preset: string | null): string | undefined {
    return preset === null ? undefined : this.presets.get(preset.toLowerCase())?.key
  }

  getBinding(preset: string | null): Binding | undefined {
    return (preset === null ? undefined : this.presets.get(preset.toLowerCase())?.value) ?? this.rules.default
  }

  findProfile(name: string): NamedProfile | undefined {
    const builtin = findBuiltinProfile(name)
    // Overriding a built-in profile also overrides its alias, unless the alias has its own entry.
    const userDefined = this.profiles.get(name.toLowerCase()) ?? (builtin && this.profiles.get(builtin.name))
    if (userDefined) return { name: userDefined.key, profile: userDefined.value, isUserDefined: true }
    return builtin && { name: builtin.name, profile: builtin.profile, isUserDefined: false }
  }

  getProfile(subject: PolicySubject): NamedProfile | undefined {
    const name = getBoundProfileName(this.getBinding(subject.preset), subject.role)
    return name === undefined ? undefined : this.findProfile(name)
  }

  getGroup(name: string): readonly string[] | undefined {
    return this.groups.get(name.toLowerCase())?.value
  }

  getRuleList(patterns: readonly RuleEntry[] = NO_PATTERNS): RuleList {
    let list = this.listCache.get(patterns)
    if (list) return list
    const activeEntries = patterns.map(entry => (getEntryProject(entry) === undefined ? entry : ''))
    this.listCache.set(patterns, (list = new RuleList(activeEntries, name => this.getGroup(name))))
    return list
  }
}

export const EMPTY_POLICY = new Policy({})
