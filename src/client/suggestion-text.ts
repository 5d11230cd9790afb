import { escapeText } from '../base/escape.ts'
import { formatCount, formatList } from '../base/quantities.ts'
import { t } from '../base/translate.ts'
import { ROLES } from '../policy/policy.ts'
import { MIN_USAGE, type ProfileSuggestion } from '../policy/suggest-profile.ts'
import { MIN_APPROVAL_COUNT, type RuleSuggestion } from './suggest.ts'
import type { UsageReport } from './usage-report.ts'

export interface SuggestionText {
  title: string
  evidence: string[]
}

export const describeProfileSuggestion = (suggestion: ProfileSuggestion): SuggestionText => ({
  title: t('suggest.profile', {
    name: suggestion.name,
    preset: suggestion.preset ?? 'default',
    role: t(`column.${suggestion.role}`),
  }),
  evidence: [
    t('suggest.sends', {
      list:
        formatList(
          suggestion.sent.map(tool => `${tool.name} (${tool.users})`),
          40,
        ) || t('profile.nothing'),
      agents: suggestion.agents,
    }),
    t('suggest.onDemand', { count: suggestion.onDemand }),
    t('suggest.savesTokens', { tokens: formatCount(suggestion.savedTokens), steps: suggestion.steps }),
  ],
})

export const describeRuleSuggestion = ({ rule, prompts, examples }: RuleSuggestion): SuggestionText => ({
  title: `allow: ${rule}`,
  evidence: [t('suggest.savesPrompts', { count: prompts }), ...examples.map(example => escapeText(`$ ${example}`))],
})

export function explainNoProfileSuggestion(usage: UsageReport): string {
  const hasEnoughUsage = usage.presets.some(preset =>
    ROLES.some(role =>
      (['steps', 'agents'] as const).every(measure => usage.getTotal(measure, { preset, role }) >= MIN_USAGE[measure]),
    ),
  )
  return hasEnoughUsage
    ? t('suggest.noBetterProfile')
    : t('suggest.tooFewSteps', { ...MIN_USAGE, seen: usage.getTotal('steps') })
}

export const explainNoRuleSuggestion = (answers: number): string =>
  t('suggest.noRule', { answers, needed: MIN_APPROVAL_COUNT })
