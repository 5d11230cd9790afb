import type { BigIntStats } from 'node:fs'
import { relative, sep } from 'node:path'
import type { SessionFileHistory } from '../../calls/operations.ts'
import { CURRENT_PLATFORM } from '../../calls/platform.ts'
import { listSessions } from '../../checkpoints/history.ts'
import { readJournals, type JournalCall } from '../../checkpoints/journal.ts'
import { findLostWork } from '../../checkpoints/lost-work.ts'
import { SessionOwnership } from '../../checkpoints/session-ownership.ts'
import type { WorkspaceTracker } from '../../checkpoints/workspace-tracker.ts'

/** One session's view of a workspace's tracker. It knows from the journals which files that session wrote. */
export class SessionCheckpoints implements SessionFileHistory {
  readonly tracker: WorkspaceTracker
  readonly workspace: string
  private readonly ownership = new SessionOwnership()

  private constructor(tracker: WorkspaceTracker, workspace: string) {
    this.tracker = tracker
    this.workspace = workspace
  }

  static async load(tracker: WorkspaceTracker, workspace: string, session: string): Promise<SessionCheckpoints> {
    const checkpoints = new SessionCheckpoints(tracker, workspace)
    const { calls = [] } =
      listSessions(await readJournals(tracker.store, session)).find(({ id }) => id === session) ?? {}
    for (const { changes, isBackground } of calls) if (!isBackground) checkpoints.ownership.recordChanges(changes)
    return checkpoints
  }

  /** Returns the user's files that `call` deleted or overwrote. A file tool's edit of a known passage is no loss. */
  endCall(call: JournalCall, isEdit = false): Promise<string[]> {
    return this.tracker.endCall(call, async changes => {
      // Beside a job, a file that is overwritten is most likely the user's own edit.
      const certainChanges = call.isBackground ? changes.filter(({ before, after }) => !before || !after) : changes
      const lost = isEdit ? [] : await findLostWork(this.tracker.store, certainChanges, this.ownership)
      if (!call.isBackground) this.ownership.recordChanges(changes)
      return lost
    })
  }

  /** Converts a path of a call's analysis to one of the journal. */
  toJournalPath(path: string): string {
    return relative(this.workspace, CURRENT_PLATFORM.toNative(path)).replaceAll(sep, '/')
  }

  hasCreated(path: string, stat: BigIntStats): boolean {
    const journalPath = this.toJournalPath(path)
    return this.ownership.hasCreated(journalPath, this.tracker.manifest.getVersionIfUnchanged(journalPath, stat))
  }

  isLastModifier(path: string, stat: BigIntStats): boolean {
    const journalPath = this.toJournalPath(path)
    return this.ownership.hasWritten(journalPath, this.tracker.manifest.getVersionIfUnchanged(journalPath, stat))
  }
}
