import { Text, type TextProps } from 'ink'
import { memo } from 'react'
import type { Line, Style } from '../text/line.ts'

type StyleMap = Record<Style, TextProps | undefined>

/** The terminal's own colours, so that light and dark themes both work. */
const COLOURED: StyleMap = {
  plain: undefined,
  dim: { dimColor: true },
  bold: { bold: true },
  selected: { inverse: true },
  good: { color: 'green' },
  bad: { color: 'red' },
  warn: { color: 'yellow' },
  accent: { color: 'cyan' },
  added: { color: 'green', inverse: true },
  removed: { color: 'red', inverse: true },
}
const UNCOLOURED: StyleMap = {
  ...COLOURED,
  good: undefined,
  bad: COLOURED.bold,
  warn: COLOURED.bold,
  accent: COLOURED.bold,
  added: COLOURED.selected,
  removed: COLOURED.selected,
}

/** Merges adjacent spans of one style, since each `Text` element adds render time. */
function mergeSpans(line: Line): { text: string; style: Style }[] {
  const runs: { text: string; style: Style }[] = []
  for (const { text, style } of line) {
    const last = runs.at(-1)
    if (last?.style === style) last.text += text
    else if (text) runs.push({ text, style })
  }
  // Ink paints every cell that it is given, blank or not.
  while (runs.at(-1)?.style === 'plain' && runs.at(-1)?.text.trim() === '') runs.pop()
  return runs
}

const isSameLine = (a: Line, b: Line): boolean =>
  a.length === b.length && a.every(({ text, style }, index) => text === b[index]?.text && style === b[index].style)

/** One row of escaped text, truncated to fit. An empty line still occupies a row. */
export const TextLine = memo(
  ({ line }: { line: Line }) => {
    const styles = process.env.NO_COLOR ? UNCOLOURED : COLOURED
    const runs = mergeSpans(line)
    return (
      <Text wrap="truncate">
        {runs.length === 0 && ' '}
        {runs.map(({ text, style }, index) =>
          styles[style] ? (
            <Text key={index} {...styles[style]}>
              {text}
            </Text>
          ) : (
            text
          ),
        )}
      </Text>
    )
  },
  (before, after) => isSameLine(before.line, after.line),
)
