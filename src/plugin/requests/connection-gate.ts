import { randomBytes } from 'node:crypto'
import { isLocalOrPrivateHost, type NetworkTarget } from '../../base/addresses.ts'
import { t } from '../../base/translate.ts'
import type { CallAnalysis } from '../../calls/operations.ts'
import { NETWORK } from '../../calls/tools.ts'
import type { Card, KnownRequestResolution } from '../../ipc/request.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import { analyzeConnection, evaluateConnection, getModeForResolvedAddress } from '../../policy/evaluate-connection.ts'
import { attachRestrictionMatches, type Caller, type PolicyDecision } from '../../policy/evaluate-policy.ts'
import type { Policy } from '../../policy/policy.ts'
import { applyRuleOverrides, type RuleOverrides } from '../../policy/rules/rule-overrides.ts'
import { proposeRules } from '../../policy/rules/rule-proposals.ts'
import { getDecidingRule } from '../../policy/rules/operation-reports.ts'
import type { UsageCounter } from '../agents/usage-counter.ts'
import type { ConnectionOrigin } from '../confinement/proxy-leases.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { AuditLogger } from '../audit-logger.ts'
import { formatConnectionNotApproved, formatConnectionDenied } from '../model-text.ts'
import { getCallMetadata } from './call-metadata.ts'
import { createUnansweredResolution, type RequestQueue } from './request-queue.ts'
import { createOverrideChecks, toListFields, getCallOrigin } from './submission.ts'
import type { DecisionRecorder } from './decision-recorder.ts'

interface Dependencies {
  queue: RequestQueue
  auditLogger: AuditLogger
  recorder: DecisionRecorder
  usage: Pick<UsageCounter, 'add' | 'countRuleMatches'>
  /** The current rules, or undefined once the call's agent is disposed. */
  getRules(
    call: HostCall,
  ): { policy?: Policy; caller: Caller; executionContext: CallAnalysis['executionContext'] } | undefined
  /** Resolves once the agent is not paused. */
  waitUntilResumed(agent: HostAgent, signal: AbortSignal): Promise<unknown>
}

/** One connection that a call tries to open. `name` is the host name that resolved to `target`. */
interface ConnectionAttempt extends ConnectionOrigin {
  target: NetworkTarget
  name: string | undefined
}

/** Enforces the policy on each connection of a confined command. One call raises at most one request for each host. */
export class ConnectionGate {
  private readonly deps: Dependencies
  private readonly callStates = new WeakMap<
    HostCall,
    { logged: Set<string>; answers: Map<string, Promise<KnownRequestResolution>> }
  >()

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  async admitConnection(origin: ConnectionOrigin, target: NetworkTarget, name?: string): Promise<string | undefined> {
    const address = `${target.host}:${target.port}${name ? ` (the address of ${name})` : ''}`
    const networkMode = name ? getModeForResolvedAddress(origin.networkMode, target) : origin.networkMode
    try {
      return await this.enforcePolicy({ ...origin, networkMode, target, name }, address)
    } catch (error) {
      this.deps.auditLogger.reportError(error)
      return formatConnectionNotApproved(address, createUnansweredResolution('failed', 'fault'))
    }
  }

  private async enforcePolicy(attempt: ConnectionAttempt, address: string): Promise<string | undefined> {
    const { call, target, namedHosts, signal } = attempt
    const decision = this.evaluateConnection(attempt)
    const callState = this.callStates.get(call) ?? { logged: new Set(), answers: new Map() }
    this.callStates.set(call, callState)
    const rule = getDecidingRule(decision)
    const key = `${isLocalOrPrivateHost(target.host) ? `${target.host}:${target.port}` : target.host} ${rule?.pattern ?? rule?.kind}`
    if (decision.verdict !== 'ask') {
      if (!callState.logged.has(key)) this.recordDecision(attempt, decision)
      callState.logged.add(key)
      if (decision.verdict === 'allow') return undefined
      const { denialReason } = decision
      return denialReason
        ? formatConnectionNotApproved(address, createUnansweredResolution('denied', denialReason))
        : formatConnectionDenied(address, rule)
    }
    if (signal.aborted)
      return formatConnectionNotApproved(address, createUnansweredResolution('cancelled', 'command-ended'))
    // The command names this host, and was evaluated with the URL's path.
    if (rule?.pattern && (rule.unsure ? namedHosts.has(target.host) : namedHosts.get(target.host))) return undefined
    if (!callState.answers.has(key)) callState.answers.set(key, this.requestApproval(attempt, rule))
    const resolution: KnownRequestResolution = await callState.answers.get(key)
    if (resolution.outcome !== 'allowed') return formatConnectionNotApproved(address, resolution)
    // The request covered this host's other ports too, and a rule may now deny this one.
    const currentDecision = this.evaluateConnection(attempt)
    return currentDecision.verdict === 'deny' ? formatConnectionDenied(address, currentDecision.rule) : undefined
  }

