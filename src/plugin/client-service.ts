import type { HostService } from '../ipc/host-server.ts'
import type { AgentControl } from './agents/agent-control.ts'
import type { AgentFeed } from './agents/agent-feed.ts'
import type { UsageCounter } from './agents/usage-counter.ts'
import type { LossReporter } from './checkpoints/loss-reporter.ts'
import type { Presets } from './dsh/presets.ts'
import type { StatusReporter } from './host-status.ts'
import type { PaletteWriter } from './palette-writer.ts'
import type { GrantService } from './requests/grant-service.ts'
import type { RequestQueue } from './requests/request-queue.ts'

interface Dependencies {
  queue: RequestQueue
  grantService: GrantService
  palette: PaletteWriter
  presets: Presets
  status: StatusReporter
  feed: AgentFeed
  control: AgentControl
  usage: UsageCounter
  losses: LossReporter
}

/** The IPC handlers for an authenticated client. */
export const createClientService =
  ({ queue, grantService, palette, presets, status, feed, control, usage, losses }: Dependencies): HostService =>
  ({ by, attach }, send) => {
    const scanAfter = async (change: Promise<void> | undefined) => {
      await change
      await palette.save(true)
      return null
    }
    send({ type: 'status', status: status.getStatus() })
    for (const request of queue.requests) send({ type: 'asked', request })
    const unregisterClient = queue.registerClient(attach)
    return {
      onDisconnect: () => {
        feed.setSubscribed(send, false)
        unregisterClient()
      },
      handlers: {
        card: ({ id, brief }) => queue.reloadGitState(id).then(() => queue.getCard(id, brief)),
        answer: async answer => (answer.allow && (await queue.reloadGitState(answer.id)), queue.answer(answer, by)),
        previewGrant: params => grantService.preview(params),
        previewAlways: params => grantService.previewAlways(params),
        grant: params =>
          queue.reloadGitState(params.id, ...params.also).then(() => grantService.createGrants(params, by)),
        revoke: ({ id }) => grantService.revoke(id, by),
        watchAgents: ({ on }) => (feed.setSubscribed(send, on), null),
        agentDetails: ({ id }) => feed.getDetails(id),
        controlAgent: ({ id, action }) => control.applyAction(id, action, by),
        clearLosses: ({ session, paths }) => (losses.clearRestored(session, paths), null),
        saveUsage: () => (usage.flush(), null),
        scan: () => scanAfter(undefined),
        copyPreset: ({ from, id }) => scanAfter(presets.copy(from, id)),
        removePreset: ({ id }) => scanAfter(presets.remove(id)),
      },
    }
  }
