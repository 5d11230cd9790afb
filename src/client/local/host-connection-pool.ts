import { UserFacingError, getErrorMessage } from '../../base/user-facing-error.ts'
import type { Message } from '../../base/translate.ts'
import { watchPath } from '../../base/watch-path.ts'
import { listHosts, getHostPid } from '../../ipc/endpoint.ts'
import type { HomeEvent, Subscription } from '../../ipc/home-protocol.ts'
import { HostClient } from '../../ipc/host-client.ts'
import type { HostEvent, HostStatus } from '../../ipc/host-protocol.ts'

/** After this timeout a host is reported as not responding, but the connection stays open. */
const HANDSHAKE_TIMEOUT_MS = 3000
const RECONNECT_BACKOFF = { firstMs: 500, maxMs: 30_000 }

/** Maintains a connection to each host of a home as hosts start and exit. */
export class HostConnectionPool {
  /** Why `guard/run` cannot be used. */
  problem: Message | undefined
  private readonly runDirectory: string
  private readonly subscription: Subscription
  private readonly emit: (event: HomeEvent) => void
  private readonly clients = new Map<string, HostClient>()
  private readonly statusByClient = new Map<HostClient, HostStatus>()
  /** Backoff state of unusable or disconnected hosts. A host is not reconnected while its `timer` is set. */
  private readonly retries = new Map<string, { delayMs: number; timer?: NodeJS.Timeout }>()
  private readonly reportedHostIds = new Set<string>()
  private readonly clientByRequestId = new Map<string, HostClient>()
  private stopWatching: (() => void) | undefined
  private isWatchingAgents = false
  private isClosed = false

  constructor(runDirectory: string, subscription: Subscription, emit: (event: HomeEvent) => void) {
    this.runDirectory = runDirectory
    this.subscription = subscription
    this.emit = emit
  }

  get usableClients(): HostClient[] {
    return [...this.statusByClient.keys()]
  }

  findByRequest(requestId: string): HostClient | undefined {
    return this.clientByRequestId.get(requestId)
  }

  findByGrant(grantId: string): HostClient | undefined {
    return this.usableClients.find(client => this.statusByClient.get(client)?.grants?.some(({ id }) => id === grantId))
  }

  get statuses(): HostStatus[] {
    return [...this.statusByClient.values()]
  }

  findByHost(host: string): HostClient | undefined {
    return this.clients.get(host)
  }

  /** Also applies to hosts that connect later. */
  async watchAgents(on: boolean): Promise<void> {
    this.isWatchingAgents = on
    await Promise.all(this.usableClients.map(client => this.sendWatchState(client)))
  }

  requirePresetAuthor(): HostClient {
    const author = this.usableClients.find(client => this.statusByClient.get(client)?.canAuthorPresets)
    if (!author) throw new UserFacingError('presets.cannotAuthor')
    return author
  }

  start(): Promise<unknown> {
    if (this.subscription.scope === 'live')
      this.stopWatching = watchPath(this.runDirectory, () => void this.discoverHosts())
    return this.discoverHosts()
  }

  close(): void {
    this.isClosed = true
    this.stopWatching?.()
    for (const client of this.clients.values()) client.close()
  }

  /** Connects to new hosts. Resolves once each has sent its status or is reported as unusable. */
  async discoverHosts(): Promise<unknown> {
    if (this.isClosed) return undefined
    let hostIds: string[] = []
    try {
      hostIds = listHosts(this.runDirectory)
      this.problem = undefined
    } catch (error) {
      this.problem = getErrorMessage(error)
    }
    for (const id of new Set([...this.reportedHostIds, ...this.retries.keys()])) {
      if (hostIds.includes(id) || this.clients.has(id)) continue
      clearTimeout(this.retries.get(id)?.timer)
      this.retries.delete(id)
      this.reportHostGone(id)
    }
    return Promise.all(
      hostIds.filter(id => !this.clients.has(id) && !this.retries.get(id)?.timer).map(id => this.connectToHost(id)),
    )
  }

  private connectToHost(id: string): Promise<void> {
    const { promise: settled, resolve } = Promise.withResolvers<void>()
    const connectStartedAt = performance.now()
    let hasHandshakeFailed = false
    const reportUnusable = (problem: Message) => {
      this.reportedHostIds.add(id)
      this.emit({ type: 'host', host: { id, link: 'unusable', problem } })
      resolve()
    }
    const timer = setTimeout(
      () => reportUnusable({ key: 'link.hostSilent', params: { pid: getHostPid(id) } }),
      HANDSHAKE_TIMEOUT_MS,
    )

    const client: HostClient = new HostClient(this.runDirectory, id, this.subscription, {
      onEvent: event => {
        this.reportedHostIds.add(id)
        this.forwardEvent(id, client, event)
      },
      onClose: () => {
        this.clients.delete(id)
        this.statusByClient.delete(client)
        for (const [requestId, owner] of this.clientByRequestId)
          if (owner === client) this.clientByRequestId.delete(requestId)
        if (this.isClosed) return
        if (!hasHandshakeFailed) this.reportHostGone(id)
        if (performance.now() - connectStartedAt > RECONNECT_BACKOFF.maxMs) this.retries.delete(id)
        // The host may only have stalled. If it was killed, reconnecting removes its stale socket.
        this.scheduleRetry(id)
      },
    })
    this.clients.set(id, client)
    void client.ready
      .catch(error => {
        hasHandshakeFailed = true
        if (this.isClosed) return
        // Discards the state that the host sent before it failed.
        if (this.statusByClient.has(client)) this.reportHostGone(id)
        reportUnusable(getErrorMessage(error))
      })
      .finally(() => {
        clearTimeout(timer)
        resolve()
      })
    return settled
  }

  /** Ignores errors, so that an exiting or outdated host does not block the others. */
  private sendWatchState(client: HostClient): Promise<unknown> {
    return client.call('watchAgents', { on: this.isWatchingAgents }).catch(() => {})
  }

  private reportHostGone(id: string): void {
    if (this.reportedHostIds.delete(id)) this.emit({ type: 'hostGone', id })
  }

  private scheduleRetry(id: string): void {
    const previousDelayMs = this.retries.get(id)?.delayMs
    const delayMs = previousDelayMs ? Math.min(RECONNECT_BACKOFF.maxMs, 2 * previousDelayMs) : RECONNECT_BACKOFF.firstMs
    const handleRetryTimer = () => {
      this.retries.set(id, { delayMs })
      if (this.subscription.scope === 'live') void this.discoverHosts()
    }
    this.retries.set(id, { delayMs, timer: setTimeout(handleRetryTimer, delayMs).unref() })
  }

  private forwardEvent(id: string, client: HostClient, event: HostEvent): void {
    if (event.type === 'status') {
      if (this.isWatchingAgents && !this.statusByClient.has(client)) void this.sendWatchState(client)
      this.statusByClient.set(client, event.status)
      return this.emit({ type: 'host', host: { id, link: 'up', status: event.status } })
    }
    if (event.type === 'asked') {
      this.clientByRequestId.set(event.request.id, client)
      return this.emit({ ...event, host: id })
    }
    if (event.type === 'agents') return this.emit({ ...event, host: id })
    if (event.type === 'ended') this.clientByRequestId.delete(event.id)
    this.emit(event)
  }
}
