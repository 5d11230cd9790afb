import { t } from '../../base/translate.ts'
import { changePolicy } from '../../client/change-policy.ts'
import { suggestProfiles, suggestRules, addSuggestedRules } from '../../client/suggest.ts'
import {
  describeProfileSuggestion,
  describeRuleSuggestion,
  explainNoProfileSuggestion,
  explainNoRuleSuggestion,
} from '../../client/suggestion-text.ts'
import { fetchUsage, getRecentCutoff } from '../../client/usage-report.ts'
import { requireUnchangedRules } from '../../policy/edit/changes.ts'
import { getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { withSuggestedProfiles } from '../../policy/suggest-profile.ts'
import type { CommandHandler } from '../invocation.ts'
import { readPresets, withHome } from '../open-home.ts'
import { printLine, printJson } from '../output.ts'

export const runSuggestCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const { write, json } = invocation.options
    const basePolicy = home.requirePolicy()
    const text = getEffectivePolicyText(home.files)
    const [presets, usage, { answers, rules }] = await Promise.all([
      readPresets(home),
      fetchUsage(home.client, getRecentCutoff()),
      suggestRules(home.client, text),
    ])
    const profiles = suggestProfiles(basePolicy.resolvePresetAliases(presets.map(({ id }) => id)), presets, usage)
    const notes = [
      ...(profiles.length > 0 ? [] : [explainNoProfileSuggestion(usage)]),
      ...(rules.length > 0 ? [] : [explainNoRuleSuggestion(answers)]),
    ]
    const shouldSave = !!write && profiles.length + rules.length > 0
    if (shouldSave)
      await changePolicy(
        home.client,
        requireUnchangedRules(basePolicy.rules, currentRules =>
          addSuggestedRules(rules)(withSuggestedProfiles(profiles)(currentRules)),
        ),
      )
    if (json) return (printJson({ profiles, allow: rules, notes, written: shouldSave }), 0)

    for (const { title, evidence } of [
      ...profiles.map(describeProfileSuggestion),
      ...rules.map(describeRuleSuggestion),
    ]) {
      printLine(title)
      for (const line of evidence) printLine(`  ${line}`)
      printLine()
    }
    for (const note of notes) printLine(note)
    if (rules.length > 0) printLine(t('suggest.excepts'))
    if (shouldSave) printLine(t('edit.saved', { path: home.policyPath }))
    else if (profiles.length + rules.length > 0) printLine(t('suggest.useWrite'))
    return 0
  })
