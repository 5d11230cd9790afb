import { statfsSync, type BigIntStats } from 'node:fs'
import { resolve, sep } from 'node:path'
import { flushWatchEvents, getWatchOverflowCount, watchDirectory } from '../base/directory-watch.ts'
import { encodePath, readDirectoryEntries } from '../base/file-names.ts'
import { lstatPath } from '../base/file-stats.ts'
import { isRegenerableDirectory } from '../base/generated-directories.ts'
import { forEachInSlices } from '../base/time-slice.ts'
import { UserFacingError } from '../base/user-facing-error.ts'
import { getGitDirectory } from './file-version.ts'

export const MAX_SCANNED_PATHS = 500_000
export const TEMPORARY_SUFFIX = '.dsh-guard-undo'
const CLOCK_TOLERANCE_MS = 20

/** Locks and partial objects of a git command that is running, and the temporary files of a restore. */
const TRANSIENT_PATH = /\.git\/(?:.*\.lock|(?:.*\/)?objects\/.*\/\.?tmp[_-][^/]*)$|\.dsh-guard-undo$/

/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs. On others, inotify misses other machines' writes. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x1021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e]

/** A path that may differ from when it was last reported. `stat` is undefined if it no longer exists. */
export interface ScannedPath {
  path: string
  stat?: BigIntStats
  /** Why the files of this directory are not scanned. */
  skipCause?: 'regenerable' | 'unreadable'
  /** It existed before the previous scan, at a path that was not scanned. So no checkpoint has its origin. */
  isMovedIn?: boolean
}

interface ScannedNode {
  fingerprint: string
  /** Its timestamps are so recent that a further write may not change them. */
  isRacy?: boolean
  /** The names in a directory that is scanned. */
  children?: Set<string>
  stopWatch?: () => void
}

/** `join` makes one flat string. A template would keep a rope of its parts in memory for every file. */
export const getFingerprint = (stat: BigIntStats): string =>
  [stat.ino, stat.mode, stat.size, stat.mtimeNs, stat.ctimeNs].join(' ')

/** Timestamps come from a clock that ticks every few milliseconds, or on some file systems every two seconds. */
const isRacy = ({ ctimeMs, ctimeNs }: BigIntStats): boolean =>
  Date.now() - Number(ctimeMs) < (ctimeNs % 10_000_000n === 0n ? 2000 : CLOCK_TOLERANCE_MS)

/** Whether the file was created before `time`, and has no other name. False if the file system does not tell. */
export const wasCreatedBefore = (stat: BigIntStats, time: number): boolean =>
  stat.birthtimeMs > 0n && stat.birthtimeMs < time - CLOCK_TOLERANCE_MS && (stat.isDirectory() || stat.nlink === 1n)

const joinRelative = (directory: string, name: string): string => (directory ? `${directory}/${name}` : name)

/** Finds the paths of a workspace that have changed. With watches, that costs in proportion to the changes. */
export class TreeScanner {
  /** Directories that are scanned even if they are regenerable. */
  readonly keptDirectories = new Set<string>()
  private readonly workspace: string
  private readonly roots: readonly string[]
  private readonly excludedPath: string | undefined
  private readonly nodes = new Map<string, ScannedNode>()
  private readonly localDevices = new Set<bigint>()
  /** Files with several hard links. A write through one raises no event for the others. */
  private readonly linkedPaths = new Set<string>()
  /** The inodes of the paths that the running scan has found removed or changed. */
  private readonly removedInodes = new Set<string | undefined>()
  private previousScanTime = 0
  private readonly dirtyPaths = new Set<string>()
  private isWatching: boolean
  private isClosed = false
  private overflowCount = getWatchOverflowCount()

  /** `roots` and `excludedPath` are relative to `workspace`, which is the root `''`. */
  constructor(workspace: string, roots: readonly string[], excludedPath: string | undefined, shouldWatch: boolean) {
    this.workspace = workspace
    this.roots = roots
    this.excludedPath = excludedPath
    this.isWatching = shouldWatch
  }

  resolvePath(path: string): string {
    return sep === '/' && path && !path.startsWith('../') ? `${this.workspace}/${path}` : resolve(this.workspace, path)
  }

  /** Whether the file at `path` had this `stat` in the last scan. */
  isUnchanged(path: string, stat: BigIntStats): boolean {
    return this.nodes.get(path)?.fingerprint === getFingerprint(stat)
  }

  /** Whether the file at `path` can change again without getting a new fingerprint. */
  isRacy(path: string): boolean {
    return !!this.nodes.get(path)?.isRacy
  }

  /** Reports the changes since the last scan. `suspectPaths` are checked even without an event. */
  async scan(suspectPaths: Iterable<string> = []): Promise<ScannedPath[]> {
    const scanTime = Date.now()
    if (this.isWatching) await flushWatchEvents()
    const isComplete = this.isWatching && this.overflowCount === getWatchOverflowCount()
    // A full scan takes names only from listings, since `lstat` can find a file by a name that differs in case.
    const queue = new Set(isComplete ? [...this.dirtyPaths, ...suspectPaths, ...this.linkedPaths] : [])
    this.dirtyPaths.clear()
    this.overflowCount = getWatchOverflowCount()
    // No watch reports that a root was replaced, or got another mode.
    for (const root of this.roots)
      if (!isComplete || this.nodes.get(root)?.fingerprint !== getDirectoryIdentity(this.statPath(root)))
        queue.add(root)
    const results = new Map<string, ScannedPath>()
    // Parents come first, since a path counts only while its parent is a scanned directory.
    const pending = new Set([...queue].sort((a, b) => a.length - b.length))
    await forEachInSlices(pending, path => {
      if (this.isClosed) throw new Error('The scanner was closed.')
      pending.delete(path)
      for (const child of this.scanPath(path, results)) pending.add(child)
      if (this.nodes.size + pending.size > MAX_SCANNED_PATHS)
        throw new UserFacingError('checkpoint.tooManyFiles', { max: MAX_SCANNED_PATHS })
    })
    for (const result of results.values())
      if (result.stat && wasCreatedBefore(result.stat, this.previousScanTime))
        result.isMovedIn = !this.removedInodes.has(String(result.stat.ino))
    this.removedInodes.clear()
    this.previousScanTime = scanTime
    return [...results.values()]
  }

