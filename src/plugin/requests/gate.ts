import { isDeepStrictEqual } from 'node:util'
import { truncateText } from '../../base/escape.ts'
import { t } from '../../base/translate.ts'
import type { HostEvent } from '../../ipc/host-protocol.ts'
import type { Cause } from '../../ipc/request.ts'
import type { DenyDecision, AskDecision } from '../../policy/evaluate-policy.ts'
import type { Policy } from '../../policy/policy.ts'
import { getDecidingRule } from '../../policy/rules/operation-reports.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import { describeRule } from '../../formatters/rules.ts'
import type { UsageCounter } from '../agents/usage-counter.ts'
import type { Approval, ApprovalOutcome, CallResult, PreDecision } from '../dsh/hooks.ts'
import type { HostCall } from '../dsh/host-call.ts'
import { findDryRunDenial, isReadOnlyCommand, type CallEvaluator } from '../evaluation/call-evaluator.ts'
import type { CallExplainer } from '../evaluation/call-explainer.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import type { AuditLogger } from '../audit-logger.ts'
import { formatApprovalUnavailable } from '../model-text.ts'
import type { ApprovalRequester } from './approval-requester.ts'
import { getCallMetadata } from './call-metadata.ts'
import type { DecisionRecorder } from './decision-recorder.ts'
import { pickCallFields } from './request-queue.ts'

export interface GateDependencies {
  evaluator: CallEvaluator
  explainer: CallExplainer
  requester: ApprovalRequester
  recorder: DecisionRecorder
  auditLogger: AuditLogger
  usage: Pick<UsageCounter, 'countRuleMatches'>
  getPolicy(): Policy
  broadcast(event: HostEvent): void
}

/** Enforces the policy's decision on each tool call, at each stage of DSH's pipeline. */
export class Gate {
  private readonly deps: GateDependencies

  constructor(deps: GateDependencies) {
    this.deps = deps
  }

  /** Handles `tools/pre-execute`. `runOtherPlugins` is not called for a call that the policy denies. */
  async checkBeforeApproval(call: HostCall, runOtherPlugins: () => Promise<PreDecision>): Promise<PreDecision> {
    const { evaluator, requester, usage } = this.deps
    const { agent } = call
    const record = ToolCallRecord.get(call)
    const { decision: policyDecision } = await evaluator.evaluateWithGit(call)
    if (agent)
      usage.countRuleMatches(agent, [
        getDecidingRule(policyDecision),
        ...(policyDecision.operations ?? []).map(operation => operation.rule),
      ])
    if (policyDecision.verdict === 'deny') return { kind: 'deny', reason: this.denyCall(call, policyDecision) }
    const otherDecision = await runOtherPlugins()
    await record.git.reload()
    if (
      policyDecision.verdict === 'allow' ||
      !agent ||
      (otherDecision.kind !== 'allow' && otherDecision.kind !== 'ask')
    )
      return otherDecision

    // The user is not asked about a call that DSH would refuse afterwards.
    const combined =
      otherDecision.kind === 'ask' || call.escalation ? evaluator.evaluate(call, true).decision : policyDecision
    if (combined.verdict === 'deny') return { kind: 'deny', reason: this.denyCall(call, combined) }
    const otherPluginReason = otherDecision.kind === 'ask' ? otherDecision.reason : undefined
    record.approval = { name: 'needsApproval', question: policyDecision, otherPluginReason }
    // DSH's approval service also notifies DSH's own UI. Under `never` it rejects without calling any listener.
    if (agent.permissions.approvalPolicy === 'ask')
      return { kind: 'ask', reason: formatHostUiReason(call, policyDecision, otherPluginReason) }
    const outcome = await requester.requestApproval(call, agent, { signal: call.signal })
    return outcome === 'allowed-once'
      ? otherDecision
      : { kind: 'deny', reason: record.feedback ?? formatApprovalUnavailable(call.tool, 'fault') }
  }

