import { t, translateValue } from '../../base/translate.ts'
import { buildAgentTree, describeAgentNode, isLooping, type AgentTreeNode } from '../../client/agent-tree.ts'
import type { LiveAgent } from '../../ipc/agent.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'

const getAlarm = (agent: LiveAgent): string | undefined => agent.alarm ?? (isLooping(agent) ? 'looping' : undefined)

export const getAgentKey = ({ home, host, agent }: AgentTreeNode): string => `${home.name} ${host} ${agent.id}`

/** Tracks the live agents of every home, and notifies listeners of new alarms. */
export class AgentMonitor {
  private readonly homes: HomeRegistry
  private readonly listeners: ((message: string) => void)[] = []
  private tree: AgentTreeNode[] | undefined
  private alarms = new Map<string, string>()

  constructor(homes: HomeRegistry) {
    this.homes = homes
    homes.subscribe((home, update) => {
      // Errors are ignored: a disconnect is reported separately and ends the subscription.
      if (update.type === 'link' && update.link.state === 'up')
        home.client.call('watchAgents', { on: true }).catch(() => {})
      if (['agents', 'hostGone', 'link', 'policy'].includes(update.type)) this.tree = undefined
      if (update.type === 'agents') this.detectAlarms()
    })
  }

  get agents(): readonly AgentTreeNode[] {
    return (this.tree ??= buildAgentTree(this.homes.all))
  }

  get counts(): Record<'running' | 'waiting' | 'paused' | 'looping', number> {
    const counts = { running: 0, waiting: 0, paused: 0, looping: 0 }
    for (const { agent } of this.agents) {
      if (Object.hasOwn(counts, agent.state)) counts[agent.state as keyof typeof counts]++
      if (isLooping(agent)) counts.looping++
    }
    return counts
  }

  onAlarm(listener: (message: string) => void): void {
    this.listeners.push(listener)
  }

  private detectAlarms(): void {
    const previousAlarms = this.alarms
    this.alarms = new Map()
    for (const agentNode of this.agents) {
      const alarm = getAlarm(agentNode.agent)
      if (!alarm) continue
      this.alarms.set(getAgentKey(agentNode), alarm)
      // A resumed agent that is still looping raises no second alarm.
      const previousAlarm = previousAlarms.get(getAgentKey(agentNode))
      if (previousAlarm === alarm || (previousAlarm && alarm === 'looping')) continue
      const what = translateValue('alarm', alarm, { count: agentNode.agent.repeats?.count ?? 0 })
      for (const listener of this.listeners) listener(t('alarm.news', { agent: describeAgentNode(agentNode), what }))
    }
  }
}