  close(): void {
    this.isClosed = true
    this.stopWatches()
  }

  private stopWatches(): void {
    this.isWatching = false
    for (const node of this.nodes.values()) node.stopWatch = void node.stopWatch?.()
  }

  private statPath(path: string): BigIntStats | undefined {
    try {
      return lstatPath(this.resolvePath(path))
    } catch {
      return undefined
    }
  }

  /** Returns the paths to scan next. */
  private scanPath(path: string, results: Map<string, ScannedPath>): string[] {
    const separatorIndex = path.lastIndexOf('/')
    const name = path.slice(separatorIndex + 1)
    const isRoot = this.roots.includes(path)
    const siblings = isRoot ? new Set<string>() : this.nodes.get(path.slice(0, Math.max(0, separatorIndex)))?.children
    if (!siblings || path === this.excludedPath || TRANSIENT_PATH.test(path)) return []
    // A worktree can lie inside its bare repository.
    if (path.startsWith('../') && this.resolvePath(path) === this.workspace) return []
    const stat = this.statPath(path)
    const node = this.nodes.get(path)
    if (!stat?.isDirectory()) {
      const isFile = stat?.isFile() || stat?.isSymbolicLink()
      if (stat && node && !node.isRacy && node.fingerprint === getFingerprint(stat)) return []
      this.removeNode(path, results)
      siblings[isFile ? 'add' : 'delete'](name)
      if (!stat || !isFile) return []
      this.nodes.set(path, { fingerprint: getFingerprint(stat), isRacy: isRacy(stat) })
      if (stat.nlink > 1n && !getGitDirectory(path)) this.linkedPaths.add(path)
      results.set(path, { path, stat })
      return []
    }

    siblings.add(name)
    // The watch starts before the listing, so that no change falls between them.
    const stopWatch = this.startWatch(path, stat)
    const names = this.listNames(path)
    const hasSibling = (sibling: string) => !!this.statPath(joinRelative(path, `../${sibling}`))
    const isSkipped =
      !isRoot &&
      !node?.children &&
      !this.keptDirectories.has(path) &&
      !getGitDirectory(path) &&
      isRegenerableDirectory(name, child => !!names?.includes(child), hasSibling)
    const fingerprint = getDirectoryIdentity(stat)
    if (!names || isSkipped) {
      stopWatch?.()
      this.removeNode(path, results)
      this.nodes.set(path, { fingerprint })
      results.set(path, { path, stat, skipCause: names ? 'regenerable' : 'unreadable' })
      return []
    }
    node?.stopWatch?.()
    const children = new Set(names)
    // Only the listing shows that a name is gone where the file system ignores case.
    for (const child of node?.children?.difference(children) ?? []) this.removeNode(joinRelative(path, child), results)
    this.removedInodes.add(node && getInode(node))
    this.nodes.set(path, { fingerprint, children, stopWatch })
    results.set(path, { path, stat })
    return names.map(child => joinRelative(path, child))
  }

  private listNames(path: string): string[] | undefined {
    try {
      return readDirectoryEntries(this.resolvePath(path)).map(({ name }) => name)
    } catch {
      return undefined
    }
  }

  /** If one readable directory cannot be watched, every later scan reads the whole tree. */
  private startWatch(path: string, { dev }: BigIntStats): (() => void) | undefined {
    if (!this.isWatching) return undefined
    const absolutePath = this.resolvePath(path)
    const stopWatch = watchDirectory(absolutePath, (_, name) =>
      this.dirtyPaths.add(name ? joinRelative(path, name) : path),
    )
    if (stopWatch && (this.localDevices.has(dev) || isOnLocalFileSystem(absolutePath))) {
      this.localDevices.add(dev)
      return stopWatch
    }
    stopWatch?.()
    if (this.listNames(path)) this.stopWatches()
    return undefined
  }

  private removeNode(path: string, results: Map<string, ScannedPath>): void {
    const node = this.nodes.get(path)
    if (!node) return
    this.nodes.delete(path)
    this.linkedPaths.delete(path)
    this.removedInodes.add(getInode(node))
    node.stopWatch?.()
    results.set(path, { path })
    for (const child of node.children ?? []) this.removeNode(joinRelative(path, child), results)
  }
}

const getDirectoryIdentity = (stat: BigIntStats | undefined): string =>
  `${stat?.ino} ${stat?.mode} ${stat?.birthtimeNs}`

const getInode = ({ fingerprint }: ScannedNode): string => fingerprint.slice(0, fingerprint.indexOf(' '))

function isOnLocalFileSystem(path: string): boolean {
  try {
    return LOCAL_FILE_SYSTEMS.includes(statfsSync(encodePath(path)).type >>> 0)
  } catch {
    return false
  }
}
