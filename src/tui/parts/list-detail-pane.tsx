import { Box } from 'ink'
import type { Block } from '../text/document.ts'
import type { Line } from '../text/line.ts'
import { Divider } from './divider.tsx'
import { Excerpt, Lines } from './lines.tsx'
import { ListPane, buildPositionLine, type ListPaneProps } from './list-pane.tsx'

/** A list keeps at least this many rows before details get any. */
const MIN_LIST_ROWS = 5

interface ListDetailPaneProps<Item> extends ListPaneProps<Item> {
  /** Fixed lines above the list. */
  header?: readonly Line[]
  /** Shown below the list for the selected item, if there is room. */
  details?(item: Item): Block[]
  detailHeight?: number
}

/** The layout of most screens: a header, a list, and the details of the selected item. */
export function ListDetailPane<Item>({
  header = [],
  details,
  detailHeight = 3,
  width,
  height,
  ...pane
}: ListDetailPaneProps<Item>) {
  const { list } = pane
  const selected = list.items[list.index]
  const availableHeight = height - header.length
  const blocks = (selected !== undefined && details?.(selected)) || []
  const rowCount = blocks.length > 0 ? Math.max(0, Math.min(detailHeight, availableHeight - 1 - MIN_LIST_ROWS)) : 0
  const listHeight = rowCount > 0 ? availableHeight - rowCount - 1 : availableHeight
  return (
    <Box flexDirection="column">
      <Lines lines={header} />
      <ListPane {...pane} width={width} height={listHeight} />
      {rowCount > 0 && (
        <>
          <Divider right={buildPositionLine(list, listHeight)} />
          <Excerpt blocks={blocks} width={width} height={rowCount} />
        </>
      )}
    </Box>
  )
}
