import { fitTextToWidth, getDisplayWidth } from '../../base/cell-width.ts'
import { escapeContent, escapeLines } from '../../base/escape.ts'
import { createEscapedSpan, getLineWidth, createSpan, type Line, type Style } from './line.ts'

export interface Highlight {
  from: number
  to: number
  style: Style
}

/** Text of any length and any number of lines. */
export interface Block {
  text: string
  style?: Style
  /** Rendered before the first row. */
  prefix?: Line
  /** Rendered before each later line. By default those are indented to the width of `prefix`. */
  linePrefix?(index: number): Line
  /** Sorted, non-overlapping ranges of `text` with their own style. */
  highlights?: readonly Highlight[]
  /** It is a file's content, in which emoji and full-width spaces are ordinary. */
  isContent?: boolean
  /** Prose breaks between words. Code breaks anywhere, and keeps every space. */
  code?: boolean
}

export const BLANK: Block = { text: '' }

/** Tabs are common in code, so they are shown as an arrow and not as `\t`. */
const TAB = '→   '

/** A longer word is split instead of being moved to the next row. */
const MAX_WORD_LENGTH = 36

interface WrappedBlock {
  block: Block
  text: string
  /** Where each row starts. Rows are made only when shown, as megabytes of text have too many. */
  starts: number[]
  /** The line that each row is a part of. */
  lineIndexes: number[]
  highlights: Highlight[]
  firstRow: number
}

function computeRowStarts(text: string, width: number, code: boolean): Pick<WrappedBlock, 'starts' | 'lineIndexes'> {
  const starts: number[] = []
  const lineIndexes: number[] = []
  for (let from = 0, index = 0; from <= text.length; from++, index++) {
    const newline = text.indexOf('\n', from)
    const to = newline < 0 ? text.length : newline
    do {
      starts.push(from)
      lineIndexes.push(index)
      // Always advances, even if a cluster is wider than the row.
      const end = Math.min(to, Math.max(from + 1, fitTextToWidth(text, from, to, width).end))
      // Chinese breaks between any two characters.
      const breaksAnywhere = code || end === to || getDisplayWidth(text.charAt(end)) === 2
      const spaceIndex = breaksAnywhere ? -1 : text.slice(from, end + 1).lastIndexOf(' ')
      from = spaceIndex > 0 && end - from - spaceIndex < MAX_WORD_LENGTH ? from + spaceIndex + 1 : end
    } while (from < to)
  }
  return { starts, lineIndexes }
}

/** Escaping makes text longer, so the highlights move with it. */
function escapeBlock({ text, code, isContent, highlights = [] }: Block): Pick<WrappedBlock, 'text' | 'highlights'> {
  const escape = (part: string) => (isContent ? escapeContent : escapeLines)(code ? part.replaceAll('\t', TAB) : part)
  let [result, offset] = ['', 0]
  const shiftedHighlights = highlights.map(({ from, to, style }) => {
    const start = (result += escape(text.slice(offset, from))).length
    result += escape(text.slice(from, (offset = to)))
    return { from: start, to: result.length, style }
  })
  return { text: result + escape(text.slice(offset)), highlights: shiftedHighlights }
}

function getRowSpans({ text, highlights, block: { style = 'plain' } }: WrappedBlock, start: number, end: number): Line {
  let offset = start
  const spans = highlights
    .filter(({ from, to }) => from < end && to > start)
    .flatMap(highlight => {
      const from = Math.max(start, highlight.from)
      const before = createEscapedSpan(text.slice(offset, from), style)
      return [before, createEscapedSpan(text.slice(from, (offset = Math.min(end, highlight.to))), highlight.style)]
    })
  return [...spans, createEscapedSpan(text.slice(offset, end), style)]
}

/** Blocks wrapped to a width by terminal cells, with nothing cut. */
export class Document {
  readonly rows: number
  private readonly wrappedBlocks: WrappedBlock[] = []

  constructor(blocks: readonly Block[], width: number) {
    let rows = 0
    for (const block of blocks) {
      const { text, highlights } = escapeBlock(block)
      const wrapped = computeRowStarts(text, Math.max(2, width - getLineWidth(block.prefix ?? [])), block.code ?? false)
      this.wrappedBlocks.push({ block, text, highlights, ...wrapped, firstRow: rows })
      rows += wrapped.starts.length
    }
    this.rows = rows
  }

  /** The number of rows in the first `blockCount` blocks. */
  countRows(blockCount: number): number {
    return this.wrappedBlocks[blockCount]?.firstRow ?? this.rows
  }

  getLines(from = 0, count = this.rows): Line[] {
    const lines: Line[] = []
    for (const part of this.wrappedBlocks) {
      const { block, text, starts, lineIndexes, firstRow } = part
      const { prefix = [], linePrefix } = block
      for (let row = Math.max(0, from - firstRow); row < starts.length && firstRow + row < from + count; row++) {
        const start = starts[row] ?? 0
        const content = text.slice(start, starts[row + 1]).replace(block.code ? /\n$/ : / ?\n?$/, '')
        const before =
          row === 0
            ? prefix
            : linePrefix && text[start - 1] === '\n'
              ? linePrefix(lineIndexes[row] ?? 0)
              : [createSpan(' '.repeat(getLineWidth(prefix)))]
        lines.push([...before, ...getRowSpans(part, start, start + content.length)])
      }
    }
    return lines
  }
}

const documents = new WeakMap<readonly Block[], { width: number; document: Document }>()

/** Cached per `blocks` and `width`, since wrapping megabytes of text is slow. */
export function getWrappedDocument(blocks: readonly Block[], width: number): Document {
  const cached = documents.get(blocks)
  if (cached?.width === width) return cached.document
  const document = new Document(blocks, width)
  documents.set(blocks, { width, document })
  return document
}

/** At most `max` rows of `blocks`, with an ellipsis if truncated. */
export function buildExcerpt(blocks: readonly Block[], width: number, max: number): Line[] {
  const truncatedBlocks = blocks.map(block => ({ ...block, text: block.text.slice(0, width * (max + 1)) }))
  const document = new Document(truncatedBlocks, width)
  const lines = document.getLines(0, max)
  return document.rows > max && max > 0 ? lines.with(-1, [...(lines.at(-1) ?? []), createSpan(' …', 'dim')]) : lines
}
