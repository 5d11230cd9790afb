import { getDisplayWidth } from '../../../base/cell-width.ts'
import { formatCount, formatDuration } from '../../../base/quantities.ts'
import { t, translateValue } from '../../../base/translate.ts'
import type { LiveAgent } from '../../../ipc/agent.ts'
import { formatCacheHitRate, describeActivity, describeAgentState } from '../../../formatters/agents.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { alignWithItems, getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Block } from '../../text/document.ts'
import { createSpan, type Line } from '../../text/line.ts'
import { layOutTable, getMaxTextWidth, type Column } from '../../text/table.ts'
import { getAgentStateIndicator } from './state-indicators.ts'

/** An agent's row, or the heading of a host. */
export type AgentItem = AgentRow | { heading: string }

export interface AgentRow {
  key: string
  agent: LiveAgent
  /** Its name, indented below its parent. */
  label: string
}

function buildAgentStateCell({ agent }: AgentRow, cells: number): Line {
  const [symbol, style] = getAgentStateIndicator(agent)
  return [createSpan(cells > 1 ? `${symbol} ${describeAgentState(agent)}` : symbol, style)]
}

/** Memoized, so that a cursor move does not iterate over every agent. */
const getMaxLabelWidth = memoizeLast((items: readonly AgentItem[]) =>
  getMaxTextWidth([t('column.agent'), ...items.flatMap(item => ('label' in item ? item.label : []))], 44),
)

interface AgentsViewProps extends Size {
  list: ListProps<AgentItem>
  details: Block[]
  emptyText: string | undefined
  now: number
}

export function AgentsView({ list, details, emptyText, now, width, height }: AgentsViewProps) {
  const labelWidth = getMaxLabelWidth(list.items)
  const createNumericColumn = (
    title: string,
    cells: number,
    dropOrder: number,
    value: (agent: LiveAgent) => string,
  ): Column<AgentRow> => ({
    title,
    width: Math.max(cells, getDisplayWidth(title)),
    align: 'right',
    dropOrder,
    value: row => value(row.agent),
    style: () => 'dim',
  })
  const stateWidth = getMaxTextWidth(
    [
      t('column.state'),
      ...['running', 'waiting', 'paused', 'stopped', 'idle'].map(state => `  ${translateValue('agentState', state)}`),
    ],
    16,
  )
  const table = layOutTable<AgentRow>(
    [
      {
        title: t('column.agent'),
        width: Math.min(labelWidth, Math.floor(width * 0.35)),
        max: labelWidth,
        value: row => row.label,
      },
      width < 70
        ? { width: 1, value: buildAgentStateCell }
        : { title: t('column.state'), width: stateWidth, value: buildAgentStateCell },
      createNumericColumn(t('column.steps'), 4, 2, agent => formatCount(agent.steps)),
      createNumericColumn(t('column.tokens'), 5, 3, ({ tokens }) => formatCount(tokens.input + tokens.output)),
      createNumericColumn(t('column.cached'), 4, 4, agent => formatCacheHitRate(agent.tokens)),
      createNumericColumn(t('column.time'), 5, 1, ({ call }) => (call ? formatDuration(now - call.since) : '')),
      {
        title: t('column.call'),
        width: Math.floor(width / 6),
        max: 200,
        value: row => describeActivity(row.agent),
        style: row => (row.agent.repeats ? 'bad' : 'plain'),
      },
    ],
    getItemWidth(width),
  )
  return (
    <ListDetailPane
      header={list.items.length > 0 ? [alignWithItems(table.header)] : []}
      list={list}
      line={item => ('agent' in item ? table.renderRow(item) : [createSpan(item.heading, 'dim')])}
      isHeading={item => 'heading' in item}
      emptyText={emptyText}
      details={() => details}
      detailHeight={height < 14 ? 0 : 5}
      width={width}
      height={height}
    />
  )
}
