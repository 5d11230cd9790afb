import type { AgentDetails, LiveAgent } from '../../ipc/agent.ts'
import type { HostEvent } from '../../ipc/host-protocol.ts'
import { getMaskStatus } from '../filter/mask-report.ts'
import type { Grants } from '../requests/grants.ts'
import type { RequestQueue } from '../requests/request-queue.ts'
import type { AgentControl } from './agent-control.ts'
import type { AgentRegistry, TrackedAgent } from './agent-registry.ts'
import type { Alarms } from './alarms.ts'

/** Changes within this interval are sent as one event. */
const DEBOUNCE_MS = 200
const MAX_REPORTED_TOOLS = 200

type Send = (event: HostEvent) => void

interface Dependencies {
  agents: AgentRegistry
  control: AgentControl
  alarms: Pick<Alarms, 'getAlarm'>
  queue: Pick<RequestQueue, 'requests' | 'racedRequests'>
  grants: Pick<Grants, 'listForAgent'>
}

/** Sends agent state to subscribed clients. It does no work while there are none. */
export class AgentFeed {
  private readonly deps: Dependencies
  private readonly subscribers = new Set<Send>()
  private readonly changed = new Set<TrackedAgent>()
  private timer: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    this.deps = deps
    for (const event of ['added', 'acted', 'removed'] as const)
      deps.agents.on(event, tracked => this.markChanged(tracked))
  }

  setSubscribed(send: Send, on: boolean): void {
    if (!on) return void this.subscribers.delete(send)
    this.subscribers.add(send)
    send({ type: 'agents', all: true, changed: this.deps.agents.map(this.createDescriber()), gone: [] })
  }

  getDetails(id: string): AgentDetails | null {
    const tracked = this.deps.agents.findById(id)
    if (!tracked) return null
    const { agent, tools, activity } = tracked
    return {
      mask: getMaskStatus(tools.mask),
      loadedTools: [...tools.mask.loaded].slice(0, MAX_REPORTED_TOOLS),
      grants: this.deps.grants.listForAgent(agent),
      calls: activity.latestCalls,
      program: activity.latestProgram,
    }
  }

  stop(): void {
    clearTimeout(this.timer)
  }

  private markChanged(tracked: TrackedAgent): void {
    if (this.subscribers.size === 0) return
    this.changed.add(tracked)
    this.timer ??= setTimeout(() => this.flush(), DEBOUNCE_MS).unref()
  }

  private flush(): void {
    const { agents } = this.deps
    const describe = this.createDescriber()
    const changed = agents.map(tracked => (this.changed.has(tracked) ? describe(tracked) : [])).flat()
    const gone = [...this.changed].flatMap(tracked => (agents.isLive(tracked) ? [] : tracked.agent.id))
    this.changed.clear()
    this.timer = undefined
    for (const send of this.subscribers) send({ type: 'agents', all: false, changed, gone })
  }

  private createDescriber(): (tracked: TrackedAgent) => LiveAgent {
    const { queue, control, alarms } = this.deps
    const requestingIds = new Set(queue.requests.map(request => request.sessionId))
    const hostPromptIds = new Set(queue.racedRequests.map(request => request.sessionId))
    return ({ agent, activity: { steps, call, tokens, repeats } }) => {
      const { id, role, preset, assignment, parent } = agent
      const alarm = alarms.getAlarm(agent)
      const isWaiting = requestingIds.has(id) || alarm === 'question'
      return {
        id,
        parent: parent?.id ?? null,
        role,
        preset,
        assignment,
        workspace: parent ? undefined : agent.directories.workspace,
        title: parent ? undefined : agent.title,
        alarm,
        hasPrompt: hostPromptIds.has(id) || undefined,
        state: control.isPaused(agent) ? 'paused' : isWaiting ? 'waiting' : agent.isRunning ? 'running' : 'idle',
        stopped: control.isStopped(agent) || undefined,
        jobs: agent.jobs.listRunning(),
        steps,
        call,
        tokens,
        repeats,
      }
    }
  }
}
