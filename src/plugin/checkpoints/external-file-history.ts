import type { BigIntStats } from 'node:fs'
import type { CallAnalysis, SessionFileHistory } from '../../calls/operations.ts'

/** File timestamps come from a coarse clock that can lag `Date.now()` by one tick. */
const CLOCK_TOLERANCE_MS = 10
/** Calls and files beyond these limits are not tracked, and their changes are attributed to the user. */
const MAX_CALLS = 10_000
const MAX_FILES = 100_000

/** No journal covers files outside the workspace, so there a session's files are those made while its calls ran. */
export class ExternalFileHistory implements SessionFileHistory {
  private readonly callIntervals: [from: number, to: number][] = []
  /** Recorded before a write, because editors save by renaming, which resets `birthtime`. */
  private readonly ownershipByPath = new Map<string, boolean>()

  hasCreated(path: string, stat: BigIntStats): boolean {
    const isCreatedBySession =
      this.ownershipByPath.get(path) ?? (this.ownershipByPath.size < MAX_FILES && this.isDuringCall(stat.birthtimeMs))
    return isCreatedBySession && this.isDuringCall(stat.ctimeMs)
  }

  isLastModifier(_path: string, stat: BigIntStats): boolean {
    return this.isDuringCall(stat.mtimeMs)
  }

  /** Returns the function to call when the call ends. */
  recordCallStart({ operations, executionContext }: CallAnalysis): () => void {
    const startedAt = Date.now() - CLOCK_TOLERANCE_MS
    const isOwnNow = (path = '') => {
      const stat = executionContext.disk.stat(path)
      return stat && this.hasCreated(path, stat)
    }
    for (const operation of operations) {
      if (operation.kind !== 'write' || !operation.real || this.ownershipByPath.size >= MAX_FILES) continue
      const isOwn = operation.isMove
        ? isOwnNow(operation.from)
        : operation.contentLoss === 'replaced' || isOwnNow(operation.real)
      if (isOwn !== undefined) this.ownershipByPath.set(operation.real, isOwn)
    }
    return () => void (this.callIntervals.push([startedAt, Date.now()]) > MAX_CALLS && this.callIntervals.shift())
  }

  private isDuringCall(time: bigint): boolean {
    return this.callIntervals.findLastIndex(([from, to]) => from <= time && time <= to) >= 0
  }
}
