import { existsSync, readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { structuredPatch } from 'diff'
import { statPath } from '../../base/file-stats.ts'
import { resolveParentLinks, resolveLinkTarget } from '../../base/links.ts'
import { containsPath } from '../../base/paths.ts'
import type { ProposedEdit } from '../../calls/patch-format.ts'
import { MAX_ARGUMENT_BYTES, type FileChange } from '../../ipc/request.ts'

/** Diffing blocks the host. After this timeout, the old and new texts are shown in full. */
const DIFF_TIMEOUT_MS = 150

type Hunk = FileChange['hunks'][number]
type Run = Hunk['runs'][number]

/** The current state of an edit's target file. `text` is undefined if it cannot be displayed. */
export interface TargetFile {
  exists: boolean
  text: string | undefined
}

/** The file that DSH would write for an absolute path. A dangling symlink is not followed. */
const resolveWritePath = (requestedPath: string): string =>
  existsSync(requestedPath) ? resolveLinkTarget(requestedPath) : resolveParentLinks(requestedPath)

export function readTarget(path: string): TargetFile {
  try {
    const stats = statPath(path)
    if (!stats) return { exists: false, text: '' }
    // Reading a pipe or a device could block the host.
    const text = stats.isFile() && stats.size <= MAX_ARGUMENT_BYTES ? readFileSync(path, 'utf8') : undefined
    return { exists: true, text: text?.includes('\0') ? undefined : text }
  } catch {
    return { exists: true, text: undefined }
  }
}

/** The texts to compare. Where the edit does not apply to the file, they are the edit's own two texts. */
function simulateEdit(
  edit: ProposedEdit,
  { exists, text }: TargetFile,
): { before: string; after: string; caveat?: FileChange['caveat'] } {
  const snippet = { before: edit.oldText ?? '', after: edit.newText }
  if (edit.deletes) return { before: text ?? '', after: '', caveat: 'deleted' }
  if (text === undefined) return { ...snippet, caveat: 'unreadable' }
  if (edit.oldText === null) return { before: text, after: edit.newText, caveat: exists ? undefined : 'new' }
  const normalizeLineEndings = (fragment: string) => (edit.anyLineEnds ? fragment.replaceAll('\r\n', '\n') : fragment)
  const before = edit.anyLineEnds ? normalizeLineEndings(text).replace(/^\ufeff/, '') : text
  if (edit.afterLine !== undefined)
    return { before, after: before.split('\n').toSpliced(edit.afterLine, 0, edit.newText).join('\n') }
  const segments = before.split(normalizeLineEndings(edit.oldText))
  if (segments.length < 2) return { ...snippet, caveat: 'noMatch' }
  if (segments.length > 2 && !edit.replaceAll) return { ...snippet, caveat: 'manyMatches' }
  const length = before.length + (segments.length - 1) * (edit.newText.length - edit.oldText.length)
  if (length > 2 * MAX_ARGUMENT_BYTES) return { ...snippet, caveat: 'unreadable' }
  return { before, after: segments.join(normalizeLineEndings(edit.newText)) }
}

/** DSH's `edit` drops the byte-order mark, and converts the file to the line ending that dominates its start. */
function detectSideEffects(text: string): string[] {
  const start = text.slice(0, 4096)
  const countMatches = (pattern: RegExp) => start.match(pattern)?.length ?? 0
  const [CRLF, LF] = [/\r\n/g, /(?<!\r)\n/g]
  const toCrlf = countMatches(CRLF) > countMatches(LF)
  return [
    ...(text.startsWith('\ufeff') ? ['dropsBom'] : []),
    ...((toCrlf ? LF : CRLF).test(text) ? [toCrlf ? 'toCrlf' : 'toLf'] : []),
  ]
}

function computeHunks(before: string, after: string): Hunk[] {
  const patch =
    before && after
      ? structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })
      : undefined
  if (!patch) {
    const toRuns = (sign: Run['sign'], text: string): Run[] => (text ? [{ sign, text: text.replace(/\n$/, '') }] : [])
    return before === after ? [] : [{ oldStart: 1, newStart: 1, runs: [...toRuns('-', before), ...toRuns('+', after)] }]
  }
  return patch.hunks.map(({ oldStart, newStart, lines }) => ({ oldStart, newStart, runs: groupDiffLines(lines) }))
}

/** Joins neighbouring lines of a diff that have the same sign. */
function groupDiffLines(lines: readonly string[]): Run[] {
  const runs: Run[] = []
  for (const line of lines) {
    const hasSign = /^[ +\\-]/.test(line)
    const [sign, text] = hasSign ? [line.charAt(0) as Run['sign'], line.slice(1)] : [' ' as const, line]
    const last = runs.at(-1)
    if (last?.sign === sign) last.text += `\n${text}`
    else runs.push({ sign, text })
  }
  return runs
}

/** Resolves the target path of `edit`, with empty `hunks`. It reads no file content. */
export function resolveEditTarget(
  edit: ProposedEdit,
  resolvePath: (path: string) => string,
  workspace: string,
): FileChange {
  const locateFile = (requestedPath: string) => {
    const path = resolveWritePath(resolvePath(requestedPath))
    return { path, outside: !containsPath(workspace, path) }
  }
  const location = locateFile(edit.path)
  const requestedPath = resolvePath(edit.path)
  return {
    ...location,
    viaLink: resolve(requestedPath) === location.path ? undefined : requestedPath,
    movedFrom: edit.movedFrom === undefined ? undefined : locateFile(edit.movedFrom),
    hunks: [],
  }
}

export function computeEditDiff(
  edit: ProposedEdit,
  target: TargetFile,
): Pick<FileChange, 'caveat' | 'sideEffects' | 'hunks'> {
  if (edit.patchLines)
    return { caveat: 'patch', hunks: [{ oldStart: 1, newStart: 1, runs: groupDiffLines(edit.patchLines) }] }
  const { before, after, caveat } = simulateEdit(edit, target)
  const sideEffects = edit.anyLineEnds && !caveat ? detectSideEffects(target.text ?? '') : []
  return {
    caveat: caveat ?? (before === after ? 'same' : undefined),
    sideEffects: sideEffects.length > 0 ? sideEffects : undefined,
    hunks: computeHunks(before, after),
  }
}
