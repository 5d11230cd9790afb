import type {
  ChangedCall,
  ChangedFile,
  ChangedSession,
  ChangeSelection,
  SessionChanges,
  SessionKey,
} from '../../../ipc/changes.ts'
import { createFilterMatcher } from '../../state/list-state.ts'
import { getSessionKey, type ChangeFeed } from './change-feed.ts'

/** A call with more files starts collapsed. */
const MAX_EXPANDED_FILES = 20

/** A session, one of its calls if `call` is set, or one of that call's files if `file` is set too. */
export interface ChangeRow {
  key: string
  parentKey?: string
  session: ChangedSession
  /** Undefined until the session's calls have loaded. */
  changes: SessionChanges | undefined
  call?: ChangedCall
  file?: ChangedFile
  isExpanded?: boolean
}

export const getCallKey = (session: SessionKey, checkpoint: string): string =>
  `${getSessionKey(session)}\0${checkpoint}`

export const getRowSelection = ({ session: { workspace, session }, call, file }: ChangeRow): ChangeSelection => ({
  workspace,
  session,
  call: call?.checkpoint,
  paths: file && [file.path],
})

export const sortLostFirst = (files: readonly ChangedFile[]): ChangedFile[] =>
  files.toSorted((a, b) => Number(!a.isLost) - Number(!b.isLost))

/** The visible rows, with the latest session and call first. A `filter` expands whatever contains a match. */
export function buildChangeRows(
  feed: ChangeFeed,
  expansions: ReadonlyMap<string, boolean>,
  filter: string,
): ChangeRow[] {
  const matches = createFilterMatcher(filter)
  return (feed.sessions ?? []).flatMap(session => {
    const sessionKey = getSessionKey(session)
    const changes = feed.getChanges(session)
    const sessionTexts = [session.title, session.session]
    const isSessionExpanded = !!filter || !!expansions.get(sessionKey)
    const callRows = ((isSessionExpanded && changes?.calls) || []).toReversed().flatMap((call): ChangeRow[] => {
      const key = getCallKey(session, call.checkpoint)
      const isExpanded = !!filter || (expansions.get(key) ?? call.files.length <= MAX_EXPANDED_FILES)
      const files = isExpanded
        ? call.files.filter(({ path }) => matches(path, call.tool, call.summary, call.agent, ...sessionTexts))
        : []
      if (filter && files.length === 0) return []
      return [
        { key, parentKey: sessionKey, session, changes, call, isExpanded },
        ...sortLostFirst(files).map(file => ({
          key: `${key}\0${file.path}`,
          parentKey: key,
          session,
          changes,
          call,
          file,
        })),
      ]
    })
    return callRows.length > 0 || matches(...sessionTexts)
      ? [{ key: sessionKey, session, changes, isExpanded: isSessionExpanded }, ...callRows]
      : []
  })
}
