import { t, translateValue } from '../base/translate.ts'
import type { Grant } from '../ipc/grant.ts'
import type { Rule } from '../policy/rules/rule.ts'
import { requirePolicy, parseProjectPolicy } from '../policy/parse.ts'
import { CONFINED_TRAIT, READ_ONLY_TRAIT } from '../policy/rules/builtin-groups.ts'
import type { RuleEntry } from '../policy/schema.ts'

/** Translates a built-in `trait:` rule. Returns other `text` unchanged. */
const describeTrait = (text: string): string =>
  text.startsWith('trait:') ? translateValue('trait', text.slice('trait:'.length)) : text

export function describeRule(rule: Omit<Rule, 'kind'> & { kind: string }): string {
  const { kind, profile = '', pattern = '', file = '', member, line, unsure } = rule
  const patternText =
    member && member !== READ_ONLY_TRAIT && member !== CONFINED_TRAIT
      ? `${pattern} (${describeTrait(member)})`
      : pattern
  const text = translateValue('rule', kind, { profile, file, pattern: patternText })
  const textWithLine = line === undefined ? text : t('rule.atLine', { text, line })
  return unsure ? t('rule.unsure', { text: textWithLine }) : textWithLine
}

/** Omits the line number, and translates the groups `changes`, `risky` and `secrets`. */
export function describeAskRule({
  line: _line,
  member: _member,
  pattern = '',
  ...rule
}: Parameters<typeof describeRule>[0]): string {
  const [, group] = /^group:(changes|risky|secrets)$/.exec(pattern) ?? []
  return describeRule({ ...rule, pattern: group ? translateValue('asked', group) : pattern })
}

export function describeEntry(entry: RuleEntry): string {
  if (typeof entry === 'string') return describeTrait(entry)
  const { except = [], unsandboxed } = entry
  const rule = entry.in ? t('grant.inFolder', { rule: entry.rule, path: entry.in }) : entry.rule
  const text = except.length > 0 ? t('rule.except', { rule, list: except.map(describeTrait).join(', ') }) : rule
  return unsandboxed ? t('rule.unsandboxed', { rule: text }) : text
}

/** Also lists the members of the file's own groups, since a group name can conceal any rule. */
export function describeProjectAllowRules(text: string, file: string): string[] {
  const { allow = [], groups = {} } = requirePolicy(parseProjectPolicy(text), file).rules
  return [
    ...allow.map(describeEntry),
    ...Object.entries(allow.length > 0 ? groups : {}).map(([name, members]) => `group:${name} = ${members.join(', ')}`),
  ]
}

export const describeGrant = ({
  rule,
  unsandboxed,
  folders: directories = [],
}: Pick<Grant, 'rule' | 'unsandboxed' | 'folders'>): string => {
  const text = describeEntry({ rule, unsandboxed })
  return directories.length > 0 ? t('grant.inFolder', { rule: text, path: directories.join(', ') }) : text
}

export const describeGrantScope = ({ scope, session }: Grant): string =>
  session && scope === 'session' ? session : [session, translateValue('scope', scope)].filter(Boolean).join(' › ')
