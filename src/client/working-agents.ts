// Keeps an undo from running beside an agent that works in the same workspace.
import { setTimeout } from 'node:timers/promises'
import type { SessionKey, UndoParams, UndoResult } from '../ipc/changes.ts'
import { buildAgentTree, type AgentTreeNode } from './agent-tree.ts'
import type { HomeState } from './home-state.ts'

const BUSY_TIMEOUT_MS = 5000
const BUSY_RETRY_INTERVAL_MS = 250

/** Compares text only, since the paths can be those of a remote machine with another operating system. */
function areNestedPaths(first: string, second: string): boolean {
  const [a = '', b = ''] = [first, second].map(path => path.replaceAll('\\', '/').replace(/\/?$/, '/'))
  return a.startsWith(b) || b.startsWith(a)
}

/**
 * The main agents in `workspace` that are running or waiting, or have a subagent that is. It turns `watchAgents` on,
 * and leaves it on.
 */
export async function findWorkingAgents(home: HomeState, { workspace, session }: SessionKey): Promise<AgentTreeNode[]> {
  await home.client.call('watchAgents', { on: true })
  const nodes = buildAgentTree([home])
  const workingRoots = new Set(
    nodes.flatMap(({ agent, root }) => (agent.state === 'running' || agent.state === 'waiting' ? root : [])),
  )
  return nodes.filter(
    ({ agent }) =>
      workingRoots.has(agent) &&
      (agent.id === session || (!!agent.workspace && areNestedPaths(agent.workspace, workspace))),
  )
}

/** Pauses each of `agents` with its subagents. A call that has already started runs to its end. */
export async function pauseAgents(agents: readonly AgentTreeNode[]): Promise<void> {
  for (const { home, host, agent } of agents)
    await home.client.call('controlAgent', { host, id: agent.id, action: 'pause' })
}

/** Runs the undo, and retries for `BUSY_TIMEOUT_MS` while a call still runs. `pausedAgents` are told what it restored. */
export async function undoWhenIdle(
  home: HomeState,
  params: UndoParams & { fingerprint: string },
  pausedAgents: readonly AgentTreeNode[],
): Promise<UndoResult> {
  const notify = pausedAgents.map(({ agent }) => agent.id)
  const deadline = performance.now() + BUSY_TIMEOUT_MS
  for (;;) {
    const result = await home.client.call('undo', { ...params, notify })
    if (result.outcome !== 'busy' || performance.now() >= deadline) return result
    await setTimeout(BUSY_RETRY_INTERVAL_MS)
  }
}
