// Windows paths in the one form that the analysis uses: `C:\a` is `/C:/a`, and `\\server\share` is `/UNC:/server/share`.
// The forms are those of Microsoft's "File path formats on Windows systems", "Naming Files" and "File Streams".
import { resolve } from 'node:path/posix'
import { UNRESOLVED } from './words.ts'

/** No native path has this prefix, so normalization is idempotent. */
const NORMALIZED_ROOT = /^\/(?:UNC:\/[^/]+\/[^/]+|\w+:)(?=\/|$)/

const DEVICE_NAME = /^(?:con|prn|aux|(?:com|lpt)[\d¹²³])$/i

export const getWindowsRoot = (path: string): string | undefined => NORMALIZED_ROOT.exec(path)?.[0]

/** The root is `UNRESOLVED` if it is unknown, as for a volume id or an administrative share that may be local. */
function splitRoot(directory: string, inputPath: string): [start: string, rest: string] {
  const path = inputPath.replace(/^(?:\/\/[?.]|\/\?\?)\/(?:(?=[a-z]:(?:\/|$))|(UNC)\/)/i, (_, unc) => (unc ? '//' : ''))
  const [share, server = '', name = ''] = /^\/\/+([^/]+)\/*([^/]*)/.exec(path) ?? []
  if (share !== undefined)
    return [
      /^[?.]$/.test(server) || /^$|\$$/.test(name) ? UNRESOLVED : `/UNC:/${server}/${name}`,
      path.slice(share.length),
    ]
  const normalizedRoot = getWindowsRoot(path)
  if (normalizedRoot) return [normalizedRoot, path.slice(normalizedRoot.length)]
  const [, letter, slash] = /^([a-z]):(\/?)/i.exec(path) ?? []
  const drive = letter && `/${letter.toUpperCase()}:`
  if (drive)
    return [slash ? drive : getWindowsRoot(directory) === drive ? directory : `${drive}/${UNRESOLVED}`, path.slice(2)]
  if (path.startsWith(UNRESOLVED)) return ['', path]
  return [
    path.startsWith('/??/') ? UNRESOLVED : path.startsWith('/') ? (getWindowsRoot(directory) ?? UNRESOLVED) : directory,
    path,
  ]
}

/** Strips the stream name, and the trailing dots and spaces that Windows ignores. `<`, `>` and `"` are wildcards. */
function normalizeSegment(name: string): string {
  if (name === '.' || name === '..') return name
  const [file = ''] = name.split(':', 1)
  let end = file.length
  while (end > 0 && '. '.includes(file.charAt(end - 1))) end--
  return end === 0 ? UNRESOLVED : file.slice(0, end).replace(/[<>"]/g, UNRESOLVED)
}

/** Accepts every Windows path syntax. Windows collapses `name/..` before it resolves links. */
export function joinWindowsPath(directory: string, inputPath: string): string {
  if (/^(?:[\\/]{2}\.[\\/])?nul:?$/i.test(inputPath)) return '/dev/null'
  const [start, rest] = splitRoot(directory, inputPath.replaceAll('\\', '/'))
  const names = rest.split('/').filter(Boolean).map(normalizeSegment)
  if (DEVICE_NAME.test(names.at(-1) ?? '')) names.push(UNRESOLVED)
  const path = [...(start ? [start] : []), ...names].join('/')
  const root = getWindowsRoot(path)
  if (!root || path.includes(UNRESOLVED)) return path
  const pathInRoot = resolve('/', path.slice(root.length))
  return root + (pathInRoot === '/' ? '' : pathInRoot) + (/[\\/]\.?$/.test(inputPath) ? '/' : '')
}

export function toWindowsPath(path: string): string {
  const withoutPrefix = path.replace(/^\/UNC:/, '/').replace(/^\/(\w+:)\/?/, '$1/')
  return withoutPrefix.replaceAll('/', '\\')
}
