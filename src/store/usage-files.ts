import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { ignoreMissingFile } from '../base/user-facing-error.ts'
import type { UsageCounts } from '../ipc/usage.ts'
import { appendLine } from './rotating-log.ts'

// Each UTC day has a file, to which every host appends what it has counted since its last line. That needs no lock.

const DAY_MS = 24 * 3600 * 1000
const RETENTION_DAYS = 400
/** Compaction retains this many of a day's largest counts. */
const MAX_KEYS = 5000

const COMPACTED_PREFIX = '{"summed":true,'

type Counts = Map<string, number>

const getDayFileName = (time: number): string => `${new Date(time).toISOString().slice(0, 10)}.jsonl`

const listDayFiles = (directory: string): string[] =>
  (ignoreMissingFile(() => readdirSync(directory)) ?? []).filter(name => /^\d{4}-\d\d-\d\d\.jsonl$/.test(name)).sort()

const serializeCounts = (at: number, counts: Iterable<[string, number]>): string =>
  JSON.stringify({ v: 1, at, counts: Object.fromEntries(counts) })

const readLines = (path: string): string[] =>
  (ignoreMissingFile(() => readFileSync(path, 'utf8')) ?? '').split('\n').filter(Boolean)

/** Returns the timestamp of the last line added to `sum`. */
function accumulateLines(sum: Counts, lines: readonly string[], since: number): number | undefined {
  let lastTimestamp: number | undefined
  for (const line of lines) {
    try {
      const { at, counts } = JSON.parse(line) as { at: number; counts: Record<string, number> }
      if (!(at >= since)) continue
      for (const key in counts) if (Number.isFinite(counts[key])) sum.set(key, (sum.get(key) ?? 0) + (counts[key] ?? 0))
      lastTimestamp = at
    } catch {
      // A host that was killed in mid-line loses only that line.
    }
  }
  return lastTimestamp
}

export function appendUsage(directory: string, counts: Counts, now = Date.now()): void {
  appendLine(join(directory, getDayFileName(now)), serializeCounts(now, counts), {
    maxFileBytes: Infinity,
    retainedBytes: Infinity,
  })
}

/**
 * Sums each past day into one line, and drops the oldest days. No host writes to those days any more, so two that do
 * this at once write the same text.
 */
export function compactUsage(directory: string, now = Date.now()): void {
  const [oldest, yesterday] = [getDayFileName(now - RETENTION_DAYS * DAY_MS), getDayFileName(now - DAY_MS)]
  const pastFiles = listDayFiles(directory).filter(name => name < yesterday)
  for (const name of pastFiles.filter(candidate => candidate < oldest)) rmSync(join(directory, name), { force: true })
  const retainedPaths = pastFiles.filter(candidate => candidate >= oldest).map(name => join(directory, name))
  // Days are compacted in order, so every day before a compacted one is compacted too.
  for (const path of retainedPaths.slice(
    retainedPaths.findLastIndex(candidate => readLines(candidate)[0]?.startsWith(COMPACTED_PREFIX)) + 1,
  )) {
    const lines = readLines(path)
    const sum: Counts = new Map()
    const at = accumulateLines(sum, lines, 0) ?? 0
    const largest = [...sum].sort((a, b) => b[1] - a[1]).slice(0, MAX_KEYS)
    writeFileAtomic.sync(path, `${COMPACTED_PREFIX}${serializeCounts(at, largest).slice(1)}\n`, { mode: 0o600 })
  }
}

/** A compacted day counts in full if its last timestamp is at or after `since`. */
export function readUsage(directory: string, since = 0): UsageCounts {
  const sum: Counts = new Map()
  const names = listDayFiles(directory).filter(name => name >= getDayFileName(since))
  const activeDayFiles = names.filter(
    name => accumulateLines(sum, readLines(join(directory, name)), since) !== undefined,
  )
  return { days: activeDayFiles.length, counts: Object.fromEntries(sum) }
}
