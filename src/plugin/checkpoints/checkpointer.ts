import { containsPath, type Paths } from '../../base/paths.ts'
import { describeError } from '../../base/user-facing-error.ts'
import { getShellEquivalent, type CallAnalysis, type SessionFileHistory } from '../../calls/operations.ts'
import { getToolEntry, runsCode } from '../../calls/tools.ts'
import { createCallId, type JournalCall } from '../../checkpoints/journal.ts'
import { takeUndoNotice } from '../../checkpoints/undo-notices.ts'
import { usesCheckpoints } from '../../confinement/spec/confinement-context.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { CallContextBuilder } from '../evaluation/call-context-builder.ts'
import { isReadOnlyCommand } from '../evaluation/call-evaluator.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import { formatCheckpointFailed, formatUndoNotice } from '../model-text.ts'
import { getCallMetadata } from '../requests/call-metadata.ts'
import { ExternalFileHistory } from './external-file-history.ts'
import { JobTracker } from './job-tracker.ts'
import type { LossReporter } from './loss-reporter.ts'
import type { SessionCheckpoints } from './session-checkpoints.ts'
import type { TrackerPool } from './tracker-pool.ts'

interface Dependencies {
  paths: Paths
  pool: TrackerPool
  contexts: CallContextBuilder
  losses: LossReporter
  reportError(error: unknown): void
}

interface SessionState {
  externalFiles: ExternalFileHistory
  /** The user has allowed code to run without checkpoints. */
  acceptsFailure?: boolean
}

const getSessionId = (agent: HostAgent): string => agent.rootId ?? agent.id

/** A program that only calls tools writes nothing itself, and neither does delegating to a subagent. */
function canWrite(tool: string, analysis: CallAnalysis): boolean {
  const { input, readOnly } = getToolEntry(tool)
  if (input === 'program') return getShellEquivalent(analysis) !== undefined
  if (input === 'shell') return !isReadOnlyCommand(tool, analysis)
  if (input === 'file') return analysis.operations.some(({ kind }) => kind === 'write')
  return runsCode(tool) || !(readOnly || input === 'text' || input === 'accessRequest')
}

/** The paths that a file tool writes. Undefined for any other call. */
function listNamedPaths(tool: string, { operations }: CallAnalysis): string[] | undefined {
  const { input } = getToolEntry(tool)
  const paths = operations.flatMap(operation => (operation.kind === 'write' ? operation.real : []))
  return (input === 'file' || input === 'patch') && paths.every(path => path !== undefined) ? paths : undefined
}

/** Whether the call's card lists all that it destroys, which it cannot do for a script. */
const namesEveryLoss = ({ operations }: CallAnalysis): boolean =>
  operations.some(({ destructiveEffects }) => destructiveEffects) &&
  operations.every(operation => operation.kind !== 'command' || operation.readOnly || operation.destructiveEffects)

/** Takes a checkpoint around each call that can write. */
export class Checkpointer {
  private readonly deps: Dependencies
  private readonly jobs: JobTracker
  private readonly sessions = new WeakMap<HostAgent, SessionState>()
  private readonly journalIds = new WeakMap<HostCall, string>()

  constructor(deps: Dependencies) {
    this.deps = deps
    this.jobs = new JobTracker(deps.losses, deps.reportError)
  }

  /** Starts the first checkpoint while the model is still answering. */
  beforeStep(agent: HostAgent): void {
    if (usesCheckpoints(this.deps.contexts.getAgentRules(agent))) this.openSession(agent).catch(() => {})
  }

  /** Tells a main agent which files the user has restored since its last step. */
  takeUndoNotice(agent: HostAgent): string | undefined {
    const restoredPaths = agent.parent ? [] : takeUndoNotice(this.deps.paths.checkpoints, agent.id)
    return restoredPaths.length > 0 ? formatUndoNotice(restoredPaths) : undefined
  }

