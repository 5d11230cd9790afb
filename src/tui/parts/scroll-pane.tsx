import { useLayoutEffect } from 'react'
import { t } from '../../base/translate.ts'
import { getWrappedDocument, type Block } from '../text/document.ts'
import { createSpan, type Line } from '../text/line.ts'
import { Lines, getTextWidth, type Size } from './lines.tsx'

/** The part of a long text that is on screen, in rows. */
export interface Viewport {
  top: number
  height: number
  below: number
  /** Whether the last required block ends in or above the viewport. */
  reachesEnd: boolean
}

export interface ScrollProps {
  /** The requested index of the first visible row. */
  top: number
  /** Called after render with the visible range. */
  onShown(viewport: Viewport): void
}

interface ScrollPaneProps extends Size {
  blocks: readonly Block[]
  /** The number of leading blocks that the user must see. Default: all. */
  requiredCount?: number
  scroll: ScrollProps
}

/** A viewport on long text. On overflow, one row shows the hidden row counts. */
export function ScrollPane({
  blocks,
  requiredCount = blocks.length,
  scroll,
  width,
  height: availableHeight,
}: ScrollPaneProps) {
  const document = getWrappedDocument(blocks, getTextWidth(width))
  const height = Math.max(0, document.rows > availableHeight ? availableHeight - 1 : availableHeight)
  const top = Math.max(0, Math.min(scroll.top, document.rows - height))
  const below = Math.max(0, document.rows - top - height)
  const reachesEnd = height > 0 && top + height >= document.countRows(requiredCount)
  useLayoutEffect(() => scroll.onShown({ top, height, below, reachesEnd }))

  const hint: Line = [
    ...(below > 0 ? [createSpan(`↓ ${t('scroll.below', { count: below })}  `, 'warn')] : []),
    ...(top > 0 ? [createSpan(`↑ ${t('scroll.above', { count: top })}`, 'dim')] : []),
  ]
  return <Lines lines={[...document.getLines(top, height), hint].slice(0, availableHeight)} height={availableHeight} />
}