  private evaluateConnection(
    { call, target, networkMode }: ConnectionAttempt,
    overrides?: RuleOverrides,
  ): PolicyDecision {
    const rules = this.deps.getRules(call)
    const { policy, caller } = rules ? applyRuleOverrides(rules, overrides) : {}
    if (!rules || !caller) return { verdict: 'deny', denialReason: 'no-channel' }
    return evaluateConnection(policy, caller, analyzeConnection(target, rules.executionContext), networkMode)
  }

  private getMetadata({ call, target }: ConnectionAttempt) {
    const metadata = getCallMetadata(call)
    const summary = `${target.host}:${target.port} ← ${metadata.summary}`
    return { ...metadata, tool: NETWORK, effect: 'other' as const, summary, arguments: target }
  }

  private recordDecision(attempt: ConnectionAttempt, decision: PolicyDecision): void {
    const { recorder, usage } = this.deps
    const rule = getDecidingRule(decision)
    if (rule) usage.countRuleMatches(attempt.agent, [rule])
    if (decision.verdict === 'deny') recorder.recordBlocked(this.getMetadata(attempt), rule, decision.denialReason)
    else if (rule) recorder.recordAutoApproved(this.getMetadata(attempt), [rule])
  }

  private async requestApproval(
    attempt: ConnectionAttempt,
    askRule: Rule | undefined,
  ): Promise<KnownRequestResolution> {
    const { queue, usage, waitUntilResumed, getRules } = this.deps
    const { call, agent, target, name, signal } = attempt
    await waitUntilResumed(agent, signal)
    const { policy, caller, executionContext } = getRules(call) ?? {}
    if (!policy || !caller || !executionContext || signal.aborted)
      return createUnansweredResolution('cancelled', 'command-ended')
    const callWithRestrictions = attachRestrictionMatches(
      policy,
      caller,
      { name: NETWORK },
      analyzeConnection(target, executionContext),
    )
    const metadata = this.getMetadata(attempt)
    const id = randomBytes(5).toString('hex')
    const limits = [call.timeLimit, call.deadline].filter(each => each !== undefined)
    const requestCause = { askRule, reason: name ? t('connection.behindName', { name }) : null }
    const { commandKey } = call.presentation
    const card: Card = {
      ...requestCause,
      ...getCallOrigin(call, agent),
      arguments: target,
      openedBy: commandKey ? String(call.fields[commandKey]) : getCallMetadata(call).summary,
      proposals: proposeRules(this.evaluateConnection(attempt).operations ?? [], callWithRestrictions, false),
      files: [],
      shownKeys: [],
      fingerprint: id,
    }
    usage.add(agent, 'requests')
    usage.countRuleMatches(agent, [askRule])
    const handle = queue.submit({
      request: {
        id,
        createdAt: Date.now(),
        expiresAt: limits.length > 0 ? Math.min(...limits) : undefined,
        ...toListFields(metadata),
      },
      auditEntry: { type: 'request', requestId: id, ...metadata, ...requestCause },
      agent,
      argumentBytes: 0,
      signal,
      isRaced: false,
      buildCard: () => card,
      refreshRequest: () => undefined,
      getWatchedCall: () => callWithRestrictions,
      ...createOverrideChecks(overrides => this.evaluateConnection(attempt, overrides)),
      getAbortResolution: () => createUnansweredResolution('cancelled', 'command-ended'),
      getDenialCause: () => {
        const decision = this.evaluateConnection(attempt)
        return decision.verdict === 'deny' ? (decision.denialReason ?? 'host-denied') : undefined
      },
    })
    handle.enableTimeout()
    return handle.resolved
  }
}
