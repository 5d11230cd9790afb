import { existsSync, mkdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { resolveLinkTarget } from '../../base/links.ts'
import type { CacheRedirects } from './restrictions.ts'

const installedCache = new Map<string, boolean>()

export function isProgramInstalled(program: string): boolean {
  const directories = (process.env.PATH ?? '').split(delimiter)
  if (!installedCache.has(program))
    installedCache.set(
      program,
      directories.some(directory => existsSync(join(directory, program))),
    )
  return !!installedCache.get(program)
}

function tryCreateDirectory(directory: string): boolean {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
    return true
  } catch {
    // The program then fails as it would without the plugin.
    return false
  }
}

/**
 * A bind mount needs the user's cache directory as its mount point, so that is created if the program is installed.
 * Mount sources are outside `writableDirectory`, or a command could replace one with a symlink.
 */
export function buildCacheArguments(
  { root, redirectVariables, bindMounts }: CacheRedirects,
  isWritable: (path: string) => boolean,
): string[] {
  const writableDirectory = join(resolveLinkTarget(root), 'open')
  if (!tryCreateDirectory(writableDirectory)) return []
  const mounts = bindMounts.flatMap(({ program, directory }) => {
    const sourceDirectory = join(root, directory.replace(/\W+/g, '-').replace(/^-/, ''))
    const isNeeded =
      !isWritable(directory) &&
      (existsSync(directory) || (isProgramInstalled(program) && tryCreateDirectory(directory)))
    return isNeeded && tryCreateDirectory(sourceDirectory)
      ? ['--bind', sourceDirectory, resolveLinkTarget(directory)]
      : []
  })
  return [
    '--bind',
    writableDirectory,
    writableDirectory,
    ...redirectVariables.flatMap(name => ['--setenv', name, join(writableDirectory, name.toLowerCase())]),
    ...mounts,
  ]
}
