// How `changes` and `undo` find and name their session.
import { formatList } from '../base/quantities.ts'
import { t } from '../base/translate.ts'
import { UserFacingError } from '../base/user-facing-error.ts'
import type { HomeState } from '../client/home-state.ts'
import { abbreviateSessionId, getSessionTitle } from '../formatters/changes.ts'
import { stripSessionPrefix } from '../formatters/requests.ts'
import type { ChangedSession } from '../ipc/changes.ts'
import type { Invocation } from './invocation.ts'

/** `operand` is an id or a unique prefix of one. Of a session's workspaces, the current one is preferred. */
function requireSession(sessions: readonly ChangedSession[], operand: string): ChangedSession {
  const normalizeId = (id: string) => stripSessionPrefix(id.trim().toLowerCase())
  const prefix = normalizeId(operand)
  const matches = sessions.filter(({ session }) => prefix !== '' && normalizeId(session).startsWith(prefix))
  const ids = [...new Set(matches.map(({ session }) => session))]
  if (ids.length > 1) throw new UserFacingError('agents.ambiguous', { id: operand, known: formatList(ids, 5) })
  const match = matches.find(({ isCurrent }) => isCurrent) ?? matches[0]
  if (!match) throw new UserFacingError('changes.noSession', { session: operand })
  return match
}

/** `selected` is the session that the operand names, or else the latest of the current workspace that is no undo. */
export async function selectSession(home: HomeState, { operand, options }: Invocation) {
  if (home.info && home.info.checkpoints === undefined)
    throw new UserFacingError('changes.oldRemote', { destination: home.name, version: home.info.version })
  const sessions = await home.client.call('changedSessions', { directory: options.cwd })
  const selected = operand
    ? requireSession(sessions, operand)
    : sessions.find(({ isCurrent, undoes }) => isCurrent && !undoes)
  return { sessions, selected }
}

export const formatSessionHeading = (session: ChangedSession): string =>
  t('changes.heading', { session: abbreviateSessionId(session.session), title: getSessionTitle(session) })
