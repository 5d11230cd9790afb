import { t } from '../base/translate.ts'
import type { LiveAgent } from '../ipc/agent.ts'
import { describeAgent } from '../formatters/requests.ts'
import type { HomeState } from './home-state.ts'

export interface AgentTreeNode {
  home: HomeState
  host: string
  agent: LiveAgent
  /** The topmost live ancestor, or `agent` itself. */
  root: LiveAgent
  /** Number of live ancestors. */
  depth: number
}

/** An agent counts as looping once the same call has failed this many times. */
const LOOP_FAILURE_THRESHOLD = 5

export const isLooping = ({ state, repeats }: LiveAgent): boolean =>
  state !== 'idle' && (repeats?.count ?? 0) >= LOOP_FAILURE_THRESHOLD

const getSortPriority = (agent: LiveAgent): number =>
  agent.state === 'idle' ? 0 : agent.state === 'running' && !isLooping(agent) ? 1 : 2

/** Lists agents per host in pre-order. Sessions that need user attention come first, idle ones last. */
export function buildAgentTree(homes: readonly HomeState[]): AgentTreeNode[] {
  return homes.flatMap(home =>
    [...home.agents].flatMap(([host, agents]) => {
      const children = Map.groupBy(agents.values(), ({ parent }) => (agents.has(parent ?? '') ? parent : null))
      const flattenSubtree = (agent: LiveAgent, root: LiveAgent, depth: number): AgentTreeNode[] => [
        { home, host, agent, root, depth },
        ...(children.get(agent.id) ?? []).flatMap(child => flattenSubtree(child, root, depth + 1)),
      ]
      return (children.get(null) ?? [])
        .map(root => flattenSubtree(root, root, 0))
        .map(subtree => ({
          subtree,
          priority: subtree.reduce((highest, { agent }) => Math.max(highest, getSortPriority(agent)), 0),
        }))
        .sort((a, b) => b.priority - a.priority)
        .flatMap(({ subtree }) => subtree)
    }),
  )
}

/** A label that identifies the agent without its tree context. */
export const describeAgentNode = ({ agent, root }: AgentTreeNode): string =>
  describeAgent({ ...agent, session: root.title, project: root.workspace })

/** "box · web 4121". */
export function describeHost({ home, host }: Pick<AgentTreeNode, 'home' | 'host'>): string {
  const entry = home.hosts.get(host)
  return `${home.name} · ${entry?.link === 'up' ? t('status.hostTitle', { dshProfile: entry.status.dshProfile, pid: entry.status.pid }) : host}`
}
