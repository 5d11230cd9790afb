import type { Caller } from '../evaluate-policy.ts'
import type { Policy } from '../policy.ts'
import { withPersistentRules } from './rule-proposals.ts'
import type { RuleSet } from './rule-sets.ts'

/** Rules that do not exist yet: further `grants`, or `savedRules` for the policy, which must suffice without grants. */
export type RuleOverrides = { grants: readonly RuleSet[] } | { savedRules: readonly string[] }

export function applyRuleOverrides(
  { policy, caller }: { policy?: Policy; caller?: Caller },
  overrides: RuleOverrides | undefined,
): { policy: Policy | undefined; caller: Caller | undefined } {
  if (!overrides || !caller) return { policy, caller }
  return 'grants' in overrides
    ? { policy, caller: { ...caller, grants: [...(caller.grants ?? []), ...overrides.grants] } }
    : { policy: policy?.withChange(withPersistentRules(overrides.savedRules)), caller: { ...caller, grants: [] } }
}