  /** Handles a request of DSH's approval service, which comes from our `ask`, another plugin's, or the running tool. */
  async handleApprovalRequest(approval: Approval): Promise<ApprovalOutcome> {
    const { evaluator, requester, recorder } = this.deps
    const { agent, calls } = approval
    const [call] = calls
    if (!call || calls.length > 1) {
      // There are no arguments to show. DSH's own UI may know what a main agent's request is about.
      if (!call && agent.role === 'main') return approval.askHostUi()
      for (const duplicate of calls) this.refuseCall(duplicate, 'ambiguous')
      return 'unavailable'
    }
    const denialCause = requester.findDenialCause(call, true)
    if (denialCause) {
      this.refuseCall(call, denialCause)
      return 'unavailable'
    }
    const record = ToolCallRecord.get(call)
    const isEscalation = call.isEscalationRequest(approval.reason)
    // The session's sandbox mode can change while a card waits, and with it what the escalation grants.
    if (
      isEscalation &&
      record.approval.name === 'approved' &&
      isDeepStrictEqual(record.approval.escalation, call.escalation)
    ) {
      record.approval = { name: 'approved', escalation: undefined }
      return 'allowed-once'
    }
    const decision = isEscalation
      ? (await record.resolveGit(() => evaluator.evaluate(call, 'escalation'))).decision
      : undefined
    const rules = decision?.verdict === 'allow' ? decision.autoApprovedBy : undefined
    if (rules && recorder.recordAutoApproved(getCallMetadata(call), rules, true)) return 'allowed-once'
    return requester.requestApproval(
      call,
      agent,
      agent.role === 'main' ? approval : { ...approval, askHostUi: undefined },
    )
  }

  /** DSH's final guard. It evaluates the call again, so no other plugin can approve it. Returns why it may not run. */
  checkBeforeExecution(call: HostCall): string | undefined {
    const { evaluator, recorder, auditLogger } = this.deps
    const record = ToolCallRecord.get(call)
    // Other plugins may have waited since `checkBeforeApproval`, and a link may point elsewhere by now.
    record.invalidateAnalysis()
    const { decision } = (record.evaluation = evaluator.evaluate(call))
    if (decision.verdict === 'deny') return this.denyCall(call, decision)
    call.isReadOnly = isReadOnlyCommand(call.tool, record.analysis)
    const dryRunRule = findDryRunDenial(record.evaluation)
    if (dryRunRule)
      auditLogger.log(t('log.wouldDeny', { ...pickCallFields(getCallMetadata(call)), rule: describeRule(dryRunRule) }))
    if (record.approval.name === 'approved') return undefined
    if (decision.verdict === 'ask') return this.refuseCall(call, 'unasked', decision.askRule)
    // An escalation is recorded when DSH asks about it.
    if (decision.autoApprovedBy && !call.escalation)
      recorder.recordAutoApproved(getCallMetadata(call), decision.autoApprovedBy)
    return undefined
  }

  /** The text that replaces a failed call's result, if the plugin refused that call. */
  getFeedback(call: HostCall, result: CallResult): string | undefined {
    if (result.ok) return undefined
    const record = ToolCallRecord.get(call)
    // Under `never`, DSH rejects a subagent's request before any listener runs. With no policy, its text stays.
    const isRejectedByDsh =
      record.approval.name !== 'refused' &&
      call.agent?.role === 'subagent' &&
      !this.deps.getPolicy().isEmpty &&
      result.failure === 'rejected'
    const decision = isRejectedByDsh ? this.deps.evaluator.evaluate(call, true).decision : undefined
    if (decision?.verdict === 'deny') this.denyCall(call, decision)
    return record.feedback && `Error: ${record.feedback}`
  }

  /** Refuses `call` for a `cause` other than a `deny` rule. Returns the text for the model. */
  refuseCall(call: HostCall, cause: Cause, rule?: Rule): string {
    return this.blockCall(call, formatApprovalUnavailable(call.tool, cause), cause, rule)
  }

  /** Reports the result of an approved call to the audit log and the clients. */
  recordResult(call: HostCall, { ok, text, enforcement }: CallResult): void {
    const { requester, auditLogger, broadcast } = this.deps
    requester.sandboxEnforcement = enforcement ?? requester.sandboxEnforcement
    for (const request of ToolCallRecord.get(call).approvedRequests) {
      auditLogger.record({ type: 'result', requestId: request.id, ...pickCallFields(request), ok })
      broadcast({ type: 'ran', id: request.id, ok, summary: truncateText(text.trim(), 200) })
    }
  }

  private denyCall(call: HostCall, denial: DenyDecision): string {
    return this.blockCall(call, this.deps.explainer.explainDenial(call, denial), denial.denialReason, denial.rule)
  }

  private blockCall(call: HostCall, feedback: string, cause?: Cause, rule?: Rule): string {
    ToolCallRecord.get(call).approval = { name: 'refused', feedback }
    this.deps.recorder.recordBlocked(getCallMetadata(call), rule, cause)
    return feedback
  }
}

function formatHostUiReason(
  { escalation }: HostCall,
  { askRule }: AskDecision,
  otherPluginReason: string | undefined,
): string {
  const escalationTexts = escalation && [
    t('card.leaveSandbox', { from: escalation.from, to: escalation.to }),
    escalation.justification,
  ]
  const ruleText = askRule && t('card.askRule', { rule: describeRule(askRule) })
  return [ruleText, escalationTexts?.filter(Boolean).join(': '), otherPluginReason].filter(Boolean).join('; ')
}
