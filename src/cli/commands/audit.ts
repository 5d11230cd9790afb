import { truncateText, escapeText, stringifySafeJson } from '../../base/escape.ts'
import { translateMessage, t, translateValue } from '../../base/translate.ts'
import { readAuditPages, findAuditCursor } from '../../client/audit-pages.ts'
import { AuditRowAssembler, getRowRecords } from '../../client/audit-row-assembler.ts'
import type { HomeUpdate } from '../../client/home-client.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { AuditRecord } from '../../ipc/audit-record.ts'
import {
  formatAuditRow,
  describeSession,
  getCallStatus,
  CALL_STATUSES,
  getRootSessionId,
  type AuditRow,
} from '../../formatters/audit.ts'
import { parseSinceOption } from '../durations.ts'
import { UsageError, type CommandHandler } from '../invocation.ts'
import { keepProcessAlive, withHome } from '../open-home.ts'
import { JsonArrayWriter, printLine, printTable, printText, printWarning } from '../output.ts'

function parseOutcomeOption(name: string): string {
  const requested = name.trim().toLowerCase()
  const outcome = CALL_STATUSES.find(candidate => candidate === requested || t(`outcome.${candidate}`) === requested)
  if (!outcome) throw new UsageError('audit.badOutcome', { value: name, known: CALL_STATUSES.join(', ') })
  return outcome
}

interface AuditFilter {
  since: number | undefined
  agent: string | undefined
  outcome: string | undefined
}

function createRowPredicate({ since = 0, agent, outcome }: AuditFilter, home: HomeState): (row: AuditRow) => boolean {
  return row => {
    const { time, assignment, role, session, sessionId, rootSessionId } = row.record
    const names = [assignment, role, translateValue('role', role), session, sessionId, rootSessionId]
    return (
      !(Date.parse(time) < since) &&
      (outcome === undefined || getCallStatus(row, home.isHostRunning) === outcome) &&
      (agent === undefined || names.some(name => name?.toLowerCase().includes(agent)))
    )
  }
}

/** Consumes audit records one at a time. `formatRecord` returns the text to print. */
interface AuditPrinter {
  formatRecord(record: AuditRecord): string
  /** Called after each page. */
  flushIfFull?(): Promise<void>
  /** Called at the current end of the log. */
  end(): Promise<void> | void
}

/** With an agent or outcome filter, a request's records are buffered until the request is finished. */
function createJsonPrinter(filter: AuditFilter, home: HomeState, isFollowing: boolean): AuditPrinter {
  const [rows, arrayWriter, matchesFilter] = [
    new AuditRowAssembler(),
    new JsonArrayWriter(),
    createRowPredicate(filter, home),
  ]
  const serializeRow = (row: AuditRow) =>
    (matchesFilter(row) ? getRowRecords(row) : [])
      .map(record => (isFollowing ? `${stringifySafeJson(record)}\n` : arrayWriter.serializeItem(record)))
      .join('')
  return {
    formatRecord: record => {
      if (filter.agent === undefined && filter.outcome === undefined) return serializeRow({ record })
      const { row, isFinished } = rows.add(record)
      return [...(isFinished ? [row] : []), ...rows.evictOverflow()].map(serializeRow).join('')
    },
    end: async () => {
      if (isFollowing) return
      await printText(rows.unfinished.map(serializeRow).join(''))
      arrayWriter.end()
    },
  }
}

/** A longer log is printed in batches of about this many rows, each grouped by session. */
const MAX_BUFFERED_ROWS = 10_000

/** Prints existing records grouped by session, then streams new records ungrouped. */
function createTablePrinter(filter: AuditFilter, home: HomeState): AuditPrinter {
  const [rows, matchesFilter] = [new AuditRowAssembler(), createRowPredicate(filter, home)]
  let bufferedRows: Set<AuditRow> | undefined = new Set()
  const formatCells = (row: AuditRow) => {
    const { time, event, agent, tool, summary, reason } = formatAuditRow(row, home.isHostRunning)
    return [
      time,
      row.record.requestId ?? '',
      event,
      truncateText(agent, 32),
      truncateText(tool, 64),
      [summary, reason].filter(Boolean).join('  ← '),
    ]
  }
  const flushRows = async (shouldFlush: (row: AuditRow) => boolean) => {
    const flushedRows = [...(bufferedRows ?? [])].filter(
      row => shouldFlush(row) && bufferedRows?.delete(row) && matchesFilter(row),
    )
    for (const sessionRows of Map.groupBy(flushedRows, getRootSessionId).values()) {
      printLine(describeSession(sessionRows, path => home.abbreviatePath(path)))
      await printTable(sessionRows.map(formatCells), '  ')
    }
  }
  return {
    flushIfFull: async () => {
      if (!bufferedRows || bufferedRows.size < MAX_BUFFERED_ROWS) return
      const unfinishedRows = new Set(rows.unfinished)
      await flushRows(row => !unfinishedRows.has(row))
    },
    formatRecord: record => {
      const { row, isFinished } = rows.add(record)
      rows.evictOverflow()
      if (!bufferedRows)
        return matchesFilter(row) && record.ok !== true
          ? `${escapeText(formatCells(row).filter(Boolean).join('  '))}\n`
          : ''
      if (isFinished && !matchesFilter(row)) bufferedRows.delete(row)
      else bufferedRows.add(row)
      return ''
    },
    end: async () => {
      await flushRows(() => true)
      bufferedRows = undefined
    },
  }
}

export const runAuditCommand: CommandHandler = invocation => {
  const { follow = false, json, since, agent, outcome } = invocation.options
  const filter: AuditFilter = {
    since: parseSinceOption(since),
    agent: agent?.trim().toLowerCase(),
    outcome: outcome && parseOutcomeOption(outcome),
  }
  let nextUpdate = Promise.withResolvers<void>()
  const handleUpdate = (update: HomeUpdate) => {
    if (follow && update.type === 'link' && update.link.state === 'down')
      printWarning(translateMessage(update.link.problem))
    else if (update.type === 'audit' || update.type === 'link') nextUpdate.resolve()
  }
  const printAuditLog = async (home: HomeState) => {
    const printer = json ? createJsonPrinter(filter, home, follow) : createTablePrinter(filter, home)
    let from = filter.since === undefined ? undefined : await findAuditCursor(home.client, filter.since)
    const printNewRecords = async () => {
      let malformedCount = 0
      for await (const page of readAuditPages(home.client, { direction: 'newer', from, brief: !json })) {
        await printText(page.records.map(printer.formatRecord).join(''))
        await printer.flushIfFull?.()
        malformedCount += page.damaged
        from = page.next ?? from
      }
      await printer.end()
      if (malformedCount > 0) printWarning(t('audit.damaged', { count: malformedCount }))
    }
    if (follow) keepProcessAlive()
    do {
      nextUpdate = Promise.withResolvers()
      if (home.link.state === 'up') await printNewRecords()
      if (follow) await nextUpdate.promise
    } while (follow)
    return 0
  }
  return withHome(invocation, follow ? 'live' : 'hosts', printAuditLog, handleUpdate)
}
