// eslint-disable-next-line no-restricted-imports
import { fstatSync, lstatSync, statSync, type BigIntStats } from 'node:fs'
import { encodePath } from './file-names.ts'

// Node's `realpathSync` reads the buffer that the process's last plain `stat` filled, and stops resolving links if that
// was a socket or a pipe. A host's module loader then loads second copies of its packages. A `bigint` stat fills
// another buffer, so these are the only ones that we use.

/** Follows symlinks. Undefined if `path` does not exist. */
export const statPath = (path: string): BigIntStats | undefined =>
  statSync(encodePath(path), { bigint: true, throwIfNoEntry: false })

/** Undefined if `path` does not exist. */
export const lstatPath = (path: string): BigIntStats | undefined =>
  lstatSync(encodePath(path), { bigint: true, throwIfNoEntry: false })

export const statDescriptor = (descriptor: number): BigIntStats => fstatSync(descriptor, { bigint: true })

/** Always true on Windows, which has no uids. There `secureRunDirectory` requires a path in the user profile. */
export const isOwnedByCurrentUser = ({ uid }: BigIntStats): boolean =>
  Number(uid) === (process.getuid?.() ?? Number(uid))

/** Undefined if `path` is not a directory or `stat` fails. */
export function statDirectory(path: string): BigIntStats | undefined {
  try {
    const stat = statPath(path)
    return stat?.isDirectory() ? stat : undefined
  } catch {
    return undefined
  }
}

export const isDirectory = (path: string): boolean => !!statDirectory(path)
