import { rmSync, writeFileSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { lstatPath } from '../base/file-stats.ts'
import { forEachInSlices } from '../base/time-slice.ts'
import { getDamageReportPath } from './damage-reports.ts'
import { getGitDirectory } from './file-version.ts'
import { listStores } from './history.ts'
import { getBaselineId, readJournals, type Journal } from './journal.ts'
import { readBaseline, type Baseline } from './manifest.ts'
import { GRACE_PERIOD_MS, type ObjectStore } from './object-store.ts'

const PRUNE_INTERVAL_MS = 10 * 60_000

export interface StoreLimits {
  maxBytes: number
  maxAgeMs: number
}

/** The files that `journal` needs. A blob without a copy is in one of the git objects that it also lists. */
function listReferencedFiles(store: ObjectStore, journal: Journal, baseline: Baseline = []): string[] {
  const id = getBaselineId(journal)
  const changes = journal.records.flatMap(record => (record.type === 'changes' ? record.files : []))
  const versions = [
    ...(id ? [{ kind: 'content' as const, id }] : []),
    ...baseline.flatMap(([path, version, fingerprint]) =>
      version.kind !== 'content' || fingerprint || getGitDirectory(path) ? version : [],
    ),
    ...changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()),
  ]
  const savedVersions = versions.filter(({ kind }) => kind === 'content' || kind === 'hardLink' || kind === 'gitObject')
  return [journal.path, ...savedVersions.map(version => store.getObjectPath(version))]
}

async function listObjectFiles(store: ObjectStore): Promise<string[]> {
  const listFiles = (directory: string) => readdir(directory, { recursive: true, withFileTypes: true }).catch(() => [])
  const entries = await Promise.all([join(store.directory, 'objects'), store.gitPool.objectDirectory].map(listFiles))
  return entries.flat().flatMap(entry => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
}

/** Deletes the oldest journals until the stores keep to `limits`, and then the objects that no journal needs. */
export async function pruneStores(
  storeRoot: string,
  { maxBytes, maxAgeMs }: StoreLimits,
  gracePeriodMs = GRACE_PERIOD_MS,
): Promise<void> {
  const stores = await listStores(storeRoot)
  const journals: (Journal & { store: ObjectStore })[] = []
  for (const store of stores) journals.push(...(await readJournals(store)).map(journal => ({ ...journal, store })))
  journals.sort((a, b) => Number(b.isOpen) - Number(a.isOpen) || b.modifiedAt - a.modifiedAt)
  const keptFiles = new Set<string>()
  /** The stores that a later release has written to, or with a baseline that is damaged or still being taken. */
  const unknownStores = new Set<ObjectStore>()
  let totalBytes = 0
  for (const journal of journals) {
    const isExpired = Date.now() - journal.modifiedAt > maxAgeMs
    const baselineId = getBaselineId(journal)
    const baseline = await readBaseline(journal.store, baselineId)
    const files = [...new Set(listReferencedFiles(journal.store, journal, baseline))].filter(
      path => !keptFiles.has(path),
    )
    await forEachInSlices(isExpired ? [] : files, path => {
      const stat = lstatPath(path)
      // A hard link takes no space while the workspace has the file too.
      if (stat?.nlink === 1n) totalBytes += Number(stat.size)
    })
    const isKept = journal.isOpen || (!isExpired && (totalBytes <= maxBytes || journal === journals[0]))
    if (isKept && (!journal.workspace || (!baseline && (journal.isOpen || baselineId))))
      unknownStores.add(journal.store)
    if (isKept) for (const path of files) keptFiles.add(path)
    else rmSync(journal.path, { force: true })
  }
  for (const store of stores.filter(each => !unknownStores.has(each))) {
    const removeIfOlder = (path: string, ageMs: number) => {
      if (Date.now() - Number(lstatPath(path)?.ctimeMs) >= ageMs) rmSync(path, { force: true })
    }
    removeIfOlder(getDamageReportPath(store), maxAgeMs)
    await forEachInSlices(await listObjectFiles(store), path => {
      if (!keptFiles.has(path)) removeIfOlder(path, gracePeriodMs)
    })
  }
}

/** Prunes unless some process has done so within `PRUNE_INTERVAL_MS`. */
export async function pruneStoresIfDue(storeRoot: string, limits: StoreLimits, isForced: boolean): Promise<void> {
  const stampPath = join(storeRoot, 'pruned')
  const prunedAt = Number(lstatPath(stampPath)?.mtimeMs ?? 0)
  if (!lstatPath(storeRoot) || (!isForced && Date.now() - prunedAt < PRUNE_INTERVAL_MS)) return
  await pruneStores(storeRoot, limits)
  writeFileSync(stampPath, '\n')
}
