import { hash } from 'node:crypto'
import type { Paths } from '../../base/paths.ts'
import { getGitDirectory } from '../../checkpoints/file-version.ts'
import { createCallId, listUnfinishedCalls } from '../../checkpoints/journal.ts'
import { restoreFiles } from '../../checkpoints/restore.ts'
import { addUndoNotice } from '../../checkpoints/undo-notices.ts'
import { planUndo } from '../../checkpoints/undo-plan.ts'
import type { UndoParams, UndoResult } from '../../ipc/changes.ts'
import { summarizeChanges } from './changed-files.ts'
import { readSession, selectChanges } from './session-changes.ts'

/** Failures that mean that somebody else's work is in the way. */
const SKIP_CAUSES: Record<string, string> = { changed: 'changed', ENOTEMPTY: 'not-empty' }

/** The files of a repository that were skipped for one cause are listed as that repository. */
function collapseRepositories(skipped: UndoResult['skipped']): UndoResult['skipped'] {
  const collapsed = skipped.map(({ path, cause }) => ({
    path: (cause === 'repository' && getGitDirectory(path)) || path,
    cause,
  }))
  return [...new Map(collapsed.map(each => [each.path, each])).values()]
}

/** Plans an undo, and carries it out if `params.fingerprint` shows that the user has seen that plan. */
export async function undoChanges(
  paths: Paths,
  params: UndoParams,
  onProgress: (doneCount: number, totalCount: number) => void = () => {},
): Promise<UndoResult> {
  const { workspace, session } = params
  const { store, journals, calls, unsaved } = await readSession(paths, params)
  const { steps, skipped } = await planUndo(store, workspace, selectChanges(calls, params), params.force)
  const files = summarizeChanges(steps)
  // A prompt that runs `git status` can rewrite the index at any time, so a repository counts as listed.
  const fingerprint = hash('sha256', JSON.stringify([files, steps.filter(({ path }) => !getGitDirectory(path))]))
  const plan = { fingerprint, files, skipped: collapseRepositories(skipped), failed: [], unsaved }
  if (params.fingerprint === undefined) return { ...plan, outcome: 'planned' }
  // A program that waits for a paused nested call changes nothing, but cannot be told from one that computes.
  const isBusy = journals.some(
    journal => journal.isOpen && listUnfinishedCalls(journal).some(call => !call.isBackground),
  )
  if (isBusy || params.fingerprint !== fingerprint) return { ...plan, outcome: isBusy ? 'busy' : 'changed' }
  if (steps.length === 0) return { ...plan, outcome: 'done' }

  const id = createCallId()
  const call = {
    id,
    session: `undo-${id}`,
    title: calls.findLast(({ title }) => title)?.title,
    tool: 'undo',
    summary: '',
    undoes: session,
  }
  const failures = await restoreFiles(store, workspace, steps, call, doneCount => onProgress(doneCount, steps.length))
  const failedPaths = new Set(failures.map(({ path }) => path))
  const restoredFiles = summarizeChanges(steps.filter(({ path }) => !failedPaths.has(path)))
  for (const each of new Set([calls[0]?.undoes ?? session, ...(params.notify ?? [])]))
    addUndoNotice(
      paths.checkpoints,
      each,
      restoredFiles.map(({ path }) => path),
    )
  return {
    ...plan,
    outcome: 'done',
    files: restoredFiles,
    skipped: [
      ...plan.skipped,
      ...failures.flatMap(({ path, cause }) => (SKIP_CAUSES[cause] ? { path, cause: SKIP_CAUSES[cause] } : [])),
    ],
    failed: failures.filter(({ cause }) => !SKIP_CAUSES[cause]),
    undoSession: call.session,
  }
}
