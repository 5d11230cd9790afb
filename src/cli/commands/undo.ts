import { formatDuration } from '../../base/quantities.ts'
import { t, translateMessage } from '../../base/translate.ts'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { describeAgentNode, type AgentTreeNode } from '../../client/agent-tree.ts'
import type { HomeState } from '../../client/home-state.ts'
import { findWorkingAgents, pauseAgents, undoWhenIdle } from '../../client/working-agents.ts'
import {
  abbreviateSessionId,
  describeSkipCause,
  describeUndoAction,
  describeUndoFailure,
  describeUndoPlan,
  describeUndoResult,
  describeUnsavedPaths,
  formatChangedPath,
  getFileNotes,
  isForceable,
} from '../../formatters/changes.ts'
import { abbreviateId } from '../../formatters/requests.ts'
import type { UndoParams, UndoResult } from '../../ipc/changes.ts'
import { askConfirmation, isInteractive } from '../confirm.ts'
import { printFileTable, type FileRow } from '../file-table.ts'
import { formatCommand } from '../format-command.ts'
import { UsageError, type CliOptions, type CommandHandler, type Invocation } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { clearProgress, printLine, printProgress, printTable } from '../output.ts'
import { formatSessionHeading, selectSession } from '../select-session.ts'
import { resolveUndoPaths } from '../undo-paths.ts'

/** A call that was still running when its agent was paused can invalidate the plan. */
const MAX_PLAN_COUNT = 3

const toSkippedRows = (skipped: UndoResult['skipped'], label: string): FileRow[] =>
  skipped.map(({ path, cause }) => ({ label, path, note: describeSkipCause(cause) }))

async function printPlan(plan: UndoResult, options: CliOptions): Promise<void> {
  const rows = [
    ...plan.files.map(file => ({
      label: describeUndoAction(file),
      path: formatChangedPath(file),
      note: getFileNotes(file).join('; '),
    })),
    ...toSkippedRows(plan.skipped, t('undo.skipLabel')),
  ]
  const isAbbreviated = await printFileTable(rows, !options['dry-run'])
  printLine()
  if (isAbbreviated) printLine(t('changes.abbreviated', { option: '--dry-run' }))
  for (const line of describeUnsavedPaths(plan.unsaved)) printLine(line)
  printLine(describeUndoPlan(plan))
  if (!options.force && plan.skipped.some(({ cause }) => isForceable(cause))) printLine(t('undo.forceHint'))
}

async function printResult(result: UndoResult, plan: UndoResult, invocation: Invocation): Promise<void> {
  const plannedSkips = new Set(plan.skipped.map(({ path }) => path))
  const newSkips = result.skipped.filter(({ path }) => !plannedSkips.has(path))
  printLine(describeUndoResult(result))
  if (result.outcome !== 'done') return
  await printFileTable(
    [
      ...toSkippedRows(newSkips, t('undo.skippedLabel')),
      ...result.failed.map(({ path, cause }) => ({
        label: t('undo.failedLabel'),
        path,
        note: describeUndoFailure(cause),
      })),
    ],
    false,
  )
  if (result.undoSession && result.files.length > 0)
    printLine(
      t('undo.redoHint', { command: formatCommand(invocation, 'undo', abbreviateSessionId(result.undoSession)) }),
    )
}

async function confirmStep(question: string, { yes }: CliOptions): Promise<boolean> {
  if (!yes && !isInteractive()) throw new UsageError('undo.needsYes')
  const isConfirmed = yes || (await askConfirmation(question))
  if (!isConfirmed) printLine(t('undo.cancelled'))
  return isConfirmed
}

/** Returns the exit status. It appends the agents that it pauses to `pausedAgents`. */
async function confirmAndUndo(
  home: HomeState,
  invocation: Invocation,
  params: UndoParams,
  pausedAgents: AgentTreeNode[],
): Promise<number> {
  const { options } = invocation
  for (let planCount = 1; ; planCount++) {
    const plan = await home.client.call('undo', params)
    await printPlan(plan, options)
    if (options['dry-run'] || plan.files.length === 0) return 0
    if (!(await confirmStep(t('undo.question'), options))) return 1

    const agents = await findWorkingAgents(home, params)
    if (agents.length > 0) {
      printLine(t('undo.workingAgents'))
      await printTable(
        agents.map(node => [abbreviateId(node.agent.id), describeAgentNode(node)]),
        '  ',
      )
      if (!(await confirmStep(t('undo.pauseQuestion'), options))) return 1
      pausedAgents.push(...agents)
      await pauseAgents(agents)
    }

    const result = await undoWhenIdle(home, { ...params, fingerprint: plan.fingerprint }, pausedAgents).finally(
      clearProgress,
    )
    if (result.outcome !== 'changed' || planCount === MAX_PLAN_COUNT) {
      await printResult(result, plan, invocation)
      return result.outcome === 'done' && result.failed.length === 0 ? 0 : 1
    }
    printLine(t('undo.replanning'))
  }
}

async function undoSession(home: HomeState, invocation: Invocation): Promise<number> {
  const { selected } = await selectSession(home, invocation)
  if (!selected) throw new UserFacingError('undo.needsSession', { command: formatCommand(invocation, 'changes') })
  const { workspace, session } = selected
  const { to, force } = invocation.options
  const paths = await resolveUndoPaths(home, invocation, selected)
  printLine(formatSessionHeading(selected))
  printLine(home.abbreviatePath(workspace))
  const pausedAgents: AgentTreeNode[] = []
  try {
    return await confirmAndUndo(home, invocation, { workspace, session, to, paths, force }, pausedAgents)
  } finally {
    for (const { agent } of pausedAgents)
      printLine(t('undo.resumeHint', { command: formatCommand(invocation, 'resume', abbreviateId(agent.id)) }))
    if (pausedAgents.length > 0) printLine(t('agents.pauseEnds', { wait: formatDuration(home.unattendedTimeoutMs) }))
  }
}

export const runUndoCommand: CommandHandler = invocation =>
  withHome(
    invocation,
    'hosts',
    home => undoSession(home, invocation),
    update => update.type === 'progress' && printProgress(translateMessage(update.message)),
  )
