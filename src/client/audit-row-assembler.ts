import type { AuditRecord } from '../ipc/audit-record.ts'
import type { AuditRow } from '../formatters/audit.ts'

/** Bounds the memory of rows that never finish. A host has at most `rows / 2` pending requests. */
const UNFINISHED_LIMITS = { rows: 2000, length: 8 * 1024 * 1024 }

/** Joins the records of each request into one row. Records may arrive oldest or newest first. */
export class AuditRowAssembler {
  private readonly unfinishedById = new Map<string, AuditRow>()
  /** Length in characters of each unfinished row's serialized arguments. */
  private readonly argumentLengths = new Map<string, number>()
  private totalArgumentLength = 0

  /** Rows that still lack their request, answer or result record. */
  get unfinished(): AuditRow[] {
    return [...this.unfinishedById.values()]
  }

  /** Removes and returns the oldest unfinished rows until `UNFINISHED_LIMITS` is met. */
  evictOverflow(): AuditRow[] {
    const evicted = []
    for (const [id, row] of this.unfinishedById) {
      if (this.unfinishedById.size <= UNFINISHED_LIMITS.rows && this.totalArgumentLength <= UNFINISHED_LIMITS.length)
        break
      this.removeRow(id)
      evicted.push(row)
    }
    return evicted
  }

  /** Returns the row of `record`. Later records mutate that row. */
  add(record: AuditRecord): { row: AuditRow; isFinished: boolean } {
    const { type, requestId } = record
    if (requestId === undefined) return { row: { record }, isFinished: true }
    const row = this.unfinishedById.get(requestId) ?? { record }
    if (type === 'answer' || type === 'result') row[type] = record
    else row.record = record
    const isFinished =
      row.record.type === 'request' && !!row.answer && (row.answer.outcome !== 'allowed' || !!row.result)
    if (isFinished) this.removeRow(requestId)
    else this.unfinishedById.set(requestId, row)
    if (!isFinished && type === 'request' && !this.argumentLengths.has(requestId)) {
      const { length } = JSON.stringify(record.arguments ?? record.argumentsCut ?? '')
      this.argumentLengths.set(requestId, length)
      this.totalArgumentLength += length
    }
    return { row, isFinished }
  }

  private removeRow(id: string): void {
    this.totalArgumentLength -= this.argumentLengths.get(id) ?? 0
    this.argumentLengths.delete(id)
    this.unfinishedById.delete(id)
  }
}

/** The stored records of a row, oldest first. */
export const getRowRecords = ({ record, answer, result }: AuditRow): AuditRecord[] =>
  [...new Set([record, answer, result])].filter(entry => !!entry).sort((a, b) => a.time.localeCompare(b.time))
