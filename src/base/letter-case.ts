import { opendirSync } from 'node:fs'
import { join } from 'node:path'
import { lstatPath, statPath } from './file-stats.ts'

/** Maps all names that a volume treats as equal to one string. */
export type CaseFolding = (name: string) => string

export const preserveCase: CaseFolding = name => name

/** Uppercases first, since lowercase letters can share a capital. Most such volumes also ignore Unicode normalization. */
export const foldCase: CaseFolding = name =>
  /^[ -~]*$/.test(name) ? name.toLowerCase() : name.toUpperCase().toLowerCase().normalize()

const caseInsensitivityByDevice = new Map<bigint, boolean>()

/** Compares the inode of an entry with that of its case-swapped name. */
function probeCaseInsensitivity(directory: string): boolean | undefined {
  const entries = opendirSync(directory)
  try {
    for (let entry; (entry = entries.readSync());) {
      const swappedName = entry.name.replace(/[a-z]/i, letter =>
        letter < 'a' ? letter.toLowerCase() : letter.toUpperCase(),
      )
      const [originalStats, swappedStats] = [entry.name, swappedName].map(name => lstatPath(join(directory, name)))
      if (originalStats && swappedName !== entry.name) return originalStats.ino === swappedStats?.ino
    }
    return undefined
  } finally {
    entries.closeSync()
  }
}

/** Undefined if `directory` is missing or has no entry with an ASCII letter. */
export function isCaseInsensitiveDirectory(directory: string): boolean | undefined {
  try {
    const volume = statPath(directory)?.dev
    const isCaseInsensitive =
      volume === undefined ? undefined : (caseInsensitivityByDevice.get(volume) ?? probeCaseInsensitivity(directory))
    if (volume !== undefined && isCaseInsensitive !== undefined)
      caseInsensitivityByDevice.set(volume, isCaseInsensitive)
    return isCaseInsensitive
  } catch {
    return undefined
  }
}
