import type { Path } from '../../base/problem.ts'
import type { Rule } from './rule.ts'
import type { NamedProfile, Policy } from '../policy.ts'
import { getEntryRule, type RuleEntry, type Verdict } from '../schema.ts'
import type { RuleList } from './rule-list.ts'

/** The rules of a project file, in the version that one session loaded. */
export interface ProjectRules {
  file: string
  policy: Policy
  /** The user has trusted its current `allow` rules. */
  trusted: boolean
  /** It has untrusted `allow` rules that the user can trust. */
  awaitsTrust?: boolean
}

/** One `allow`, `ask` or `deny` list, with its origin. */
export interface RuleSet {
  list: RuleList
  /** The project's root directory, for a project file. */
  root?: string
  getRuleAt(index: number, member?: string): Rule
  /** Set only for a grant. */
  constraints?: GrantConstraints
}

/** Limits a grant to calls similar to the approved one. */
export interface GrantConstraints {
  /** The restriction matches of the approved call. */
  acceptedMatches: ReadonlySet<string>
  /** For an unsandboxed grant: the real working directories of the approved command. */
  directories?: string[]
}

/** The kind of a rule in each list: at the top level, in a profile, and in a project file. */
export const RULE_KINDS_BY_VERDICT = {
  allow: ['allow', 'profileAllow', 'projectAllow'],
  ask: ['ask', 'profileAsk', 'projectAsk'],
  deny: ['deny', 'profileDeny', 'projectDeny'],
} as const

function createRuleSet(
  policy: Policy,
  entries: readonly RuleEntry[] | undefined,
  path: Path,
  baseRule: Rule,
  root?: string,
): RuleSet[] {
  if (!entries?.length) return []
  const getRuleAt = (index: number, member?: string): Rule => {
    const entry = entries[index] ?? ''
    const pattern = getEntryRule(entry)
    const note = typeof entry === 'string' ? undefined : entry.note
    return {
      ...baseRule,
      pattern,
      line: policy.getLine([...path, index]),
      ...(member && member !== pattern && { member }),
      ...(note && { note }),
    }
  }
  return [{ list: policy.getRuleList(entries), root, getRuleAt }]
}

/** Returns the top-level, profile and project lists for `verdict` that apply to an agent. */
export function getRuleSets(
  verdict: Verdict,
  policy: Policy,
  namedProfile: NamedProfile | undefined,
  projects: readonly ProjectRules[] = [],
): RuleSet[] {
  const [topLevelKind, profileKind, projectKind] = RULE_KINDS_BY_VERDICT[verdict]
  return [
    ...createRuleSet(policy, policy.rules[verdict], [verdict], { kind: topLevelKind }),
    ...(namedProfile
      ? createRuleSet(policy, namedProfile.profile[verdict], ['profiles', namedProfile.name, verdict], {
          kind: profileKind,
          profile: namedProfile.name,
        })
      : []),
    ...projects.flatMap(({ file, policy: projectPolicy, trusted }) =>
      verdict === 'allow' && !trusted
        ? []
        : createRuleSet(
            projectPolicy,
            projectPolicy.rules[verdict],
            [verdict],
            { kind: projectKind, file },
            file.slice(0, -'/.dsh/guard.yaml'.length),
          ),
    ),
  ]
}
