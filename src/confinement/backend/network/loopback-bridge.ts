import { createServer, type Server, type Socket } from 'node:net'
import type { NetworkTarget } from '../../../base/addresses.ts'
import { listLoopbackServices, countUnconnectedSockets } from './socket-tables.ts'
import { spliceSockets } from './splice-sockets.ts'

/** One service can stop and another start between two polls, leaving the socket count unchanged. */
const SERVICE_LIST_TTL_MS = 2000

/** The loopback interface of one network namespace. */
export interface LoopbackEndpoint {
  getPid(): number | 'self'
  listen(server: Server, target: NetworkTarget): Promise<void>
  /** Resolves to undefined if `client` is denied. */
  connect(target: NetworkTarget, client: Socket): Promise<Socket | undefined>
}

/** Forwards each service on `serviceEndpoint` to the same port on `clientEndpoint`. */
export class LoopbackBridge {
  /** The listeners on `clientEndpoint`, by service. The value is undefined if listening failed. */
  readonly listeners = new Map<string, Server | undefined>()
  private readonly serviceEndpoint: LoopbackEndpoint
  private readonly clientEndpoint: LoopbackEndpoint
  private readonly clients = new Set<Socket>()
  private socketCount: number | undefined
  private readAt = 0

  constructor(serviceEndpoint: LoopbackEndpoint, clientEndpoint: LoopbackEndpoint) {
    this.serviceEndpoint = serviceEndpoint
    this.clientEndpoint = clientEndpoint
  }

  get isStale(): boolean {
    return (
      performance.now() - this.readAt > SERVICE_LIST_TTL_MS ||
      countUnconnectedSockets(this.serviceEndpoint.getPid()) !== this.socketCount
    )
  }

  invalidate(): void {
    this.socketCount = undefined
  }

  /** `isOwnListener` identifies the plugin's listeners on `serviceEndpoint`, which must not be forwarded. */
  async update(isOwnListener: (service: string) => boolean): Promise<void> {
    const { listeners, serviceEndpoint } = this
    this.socketCount = countUnconnectedSockets(serviceEndpoint.getPid())
    this.readAt = performance.now()
    const services = new Set(
      (await listLoopbackServices(serviceEndpoint.getPid())).filter(service => !isOwnListener(service)),
    )
    for (const [service, listener] of listeners)
      if (!(listener && services.has(service)) && listeners.delete(service)) listener?.close()
    await Promise.all(
      Array.from(services, async each => listeners.has(each) || listeners.set(each, await this.openListener(each))),
    )
  }

  close(): void {
    for (const listener of this.listeners.values()) listener?.close()
    for (const client of this.clients) client.destroy()
  }

  private async openListener(service: string): Promise<Server | undefined> {
    const [port, host = ''] = service.split(' ')
    const target = { host, port: Number(port) }
    const listener = createServer({ allowHalfOpen: true, pauseOnConnect: true }, async client => {
      this.clients.add(client)
      client.on('error', () => {}).on('close', () => this.clients.delete(client))
      const upstream = await this.serviceEndpoint.connect(target, client.unref()).catch(() => undefined)
      if (upstream && !client.destroyed) return spliceSockets(client, upstream)
      upstream?.destroy()
      client.destroy()
    })
    // The port may already be in use on `clientEndpoint`.
    return this.clientEndpoint
      .listen(
        listener.unref().on('error', () => {}),
        target,
      )
      .then(
        () => listener,
        () => undefined,
      )
  }
}
