import type { Rule } from './rule.ts'
import type { PolicyDecision } from '../evaluate-policy.ts'
import type { Verdict } from '../schema.ts'
import { formatOperationText } from './evaluate-operations.ts'

const MAX_REPORTED_OPERATIONS = 100

export interface OperationReport {
  text: string
  verdict: Verdict
  rule?: Rule
}

export const getDecidingRule = (decision: PolicyDecision): Rule | undefined =>
  decision.verdict === 'deny'
    ? decision.rule
    : decision.verdict === 'ask'
      ? (decision.offRule ?? decision.askRule)
      : decision.autoApprovedBy?.[0]

/** Returns the relevant operations without duplicates. Truncation keeps those with the call's verdict first. */
export function buildOperationReports(tool: string, decision: PolicyDecision): OperationReport[] {
  const reports = new Map<string, OperationReport>()
  for (const { operation, verdict, rule } of decision.operations ?? []) {
    const text = formatOperationText(operation)
    if (
      (operation.requiresAllowRule && (rule || operation.kind !== 'tool')) ||
      verdict !== 'allow' ||
      (rule && operation.kind === 'command')
    )
      reports.set(`${verdict} ${text}`, { text, verdict, rule })
  }
  const uniqueReports = [...reports.values()]
  if (!uniqueReports.some(({ verdict }) => verdict === decision.verdict))
    uniqueReports.unshift({ text: tool, verdict: decision.verdict, rule: getDecidingRule(decision) })
  if (uniqueReports.length <= MAX_REPORTED_OPERATIONS) return uniqueReports
  return [
    ...uniqueReports.filter(({ verdict }) => verdict === decision.verdict),
    ...uniqueReports.filter(({ verdict }) => verdict !== decision.verdict),
  ].slice(0, MAX_REPORTED_OPERATIONS)
}
