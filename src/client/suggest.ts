import type { AuditRecord } from '../ipc/audit-record.ts'
import type { DryRunResult } from '../ipc/home-protocol.ts'
import { rewritePolicyText, type PolicyChange } from '../policy/edit/rewrite.ts'
import type { PresetPalette } from '../policy/palette.ts'
import { type Policy, ROLES } from '../policy/policy.ts'
import { withPersistentRules } from '../policy/rules/rule-proposals.ts'
import { suggestProfile, type ProfileSuggestion } from '../policy/suggest-profile.ts'
import { readAuditPages } from './audit-pages.ts'
import { AuditRowAssembler } from './audit-row-assembler.ts'
import type { HomeClient } from './home-client.ts'
import { convertRecordToCall } from './replay-audit.ts'
import { evaluateCallsInBatches } from './evaluate-in-batches.ts'
import { getRecentCutoff, type UsageReport } from './usage-report.ts'
import { getCachePrice } from '../policy/cache-price.ts'

/** A rule is suggested once the user has approved this many calls that it matches. */
export const MIN_APPROVAL_COUNT = 3

/** Maximum number of recent answers to read, and maximum total characters of their arguments. */
const HISTORY_LIMITS = { answers: 5000, length: 8 * 1024 * 1024 }

export interface RuleSuggestion {
  rule: string
  /** Number of approved calls that it would have auto-approved, alone or with other suggestions. */
  prompts: number
  examples: string[]
}

export const addSuggestedRules = (suggestions: readonly { rule: string }[]): PolicyChange =>
  withPersistentRules(suggestions.map(({ rule }) => rule))

export function suggestProfiles(
  policy: Policy,
  presets: readonly PresetPalette[],
  usage: UsageReport,
): ProfileSuggestion[] {
  return presets.flatMap(preset =>
    ROLES.flatMap(role => {
      const scope = { preset: preset.id, role }
      const { steps, tokens } = usage.getTotals(scope)
      const cachePrice = getCachePrice(usage.sumByName('models', scope))
      const presetUsage = {
        ...tokens,
        steps,
        cachePrice,
        agents: usage.getTotal('agents', scope),
        users: usage.sumByName('users', scope),
      }
      return suggestProfile(policy, preset, role, presetUsage) ?? []
    }),
  )
}

/** Includes only requests that a user answered. */
async function readRecentAnswers(client: HomeClient): Promise<{ record: AuditRecord; allowed: boolean }[]> {
  const [rows, since] = [new AuditRowAssembler(), new Date(getRecentCutoff()).toISOString()]
  const answers = []
  let argumentLength = 0
  for await (const { records } of readAuditPages(client, { direction: 'older', filter: '"requestId"' })) {
    for (const entry of records) {
      const { record, answer } = rows.add(entry).row
      rows.evictOverflow()
      if (entry.time < since || answers.length >= HISTORY_LIMITS.answers || argumentLength > HISTORY_LIMITS.length)
        return answers
      if (entry.type !== 'request' || answer?.cause || !['allowed', 'denied'].includes(answer?.outcome ?? '')) continue
      answers.push({ record, allowed: answer?.outcome === 'allowed' })
      argumentLength += JSON.stringify(record.arguments ?? '').length
    }
  }
  return answers
}

/** Suggests `allow` rules for calls that the user approved repeatedly and never denied. */
export async function suggestRules(
  client: HomeClient,
  policy: string,
): Promise<{ answers: number; rules: RuleSuggestion[] }> {
  const answers = await readRecentAnswers(client)
  const filterRecords = (allowed: boolean) =>
    answers.flatMap(entry => (entry.allowed === allowed && entry.record.arguments !== undefined ? entry.record : []))
  // An `allow` rule cannot approve a sandbox escalation, another plugin's prompt or a disabled tool.
  const approved = filterRecords(true).filter(record => record.askRule && !record.sandbox && !record.offRule)
  const evaluateRecords = (text: string, records: AuditRecord[], propose = false) =>
    evaluateCallsInBatches(client, { policy: text, propose }, records.map(convertRecordToCall))
  const getMatchedAllowRules = ({ parts }: DryRunResult) =>
    parts.flatMap(({ verdict, rule }) => (verdict === 'allow' && rule?.pattern) || [])

  const currentResults = await Array.fromAsync(evaluateRecords(policy, approved, true))
  const proposed = Map.groupBy(
    currentResults.flatMap(result => result.proposals ?? []),
    rule => rule,
  )
  const frequentRules = [...proposed].flatMap(([rule, occurrences]) =>
    occurrences.length >= MIN_APPROVAL_COUNT ? { rule } : [],
  )
  if (frequentRules.length === 0) return { answers: answers.length, rules: [] }

  const deniedCallResults = await Array.fromAsync(
    evaluateRecords(rewritePolicyText(policy, addSuggestedRules(frequentRules)), filterRecords(false)),
  )
  const deniedRules = new Set(deniedCallResults.flatMap(getMatchedAllowRules))
  const neverDeniedRules = frequentRules.filter(({ rule }) => !deniedRules.has(rule))
  const proposedResults = await Array.fromAsync(
    evaluateRecords(rewritePolicyText(policy, addSuggestedRules(neverDeniedRules)), approved),
  )
  const autoApproved = proposedResults.flatMap((result, index) =>
    result.verdict === 'allow' && currentResults[index]?.verdict === 'ask'
      ? [...new Set(getMatchedAllowRules(result))].map(rule => ({ rule, summary: approved[index]?.summary ?? '' }))
      : [],
  )
  const byRule = Map.groupBy(autoApproved, entry => entry.rule)
  const rules = neverDeniedRules.flatMap(({ rule }) => {
    const calls = byRule.get(rule) ?? []
    return calls.length > 0
      ? { rule, prompts: calls.length, examples: [...new Set(calls.map(call => call.summary))].slice(0, 3) }
      : []
  })
  return { answers: answers.length, rules: rules.sort((a, b) => b.prompts - a.prompts) }
}
