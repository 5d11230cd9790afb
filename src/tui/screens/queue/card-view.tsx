import { Box } from 'ink'
import { useMemo } from 'react'
import { getDisplayWidth } from '../../../base/cell-width.ts'
import { Lines, getTextWidth, type Size } from '../../parts/lines.tsx'
import { ScrollPane, type ScrollProps } from '../../parts/scroll-pane.tsx'
import { BLANK, getWrappedDocument, buildExcerpt, type Block } from '../../text/document.ts'

export interface CardProps {
  /** The call itself. */
  body: readonly Block[]
  /** Must be displayed before the call can be approved. */
  warnings: readonly Block[]
  /** The agent's description and the reason that approval is required. */
  header: readonly Block[]
  scroll: ScrollProps
}

/** Maximum fraction of the pane that is pinned below a scrolling call. */
const MAX_PINNED_SHARE = 0.45

/** `header` is pinned only if a long call keeps this many rows. */
const MIN_CALL_ROWS = 12

/** The title has the tool's name only if this many cells are left for the rest of its row. */
const TITLE_MARGIN = 16

interface CardViewProps extends CardProps, Size {
  tool: string
  /** Full-screen mode: `header` is not pinned. */
  full: boolean
}

/** Renders `body`, with `warnings` and `header` pinned below it if they fit. */
export function CardView({ tool, body, warnings, header, scroll, full, width, height }: CardViewProps) {
  const { blocks, requiredCount, pinned } = useMemo(() => {
    const maxPinnedRows = Math.floor(height * MAX_PINNED_SHARE)
    const layOutIfFits = (content: readonly Block[]) => {
      const lines = buildExcerpt(content, getTextWidth(width), maxPinnedRows + 1)
      return lines.length <= maxPinnedRows ? lines : undefined
    }
    const name: Block[] =
      getDisplayWidth(tool) + TITLE_MARGIN > width ? [{ text: tool, style: 'bold', code: true }] : []
    const fullFooter = full ? undefined : layOutIfFits([BLANK, ...warnings, ...header])
    const minCallRows = buildExcerpt(
      [...name, ...body.slice(0, MIN_CALL_ROWS)],
      getTextWidth(width),
      MIN_CALL_ROWS,
    ).length
    const pinnedFooter = fullFooter && height - fullFooter.length >= minCallRows ? fullFooter : undefined
    const pinnedLines = pinnedFooter ?? layOutIfFits(warnings)
    const requiredBlocks = [...name, ...body, ...(pinnedLines ? [] : warnings)]
    return {
      blocks: pinnedFooter ? requiredBlocks : [...requiredBlocks, BLANK, ...header],
      requiredCount: requiredBlocks.length,
      pinned: pinnedLines ?? [],
    }
  }, [tool, body, warnings, header, full, width, height])
  const rows = Math.min(height - pinned.length, getWrappedDocument(blocks, getTextWidth(width)).rows)
  return (
    <Box flexDirection="column">
      <ScrollPane blocks={blocks} requiredCount={requiredCount} scroll={scroll} width={width} height={rows} />
      <Lines lines={pinned} />
    </Box>
  )
}
