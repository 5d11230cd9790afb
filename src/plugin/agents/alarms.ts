import { getToolEntry } from '../../calls/tools.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import { getCallMetadata } from '../requests/call-metadata.ts'
import type { Notice } from '../requests/notifier.ts'
import { GUARD_ACTOR } from '../requests/request-queue.ts'
import { toListFields } from '../requests/submission.ts'
import type { AgentControl } from './agent-control.ts'

/** Without a UI, a question call fails within this delay, and so raises no alarm. */
const QUESTION_DELAY_MS = 500

interface Dependencies {
  control: Pick<AgentControl, 'applyAction' | 'isPaused'>
  getRepeatLimit(): number
  onAlarm(agent: HostAgent): void
}

/** Tracks agents that need the user but have no request: they asked a question, or keep repeating a failed call. */
export class Alarms {
  private readonly deps: Dependencies
  private readonly timers = new WeakMap<HostCall, NodeJS.Timeout>()
  private readonly activeAlarms = new Map<HostAgent, { call: HostCall; notice: Notice }>()

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  get notices(): Notice[] {
    return [...this.activeAlarms.values()].map(({ notice }) => notice)
  }

  getAlarm(agent: HostAgent): string | undefined {
    return this.activeAlarms.get(agent)?.notice.event
  }

  handleCallStart(call: HostCall): void {
    if (getToolEntry(call.tool).asksUser)
      this.timers.set(call, setTimeout(() => this.raiseAlarm(call, 'question'), QUESTION_DELAY_MS).unref())
  }

  /** Pauses the agent at each multiple of the repeat limit, so a resumed agent gets the same number of retries. */
  handleCallEnd(call: HostCall, failureCount: number): void {
    const { control, getRepeatLimit } = this.deps
    const { agent } = call
    clearTimeout(this.timers.get(call))
    if (!agent) return
    if (this.activeAlarms.get(agent)?.call === call) this.activeAlarms.delete(agent)
    if (failureCount === 0 || failureCount % getRepeatLimit() !== 0 || control.isPaused(agent)) return
    if (control.applyAction(agent.id, 'pause', GUARD_ACTOR, `↻${failureCount} ${getCallMetadata(call).summary}`) > 0)
      this.raiseAlarm(call, 'runaway')
  }

  /** Call it when an agent may have been resumed or stopped. */
  clearStaleAlarm(agent: HostAgent, isRemoved = false): void {
    if (isRemoved || (this.getAlarm(agent) === 'runaway' && !this.deps.control.isPaused(agent)))
      this.activeAlarms.delete(agent)
  }

  private raiseAlarm(call: HostCall, event: 'question' | 'runaway'): void {
    if (!call.agent) return
    const notice = { event, createdAt: Date.now(), ...toListFields(getCallMetadata(call)) }
    this.activeAlarms.set(call.agent, { call, notice })
    this.deps.onAlarm(call.agent)
  }
}
