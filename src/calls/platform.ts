// Platform path syntax. The analysis and the rules use normalized paths, with `/` separators and a single root.
import { dirname } from 'node:path/posix'
import type { FileSystemReader } from '../base/disk.ts'
import { foldCase, preserveCase, type CaseFolding } from '../base/letter-case.ts'
import type { ExecutionContext, Platform } from './operations.ts'
import { joinWindowsPath, getWindowsRoot, toWindowsPath } from './windows-paths.ts'
import { UNRESOLVED } from './words.ts'

export const LINUX: Platform = {
  shell: 'bash',
  join: (directory, inputPath) =>
    inputPath.startsWith('/') || inputPath.startsWith(UNRESOLVED) ? inputPath : `${directory}/${inputPath}`,
  toNative: path => path,
  getVolume: () => undefined,
  ignoresCase: false,
  fold: preserveCase,
}

export const MACOS: Platform = {
  ...LINUX,
  ignoresCase: true,
  fold: name => name.normalize(),
  aliasPrefix: /^\/System\/Volumes\/Data(?=\/)/i,
}

export const WINDOWS: Platform = {
  shell: 'pwsh',
  join: joinWindowsPath,
  toNative: toWindowsPath,
  getVolume: getWindowsRoot,
  ignoresCase: true,
  fold: preserveCase,
}

export const CURRENT_PLATFORM = process.platform === 'win32' ? WINDOWS : process.platform === 'darwin' ? MACOS : LINUX

/** Normalizes a native absolute path. */
export const fromNativePath = ({ join }: Platform, path: string): string =>
  join(UNRESOLVED, path).replace(/(?<=.)\/$/, '')

/** Whether `path` is on a UNC share other than those of the workspace, the home directory and `dshHome`. */
export function isOnForeignShare(
  path: string,
  { platform: { getVolume }, workspace, homeDirectory, dshHome }: ExecutionContext,
): boolean {
  const getShare = (each: string) => foldCase(getVolume(each) ?? '')
  return (
    getShare(path).startsWith('/unc:') && ![workspace, homeDirectory, dshHome].map(getShare).includes(getShare(path))
  )
}

/** Never accesses a foreign share, since that would authenticate to a server that a model has named. */
function createPlatformDisk(executionContext: ExecutionContext): FileSystemReader {
  const { platform, disk } = executionContext
  const { toNative, getVolume, aliasPrefix } = platform
  const isAccessible = (path: string) =>
    platform !== WINDOWS || (/^\/(?:\w|UNC):/.test(getVolume(path) ?? '') && !isOnForeignShare(path, executionContext))
  const wrapLookup =
    <T>(lookup: (path: string) => T, fallback: T) =>
    (path: string) =>
      isAccessible(path) ? lookup(toNative(path)) : fallback
  const below = wrapLookup(disk.walkDirectory, [])
  return {
    real: path =>
      isAccessible(path) ? fromNativePath(platform, disk.real(toNative(path))).replace(aliasPrefix ?? /^/, '') : path,
    isDirectory: wrapLookup(disk.isDirectory, false),
    stat: wrapLookup(disk.stat, undefined),
    listNames: wrapLookup(disk.listNames, []),
    ignoresCase: wrapLookup(disk.ignoresCase, undefined),
    readText: wrapLookup(disk.readText, undefined),
    walkDirectory: directory =>
      Iterator.from(below(directory)).map(relativePath =>
        platform === WINDOWS ? relativePath.replaceAll('\\', '/') : relativePath,
      ),
  }
}

/** Converts the native paths of `executionContext` to normalized ones. */
export function normalizeExecutionContext(executionContext: ExecutionContext): ExecutionContext {
  const { platform } = executionContext
  if (platform === LINUX) return executionContext
  const normalizePath = (path: string) => fromNativePath(platform, path)
  const paths = {
    workspace: normalizePath(executionContext.workspace),
    workingDirectory: normalizePath(executionContext.workingDirectory),
    homeDirectory: normalizePath(executionContext.homeDirectory),
    dshHome: normalizePath(executionContext.dshHome),
  }
  return {
    ...executionContext,
    ...paths,
    formerWorkspaces: executionContext.formerWorkspaces?.map(normalizePath),
    disk: createPlatformDisk({ ...executionContext, ...paths }),
  }
}

/** The case folding in `directory`, or in its nearest existing ancestor. */
export function getDirectoryFold(directory: string, { platform, disk }: ExecutionContext): CaseFolding {
  let ignoresCase = disk.ignoresCase(directory)
  for (
    let ancestor = directory, remainingDepth = 64;
    ignoresCase === undefined && ancestor !== dirname(ancestor) && remainingDepth-- > 0;
  )
    ignoresCase = disk.ignoresCase((ancestor = dirname(ancestor)))
  return (ignoresCase ?? platform.ignoresCase) ? foldCase : platform.fold
}
