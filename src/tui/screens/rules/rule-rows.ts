import { formatDuration } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import type { HostStatus } from '../../../ipc/host-protocol.ts'
import { getRuleUsageName } from '../../../ipc/usage.ts'
import type { UsageReport } from '../../../client/usage-report.ts'
import type { PolicyChange } from '../../../policy/edit/rewrite.ts'
import { RULE_KINDS_BY_VERDICT } from '../../../policy/rules/rule-sets.ts'
import { getEntryRule, VERDICTS, type RuleEntry, type Rules, type Verdict } from '../../../policy/schema.ts'
import { describeEntry, describeGrant, describeGrantScope } from '../../../formatters/rules.ts'

/** A list of rules: a top-level one, or a profile's. */
export interface RuleListLocation {
  list: Verdict
  profile?: string
}

export interface RuleRow {
  key: string
  verdict: Verdict
  text: string
  /** The rule's profile or file, or a grant's holder and remaining time. */
  location: string
  note?: string
  /** The number of calls that the rule has decided. */
  matches: number
  source?: RuleListLocation & { entry: RuleEntry }
  grant?: string
  /** The project file that defines the rule. */
  file?: string
  awaitsTrust?: boolean
}

export interface ProjectRuleFile {
  /** The real path. `displayPath` abbreviates the home directory. */
  file: string
  displayPath: string
  rules: Rules
  trusted: boolean
}

/** The rules of the policy, its profiles and `projects`, in the order `deny`, `ask`, `allow`. */
export function buildRuleRows(rules: Rules, projects: readonly ProjectRuleFile[], usage: UsageReport): RuleRow[] {
  const counts = usage.sumByName('matches')
  const owners: { owner: Pick<Rules, Verdict>; profile?: string; project?: ProjectRuleFile }[] = [
    { owner: rules },
    ...Object.entries(rules.profiles ?? {}).map(([profile, owner]) => ({ owner, profile })),
    ...projects.map(project => ({ owner: project.rules, project })),
  ]
  return VERDICTS.toReversed().flatMap(list =>
    owners.flatMap(({ owner, profile, project }) => {
      const file = project?.file
      const kind = RULE_KINDS_BY_VERDICT[list][project ? 2 : profile === undefined ? 0 : 1]
      const isUntrusted = list === 'allow' && project?.trusted === false
      return (owner[list] ?? []).map((entry, index): RuleRow => ({
        key: `${list} ${profile ?? file} ${index}`,
        verdict: list,
        text: describeEntry(entry),
        location: isUntrusted
          ? t('rules.untrusted', { file: project.displayPath })
          : (profile ?? project?.displayPath ?? ''),
        note: typeof entry === 'string' ? undefined : entry.note,
        matches: counts.get(getRuleUsageName({ kind, profile, file, pattern: getEntryRule(entry) })) ?? 0,
        ...(file === undefined ? { source: { list, profile, entry } } : { file, awaitsTrust: isUntrusted }),
      }))
    }),
  )
}

export const buildGrantRows = (hosts: readonly HostStatus[], now: number): RuleRow[] =>
  hosts
    .flatMap(host => host.grants ?? [])
    .map(grant => ({
      key: grant.id,
      verdict: 'allow',
      text: describeGrant(grant),
      location: t('rules.grantPlace', {
        scope: describeGrantScope(grant),
        left: formatDuration(grant.expiresAt - now),
      }),
      matches: grant.hits,
      grant: grant.id,
    }))

export const createRuleListChange =
  ({ list, profile }: RuleListLocation, change: (entries: RuleEntry[]) => RuleEntry[]): PolicyChange =>
  rules => {
    const applyChange = <T extends Pick<Rules, Verdict>>(owner: T): T => {
      const entries = [...new Set(change(owner[list] ?? []))]
      return { ...owner, [list]: entries.length > 0 ? entries : undefined }
    }
    const profileRules = profile === undefined ? undefined : rules.profiles?.[profile]
    if (profile === undefined) return applyChange(rules)
    return profileRules ? { ...rules, profiles: { ...rules.profiles, [profile]: applyChange(profileRules) } } : rules
  }
