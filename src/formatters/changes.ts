// The sentences about checkpoints and undo. They contain file names and commands, which the caller must escape.
import { formatList } from '../base/quantities.ts'
import { isMessageKey, t, translateValue } from '../base/translate.ts'
import type { ChangedCall, ChangedFile, ChangedSession, FileDiff, UndoResult, UnsavedPath } from '../ipc/changes.ts'
import { abbreviateId, joinLabels } from './requests.ts'

const MAX_LISTED_LOST_PATHS = 5

/** The prefix of a session's id that lists show and commands accept. An undo keeps its `undo-`. */
export const abbreviateSessionId = (id: string): string =>
  id.startsWith('undo-') ? `undo-${abbreviateId(id.slice('undo-'.length))}` : abbreviateId(id)

/** "Fix the totals", or "Undo of a6775638 · Fix the totals". */
export const getSessionTitle = ({ title, undoes }: Pick<ChangedSession, 'title' | 'undoes'>): string =>
  joinLabels(undoes && t('changes.undoOf', { session: abbreviateSessionId(undoes) }), title) || t('changes.untitled')

/** "2 calls · 5 files · 1 file of yours deleted or overwritten". */
export const describeSessionCounts = ({ callCount, fileCount, lostCount }: ChangedSession): string =>
  joinLabels(
    t('changes.calls', { count: callCount }),
    t('changes.files', { count: fileCount }),
    lostCount > 0 && t('changes.lostFiles', { count: lostCount }),
  )

/** `paths` are the first of the `pathCount` files that a call deleted or overwrote. */
export function formatLostPaths(paths: readonly string[], pathCount: number): string {
  const listedPaths = paths.slice(0, MAX_LISTED_LOST_PATHS)
  const [list, count] = [listedPaths.join(', '), pathCount - listedPaths.length]
  return count > 0 ? t('unit.andMore', { list, count }) : list
}

export const getCallNotes = ({ isBackground, isInterrupted }: ChangedCall): string[] => [
  ...(isBackground ? [t('changes.background')] : []),
  ...(isInterrupted ? [t('changes.interrupted')] : []),
]

/** A directory or a repository ends with `/`. */
export const formatChangedPath = ({ path, type }: ChangedFile): string =>
  type === 'directory' || type === 'repository' ? `${path}/` : path

/** What a call did to the file: "created", "modified" or "deleted". */
export const describeFileStatus = ({ status }: ChangedFile): string => translateValue('fileStatus', status)

/** What an undo will do to a file of its plan: "recreate", "revert" or "delete". */
export const describeUndoAction = ({ status }: ChangedFile): string => translateValue('undoAction', status)

/** The labels beside a file: the user's lost work, its type, a missing copy and an uncertain attribution. */
export const getFileNotes = ({ type, isLost, isUnsaved, uncertainty }: ChangedFile): string[] => [
  ...(isLost ? [t('changes.lost')] : []),
  ...(type === 'repository' ? [t('changes.repository')] : type === 'symlink' ? [t('changes.symlink')] : []),
  ...(isUnsaved ? [t('changes.notSaved')] : []),
  ...(uncertainty ? [translateValue('uncertainty', uncertainty)] : []),
]

export const describeSkipCause = (cause: string): string => translateValue('skipCause', cause)

/** Whether `force` would restore a file that was skipped for `cause`. */
export const isForceable = (cause: string): boolean => cause !== 'unsaved' && cause !== 'not-empty'

export const describeUndoFailure = (cause: string): string =>
  isMessageKey(`undoFailure.${cause}`) ? translateValue('undoFailure', cause) : t('undo.systemError', { code: cause })

/** One line for each cause, with at most `maxPathCount` paths. */
export const describeUnsavedPaths = (unsaved: readonly UnsavedPath[], maxPathCount = 10): string[] =>
  [...Map.groupBy(unsaved, ({ cause }) => (isMessageKey(`unsaved.${cause}`) ? cause : 'other'))].map(([cause, group]) =>
    translateValue('unsaved', cause, {
      paths: formatList(
        group.map(({ path }) => path),
        maxPathCount,
      ),
    }),
  )

/** Empty if the diff was not omitted. */
export const describeOmittedDiff = ({ omitted }: FileDiff): string => translateValue('omittedDiff', omitted)

/** "3 files will be restored. 1 will be skipped." */
export const describeUndoPlan = ({ files, skipped }: UndoResult): string =>
  [
    files.length > 0
      ? t('undo.willRestore', { count: files.length })
      : t(skipped.length > 0 ? 'undo.nothing' : 'undo.upToDate'),
    ...(skipped.length > 0 ? [t('undo.willSkip', { count: skipped.length })] : []),
  ].join(' ')

/** "Restored 3 files. Skipped 1.", or why the undo did not run. */
export function describeUndoResult({ outcome, files, skipped, failed }: UndoResult): string {
  if (outcome !== 'done') return translateValue('undo', outcome)
  return [
    t('undo.restored', { count: files.length }),
    ...(skipped.length > 0 ? [t('undo.skipped', { count: skipped.length })] : []),
    ...(failed.length > 0 ? [t('undo.failed', { count: failed.length })] : []),
  ].join(' ')
}
