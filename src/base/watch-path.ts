import { existsSync, watch, type FSWatcher } from 'node:fs'
import { basename, dirname } from 'node:path'
import { encodePath, decodePath } from './file-names.ts'
import { isDirectory } from './file-stats.ts'
import { getSymlinkChain } from './links.ts'

/** Long enough for an editor's rename and rewrite to count as one change. */
const DEBOUNCE_MS = 25

/** Used only while the system refuses a watch, as when inotify's limit is reached. */
const RETRY_MS = 2000

/**
 * Calls `onChange` when a file or a directory's entries change. Watches the parents of `path` and of each symlink in
 * its chain, so it survives rename-on-save, a moved symlink, and a deleted or not yet existing `path`.
 */
export function watchPath(path: string, onChange: () => void, debounceMs = DEBOUNCE_MS): () => void {
  let watchers: FSWatcher[] = []
  let timer: NodeJS.Timeout | undefined

  const scheduleRefresh = (delayMs: number) => {
    timer ??= setTimeout(() => {
      timer = undefined
      resetWatchers()
      onChange()
    }, delayMs).unref()
  }

  const addWatcher = (directory: string, nameFilter?: string) => {
    const watcher = watch(encodePath(directory), { persistent: false, encoding: 'buffer' }, (_, bytes) => {
      const name = bytes && decodePath(bytes)
      // A watched directory reports its own removal under its base name.
      if (!nameFilter || !name || name === nameFilter || name === basename(directory)) scheduleRefresh(debounceMs)
    })
    watchers.push(watcher.on('error', () => scheduleRefresh(RETRY_MS)))
  }

  const resetWatchers = () => {
    const stale = watchers
    watchers = []
    try {
      for (let linkPath of getSymlinkChain(path)) {
        while (!existsSync(encodePath(dirname(linkPath)))) linkPath = dirname(linkPath)
        addWatcher(dirname(linkPath), basename(linkPath))
      }
      if (isDirectory(path)) addWatcher(path)
    } catch {
      scheduleRefresh(RETRY_MS)
    }
    for (const watcher of stale) watcher.close()
  }

  resetWatchers()
  return () => {
    clearTimeout(timer)
    for (const watcher of watchers) watcher.close()
  }
}
