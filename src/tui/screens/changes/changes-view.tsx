import { Box } from 'ink'
import { formatTime } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import { formatChangedPath, getSessionTitle } from '../../../formatters/changes.ts'
import { describeCall, getProjectName, joinLabels } from '../../../formatters/requests.ts'
import type { ChangedFile } from '../../../ipc/changes.ts'
import { VerticalDivider } from '../../parts/divider.tsx'
import { Lines, type Size } from '../../parts/lines.tsx'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import { getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import { ScrollPane, type ScrollProps } from '../../parts/scroll-pane.tsx'
import type { Block } from '../../text/document.ts'
import { buildCell, createSpan, getLineWidth, type Line, type Style } from '../../text/line.ts'
import type { ChangeRow } from './change-rows.ts'

export const SIDE_BY_SIDE_WIDTH = 110
const LIST_SHARE = 0.45
/** A row's right-hand text is dropped if less than this is left for its name. */
const MIN_NAME_WIDTH = 20

/** The letters of `git status --short`. */
const STATUS_LETTERS: Record<string, [string, Style]> = {
  created: ['A', 'good'],
  modified: ['M', 'warn'],
  deleted: ['D', 'bad'],
}

/** `!` marks the user's lost work, and `?` an uncertain attribution. */
const buildMarks = (files: readonly ChangedFile[], hasLoss = files.some(({ isLost }) => isLost)): Line => [
  createSpan(hasLoss ? '! ' : '', 'bad'),
  createSpan(files.some(({ uncertainty }) => uncertainty) ? '? ' : '', 'warn'),
]

/** Today's times have no date, and older ones have only the date. */
function formatShortTime(time: number, now: number): string {
  const text = formatTime(time)
  return text.startsWith(formatTime(now).slice(0, 10)) ? text.slice(11, 16) : text.slice(5, 10)
}

function buildRowParts({ session, call, file, isExpanded }: ChangeRow, now: number): [name: Line, labels: string] {
  if (file) {
    const [letter, style] = STATUS_LETTERS[file.status] ?? [file.status, 'plain']
    return [
      [createSpan(`    ${letter} `, style), ...buildMarks([file]), createSpan(formatChangedPath(file))],
      joinLabels(file.isLost && t('changes.lost'), file.isUnsaved && t('changes.notSaved')),
    ]
  }
  const foldMark = createSpan(`${call ? '  ' : ''}${isExpanded ? '−' : '+'} `, 'dim')
  if (call)
    return [
      [foldMark, ...buildMarks(call.files), createSpan(describeCall(call))],
      joinLabels(t('changes.files', { count: call.files.length }), formatShortTime(call.at, now)),
    ]
  const title = joinLabels(getProjectName(session.workspace), getSessionTitle(session))
  return [
    [foldMark, ...buildMarks([], session.lostCount > 0), createSpan(title, 'bold')],
    joinLabels(t('changes.files', { count: session.fileCount }), formatShortTime(session.changedAt, now)),
  ]
}

function buildRowLine(row: ChangeRow, now: number, width: number): Line {
  const [name, labels] = buildRowParts(row, now)
  const suffix = [createSpan(labels && `  ${labels}`, 'dim')]
  const nameWidth = width - getLineWidth(suffix)
  return nameWidth < MIN_NAME_WIDTH ? buildCell(name, width) : [...buildCell(name, nameWidth), ...suffix]
}

interface ChangesViewProps extends Size {
  list: ListProps<ChangeRow>
  /** The selected row's summary, followed by its diff if that is visible. */
  preview: Block[]
  scroll: ScrollProps
  isDiffMaximized: boolean
  /** The progress of an undo. */
  status: string | undefined
  emptyText: string | undefined
  now: number
}

export function ChangesView({
  list,
  preview,
  scroll,
  isDiffMaximized,
  status,
  emptyText,
  now,
  ...size
}: ChangesViewProps) {
  const height = size.height - (status ? 1 : 0)
  const hasRows = list.items.length > 0
  const isSideBySide = hasRows && !isDiffMaximized && size.width >= SIDE_BY_SIDE_WIDTH
  const showsList = !hasRows || !isDiffMaximized
  const listWidth = isSideBySide ? Math.floor(size.width * LIST_SHARE) : size.width
  const diffWidth = isSideBySide ? size.width - listWidth - 1 : size.width
  return (
    <Box flexDirection="column">
      <Box>
        {showsList && (
          <Box flexDirection="column" width={listWidth} flexShrink={0}>
            <ListDetailPane
              list={list}
              line={row => buildRowLine(row, now, getItemWidth(listWidth))}
              emptyText={emptyText}
              details={isSideBySide ? undefined : () => preview}
              detailHeight={5}
              width={listWidth}
              height={height}
            />
          </Box>
        )}
        {isSideBySide && <VerticalDivider height={height} />}
        {(isSideBySide || !showsList) && (
          <Box flexDirection="column" width={diffWidth} flexShrink={0}>
            <ScrollPane blocks={preview} scroll={scroll} width={diffWidth} height={height} />
          </Box>
        )}
      </Box>
      {status && <Lines lines={[[createSpan(status, 'accent')]]} />}
    </Box>
  )
}
