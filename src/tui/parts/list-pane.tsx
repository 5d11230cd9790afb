import { useLayoutEffect } from 'react'
import { t } from '../../base/translate.ts'
import { buildCell, restyleLine, createSpan, type Line } from '../text/line.ts'
import { Excerpt, Lines, type Size } from './lines.tsx'

const CURSOR = createSpan('▸ ', 'accent')
const NO_CURSOR = createSpan('  ')

/** A snapshot of a list and its cursor. */
export interface ListProps<Item> {
  items: readonly Item[]
  /** -1 when nothing is selected. */
  index: number
  /** Called after render with the number of rows per page. */
  onPageSize(rows: number): void
}

/** The pane's `width` without the cursor and padding. */
export const getItemWidth = (width: number): number => width - 4

/** Indents `line`, such as a header, by the cursor's width. */
export const alignWithItems = (line: Line): Line => [NO_CURSOR, ...line]

/** "3/40", if the list has more than `height` items. */
export const buildPositionLine = ({ items, index }: ListProps<unknown>, height: number): Line =>
  items.length > height ? [createSpan(`${index + 1}/${items.length}`, 'dim')] : []

/**
 * The page that holds the cursor. Lists turn by whole pages, so that a cursor move redraws two rows and not all. The
 * last page ends at the last item.
 */
export function getVisiblePage<Item>(
  { items, index }: ListProps<Item>,
  height: number,
): { top: number; items: readonly Item[] } {
  const top = Math.max(0, Math.min(index - (index % Math.max(1, height)), items.length - height))
  return { top, items: items.slice(top, top + height) }
}

export interface ListPaneProps<Item> extends Size {
  list: ListProps<Item>
  line(item: Item): Line
  /** Headings are not indented. */
  isHeading?(item: Item): boolean
  /** Shown when there is no item. */
  emptyText?: string
}

export function ListPane<Item>({ list, line, isHeading, emptyText, width, height }: ListPaneProps<Item>) {
  const { onPageSize } = list
  useLayoutEffect(() => onPageSize(height), [onPageSize, height])
  const { top, items } = getVisiblePage(list, height)
  if (items.length === 0)
    return <Excerpt blocks={[{ text: emptyText ?? t('common.noMatch'), style: 'dim' }]} width={width} height={height} />
  const lines = items.map((item, row): Line => {
    if (top + row === list.index)
      return [CURSOR, ...restyleLine(buildCell(line(item), getItemWidth(width)), 'selected')]
    return isHeading?.(item) ? line(item) : alignWithItems(line(item))
  })
  return <Lines lines={lines} height={height} />
}
