/** A change to a file. With `oldText` null, `newText` is the whole file. */
export interface ProposedEdit {
  path: string
  oldText: string | null
  newText: string
  replaceAll?: boolean
  /** `edit` ignores line endings when matching, and preserves the file's. `str_replace_editor` matches verbatim. */
  anyLineEnds?: boolean
  /** `newText` goes in after this many lines. */
  afterLine?: number
  deletes?: boolean
  movedFrom?: string
  /** The change as the lines of a patch, in place of the two texts. */
  patchLines?: string[]
}

const END_MARKER = '*** End Patch'
const FILE_HEADER = /^\*\*\* (Add|Delete|Update) File: ([^]+)/
const MOVE_HEADER = /^\*\*\* Move to: ([^]+)/

/** DSH's white space is not that of `trim()`: it has U+0085, and lacks the byte-order mark. */
const trimStart = (text: string): string => text.replace(/^\p{White_Space}+/u, '')
const trimEnd = (text: string): string => text.replace(/(?<!\p{White_Space})\p{White_Space}+$/u, '')
const trim = (text: string): string => trimEnd(trimStart(text))

interface Section {
  action: string
  path: string
  lines: string[]
}

/** The lines between the begin and end markers, which may be wrapped in a here-document. */
function extractPatchBody(text: string): string[] | undefined {
  const allLines = trim(text).split(/\r?\n/)
  const isWrapped = /^<<(['"]?)EOF\1$/.test(allLines[0] ?? '') && allLines.at(-1)?.endsWith('EOF')
  const [first = '', ...lines] = isWrapped ? allLines.slice(1, -1) : allLines
  if (trim(first) !== '*** Begin Patch' || trim(lines.pop() ?? '') !== END_MARKER) return undefined
  // DSH takes up to two carriage returns off a line.
  return lines.map(line => line.replace(/\r$/, ''))
}

function parseSections(body: readonly string[]): Section[] | undefined {
  const sections: Section[] = []
  for (const [index, line] of body.entries()) {
    const last = sections.at(-1)
    // In an update, an indented line is always context, even if it resembles a header.
    const trimmed = last?.action === 'Update' ? trimEnd(line) : trim(line)
    if (trimmed === END_MARKER) return body.slice(index + 1).some(trim) ? undefined : sections
    const [, action, path = ''] = FILE_HEADER.exec(trimmed) ?? []
    if (action) sections.push({ action, path, lines: [] })
    else if (last) last.lines.push(line)
    else return undefined
  }
  return sections
}

/** An update may move its file, and then has at least one hunk. No hunk is empty. */
function parseUpdate({ path, lines }: Section): ProposedEdit | undefined {
  const patchLines: string[] = []
  let movedTo: string | undefined
  let hunkState: 'none' | 'empty' | 'filled' | 'closed' = 'none'
  for (const line of lines) {
    const trimmed = trimEnd(line)
    if (hunkState === 'none' && !movedTo && (movedTo = MOVE_HEADER.exec(trimmed)?.[1])) continue
    if (hunkState === 'closed' ? trimmed === '' : hunkState === 'none' && trimmed === '*** End of File') continue
    if (/^@@(?: |$)/.test(trimmed) && hunkState !== 'empty') hunkState = 'empty'
    else if (trimmed === '*** End of File' && hunkState === 'filled') hunkState = 'closed'
    else if (/^(?:[ +-]|$)/.test(line) && hunkState !== 'closed') hunkState = 'filled'
    else return undefined
    patchLines.push(line)
  }
  if (hunkState === 'none' || hunkState === 'empty') return undefined
  return { path: movedTo ?? path, movedFrom: movedTo && path, oldText: '', newText: '', patchLines }
}

function parseEdit(section: Section): ProposedEdit | undefined {
  const { action, path, lines } = section
  if (action === 'Update') return parseUpdate(section)
  if (action === 'Delete') return lines.length > 0 ? undefined : { path, oldText: null, newText: '', deletes: true }
  if (!lines.every(line => line.startsWith('+'))) return undefined
  return { path, oldText: null, newText: lines.map(line => `${line.slice(1)}\n`).join('') }
}

/**
 * The edits that DSH derives from the `input` of `apply_patch`, in order. A path is trimmed at its end only.
 * Returns undefined if DSH would reject `input` or find no file in it.
 */
export function parsePatch(input: unknown): ProposedEdit[] | undefined {
  const body = typeof input === 'string' ? extractPatchBody(input) : undefined
  const edits = (body && parseSections(body))?.map(parseEdit)
  return edits?.length && edits.every(edit => edit !== undefined) ? edits : undefined
}

/** The paths that a patch modifies. If `text` does not parse, those of every line that resembles a header. */
export const listPatchPaths = (text: string): string[] =>
  parsePatch(text)?.flatMap(({ path, movedFrom }) => (movedFrom ? [movedFrom, path] : path)) ??
  text
    .split('\n')
    .flatMap(line => trim(/^\*\*\* (?:(?:Add|Delete|Update) File|Move to):([^]*)/.exec(trim(line))?.[1] ?? '') || [])

/** Every path that a unified diff names, with and without its first directory, since `-p` decides which is meant. */
export function listDiffPaths(text: string): string[] {
  const headers = text.matchAll(/^(?:---|\+\+\+|(?:rename|copy) (?:from|to)|diff --git \S+) "?([^\t\r\n"]+)/gm)
  const paths = [...headers].flatMap(([, path = '']) =>
    path === '/dev/null' ? [] : [path.replace(/^[^/]*\//, ''), ...(/^[ab]\//.test(path) ? [] : [path])],
  )
  return [...new Set(paths)]
}
