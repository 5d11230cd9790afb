import type { HostAgent } from '../dsh/host-agent.ts'
import { AgentTools, type AgentToolsDependencies } from '../filter/agent-tools.ts'
import { Activity } from './activity.ts'

/** An agent and the plugin's state for it. */
export interface TrackedAgent {
  readonly agent: HostAgent
  readonly tools: AgentTools
  readonly activity: Activity
}

/**
 * `changed`: its tools were recomputed. `loaded`: it loaded the tools in `names`. `sending`: a model request is about
 * to be sent with its current tools. `acted`: its state or activity changed.
 */
export type AgentEvent = 'added' | 'changed' | 'loaded' | 'sending' | 'acted' | 'removed'

type Listener = (tracked: TrackedAgent, names: readonly string[]) => void

/** The live agents of a host, and the event source for changes to them. */
export class AgentRegistry {
  private readonly deps: Omit<AgentToolsDependencies, 'onChange' | 'onLoad'>
  private readonly reportError: (error: unknown) => void
  /** Includes disposed agents, because a call can outlive its agent. */
  private readonly trackedAgents = new WeakMap<HostAgent, TrackedAgent>()
  private readonly liveAgents = new Set<TrackedAgent>()
  private readonly listeners = new Map<AgentEvent, Listener[]>()

  constructor(deps: AgentRegistry['deps'], reportError: (error: unknown) => void) {
    this.deps = deps
    this.reportError = reportError
  }

  on(event: AgentEvent, listener: Listener): void {
    this.listeners.set(event, [...(this.listeners.get(event) ?? []), listener])
  }

  emit(event: AgentEvent, tracked: TrackedAgent, names: readonly string[] = []): void {
    for (const listener of this.listeners.get(event) ?? []) listener(tracked, names)
  }

  getOrCreate(agent: HostAgent): TrackedAgent {
    const existing = this.trackedAgents.get(agent)
    if (existing) return existing
    const tracked: TrackedAgent = {
      agent,
      activity: new Activity(),
      tools: new AgentTools(agent, {
        ...this.deps,
        onChange: () => this.emit('changed', tracked),
        onLoad: names => this.emit('loaded', tracked, names),
      }),
    }
    this.trackedAgents.set(agent, tracked)
    return tracked
  }

  add(agent: HostAgent): void {
    this.liveAgents.add(this.getOrCreate(agent))
    this.emit('added', this.getOrCreate(agent))
  }

  /** DSH has removed the agent's mask along with its scope. */
  remove(agent: HostAgent): void {
    if (this.liveAgents.delete(this.getOrCreate(agent))) this.emit('removed', this.getOrCreate(agent))
  }

  findById(id: string): TrackedAgent | undefined {
    return this.liveAgents.values().find(({ agent }) => agent.id === id)
  }

  /** The live agent `id` and all of its descendants, deepest first. */
  listSubtree(id: string): TrackedAgent[] {
    return [...this.liveAgents]
      .filter(({ agent }) => agent.chain.some(ancestor => ancestor.id === id))
      .sort((a, b) => b.agent.chain.length - a.agent.chain.length)
  }

  isLive(tracked: TrackedAgent): boolean {
    return this.liveAgents.has(tracked)
  }

  /** Calls `visit` for each live agent. If it throws, the error is reported and that agent is skipped. */
  map<T>(visit: (tracked: TrackedAgent) => T): T[] {
    return [...this.liveAgents].flatMap(tracked => {
      try {
        return [visit(tracked)]
      } catch (error) {
        this.reportError(error)
        return []
      }
    })
  }
}
