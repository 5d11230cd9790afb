import { join } from 'node:path'
import { flushWatchEvents, getWatchOverflowCount, watchDirectory } from '../../base/directory-watch.ts'
import { readDirectoryEntries } from '../../base/file-names.ts'
import { statPath } from '../../base/file-stats.ts'
import { forEachInSlices } from '../../base/time-slice.ts'

/** An index that reaches this many directories is incomplete. */
export const MAX_INDEXED_DIRECTORIES = 100_000

/** Dependencies, build output and git metadata are large, and any keys in them are test fixtures. */
const SKIPPED_DIRECTORIES = ['node_modules', '.git']
const SKIP_MARKER_FILES = ['pyvenv.cfg', 'CACHEDIR.TAG', 'conda-meta']

/** A directory modified this recently may change again without a new ctime. */
const CTIME_GRANULARITY_MS = 2000

interface IndexedDirectory {
  /** The number of levels below this directory that are indexed. */
  depth: number
  names: string[]
  subdirectories: string[]
  matchCache: WeakMap<object, string[]>
  stopWatch?: () => void
  /** Inode and ctime at the last read, to detect changes without a watcher. */
  fingerprint?: string
}

function getDirectoryFingerprint(path: string): string | undefined {
  const { ino, ctimeMs } = statPath(path) ?? {}
  return Date.now() - Number(ctimeMs) < CTIME_GRANULARITY_MS ? undefined : `${ino} ${ctimeMs}`
}

/** Indexes the file names in a directory tree. After the first scan, only changed directories are read again. */
export class FileIndex {
  private readonly root: string
  private readonly directories = new Map<string, IndexedDirectory>()
  private readonly stalePaths = new Set<string>()
  private readonly unwatchedPaths = new Set<string>()
  private resultCache = new WeakMap<object, string[]>()
  private readonly shouldWatch: boolean
  private overflowCount = getWatchOverflowCount()
  private pendingUpdate: Promise<void> = Promise.resolve()

  /** A finite `depth` also excludes hidden directories. */
  constructor(root: string, depth: number, shouldWatch: boolean) {
    this.root = root
    this.shouldWatch = shouldWatch
    this.addDirectory(root, depth)
  }

  get isComplete(): boolean {
    return this.directories.size < MAX_INDEXED_DIRECTORIES
  }

  /** Resolves once the index reflects every change made before this call. */
  update(): Promise<void> {
    return (this.pendingUpdate = this.pendingUpdate.then(() => this.refreshStaleDirectories()))
  }

  /** Returns the paths whose base name satisfies `predicate`. Results are cached weakly per `predicate`. */
  find(predicate: (name: string) => boolean): string[] {
    const paths =
      this.resultCache.get(predicate) ??
      [...this.directories].flatMap(([path, { names, matchCache }]) => {
        const matches = matchCache.get(predicate) ?? names.filter(predicate).map(name => join(path, name))
        matchCache.set(predicate, matches)
        return matches
      })
    this.resultCache.set(predicate, paths)
    return paths
  }

  close(): void {
    for (const path of this.directories.keys()) this.removeDirectory(path)
  }

  private async refreshStaleDirectories(): Promise<void> {
    await flushWatchEvents()
    if (this.overflowCount !== getWatchOverflowCount())
      for (const path of this.directories.keys()) this.stalePaths.add(path)
    this.overflowCount = getWatchOverflowCount()
    for (const path of this.unwatchedPaths) if (this.hasChanged(path)) this.stalePaths.add(path)
    // Paths that are added meanwhile are visited too, so this needs a bound in case a directory changes constantly.
    await forEachInSlices(this.stalePaths.values().take(MAX_INDEXED_DIRECTORIES * 2), path => this.readDirectory(path))
  }

  private hasChanged(path: string): boolean {
    try {
      const { fingerprint } = this.directories.get(path) ?? {}
      return fingerprint === undefined || fingerprint !== getDirectoryFingerprint(path)
    } catch {
      return true
    }
  }

  private addDirectory(path: string, depth: number): void {
    if (this.directories.has(path) || !this.isComplete) return
    this.directories.set(path, { depth, names: [], subdirectories: [], matchCache: new WeakMap() })
    this.stalePaths.add(path)
  }

  private removeDirectory(path: string): void {
    const directory = this.directories.get(path)
    if (!directory) return
    directory.stopWatch?.()
    for (const set of [this.directories, this.stalePaths, this.unwatchedPaths]) set.delete(path)
    directory.subdirectories.forEach(each => this.removeDirectory(each))
  }

  private readDirectory(path: string): void {
    const directory = this.directories.get(path) as IndexedDirectory
    this.stalePaths.delete(path)
    // A watch follows a renamed directory, and `path` may now refer to another one.
    directory.stopWatch?.()
    directory.stopWatch = this.shouldWatch
      ? watchDirectory(path, (event, name) => this.handleWatchEvent(path, event, name))
      : undefined
    // Without a watch, each update compares the directory's fingerprint.
    this.unwatchedPaths[directory.stopWatch ? 'delete' : 'add'](path)
    let entries: ReturnType<typeof readDirectoryEntries> = []
    try {
      directory.fingerprint = getDirectoryFingerprint(path)
      entries = readDirectoryEntries(path)
    } catch {
      // The directory was removed or is unreadable, in which case commands cannot read it either.
    }
    const names = entries.map(entry => entry.name)
    const isSkipped = path !== this.root && SKIP_MARKER_FILES.some(marker => names.includes(marker))
    const isIndexed = (name: string) =>
      !SKIPPED_DIRECTORIES.includes(name) &&
      (directory.depth === Infinity || (directory.depth > 0 && !name.startsWith('.')))
    const subdirectories = new Set(
      isSkipped
        ? []
        : entries.filter(entry => entry.isDirectory() && isIndexed(entry.name)).map(({ name }) => join(path, name)),
    )
    for (const previous of directory.subdirectories) if (!subdirectories.has(previous)) this.removeDirectory(previous)
    for (const each of subdirectories) this.addDirectory(each, directory.depth - 1)
    Object.assign(directory, {
      names: isSkipped ? [] : names,
      subdirectories: [...subdirectories],
      matchCache: new WeakMap(),
    } satisfies Partial<IndexedDirectory>)
    this.resultCache = new WeakMap()
  }

  private handleWatchEvent(path: string, event: string, name: string): void {
    if (event !== 'rename' || !this.directories.has(path)) return
    this.stalePaths.add(path)
    this.removeDirectory(join(path, name || '\0'))
  }
}
