import type { BigIntStats } from 'node:fs'
import { relative, sep } from 'node:path'
import { dirname } from 'node:path/posix'
import { promisify } from 'node:util'
import { gunzip, gzip } from 'node:zlib'
import { forEachInSlices } from '../base/time-slice.ts'
import {
  createUnsavedVersion,
  getGitDirectory,
  getGitObjectName,
  isSameVersion,
  type FileChange,
  type FileVersion,
} from './file-version.ts'
import {
  createVersion,
  getHardLinkId,
  MAX_COPIED_FILE_BYTES,
  readSymlinkVersion,
  type ObjectStore,
} from './object-store.ts'
import { findExternalGitDirectory, listTrackedBlobs } from './tracked-files.ts'
import { getFingerprint, TreeScanner, type ScannedPath } from './tree-scanner.ts'

/** A write through `mmap` raises no event, so each update also checks this many of the copied files, in rotation. */
const RECHECKED_FILE_COUNT = 250

/** Every path of a workspace. A copied file has a fingerprint, so that the next host need not hash it again. */
export type Baseline = [path: string, version: FileVersion, fingerprint?: string][]

export interface ManifestOptions {
  /** A real path. */
  workspace: string
  /** A directory that is never saved, since it holds the store. */
  excludedDirectory: string
  /** One update copies at most this many bytes, smallest files first, and makes hard links of the rest. */
  maxCopiedBytes: number
  shouldWatch: boolean
}

export async function readBaseline(store: ObjectStore, id: string | undefined): Promise<Baseline | undefined> {
  const content = id && (await store.readContent({ id, size: 0 }))
  return content ? JSON.parse(String(await promisify(gunzip)(content))) : undefined
}

/** The current version of every path in a workspace. Each version is in the store, unless its kind is `unsaved`. */
export class Manifest {
  readonly versions = new Map<string, FileVersion>()
  readonly scanner: TreeScanner
  private readonly store: ObjectStore
  private readonly options: ManifestOptions
  /** Maps each copied file of the working tree to its fingerprint, least recently checked first. */
  private readonly copiedFiles = new Map<string, string>()

  private constructor(store: ObjectStore, options: ManifestOptions, externalGitDirectory: string | undefined) {
    const { workspace, excludedDirectory, shouldWatch } = options
    const roots = externalGitDirectory ? ['', externalGitDirectory] : ['']
    this.store = store
    this.options = options
    this.scanner = new TreeScanner(
      workspace,
      roots,
      relative(workspace, excludedDirectory).replaceAll(sep, '/'),
      shouldWatch,
    )
  }

  /** Saves the whole workspace. Files that are unchanged since `previous` are not read again. */
  static async create(store: ObjectStore, options: ManifestOptions, previous: Baseline = []): Promise<Manifest> {
    const manifest = new Manifest(store, options, await findExternalGitDirectory(options.workspace))
    try {
      await manifest.saveWorkspace(previous)
      return manifest
    } catch (error) {
      manifest.scanner.close()
      throw error
    }
  }

  /** Saves what has changed since the last update, and returns those changes. */
  async update(): Promise<FileChange[]> {
    const recheckedFiles = this.copiedFiles.entries().take(RECHECKED_FILE_COUNT).toArray()
    for (const [path, fingerprint] of recheckedFiles)
      if (this.copiedFiles.delete(path)) this.copiedFiles.set(path, fingerprint)
    return this.savePaths(await this.scanner.scan(recheckedFiles.map(([path]) => path)))
  }

  /** The version of `path`, if the file with `stat` is still the one that was saved. Git objects never change. */
  getVersionIfUnchanged(path: string, stat: BigIntStats): FileVersion | undefined {
    const version = this.versions.get(path)
    return version?.kind === 'gitObject' || this.scanner.isUnchanged(path, stat) ? version : undefined
  }

  /** Returns the id of the saved `Baseline`. */
  async saveBaseline(): Promise<string> {
    const lines: string[] = []
    await forEachInSlices(this.versions, ([path, version]) => {
      lines.push(JSON.stringify([path, version, this.copiedFiles.get(path) ?? '']))
    })
    return this.store.saveContent(await promisify(gzip)(`[${lines.join(',')}]`, { level: 1 }))
  }

