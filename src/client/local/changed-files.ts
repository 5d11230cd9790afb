import { dirname } from 'node:path/posix'
import { getGitDirectory, isSameVersion, type FileChange } from '../../checkpoints/file-version.ts'
import type { RecordedChange } from '../../checkpoints/history.ts'
import type { ChangedFile } from '../../ipc/changes.ts'

/** Merges the changes of each path into one, from its first version to its last, and drops those that cancel out. */
export function mergeChanges<T extends FileChange>(changes: readonly T[]): T[] {
  return [...Map.groupBy(changes, ({ path }) => path).values()].flatMap(group => {
    const merged = { ...(group.at(-1) as T), before: group[0]?.before ?? null }
    return isSameVersion(merged.before, merged.after) ? [] : merged
  })
}

/** Lists `changes` for a user: one entry for each repository, and none for a directory with a listed file in it. */
export function summarizeChanges(
  changes: readonly (FileChange & Partial<RecordedChange>)[],
  lostPaths: readonly string[] = [],
): ChangedFile[] {
  const lost = new Set(lostPaths)
  const parents = new Set(changes.map(({ path }) => (path ? dirname(path) : undefined)))
  const files = new Map<string, ChangedFile>()
  for (const { path, before, after, uncertainty } of mergeChanges(changes)) {
    const { kind, id } = after ?? before ?? {}
    const gitDirectory = getGitDirectory(path)
    const status = !before ? 'created' : after ? 'modified' : 'deleted'
    if (gitDirectory && (gitDirectory !== path || kind === 'directory')) {
      const repositoryStatus = gitDirectory === path ? status : (files.get(gitDirectory)?.status ?? 'modified')
      files.set(gitDirectory, {
        path: gitDirectory,
        type: 'repository',
        status: repositoryStatus,
        isLost: lost.has(gitDirectory) || undefined,
        uncertainty,
      })
    } else if (kind !== 'directory' || status === 'modified' || !parents.has(path || '.')) {
      const type = kind === 'symlink' ? kind : kind === 'directory' || id === 'regenerable' ? 'directory' : 'file'
      const isUnsaved = before?.kind === 'unsaved' || after?.kind === 'unsaved' || undefined
      files.set(path, { path: path || '.', type, status, isLost: lost.has(path) || undefined, isUnsaved, uncertainty })
    }
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1))
}
