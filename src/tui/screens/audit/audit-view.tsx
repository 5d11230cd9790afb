import { formatTime } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import type { AuditRecord } from '../../../ipc/audit-record.ts'
import { formatAuditRow, type AuditRow, type IsRunning, type FormattedAuditRow } from '../../../formatters/audit.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { getItemWidth, getVisiblePage, type ListProps } from '../../parts/list-pane.tsx'
import { buildValueBlocks } from '../../text/blocks.ts'
import type { Block } from '../../text/document.ts'
import { createSpan } from '../../text/line.ts'
import { fitColumn, layOutTable } from '../../text/table.ts'
import type { AuditItem } from './audit-feed.ts'

/** The most informative fields come first, since a small pane shows only a few. */
export function buildAuditRecordBlocks(record: AuditRecord): Block[] {
  const { v: _v, time: _time, type: _type, holds: _holds, whole, summary, reason, arguments: args, ...rest } = record
  const fields = Object.entries({ arguments: args, summary: args === undefined ? summary : null, reason, ...rest })
  return [
    ...(whole ? [{ text: t('audit.shortened'), style: 'dim' as const }] : []),
    ...buildValueBlocks(Object.fromEntries(fields.filter(([, value]) => value != null))),
  ]
}

export function buildAuditRowBlocks(row: AuditRow, isRunning: IsRunning): Block[] {
  const { time, event, tone, agent, tool, reason } = formatAuditRow(row, isRunning)
  return [
    { text: [time, event, agent, tool].filter(Boolean).join('  '), style: tone === 'plain' ? 'bold' : tone },
    ...(reason ? [{ text: reason }] : []),
    ...buildAuditRecordBlocks(row.record),
  ]
}

interface AuditViewProps extends Size {
  list: ListProps<AuditItem>
  emptyText: string | undefined
  isRunning: IsRunning
  now: number
}

export function AuditView({ list, emptyText, isRunning, now, width, height }: AuditViewProps) {
  const today = formatTime(now).slice(0, 10)
  const detailHeight = height < 12 ? 0 : height < 30 ? 5 : 12
  const getRowText = ({ row, count }: { row: AuditRow; count: number }): FormattedAuditRow => {
    const text = formatAuditRow(row, isRunning)
    const agent = row.record.role === 'subagent' ? text.agent : ''
    return { ...text, agent, summary: count > 1 ? `×${count} ${text.summary}` : text.summary }
  }
  const visibleRows = getVisiblePage(list, detailHeight > 0 ? height - detailHeight - 1 : height).items.flatMap(item =>
    'row' in item ? getRowText(item) : [],
  )
  const table = layOutTable<FormattedAuditRow>(
    [
      // In a narrow pane, today's records show only the time, and older ones only the date.
      {
        width: width < 140 ? 5 : 19,
        value: ({ time }, cells) =>
          cells > 5 ? time : time.startsWith(today) ? time.slice(11, 16) : time.slice(5, 10),
        style: () => 'dim',
      },
      { ...fitColumn(visibleRows, text => text.event, 13, 22), style: text => text.tone },
      visibleRows.some(text => text.agent) && { ...fitColumn(visibleRows, text => text.agent, 10, 24), dropOrder: 1 },
      { ...fitColumn(visibleRows, text => text.tool, 6, 32), style: () => 'bold' },
      fitColumn(visibleRows, text => text.summary, Math.floor(width * 0.45), 300),
      { ...fitColumn(visibleRows, text => text.reason, 32, 80), dropOrder: 2, style: () => 'dim' },
    ],
    getItemWidth(width),
  )
  return (
    <ListDetailPane
      list={list}
      line={item => ('row' in item ? table.renderRow(getRowText(item)) : [createSpan(item.heading, 'accent')])}
      isHeading={item => 'heading' in item}
      emptyText={emptyText}
      details={item => ('row' in item ? buildAuditRowBlocks(item.row, isRunning) : [])}
      detailHeight={detailHeight}
      width={width}
      height={height}
    />
  )
}
