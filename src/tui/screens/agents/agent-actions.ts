import { escapeText } from '../../../base/escape.ts'
import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t } from '../../../base/translate.ts'
import type { HomeState } from '../../../client/home-state.ts'
import type { AgentAction } from '../../../ipc/agent.ts'
import { describeControl } from '../../../formatters/agents.ts'
import { abbreviateId } from '../../../formatters/requests.ts'
import { createConfirmDialog } from '../../state/dialog.ts'
import type { SharedState } from '../../state/shared-state.ts'

export interface AgentTarget {
  home: HomeState
  host: string
  id: string
  /** The display name for confirmation dialogs. */
  name: string
}

export async function controlAgent(
  shared: SharedState,
  { home, host, id }: AgentTarget,
  action: AgentAction,
): Promise<void> {
  const count = await home.client.call('controlAgent', { host, id, action })
  if (count === 0) throw new UserFacingError('agents.unknown', { id: abbreviateId(id) })
  shared.showNotice(describeControl(action, count), 'good')
}

export function confirmStopAgent(shared: SharedState, target: AgentTarget): void {
  const blocks = [{ text: t('agents.stopText', { agent: escapeText(target.name) }) }]
  shared.dialog = createConfirmDialog(t('key.agents.stop'), blocks, () => controlAgent(shared, target, 'stop'))
}
