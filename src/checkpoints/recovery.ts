import { dirname } from 'node:path/posix'
import { lstatPath } from '../base/file-stats.ts'
import { attributeChanges } from './attribution.ts'
import { createUnsavedVersion, isSameVersion, type FileChange, type FileVersion } from './file-version.ts'
import { appendRecords, getBaselineId, HEARTBEAT_MS, listUnfinishedCalls, type Journal } from './journal.ts'
import { readBaseline, type Manifest } from './manifest.ts'
import type { ObjectStore } from './object-store.ts'
import { wasCreatedBefore } from './tree-scanner.ts'

/** Whether the writer of `journal` was killed, or found the disk full, while a call ran. */
export const needsRecovery = (journal: Journal): boolean => !journal.isOpen && listUnfinishedCalls(journal).length > 0

/** The version of each path at the last record of `journal`. */
export async function replayJournal(
  store: ObjectStore,
  journal: Journal,
): Promise<Map<string, FileVersion> | undefined> {
  const baseline = await readBaseline(store, getBaselineId(journal))
  const versions = baseline && new Map(baseline.map(([path, version]) => [path, version]))
  for (const { path, after } of journal.records.flatMap(record => (record.type === 'changes' ? record.files : [])))
    if (after) versions?.set(path, after)
    else versions?.delete(path)
  return versions
}

/**
 * Ends the unfinished calls of `journal`, and attributes to them how `manifest` differs from its last state. A file
 * that changed after the writer's last heartbeat is somebody else's. A deletion has no time, and is safe to revert.
 */
export async function recoverJournal(store: ObjectStore, journal: Journal, manifest: Manifest): Promise<void> {
  const { modifiedAt: at } = journal
  const calls = listUnfinishedCalls(journal)
  const lastVersions = (await replayJournal(store, journal)) ?? manifest.versions
  // Renaming a directory does not change the ctime of the files in it, and our own hard links do.
  const isLater = (path: string): boolean => {
    const stat = lstatPath(manifest.scanner.resolvePath(path))
    const changedAt = Number(stat?.isFile() && stat.nlink > 1n ? stat.mtimeMs : stat?.ctimeMs)
    const parent = dirname(path)
    return (
      changedAt > at + 2 * HEARTBEAT_MS ||
      (parent !== '.' && manifest.versions.has(parent) && !lastVersions.has(parent) && isLater(parent))
    )
  }
  const startedAt = journal.records.findLast(({ type }) => type === 'start')?.at ?? 0
  const knownIds = new Set(lastVersions.values().map(({ id }) => id))
  const isMovedIn = (path: string, { id }: FileVersion): boolean => {
    const stat = lstatPath(manifest.scanner.resolvePath(path))
    return !!stat && !knownIds.has(id) && wasCreatedBefore(stat, startedAt)
  }
  const changes = [...new Set([...lastVersions.keys(), ...manifest.versions.keys()])]
    .sort()
    .flatMap((path): FileChange[] => {
      const after = manifest.versions.get(path) ?? null
      const before =
        lastVersions.get(path) ?? (after && isMovedIn(path, after) ? createUnsavedVersion('moved-in') : null)
      return isSameVersion(before, after) || (after && isLater(path)) ? [] : [{ path, before, after }]
    })
  appendRecords(journal.path, [
    ...attributeChanges(changes, calls, at),
    ...calls.map(({ id }) => ({ type: 'end' as const, at, id, isInterrupted: true })),
  ])
}
