import { parseGroupName } from '../patterns.ts'
import type { Policy, PolicySubject } from '../policy.ts'
import { getEntryRule, type Verdict } from '../schema.ts'
import { getRuleSets } from './rule-sets.ts'

interface EffectiveRule {
  /** The entry as written in the policy. */
  label: string
  text: string
  except: readonly string[]
  unsandboxed: boolean
}

/** Expands the groups in `except`, since editing a group changes the exceptions too. */
const expandExceptions = (policy: Policy, except: readonly string[]): string[] => {
  const expanded = new Set(except)
  for (const text of expanded)
    for (const member of policy.getGroup(parseGroupName(text) ?? '') ?? []) expanded.add(member)
  return [...expanded]
}

/** Returns the rules for `verdicts` that inspect arguments or lift DSH's sandbox, keyed by rule text. */
function getEffectiveRules(
  policy: Policy,
  subject: PolicySubject,
  verdicts: readonly Verdict[],
): Map<string, EffectiveRule[]> {
  const effectiveRules = verdicts
    .flatMap(verdict => getRuleSets(verdict, policy, policy.getProfile(subject)))
    .flatMap(({ list }) => {
      const toolNameRules = list.entries.flatMap((entry, index) =>
        typeof entry !== 'string' && (entry.unsandboxed || policy.getRuleList(entry.except).hasArgumentRules)
          ? { index, text: entry.rule, except: entry.except ?? [] }
          : [],
      )
      return [...list.expandedRules, ...toolNameRules].map(({ index, text, except }): EffectiveRule => {
        const entry = list.entries[index] ?? ''
        const unsandboxed = typeof entry !== 'string' && !!entry.unsandboxed
        return { label: getEntryRule(entry), text, except: expandExceptions(policy, except), unsandboxed }
      })
    })
  return Map.groupBy(effectiveRules, ({ text }) => text)
}

/** Returns the labels of the `rules` that no rule in `baseline` subsumes. */
function findUncoveredRules(rules: Map<string, EffectiveRule[]>, baseline: Map<string, EffectiveRule[]>): string[] {
  const subsumes = (broader: EffectiveRule, narrower: EffectiveRule) =>
    broader.except.every(text => narrower.except.includes(text)) && (broader.unsandboxed || !narrower.unsandboxed)
  return [...rules.values()]
    .flat()
    .flatMap(rule => (baseline.get(rule.text)?.some(other => subsumes(other, rule)) ? [] : rule.label))
}

/** Returns the restrictions that `after` weakens (`lifted`) and the `allow` rules that it broadens (`allowed`). */
export function findLoosenedRules(
  before: Policy,
  after: Policy,
  subject: PolicySubject,
): Record<'lifted' | 'allowed', string[]> {
  const [getOldRules, getNewRules] = [before, after].map(
    policy =>
      (...verdicts: Verdict[]) =>
        getEffectiveRules(policy, subject, verdicts),
  )
  if (!getOldRules || !getNewRules) return { lifted: [], allowed: [] }
  const [oldAskRuleSets, newAskRuleSets] = [before, after].map(policy =>
    getRuleSets('ask', policy, policy.getProfile(subject)),
  )
  const allowRules = getNewRules('allow')
  // `allow` rules added together with the first `ask` on `bash` only limit that `ask`, so they loosen nothing.
  if (
    oldAskRuleSets?.length === 0 &&
    newAskRuleSets?.some(({ list }) => list.has({ name: 'bash' })) &&
    getOldRules('allow').size === 0
  )
    for (const [text, rules] of allowRules)
      allowRules.set(
        text,
        rules.filter(rule => rule.unsandboxed),
      )
  return {
    lifted: [
      ...new Set([
        ...findUncoveredRules(getOldRules('deny'), getNewRules('deny')),
        ...findUncoveredRules(getOldRules('ask'), getNewRules('ask', ...(after.isFiltering ? ['deny' as const] : []))),
      ]),
    ],
    allowed: [...new Set(findUncoveredRules(allowRules, getOldRules('allow')))],
  }
}
