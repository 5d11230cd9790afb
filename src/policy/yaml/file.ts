import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { describeError, UserFacingError, getErrorMessage } from '../../base/user-facing-error.ts'
import { lstatPath, statPath } from '../../base/file-stats.ts'
import { createProblemError, type Problem } from '../../base/problem.ts'

export const MAX_FILE_BYTES = 1024 * 1024

/** A YAML file as read from disk. */
export type YamlFile =
  { kind: 'missing' } | { kind: 'unreadable'; problem: Problem } | { kind: 'text'; text: string; bom: boolean }

/** Detects the encoding from the byte-order mark, and defaults to UTF-8. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes)

/** A dangling symlink is `unreadable`, not `missing`: the dotfiles directory may be unmounted. */
function classifyMissingPath(path: string): YamlFile {
  for (let ancestor = path; !statPath(ancestor); ancestor = dirname(ancestor)) {
    if (lstatPath(ancestor))
      return { kind: 'unreadable', problem: { key: 'policy.danglingLink', params: { path: ancestor } } }
  }
  return { kind: 'missing' }
}

export function readYamlFile(path: string): YamlFile {
  try {
    const stats = statPath(path)
    if (!stats) return classifyMissingPath(path)
    if (!stats.isFile()) throw new UserFacingError('policy.notAFile')
    if (stats.size > MAX_FILE_BYTES) throw new UserFacingError('policy.tooLarge')
    const bytes = readFileSync(path)
    return { kind: 'text', text: decodeText(bytes), bom: getBOMEncoding(bytes) !== null }
  } catch (error) {
    const problem: Problem =
      error instanceof UserFacingError
        ? getErrorMessage(error)
        : { key: 'policy.unreadable', params: { cause: describeError(error) } }
    return { kind: 'unreadable', problem }
  }
}

export const getYamlText = (source: YamlFile): string => (source.kind === 'text' ? source.text : '')

/** Reads a user-specified `path`, and throws if it is missing or unreadable. */
export function readRequiredText(path: string): string {
  const source = readYamlFile(path)
  if (source.kind === 'missing') throw new UserFacingError('error.noFile', { path })
  if (source.kind === 'unreadable') throw createProblemError(source.problem, path)
  return source.text
}
