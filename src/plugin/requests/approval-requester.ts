import { REQUEST_ACCESS } from '../../calls/tools.ts'
import type { Card, Cause, KnownRequestResolution } from '../../ipc/request.ts'
import type { Policy } from '../../policy/policy.ts'
import type { UsageCounter } from '../agents/usage-counter.ts'
import type { Approval, ApprovalOutcome } from '../dsh/hooks.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { CallEvaluator } from '../evaluation/call-evaluator.ts'
import type { CallExplainer } from '../evaluation/call-explainer.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import { formatCallNotApproved } from '../model-text.ts'
import { raceHostUi } from './host-ui-race.ts'
import { RecentDenials } from './recent-denials.ts'
import { HOST_UI, type RequestQueue } from './request-queue.ts'
import { createOverrideChecks, createSubmission, type RequestCause } from './submission.ts'

interface Dependencies {
  queue: RequestQueue
  usage: Pick<UsageCounter, 'add'>
  evaluator: CallEvaluator
  explainer: CallExplainer
  getPolicy(): Policy
}

/** Puts a tool call in the request queue, and records the answer in the call's approval state. */
export class ApprovalRequester {
  /** How completely DSH's sandbox enforced the last call that reported it. */
  sandboxEnforcement: NonNullable<Card['sandbox']>['enforcement']
  private readonly deps: Dependencies
  private readonly denials = new RecentDenials()

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  /** Why the current policy does not let a request for `call` wait. */
  findDenialCause(call: HostCall, hostRequiresApproval: boolean): Cause | undefined {
    const { decision } = this.deps.evaluator.evaluate(call, hostRequiresApproval)
    if (decision.verdict !== 'deny') return undefined
    const { denialReason } = decision
    if (denialReason === 'escalation-off' || denialReason === 'approvals-off') return denialReason
    // Turning escalation off also removes the tools that a subagent could only ask for.
    return call.agent?.role === 'subagent' && !this.deps.getPolicy().settings.subagentEscalation
      ? 'escalation-off'
      : 'turned-off'
  }

  async requestApproval(call: HostCall, agent: HostAgent, approval: Partial<Approval>): Promise<ApprovalOutcome> {
    const { queue, evaluator, explainer, getPolicy } = this.deps
    const record = ToolCallRecord.get(call)
    const { question, otherPluginReason } = record.approval.name === 'needsApproval' ? record.approval : {}
    record.approval = { name: 'waiting' }
    const { escalation } = call
    const isEscalation = call.isEscalationRequest(approval.reason)
    const reasons = question
      ? [explainer.getLoadReason(call, question), otherPluginReason]
      : isEscalation
        ? []
        : [approval.displayReason ?? approval.reason]
    const requestCause: RequestCause = {
      reason:
        [escalation?.justification, call.tool === REQUEST_ACCESS && call.fields.reason, ...reasons]
          .filter(Boolean)
          .join('\n') || null,
      sandbox: escalation && { from: escalation.from, to: escalation.to, enforcement: this.sandboxEnforcement },
      askRule: question?.askRule,
      offRule: question?.offRule,
    }
    const deniedAt = this.denials.getDenialTime(call)
    const loadGitState = () => record.resolveGit(() => explainer.getCardDetails(call))
    record.invalidateAnalysis()
    await loadGitState()
    const submission = createSubmission(call, agent, requestCause, () => ({
      ...explainer.getCardDetails(call),
      deniedAt,
    }))
    // No grant answers for another plugin, or for a tool that asks about something else.
    const isForeignRequest = question ? otherPluginReason !== undefined : !isEscalation
    // The queue calls these at any time during the wait, so each one reads the disk again.
    const withFreshAnalysis =
      <Args extends unknown[], Result>(callback: (...args: Args) => Result) =>
      (...args: Args) => (record.invalidateAnalysis(), callback(...args))
    this.deps.usage.add(agent, 'requests')
    const handle = queue.submit({
      ...submission,
      buildCard: withFreshAnalysis(submission.buildCard),
      refreshRequest: withFreshAnalysis(submission.refreshRequest),
      reloadGitState: () => record.git.reload().then(withFreshAnalysis(loadGitState)),
      ...createOverrideChecks(
        withFreshAnalysis(overrides => {
          // A saved rule is not bound to a directory, so it never approves leaving the sandbox.
          const hostRequiresApproval = isForeignRequest || (!!escalation && ('savedRules' in overrides || 'escalation'))
          return evaluator.evaluate(call, hostRequiresApproval, overrides).decision
        }),
      ),
      getWatchedCall: withFreshAnalysis(() => explainer.getWatchedCall(call)),
      getDenialCause: withFreshAnalysis(() => this.findDenialCause(call, !question || escalation !== undefined)),
      signal: approval.signal,
      isRaced: approval.askHostUi !== undefined,
    })
    const shouldWait = () => question !== undefined || queue.isAttended || getPolicy().settings.subagentEscalation
    const resolution = await raceHostUi(handle, approval.askHostUi, shouldWait)
    record.invalidateAnalysis()
    if (resolution.outcome !== 'allowed') return this.recordRefusal(call, resolution)
    if (resolution.by === HOST_UI) await record.git.reload()

    record.approvedRequests.push(submission.request)
    // DSH's own UI showed the escalation only if the request's reason was ours.
    const wasShown = !isEscalation && (question !== undefined || resolution.by !== HOST_UI)
    record.approval = { name: 'approved', escalation: wasShown ? escalation : undefined }
    return 'allowed-once'
  }

  private recordRefusal(call: HostCall, resolution: KnownRequestResolution): ApprovalOutcome {
    const { outcome, by, cause } = resolution
    const isDeniedByUser = outcome === 'denied' && cause === undefined
    if (isDeniedByUser) this.denials.add(call)
    // Where the request ended as it would have without the plugin, DSH's error text stays.
    const isWithdrawn = cause === 'interrupted' || cause?.startsWith('program-')
    const isAsStock = cause === 'no-channel' || (this.deps.getPolicy().isEmpty && (by === HOST_UI || isWithdrawn))
    const feedback = isAsStock ? undefined : formatCallNotApproved(call.tool, resolution)
    ToolCallRecord.get(call).approval = { name: 'refused', feedback }
    // The program has ended, and cannot report this itself.
    if (call.program && feedback && cause?.startsWith('program-'))
      ToolCallRecord.get(call.program).notices.push(feedback)
    // If `feedback` does not reach the model, as after an unload, DSH's text must not say that the user refused.
    return isDeniedByUser ? 'rejected' : outcome === 'cancelled' ? 'cancelled' : 'unavailable'
  }
}
