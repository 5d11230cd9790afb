import { homedir } from 'node:os'
import { dirname, join, relative, resolve } from 'node:path'
import { nodeFileSystem } from '../base/disk.ts'
import { containsPath, expandTilde } from '../base/paths.ts'
import type { Policy } from './policy.ts'

const { real, stat, readText } = nodeFileSystem

function findRepositoryRoot(directory: string): string | undefined {
  if (stat(join(directory, '.git'))) return directory
  return dirname(directory) === directory ? undefined : findRepositoryRoot(dirname(directory))
}

/** Maps a `directory` in a worktree to the same relative path in the main checkout. Others are unchanged. */
export function mapToMainCheckout(directory: string): string {
  const root = findRepositoryRoot(directory) ?? directory
  const file = join(root, '.git')
  const [, gitdirValue] = /^gitdir: (.+)/.exec(readText(file) ?? '') ?? []
  const gitDirectory = gitdirValue && real(resolve(root, gitdirValue))
  // Any script can write a `.git` file, so the repository's `gitdir` file must point back to it.
  const isRegisteredWorktree =
    gitDirectory && real(resolve(gitDirectory, readText(join(gitDirectory, 'gitdir'))?.trim() ?? '.')) === file
  const [, mainCheckout] =
    (isRegisteredWorktree && /^(.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(gitDirectory)) || []
  return mainCheckout ? join(mainCheckout, relative(root, directory)) : directory
}

/** The main checkout of the repository of `workspace`. A repository that contains the home directory is ignored. */
export function findProjectRoot(workspace: string): string {
  const root = findRepositoryRoot(workspace)
  return root && !containsPath(root, real(homedir())) ? mapToMainCheckout(root) : workspace
}

/** Activates the rules of each project that contains one of the real paths from `getWorkspaces`. */
export function scopePolicyToWorkspaces(policy: Policy, getWorkspaces: () => string[]): Policy {
  if (policy.projects.length === 0) return policy
  const checkoutPaths = getWorkspaces().flatMap(path => [path, mapToMainCheckout(path)])
  return policy.scopeToProjects(
    policy.projects.filter(directory => checkoutPaths.some(path => containsPath(real(expandTilde(directory)), path))),
  )
}
