import { describeProblem } from '../../../base/problem.ts'
import { formatRelativeTime, formatCount } from '../../../base/quantities.ts'
import { getCurrentLanguage, t } from '../../../base/translate.ts'
import { getToolPrefix, getToolProvider } from '../../../policy/palette.ts'
import type { Role } from '../../../policy/policy.ts'
import type { ToolScan, ScannedTool } from '../../../policy/scan.ts'
import { describeRule } from '../../../formatters/rules.ts'
import { describeLayers, describeTotals } from '../../../formatters/scans.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { alignWithItems, getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import { memoizeLast } from '../../state/memoize-last.ts'
import { createSpan, type Line } from '../../text/line.ts'
import { layOutTable, getMaxTextWidth } from '../../text/table.ts'
import { buildToolStateCell, getStateColumnWidths, formatTokenEstimate } from '../tool-cells.ts'
import { buildToolRowDetails, isWarning, type ToolsRow } from './tools-rows.ts'

/** Recent call and load counts by tool name. */
export type ToolUsage = Record<'calls' | 'loads', ReadonlyMap<string, number>>

/** Memoized, so that a cursor move does not iterate over every tool. */
const computeLayout = memoizeLast(
  (scan: ToolScan | undefined, bySize: boolean, toolUsage: ToolUsage, width: number, _language: string) => {
    const tools = scan?.tools ?? []
    const createTitledColumn = (title: string, texts: Iterable<string>, max: number) => ({
      title,
      width: getMaxTextWidth([title, ...new Set(texts)], max),
    })
    const formatLayer = (tool: ScannedTool) => t(`layer.${tool.layer}`)
    const table = layOutTable<ScannedTool>(
      [
        {
          title: t('column.tool'),
          width: Math.max(14, Math.floor(width / 3.5)),
          max: getMaxTextWidth(
            tools.map(tool => tool.name),
            48,
          ),
          // A provider's tools share a prefix, so the prefix is what gets truncated.
          value: ({ name }, cells) =>
            name.length > cells && getToolPrefix(name) ? `…${name.slice(getToolPrefix(name).length)}` : name,
        },
        { title: t('column.state'), ...getStateColumnWidths(), value: buildToolStateCell },
        {
          ...createTitledColumn(
            t('column.provider'),
            tools.map(tool => getToolProvider(tool.name)),
            12,
          ),
          dropOrder: 2,
          value: tool => getToolProvider(tool.name),
          style: () => 'dim',
        },
        {
          ...createTitledColumn(t('column.layer'), tools.map(formatLayer), 14),
          dropOrder: 4,
          value: formatLayer,
          style: tool => (tool.layer === 'own' ? 'warn' : 'dim'),
        },
        {
          ...createTitledColumn(t('column.bytes'), ['99999'], 8),
          align: 'right',
          dropOrder: 3,
          value: tool => String(tool.bytes),
        },
        {
          ...createTitledColumn(`${t('column.tokens')}${bySize ? '↓' : ''}`, [], 8),
          align: 'right',
          dropOrder: 1,
          value: tool => formatTokenEstimate(tool.bytes),
        },
        ...(['calls', 'loads'] as const).map(
          measure =>
            toolUsage[measure].size > 0 && {
              ...createTitledColumn(t(`column.${measure}`), ['9999'], 10),
              align: 'right' as const,
              dropOrder: measure === 'calls' ? 1 : 3,
              value: (tool: ScannedTool) => formatCount(toolUsage[measure].get(tool.name) ?? 0).replace(/^0$/, ''),
            },
        ),
        {
          title: t('column.rule'),
          width: 40,
          max: 80,
          dropOrder: 5,
          value: tool => describeRule(tool.rule),
          style: () => 'dim',
        },
      ],
      width,
    )
    return { table, layers: describeLayers(tools) }
  },
)

interface ToolsViewProps extends Size {
  list: ListProps<ToolsRow>
  /** Undefined while no palette is known. */
  subject: { preset: string | null; role: Role; profile: string | undefined; scan: ToolScan } | undefined
  /** When the palette was saved, if no host is running to keep it fresh. */
  staleSince: number | undefined
  bySize: boolean
  toolUsage: ToolUsage
  emptyText: string | undefined
}

function buildHeader(
  { preset, role, profile = t('common.none'), scan }: NonNullable<ToolsViewProps['subject']>,
  layers: string,
  staleSince: number | undefined,
  isWide: boolean,
): Line[] {
  const subject = [
    createSpan(preset ?? t('presets.noPreset'), 'accent'),
    createSpan(` · ${t('scan.profile', { role: t(`role.${role}`), profile })}`),
  ]
  const age = createSpan(
    staleSince === undefined ? '' : ` · ${t('presets.savedAgo', { age: formatRelativeTime(staleSince) })}`,
    'warn',
  )
  return isWide
    ? [
        [createSpan(layers, 'bold'), createSpan(' · '), ...subject],
        [createSpan(describeTotals(scan.totals), 'dim'), age],
      ]
    : [[createSpan(layers, 'bold')], [...subject, age]]
}

export function ToolsView({ list, subject, staleSince, bySize, toolUsage, emptyText, width, height }: ToolsViewProps) {
  const { table, layers } = computeLayout(subject?.scan, bySize, toolUsage, getItemWidth(width), getCurrentLanguage())
  return (
    <ListDetailPane
      header={subject ? [...buildHeader(subject, layers, staleSince, width >= 76), alignWithItems(table.header)] : []}
      list={list}
      line={row => (isWarning(row) ? [createSpan(`! ${describeProblem(row)}`, 'warn')] : table.renderRow(row))}
      emptyText={emptyText}
      details={buildToolRowDetails}
      detailHeight={height < 30 ? 3 : 4}
      width={width}
      height={height}
    />
  )
}
