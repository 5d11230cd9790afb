import { existsSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, parse, resolve, sep } from 'node:path'
import { encodePath, decodePath } from './file-names.ts'
import { lstatPath } from './file-stats.ts'

const MAX_LINKS = 40

const getNativeRealPath = (path: string): string => decodePath(realpathSync.native(encodePath(path), 'buffer'))

/** Searches from the root down, since a nonexistent `path` can be arbitrarily deep. */
function findExistingPrefix(path: string): string {
  if (existsSync(encodePath(path))) return path
  let { root: prefix } = parse(path)
  for (const { index } of path.matchAll(sep === '/' ? /\//g : /[\\/]/g)) {
    if (index < prefix.length) continue
    if (!existsSync(encodePath(path.slice(0, index)))) break
    prefix = path.slice(0, index)
  }
  return prefix
}

/** Resolves symlinks in the existing ancestors of `path`, but not in its last component. */
export function resolveParentLinks(path: string): string {
  const directory = dirname(path)
  if (directory === path) return path
  const prefix = findExistingPrefix(directory)
  try {
    return join(getNativeRealPath(prefix || '.'), directory.slice(prefix.length), basename(path))
  } catch {
    // `prefix` was deleted concurrently.
    return resolve(path)
  }
}

function isLink(path: string): boolean {
  try {
    return lstatPath(path)?.isSymbolicLink() ?? false
  } catch {
    return false
  }
}

/** Each symlink from `path` to its target, then the target, which need not exist. */
export function getSymlinkChain(path: string): string[] {
  let current = resolveParentLinks(path)
  const chain = [current]
  while (chain.length <= MAX_LINKS && isLink(current)) {
    current = resolveParentLinks(resolve(dirname(current), decodePath(readlinkSync(encodePath(current), 'buffer'))))
    chain.push(current)
  }
  return chain
}

/** The file that a write to `path` would modify. */
export const resolveLinkTarget = (path: string): string => getSymlinkChain(path).at(-1) ?? path

/** Like `resolveLinkTarget`, with the on-disk base name, which expands a Windows short name such as `SECRET~1`. */
export function resolveCanonicalPath(path: string): string {
  const target = resolveLinkTarget(path)
  try {
    return getNativeRealPath(target)
  } catch {
    return target
  }
}
