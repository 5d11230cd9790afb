import { isLocalOrPrivateHost, type NetworkTarget } from '../base/addresses.ts'
import type { CallAnalysis, ExecutionContext } from '../calls/operations.ts'
import { NETWORK } from '../calls/tools.ts'
import { getApplicableProfiles } from './tool-availability.ts'
import {
  getApprovalDenialReason,
  attachRestrictionMatches,
  type Caller,
  type PolicyDecision,
} from './evaluate-policy.ts'
import type { Policy } from './policy.ts'
import { findCoveringRule, evaluateOperations, type EvaluatedOperation } from './rules/evaluate-operations.ts'
import { getRuleSets } from './rules/rule-sets.ts'
import { VERDICTS } from './schema.ts'

/**
 * Which hosts a call may connect to without approval. `listed`: those that `allow` or a grant matches. `unrestricted`:
 * all that no `deny` or `ask` rule matches. `undenied`: all that no `deny` rule matches.
 */
export type NetworkMode = 'listed' | 'unrestricted' | 'undenied'

/** Models a connection as one `url` operation. Its path is unknown, since the proxy does not decrypt. */
export function analyzeConnection({ host, port }: NetworkTarget, context: ExecutionContext): CallAnalysis {
  const url = URL.parse(`http://${host}:${port}/%00`) ?? undefined
  return {
    arguments: { host, port },
    operations: [{ kind: 'url', text: `${host}:${port}`, url, requiresAllowRule: false }],
    executionContext: context,
  }
}

/** An address that an allowed hostname resolves to needs its own rule only if it is local or private. */
export const getModeForResolvedAddress = (networkMode: NetworkMode, { host }: NetworkTarget): NetworkMode =>
  networkMode === 'listed' && !isLocalOrPrivateHost(host) ? 'unrestricted' : networkMode

/** Decides whether `connection` is allowed, needs approval or is denied. Only URL rules apply. */
export function evaluateConnection(
  policy: Policy | undefined,
  caller: Caller,
  connection: CallAnalysis,
  networkMode: NetworkMode,
): PolicyDecision {
  if (!policy) return { verdict: 'deny', denialReason: 'no-policy' }
  const call = attachRestrictionMatches(policy, caller, { name: NETWORK }, connection)
  const { projects, grants = [] } = caller
  const evaluated = getApplicableProfiles(policy, caller).flatMap(namedProfile => {
    const [allow = [], ask = [], deny = []] = VERDICTS.map(verdict =>
      getRuleSets(verdict, policy, namedProfile, projects),
    )
    const rules = {
      allow: [],
      ask: networkMode === 'undenied' ? [] : ask,
      deny: policy.isFiltering ? deny : [],
      grants,
    }
    return evaluateOperations(rules, call).map((result): EvaluatedOperation => {
      if (result.rule || networkMode !== 'listed') return result
      const rule = findCoveringRule([...allow, ...grants], result.operation, call)
      return rule ? { ...result, rule } : { ...result, verdict: 'ask', rule: { kind: 'host' } }
    })
  })
  const operations = evaluated.sort((a, b) => VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict)).slice(0, 1)
  const { verdict = 'deny', rule } = operations[0] ?? {}
  if (verdict === 'allow') return { verdict, operations, autoApprovedBy: rule && [rule] }
  const denialReason = verdict === 'ask' ? getApprovalDenialReason(policy, caller, false) : undefined
  return verdict === 'deny' || denialReason
    ? { verdict: 'deny', rule, denialReason, operations }
    : { verdict, askRule: rule, operations }
}
