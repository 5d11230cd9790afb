import { getShellEquivalent, type CallAnalysis } from '../calls/operations.ts'
import { SHELL_TOOLS, RUN_CODE } from '../calls/tools.ts'
import {
  resolveToolAvailability,
  resolveResourceAvailability,
  isRequiredTool,
  isRequestable,
  findRuleByToolName,
  getApplicableProfiles,
  type ToolAvailability,
} from './tool-availability.ts'
import type { Rule } from './rules/rule.ts'
import { FLAGGED_GROUPS, READ_ONLY_TRAIT } from './rules/builtin-groups.ts'
import { createRestrictionMatchLookup } from './rules/restriction-matches.ts'
import {
  evaluateOperations,
  findUnsandboxedRules,
  type EvaluatedOperation,
  type CallWithRestrictions,
} from './rules/evaluate-operations.ts'
import { getRuleSets, type ProjectRules, type RuleSet } from './rules/rule-sets.ts'
import { VERDICTS } from './schema.ts'
import type { ToolRef } from './patterns.ts'
import type { NamedProfile, Policy, PolicySubject } from './policy.ts'

/** Why a call is denied, other than by a rule. */
export type DenialReason =
  'escalation-off' | 'approvals-off' | 'no-channel' | 'not-loaded' | 'no-policy' | 'unknown-tool'

/** The agent that makes a call. */
export interface Caller extends PolicySubject {
  /** Whether DSH's own approval requests, such as sandbox escalations, can reach a user in its session. */
  approvalsOn: boolean
  /** Whether it has `load_tools`. */
  canLoad: boolean
  hasLoaded(tool: string): boolean
  projects?: readonly ProjectRules[]
  grants?: readonly RuleSet[]
}

/** What the operating system will enforce for a call. */
export interface ConfinementGuarantees {
  /** The number of restricted paths exceeds what confinement can block. */
  exceedsPathLimit?: boolean
  /** Its network can be confined. */
  network?: boolean
  /** It cannot read any file that the rules restrict. */
  blocksRestrictedFiles?: boolean
  /** Each of its connections is evaluated against the policy. */
  filtersConnections?: boolean
  /** It matches `group:confined`. */
  isConfined?: boolean
  /** Why it does not, if the user can fix the cause. */
  unconfinedReason?: string
  /** The policy allows `group:confined`, and the call gets a private, empty `/tmp`. */
  hasPrivateTemp?: boolean
}

export interface CallContext {
  tool: ToolRef
  /** False for a tool that the host does not list. Such a tool cannot be loaded, so it needs no loading. */
  isListed: boolean
  /** The agent has no such tool, so the call can only fail. */
  isUnknownTool?: boolean
  /** For a call that reads an MCP server's resources: that server and its tools. */
  resources?: { server: string; tools: readonly ToolRef[] }
  /** DSH or another plugin requires approval regardless of the policy. `escalation`: to leave the sandbox. */
  hostRequiresApproval?: boolean | 'escalation'
  /** The call's operations. If undefined, only rules on the tool name apply. */
  analysis?: CallAnalysis
  /** The id of the machine that runs the call. Undefined for a local call. */
  remoteHost?: string
  /** The guard's own files and directories. */
  getProtectedPaths?: () => readonly string[]
  confinement?: ConfinementGuarantees
  /** Why the checkpoint that the policy requires before this call cannot be taken. */
  checkpointFailure?: string
  /** Socket paths that are treated as matching an `ask` rule, although the policy does not list them. */
  sockets?: RuleSet
}

export interface AllowDecision {
  verdict: 'allow'
  /** The rules and grants without which the call would have needed approval. */
  autoApprovedBy?: Rule[]
}

export interface AskDecision {
  verdict: 'ask'
  askRule?: Rule
  /** The rule by which this subagent lacks the tool. */
  offRule?: Rule
}

export interface DenyDecision {
  verdict: 'deny'
  rule?: Rule
  denialReason?: DenialReason
  /** The MCP server that the rule turns off, where it is not the tool itself. */
  server?: string
  /** The construct that requires shell access, if `rule` denies the shell. */
  shellEquivalent?: string
}

export type PolicyDecision = (AllowDecision | AskDecision | DenyDecision) & { operations?: EvaluatedOperation[] }

/** A decision with its inputs. `policy` and `caller` are undefined where `evaluatePolicy` accepts that. */
export type CallEvaluation = Readonly<{
  policy: Policy | undefined
  caller: Caller | undefined
  context: CallContext
  decision: PolicyDecision
}>

/** A caller with every tool loaded and approvals on, for commands and previews that have no live agent. */
export const createDefaultCaller = (subject: PolicySubject = { preset: null, role: 'main' }): Caller => ({
  ...subject,
  approvalsOn: true,
  canLoad: true,
  hasLoaded: () => true,
})

/** Why `caller` cannot request approval. The policy's `ask` rules prompt even if `approvalsOn` is false. */
export function getApprovalDenialReason(
  policy: Policy,
  caller: Pick<Caller, 'role' | 'approvalsOn'>,
  hostRequiresApproval: boolean,
): DenialReason | undefined {
  if (caller.role === 'subagent' && !policy.settings.subagentEscalation) return 'escalation-off'
  return hostRequiresApproval && !caller.approvalsOn ? 'approvals-off' : undefined
}

