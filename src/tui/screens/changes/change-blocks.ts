import { escapeText } from '../../../base/escape.ts'
import { formatTime } from '../../../base/quantities.ts'
import { t, translateValue } from '../../../base/translate.ts'
import type { HomeState } from '../../../client/home-state.ts'
import {
  abbreviateSessionId,
  describeFileStatus,
  describeOmittedDiff,
  describeSessionCounts,
  describeUnsavedPaths,
  formatChangedPath,
  getCallNotes,
  getFileNotes,
  getSessionTitle,
} from '../../../formatters/changes.ts'
import { describeCall, joinLabels } from '../../../formatters/requests.ts'
import type { ChangedFile, UnsavedPath } from '../../../ipc/changes.ts'
import type { FileChange } from '../../../ipc/request.ts'
import { BLANK, type Block } from '../../text/document.ts'
import type { Style } from '../../text/line.ts'
import { buildHunkBlocks } from '../queue/diff-blocks.ts'
import type { ChangeRow } from './change-rows.ts'
import type { RowDiffs } from './diff-loader.ts'

/** A block keeps line breaks, with which a file name or a command could imitate another row. */
export const createRowBlock = (text: string, style?: Style): Block => ({ text: escapeText(text), style })

export const buildUnsavedBlocks = (unsaved: readonly UnsavedPath[] = []): Block[] =>
  describeUnsavedPaths(unsaved).map(text => createRowBlock(text, 'dim'))

function buildFileBlocks(file: ChangedFile): Block[] {
  const style = file.isLost ? 'bad' : file.uncertainty || file.isUnsaved ? 'warn' : 'bold'
  return [createRowBlock(joinLabels(formatChangedPath(file), describeFileStatus(file), ...getFileNotes(file)), style)]
}

/** What the row is, and the meaning of its marks. */
export function buildSummaryBlocks({ session, changes, call, file }: ChangeRow, home: HomeState): Block[] {
  if (file) return buildFileBlocks(file)
  const files = call?.files ?? []
  const lostCount = files.filter(({ isLost }) => isLost).length
  const uncertainties = [...new Set(files.flatMap(({ uncertainty }) => uncertainty ?? []))]
  const [heading, labels] = call
    ? [describeCall(call), [formatTime(call.at), call.agent, call.checkpoint, ...getCallNotes(call)]]
    : [
        getSessionTitle(session),
        [abbreviateSessionId(session.session), home.abbreviatePath(session.workspace), describeSessionCounts(session)],
      ]
  return [
    createRowBlock(heading, 'bold'),
    ...(lostCount > 0 ? [createRowBlock(`! ${t('changes.lostFiles', { count: lostCount })}`, 'bad')] : []),
    ...uncertainties.map(cause => createRowBlock(`? ${translateValue('uncertainty', cause)}`, 'warn')),
    createRowBlock(joinLabels(...labels), 'dim'),
    ...buildUnsavedBlocks(changes?.unsaved),
  ]
}

/** Groups the lines of a unified diff into hunks, and adjacent lines with one sign into runs. */
function parseHunks(lines: readonly string[]): FileChange['hunks'] {
  const hunks: FileChange['hunks'] = []
  for (const line of lines) {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line)
    const runs = hunks.at(-1)?.runs
    const lastRun = runs?.at(-1)
    const [sign, text] = [line.charAt(0), line.slice(1)]
    if (header) hunks.push({ oldStart: Number(header[1]), newStart: Number(header[2]), runs: [] })
    else if (lastRun?.sign === sign) lastRun.text += `\n${text}`
    else runs?.push({ sign, text })
  }
  return hunks
}

/** `rowDiffs` is undefined while it loads. */
export function buildDiffBlocks(row: ChangeRow, rowDiffs: RowDiffs | undefined): Block[] {
  if (!rowDiffs) return [BLANK, { text: t('common.loading'), style: 'dim' }]
  const { diffs, omittedCount, error } = rowDiffs
  if (error) return [BLANK, { text: error, style: 'bad' }]
  const blocks = diffs.flatMap((diff): Block[] => [
    BLANK,
    ...(row.file ? [] : [createRowBlock(diff.path, 'accent')]),
    ...(diff.omitted
      ? [createRowBlock(describeOmittedDiff(diff), 'dim')]
      : buildHunkBlocks(parseHunks(diff.lines), true)),
  ])
  return omittedCount > 0
    ? [...blocks, BLANK, { text: t('changesScreen.moreFiles', { count: omittedCount }), style: 'dim' }]
    : blocks
}
