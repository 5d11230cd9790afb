// The git queries on which a verdict can depend. Each function throws if `git` has no result.
import { dirname, join, resolve } from 'node:path/posix'
import type { FileSystemReader } from '../base/disk.ts'
import { splitGitOutput } from '../base/git.ts'
import type { DestructiveGitEffect, GitReader } from './operations.ts'
import { CURRENT_PLATFORM } from './platform.ts'

const readFields = (git: GitReader, directory: string, args: string[], comparesContent?: boolean): string[] =>
  splitGitOutput(git.read({ directory: CURRENT_PLATFORM.toNative(directory), args, comparesContent }))

/** Maps each tracked file under `pathspecs` to whether it may differ from the index. */
export function listTrackedFiles(git: GitReader, directory: string, pathspecs: string[]): Map<string, boolean> {
  const files = new Map<string, boolean>()
  for (const line of readFields(git, directory, ['ls-files', '-zvcm', '--', ...pathspecs], true)) {
    const path = resolve(directory, line.slice(2))
    // Tags other than `H` mark modified, assume-unchanged and skip-worktree files.
    files.set(path, !!files.get(path) || !line.startsWith('H'))
  }
  return files
}

/** The paths that a git command would discard in the repository at `root`. */
export function listDiscardedPaths(
  git: GitReader,
  { discards, workingDirectory: directory, pathspecs, onlyStaged }: DestructiveGitEffect,
  root: string,
): string[] {
  const listPaths = (args: string[], base = directory, comparesContent?: boolean) =>
    readFields(git, directory, [...args, '--', ...pathspecs], comparesContent).map(path => resolve(base, path))
  if (discards === 'others') return listPaths(['ls-files', '-zo', '--directory'])
  if (discards === 'untracked') return listPaths(['ls-files', '-zo', '--exclude-standard'])
  if (discards === 'ignored') return listPaths(['ls-files', '-zoi', '--exclude-standard', '--directory'])
  return [
    ...(onlyStaged ? [] : listPaths(['ls-files', '-zm'], directory, true)),
    ...(discards === 'uncommitted' ? listPaths(['diff-index', '-z', '--cached', '--name-only', 'HEAD'], root) : []),
  ]
}

/** Ten times faster than `listTrackedFiles` in a large repository. */
export const hasTrackedFiles = (git: GitReader, directory: string, pathspecs: string[]): boolean =>
  readFields(git, directory, ['ls-files', '-z', '--', ...pathspecs]).length > 0

/** The path of the git metadata file `name`, which for a worktree may be in another checkout. */
export const resolveGitPath = (git: GitReader, directory: string, name: string): string =>
  resolve(directory, String(git.read({ directory, args: ['rev-parse', '--git-path', name] })).slice(0, -1))

export function findRepositoryRoot(directory: string, disk: FileSystemReader): string | undefined {
  if (disk.stat(join(directory, '.git'))) return directory
  return dirname(directory) === directory ? undefined : findRepositoryRoot(dirname(directory), disk)
}
