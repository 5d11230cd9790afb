// Reads what sessions changed from the checkpoint store. No host need be running.
import { resolveLinkTarget } from '../../base/links.ts'
import { containsPath, type Paths } from '../../base/paths.ts'
import { UserFacingError } from '../../base/user-facing-error.ts'
import {
  listSessions,
  listStores,
  listUnsavedPaths,
  type RecordedCall,
  type RecordedChange,
} from '../../checkpoints/history.ts'
import { readJournals, type Journal } from '../../checkpoints/journal.ts'
import { ObjectStore } from '../../checkpoints/object-store.ts'
import { needsRecovery } from '../../checkpoints/recovery.ts'
import { WorkspaceTracker } from '../../checkpoints/workspace-tracker.ts'
import type { ChangedSession, ChangeSelection, SessionChanges, SessionKey } from '../../ipc/changes.ts'
import { parseByteSize } from '../../base/units.ts'
import { DEFAULT_SETTINGS } from '../../policy/schema.ts'
import { summarizeChanges } from './changed-files.ts'

/** First records what the calls of a killed host changed, if the store can be written. */
async function readRecoveredJournals(paths: Paths, store: ObjectStore): Promise<Journal[]> {
  const journals = await readJournals(store)
  const workspace = journals.find(needsRecovery)?.workspace
  if (!workspace) return journals
  const maxCopiedBytes = parseByteSize(DEFAULT_SETTINGS.checkpointMaxSize) / 2
  const options = {
    storeRoot: paths.checkpoints,
    excludedDirectory: resolveLinkTarget(paths.home),
    workspace,
    maxCopiedBytes,
    shouldWatch: false,
  }
  await WorkspaceTracker.open(options).then(
    tracker => tracker.close(),
    () => {},
  )
  return readJournals(store)
}

/** The sessions of every workspace that changed a file, latest first. */
export async function listChangedSessions(paths: Paths, directory = process.cwd()): Promise<ChangedSession[]> {
  const realDirectory = resolveLinkTarget(directory)
  const sessions: ChangedSession[] = []
  for (const store of await listStores(paths.checkpoints))
    for (const { id, workspace, calls } of listSessions(await readRecoveredJournals(paths, store)))
      sessions.push({
        workspace,
        session: id,
        title: calls.findLast(({ title }) => title)?.title,
        undoes: calls[0]?.undoes,
        isCurrent: containsPath(workspace, realDirectory),
        changedAt: calls.reduce((latest, { changes }) => Math.max(latest, changes.at(-1)?.at ?? 0), 0),
        callCount: calls.length,
        fileCount: new Set(calls.flatMap(({ changes }) => summarizeChanges(changes).map(({ path }) => path))).size,
        lostCount: new Set(calls.flatMap(({ lost }) => lost)).size,
      })
  return sessions.sort((a, b) => b.changedAt - a.changedAt)
}

/** Throws if the store has no such session. */
export async function readSession(paths: Paths, { workspace, session }: SessionKey) {
  const store = ObjectStore.forWorkspace(paths.checkpoints, workspace)
  const journals = await readRecoveredJournals(paths, store)
  const calls = listSessions(journals).find(({ id }) => id === session)?.calls
  if (!calls) throw new UserFacingError('changes.noSession', { session })
  return { store, journals, calls, unsaved: listUnsavedPaths(journals, session) }
}

export async function getSessionChanges(paths: Paths, key: SessionKey): Promise<SessionChanges> {
  const { calls, unsaved } = await readSession(paths, key)
  return {
    calls: calls.map(({ id, startedAt, tool, summary, agent, isBackground, isInterrupted, changes, lost }) => ({
      checkpoint: id,
      at: startedAt,
      tool,
      summary,
      agent,
      isBackground,
      isInterrupted,
      files: summarizeChanges(changes, lost),
    })),
    unsaved,
  }
}

/** The changes of `calls` that `selection` names, oldest first. A checkpoint's id can be abbreviated. */
export function selectChanges(calls: readonly RecordedCall[], { call, to, paths }: ChangeSelection): RecordedChange[] {
  const checkpoint = call ?? to
  const [first, second] =
    checkpoint === undefined ? calls.slice(0, 1) : calls.filter(({ id }) => checkpoint && id.startsWith(checkpoint))
  if (!first || second) throw new UserFacingError('changes.noCheckpoint', { checkpoint: checkpoint ?? '' })
  const isSelected = ({ path }: RecordedChange) =>
    paths?.some(each => each === '.' || path === each || path.startsWith(`${each}/`)) ?? true
  return (call === undefined ? calls.slice(calls.indexOf(first)) : [first])
    .flatMap(({ changes }) => changes.filter(isSelected))
    .sort((a, b) => a.at - b.at)
}
