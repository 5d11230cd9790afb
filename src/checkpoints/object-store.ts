import { createHash, hash, randomUUID } from 'node:crypto'
import {
  chmodSync,
  constants,
  createReadStream,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs'
import { copyFile, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { decodePath, encodePath } from '../base/file-names.ts'
import { lstatPath } from '../base/file-stats.ts'
import { getErrorCode } from '../base/user-facing-error.ts'
import { createUnsavedVersion, type FileVersion } from './file-version.ts'
import { GitPool } from './git-pool.ts'

/** Larger files are read asynchronously, and copied with a reflink where the file system has them. */
const MAX_SYNC_BYTES = 1024 * 1024
export const MAX_COPIED_FILE_BYTES = 100 * 1024 * 1024
/** An object that no journal refers to is kept this long after its last use, since its record may be on its way. */
export const GRACE_PERIOD_MS = 10 * 60_000
/** A path can turn into a link or a pipe after its `stat`. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
/** With these errors the source file is at fault, not the store. */
const SOURCE_ERROR_CODES = [
  'ENOENT',
  'ENOTDIR',
  'EISDIR',
  'ELOOP',
  'EACCES',
  'EPERM',
  'EBUSY',
  'EAGAIN',
  'EXDEV',
  'EMLINK',
]

const createBlobHash = (size: number) => createHash('sha1').update(`blob ${size}\0`)
const hashContent = (content: Buffer): string => createBlobHash(content.length).update(content).digest('hex')

const readSmallFile = (path: string): Buffer =>
  readFileSync(encodePath(path), { flag: READ_FLAGS as unknown as string })

export async function hashFile(path: string, size: number): Promise<string> {
  if (size <= MAX_SYNC_BYTES) return hashContent(readSmallFile(path))
  const blobHash = createBlobHash(size)
  for await (const chunk of createReadStream(encodePath(path))) blobHash.update(chunk)
  return blobHash.digest('hex')
}

export const getHardLinkId = ({ ino, size, mtimeNs }: BigIntStats): string => `${ino}-${size}-${mtimeNs}`

export const createVersion = (kind: FileVersion['kind'], id: string, stat: BigIntStats): FileVersion => ({
  kind,
  id,
  mode: kind === 'symlink' ? 0 : Number(stat.mode & 0o7777n),
  size: kind === 'directory' ? 0 : Number(stat.size),
})

export const readSymlinkVersion = (path: string, stat: BigIntStats): FileVersion =>
  createVersion('symlink', decodePath(readlinkSync(encodePath(path), 'buffer')), stat)

interface SaveOptions {
  kind: FileVersion['kind']
  gitObjectName?: string
  verify?: boolean
  /** The file is not copied if it cannot be linked. */
  isLinkOnly?: boolean
}

/** The saved files of one workspace. Each appears by an atomic rename, so several processes can write at once. */
export class ObjectStore {
  readonly directory: string
  readonly gitPool: GitPool
  /** The number of bytes that this instance has copied. */
  writtenBytes = 0

  constructor(directory: string) {
    this.directory = directory
    this.gitPool = new GitPool(join(directory, 'git'))
  }

  static forWorkspace(storeRoot: string, workspace: string): ObjectStore {
    return new ObjectStore(join(storeRoot, hash('sha256', encodePath(workspace)).slice(0, 16)))
  }

  getObjectPath({ kind, id }: Pick<FileVersion, 'kind' | 'id'>): string {
    return kind === 'gitObject'
      ? join(this.gitPool.objectDirectory, id)
      : join(this.directory, 'objects', kind === 'hardLink' ? `links/${id}` : `${id.slice(0, 2)}/${id.slice(2)}`)
  }

  /** Whether the store has a file for `version`. If so, that file is kept for the next `GRACE_PERIOD_MS / 2`. */
  retain(version: Pick<FileVersion, 'kind' | 'id' | 'size'>): boolean {
    const path = this.getObjectPath(version)
    const stat = lstatPath(path)
    // Two repositories can compress one git object differently.
    if (!stat || (version.kind === 'gitObject' ? stat.size === 0n : Number(stat.size) !== version.size)) return false
    // This updates only the ctime. The mtime of a hard link is also that of the user's file.
    if (Date.now() - Number(stat.ctimeMs) > GRACE_PERIOD_MS / 2) chmodSync(path, Number(stat.mode))
    return true
  }

  /** With `verify`, an existing copy is replaced if it is damaged. */
  saveContent(content: Buffer, verify = false): string {
    const version = { kind: 'content', id: hashContent(content), size: content.length } as const
    if (this.retain(version) && (!verify || readSmallFile(this.getObjectPath(version)).equals(content)))
      return version.id
    const temporaryPath = this.createTemporaryPath()
    try {
      writeFileSync(temporaryPath, content, { mode: 0o600 })
      this.writtenBytes += content.length
      this.commitObject(temporaryPath, version)
    } finally {
      rmSync(temporaryPath, { force: true })
    }
    return version.id
  }

  /** Saves the regular file at `path` as `kind`. Returns an `unsaved` version if that file cannot be read or linked. */
  async saveFile(
    path: string,
    stat: BigIntStats,
    { kind, gitObjectName = '', verify = false, isLinkOnly = kind === 'hardLink' }: SaveOptions,
  ): Promise<FileVersion> {
    const isSmall = kind === 'content' && stat.size <= MAX_SYNC_BYTES
    const temporaryPath = isSmall ? undefined : this.createTemporaryPath()
    try {
      if (!temporaryPath) {
        const content = readSmallFile(path)
        return { ...createVersion(kind, this.saveContent(content, verify), stat), size: content.length }
      }
      const version = createVersion(kind, kind === 'hardLink' ? getHardLinkId(stat) : gitObjectName, stat)
      if (kind !== 'content' && this.retain(version)) return version
      if (isLinkOnly) linkSync(encodePath(path), temporaryPath)
      else if (kind === 'content' || !tryLink(path, temporaryPath)) {
        await copyFile(encodePath(path), temporaryPath, constants.COPYFILE_FICLONE)
        chmodSync(temporaryPath, 0o600)
        version.size = Number(lstatPath(temporaryPath)?.size)
        this.writtenBytes += version.size
      }
      if (kind === 'content') version.id = await hashFile(temporaryPath, version.size)
      this.commitObject(temporaryPath, version)
      return version
    } catch (error) {
      const isStoreError = (error as NodeJS.ErrnoException).path?.includes(this.directory)
      if (isStoreError || !SOURCE_ERROR_CODES.includes(getErrorCode(error) ?? '')) throw error
      return createUnsavedVersion(isLinkOnly ? 'too-large' : 'unreadable')
    } finally {
      if (temporaryPath) rmSync(temporaryPath, { force: true })
    }
  }

  /** Yields each of `versions` with its verified content, or with undefined if that is missing or damaged. */
  async *readContents<T extends Pick<FileVersion, 'id' | 'size'>>(
    versions: readonly T[],
  ): AsyncGenerator<[T, Buffer | undefined]> {
    const withoutCopy: T[] = []
    for (const version of versions) {
      const content = await readFile(this.getObjectPath({ ...version, kind: 'content' })).catch(() => undefined)
      if (content && hashContent(content) === version.id) yield [version, content]
      else withoutCopy.push(version)
    }
    for await (const [version, content] of this.gitPool.readBlobs(withoutCopy))
      yield [version, content && hashContent(content) === version.id ? content : undefined]
  }

  async readContent(version: Pick<FileVersion, 'id' | 'size'>): Promise<Buffer | undefined> {
    return (await Array.fromAsync(this.readContents([version])))[0]?.[1]
  }

  /** Whether the file at `path` differs from the saved git object `name`, as after `sed -i` on every file. */
  async differsFromGitObject(path: string, stat: BigIntStats, name: string): Promise<boolean> {
    const savedPath = this.getObjectPath({ kind: 'gitObject', id: name })
    const saved = lstatPath(savedPath)
    if (!saved || (saved.ino === stat.ino && saved.dev === stat.dev)) return false
    if (saved.size !== stat.size || stat.size > MAX_COPIED_FILE_BYTES) return saved.size !== stat.size
    const [id, savedId] = await Promise.all(
      [path, savedPath].map(each => hashFile(each, Number(stat.size)).catch(() => undefined)),
    )
    return id !== savedId
  }

  /** A hard link preserves a file from deletion, but changes with it if it is overwritten in place. */
  isLinkIntact(version: FileVersion): boolean {
    const stat = lstatPath(this.getObjectPath(version))
    return !!stat && (version.kind === 'gitObject' ? stat.size > 0n : getHardLinkId(stat) === version.id)
  }

  private createTemporaryPath(): string {
    const directory = join(this.directory, 'objects')
    if (!existsSync(directory)) mkdirSync(directory, { recursive: true, mode: 0o700 })
    return join(directory, `${randomUUID()}.tmp`)
  }

  private commitObject(temporaryPath: string, version: Pick<FileVersion, 'kind' | 'id'>): void {
    const path = this.getObjectPath(version)
    mkdirSync(dirname(path), { recursive: true })
    renameSync(temporaryPath, path)
  }
}

/** Returns false where the file system has no hard links, or the paths are on two of them. */
export function tryLink(source: string, target: string): boolean {
  try {
    linkSync(encodePath(source), encodePath(target))
    return true
  } catch {
    return false
  }
}
