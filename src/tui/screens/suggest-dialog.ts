import { t } from '../../base/translate.ts'
import type { HomeState } from '../../client/home-state.ts'
import { suggestProfiles, suggestRules, addSuggestedRules } from '../../client/suggest.ts'
import {
  describeProfileSuggestion,
  describeRuleSuggestion,
  explainNoProfileSuggestion,
  explainNoRuleSuggestion,
  type SuggestionText,
} from '../../client/suggestion-text.ts'
import { fetchUsage, getRecentCutoff } from '../../client/usage-report.ts'
import { requireUnchangedRules } from '../../policy/edit/changes.ts'
import type { PolicyChange } from '../../policy/edit/rewrite.ts'
import { getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { withSuggestedProfiles } from '../../policy/suggest-profile.ts'
import { createConfirmDialog, createViewerDialog } from '../state/dialog.ts'
import type { SharedState } from '../state/shared-state.ts'
import { BLANK, type Block } from '../text/document.ts'
import { createSpan } from '../text/line.ts'

function showSuggestions(
  shared: SharedState,
  home: HomeState,
  proposals: readonly SuggestionText[],
  notes: string[],
  change: PolicyChange,
): void {
  const blocks = proposals.flatMap(({ title, evidence }): Block[] => [
    { text: title, style: 'bold' },
    ...evidence.map(text => ({ text, prefix: [createSpan('  ')] })),
    BLANK,
  ])
  const all = [...blocks, ...notes.map((text): Block => ({ text, style: proposals.length > 0 ? 'dim' : 'plain' }))]
  shared.dialog =
    proposals.length > 0
      ? createConfirmDialog(t('suggest.title'), all, () => shared.save(change, t('suggest.saved'), home))
      : createViewerDialog(t('key.rules.suggest'), all)
}

export async function openProfileSuggestions(shared: SharedState): Promise<void> {
  const { home, policy, presets } = shared
  const usage = await fetchUsage(home.client, getRecentCutoff())
  const profiles = suggestProfiles(policy, presets, usage)
  const notes = profiles.length > 0 ? [] : [explainNoProfileSuggestion(usage)]
  showSuggestions(
    shared,
    home,
    profiles.map(describeProfileSuggestion),
    notes,
    requireUnchangedRules(policy.rules, withSuggestedProfiles(profiles)),
  )
}

export async function openRuleSuggestions(shared: SharedState): Promise<void> {
  const { home } = shared
  const { answers, rules } = await suggestRules(home.client, getEffectivePolicyText(home.files))
  showSuggestions(
    shared,
    home,
    rules.map(describeRuleSuggestion),
    [rules.length > 0 ? t('suggest.excepts') : explainNoRuleSuggestion(answers)],
    addSuggestedRules(rules),
  )
}
