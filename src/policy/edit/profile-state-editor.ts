import { resolveToolAvailability, type ToolAvailability, type ToolState } from '../tool-availability.ts'
import { REQUIRED_TOOLS } from '../../calls/tools.ts'
import { getToolPrefix } from '../palette.ts'
import { isExactToolName, type ToolRef } from '../patterns.ts'
import { Policy, type PolicySubject } from '../policy.ts'
import type { RuleList } from '../rules/rule-list.ts'
import { getEntryRule, type RuleEntry, type Profile, type ProfileList, type Rules } from '../schema.ts'

/** The subject that `createPreviewPolicy` binds. */
export const DRAFT_SUBJECT: PolicySubject = { preset: null, role: 'main' }

/** A policy in which every main agent has this profile, to preview it. */
export const createPreviewPolicy = (rules: Rules, name: string, profile: Profile): Policy =>
  new Policy({ ...rules, enabled: true, dryRun: false, presets: {}, default: name, profiles: { [name]: profile } })

/** Translates requested tool states into a profile's pattern lists. */
export class ProfileStateEditor {
  private readonly groups: Rules['groups']
  private readonly allTools: readonly ToolRef[]

  /** `allTools` spans every preset, since a split pattern must still cover each tool that it matched. */
  constructor(groups: Rules['groups'], allTools: readonly ToolRef[]) {
    this.groups = groups
    this.allTools = allTools
  }

  /** Resolves availability under `profile` alone, ignoring top-level rules. */
  createAvailabilityResolver(profile: Profile): (tool: ToolRef) => ToolAvailability {
    const policy = createPreviewPolicy({ groups: this.groups }, 'draft', profile)
    return tool => resolveToolAvailability(policy, DRAFT_SUBJECT, tool)
  }

  withState(profile: Profile, tools: readonly ToolRef[], state: ToolState): Profile {
    const isListed = state === (profile.mode === 'allow' ? 'on' : 'off')
    const changed = this.withMembers(profile, 'tools', tools, isListed)
    // `tools` takes precedence, so a wildcard in `onDemand` needs no split.
    if (isListed) return this.withoutNames(changed, 'onDemand', tools)
    return this.withMembers(changed, 'onDemand', tools, state === 'onDemand')
  }

  withAsk(profile: Profile, tools: readonly ToolRef[], ask: boolean): Profile {
    return this.withMembers(profile, 'ask', tools, ask)
  }

  /** Switches `mode` and preserves the state of every known tool. Only unknown tools are affected. */
  withOtherMode(profile: Profile): Profile {
    const getOldAvailability = this.createAvailabilityResolver(profile)
    const mode = profile.mode === 'allow' ? 'deny' : 'allow'
    const listed = this.allTools.filter(tool => {
      const { state, rule } = getOldAvailability(tool)
      return rule.kind !== 'plumbing' && state === (mode === 'allow' ? 'on' : 'off')
    })
    let result: Profile = { ...profile, mode, tools: this.buildCoveringPatterns(listed) }
    const getNewAvailability = this.createAvailabilityResolver(result)
    for (const [state, tools] of Map.groupBy(
      this.allTools.filter(tool => getNewAvailability(tool).state !== getOldAvailability(tool).state),
      tool => getOldAvailability(tool).state,
    )) {
      result = this.withState(result, tools, state)
    }
    return result
  }

  private createRuleList(entries: readonly RuleEntry[]): RuleList {
    return new Policy({ groups: this.groups }).getRuleList(entries)
  }

  private withMembers(profile: Profile, list: ProfileList, tools: readonly ToolRef[], isMember: boolean): Profile {
    const patterns: RuleEntry[] = profile[list] ?? []
    if (isMember) {
      const current = this.createRuleList(patterns)
      const isCovered = (tool: ToolRef) =>
        (REQUIRED_TOOLS.has(tool.name)
          ? current.findExactIndex(tool)
          : current.findMatchingIndex(tool, list !== 'ask')) !== undefined
      return tools.every(isCovered)
        ? profile
        : { ...profile, [list]: [...new Set([...patterns, ...this.buildCoveringPatterns(tools, isCovered)])] }
    }
    // Patterns have no exceptions, so one that matches `tools` is replaced by its remaining matches.
    const names = new Set(tools.map(tool => tool.name.toLowerCase()))
    const replacements: string[] = []
    const kept = patterns.filter(pattern => {
      if (isExactToolName(getEntryRule(pattern))) return !names.has(getEntryRule(pattern).toLowerCase())
      const covered = this.createRuleList([pattern])
      if (!tools.some(tool => covered.has(tool))) return true
      const rest = this.allTools.filter(
        tool =>
          covered.has(tool) &&
          !names.has(tool.name.toLowerCase()) &&
          (!REQUIRED_TOOLS.has(tool.name) || covered.findExactIndex(tool) !== undefined),
      )
      replacements.push(...this.buildCoveringPatterns(rest), ...covered.expandedRules.map(({ text }) => text))
      return false
    })
    return kept.length === patterns.length ? profile : { ...profile, [list]: [...new Set([...kept, ...replacements])] }
  }

  private withoutNames(profile: Profile, list: 'onDemand', tools: readonly ToolRef[]): Profile {
    const names = new Set(tools.map(tool => tool.name.toLowerCase()))
    const kept = profile[list]?.filter(pattern => !names.has(pattern.toLowerCase()))
    return kept ? { ...profile, [list]: kept } : profile
  }

  /** Patterns for exactly these tools: `PREFIX*` for a whole provider, and names for the rest. */
  private buildCoveringPatterns(
    tools: readonly ToolRef[],
    isCovered: (tool: ToolRef) => boolean = () => false,
  ): string[] {
    return [...Map.groupBy(tools, tool => getToolPrefix(tool.name))].flatMap(([prefix, members]) => {
      const lowerPrefix = prefix.toLowerCase()
      const isWholeProvider =
        prefix !== '' &&
        members.length > 1 &&
        members.length === this.allTools.filter(tool => tool.name.toLowerCase().startsWith(lowerPrefix)).length
      return isWholeProvider ? [`${prefix}*`] : members.filter(tool => !isCovered(tool)).map(tool => tool.name)
    })
  }
}
