import { translateValue } from '../../../base/translate.ts'
import { describeAgentNode, type AgentTreeNode } from '../../../client/agent-tree.ts'
import { describeActivity } from '../../../formatters/agents.ts'
import { createSpan, type Line } from '../../text/line.ts'
import { fitColumn, layOutTable } from '../../text/table.ts'
import { getAgentStateIndicator } from '../agents/state-indicators.ts'
import { buildAgentNameLine } from './name-line.ts'

const getActivityText = ({ agent }: AgentTreeNode): string =>
  agent.alarm === 'question'
    ? translateValue('alarm', agent.alarm)
    : describeActivity(agent) || translateValue('agentState', agent.state)

export function buildActiveAgentLines(agents: readonly AgentTreeNode[], width: number, maxRows: number): Line[] {
  const activeAgents = agents.filter(({ agent }) => agent.state !== 'idle')
  const visible = activeAgents.slice(0, Math.max(0, activeAgents.length < maxRows ? maxRows : maxRows - 2))
  if (visible.length === 0) return []
  const table = layOutTable<AgentTreeNode>(
    [
      { width: 1, value: ({ agent }) => [createSpan(...getAgentStateIndicator(agent))] },
      {
        ...fitColumn(visible, describeAgentNode, Math.floor(width * 0.4), 80),
        value: (each, cells) => buildAgentNameLine(describeAgentNode(each), cells),
      },
      {
        ...fitColumn(visible, getActivityText, Math.floor(width * 0.3), 200),
        style: ({ agent }) => (agent.repeats ? 'bad' : 'dim'),
      },
    ],
    width,
  )
  const hiddenCount = activeAgents.length - visible.length
  return [[], ...visible.map(table.renderRow), ...(hiddenCount > 0 ? [[createSpan(`+${hiddenCount}`, 'dim')]] : [])]
}
