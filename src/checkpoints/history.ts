// Reads journals as sessions, their calls, and the files that each call changed.
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { lacksCopy, type FileChange } from './file-version.ts'
import type { Journal, JournalCall } from './journal.ts'
import { ObjectStore } from './object-store.ts'

export interface RecordedChange extends FileChange {
  at: number
  /** Somebody else may have made it: the user beside a job, or another session whose call ran at the same time. */
  uncertainty?: 'background' | 'overlap'
}

export interface RecordedCall extends JournalCall {
  startedAt: number
  /** Undefined while it runs. */
  endedAt?: number
  isInterrupted?: boolean
  changes: RecordedChange[]
  lost: string[]
}

export interface RecordedSession {
  id: string
  workspace: string
  /** The calls that changed a file, oldest first. */
  calls: RecordedCall[]
}

export const listStores = async (storeRoot: string): Promise<ObjectStore[]> =>
  (await readdir(storeRoot).catch(() => [])).flatMap(name =>
    /^[\da-f]{16}$/.test(name) ? new ObjectStore(join(storeRoot, name)) : [],
  )

function readCalls({ records }: Journal): RecordedCall[] {
  const calls = new Map<string, RecordedCall>()
  for (const record of records) {
    if (record.type === 'start')
      calls.set(record.call.id, { ...record.call, startedAt: record.at, changes: [], lost: [] })
    if (record.type === 'end') {
      const call = calls.get(record.id)
      if (call)
        Object.assign(call, { endedAt: record.at, isInterrupted: record.isInterrupted, lost: record.lost ?? [] })
    }
    if (record.type !== 'changes') continue
    const runningCalls = record.calls.flatMap(id => calls.get(id) ?? [])
    // Among one session's concurrent calls, the latest to start has the shortest interval that contains the change.
    for (const call of new Map(runningCalls.map(each => [each.session, each])).values())
      for (const file of record.files)
        call.changes.push({ ...file, at: record.at, uncertainty: call.isBackground ? 'background' : undefined })
  }
  return [...calls.values()].filter(({ changes }) => changes.length > 0)
}

/** Marks the paths that calls of two sessions changed at the same time. A file tool's claim to its own paths prevails. */
function markOverlaps(calls: readonly RecordedCall[]): void {
  let concurrentCalls: RecordedCall[] = []
  for (const call of calls) {
    concurrentCalls = concurrentCalls.filter(({ endedAt = Infinity }) => endedAt > call.startedAt)
    for (const other of concurrentCalls.filter(({ session }) => session !== call.session))
      for (const [claimant, rival] of [
        [call, other],
        [other, call],
      ] as const) {
        const rivalPaths = new Set(
          claimant.paths || claimant.undoes || rival.isBackground ? [] : rival.changes.map(({ path }) => path),
        )
        for (const change of claimant.changes) if (rivalPaths.has(change.path)) change.uncertainty ??= 'overlap'
      }
    concurrentCalls.push(call)
  }
}

/** The sessions in the `journals` of one workspace that changed a file. */
export function listSessions(journals: readonly Journal[]): RecordedSession[] {
  const workspace = journals.find(journal => journal.workspace)?.workspace ?? ''
  const calls = journals.flatMap(readCalls).sort((a, b) => a.startedAt - b.startedAt)
  markOverlaps(calls)
  return [...Map.groupBy(calls, ({ session }) => session)].map(([id, sessionCalls]) => ({
    id,
    workspace,
    calls: sessionCalls,
  }))
}

/** The paths that had no copy at the end of the last journal of `session`. Regenerable directories come last. */
export function listUnsavedPaths(journals: readonly Journal[], session: string): { path: string; cause: string }[] {
  const { records = [] } =
    journals.findLast(journal =>
      journal.records.some(record => record.type === 'start' && record.call.session === session),
    ) ?? {}
  const changes = records.flatMap(record =>
    record.type === 'baseline' ? record.unsaved : record.type === 'changes' ? record.files : [],
  )
  return [...new Map(changes.map(({ path, after }) => [path, after]))]
    .flatMap(([path, version]) =>
      version && lacksCopy(version) ? { path, cause: version.kind === 'unsaved' ? version.id : 'linked' } : [],
    )
    .sort((a, b) => Number(a.cause === 'regenerable') - Number(b.cause === 'regenerable'))
}
