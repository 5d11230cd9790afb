import { resolveLinkTarget } from '../../base/links.ts'
import type { Paths } from '../../base/paths.ts'
import { parseByteSize, parseDurationSeconds } from '../../base/units.ts'
import { pruneStoresIfDue } from '../../checkpoints/prune.ts'
import { WorkspaceTracker } from '../../checkpoints/workspace-tracker.ts'
import type { Settings } from '../../policy/schema.ts'
import { SessionCheckpoints } from './session-checkpoints.ts'

/** The tracker of a workspace in which nothing has run for this long is closed. */
const IDLE_MS = 10 * 60_000
/** A failed open is retried after this multiple of the time that it took. */
const RETRY_FACTOR = 20

interface PoolEntry {
  opening: Promise<WorkspaceTracker>
  tracker?: WorkspaceTracker
  sessions: Map<string, Promise<SessionCheckpoints>>
  idleTimer: NodeJS.Timeout
  /** When the entry is replaced, and after how many copied bytes. An open journal cannot be pruned. */
  expiresAt: number
  byteLimit: number
}

/** Opens one tracker for each workspace in use, and keeps the store within the policy's limits. */
export class TrackerPool {
  private readonly paths: Paths
  private readonly getSettings: () => Settings
  private readonly reportError: (error: unknown) => void
  private readonly entries = new Map<string, PoolEntry>()

  constructor(paths: Paths, getSettings: () => Settings, reportError: (error: unknown) => void) {
    this.paths = paths
    this.getSettings = getSettings
    this.reportError = reportError
  }

  /** Resolves once the first checkpoint of `workspace` is taken, and rejects if it cannot be. */
  getSession(workspace: string, session: string): Promise<SessionCheckpoints> {
    const previous = this.entries.get(workspace)
    const { tracker } = previous ?? {}
    const isFull = !!previous && !!tracker && tracker.store.writtenBytes > previous.byteLimit
    const isExpired =
      !previous || tracker?.isClosed || ((isFull || Date.now() >= previous.expiresAt) && !tracker?.hasForegroundCalls)
    const entry = isExpired ? this.openEntry(workspace, isFull) : previous
    entry.idleTimer.refresh()
    const loading =
      entry.sessions.get(session) ??
      entry.opening.then(opened => SessionCheckpoints.load(opened, resolveLinkTarget(workspace), session))
    entry.sessions.set(session, loading)
    return loading
  }

  close(): void {
    for (const workspace of this.entries.keys()) this.closeEntry(workspace)
  }

  private openEntry(workspace: string, mustPrune: boolean): PoolEntry {
    this.closeEntry(workspace)
    const { checkpoints: storeRoot, home } = this.paths
    const { checkpointMaxSize, checkpointMaxAge } = this.getSettings()
    const limits = {
      maxBytes: parseByteSize(checkpointMaxSize),
      maxAgeMs: parseDurationSeconds(checkpointMaxAge) * 1000,
    }
    const startedAt = Date.now()
    const entry: PoolEntry = {
      opening: WorkspaceTracker.open({
        storeRoot,
        workspace: resolveLinkTarget(workspace),
        excludedDirectory: resolveLinkTarget(home),
        maxCopiedBytes: limits.maxBytes / 2,
        shouldWatch: true,
      }),
      sessions: new Map(),
      idleTimer: setTimeout(
        () => (entry.tracker?.isIdle === false ? entry.idleTimer.refresh() : this.closeEntry(workspace)),
        IDLE_MS,
      ).unref(),
      expiresAt: Infinity,
      byteLimit: Infinity,
    }
    void entry.opening
      .then(
        tracker =>
          Object.assign(entry, {
            tracker,
            expiresAt: Date.now() + limits.maxAgeMs / 4,
            byteLimit: tracker.store.writtenBytes + limits.maxBytes / 4,
          }),
        () => (entry.expiresAt = Date.now() + RETRY_FACTOR * (Date.now() - startedAt)),
      )
      .then(() => pruneStoresIfDue(storeRoot, limits, mustPrune))
      .catch(this.reportError)
    this.entries.set(workspace, entry)
    return entry
  }

  private closeEntry(workspace: string): void {
    const entry = this.entries.get(workspace)
    this.entries.delete(workspace)
    clearTimeout(entry?.idleTimer)
    if (entry?.tracker) entry.tracker.close()
    else
      entry?.opening.then(
        tracker => tracker.close(),
        () => {},
      )
  }
}
