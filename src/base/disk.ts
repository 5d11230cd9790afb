import { readFileSync, type BigIntStats } from 'node:fs'
import { join } from 'node:path'
import { readDirectoryEntries, encodePath } from './file-names.ts'
import { isDirectory, lstatPath } from './file-stats.ts'
import { isCaseInsensitiveDirectory } from './letter-case.ts'
import { resolveCanonicalPath, resolveLinkTarget } from './links.ts'

/** What the analysis of a call needs to know about files. */
export interface FileSystemReader {
  /** Resolves symlinks in `path`, or in its nearest existing ancestor. */
  real(path: string): string
  isDirectory(path: string): boolean
  /** Does not follow symlinks. Undefined on any error. */
  stat(path: string): BigIntStats | undefined
  /** Sorted. Empty on any error. */
  listNames(directory: string): string[]
  /** Yields relative paths breadth-first, without following symlinks. */
  walkDirectory(directory: string): Iterable<string>
  /** Undefined if case sensitivity cannot be determined from `directory`. */
  ignoresCase(directory: string): boolean | undefined
  /** The text of a plain file of at most a few megabytes. */
  readText(path: string): string | undefined
}

const MAX_TEXT_BYTES = 4 * 1024 * 1024

function tryOrUndefined<T>(operation: () => T): T | undefined {
  try {
    return operation()
  } catch {
    return undefined
  }
}

export const nodeFileSystem: FileSystemReader = {
  real: path => (path.includes('~') ? resolveCanonicalPath(path) : resolveLinkTarget(path)),
  isDirectory,
  ignoresCase: isCaseInsensitiveDirectory,
  stat: path => tryOrUndefined(() => lstatPath(path)),
  listNames: directory =>
    tryOrUndefined(() =>
      readDirectoryEntries(directory)
        .map(({ name }) => name)
        .sort(),
    ) ?? [],
  *walkDirectory(directory) {
    const pending = ['']
    for (const relativePath of pending) {
      for (const entry of tryOrUndefined(() => readDirectoryEntries(join(directory, relativePath))) ?? []) {
        const next = join(relativePath, entry.name)
        if (entry.isDirectory()) pending.push(next)
        yield next
      }
    }
  },
  readText(path) {
    const stat = nodeFileSystem.stat(path)
    return stat?.isFile() && stat.size <= MAX_TEXT_BYTES
      ? tryOrUndefined(() => readFileSync(encodePath(path), 'utf8'))
      : undefined
  },
}
