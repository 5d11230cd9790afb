import { homedir } from 'node:os'
import { resolveLinkTarget } from '../base/links.ts'
import { containsPath } from '../base/paths.ts'
import { ensurePrivateDirectory } from '../base/private-directory.ts'
import { UserFacingError } from '../base/user-facing-error.ts'
import { attributeChanges } from './attribution.ts'
import { lacksCopy, type FileChange } from './file-version.ts'
import {
  appendRecords,
  createJournal,
  getBaselineId,
  readJournals,
  type JournalCall,
  type JournalRecord,
} from './journal.ts'
import { Manifest, readBaseline, type ManifestOptions } from './manifest.ts'
import { ObjectStore } from './object-store.ts'
import { needsRecovery, recoverJournal } from './recovery.ts'

export interface TrackerOptions extends ManifestOptions {
  /** The directory with the stores of all workspaces. */
  storeRoot: string
}

/** Takes a checkpoint of one workspace before and after each call, and writes the differences to a journal. */
export class WorkspaceTracker {
  readonly store: ObjectStore
  readonly manifest: Manifest
  /** A tracker closes itself after any failure. The next one recovers the calls that it left unfinished. */
  isClosed = false
  private readonly journal: ReturnType<typeof createJournal>
  private readonly runningCalls = new Map<JournalCall, FileChange[]>()
  private queue: Promise<unknown> = Promise.resolve()

  private constructor(store: ObjectStore, manifest: Manifest, journal: WorkspaceTracker['journal']) {
    this.store = store
    this.manifest = manifest
    this.journal = journal
  }

  static async open(options: TrackerOptions): Promise<WorkspaceTracker> {
    const { storeRoot, workspace } = options
    if (containsPath(workspace, resolveLinkTarget(homedir()))) throw new UserFacingError('checkpoint.homeDirectory')
    ensurePrivateDirectory(storeRoot)
    const store = ObjectStore.forWorkspace(storeRoot, workspace)
    const journals = await readJournals(store)
    const previous = await readBaseline(store, journals.map(getBaselineId).findLast(Boolean))
    const journal = createJournal(store, workspace)
    const manifest = await Manifest.create(store, options, previous).catch(
      error => (journal.close(), Promise.reject(error)),
    )
    const tracker = new WorkspaceTracker(store, manifest, journal)
    await tracker.enqueue(async () => {
      const unsaved = [...manifest.versions].flatMap(([path, after]) =>
        lacksCopy(after) ? { path, before: null, after } : [],
      )
      tracker.append([{ type: 'baseline', at: Date.now(), id: await manifest.saveBaseline(), unsaved }])
      for (const each of journals.filter(needsRecovery)) await recoverJournal(store, each, manifest)
    })
    return tracker
  }

  get isIdle(): boolean {
    return this.runningCalls.size === 0
  }

  get hasForegroundCalls(): boolean {
    return this.runningCalls.keys().some(({ isBackground }) => !isBackground)
  }

  /** Resolves once every file can be restored to its current state. `call` may run only then. */
  beginCall(call: JournalCall): Promise<void> {
    return this.enqueue(async () => {
      await this.takeCheckpoint()
      this.append([{ type: 'start', at: Date.now(), call }])
      this.runningCalls.set(call, [])
    })
  }

  /** `findLostPaths` gets what `call` has changed. Its result is recorded, and returned. */
  endCall(
    call: JournalCall,
    findLostPaths = async (_changes: FileChange[]): Promise<string[]> => [],
  ): Promise<string[]> {
    return this.enqueue(async () => {
      await this.takeCheckpoint()
      const lost = await findLostPaths(this.runningCalls.get(call) ?? [])
      this.append([{ type: 'end', at: Date.now(), id: call.id, lost: lost.length > 0 ? lost : undefined }])
      this.runningCalls.delete(call)
      return lost
    })
  }

  close(): void {
    this.isClosed = true
    this.journal.close()
    this.manifest.scanner.close()
  }

  private async takeCheckpoint(): Promise<void> {
    const changes = await this.manifest.update()
    const records = attributeChanges(changes, [...this.runningCalls.keys()], Date.now())
    this.append(records)
    for (const [call, earlierChanges] of this.runningCalls)
      this.runningCalls.set(
        call,
        earlierChanges.concat(...records.map(({ calls, files }) => (calls.includes(call.id) ? files : []))),
      )
  }

  private append(records: readonly JournalRecord[]): void {
    appendRecords(this.journal.path, records)
  }

  private enqueue<T>(operation: () => Promise<T>): Promise<T> {
    const result = this.queue.then(() =>
      this.isClosed ? Promise.reject(new Error('The tracker is closed.')) : operation(),
    )
    this.queue = result.catch(() => this.close())
    return result
  }
}
