import { parseDurationSeconds } from '../base/units.ts'
import { UsageError } from './invocation.ts'

/** Returns the timestamp, in epoch milliseconds, that is `duration` before now. */
export function parseSinceOption(duration: string | undefined): number | undefined {
  if (duration === undefined) return undefined
  const seconds = parseDurationSeconds(duration)
  if (Number.isNaN(seconds)) throw new UsageError('usage.badSince', { value: duration })
  return Math.max(0, Date.now() - seconds * 1000)
}
