import * as v from 'valibot'

/**
 * Counted per preset and role; `calls`, `loads` and `users` (distinct calling agents) also per tool. `input` includes
 * `cached`, `saved` is the tokens of omitted schemas, and `models` is the steps per model.
 */
export type UsageMetric =
  | 'agents'
  | 'steps'
  | 'input'
  | 'cached'
  | 'output'
  | 'saved'
  | 'requests'
  | 'calls'
  | 'loads'
  | 'users'
  | 'matches'
  | 'models'

export interface UsageKey {
  measure: UsageMetric
  preset: string | null
  role: string
  /** A tool, a rule for `matches`, or a model for `models`. */
  name?: string
}

export const encodeUsageKey = ({ measure, preset, role, name = '' }: UsageKey): string =>
  [measure, preset ?? '', role, name].join('\t')

export function decodeUsageKey(key: string): Required<UsageKey> {
  const [measure, preset, role = '', ...name] = key.split('\t')
  return { measure: measure as UsageMetric, preset: preset || null, role, name: name.join('\t') }
}

/** The name under which a rule's matches are counted. */
export const getRuleUsageName = (rule: { kind: string; profile?: string; file?: string; pattern?: string }): string =>
  [rule.kind, rule.profile ?? rule.file ?? '', rule.pattern].join(' ')

export const usageCountsSchema = v.object({
  /** The days with any use. */
  days: v.number(),
  counts: v.record(v.string(), v.number()),
})
export type UsageCounts = v.InferOutput<typeof usageCountsSchema>
