// A file name need not be UTF-8, and Node's lossy decoding then yields a path that does not exist.
// Each non-ASCII byte of such a name is stored as a lone surrogate, so that the path round-trips.
import { isUtf8 } from 'node:buffer'
import { readdirSync } from 'node:fs'

const LOW_SURROGATE_BASE = 0xdc00

function decodeFileName(latin1: string): string {
  const bytes = Buffer.from(latin1, 'latin1')
  return isUtf8(bytes)
    ? String(bytes)
    : String.fromCharCode(...bytes.values().map(b => (b < 128 ? b : LOW_SURROGATE_BASE + b)))
}

export const decodePath = (bytes: Buffer): string =>
  isUtf8(bytes) ? String(bytes) : bytes.toString('latin1').replace(/[^/]+/g, decodeFileName)

/** Inverse of `decodePath`: restores the raw bytes of non-UTF-8 names. */
export const encodePath = (path: string): string | Buffer =>
  path.isWellFormed()
    ? path
    : Buffer.concat(Array.from(path, char => Buffer.from(char, /[\udc80-\udcff]/u.test(char) ? 'latin1' : 'utf8')))

export function readDirectoryEntries(directory: string): { name: string; isDirectory(): boolean }[] {
  const entries = readdirSync(encodePath(directory), { withFileTypes: true })
  return entries.some(({ name }) => name.includes('\ufffd'))
    ? readdirSync(encodePath(directory), { withFileTypes: true, encoding: 'buffer' }).map(entry => ({
        name: decodePath(entry.name),
        isDirectory: () => entry.isDirectory(),
      }))
    : entries
}
