// Watches directories with inotify, for indexes that must not miss a change.
import { readFileSync, watch } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { decodePath, encodePath } from './file-names.ts'

/** A process has one inotify queue, which silently drops events once it holds 16,384. */
const MAX_EVENT_BURST = 4000

let watcherLimit: number | undefined
let watcherCount = 0
let burstEventCount = 0
let overflowCount = 0

/** Increases whenever events may have been dropped, after which every watched directory must be read again. */
export const getWatchOverflowCount = (): number => overflowCount

/** Resolves once the events for all earlier changes have been delivered. The event loop polls between two turns. */
export async function flushWatchEvents(): Promise<void> {
  await nextTurn()
  await nextTurn()
}

/** Returns the function that stops the watch, or undefined if the system cannot watch `path`. */
export function watchDirectory(path: string, onEvent: (event: string, name: string) => void): (() => void) | undefined {
  try {
    // The limit is shared by all of the user's processes.
    watcherLimit ??= Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8')) / 2
    if (watcherCount >= watcherLimit) return undefined
    const watcher = watch(encodePath(path), { persistent: false, encoding: 'buffer' }, (event, name) => {
      if (burstEventCount++ === 0) setImmediate(() => (burstEventCount = 0)).unref()
      if (burstEventCount === MAX_EVENT_BURST) overflowCount++
      onEvent(event, name ? decodePath(name) : '')
    })
    watcher.on('error', () => overflowCount++)
    watcherCount++
    return () => (watcherCount--, watcher.close())
  } catch {
    watcherLimit ??= 0
    return undefined
  }
}
