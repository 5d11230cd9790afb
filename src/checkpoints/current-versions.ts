import { resolve } from 'node:path'
import { basename, dirname } from 'node:path/posix'
import { readDirectoryEntries } from '../base/file-names.ts'
import { lstatPath } from '../base/file-stats.ts'
import { createUnsavedVersion, getGitObjectName, type FileChange, type FileVersion } from './file-version.ts'
import {
  createVersion,
  getHardLinkId,
  hashFile,
  MAX_COPIED_FILE_BYTES,
  readSymlinkVersion,
  type ObjectStore,
} from './object-store.ts'

/** Reads the version that each path of a workspace has now, once. Nothing is saved. */
export class CurrentVersions {
  readonly versions = new Map<string, FileVersion | null>()
  private readonly store: ObjectStore
  private readonly workspace: string
  private readonly entriesByDirectory = new Map<string, Map<string, { isDirectory(): boolean }>>()

  constructor(store: ObjectStore, workspace: string) {
    this.store = store
    this.workspace = workspace
  }

  /** The version of `path`, which is a `hardLink` if one of `changes` has it as such. */
  async getVersion(path: string, changes: readonly FileChange[]): Promise<FileVersion | null> {
    if (!this.versions.has(path))
      this.versions.set(path, await this.identifyFile(path, changes).catch(() => createUnsavedVersion('unreadable')))
    return this.versions.get(path) ?? null
  }

  /** Every path below `directory`, except directories. Throws if one cannot be read. */
  listFiles(directory: string): string[] {
    return [...this.listEntries(directory)].flatMap(([name, entry]) =>
      entry.isDirectory() ? this.listFiles(`${directory}/${name}`) : `${directory}/${name}`,
    )
  }

  /** Unlike `lstat`, this follows no symbolic link in a parent, and matches no name that differs in case. */
  private findEntry(path: string): { isDirectory(): boolean } | undefined {
    const isRoot = path === '' || dirname(path) === path || basename(path) === '..'
    return isRoot ? lstatPath(resolve(this.workspace, path)) : this.listEntries(dirname(path)).get(basename(path))
  }

  private listEntries(directory: string): Map<string, { isDirectory(): boolean }> {
    let entries = this.entriesByDirectory.get(directory)
    if (entries) return entries
    const list = this.findEntry(directory)?.isDirectory()
      ? readDirectoryEntries(resolve(this.workspace, directory))
      : []
    entries = new Map(list.map(entry => [entry.name, entry]))
    this.entriesByDirectory.set(directory, entries)
    return entries
  }

  private async identifyFile(path: string, changes: readonly FileChange[]): Promise<FileVersion | null> {
    const absolutePath = resolve(this.workspace, path)
    const stat = this.findEntry(path) && lstatPath(absolutePath)
    if (!stat) return null
    if (stat.isSymbolicLink()) return readSymlinkVersion(absolutePath, stat)
    if (stat.isDirectory()) return createVersion('directory', '', stat)
    if (!stat.isFile()) return createUnsavedVersion('special')
    const gitObjectName = getGitObjectName(path)
    const isRewritten = changes.some(({ after }) => after && after.kind !== 'gitObject')
    if (gitObjectName && !(isRewritten && (await this.store.differsFromGitObject(absolutePath, stat, gitObjectName))))
      return createVersion('gitObject', gitObjectName, stat)
    const linkId = getHardLinkId(stat)
    if (
      stat.size > MAX_COPIED_FILE_BYTES ||
      changes.some(({ before, after }) => before?.id === linkId || after?.id === linkId)
    )
      return createVersion('hardLink', linkId, stat)
    return createVersion('content', await hashFile(absolutePath, Number(stat.size)), stat)
  }
}