  /** Call this before `call` is evaluated, which depends on who wrote each file and on whether an undo is possible. */
  async prepareCall(call: HostCall): Promise<void> {
    const { agent } = call
    const record = ToolCallRecord.get(call)
    const { policy, caller, context } = this.deps.contexts.build(call)
    if (!agent || !policy || !caller || !context.analysis || call.remoteHost !== undefined) return
    if (!canWrite(call.tool, context.analysis)) return
    const { externalFiles, acceptsFailure } = this.getSessionState(agent)
    let checkpoints: SessionCheckpoints | undefined
    let failure: string | undefined
    const isEnabled = usesCheckpoints({ policy, caller })
    if (isEnabled) checkpoints = await this.openSession(agent).catch(error => void (failure = describeError(error)))
    const { workspace } = context.analysis.executionContext
    const selectHistory = (path: string) => (containsPath(workspace, path) ? checkpoints : externalFiles)
    const fileHistory: SessionFileHistory = {
      hasCreated: (path, stat) => !!selectHistory(path)?.hasCreated(path, stat),
      isLastModifier: (path, stat) => !!selectHistory(path)?.isLastModifier(path, stat),
    }
    record.checkpoint = {
      fileHistory,
      isAvailable: !!checkpoints,
      failure: runsCode(call.tool) && !acceptsFailure ? failure : undefined,
    }
    record.invalidateAnalysis()
  }

  /** `runTool` runs the tool's body. */
  async runCall<T>(call: HostCall, runTool: () => Promise<T>): Promise<T> {
    const { agent } = call
    const { evaluation, checkpoint } = ToolCallRecord.get(call)
    const { analysis } = evaluation?.context ?? {}
    if (!agent || !analysis || !checkpoint) return runTool()
    const session = this.getSessionState(agent)
    const { decision } = evaluation ?? {}
    session.acceptsFailure ||= decision?.verdict === 'ask' && decision.askRule?.kind === 'unsaved'
    const endCheckpoint = checkpoint.isAvailable ? await this.beginCheckpoint(call, agent, analysis) : undefined
    const recordCallEnd = session.externalFiles.recordCallStart(analysis)
    try {
      return await runTool()
    } finally {
      recordCallEnd()
      await endCheckpoint?.().catch(this.deps.reportError)
    }
  }

  close(): void {
    this.jobs.close()
    this.deps.pool.close()
  }

  /** Returns the function that records what `call` changed. Throws if `call` relied on a checkpoint that failed. */
  private async beginCheckpoint(call: HostCall, agent: HostAgent, analysis: CallAnalysis) {
    const metadata = getCallMetadata(call)
    const journalCall: JournalCall = {
      id: createCallId(),
      session: getSessionId(agent),
      title: metadata.session,
      agent: metadata.assignment ?? undefined,
      tool: metadata.tool,
      summary: metadata.summary,
      parent: call.program && this.journalIds.get(call.program),
    }
    this.journalIds.set(call, journalCall.id)
    const begin = async () => {
      const checkpoints = await this.openSession(agent)
      journalCall.paths = listNamedPaths(call.tool, analysis)?.map(path => checkpoints.toJournalPath(path))
      await checkpoints.tracker.beginCall(journalCall)
      return checkpoints
    }
    // A tracker that fails closes itself, so the second attempt gets a new one, as after the store was deleted.
    const checkpoints = await begin()
      .catch(begin)
      .catch(error => {
        if (!this.getSessionState(agent).acceptsFailure) throw new Error(formatCheckpointFailed(describeError(error)))
      })
    if (!checkpoints) return undefined
    return async () => {
      await this.jobs.trackNewJobs(agent, checkpoints, journalCall, metadata)
      const isEdit = !!journalCall.paths && !analysis.operations.some(operation => operation.destructiveEffects)
      const lostPaths = await checkpoints.endCall(journalCall, isEdit)
      if (!ToolCallRecord.get(call).isApproved || !namesEveryLoss(analysis))
        this.deps.losses.report(agent, metadata, journalCall.id, lostPaths)
    }
  }

  private openSession(agent: HostAgent): Promise<SessionCheckpoints> {
    return this.deps.pool.getSession(agent.directories.workspace, getSessionId(agent))
  }

  private getSessionState(agent: HostAgent): SessionState {
    const [main = agent] = agent.chain
    const state = this.sessions.get(main) ?? { externalFiles: new ExternalFileHistory() }
    this.sessions.set(main, state)
    return state
  }
}
