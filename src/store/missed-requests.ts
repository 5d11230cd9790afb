import { appendFileSync, renameSync, rmSync } from 'node:fs'
import { statPath } from '../base/file-stats.ts'
import type { Paths } from '../base/paths.ts'

// One byte per request that timed out unseen, so hosts need no lock and the count persists after they exit.

export const recordMissedRequest = (paths: Paths): void => appendFileSync(paths.missed, '.', { mode: 0o600 })

/** Returns the count and resets it. */
export function consumeMissedCount(paths: Paths): number {
  const claimedPath = `${paths.missed}.${process.pid}`
  try {
    renameSync(paths.missed, claimedPath)
    const count = Number(statPath(claimedPath)?.size ?? 0)
    rmSync(claimedPath)
    return count
  } catch {
    // The file is missing, another client claimed it first, or the home is read-only.
    return 0
  }
}
