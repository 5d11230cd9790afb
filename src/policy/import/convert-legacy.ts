import type { Message, MessageKey, Params } from '../../base/translate.ts'
import { findBuiltinProfile } from '../builtin-profiles.ts'
import { TOOL_FILTER, TOOL_GUARD } from '../legacy-plugins.ts'
import { isExactToolName, OWN_GROUP } from '../patterns.ts'
import { NO_PROFILE, Policy } from '../policy.ts'
import { describeProblem } from '../../base/problem.ts'
import { TOOL_PATTERN, type Binding, type Profile, type Rules } from '../schema.ts'
import type { FilterConfig, GuardConfig, LegacyPatches } from './patch-file.ts'

const OWN_GROUP_PATTERN = `group:${OWN_GROUP}`

export interface LegacyConversion {
  rules: Rules
  /** Settings that were skipped, or whose meaning changed. */
  notes: Message[]
  /** Errors that prevent writing the policy. */
  conflicts: Message[]
}

/** Converts one dsh profile's legacy plugin settings to rules that give no agent an additional tool. */
export const convertLegacySettings = (patches: LegacyPatches, knownTools: readonly string[]): LegacyConversion =>
  new LegacySettingsConverter(knownTools).run(patches)

class LegacySettingsConverter {
  private readonly notes: Message[] = []
  private readonly conflicts: Message[] = []
  private readonly profiles = new Map<string, Profile>()
  private readonly presets = new Map<string, Binding>()
  private readonly spellingsByName: ReadonlyMap<string, string[]>

  constructor(knownTools: readonly string[]) {
    this.spellingsByName = Map.groupBy(knownTools, name => name.toLowerCase())
  }

  run(patches: LegacyPatches): LegacyConversion {
    const { [TOOL_FILTER]: filter, [TOOL_GUARD]: guard } = patches
    for (const settings of [filter, guard]) {
      for (const problem of settings?.skipped ?? [])
        this.addNote('import.skipped', { cause: describeProblem(problem, settings?.file) })
      for (const problem of settings?.lost ?? []) {
        this.conflicts.push({ key: 'import.lostRule', params: { cause: describeProblem(problem, settings?.file) } })
      }
    }
    const isFilterActive = !!filter?.config && !filter.disabled && filter.config.enabled !== false
    const isGuardActive = !!guard?.config && !guard.disabled && !guard.config.dryRun
    // `enabled` and `dryRun` are global here, so an inactive plugin beside an active one is imported unbound.
    const areBothInactive = !isFilterActive && !isGuardActive
    const rules: Rules = {}

    if (filter?.config) {
      const { presets: _presets, profiles: _profiles, enabled: _enabled, ...settings } = filter.config
      Object.assign(rules, settings)
      if (filter.disabled) delete rules.subagentEscalation
      if (!isFilterActive && !areBothInactive) this.addNote('import.unbound', { plugin: TOOL_FILTER })
      this.addFilter(filter.config, isFilterActive || areBothInactive)
    }
    if (guard?.config) {
      if (!isGuardActive && !areBothInactive) this.addNote('import.unbound', { plugin: TOOL_GUARD })
      Object.assign(rules, this.addGuard(guard.config, isGuardActive || areBothInactive))
    }
    if (filter?.config || guard?.config) {
      rules.enabled = !areBothInactive || (!filter?.config && !guard?.disabled)
      rules.dryRun = areBothInactive && !!guard?.config?.dryRun
    }
    if (this.presets.size > 0) rules.presets = Object.fromEntries(this.presets)
    if (this.profiles.size > 0) rules.profiles = Object.fromEntries(this.profiles)
    return { rules, notes: this.notes, conflicts: this.conflicts }
  }

  private addNote(key: MessageKey, params: Params): void {
    this.notes.push({ key, params })
  }

  /** The legacy plugins match names literally, so a wildcard or an invalid name matched no tool. */
  private filterLiteralNames(names: readonly string[] = []): string[] {
    return names.filter(name => {
      const isLiteral = TOOL_PATTERN.test(name) && isExactToolName(name)
      if (!isLiteral) this.addNote('import.namesNothing', { name })
      return isLiteral
    })
  }

  /** The legacy plugins are case-sensitive, so `Read` must not keep `read`. Only MCP tool names have capitals. */
  private filterExactCaseNames(names: readonly string[] = []): string[] {
    return this.filterLiteralNames(names).filter(name => {
      const spellings = this.spellingsByName.get(name.toLowerCase())
      const hasExactCase = spellings?.includes(name) ?? (name.startsWith('mcp__') || name === name.toLowerCase())
      if (!hasExactCase) this.addNote('import.namesNothing', { name })
      return hasExactCase
    })
  }

