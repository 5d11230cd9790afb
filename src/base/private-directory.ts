import { chmodSync, mkdirSync } from 'node:fs'
import { UserFacingError } from './user-facing-error.ts'
import { isOwnedByCurrentUser, statPath } from './file-stats.ts'

/** Creates `path` with mode 0700, or restricts it to that mode. Throws if another user owns it. */
export function ensurePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 })
  const stats = statPath(path)
  if (!stats || !isOwnedByCurrentUser(stats)) throw new UserFacingError('error.foreignFolder', { path })
  if (process.platform !== 'win32' && stats.mode & 0o077n) chmodSync(path, 0o700)
}
