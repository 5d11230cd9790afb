import type { PolicyChange } from './edit/rewrite.ts'
import type { RuleEntry, Rules } from './schema.ts'

const START_ASK_RULES = ['group:changes', 'group:risky', 'group:secrets']

/** The `allow` rules of each start, most permissive first. All starts share `START_ASK_RULES`. */
const START_ALLOW_RULES = {
  auto: ['group:confined', 'group:read-only', 'write(**)'],
  edits: ['group:read-only', 'write(**)'],
  careful: ['group:read-only'],
}

/** Exceeds the retries that an agent needs while it polls a starting server. */
const DEFAULT_PAUSE_AFTER_REPEATS = 10

export type Start = keyof typeof START_ALLOW_RULES

export const STARTS = Object.keys(START_ALLOW_RULES) as Start[]

export const getStartRules = (start: Start) => ({ ask: START_ASK_RULES, allow: START_ALLOW_RULES[start] })

const findMissingRules = (list: readonly RuleEntry[] = [], expected: readonly string[]): string[] =>
  expected.filter(rule => !list.includes(rule))

/** The start whose rules the policy contains, ignoring the user's additional rules. */
export function detectStart({ ask, allow = [] }: Rules): Start | undefined {
  const startAllowKey = START_ALLOW_RULES.auto.filter(rule => allow.includes(rule)).join()
  return findMissingRules(ask, START_ASK_RULES).length > 0
    ? undefined
    : STARTS.find(start => START_ALLOW_RULES[start].join() === startAllowKey)
}

/** Replaces the current start's rules with those of `start`, and preserves all others. */
export const withStart =
  (start: Start): PolicyChange =>
  rules => {
    const dropped: RuleEntry[] = findMissingRules(START_ALLOW_RULES[start], START_ALLOW_RULES.auto)
    const { ask = [], allow = [] } = rules
    return {
      ...rules,
      pauseAfterRepeats: rules.pauseAfterRepeats ?? DEFAULT_PAUSE_AFTER_REPEATS,
      ask: [...findMissingRules(ask, START_ASK_RULES), ...ask],
      allow: [...findMissingRules(allow, START_ALLOW_RULES[start]), ...allow.filter(entry => !dropped.includes(entry))],
    }
  }

export const withLeanDefault: PolicyChange = rules => ({
  ...rules,
  default: rules.default ?? { main: 'lean', subagents: 'lean' },
})
