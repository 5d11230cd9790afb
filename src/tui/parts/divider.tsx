import { Box, type BoxProps } from 'ink'
import type { Line } from '../text/line.ts'
import { TextLine } from './text-line.tsx'

const BorderLine = (size: BoxProps) => (
  <Box
    borderStyle="single"
    borderDimColor
    borderLeft={false}
    borderRight={false}
    borderBottom={false}
    flexShrink={0}
    {...size}
  />
)

export const VerticalDivider = ({ height }: { height: number }) => (
  <BorderLine borderTop={false} borderLeft width={1} height={height} />
)

/** A horizontal line, with text near either end. */
export function Divider({ left = [], right = [] }: { left?: Line; right?: Line }) {
  if (left.length + right.length === 0) return <BorderLine height={1} />
  return (
    <Box height={1} flexShrink={0}>
      <BorderLine width={1} />
      {left.length > 0 && (
        <Box marginX={1}>
          <TextLine line={left} />
        </Box>
      )}
      <BorderLine flexGrow={1} />
      {right.length > 0 && (
        <Box marginX={1} flexShrink={0}>
          <TextLine line={right} />
        </Box>
      )}
      <BorderLine width={1} />
    </Box>
  )
}
