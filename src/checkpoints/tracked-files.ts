// What git knows about a workspace's files. Without git, or where it fails, every file is copied instead.
import { relative, resolve, sep } from 'node:path'
import { runGit, splitGitOutput } from '../base/git.ts'
import { resolveLinkTarget } from '../base/links.ts'
import { containsPath } from '../base/paths.ts'
import { GIT_TIMEOUT_MS } from './git-pool.ts'

/** These attributes can make a file differ from its blob without changing its size. */
const UNFILTERED_FILES = ':(attr:!filter !working-tree-encoding)'

/** The relative path of the repository of `workspace` if it lies elsewhere, as for a worktree or a subdirectory. */
export async function findExternalGitDirectory(workspace: string): Promise<string | undefined> {
  const output = await runGit({ directory: workspace, args: ['rev-parse', '--git-common-dir'] }).catch(() => undefined)
  const path = output && resolveLinkTarget(resolve(workspace, String(output).slice(0, -1)))
  return path && !containsPath(workspace, path) ? relative(workspace, path).replaceAll(sep, '/') : undefined
}

/** Maps each tracked file below the `checkouts` of `workspace` to its blob id, or to undefined if it may be modified. */
export async function listTrackedBlobs(
  workspace: string,
  checkouts: Iterable<string>,
): Promise<Map<string, string | undefined>> {
  const blobs = new Map<string, string | undefined>()
  for (const checkout of checkouts) {
    const args = ['ls-files', '-zvsm', '--', UNFILTERED_FILES]
    const query = { directory: resolve(workspace, checkout), args, comparesContent: true, timeoutMs: GIT_TIMEOUT_MS }
    for (const line of await runGit(query).then(splitGitOutput, () => [])) {
      // Each line is `TAG MODE ID STAGE\tPATH`. A modified file has a second line, and only `H` means unmodified.
      const pathStart = line.indexOf('\t') + 1
      const path = (checkout && `${checkout}/`) + line.slice(pathStart)
      blobs.set(path, line.startsWith('H') && !blobs.has(path) ? line.slice(9, pathStart - 3) : undefined)
    }
  }
  return blobs
}
