import { t } from '../../base/translate.ts'
import { fetchUsage } from '../../client/usage-report.ts'
import { describeTokens } from '../../formatters/agents.ts'
import { describeSavedTokens } from '../../formatters/scans.ts'
import { parseSinceOption } from '../durations.ts'
import type { CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printJson, printTable } from '../output.ts'

export const runStatsCommand: CommandHandler = invocation => {
  const since = parseSinceOption(invocation.options.since)
  return withHome(invocation, 'hosts', async ({ client }) => {
    const usage = await fetchUsage(client, since)
    const [calls, loads] = [usage.sumByName('calls'), usage.sumByName('loads')]
    const tools = [...new Set([...calls.keys(), ...loads.keys()])]
      .map(name => ({ name, calls: calls.get(name) ?? 0, loads: loads.get(name) ?? 0 }))
      .sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1))
    const totals = usage.getTotals()
    const presets = usage.presets.map(id => ({ id, ...usage.getTotals({ preset: id }) }))
    if (invocation.options.json) printJson({ ...totals, tools, presets, days: usage.days })
    else if (totals.steps === 0) printLine(t('stats.none'))
    else {
      printLine(t('stats.steps', { steps: totals.steps, requests: totals.requests, days: usage.days }))
      printLine(describeTokens(totals.tokens))
      printLine(describeSavedTokens(totals.tokens))
      for (const { id, steps, tokens } of presets.length > 1 ? presets : [])
        printLine(`  ${id ?? t('presets.noPreset')} (${t('column.steps')}: ${steps}): ${describeSavedTokens(tokens)}`)
      printLine()
      const header = (['tool', 'calls', 'loads'] as const).map(name => t(`column.${name}`))
      await printTable([header, ...tools.map(tool => [tool.name, String(tool.calls), String(tool.loads)])])
    }
    return 0
  })
}
