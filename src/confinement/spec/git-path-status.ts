// The git status of restricted paths. A masked file that is tracked, or not ignored, would break `git add -A`.
import { dirname, join, relative } from 'node:path'
import type { FileSystemReader } from '../../base/disk.ts'
import { GitSnapshot } from '../../base/git.ts'
import { containsPath } from '../../base/paths.ts'
import { escapeGlob } from '../../base/wildcard.ts'
import {
  resolveGitPath,
  findRepositoryRoot,
  listTrackedFiles,
  hasTrackedFiles,
  listDiscardedPaths,
} from '../../calls/git-state.ts'
import type { ExecutionContext } from '../../calls/operations.ts'
import type { ProcessRestrictions } from '../backend/restrictions.ts'

export interface GitPathStatus {
  /** Tracked and unmodified, so `git show` could print them anyway. */
  unmodifiedPaths: ReadonlySet<string>
  /** Returns `info/exclude`, extended with the `restrictedPaths` that git would otherwise try to add. */
  buildExcludeOverride(restrictedPaths: readonly string[]): ProcessRestrictions['replacedFiles']
}

const EMPTY_STATUS: GitPathStatus = { unmodifiedPaths: new Set(), buildExcludeOverride: () => [] }

function queryGit(git: GitSnapshot, root: string, paths: readonly string[], disk: FileSystemReader): GitPathStatus {
  const pathspecs = paths.map(path => `:(literal)${relative(root, path)}`)
  const listUntrackedFiles = (discards: 'others' | 'untracked') =>
    listDiscardedPaths(git, { discards, workingDirectory: root, pathspecs }, root)
  const tracked = hasTrackedFiles(git, root, pathspecs) ? [...listTrackedFiles(git, root, pathspecs)] : []
  const untrackedIncludingIgnored = tracked.length > 0 ? listUntrackedFiles('others') : []
  const untrackedNotIgnored = listUntrackedFiles('untracked')
  const isTrackedAndUnmodified = (path: string) => {
    const trackedEntries = tracked.filter(([file]) => containsPath(path, file))
    return (
      trackedEntries.length > 0 &&
      !trackedEntries.some(([, isChanged]) => isChanged) &&
      !untrackedIncludingIgnored.some(file => containsPath(path, file))
    )
  }
  const excludePath = untrackedNotIgnored.length > 0 ? disk.real(resolveGitPath(git, root, 'info/exclude')) : undefined
  return {
    unmodifiedPaths: new Set(paths.filter(isTrackedAndUnmodified)),
    buildExcludeOverride(restrictedPaths) {
      const lines = restrictedPaths
        .filter(path => untrackedNotIgnored.some(file => containsPath(path, file)))
        .map(path => `/${escapeGlob(relative(root, path)).replace(/\\[\n\r]/g, '?')}\n`)
      return excludePath && lines.length > 0
        ? [{ path: excludePath, text: `${disk.readText(excludePath) ?? ''}\n${lines.join('')}` }]
        : []
    },
  }
}

const statusCache = new Map<string, { fingerprint: string; answer: GitPathStatus }>()
const metadataFileCache = new Map<string, string[]>()

/** With more files than this, querying git again is faster than calling `stat` on each. */
const MAX_FINGERPRINT_FILES = 5000

/** Yields the files that the status depends on. Directory contents matter only if `runsGit`, as git could print them. */
function* listCacheInputs(root: string, paths: readonly string[], disk: FileSystemReader, runsGit: boolean) {
  for (const path of paths) {
    yield path
    for (let ancestor = path; ancestor !== root;) yield join((ancestor = dirname(ancestor)), '.gitignore')
    if (runsGit) for (const relativePath of disk.walkDirectory(path)) yield join(path, relativePath)
  }
}

/** Git is slow in a large repository, so the result is cached until one of its inputs changes. */
export async function getGitPathStatus(
  candidates: readonly string[],
  executionContext: ExecutionContext,
  runsGit: boolean,
): Promise<GitPathStatus> {
  const { workspace, disk } = executionContext
  const root = candidates.length > 0 ? findRepositoryRoot(workspace, disk) : undefined
  const paths = candidates.filter(
    path => root && path !== root && containsPath(root, path) && !containsPath(join(root, '.git'), path),
  )
  if (!root || paths.length === 0) return EMPTY_STATUS
  try {
    const git = new GitSnapshot()
    const metadataFiles =
      metadataFileCache.get(root) ??
      (await git.resolve(() => ['index', 'info/exclude'].map(name => resolveGitPath(git, root, name))))
    metadataFileCache.set(root, metadataFiles)
    const inputs = [...metadataFiles, ...listCacheInputs(root, paths, disk, runsGit).take(MAX_FINGERPRINT_FILES)]
    const fingerprint = inputs.map(path => `${path} ${disk.stat(path)?.ctimeNs}`).join('\0')
    const key = `${runsGit} ${root}`
    const cached = statusCache.get(key)
    const status =
      cached?.fingerprint === fingerprint && inputs.length < MAX_FINGERPRINT_FILES
        ? cached.answer
        : await git.resolve(() => queryGit(git, root, paths, disk))
    statusCache.set(key, { fingerprint, answer: status })
    return status
  } catch {
    // Fail closed: every path stays restricted.
    return EMPTY_STATUS
  }
}
