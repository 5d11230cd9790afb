import lt from 'semver/functions/lt.js'
import valid from 'semver/functions/valid.js'

/** False if either string is not a semantic version. */
export const isOlderVersion = (version: string, reference: string): boolean =>
  valid(version) !== null && valid(reference) !== null && lt(version, reference)
