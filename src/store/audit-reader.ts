import { closeSync, openSync, readSync } from 'node:fs'
import * as v from 'valibot'
import { truncateText } from '../base/escape.ts'
import { ignoreMissingFile } from '../base/user-facing-error.ts'
import { statDescriptor } from '../base/file-stats.ts'
import {
  auditRecordSchema,
  type AuditCursor,
  type AuditPage,
  type AuditQuery,
  type AuditRecord,
} from '../ipc/audit-record.ts'
import { listRotatedFiles } from './rotating-log.ts'

const NEWLINE = 10

/** One page reads about this much, so that its cost does not depend on the size of the log. */
const PAGE_BYTES = { plain: 128 * 1024, filtered: 1024 * 1024 }

/** A brief record keeps its arguments only if its whole line is no longer than this. */
const MAX_BRIEF_LENGTH = 1500

/** No record is this long. */
const MAX_LINE_BYTES = 4 * 1024 * 1024

interface LogFile {
  id: string
  descriptor: number
  size: number
}

/** Oldest first. The current file is opened first, so that a concurrent rotation hides no file. */
function openFiles(path: string): LogFile[] {
  const openLogFile = (name: string): LogFile[] => {
    const descriptor = ignoreMissingFile(() => openSync(name, 'r'))
    if (descriptor === undefined) return []
    const { ino, size } = statDescriptor(descriptor)
    return [{ id: String(ino), descriptor, size: Number(size) }]
  }
  const current = openLogFile(path)
  const rotated = listRotatedFiles(path).flatMap(openLogFile)
  if (!current[0] || !rotated.some(file => file.id === current[0]?.id)) return [...rotated, ...current]
  closeSync(current[0].descriptor)
  return rotated
}

function readRange(file: LogFile, from: number, to: number): Buffer {
  const bytes = Buffer.allocUnsafe(to - from)
  return bytes.subarray(0, readSync(file.descriptor, bytes, 0, bytes.length, from))
}

/** Reads lines that end (if `older`) or start at `offset`, and returns the offset of their other end. */
function readCompleteLines(
  file: LogFile,
  offset: number,
  isBackward: boolean,
  pageBytes: number,
): { bytes: Buffer; reachedOffset: number } {
  for (let size = pageBytes; ; size *= 2) {
    const boundary = isBackward ? Math.max(0, offset - size) : Math.min(file.size, offset + size)
    const bytes = isBackward ? readRange(file, boundary, offset) : readRange(file, offset, boundary)
    const splitIndex = isBackward ? bytes.indexOf(NEWLINE) + 1 : bytes.lastIndexOf(NEWLINE) + 1
    if (isBackward && boundary === 0) return { bytes, reachedOffset: 0 }
    if (isBackward && splitIndex > 0 && splitIndex < bytes.length)
      return { bytes: bytes.subarray(splitIndex), reachedOffset: boundary + splitIndex }
    if (!isBackward && (splitIndex > 0 || boundary === file.size))
      return { bytes: bytes.subarray(0, splitIndex), reachedOffset: offset + splitIndex }
    if (size > MAX_LINE_BYTES) return { bytes, reachedOffset: boundary }
  }
}

/** Excludes a trailing partial line, which may still be being written. */
function findLastLineEnd(file: LogFile): number {
  if (file.size === 0 || readRange(file, file.size - 1, file.size)[0] === NEWLINE) return file.size
  const from = Math.max(0, file.size - MAX_LINE_BYTES)
  return from + readRange(file, from, file.size).lastIndexOf(NEWLINE) + 1
}

/** The log that archives user decisions from expired rotated files. */
export const getDecisionLogPath = (path: string): string => path.replace(/(\.jsonl)?$/, '-decisions$1')

export function readAudit(path: string, { direction, from, filter = '', brief }: AuditQuery): AuditPage {
  const files = [...openFiles(getDecisionLogPath(path)), ...openFiles(path)]
  try {
    const isBackward = direction === 'older'
    const cursorFileIndex = files.findIndex(file => file.id === from?.file && file.size >= from.offset)
    // A cursor's file can be missing only if rotation deleted it as the oldest.
    const index = cursorFileIndex >= 0 ? cursorFileIndex : isBackward && !from ? files.length - 1 : isBackward ? -1 : 0
    const file = files[index]
    if (!file) return { records: [], more: false, damaged: 0 }

    const offset = from && cursorFileIndex >= 0 ? from.offset : isBackward ? findLastLineEnd(file) : 0
    const filterTerms = filter.toLowerCase().split(/\s+/).filter(Boolean)
    const { bytes, reachedOffset } = readCompleteLines(
      file,
      offset,
      isBackward,
      filterTerms.length > 0 ? PAGE_BYTES.filtered : PAGE_BYTES.plain,
    )
    const page = parseLines(bytes, { file: file.id, offset: Math.min(offset, reachedOffset) }, filterTerms, brief)
    if (isBackward) page.records.reverse()

    const finished = isBackward ? reachedOffset === 0 : reachedOffset === offset || reachedOffset === file.size
    const adjacentFile = finished ? files[index + (isBackward ? -1 : 1)] : undefined
    const next = adjacentFile
      ? { file: adjacentFile.id, offset: isBackward ? adjacentFile.size : 0 }
      : { file: file.id, offset: reachedOffset }
    return { ...page, start: { file: file.id, offset }, next, more: !finished || adjacentFile !== undefined }
  } finally {
    for (const file of files) closeSync(file.descriptor)
  }
}

/** Undefined if `line` is not a valid record. */
export function parseRecord(line: string): AuditRecord | undefined {
  try {
    return v.parse(auditRecordSchema, JSON.parse(line))
  } catch {
    return undefined
  }
}

function truncateRecord({
  arguments: _args,
  argumentsCut: _cut,
  files: _files,
  reason,
  ...rest
}: AuditRecord): AuditRecord {
  return { ...rest, reason: typeof reason === 'string' ? truncateText(reason, 200) : undefined }
}

function parseLines(bytes: Buffer, start: AuditCursor, filterTerms: readonly string[], brief = false) {
  const page: Pick<AuditPage, 'records' | 'damaged'> = { records: [], damaged: 0 }
  for (let from = 0, end = 0; from < bytes.length; from = end + 1) {
    end = bytes.indexOf(NEWLINE, from)
    if (end < 0) end = bytes.length
    const line = bytes.toString('utf8', from, end)
    const lowerLine = filterTerms.length > 0 ? line.toLowerCase() : ''
    const holds = filterTerms.filter(term => lowerLine.includes(term))
    if (line.trim() === '' || (!brief && holds.length < filterTerms.length)) continue
    const record = parseRecord(line)
    if (!record) page.damaged++
    else if (!brief) page.records.push(record)
    else if (line.length <= MAX_BRIEF_LENGTH) page.records.push(Object.assign(record, { holds }))
    else page.records.push({ ...truncateRecord(record), holds, whole: { ...start, offset: start.offset + from } })
  }
  return page
}
