import { t } from '../../../base/translate.ts'
import type { HomeState, PendingHomeRequest } from '../../../client/home-state.ts'
import type { AnswerResult } from '../../../ipc/request.ts'
import { describeAgent, describeCall } from '../../../formatters/requests.ts'
import { createConfirmDialog } from '../../state/dialog.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { createSpan } from '../../text/line.ts'

type Deny = (pending: PendingHomeRequest) => Promise<AnswerResult>

/** Denies only `requests`, and none that arrives while the dialog is open. */
function confirmDeny(
  shared: SharedState,
  title: string,
  text: string,
  requests: readonly PendingHomeRequest[],
  deny: Deny,
) {
  const blocks = requests.map(({ request }) => ({ text: describeCall(request), prefix: [createSpan('✗ ', 'bad')] }))
  shared.dialog = createConfirmDialog(title, [{ text }, ...blocks], async () => {
    const results = await Promise.all(requests.map(deny))
    if (results.length > 1 && results.every(result => result === 'denied'))
      shared.showNotice(t('queue.deniedMany', { count: requests.length }))
  })
}

export function confirmDenyMarked(shared: SharedState, ids: ReadonlySet<string>, deny: Deny): void {
  const marked = shared.homes.requests.filter(({ request }) => ids.has(request.id))
  confirmDeny(shared, t('key.queue.denyMarked'), t('queue.denyMarkedText', { count: marked.length }), marked, deny)
}

export function confirmDenyAgent(shared: SharedState, { home, request }: PendingHomeRequest, deny: Deny): void {
  const agentRequests = [...home.requests.values()].filter(other => other.request.sessionId === request.sessionId)
  const text = t('queue.denyAgentText', { count: agentRequests.length, agent: describeAgent(request) })
  confirmDeny(shared, t('key.queue.denyAgent'), text, agentRequests, deny)
}

export function confirmEscalation(shared: SharedState, homes: readonly HomeState[]): void {
  const text = t('queue.escalateText', { names: homes.map(home => home.name).join(', ') })
  const enableEscalation = (home: HomeState) =>
    shared.save(rules => ({ ...rules, subagentEscalation: true }), t('queue.escalated'), home)
  shared.dialog = createConfirmDialog(
    t('key.queue.escalate'),
    [{ text }],
    () => Promise.all(homes.map(enableEscalation)),
    false,
  )
}
