// An undo leaves a notice for each session that must hear of it, whether or not that session is running.
import { hash } from 'node:crypto'
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'

const getNoticePath = (storeRoot: string, session: string): string => join(storeRoot, 'notices', hash('sha1', session))

export function addUndoNotice(storeRoot: string, session: string, restoredPaths: readonly string[]): void {
  const path = getNoticePath(storeRoot, session)
  mkdirSync(dirname(path), { recursive: true })
  appendFileSync(path, restoredPaths.map(each => `${each}\0`).join(''))
}

/** Removes and returns the paths that were restored since the last call for `session`. */
export function takeUndoNotice(storeRoot: string, session: string): string[] {
  const path = getNoticePath(storeRoot, session)
  if (!existsSync(path)) return []
  const text = readFileSync(path, 'utf8')
  rmSync(path, { force: true })
  return [...new Set(text.split('\0').slice(0, -1))]
}
