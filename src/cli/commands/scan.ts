import { UserFacingError } from '../../base/user-facing-error.ts'
import { describeProblem, serializeProblem } from '../../base/problem.ts'
import { estimateTokens } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { getHomeAlerts } from '../../client/diagnose.ts'
import { getToolProvider } from '../../policy/palette.ts'
import { scanPreset } from '../../policy/scan.ts'
import { getKnownNames, getPolicyWarnings } from '../../policy/warnings.ts'
import { describeRule } from '../../formatters/rules.ts'
import { describeLayers, describeToolState, describeTotals } from '../../formatters/scans.ts'
import type { CommandHandler } from '../invocation.ts'
import { describePreset, readPresets, withHome } from '../open-home.ts'
import { printLine, printJson, printTable } from '../output.ts'

export const runScanCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const { preset: requestedPreset, subagent, json } = invocation.options
    const basePolicy = home.requirePolicy()
    const allPresets = await readPresets(home)
    const policy = basePolicy.resolvePresetAliases(allPresets.map(({ id }) => id))
    if (allPresets.length === 0) throw new UserFacingError('scan.noPalette')
    const presets = allPresets.filter(({ id }) => requestedPreset === undefined || id === requestedPreset.toLowerCase())
    if (presets.length === 0)
      throw new UserFacingError('scan.unknownPreset', {
        id: requestedPreset ?? '',
        known: getKnownNames(allPresets).presets.join(', ') || t('common.none'),
      })

    const role = subagent ? 'subagent' : 'main'
    const warnings = getPolicyWarnings(policy, getKnownNames(allPresets))
    const scans = presets.map(preset => ({
      preset,
      profile: policy.getProfile({ preset: preset.id, role })?.name ?? null,
      ...scanPreset(policy, preset, role),
      // The result if filtering were enforced, for a dry run or disabled filtering.
      enforcedScan: policy.isFiltering ? undefined : scanPreset(policy.enforced, preset, role),
    }))

    if (json) {
      printJson({
        presets: scans.map(
          ({ preset: { id, name, custom = false, broken, savedAt }, profile, tools, totals, enforcedScan }) => ({
            id,
            name,
            custom,
            broken,
            role,
            profile,
            totals,
            savedAt: new Date(savedAt).toISOString(),
            tools: tools.map((tool, index) => ({
              ...tool,
              provider: getToolProvider(tool.name),
              tokens: estimateTokens(tool.bytes),
              wouldBe: enforcedScan?.tools[index]?.state,
            })),
          }),
        ),
        warnings: warnings.map(serializeProblem),
      })
      return 0
    }

    for (const alert of getHomeAlerts(home)) printLine(`${alert.text} ${t('scan.showsWould')}`)
    for (const { preset, profile, enforcedScan, ...actual } of scans) {
      const { tools, totals } = enforcedScan ?? actual
      printLine(describePreset(preset))
      if (preset.broken) printLine(`  ${t('level.warning', { text: preset.broken })}`)
      printLine(
        `  ${t('scan.profile', { role: t(`role.${role}`), profile: profile ?? t('common.none') })}; ${describeLayers(tools)}`,
      )
      printLine(`  ${describeTotals(totals)}`)
      const header = (['tool', 'state', 'layer', 'bytes', 'tokens', 'rule'] as const).map(column =>
        t(`column.${column}`),
      )
      const rows = tools.map(tool => [
        tool.name,
        describeToolState(tool),
        t(`layer.${tool.layer}`),
        String(tool.bytes),
        String(estimateTokens(tool.bytes)),
        describeRule(tool.rule),
      ])
      await printTable(rows.length > 0 ? [header, ...rows] : [], '    ')
      printLine()
    }
    for (const warning of warnings) printLine(t('level.warning', { text: describeProblem(warning, home.policyPath) }))
    return 0
  })
