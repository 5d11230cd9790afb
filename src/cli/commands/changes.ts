import { truncateText } from '../../base/escape.ts'
import { formatRelativeTime, formatTime } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import type { HomeState } from '../../client/home-state.ts'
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
} from '../../formatters/changes.ts'
import { joinLabels } from '../../formatters/requests.ts'
import type { ChangedCall, ChangedSession, FileDiff } from '../../ipc/changes.ts'
import { printFileTable } from '../file-table.ts'
import { formatCommand } from '../format-command.ts'
import type { CommandHandler, Invocation } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printContentLines, printJson, printLine, printTable } from '../output.ts'
import { formatSessionHeading, selectSession } from '../select-session.ts'

const MAX_LISTED_SESSIONS = 10

const serializeSession = (session: ChangedSession) => ({
  ...session,
  changedAt: new Date(session.changedAt).toISOString(),
})

/** Returns whether its list of files was abbreviated. */
function printCall(call: ChangedCall): Promise<boolean> {
  const { checkpoint, at, agent, tool, summary, files } = call
  printLine(
    joinLabels(
      t('changes.call', { checkpoint }),
      formatTime(at),
      tool !== 'undo' && (agent ?? t('role.main')),
      ...getCallNotes(call),
      summary ? `${tool}: ${summary}` : tool,
    ),
  )
  return printFileTable(
    files.map(file => ({
      label: describeFileStatus(file),
      path: formatChangedPath(file),
      note: getFileNotes(file).join('; '),
    })),
  )
}

async function printDiff(diff: FileDiff): Promise<void> {
  printLine(`--- a/${diff.path}`)
  printLine(`+++ b/${diff.path}`)
  await printContentLines(diff.omitted ? [describeOmittedDiff(diff)] : diff.lines)
}

async function printSessionList(home: HomeState, invocation: Invocation, sessions: ChangedSession[]): Promise<void> {
  if (sessions.length === 0) return
  printLine()
  printLine(t('changes.otherSessions', { command: formatCommand(invocation, 'changes', 'SESSION') }))
  await printTable(
    sessions
      .slice(0, MAX_LISTED_SESSIONS)
      .map(session => [
        abbreviateSessionId(session.session),
        formatRelativeTime(session.changedAt),
        ...(sessions.every(({ isCurrent }) => isCurrent) ? [] : [home.abbreviatePath(session.workspace)]),
        truncateText(getSessionTitle(session), 48),
        describeSessionCounts(session),
      ]),
    '  ',
  )
  if (sessions.length > MAX_LISTED_SESSIONS)
    printLine(`  ${t('changes.more', { count: sessions.length - MAX_LISTED_SESSIONS })}`)
}

export const runChangesCommand: CommandHandler = invocation =>
  withHome(invocation, 'files', async home => {
    const { sessions, selected } = await selectSession(home, invocation)
    const hasCurrent = sessions.some(({ isCurrent }) => isCurrent)
    const otherSessions = sessions.filter(session => session !== selected && (session.isCurrent || !hasCurrent))
    const { calls = [], unsaved = [] } = selected ? await home.client.call('sessionChanges', selected) : {}
    const diffs = selected && invocation.options.diff ? await home.client.call('changeDiffs', selected) : undefined
    if (invocation.options.json) {
      printJson({
        session: selected ? serializeSession(selected) : null,
        calls: calls.map(call => ({ ...call, at: new Date(call.at).toISOString() })),
        unsaved,
        diffs,
        otherSessions: otherSessions.map(serializeSession),
      })
      return 0
    }
    if (selected) {
      printLine(formatSessionHeading(selected))
      printLine(joinLabels(home.abbreviatePath(selected.workspace), describeSessionCounts(selected)))
      let isAbbreviated = false
      for (const call of calls) {
        printLine()
        if (await printCall(call)) isAbbreviated = true
      }
      printLine()
      for (const diff of diffs ?? []) await printDiff(diff)
      if (diffs?.length) printLine()
      for (const line of describeUnsavedPaths(unsaved)) printLine(line)
      if (isAbbreviated) printLine(t('changes.abbreviated', { option: '--json' }))
      const command = formatCommand(invocation, 'undo', abbreviateSessionId(selected.session))
      printLine(t('changes.undoHint', { command }))
    } else printLine(t(sessions.length > 0 ? 'changes.noneHere' : 'changes.none'))
    await printSessionList(home, invocation, otherSessions)
    return 0
  })
