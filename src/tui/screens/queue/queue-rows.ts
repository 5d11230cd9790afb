import { t } from '../../../base/translate.ts'
import type { HomeState, PendingHomeRequest } from '../../../client/home-state.ts'
import type { HomeRegistry } from '../../../client/home-registry.ts'
import { getConnectionProblems, getEmptyQueueReason } from '../../../client/empty-queue-reason.ts'
import { getAgentFullName, getProjectName } from '../../../formatters/requests.ts'
import type { Block } from '../../text/document.ts'

export interface QueueRow {
  id: string
  tool: string
  agentName: string
  home: string
  isRemote: boolean
  summary: string
  project: string
  /** `group:risky` or `group:secrets` matches it, or it would leave the sandbox. */
  isRisky: boolean
  createdAt: number
  expiresAt: number | undefined
  /** False while its home cannot be reached. */
  isLive: boolean
}

export function toQueueRow(pending: PendingHomeRequest): QueueRow {
  const { home, request } = pending
  const { id, tool, createdAt, expiresAt } = request
  return {
    id,
    tool,
    createdAt,
    expiresAt,
    agentName: getAgentFullName(request),
    home: home.name,
    isRemote: home.client.remote !== null,
    summary: home.abbreviatePath(request.summary),
    project: getProjectName(request.project ?? request.cwd ?? ''),
    isRisky: request.markedAs !== undefined || request.widensTo !== undefined,
    isLive: home.isAnswerable(pending),
  }
}

function getEmptyReasons(home: HomeState): string[] {
  const reason = getEmptyQueueReason(home)
  // The banner reports connection errors.
  if (reason === 'down') return []
  if (reason === undefined || reason === 'unusable') return getConnectionProblems(home)
  return [t(`empty.${reason}`), ...(reason === 'escalationOff' ? getConnectionProblems(home) : [])]
}

export function buildEmptyQueueBlocks({ all, pendingCount }: HomeRegistry, isFiltered: boolean): Block[] {
  const reasons = all.flatMap(home =>
    getEmptyReasons(home).map((text): Block => ({
      text: all.length > 1 ? `${home.name}: ${text}` : text,
      style: 'warn',
    })),
  )
  if (isFiltered)
    return [
      { text: t('common.noMatch'), style: 'bold' },
      ...reasons,
      { text: t('queue.hidden', { count: pendingCount }), style: 'warn' },
    ]
  return [
    { text: t('empty.nothing'), style: 'bold' },
    ...(reasons.length > 0 ? reasons : [{ text: t('empty.willRing'), style: 'dim' as const }]),
  ]
}
