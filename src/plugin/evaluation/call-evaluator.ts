import { analyseCall } from '../../calls/analyse-call.ts'
import type { CallAnalysis } from '../../calls/operations.ts'
import { SHELL_TOOLS, WEB_FETCH } from '../../calls/tools.ts'
import { evaluatePolicy, hasReadRestrictions, type CallEvaluation } from '../../policy/evaluate-policy.ts'
import { applyRuleOverrides, type RuleOverrides } from '../../policy/rules/rule-overrides.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { CallContextBuilder, HostApproval } from './call-context-builder.ts'
import { ToolCallRecord } from './tool-call-record.ts'

/** Evaluates the current policy, or a variant of it, against a live call. */
export class CallEvaluator {
  private readonly contexts: CallContextBuilder

  constructor(contexts: CallContextBuilder) {
    this.contexts = contexts
  }

  /** Evaluates the stored analysis of `call`, with the git results that it already has. */
  evaluate(call: HostCall, hostRequiresApproval: HostApproval = false, overrides?: RuleOverrides): CallEvaluation {
    const { context, ...rules } = this.contexts.build(call, hostRequiresApproval)
    const { policy, caller } = applyRuleOverrides(rules, overrides)
    return Object.freeze({ policy, caller, context, decision: evaluatePolicy(policy, caller, context) })
  }

  /** Like `evaluate`, but first runs the git queries on which the decision depends. */
  evaluateWithGit(call: HostCall): Promise<CallEvaluation> {
    return ToolCallRecord.get(call).resolveGit(() => this.evaluate(call))
  }

  /** Resolves the host name of a `web_fetch`, but only if the call is allowed, since a DNS query can carry a secret. */
  async resolveFetchedHost(call: HostCall): Promise<void> {
    const { decision } = call.tool === WEB_FETCH ? this.evaluate(call) : {}
    const [url] =
      decision?.operations?.flatMap(({ operation }) => (operation.kind === 'url' && operation.url) || []) ?? []
    if (decision?.verdict === 'allow' && url) await this.contexts.resolveHostname(call, url.hostname)
  }
}

/** In a dry run, the rule that would have denied the call. */
export function findDryRunDenial({ policy, caller, context }: CallEvaluation): Rule | undefined {
  if (!policy?.settings.enabled || !policy.settings.dryRun) return undefined
  const decision = evaluatePolicy(policy.enforced, caller, { ...context, isListed: false })
  return decision.verdict === 'deny' && !decision.denialReason ? decision.rule : undefined
}

/** A predicate for the files to omit from a search's result. Without `showsText`, only `deny` hides a file. */
export function createSearchFilter(
  { policy, caller, context }: CallEvaluation,
  showsText: boolean,
): ((path: string) => boolean) | undefined {
  const { analysis } = context
  if (!policy || !analysis || (caller && !hasReadRestrictions(policy, caller))) return undefined
  return path => {
    const read = analyseCall('read', { file_path: path }, analysis.executionContext)
    const { operations = [] } = evaluatePolicy(policy, caller, { ...context, analysis: read })
    return operations.some(
      ({ operation, verdict }) => operation.kind === 'read' && (verdict === 'deny' || (showsText && verdict === 'ask')),
    )
  }
}

/** Whether the call is a shell command that modifies nothing. */
export const isReadOnlyCommand = (tool: string, analysis: CallAnalysis | undefined): boolean =>
  SHELL_TOOLS.includes(tool) &&
  !!analysis?.operations.every(operation =>
    operation.kind === 'command' ? operation.readOnly : operation.kind !== 'write' && operation.kind !== 'unknown',
  )
