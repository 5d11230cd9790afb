import { formatRelativeTime } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import { RECENT_DAYS, type UsageReport } from '../../../client/usage-report.ts'
import { getBoundProfileName, type Policy, ROLES, type Role } from '../../../policy/policy.ts'
import {
  getPresetDescription,
  describeSavedTokens,
  describeTotals,
  formatSavedShare,
} from '../../../formatters/scans.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { alignWithItems, getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import { buildFieldBlocks } from '../../text/blocks.ts'
import type { Block } from '../../text/document.ts'
import { createSpan } from '../../text/line.ts'
import { layOutTable, getMaxTextWidth, type Column } from '../../text/table.ts'
import { buildSavingsBar, formatTokenEstimate } from '../tool-cells.ts'
import { isHeading, type MatrixRow, type PresetRow } from './preset-rows.ts'
import { formatCommandKeys } from '../../input/bindings.ts'

function buildPresetDetails(
  { id, kind, palette, scans }: PresetRow,
  { steps, tokens }: ReturnType<UsageReport['getTotals']>,
): Block[] {
  if (kind === 'gone') return [{ text: t('presets.goneAbout'), style: 'warn' }]
  if (kind === 'unscanned') return [{ text: t('presets.noFigures'), style: 'dim' }]
  if (!palette || !scans) return [{ text: t('presets.defaultAbout') }, { text: t('scan.noPalette'), style: 'warn' }]
  const summary =
    id === null
      ? t(palette.id === null ? 'presets.defaultAbout' : 'presets.defaultBorrows', { preset: palette.id ?? '' })
      : getPresetDescription(palette)
  return [
    ...(palette.broken ? [{ text: palette.broken, style: 'bad' as const }] : []),
    ...buildFieldBlocks([
      ...ROLES.map(role => ({ label: t(`column.${role}`), text: describeTotals(scans[role].totals) })),
      steps > 0 && { label: t('presets.lastDays', { days: RECENT_DAYS }), text: describeSavedTokens(tokens) },
    ]),
    {
      text: [summary, t('presets.savedAgo', { age: formatRelativeTime(palette.savedAt) })].filter(Boolean).join(' · '),
      style: 'dim',
    },
  ]
}

interface PresetsViewProps extends Size {
  list: ListProps<MatrixRow>
  /** The selected role columns. The totals are for the first. */
  roles: readonly Role[]
  policy: Policy
  agents: readonly { preset: string | null; count: number }[]
  usage: UsageReport
  /** The default preset of new sessions, if the policy does not bind it. */
  unboundDefault: string | undefined
}

export function PresetsView({ list, roles, policy, agents, usage, unboundDefault, width, height }: PresetsViewProps) {
  const [role = 'main'] = roles
  const rows = list.items.filter((row): row is PresetRow => !isHeading(row))
  const isInherited = ({ id }: PresetRow) => id !== null && policy.findPresetKey(id) === undefined
  const getLabel = (row: PresetRow, columnRole: Role) => {
    const name = getBoundProfileName(policy.getBinding(row.id), columnRole)
    return name === undefined ? '–' : isInherited(row) ? `↓${name}` : name
  }
  const createRoleColumn = (columnRole: Role): Column<PresetRow> => {
    const title = roles.includes(columnRole) ? `[${t(`column.${columnRole}`)}]` : ` ${t(`column.${columnRole}`)}`
    return {
      title,
      width: getMaxTextWidth([`[${t(`column.${columnRole}`)}]`], 20),
      max:
        getMaxTextWidth(
          rows.map(row => getLabel(row, columnRole)),
          24,
        ) + 2,
      dropOrder: roles.includes(columnRole) ? undefined : 2,
      value: row =>
        roles.includes(columnRole) && row === list.items[list.index]
          ? `[${getLabel(row, columnRole)}]`
          : ` ${getLabel(row, columnRole)}`,
      style: row => (isInherited(row) || getLabel(row, columnRole) === '–' ? 'dim' : 'accent'),
    }
  }
  const getTotals = (row: PresetRow) => row.scans?.[role].totals
  const formatKeptCount = (row: PresetRow) => {
    const { on = 0, onDemand = 0, total = 0 } = getTotals(row) ?? {}
    return getTotals(row) ? `${on}${onDemand > 0 ? `+${onDemand}` : ''}/${total}` : ''
  }
  const formatTokens = (row: PresetRow) => {
    const totals = getTotals(row)
    return !totals
      ? ''
      : totals.before === totals.after
        ? formatTokenEstimate(totals.before)
        : `${formatTokenEstimate(totals.before)} → ${formatTokenEstimate(totals.after)}`
  }
  const createPresetMatcher = (row: PresetRow) => (preset: string | null) =>
    row.id === null ? policy.findPresetKey(preset) === undefined : preset === row.id
  const countLiveAgents = (row: PresetRow) =>
    agents.reduce((sum, { preset, count }) => sum + (createPresetMatcher(row)(preset) ? count : 0), 0)
  const getUsage = (row: PresetRow) => usage.getTotals({ preset: createPresetMatcher(row) })
  const formatSavings = ({ steps, tokens }: ReturnType<typeof getUsage>) => (steps > 0 ? formatSavedShare(tokens) : '')
  const createSizedColumn = (title: string, value: (row: PresetRow) => string) => ({
    title,
    value,
    width: getMaxTextWidth([title, ...rows.map(value)], 20),
    align: 'right' as const,
  })
  const table = layOutTable<PresetRow>(
    [
      {
        title: t('column.preset'),
        width: 8,
        max: getMaxTextWidth(
          rows.map(row => row.id ?? ''),
          28,
        ),
        value: row => row.id ?? 'default',
        style: row => (row.kind === 'gone' ? 'warn' : 'bold'),
      },
      ...ROLES.map(createRoleColumn),
      { ...createSizedColumn(t('column.kept'), formatKeptCount), dropOrder: 1 },
      { ...createSizedColumn(t('column.tokens'), formatTokens), dropOrder: 3 },
      {
        width: 6,
        max: 24,
        dropOrder: 5,
        value: (row, cells) => (row.scans ? buildSavingsBar(row.scans[role].totals, cells) : ''),
      },
      usage.days > 0 && {
        ...createSizedColumn(t('column.saved'), row => formatSavings(getUsage(row))),
        dropOrder: 2,
      },
      { ...createSizedColumn(t('column.live'), row => String(countLiveAgents(row) || '')), dropOrder: 4 },
    ],
    getItemWidth(width),
  )
  const warning = unboundDefault
    ? [
        [
          createSpan(
            `! ${t('presets.unboundDefault', { preset: unboundDefault, key: formatCommandKeys('presets.bindDefault') })}`,
            'bad',
          ),
        ],
      ]
    : []
  return (
    <ListDetailPane
      header={[...warning, alignWithItems(table.header)]}
      list={list}
      isHeading={isHeading}
      line={row => (isHeading(row) ? [createSpan(t(row.heading), 'dim')] : table.renderRow(row))}
      details={row => (isHeading(row) ? [] : buildPresetDetails(row, getUsage(row)))}
      detailHeight={height < 12 ? 0 : 5}
      width={width}
      height={height}
    />
  )
}
