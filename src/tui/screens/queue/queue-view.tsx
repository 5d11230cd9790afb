import { Box } from 'ink'
import { formatDuration } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import type { AgentTreeNode } from '../../../client/agent-tree.ts'
import { joinLabels } from '../../../formatters/requests.ts'
import { Divider, VerticalDivider } from '../../parts/divider.tsx'
import { Excerpt, Lines, getTextWidth, type Size } from '../../parts/lines.tsx'
import { getItemWidth, ListPane, getVisiblePage, buildPositionLine, type ListProps } from '../../parts/list-pane.tsx'
import { BLANK, buildExcerpt, type Block } from '../../text/document.ts'
import { getLineWidth, restyleLine, createSpan, type Line } from '../../text/line.ts'
import { fitColumn, layOutTable, type Column } from '../../text/table.ts'
import { CardView, type CardProps } from './card-view.tsx'
import { buildAgentNameLine } from './name-line.ts'
import type { QueueRow } from './queue-rows.ts'
import { buildRecentAnswerLines } from './recent-lines.ts'
import { buildActiveAgentLines } from './active-agent-lines.ts'

interface EmptyQueueProps extends Size {
  blocks: Block[]
  agents: readonly AgentTreeNode[]
  recent: readonly Line[][]
}

/** Shows why the queue is empty, the active agents and the recent answers. */
export function EmptyQueue({ blocks, agents, recent, width, height }: EmptyQueueProps) {
  const header = buildExcerpt(height > 12 ? [BLANK, ...blocks] : blocks, getTextWidth(width), height)
  const availableHeight = height - header.length
  const lines = [
    ...header,
    ...buildActiveAgentLines(
      agents,
      getTextWidth(width),
      recent.length > 0 && availableHeight > 8 ? availableHeight - 4 : availableHeight,
    ),
  ]
  return <Lines lines={[...lines, ...buildRecentAnswerLines(recent, height - lines.length)]} />
}

/** From this `width`, the list is displayed beside the card. */
export const SIDE_BY_SIDE = { width: 160, listShare: 0.5 }

function layOutQueueTable(all: readonly QueueRow[], visibleRows: readonly QueueRow[], now: number, width: number) {
  // A column with one value in all rows is omitted; the card shows that value.
  const createColumnIfVarying = (
    value: (row: QueueRow) => string,
    min: number,
    max: number,
    rest: Partial<Column<QueueRow>>,
  ) => all.some(row => value(row) !== value(all[0] ?? row)) && { ...fitColumn(visibleRows, value, min, max), ...rest }
  const getRiskPrefix = (row: QueueRow) => (row.isRisky ? '! ' : '')
  return layOutTable<QueueRow>(
    [
      {
        ...fitColumn(visibleRows, row => formatDuration(now - row.createdAt), 6, 6),
        align: 'right',
        dropOrder: 4,
        style: () => 'dim',
      },
      createColumnIfVarying(row => row.tool, 6, 40, { style: () => 'bold' }),
      {
        ...fitColumn(visibleRows, row => getRiskPrefix(row) + row.summary, Math.floor(width * 0.3), 200),
        style: row => (row.isRisky ? 'bad' : 'plain'),
      },
      createColumnIfVarying(row => row.home, 8, 20, { dropOrder: 1, style: () => 'accent' }),
      createColumnIfVarying(row => row.project, 8, 20, { dropOrder: 2, style: () => 'accent' }),
      createColumnIfVarying(row => row.agentName, Math.max(8, Math.floor(width / 4)), 60, {
        dropOrder: 3,
        value: (row, cells) => buildAgentNameLine(row.agentName, cells),
      }),
    ],
    width,
  )
}

interface QueueViewProps extends Size {
  list: ListProps<QueueRow>
  selected: QueueRow
  /** The ids of the requests that are marked for denial. */
  marked: ReadonlySet<string>
  /** Undefined until the selected request's card has loaded. */
  card: CardProps | undefined
  raw: boolean
  /** The card has the whole screen. */
  full: boolean
  recent: readonly Line[][]
  now: number
}

export function QueueView({ list, selected, marked, card, raw, full, recent, now, width, height }: QueueViewProps) {
  const isSideBySide = !full && width >= SIDE_BY_SIDE.width
  const listWidth = isSideBySide ? Math.floor(width * SIDE_BY_SIDE.listShare) : width
  // A list of one would only repeat the card.
  const isSingleRequest = !isSideBySide && list.items.length === 1 && marked.size === 0
  const maxListRows =
    full || isSingleRequest ? 0 : isSideBySide ? height : Math.max(1, Math.min(8, Math.floor(height / 5)))
  const rows = Math.min(list.items.length, maxListRows)
  const table = layOutQueueTable(
    list.items,
    getVisiblePage(list, rows).items,
    now,
    getItemWidth(listWidth) - (marked.size > 0 ? 2 : 0),
  )
  const renderRow = (row: QueueRow): Line => {
    const cells = [createSpan(marked.has(row.id) ? '● ' : marked.size > 0 ? '  ' : '', 'bad'), ...table.renderRow(row)]
    return row.isLive ? cells : restyleLine([createSpan('✗ '), ...cells], 'dim')
  }
  const { tool, agentName, project, createdAt, expiresAt, isLive, isRemote, home } = selected
  const pane = isSideBySide
    ? { width: width - listWidth - 1, height: height - 1 }
    : { width, height: height - rows - 1 }
  const state = [
    !isLive && createSpan(t('queue.linkDown'), 'bad'),
    raw && createSpan(t('key.queue.raw'), 'accent'),
    expiresAt !== undefined && createSpan(t('card.expires', { left: formatDuration(expiresAt - now) }), 'warn'),
    ...(isSingleRequest ? [createSpan(formatDuration(now - createdAt), 'dim')] : buildPositionLine(list, rows)),
  ]
    .filter(part => !!part)
    .flatMap((part, index) => (index > 0 ? [createSpan('  '), part] : part))
  const label = [createSpan(tool, 'bold'), createSpan(` · ${joinLabels(isRemote && home, project)} · `, 'accent')]
  const title = [...label, ...buildAgentNameLine(agentName, pane.width - getLineWidth(label) - getLineWidth(state) - 7)]
  const placeholderText = isLive ? t('common.loading') : t('hint.linkDown', { name: home })
  return (
    <Box flexDirection={isSideBySide ? 'row' : 'column'}>
      <Box flexDirection="column" width={listWidth} flexShrink={0}>
        {rows > 0 && <ListPane list={list} line={renderRow} width={listWidth} height={rows} />}
        {isSideBySide && <Lines lines={buildRecentAnswerLines(recent, height - rows)} />}
      </Box>
      {isSideBySide && <VerticalDivider height={height} />}
      <Box flexDirection="column" width={pane.width} flexShrink={0}>
        <Divider left={title} right={state} />
        {card ? (
          <CardView {...card} tool={tool} full={full} {...pane} />
        ) : (
          <Excerpt blocks={[{ text: placeholderText, style: 'dim' }]} {...pane} />
        )}
      </Box>
    </Box>
  )
}