/**
 * The single decision point: whether `call` is allowed, needs approval or is denied, and by which rules. `policy` is
 * undefined while the host has no valid policy, and `caller` for a plugin's call without an agent.
 */
export function evaluatePolicy(
  policy: Policy | undefined,
  caller: Caller | undefined,
  call: CallContext,
): PolicyDecision {
  if (!policy) return { verdict: 'deny', denialReason: 'no-policy' }
  if (!caller) return evaluateWithoutAgent(policy, call)

  const tool = resolveToolAvailability(policy, caller, call.tool)
  const resources =
    call.resources && resolveResourceAvailability(policy, caller, call.resources.server, call.resources.tools)
  if (resources?.state === 'off' && !isRequestable(policy, caller, resources))
    return { verdict: 'deny', rule: resources.rule, server: call.resources?.server }
  if (tool.state === 'off' && !isRequestable(policy, caller, tool)) return { verdict: 'deny', rule: tool.rule }
  if (tool.state !== 'on' && call.isListed && !caller.hasLoaded(call.tool.name))
    return { verdict: 'deny', rule: tool.rule, denialReason: caller.canLoad ? 'not-loaded' : undefined }

  const shell = resolveShellAvailability(policy, caller, call)
  if (shell?.state === 'off' && !isRequestable(policy, caller, shell))
    return { verdict: 'deny', rule: shell.rule, shellEquivalent: getShellEquivalent(call.analysis) }

  const offRule = [tool, resources, shell].find(decision => decision?.state === 'off')?.rule
  const { operations, askByName } = evaluateCallOperations(policy, caller, call, resources?.ask)
  const denyRule =
    operations?.find(operation => operation.verdict === 'deny')?.rule ?? findProjectDenyRule(policy, caller, call)
  if (denyRule) return { verdict: 'deny', rule: denyRule, operations }

  const askRule = listAskRules(policy, caller, call, askByName, operations).find(rule => !!rule)
  if (!offRule && !askRule && !call.hostRequiresApproval) return createAllowDecision(operations, askByName)
  const denialReason = call.isUnknownTool
    ? 'unknown-tool'
    : getApprovalDenialReason(policy, caller, !!call.hostRequiresApproval)
  if (denialReason) return { verdict: 'deny', denialReason, rule: askRule, operations }
  if (offRule) return { verdict: 'ask', offRule, operations, ...(askRule?.kind === 'guard' && { askRule }) }
  const autoApprovedBy =
    !askRule && call.hostRequiresApproval === 'escalation' ? findEscalationAllowRules(policy, caller, call) : undefined
  return autoApprovedBy ? { verdict: 'allow', autoApprovedBy, operations } : { verdict: 'ask', askRule, operations }
}

/** The reasons to ask, in order of precedence. `askByName` is the least specific of the operations' rules. */
function* listAskRules(
  policy: Policy,
  caller: Caller,
  call: CallContext,
  askByName: Rule | undefined,
  operations: EvaluatedOperation[] | undefined,
): Generator<Rule | undefined> {
  const rules = operations?.flatMap(({ verdict, rule }) => (verdict === 'ask' ? rule : [])) ?? [askByName]
  yield rules.find(rule => rule?.kind === 'guard')
  yield rules.find(rule => rule !== askByName)
  yield rules[0]
  yield findRemoteHostAskRule(policy, caller, call)
  if (call.confinement?.exceedsPathLimit) yield { kind: 'unconfined' }
  if (call.checkpointFailure) yield { kind: 'unsaved', pattern: call.checkpointFailure }
}

function createAllowDecision(
  operations: EvaluatedOperation[] | undefined,
  askByName: Rule | undefined,
): PolicyDecision {
  const rules = operations?.flatMap(({ rule }) => (rule && (askByName || rule.kind === 'grant') ? [rule] : [])) ?? []
  // List views show only the first rule, so read-only matches sort last.
  rules.sort((a, b) => Number(a.member === READ_ONLY_TRAIT) - Number(b.member === READ_ONLY_TRAIT))
  return { verdict: 'allow', operations, ...(rules.length > 0 && { autoApprovedBy: rules }) }
}

/** The shell's availability, which governs a `run_code` program with direct side effects. Otherwise undefined. */
function resolveShellAvailability(
  policy: Policy,
  caller: Caller,
  { tool, analysis }: CallContext,
): ToolAvailability | undefined {
  if (tool.name !== RUN_CODE || getShellEquivalent(analysis) === undefined) return undefined
  const availabilities = SHELL_TOOLS.map((name): ToolAvailability => {
    const rule = findProjectDenyRule(policy, caller, { tool: { name }, isListed: false })
    return rule ? { state: 'off', rule } : resolveToolAvailability(policy, caller, { name })
  })
  return availabilities.find(({ state }) => state !== 'off') ?? availabilities[0]
}

