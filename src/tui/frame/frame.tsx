import { Box } from 'ink'
import type { ReactNode } from 'react'
import { Divider } from '../parts/divider.tsx'
import { Lines, type Size } from '../parts/lines.tsx'
import { TextLine } from '../parts/text-line.tsx'
import type { Line } from '../text/line.ts'

export interface FrameProps extends Size {
  tabs: Line
  /** Right-aligned in the tab bar. */
  status: Line
  banner: readonly Line[]
  title: Line
  /** Right-aligned in the title row. */
  counts: Line
  /** A notice replaces the lower divider. */
  notice: readonly Line[]
  footer: Line
  children?: ReactNode
}

export const getBodyHeight = ({ height, banner, notice }: FrameProps): number =>
  height - banner.length - Math.max(1, notice.length) - 3

export function Frame({ tabs, status, banner, title, counts, notice, footer, children, width, height }: FrameProps) {
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Box justifyContent="space-between" flexShrink={0}>
        <TextLine line={tabs} />
        {status.length > 0 && (
          <Box marginRight={1}>
            <TextLine line={status} />
          </Box>
        )}
      </Box>
      <Lines lines={banner} />
      <Divider left={title} right={counts} />
      <Box flexDirection="column" flexGrow={1}>
        {children}
      </Box>
      {notice.length > 0 ? <Lines lines={notice} /> : <Divider />}
      <TextLine line={footer} />
    </Box>
  )
}
