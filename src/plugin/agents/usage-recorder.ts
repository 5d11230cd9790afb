import { estimateTokens } from '../../base/quantities.ts'
import { CALL_TOOL } from '../../calls/tools.ts'
import type { TokenCounts } from '../../ipc/agent.ts'
import type { UsageMetric } from '../../ipc/usage.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { AgentRegistry, TrackedAgent } from './agent-registry.ts'
import type { UsageCounter } from './usage-counter.ts'

/** Records each step, call and tool load in the agent's `Activity` and in the daily usage counts. */
export class UsageRecorder {
  private readonly agents: AgentRegistry
  private readonly usage: UsageCounter

  constructor(agents: AgentRegistry, usage: UsageCounter) {
    this.agents = agents
    this.usage = usage
    agents.on('loaded', ({ agent }, names) => names.forEach(name => usage.add(agent, 'loads', name)))
  }

  recordStep(agent: HostAgent, tokens: TokenCounts): void {
    const tracked = this.agents.getOrCreate(agent)
    const { plan, savedBytes } = tracked.tools.mask
    const add = (metric: UsageMetric, amount: number) => this.usage.add(plan.subject, metric, undefined, amount)
    add('agents', tracked.activity.steps === 0 ? 1 : 0)
    add('steps', 1)
    if (tracked.tools.model) this.usage.add(plan.subject, 'models', tracked.tools.model)
    add('saved', estimateTokens(savedBytes))
    for (const metric of ['input', 'cached', 'output'] as const) add(metric, tokens[metric])
    tracked.activity.recordStep(tokens)
    this.agents.emit('acted', tracked)
  }

  recordCallStart(call: HostCall): void {
    this.updateActivity(call, ({ activity, tools: { mask } }) => {
      activity.recordCallStart(call)
      // An unknown tool name is arbitrary model output, and could contain a secret.
      if (!mask.plan.tools.has(call.tool)) return
      this.usage.add(mask.plan.subject, 'calls', call.tool)
      if (activity.recordToolUse(call.tool)) this.usage.add(mask.plan.subject, 'users', call.tool)
    })
  }

  /** Returns the number of consecutive failures of `call`. */
  recordCallEnd(call: HostCall, ok: boolean): number {
    return this.updateActivity(call, ({ activity }) => activity.recordCallEnd(call, ok)) ?? 0
  }

  /** Skips `call_tool`, whose target call is recorded separately. */
  private updateActivity<T>({ agent, tool }: HostCall, change: (tracked: TrackedAgent) => T): T | undefined {
    if (!agent || tool === CALL_TOOL) return undefined
    const result = change(this.agents.getOrCreate(agent))
    this.agents.emit('acted', this.agents.getOrCreate(agent))
    return result
  }
}
