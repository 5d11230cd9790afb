import { getUnconfinedReason } from '../../confinement/spec/guarantees.ts'
import {
  evaluatePolicy,
  createDefaultCaller,
  attachRestrictionMatches,
  type DenyDecision,
  type PolicyDecision,
  type AskDecision,
} from '../../policy/evaluate-policy.ts'
import { proposeGrantChoices, proposeRules } from '../../policy/rules/rule-proposals.ts'
import { formatOperationText, type CallWithRestrictions } from '../../policy/rules/evaluate-operations.ts'
import { getFlaggedGroupMatches, getCallRisks } from '../../policy/rules/call-risks.ts'
import { buildOperationReports } from '../../policy/rules/operation-reports.ts'
import type { AgentRegistry } from '../agents/agent-registry.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { LivePolicy } from '../live-policy.ts'
import {
  formatApprovalUnavailable,
  formatToolNotLoaded,
  formatToolDisabled,
  formatCallDenied,
  formatUnknownTool,
  formatShellRequired,
  appendUserNote,
} from '../model-text.ts'
import type { CardDetails } from '../requests/submission.ts'
import type { CallContextBuilder } from './call-context-builder.ts'

/** Explains a call's evaluation: to the user on a card, and to the model after a denial. */
export class CallExplainer {
  private readonly contexts: CallContextBuilder
  private readonly policy: LivePolicy
  private readonly agents: AgentRegistry
  /** The details of calls that endanger no file. They do not depend on the disk, and are slow for a long command. */
  private readonly stableDetails = new WeakMap<HostCall, CardDetails>()

  constructor(contexts: CallContextBuilder, policy: LivePolicy, agents: AgentRegistry) {
    this.contexts = contexts
    this.policy = policy
    this.agents = agents
  }

  /** `call` with the restrictions that it matches, from which a grant is made. */
  getWatchedCall(call: HostCall, rules = this.contexts.build(call)): CallWithRestrictions {
    const { policy = this.policy.current, caller = createDefaultCaller(), context } = rules
    return attachRestrictionMatches(policy, caller, context.tool, {
      ...this.contexts.getAnalysis(call),
      hasPrivateTemp: context.confinement?.hasPrivateTemp,
    })
  }

  /** What a card says about the operations of `call`. */
  getCardDetails(call: HostCall): CardDetails {
    return {
      ...(this.stableDetails.get(call) ?? this.buildCardDetails(call)),
      untrusted: this.findUntrustedProjectFile(call),
    }
  }

  /** The text that the model reads in place of a denied call's result. */
  explainDenial(
    call: HostCall,
    { denialReason, server, shellEquivalent, rule, operations }: DenyDecision & Pick<PolicyDecision, 'operations'>,
  ): string {
    const { agent, tool } = call
    const plan = agent && this.agents.getOrCreate(agent).tools.mask.plan
    if (denialReason === 'not-loaded') return formatToolNotLoaded(tool, plan?.tools.get(tool)?.state === 'off')
    if (denialReason === 'unknown-tool') return formatUnknownTool(tool)
    const rulesError =
      denialReason === 'no-policy' && this.contexts.getRulesError(agent, this.contexts.listDirectories(call))
    if (denialReason) return rulesError || formatApprovalUnavailable(tool, denialReason)
    if (shellEquivalent !== undefined) return appendUserNote(formatShellRequired(shellEquivalent), rule?.note)
    const denied = operations?.find(({ verdict }) => verdict === 'deny')
    const text = denied
      ? formatCallDenied(tool, formatOperationText(denied.operation), rule?.member ?? rule?.pattern ?? '')
      : server === undefined
        ? formatToolDisabled(tool, plan?.delegable.has(tool) ?? false)
        : formatToolDisabled(`The MCP server ${server}`, false)
    return appendUserNote(text, rule?.note)
  }

  /** The reason that a subagent gave when it loaded a tool that its profile turns off. */
  getLoadReason({ agent, tool }: HostCall, { offRule }: AskDecision): string | undefined {
    return agent && offRule && this.agents.getOrCreate(agent).tools.loader.getLoadReason(tool)
  }

  /** The project file that would auto-approve `call` if the user trusted it. */
  private findUntrustedProjectFile(call: HostCall): string | undefined {
    const project =
      call.agent && this.contexts.getAgentRules(call.agent).caller.projects?.find(each => each.awaitsTrust)
    if (!project || call.escalation) return undefined
    const { policy, caller, context } = this.contexts.build(call)
    const trusting = caller && { ...caller, projects: [...(caller.projects ?? []), { ...project, trusted: true }] }
    const [current, ifTrusted] = [caller, trusting].map(each => evaluatePolicy(policy, each, context).verdict)
    return current === 'ask' && ifTrusted === 'allow' ? project.file : undefined
  }

  private buildCardDetails(call: HostCall): CardDetails {
    const { policy, caller, context } = this.contexts.build(call)
    const callWithRestrictions = this.getWatchedCall(call, { policy, caller, context })
    const decision = evaluatePolicy(policy, caller, { ...context, analysis: callWithRestrictions })
    const details = {
      parts: call.escalation && decision.verdict === 'allow' ? undefined : buildOperationReports(call.tool, decision),
      unconfined: policy && caller && getUnconfinedReason({ policy, caller }, context, decision),
      marks: getFlaggedGroupMatches(callWithRestrictions),
      stakes: getCallRisks(callWithRestrictions),
      proposals: proposeRules(decision.operations ?? [], callWithRestrictions, call.escalation !== undefined),
      choices: proposeGrantChoices(decision.operations ?? [], callWithRestrictions, call.escalation !== undefined),
    }
    if (!callWithRestrictions.operations.some(operation => operation.destructiveEffects))
      this.stableDetails.set(call, details)
    return details
  }
}
