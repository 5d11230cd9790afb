import { Box, type BoxProps } from 'ink'
import { buildExcerpt, type Block } from '../text/document.ts'
import type { Line } from '../text/line.ts'
import { TextLine } from './text-line.tsx'

export interface Size {
  width: number
  height: number
}

/** A pane has one cell of padding on each side. */
export const getTextWidth = (width: number): number => width - 2

export function Lines({ lines, ...box }: { lines: readonly Line[] } & BoxProps) {
  return (
    <Box flexDirection="column" flexShrink={0} paddingLeft={1} {...box}>
      {lines.map((line, row) => (
        <TextLine key={row} line={line} />
      ))}
    </Box>
  )
}

/** Renders `blocks`, truncated to `height` rows. */
export function Excerpt({ blocks, width, height }: { blocks: readonly Block[] } & Size) {
  return <Lines lines={buildExcerpt(blocks, getTextWidth(width), height)} height={height} />
}