  private async saveWorkspace(previous: Baseline): Promise<void> {
    const { scanner, store, versions } = this
    // The scan precedes git's verdict, so a file that changes in between has a new fingerprint at the next update.
    const scanned = await scanner.scan()
    const checkouts = scanned.flatMap(({ path }) =>
      path.endsWith('/.git') && !path.startsWith('../') ? dirname(path) : [],
    )
    const [blobs] = await Promise.all([
      listTrackedBlobs(this.options.workspace, ['', ...checkouts]),
      this.savePaths(scanned.filter(({ path }) => getGitObjectName(path))),
    ])
    const blobSizes = await store.gitPool.getBlobSizes([...new Set(blobs.values())].filter(id => id !== undefined))
    const cachedEntries = new Map(previous.flatMap(entry => (entry[2] ? [[entry[0], entry] as const] : [])))
    await forEachInSlices(scanned, ({ path, stat }) => {
      if (!stat?.isFile()) return
      const id = blobs.get(path)
      const [, cachedVersion, fingerprint] = cachedEntries.get(path) ?? []
      // Line-end conversion changes the size, so a file of its blob's size has its blob's bytes.
      if (id && blobSizes.get(id) === Number(stat.size) && stat.size <= MAX_COPIED_FILE_BYTES)
        versions.set(path, createVersion('content', id, stat))
      else if (cachedVersion && fingerprint === getFingerprint(stat) && store.retain(cachedVersion)) {
        versions.set(path, cachedVersion)
        this.copiedFiles.set(path, fingerprint)
      }
    })
    await this.savePaths(scanned.filter(({ path }) => !versions.has(path)))

    // A directory with tracked files is not regenerable, whatever its name.
    const trackedDirectories = scanner.keptDirectories
    for (let path of blobs.keys())
      while ((path = dirname(path)) !== '.' && !trackedDirectories.has(path)) trackedDirectories.add(path)
    const wronglySkipped = scanned.flatMap(({ path, skipCause }) =>
      skipCause && trackedDirectories.has(path) ? path : [],
    )
    await this.savePaths(await scanner.scan(wronglySkipped))
  }

  private async savePaths(scanned: ScannedPath[]): Promise<FileChange[]> {
    const changes: FileChange[] = []
    const byteLimit = this.store.writtenBytes + this.options.maxCopiedBytes
    scanned.sort((a, b) => Number(a.stat?.size ?? 0) - Number(b.stat?.size ?? 0))
    await forEachInSlices(scanned, async ({ path, stat, skipCause, isMovedIn }) => {
      const before = this.versions.get(path) ?? (isMovedIn ? createUnsavedVersion('moved-in') : null)
      const after = skipCause
        ? createUnsavedVersion(skipCause)
        : stat
          ? await this.savePath(path, stat, byteLimit)
          : null
      if (after) this.versions.set(path, after)
      else this.versions.delete(path)
      if (stat && after?.kind === 'content' && !getGitDirectory(path))
        this.copiedFiles.set(path, this.scanner.isRacy(path) ? 'racy' : getFingerprint(stat))
      else this.copiedFiles.delete(path)
      if (!isSameVersion(before, after)) changes.push({ path, before, after })
    })
    return changes.sort((a, b) => (a.path < b.path ? -1 : 1))
  }

  private async savePath(path: string, stat: BigIntStats, byteLimit: number): Promise<FileVersion> {
    const { store } = this
    const absolutePath = this.scanner.resolvePath(path)
    if (stat.isDirectory()) return createVersion('directory', '', stat)
    if (stat.isSymbolicLink())
      return Promise.try(readSymlinkVersion, absolutePath, stat).catch(() => createUnsavedVersion('unreadable'))
    const gitObjectName = getGitObjectName(path)
    const isGitObject =
      gitObjectName &&
      !(this.versions.has(path) && (await store.differsFromGitObject(absolutePath, stat, gitObjectName)))
    // A file that is linked stays so while it is unchanged, or it would seem to have a new version.
    const isWithinLimit =
      store.writtenBytes + Number(stat.size) <= byteLimit && this.versions.get(path)?.id !== getHardLinkId(stat)
    const kind = isGitObject
      ? 'gitObject'
      : isWithinLimit && stat.size <= MAX_COPIED_FILE_BYTES
        ? 'content'
        : 'hardLink'
    return store.saveFile(absolutePath, stat, {
      kind,
      gitObjectName,
      isLinkOnly: kind === 'hardLink' || !isWithinLimit,
    })
  }
}