  private createAllowProfile(name: string, tools: string[]): Profile {
    const isKnownTool = (tool: string) =>
      this.spellingsByName.size === 0 || this.spellingsByName.has(tool.toLowerCase())
    if (!tools.some(isKnownTool)) this.addNote('import.keepsNothing', { name })
    return { mode: 'allow', tools: [...tools, OWN_GROUP_PATTERN] }
  }

  private findProfile(name: string): Profile | undefined {
    return new Policy({ profiles: Object.fromEntries(this.profiles) }).findProfile(name)?.profile
  }

  private addProfile(requested: string, profile: Profile): string {
    let name = requested
    for (let suffix = 2; this.findProfile(name); suffix++) name = `${requested}-${suffix}`
    this.profiles.set(name, profile)
    return name
  }

  private addFilter(config: FilterConfig, shouldBind: boolean): void {
    // A profile with a built-in name would also override that built-in's alias, and every other use of it.
    const avoidReservedName = (name: string) =>
      name.toLowerCase() === NO_PROFILE || findBuiltinProfile(name) ? `${name}-imported` : name
    for (const [name, { mode, tools }] of Object.entries(config.profiles ?? {})) {
      const profile =
        mode === 'allow'
          ? this.createAllowProfile(name, this.filterExactCaseNames(tools))
          : { tools: this.filterLiteralNames(tools) }
      this.profiles.set(avoidReservedName(name), profile)
    }
    for (const [preset, name] of shouldBind ? Object.entries(config.presets ?? {}) : []) {
      const resolvedName = Object.hasOwn(config.profiles ?? {}, name) ? avoidReservedName(name) : name
      if (this.findProfile(resolvedName)) this.presets.set(preset.toLowerCase(), resolvedName)
      else this.addNote('import.unknownProfile', { preset, name })
    }
  }

  private addGuard(config: GuardConfig, shouldBind: boolean): Rules {
    for (const setting of ['skipUncomposed', 'report', 'reportFile'] as const) {
      if (config[setting] !== undefined)
        this.addNote(setting === 'skipUncomposed' ? 'import.uncomposed' : 'import.report', { setting })
    }
    for (const [rawPreset, names] of Object.entries(config.allowlists ?? {})) {
      const preset = rawPreset.toLowerCase()
      if (names.length === 0) {
        this.addNote('import.emptyAllowlist', { preset })
        continue
      }
      const tools = this.filterExactCaseNames(names)
      const name = this.addProfile(`${preset}-allowlist`, this.createAllowProfile(preset, tools))
      if (shouldBind)
        this.presets.set(preset, { main: this.addIntersectionProfile(preset, tools) ?? name, subagents: name })
    }

    const toPrefixPatterns = (list: readonly string[] = []) => this.filterLiteralNames(list).map(prefix => `${prefix}*`)
    const avoidReservedName = (id: string) => (id.toLowerCase() === OWN_GROUP ? `${id}-imported` : id)
    const groups = Object.fromEntries(
      Object.entries(config.groups ?? {}).map(([id, group]) => [
        avoidReservedName(id),
        [...this.filterLiteralNames(group.names), ...toPrefixPatterns(group.prefix ? [group.prefix] : [])],
      ]),
    )
    const defined = new Policy({ groups })
    const disabled = (config.disableGroups ?? []).filter(id => {
      if (!defined.getGroup(avoidReservedName(id))) this.addNote('import.unknownGroup', { name: id })
      return defined.getGroup(avoidReservedName(id))
    })
    const deny = [
      ...this.filterLiteralNames(config.deny),
      ...toPrefixPatterns(config.denyPrefixes),
      ...disabled.map(id => `group:${avoidReservedName(id)}`),
    ]
    if (!shouldBind && deny.length > 0) this.addNote('import.denyDropped', { names: deny.join(', ') })
    return { ...(Object.keys(groups).length > 0 && { groups }), ...(shouldBind && { deny }) }
  }

  /** If both plugins bind `preset`, its main agents get the intersection of the two masks. */
  private addIntersectionProfile(preset: string, allowed: string[]): string | undefined {
    const name = this.presets.get(preset)
    const other = typeof name === 'string' ? this.findProfile(name) : undefined
    if (!other) return undefined
    const listed = new Set(other.tools?.map(tool => tool.toLowerCase()))
    const tools = allowed.filter(tool => listed.has(tool.toLowerCase()) === (other.mode === 'allow'))
    return this.addProfile(`${preset}-both`, { mode: 'allow', tools: [...tools, OWN_GROUP_PATTERN] })
  }
}
