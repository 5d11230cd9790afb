import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import type { AddressInfo, Server, Socket } from 'node:net'
import type { Server as Proxy } from 'proxy-chain'
import { LOCALHOST, type NetworkTarget } from '../../../base/addresses.ts'
import { LoopbackBridge, type LoopbackEndpoint } from './loopback-bridge.ts'
import { NetworkNamespace } from './network-namespace.ts'
import type { ConnectionAuthorizer } from './proxy.ts'
import { readPeerAncestry } from './socket-tables.ts'
import { connectUpstream } from './splice-sockets.ts'

const POLL_INTERVAL_MS = 200
const IDLE_TIMEOUT_MS = 60_000
/** Outside DSH's sandbox a daemon can outlive its command, so this many released leases stay valid. */
const MAX_RELEASED_LEASES = 200

/** Gives a call's processes access to the confined network, and identifies their connections. */
export interface ProxyLease {
  nsenterArgv: string[]
  /** All of 127.0.0.0/8 is loopback, so each call can reach the proxy at an address of its own. */
  proxy: NetworkTarget
  /** Call when the command exits. Processes that it left running can still connect. */
  release(): void
}

const denyAll: ConnectionAuthorizer = async () => 'The command that this connection belongs to has ended.'

/**
 * The network shared by a host's confined processes. Outbound traffic goes to the proxy or to the host's loopback
 * services, and is authorized per call. Servers inside are also forwarded to the host's loopback.
 */
export class ConfinedNetwork {
  private readonly namespace = new NetworkNamespace()
  private readonly authorizers = new Map<string, ConnectionAuthorizer>()
  private readonly activeAddresses = new Set<string>()
  private readonly releasedAddresses: string[] = []
  private readonly hostServiceBridge: LoopbackBridge
  private readonly confinedServiceBridge: LoopbackBridge
  private proxy: Promise<Proxy> | undefined
  private proxyPort = 0
  private pendingUpdate: Promise<unknown> = Promise.resolve()
  private pollTimer: NodeJS.Timeout | undefined
  private usedAt = 0
  private isClosed = false

  constructor() {
    const { namespace } = this
    const hostEndpoint: LoopbackEndpoint = {
      getPid: () => 'self',
      listen: async (server, target) => void (await once(server.listen(target), 'listening')),
      connect: async (target, client) => {
        const authorize = await this.findAuthorizer(client)
        return (await authorize({ host: LOCALHOST, port: target.port })) ? undefined : connectUpstream(client, target)
      },
    }
    const namespaceEndpoint: LoopbackEndpoint = {
      getPid: () => namespace.pid ?? 0,
      listen: (server, target) => this.listenInNamespace(server, target),
      connect: target => namespace.connect(target),
    }
    this.hostServiceBridge = new LoopbackBridge(hostEndpoint, namespaceEndpoint)
    this.confinedServiceBridge = new LoopbackBridge(namespaceEndpoint, hostEndpoint)
  }

  /** Starts the helper, proxy and polling if necessary, and updates the bridges. */
  async start(): Promise<void> {
    if (this.isClosed) throw new Error('The plugin was unloaded.')
    this.usedAt = performance.now()
    await this.namespace.start()
    await (this.proxy ??= this.startProxy().catch(error => ((this.proxy = undefined), Promise.reject(error))))
    this.pollTimer ??= setTimeout(() => void this.pollServices(), POLL_INTERVAL_MS).unref()
    await this.updateBridges()
  }

  /** Call before a command, which must reach every running service. The scan overlaps with policy evaluation. */
  refreshHostServices(): void {
    this.hostServiceBridge.invalidate()
    if (this.pollTimer) void this.updateBridges()
  }

  issueLease(authorize: ConnectionAuthorizer): ProxyLease {
    const host = `127.${[...randomBytes(3)].map(byte => 1 + (byte % 254)).join('.')}`
    if (this.authorizers.has(host)) return this.issueLease(authorize)
    this.authorizers.set(host, authorize)
    this.activeAddresses.add(host)
    return {
      nsenterArgv: this.namespace.nsenterArgv,
      proxy: { host, port: this.proxyPort },
      release: () => {
        this.activeAddresses.delete(host)
        if (this.releasedAddresses.push(host) > MAX_RELEASED_LEASES)
          this.authorizers.delete(this.releasedAddresses.shift() ?? '')
      },
    }
  }

  async close(): Promise<void> {
    this.isClosed = true
    this.authorizers.clear()
    clearTimeout(this.pollTimer)
    await this.pendingUpdate
    this.hostServiceBridge.close()
    this.confinedServiceBridge.close()
    this.namespace.close()
    await this.proxy?.then(proxy => proxy.close(true)).catch(() => {})
  }

  private async startProxy(): Promise<Proxy> {
    const { createProxy } = await import('./proxy.ts')
    const proxy = createProxy(client => this.authorizers.get(client.localAddress ?? '') ?? denyAll)
    await this.listenInNamespace(proxy.server, { host: '0.0.0.0', port: 0 })
    this.proxyPort = (proxy.server.on('error', () => {}).address() as AddressInfo).port
    return proxy
  }

  private async listenInNamespace(server: Server, target: NetworkTarget): Promise<void> {
    await once(server.listen(await this.namespace.listen(target)), 'listening')
  }

  /** A bridged connection has no proxy address, so its call is identified by its process's `https_proxy`. */
  private async findAuthorizer(client: Socket): Promise<ConnectionAuthorizer> {
    const { namespace } = this
    await namespace.start()
    for await (const text of readPeerAncestry(client, namespace.pid ?? 0, namespace.name)) {
      const authorize = this.authorizers.get(/https_proxy[=\0]http:\/\/([\d.]+)/.exec(text)?.[1] ?? '')
      if (authorize) return authorize
    }
    return denyAll
  }

  /** Runs sequentially, or each bridge could forward the other's listeners. The next poll retries a failure. */
  private updateBridges(): Promise<unknown> {
    const { hostServiceBridge, confinedServiceBridge } = this
    const updateBoth = async () => {
      if (this.isClosed) return
      const isProxy = (service: string) => service.startsWith(`${this.proxyPort} `)
      if (confinedServiceBridge.isStale)
        await confinedServiceBridge.update(each => isProxy(each) || !!hostServiceBridge.listeners.get(each))
      if (hostServiceBridge.isStale) await hostServiceBridge.update(each => !!confinedServiceBridge.listeners.get(each))
    }
    return (this.pendingUpdate = this.pendingUpdate.then(updateBoth).catch(() => {}))
  }

  private async pollServices(): Promise<void> {
    const isBusy = this.activeAddresses.size > 0 || this.confinedServiceBridge.listeners.size > 0
    if (isBusy) this.usedAt = performance.now()
    // Restart a crashed helper, so that listeners for stopped servers are still removed from the host's loopback.
    if (isBusy) await this.namespace.start().catch(() => {})
    await this.updateBridges()
    if (this.isClosed) return
    const isIdle = performance.now() - this.usedAt > IDLE_TIMEOUT_MS
    if (isIdle) this.namespace.stopHelper()
    this.pollTimer = isIdle ? undefined : setTimeout(() => void this.pollServices(), POLL_INTERVAL_MS).unref()
  }
}
