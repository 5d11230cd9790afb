import { readdirSync, realpathSync, rmSync } from 'node:fs'
import { userInfo } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { getErrorCode, UserFacingError, ignoreMissingFile } from '../base/user-facing-error.ts'
import { isOwnedByCurrentUser, lstatPath } from '../base/file-stats.ts'
import { containsPath } from '../base/paths.ts'
import { ensurePrivateDirectory } from '../base/private-directory.ts'

/** The macOS limit, the lowest of all platforms. Longer paths are silently truncated. */
const MAX_SOCKET_PATH_BYTES = 103

export const USES_PIPES = process.platform === 'win32'

/** A host's entry in `guard/run`: its socket, or on Windows an empty file that represents its pipe. */
export const getHostEntryPath = (runDirectory: string, id: string): string => join(runDirectory, `${id}.sock`)

export const getHostAddress = (runDirectory: string, id: string): string =>
  USES_PIPES ? `\\\\.\\pipe\\dsh-guard-${id}` : getHostEntryPath(runDirectory, id)

export const getHostPid = (id: string): number => Number.parseInt(id)

/** Ensures that no other user can create a socket or proof file in `runDirectory`. */
export function secureRunDirectory(runDirectory: string): void {
  ensurePrivateDirectory(dirname(runDirectory))
  // A symlink could point into a directory that the sandbox can write.
  if (lstatPath(runDirectory)?.isSymbolicLink()) throw new UserFacingError('link.runIsLink', { path: runDirectory })
  ensurePrivateDirectory(runDirectory)
  if (!USES_PIPES) return
  // Node cannot read ACLs. A directory inherits its parent's, and that of `C:\` lets every user write.
  const profile = realpathSync.native(userInfo().homedir)
  if (!containsPath(profile, realpathSync.native(runDirectory)))
    throw new UserFacingError('link.runIsShared', { path: runDirectory, profile })
}

export function listHosts(runDirectory: string): string[] {
  const names = ignoreMissingFile(() => readdirSync(runDirectory))
  if (!names) return []
  secureRunDirectory(runDirectory)
  return names
    .flatMap(name => /^(\d+-[0-9a-f]+)\.sock$/.exec(name)?.[1] ?? [])
    .filter(id => {
      const stats = lstatPath(getHostEntryPath(runDirectory, id))
      return stats && isOwnedByCurrentUser(stats)
    })
}

/** Call after a refused connection. Checks the PID, because a busy host also refuses connections on macOS. */
export function removeStaleHostEntry(runDirectory: string, id: string): void {
  try {
    process.kill(getHostPid(id), 0)
  } catch (error) {
    if (getErrorCode(error) === 'ESRCH') tryCleanup(() => rmSync(getHostEntryPath(runDirectory, id), { force: true }))
  }
}

export function tryCleanup(cleanUp: () => void): void {
  try {
    cleanUp()
  } catch {
    // A stale file is harmless, and the next client with write access removes it.
  }
}

/**
 * Passes an overlong `address` to `callback` relative to its directory. Node binds and connects synchronously, so
 * the working directory is restored before other code runs.
 */
export function withShortAddress<T>(address: string, callback: (address: string) => T): T {
  if (USES_PIPES || Buffer.byteLength(address) <= MAX_SOCKET_PATH_BYTES) return callback(address)
  const previousCwd = process.cwd()
  process.chdir(dirname(address))
  try {
    return callback(`./${basename(address)}`)
  } finally {
    process.chdir(previousCwd)
  }
}
