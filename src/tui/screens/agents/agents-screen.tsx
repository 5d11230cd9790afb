import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t, translateValue } from '../../../base/translate.ts'
import { describeHost, describeAgentNode, isLooping, type AgentTreeNode } from '../../../client/agent-tree.ts'
import { describeActivity, getAgentLabel } from '../../../formatters/agents.ts'
import { abbreviateId } from '../../../formatters/requests.ts'
import type { Commands } from '../../input/commands.ts'
import type { Size } from '../../parts/lines.tsx'
import type { ListProps } from '../../parts/list-pane.tsx'
import { createViewerDialog } from '../../state/dialog.ts'
import { getAgentKey } from '../../state/agent-monitor.ts'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { BLANK } from '../../text/document.ts'
import { confirmStopAgent, controlAgent } from './agent-actions.ts'
import { buildAgentDetailBlocks, buildAgentSummaryBlocks } from './agent-blocks.ts'
import { AgentsView, type AgentItem, type AgentRow } from './agents-view.tsx'

type Item = (AgentRow & { node: AgentTreeNode }) | { heading: string }

/** Every live agent of every host and home, as a tree. */
export class AgentsScreen implements Screen {
  filter = ''
  readonly isMultiHome = true
  private readonly shared: SharedState
  /** Incremented on every update to invalidate the memoized rows. */
  private revision = 0
  private readonly getItems = memoizeLast((filter: string, _revision: number) => this.buildItems(filter))
  private readonly list = new ListState(
    () => this.getItems(this.filter, this.revision),
    item => ('key' in item ? item.key : undefined),
  )

  constructor(shared: SharedState) {
    this.shared = shared
  }

  get commands(): Commands {
    const agentNode = this.selected
    if (!agentNode) return {}
    const { shared } = this
    const { agent } = agentNode
    const target = { ...agentNode, id: agent.id, name: describeAgentNode(agentNode) }
    return {
      ...this.list.commands,
      'agents.open': () => this.openDetails(agentNode),
      'agents.pause': agent.state !== 'paused' && (() => controlAgent(shared, target, 'pause')),
      'agents.resume': (agent.state === 'paused' || !!agent.stopped) && (() => controlAgent(shared, target, 'resume')),
      'agents.stop': () => confirmStopAgent(shared, target),
    }
  }

  get needsPeriodicRedraw(): boolean {
    return this.list.items.some(item => 'agent' in item && item.agent.call)
  }

  private get selected(): AgentTreeNode | undefined {
    const item = this.list.selected
    return item && 'node' in item ? item.node : undefined
  }

  onEnter(): void {
    const alarmedAgent = this.shared.agentMonitor.agents.find(
      ({ agent }) => agent.alarm === 'runaway' || isLooping(agent),
    )
    this.revision++
    if (alarmedAgent) this.list.select(getAgentKey(alarmedAgent))
  }

  notify(): void {
    this.revision++
  }

  render(size: Size) {
    const { selected } = this
    const emptyText = this.filter ? undefined : t('agents.none')
    const list: ListProps<AgentItem> = this.list.props
    return (
      <AgentsView
        list={list}
        details={selected ? buildAgentSummaryBlocks(selected) : []}
        emptyText={emptyText}
        now={Date.now()}
        {...size}
      />
    )
  }

  private buildItems(filter: string): Item[] {
    const matches = createFilterMatcher(filter)
    const rows = this.shared.agentMonitor.agents.flatMap(agentNode => {
      const { home, agent, depth } = agentNode
      const name = getAgentLabel(agent)
      const label = depth > 0 ? `${'  '.repeat(depth - 1)}└ ${name}` : name
      const isShown =
        !filter ||
        matches(
          name,
          agent.id,
          agent.preset,
          translateValue('agentState', agent.state),
          describeActivity(agent),
          home.name,
        )
      return isShown ? { key: getAgentKey(agentNode), agent, label, node: agentNode } : []
    })
    return [...Map.groupBy(rows, row => describeHost(row.node))].flatMap(([heading, members]) => [
      { heading },
      ...members,
    ])
  }

  private async openDetails(agentNode: AgentTreeNode): Promise<void> {
    const { home, host, agent } = agentNode
    const details = await home.client.call('agentDetails', { host, id: agent.id })
    if (!details) throw new UserFacingError('agents.unknown', { id: abbreviateId(agent.id) })
    this.shared.dialog = createViewerDialog(t('column.agent'), [
      ...buildAgentSummaryBlocks(agentNode),
      BLANK,
      ...buildAgentDetailBlocks(details),
    ])
  }
}
