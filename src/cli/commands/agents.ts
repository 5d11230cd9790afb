import { truncateText } from '../../base/escape.ts'
import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { formatCount, formatList, formatDuration } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { buildAgentTree, describeHost, type AgentTreeNode } from '../../client/agent-tree.ts'
import { createSubscription } from '../../client/home-registry.ts'
import type { AgentAction } from '../../ipc/agent.ts'
import {
  formatCacheHitRate,
  describeControl,
  describeActivity,
  describeAgentState,
  getAgentLabel,
} from '../../formatters/agents.ts'
import { stripSessionPrefix, abbreviateId } from '../../formatters/requests.ts'
import type { Invocation, CommandHandler } from '../invocation.ts'
import { openAllHomes, withHomes } from '../open-home.ts'
import { printLine, printJson, printTable, printToStderr, printWarning } from '../output.ts'

/** Runs `callback` on the agents of every reachable home. */
function withAgents(
  invocation: Invocation,
  callback: (nodes: AgentTreeNode[], isComplete: boolean) => Promise<number>,
) {
  return withHomes(invocation, createSubscription('cli', 'hosts'), async homes => {
    await openAllHomes(homes)
    const connectedHomes = homes.all.filter(home => home.link.state === 'up')
    const failures = await Promise.all(
      connectedHomes.map(({ client }) => client.call('watchAgents', { on: true }).catch(describeError)),
    )
    const problems = [...homes.problems, ...failures.filter(failure => failure !== null)]
    problems.forEach(printWarning)
    return callback(buildAgentTree(connectedHomes), problems.length === 0)
  })
}

const serializeAgent = ({ home, host, agent }: AgentTreeNode) => ({
  ...agent,
  call: agent.call && { ...agent.call, since: new Date(agent.call.since).toISOString() },
  jobs: (agent.jobs ?? []).map(job => ({ ...job, since: new Date(job.since).toISOString() })),
  home: home.id,
  host,
})

const formatAgentRow = ({ agent, depth }: AgentTreeNode): string[] => [
  abbreviateId(agent.id),
  '  '.repeat(depth) + truncateText(getAgentLabel(agent), 48),
  describeAgentState(agent),
  String(agent.steps),
  formatCount(agent.tokens.input + agent.tokens.output),
  formatCacheHitRate(agent.tokens),
  agent.call ? formatDuration(Date.now() - agent.call.since) : '',
  describeActivity(agent),
]

export const runAgentsCommand: CommandHandler = invocation =>
  withAgents(invocation, async (agentNodes, isComplete) => {
    const exitCode = isComplete ? 0 : 1
    if (invocation.options.json) return (printJson(agentNodes.map(serializeAgent)), exitCode)
    if (agentNodes.length === 0) printLine(t('agents.none'))
    const header = [
      '',
      ...(['agent', 'state', 'steps', 'tokens', 'cached', 'time', 'call'] as const).map(name => t(`column.${name}`)),
    ]
    for (const [host, hostAgents] of Map.groupBy(agentNodes, describeHost)) {
      printLine(host)
      await printTable([header, ...hostAgents.map(formatAgentRow)], '  ')
    }
    return exitCode
  })

/** Implements `stop`, `pause` and `resume`. The operand is an agent id or a unique prefix of one. */
export const createControlHandler =
  (action: AgentAction): CommandHandler =>
  invocation =>
    withAgents(invocation, async agentNodes => {
      const id = invocation.operand.trim().toLowerCase()
      const normalizeId = (text: string) => stripSessionPrefix(text.toLowerCase())
      const exactMatches = agentNodes.filter(({ agent }) => normalizeId(agent.id) === normalizeId(id))
      const matches =
        exactMatches.length > 0
          ? exactMatches
          : agentNodes.filter(
              ({ agent }) => normalizeId(id) !== '' && normalizeId(agent.id).startsWith(normalizeId(id)),
            )
      const ids = [...new Set(matches.map(({ agent }) => agent.id))]
      if (ids.length > 1) throw new UserFacingError('agents.ambiguous', { id, known: formatList(ids, 5) })
      let affectedCount = 0
      for (const { home, host, agent } of matches)
        affectedCount += await home.client.call('controlAgent', { host, id: agent.id, action })
      if (affectedCount === 0) throw new UserFacingError('agents.unknown', { id })
      if (invocation.options.json) printJson({ id: ids[0], action, agents: affectedCount })
      else printLine(describeControl(action, affectedCount))
      if (action === 'pause')
        printToStderr(t('agents.pauseEnds', { wait: formatDuration(matches[0]?.home.unattendedTimeoutMs ?? 0) }))
      return 0
    })
