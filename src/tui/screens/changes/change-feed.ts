import type { HomeState } from '../../../client/home-state.ts'
import type { ChangedSession, SessionChanges, SessionKey } from '../../../ipc/changes.ts'

/**
 * The delay between two reads of the session list: at least `minMs`, and `durationFactor` times the last read's
 * duration. An idle feed still polls, since no event reports a job's writes or another client's undo.
 */
const READ_INTERVALS = { active: { minMs: 500, durationFactor: 10 }, idle: { minMs: 3000, durationFactor: 100 } }

export const getSessionKey = ({ workspace, session }: SessionKey): string => `${workspace}\0${session}`

/** The changed sessions of one home, and the calls of those that are requested. */
export class ChangeFeed {
  readonly home: HomeState
  /** Undefined until the first read completes. */
  sessions: ChangedSession[] | undefined
  /** Incremented whenever the data changes. */
  revision = 0
  /** An agent was active since the last read. */
  hasActivity = false
  private readonly details = new Map<string, { signature: string; changes: SessionChanges }>()
  private isInvalidated = true
  private isLoading = false
  private lastRead = { endedAt: 0, durationMs: 0 }

  constructor(home: HomeState) {
    this.home = home
  }

  /** Whether a read that started after the last `invalidate` has completed. */
  get isSettled(): boolean {
    return !this.isInvalidated && !this.isLoading
  }

  getChanges(session: SessionKey): SessionChanges | undefined {
    return this.details.get(getSessionKey(session))?.changes
  }

  invalidate(): void {
    this.isInvalidated = true
  }

  /** Starts the next read that is due, one at a time. Returns undefined if there is none. */
  loadNext(isRequested: (session: ChangedSession) => boolean): Promise<void> | undefined {
    if (this.isLoading || this.home.link.state !== 'up') return undefined
    const { minMs, durationFactor } = READ_INTERVALS[this.hasActivity ? 'active' : 'idle']
    const { endedAt, durationMs } = this.lastRead
    const isDue = performance.now() - endedAt > Math.max(minMs, durationFactor * durationMs)
    const outdated = this.sessions?.find(
      session =>
        isRequested(session) && this.details.get(getSessionKey(session))?.signature !== JSON.stringify(session),
    )
    const read =
      outdated && !this.isInvalidated ? this.readCalls(outdated) : (this.isInvalidated || isDue) && this.readSessions()
    if (!read) return undefined
    this.isLoading = true
    return read.finally(() => (this.isLoading = false))
  }

  private async readSessions(): Promise<void> {
    this.isInvalidated = this.hasActivity = false
    const startedAt = performance.now()
    try {
      const sessions = await this.home.client.call('changedSessions', {})
      if (JSON.stringify(sessions) === JSON.stringify(this.sessions)) return
      this.sessions = sessions
      this.revision++
    } finally {
      this.sessions ??= []
      this.lastRead = { endedAt: performance.now(), durationMs: Math.min(1000, performance.now() - startedAt) }
    }
  }

  /** After an error, the session has no calls until it changes again, so that the read is not repeated in a loop. */
  private async readCalls(changedSession: ChangedSession): Promise<void> {
    const { workspace, session } = changedSession
    let changes: SessionChanges = { calls: [], unsaved: [] }
    let signature = JSON.stringify(changedSession)
    try {
      changes = await this.home.client.call('sessionChanges', { workspace, session })
    } finally {
      if (this.home.link.state !== 'up') signature = ''
      this.details.set(getSessionKey(changedSession), { signature, changes })
      this.revision++
    }
  }
}
