import { UserFacingError } from '../../base/user-facing-error.ts'
import type { AgentAction } from '../../ipc/agent.ts'
import type { Cause } from '../../ipc/request.ts'
import type { StopFiles } from '../../store/stop-files.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { AuditLogger } from '../audit-logger.ts'
import { formatSubagentStopped } from '../model-text.ts'
import { GUARD_ACTOR, type RequestQueue } from '../requests/request-queue.ts'
import type { AgentRegistry, TrackedAgent } from './agent-registry.ts'

/** How often a paused agent checks whether a terminal is still attached. */
const POLL_INTERVAL_MS = 1000

interface Dependencies {
  agents: AgentRegistry
  auditLogger: Pick<AuditLogger, 'record' | 'tryWrite' | 'reportError'>
  stopFiles: StopFiles
  queue: Pick<RequestQueue, 'isAttended' | 'cancelMatching'>
  getTimeoutSeconds(): number
}

const AUDIT_CHANGE_BY_ACTION = { stop: 'stopped', pause: 'paused', resume: 'resumed' } as const

const listChainIds = (agent: HostAgent): string[] => agent.chain.map(({ id }) => id)

/** Stops, pauses and resumes agents, each with its descendants. */
export class AgentControl {
  private readonly deps: Dependencies
  /** Keyed by id, because DSH disposes and recreates idle subagents. With no entry, the parent state applies. */
  private readonly isPausedById = new Map<string, boolean>()
  private readonly waiters = new Map<(cause?: Cause) => void, HostAgent>()
  private readonly checkedCalls = new WeakSet<HostCall>()
  /** Maps each stopped agent's id to the ids of that agent and its ancestors. */
  private readonly stoppedChains = new Map<string, readonly string[]>()

  constructor(deps: Dependencies) {
    this.deps = deps
    deps.agents.on('added', ({ agent: { id, parent } }) => {
      if (!parent && deps.stopFiles.has(id)) this.stoppedChains.set(id, [id])
    })
  }

  /** DSH wakes an agent for a goal, a schedule, a finished job, a message or a hook. Only the user may undo a stop. */
  isStopped(agent: HostAgent): boolean {
    return this.stoppedChains.has(agent.id)
  }

  isPaused(agent: HostAgent | undefined): boolean {
    return !!agent && this.isPausedById.size > 0 && (this.isPausedById.get(agent.id) ?? this.isPaused(agent.parent))
  }

  /** Returns the number of affected agents. Only `resume` fails if the audit record cannot be written. */
  applyAction(id: string, action: AgentAction, by: string, summary?: string): number {
    const { agents, auditLogger } = this.deps
    const subtree = agents.listSubtree(id)
    const target = agents.findById(id)?.agent
    if (!target) return 0
    const { role, assignment, rootId, title } = target
    const entry = { sessionId: id, session: title, summary, role, assignment, rootSessionId: rootId }
    const isRecorded = auditLogger.record({ type: 'agent', change: AUDIT_CHANGE_BY_ACTION[action], by, ...entry })
    if (!isRecorded && action === 'resume') throw new UserFacingError('agents.notRecorded')

    for (const { agent } of subtree) this.isPausedById.delete(agent.id)
    // A stopped agent that restarts below a paused ancestor is still paused.
    if (action === 'pause' || (action === 'resume' && this.isPaused(target.parent)))
      this.isPausedById.set(id, action === 'pause')
    if (action === 'stop') this.stop(target, subtree, by)
    if (action === 'resume') this.clearStop(target)
    for (const [release, agent] of this.waiters)
      if (!this.isPaused(agent)) release(action === 'stop' ? 'stopped' : undefined)
    for (const tracked of subtree) agents.emit('acted', tracked)
    return subtree.length
  }

  /** Whether another plugin let a paused agent's `call` skip `waitBeforeCall`. */
  hasBypassedPause(call: HostCall): boolean {
    return !this.checkedCalls.has(call) && this.isPaused(call.agent)
  }

  /** Waits while `call.agent` is paused. Resolves to a `Cause` if the call must not run. */
  waitBeforeCall(call: HostCall): Promise<Cause | undefined> {
    this.checkedCalls.add(call)
    return this.waitWhilePaused(call.agent, call.signal)
  }

  async waitWhilePaused(agent: HostAgent | undefined, signal: AbortSignal | undefined): Promise<Cause | undefined> {
    const { queue, getTimeoutSeconds } = this.deps
    if (!agent || !this.isPaused(agent)) return undefined
    if (signal?.aborted) return 'interrupted'
    const { promise, resolve } = Promise.withResolvers<Cause | undefined>()
    const interrupt = () => resolve('interrupted')
    let attendedAt = performance.now()
    // This timer also keeps a headless host alive.
    const timer = setInterval(() => {
      if (queue.isAttended) attendedAt = performance.now()
      else if (performance.now() - attendedAt >= getTimeoutSeconds() * 1000) {
        resolve('paused')
        this.stopAfterTimeout(agent)
      }
    }, POLL_INTERVAL_MS)
    this.waiters.set(resolve, agent)
    signal?.addEventListener('abort', interrupt)
    return promise.finally(() => {
      clearInterval(timer)
      this.waiters.delete(resolve)
      signal?.removeEventListener('abort', interrupt)
    })
  }

  close(): void {
    this.isPausedById.clear()
    for (const release of this.waiters.keys()) release('unloaded')
  }

  /** Resuming would leave a looping agent unsupervised, and denying its calls would let it keep spending tokens. */
  private stopAfterTimeout(agent: HostAgent): void {
    const pausedAncestor = agent.chain.findLast(each => this.isPausedById.get(each.id))
    if (pausedAncestor && this.applyAction(pausedAncestor.id, 'stop', GUARD_ACTOR) === 0)
      this.applyAction(agent.id, 'stop', GUARD_ACTOR)
  }

  private stop(target: HostAgent, subtree: readonly TrackedAgent[], by: string): void {
    const { queue, auditLogger, stopFiles } = this.deps
    const ids = new Set(subtree.map(({ agent }) => agent.id))
    target.parent?.injectNotice(formatSubagentStopped(target.id, target.assignment, by === GUARD_ACTOR))
    queue.cancelMatching(request => ids.has(request.sessionId), { outcome: 'cancelled', by, cause: 'stopped' })
    for (const { agent } of subtree) this.stoppedChains.set(agent.id, listChainIds(agent))
    for (const { agent } of subtree) agent.stop().catch(error => auditLogger.reportError(error))
    if (!target.parent) auditLogger.tryWrite(() => stopFiles.add(target.id))
  }

  /** Clears the stopped state of an agent and its descendants, so that it can delegate to them again. */
  clearStop({ id, parent }: HostAgent): void {
    const { auditLogger, stopFiles } = this.deps
    if (!parent && this.stoppedChains.has(id)) auditLogger.tryWrite(() => stopFiles.delete(id))
    for (const [each, chain] of this.stoppedChains) if (chain.includes(id)) this.stoppedChains.delete(each)
  }
}
