import type { ReactElement } from 'react'
import { ListDetailPane } from '../parts/list-detail-pane.tsx'
import { Lines, getTextWidth, type Size } from '../parts/lines.tsx'
import { getItemWidth } from '../parts/list-pane.tsx'
import { ScrollPane } from '../parts/scroll-pane.tsx'
import type { Dialog } from '../state/dialog.ts'
import { buildExcerpt } from '../text/document.ts'
import { createSpan } from '../text/line.ts'

/** A dialog takes the whole body, which works at any size. Its title is in the divider above. */
export function renderDialog(dialog: Dialog, { width, height }: Size): ReactElement {
  if (dialog.kind === 'picker') {
    return (
      <ListDetailPane
        list={dialog.list.props}
        line={choice => choice.line(getItemWidth(width))}
        details={choice => choice.preview?.() ?? []}
        detailHeight={Math.max(2, Math.min(8, height - dialog.list.items.length - 1))}
        width={width}
        height={height}
      />
    )
  }
  if (dialog.kind !== 'input')
    return <ScrollPane blocks={dialog.blocks} scroll={dialog.scroll.props} width={width} height={height} />
  const field = [createSpan('> ', 'accent'), ...dialog.field.renderLine(getTextWidth(width) - 2)]
  return <Lines lines={[field, [], ...buildExcerpt(dialog.about, getTextWidth(width), height - 2)]} height={height} />
}
