import { LineCounter, parseDocument, type Document, type YAMLError } from 'yaml'
import type { Problem } from '../../base/problem.ts'
import { MAX_FILE_BYTES } from './file.ts'

const MAX_DEPTH = 64
const TOO_DEEP: Problem = { key: 'policy.tooDeep', params: { max: MAX_DEPTH } }

export interface YamlTree {
  document: Document.Parsed
  getLineAt: (offset: number) => number
}

/** YAML forbids tab indentation, but it is unambiguous in a file indented only with tabs. */
export const isTabIndented = (text: string): boolean => /^\t/m.test(text) && !/^\t* +\t|^ +[^\s#]/m.test(text)

export const expandTabs = (text: string): string =>
  isTabIndented(text) ? text.replace(/^\t+/gm, tabs => '  '.repeat(tabs.length)) : text

/** Parses every scalar as a string, since its type depends on the schema at its path. */
export function parseYamlTree(text: string): YamlTree | Problem {
  if (text.length > MAX_FILE_BYTES) return { key: 'policy.tooLarge' }
  if (exceedsMaxDepth(text)) return TOO_DEEP
  // These replacements keep every offset, which edits rely on. Text copied from a web page or a chat has no-break
  // spaces and code fences, and a Chinese input method types letters in full width.
  const normalizedText = expandTabs(text)
    .replace(/\r(?!\n)/g, '\n')
    .replaceAll('\u00a0', ' ')
    .replace(/^```/gm, '###')
    .replace(/^.*[０-９Ａ-Ｚａ-ｚ＿（].*$/gm, normalizeFullWidth)
  const lineCounter = new LineCounter()
  let document: Document.Parsed
  try {
    document = parseDocument(normalizedText, {
      schema: 'failsafe',
      uniqueKeys: false,
      prettyErrors: false,
      lineCounter,
    })
  } catch (error) {
    // The parser recurses once for each level.
    if (error instanceof RangeError) return TOO_DEEP
    throw error
  }
  const getLineAt = (offset: number) => lineCounter.linePos(offset).line
  const [error] = document.errors
  return error
    ? { ...describeSyntaxError(error, normalizedText), line: getLineAt(error.pos[0]) }
    : { document, getLineAt }
}

/** Converts full-width characters to ASCII, except in the command or path between a rule's parentheses. */
function normalizeFullWidth(line: string): string {
  let depth = 0
  return line
    .replace(/(?<=\b(?:bash|shell|pwsh|read|write|edit|url))（([^（）]*)）/gi, '($1)')
    .replace(/[()０-９Ａ-Ｚａ-ｚ＿]/g, letter => {
      if (letter === '(' || letter === ')') depth = Math.max(0, depth + (letter === '(' ? 1 : -1))
      return depth === 0 ? letter.normalize('NFKC') : letter
    })
}

/** The parser takes seconds to reject a megabyte of opening brackets. */
function exceedsMaxDepth(text: string): boolean {
  let depth = 0
  for (const [token] of text.matchAll(/[[\]{}]|(?<!\S)#.*|(?:[-?:] +){64}/g)) {
    if (token === '[' || token === '{') depth++
    else if (token === ']' || token === '}') depth = Math.max(0, depth - 1)
    if (depth > MAX_DEPTH || /^[-?:]/.test(token)) return true
  }
  return false
}

function describeSyntaxError(error: YAMLError, text: string): Problem {
  if (text.includes('\0')) return { key: 'policy.notUtf8' }
  const line = text.slice(text.lastIndexOf('\n', error.pos[0]) + 1)
  if (error.code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) return { key: 'policy.tabs' }
  if (error.code === 'MULTIPLE_DOCS') return { key: 'policy.twoDocuments' }
  if (error.code === 'RESOURCE_EXHAUSTION') return TOO_DEEP
  if (error.code === 'BAD_ALIAS') return { key: 'policy.quoteStar', params: { value: '*' } }
  return { key: 'policy.syntax', params: { cause: error.message } }
}