/** Rules on files are evaluated against this machine's disk, and confinement applies only here. */
function findRemoteHostAskRule(policy: Policy, caller: Caller, { remoteHost }: CallContext): Rule | undefined {
  const dependsOnDisk = (namedProfile: NamedProfile | undefined) =>
    getRuleSets('ask', policy, namedProfile, caller.projects).length > 0 ||
    getRuleSets('deny', policy, namedProfile, caller.projects).some(({ list }) => list.hasFileRules || list.hasUrlRules)
  return remoteHost !== undefined && getApplicableProfiles(policy, caller).some(dependsOnDisk)
    ? { kind: 'remote', pattern: remoteHost }
    : undefined
}

/** Whether any `ask` or `deny` rule for `caller` can match a file read. */
export const hasReadRestrictions = (policy: Policy, caller: Caller): boolean =>
  getApplicableProfiles(policy, caller).some(namedProfile =>
    (['ask', 'deny'] as const).some(verdict =>
      getRuleSets(verdict, policy, namedProfile, caller.projects).some(({ list }) => list.hasReadRules),
    ),
  )

const findProjectDenyRule = (policy: Policy, caller: Caller, { tool }: CallContext): Rule | undefined =>
  policy.isFiltering && caller.projects?.length
    ? findRuleByToolName(getRuleSets('deny', policy, undefined, caller.projects), tool, isRequiredTool(caller, tool))
    : undefined

/** Adds a lookup of the call's matches in the flagged groups and in the `ask` and `deny` rules with arguments. */
export function attachRestrictionMatches(
  policy: Policy,
  caller: Caller,
  tool: ToolRef,
  analysis: CallAnalysis,
): CallWithRestrictions {
  const call = { ...analysis, tool }
  const getRestrictingRuleSets = () => [
    { list: policy.getRuleList(FLAGGED_GROUPS) },
    ...getApplicableProfiles(policy, caller).flatMap(namedProfile =>
      (['ask', 'deny'] as const).flatMap(verdict => getRuleSets(verdict, policy, namedProfile, caller.projects)),
    ),
  ]
  return { ...call, getRestrictionMatches: createRestrictionMatchLookup(call, getRestrictingRuleSets) }
}

/** Evaluates the operations under each applicable profile, and keeps the strictest verdict for each. */
export function evaluateCallOperations(policy: Policy, caller: Caller, call: CallContext, resourcesAsk?: Rule) {
  const { analysis, tool } = call
  const { projects = [], grants = [] } = caller
  const getProtectedPaths = policy.isEmpty && projects.length === 0 ? undefined : call.getProtectedPaths
  const callWithRestrictions =
    analysis &&
    attachRestrictionMatches(policy, caller, tool, { ...analysis, hasPrivateTemp: call.confinement?.hasPrivateTemp })
  const findShellAskRule = (ask: readonly RuleSet[], allow: readonly RuleSet[]) =>
    getShellEquivalent(analysis) === undefined || findRuleByToolName(allow, { name: 'bash' }, false)
      ? undefined
      : findRuleByToolName(ask, { name: 'bash' }, false)
  const results = getApplicableProfiles(policy, caller).map(namedProfile => {
    const [allow = [], ask = [], deny = []] = VERDICTS.map(verdict =>
      getRuleSets(verdict, policy, namedProfile, projects),
    )
    const nameRule =
      findRuleByToolName(ask, tool, isRequiredTool(caller, tool)) ?? resourcesAsk ?? findShellAskRule(ask, allow)
    const askByName = analysis || !findRuleByToolName(allow, tool, false) ? nameRule : undefined
    const rules = {
      allow,
      ask: call.sockets ? [...ask, call.sockets] : ask,
      deny: policy.isFiltering ? deny : [],
      grants,
      askByName,
      getProtectedPaths,
      guarantees: call.confinement,
    }
    return { askByName, operations: callWithRestrictions && evaluateOperations(rules, callWithRestrictions) }
  })
  const getSeverity = (operation: EvaluatedOperation | undefined) =>
    operation ? VERDICTS.indexOf(operation.verdict) : -1
  return results.reduce((strictest, next) => ({
    askByName: strictest.askByName ?? next.askByName,
    operations: strictest.operations?.map((operation, index) =>
      getSeverity(next.operations?.[index]) > getSeverity(operation)
        ? (next.operations?.[index] ?? operation)
        : operation,
    ),
  }))
}

function findEscalationAllowRules(policy: Policy, caller: Caller, { analysis, tool }: CallContext): Rule[] | undefined {
  const ruleSets = [...getRuleSets('allow', policy, policy.getProfile(caller)), ...(caller.grants ?? [])]
  return analysis && findUnsandboxedRules(ruleSets, attachRestrictionMatches(policy, caller, tool, analysis))
}

/** A call without an agent has no profile and no approval channel, so `ask` becomes `deny`. */
function evaluateWithoutAgent(policy: Policy, call: CallContext): PolicyDecision {
  const decision = evaluatePolicy(policy.withoutProfiles, createDefaultCaller(), call)
  return decision.verdict === 'ask'
    ? { verdict: 'deny', denialReason: 'no-channel', rule: decision.askRule, operations: decision.operations }
    : decision
}
