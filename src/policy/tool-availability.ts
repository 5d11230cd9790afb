import { getToolEntry } from '../calls/tools.ts'
import { getToolPrefix, getServerPrefix } from './palette.ts'
import { PatternList, type ToolRef } from './patterns.ts'
import type { NamedProfile, Policy, PolicySubject } from './policy.ts'
import type { Rule } from './rules/rule.ts'
import { getRuleSets, type RuleSet } from './rules/rule-sets.ts'

export const TOOL_STATES = ['on', 'onDemand', 'off'] as const
export type ToolState = (typeof TOOL_STATES)[number]

export function isRequiredTool({ role, needs }: PolicySubject, { name }: ToolRef): boolean {
  const lowerName = name.toLowerCase()
  const { required } = getToolEntry(lowerName)
  return required === 'always' || (required === 'asSubagent' && role === 'subagent') || !!needs?.includes(lowerName)
}

export interface ToolAvailability {
  state: ToolState
  rule: Rule
  /** The rule by which each call needs approval. */
  ask?: Rule
}

/** Resolves the state of `tool` for `subject`, and the deciding rule. `evaluatePolicy` builds on this. */
export function resolveToolAvailability(policy: Policy, subject: PolicySubject, tool: ToolRef): ToolAvailability {
  const isRequired = isRequiredTool(subject, tool)
  let availability: ToolAvailability | undefined
  let ask: Rule | undefined
  for (const namedProfile of getApplicableProfiles(policy, subject)) {
    const profileAvailability = resolveProfileAvailability(policy, namedProfile, tool, isRequired)
    if (profileAvailability.state === 'off') return profileAvailability
    availability ??= profileAvailability
    ask ??= findAskRule(policy, namedProfile, tool, isRequired)
  }
  return { ...(availability as ToolAvailability), ...(ask && { ask }) }
}

/** The agent's own profile, followed by the subagent profile of each preset in `subject.inherits`. */
export const getApplicableProfiles = (policy: Policy, subject: PolicySubject): (NamedProfile | undefined)[] => [
  policy.getProfile(subject),
  ...(subject.inherits ?? []).map(preset => policy.getProfile({ preset, role: 'subagent' })),
]

/**
 * What an agent may do with an MCP server's resources. They follow the rules on the whole server, and are off when
 * every tool of the server is.
 */
export function resolveResourceAvailability(
  policy: Policy,
  subject: PolicySubject,
  server: string,
  serverTools: readonly ToolRef[],
): ToolAvailability {
  const tools = serverTools.map(tool => resolveToolAvailability(policy, subject, tool))
  const [first] = tools
  if (first && tools.every(({ state }) => state === 'off'))
    return { state: 'off', rule: (tools.find(({ rule }) => !isDenyRule(rule)) ?? first).rule }
  // Only a pattern that covers any tool of the server matches this name.
  const serverWildcard = { name: `${getServerPrefix(server)}*` }
  const profiles = getApplicableProfiles(policy, subject)
  const rules = profiles.map(namedProfile => resolveProfileAvailability(policy, namedProfile, serverWildcard, false))
  // An allow list that omits some of a server's tools does not disable its resources.
  const off = rules.find(({ state, rule }) => state === 'off' && rule.kind !== 'notKept')
  const ask = profiles.map(namedProfile => findAskRule(policy, namedProfile, serverWildcard, false)).find(Boolean)
  return off ?? { state: 'on', rule: { kind: 'noProfile' }, ask }
}

/** The first rule in `ruleSets` that matches `tool`. If `isRequired`, only an exact name matches. */
export function findRuleByToolName(ruleSets: readonly RuleSet[], tool: ToolRef, isRequired: boolean): Rule | undefined {
  for (const { list, getRuleAt } of ruleSets) {
    const index = isRequired ? list.findExactIndex(tool) : list.findMatchingIndex(tool)
    if (index !== undefined) return getRuleAt(index)
  }
  return undefined
}

function findAskRule(
  policy: Policy,
  namedProfile: NamedProfile | undefined,
  tool: ToolRef,
  isRequired: boolean,
): Rule | undefined {
  const ask = findRuleByToolName(getRuleSets('ask', policy, namedProfile), tool, isRequired)
  return ask && findRuleByToolName(getRuleSets('allow', policy, namedProfile), tool, false) ? undefined : ask
}

function resolveProfileAvailability(
  policy: Policy,
  namedProfile: NamedProfile | undefined,
  tool: ToolRef,
  isRequired: boolean,
): ToolAvailability {
  const { enabled, dryRun } = policy.settings
  if (!enabled) return { state: 'on', rule: { kind: 'disabled', line: policy.getLine(['enabled']) } }
  if (dryRun) return { state: 'on', rule: { kind: 'dryRun', line: policy.getLine(['dryRun']) } }

  if (isRequired) {
    const { deny, tools, onDemand } = namedProfile?.profile ?? {}
    const lists = [policy.rules.deny, deny, tools, onDemand]
    if (lists.every(list => policy.getRuleList(list).findExactIndex(tool) === undefined))
      return { state: 'on', rule: { kind: 'plumbing' } }
  }

  const denyRule = findRuleByToolName(getRuleSets('deny', policy, namedProfile), tool, false)
  if (denyRule) return { state: 'off', rule: denyRule }
  if (!namedProfile) return { state: 'on', rule: { kind: 'noProfile' } }

  const isAllowMode = namedProfile.profile.mode === 'allow'
  const listedRule = matchProfile(policy, namedProfile, isAllowMode ? 'kept' : 'removed', 'tools', tool)
  if (listedRule) return { state: isAllowMode ? 'on' : 'off', rule: listedRule }
  const onDemandRule = matchProfile(policy, namedProfile, 'onDemand', 'onDemand', tool)
  const listsServerTool = (list: 'tools' | 'onDemand') =>
    new PatternList(namedProfile.profile[list] ?? [], name => policy.getGroup(name)).canMatchPrefix(
      getToolPrefix(tool.name),
    )
  if (tool.loadsServer && (onDemandRule || (isAllowMode && (listsServerTool('tools') || listsServerTool('onDemand')))))
    return { state: 'on', rule: { kind: 'plumbing' } }
  if (onDemandRule) return { state: 'onDemand', rule: onDemandRule }

  const line = policy.getLine(['profiles', namedProfile.name])
  return {
    state: isAllowMode ? 'off' : 'on',
    rule: { kind: isAllowMode ? 'notKept' : 'notRemoved', profile: namedProfile.name, line },
  }
}

function matchProfile(
  policy: Policy,
  { name, profile }: NamedProfile,
  kind: Rule['kind'],
  list: 'tools' | 'onDemand',
  tool: ToolRef,
): Rule | undefined {
  const patterns = profile[list]
  const index = patterns && policy.getRuleList(patterns).findMatchingIndex(tool, true)
  if (index === undefined) return undefined
  return { kind, pattern: patterns?.[index], line: policy.getLine(['profiles', name, list, index]), profile: name }
}

const isDenyRule = ({ kind }: Rule): boolean => kind === 'deny' || kind === 'profileDeny'

/** A subagent may load a tool that its profile turned off, if it can request approval for each call. */
export const isRequestable = (policy: Policy, subject: PolicySubject, { state, rule }: ToolAvailability): boolean =>
  state === 'off' && !isDenyRule(rule) && subject.role === 'subagent' && policy.settings.subagentEscalation
