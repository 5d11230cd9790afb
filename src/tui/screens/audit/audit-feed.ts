import { isDeepStrictEqual } from 'node:util'
import { AuditRowAssembler, getRowRecords } from '../../../client/audit-row-assembler.ts'
import type { HomeState } from '../../../client/home-state.ts'
import type { AuditCursor } from '../../../ipc/audit-record.ts'
import { formatAuditRow, describeSession, getRootSessionId, type AuditRow } from '../../../formatters/audit.ts'
import { createFilterMatcher } from '../../state/list-state.ts'

/** The maximum number of rows in memory. Older ones are reachable through a filter. */
const MAX_ROWS = 10_000

export type AuditItem = { key: string; row: AuditRow; count: number } | { heading: string }

/** Whether both rows have the same agent, call and outcome. */
function isRepeat({ record: a, answer, result }: AuditRow, other: AuditRow): boolean {
  const { record: b } = other
  const isSame = a.type === b.type && a.sessionId === b.sessionId && a.tool === b.tool && a.summary === b.summary
  const hasSameOutcome = answer?.outcome === other.answer?.outcome && result?.ok === other.result?.ok
  // Equal summaries are not enough, since a summary is only a path or a truncated call.
  return (
    isSame &&
    hasSameOutcome &&
    !a.whole &&
    a.tool !== undefined &&
    (a.type !== 'request' || !!answer) &&
    isDeepStrictEqual(a.arguments, b.arguments)
  )
}

/** The audit rows that match `filter`, read lazily from the end of the log. */
export class AuditFeed {
  hasOlder = true
  /** The log has grown since it was last read. */
  hasNewer = false
  readonly home: HomeState
  readonly filter: string
  /** Newest first. */
  private rows: AuditRow[] = []
  private readonly keys = new WeakMap<AuditRow, string>()
  private readonly assembler = new AuditRowAssembler()
  private cachedItems: AuditItem[] | undefined
  private oldestCursor: AuditCursor | undefined
  private newestCursor: AuditCursor | undefined
  private hasStarted = false
  private isReading = false
  private nextKey = 0

  constructor(home: HomeState, filter: string) {
    this.home = home
    this.filter = filter
  }

  /** Grouped by session, most recently active first. */
  get items(): AuditItem[] {
    return (this.cachedItems ??= [...Map.groupBy(this.rows, getRootSessionId).values()].flatMap(members => [
      { heading: describeSession(members, path => this.home.abbreviatePath(path)) },
      ...this.collapseRepeats(members),
    ]))
  }

  /** Returns undefined if there are no new records and `requestedCount` items are loaded. */
  readNextPage(requestedCount: number): Promise<void> | undefined {
    const needsOlder = this.hasOlder && this.rows.length < MAX_ROWS && this.items.length < requestedCount
    const direction = this.hasStarted && this.hasNewer ? 'newer' : needsOlder ? 'older' : undefined
    if (this.isReading || !direction) return undefined
    this.isReading = true
    this.hasNewer = false
    // After a failure `isReading` stays set, so that it is not tried again at every frame.
    return this.read(direction).then(() => void (this.isReading = false))
  }

  private collapseRepeats(rows: readonly AuditRow[]): AuditItem[] {
    const items: Extract<AuditItem, { key: string }>[] = []
    for (const row of rows) {
      const [last, key] = [items.at(-1), this.keys.get(row) ?? '']
      // The group uses its oldest row's key, so the selection is stable when a repeat arrives.
      if (last && isRepeat(last.row, row)) Object.assign(last, { key, count: last.count + 1 })
      else items.push({ key, row, count: 1 })
    }
    return items
  }

  /** Filter terms match the translated row or its stored records. */
  private matchesFilter(row: AuditRow): boolean {
    if (this.filter === '') return true
    const { tone: _, ...fields } = formatAuditRow(row, this.home.isHostRunning)
    return createFilterMatcher(this.filter)(
      ...Object.values(fields),
      ...getRowRecords(row).flatMap(record => record.holds ?? []),
    )
  }

  private async read(direction: 'older' | 'newer'): Promise<void> {
    const older = direction === 'older'
    const from = older ? this.oldestCursor : this.newestCursor
    const page = await this.home.client.call('audit', { direction, from, filter: this.filter, brief: true })
    // When reading backwards, a row is complete at its request record or at the start of the log.
    const updatedRows = page.records.flatMap(record => {
      const { row } = this.assembler.add(record)
      return older && (record.type === 'answer' || record.type === 'result') ? [] : row
    })
    if (older && !page.more) updatedRows.push(...this.assembler.unfinished)
    const newRows = [...new Set(updatedRows)].filter(row => !this.keys.has(row) && this.matchesFilter(row))
    for (const row of newRows) this.keys.set(row, String(this.nextKey++))
    if (newRows.length > 0)
      this.rows = older ? [...this.rows, ...newRows] : [...newRows.reverse(), ...this.rows].slice(0, 2 * MAX_ROWS)
    if (newRows.length > 0 || !older) this.cachedItems = undefined
    if (!older || !this.hasStarted) this.newestCursor = older ? page.start : page.next
    if (older) [this.hasStarted, this.oldestCursor, this.hasOlder] = [true, page.next, page.more]
    else this.hasNewer ||= page.more
  }
}
