import { fitTextToWidth, getDisplayWidth } from '../../base/cell-width.ts'
import { escapeText } from '../../base/escape.ts'

/** `added` and `removed` mark the words that differ within a changed line. */
export type Style = 'plain' | 'dim' | 'bold' | 'good' | 'bad' | 'warn' | 'accent' | 'selected' | 'added' | 'removed'

declare const escaped: unique symbol

/** Escaped text. Only this directory creates spans, so nothing is rendered unescaped. */
export interface Span {
  readonly text: string
  readonly style: Style
  readonly [escaped]: true
}

export type Line = readonly Span[]

export const createEscapedSpan = (text: string, style: Style): Span => ({ text, style }) as Span

export const createSpan = (text: string, style: Style = 'plain'): Span => createEscapedSpan(escapeText(text), style)

export const getLineWidth = (line: Line): number => line.reduce((sum, { text }) => sum + getDisplayWidth(text), 0)

export const restyleLine = (line: Line, style: Style): Line => line.map(({ text }) => createEscapedSpan(text, style))

/** Truncates `line` to `width`, with an ellipsis. */
export function truncateLine(line: Line, width: number): Line {
  if (getLineWidth(line) <= width) return line
  const result: Span[] = []
  let remainingWidth = width - 1
  for (const { text, style } of remainingWidth < 0 ? [] : line) {
    const { end, used } = fitTextToWidth(text, 0, text.length, remainingWidth)
    remainingWidth -= used
    result.push(createEscapedSpan(end < text.length ? `${text.slice(0, end)}…` : text, style))
    if (end < text.length) break
  }
  return result
}

/** Pads or truncates `content` to exactly `width`. */
export function buildCell(
  content: string | Line,
  width: number,
  style: Style = 'plain',
  align: 'left' | 'right' = 'left',
): Line {
  const line = truncateLine(
    typeof content === 'string' ? [createSpan(content.slice(0, 4 * width + 4), style)] : content,
    width,
  )
  const gap = createEscapedSpan(' '.repeat(Math.max(0, width - getLineWidth(line))), 'plain')
  return align === 'left' ? [...line, gap] : [gap, ...line]
}
