import { t } from '../base/translate.ts'
import type { LiveAgent } from '../ipc/agent.ts'
import { getEffectivePolicy, getFallbackPolicyText, type PolicyFiles } from '../policy/effective-policy.ts'
import { requirePolicy, type PolicyParseResult } from '../policy/parse.ts'
import { EMPTY_POLICY, type Policy } from '../policy/policy.ts'
import type { HomeClient, HomeUpdate, HomeConnectionState } from './home-client.ts'
import type { HomeInfo, HostEntry } from '../ipc/home-protocol.ts'
import type { HostStatus } from '../ipc/host-protocol.ts'
import type { Request } from '../ipc/request.ts'

export interface PendingHomeRequest {
  home: HomeState
  host: string
  request: Request
}

/** Client-side state of one home, maintained from its `HomeUpdate` events. */
export class HomeState {
  readonly client: HomeClient
  readonly hosts = new Map<string, HostEntry>()
  readonly requests = new Map<string, PendingHomeRequest>()
  /** Each host's agents by id, as of when they were last watched. */
  readonly agents = new Map<string, Map<string, LiveAgent>>()
  link: HomeConnectionState = { state: 'connecting' }
  /** True until all local handshakes have settled. A remote reports `up` only after its own have. */
  isConnectingToHosts: boolean
  info: HomeInfo | undefined
  files: PolicyFiles = { source: { kind: 'missing' } }
  private cachedPolicy: PolicyParseResult | undefined
  /** Entries from before a disconnect. They are shown greyed out, and dropped on reconnect unless resent. */
  private readonly staleEntries = new Set<PendingHomeRequest | HostEntry>()

  constructor(client: HomeClient) {
    this.client = client
    this.isConnectingToHosts = client.remote === null
  }

  get name(): string {
    return this.client.remote ?? t('home.local')
  }

  /** Locale-independent name for JSON output. */
  get id(): string {
    return this.client.remote ?? 'local'
  }

  /** Falls back to the last good policy while the file is lost. */
  get effectivePolicy(): PolicyParseResult {
    return (this.cachedPolicy ??= getEffectivePolicy(this.files))
  }

  get policyOrEmpty(): Policy {
    return this.effectivePolicy.policy ?? EMPTY_POLICY
  }

  get unattendedTimeoutMs(): number {
    return this.policyOrEmpty.settings.unattendedTimeout * 1000
  }

  /** Whether the last good policy replaces a lost file. */
  get usesLastGood(): boolean {
    return getFallbackPolicyText(this.files) !== undefined
  }

  get policyPath(): string {
    return this.info?.policy ?? 'policy.yaml'
  }

  get runningHosts(): HostStatus[] {
    return [...this.hosts.values()].flatMap(host => (host.link === 'up' ? host.status : []))
  }

  readonly isHostRunning = (host: string | undefined): boolean => this.hosts.has(host ?? '')

  /** Whether an answer to this request would reach its host. */
  isAnswerable(pending: PendingHomeRequest): boolean {
    return this.requests.get(pending.request.id) === pending && !this.staleEntries.has(pending)
  }

  requirePolicy(): Policy {
    return requirePolicy(this.effectivePolicy, this.policyPath)
  }

  /** Replaces the home directory of that machine's user with `~`. */
  abbreviatePath(path: string): string {
    const directory = this.info?.userFolder ?? ''
    const isInHomeDirectory =
      directory.length > 1 && path.startsWith(directory) && /^(?:[\\/]|$)/.test(path.slice(directory.length))
    return isInHomeDirectory ? `~${path.slice(directory.length)}` : path
  }

  applyUpdate(update: HomeUpdate): void {
    switch (update.type) {
      case 'link':
        return this.setLink(update.link)
      case 'hostsConnected':
        this.isConnectingToHosts = false
        return
      case 'info':
        this.info = update.info
        return
      case 'policy': {
        const files = { source: update.source, lastGood: update.lastGood }
        if (JSON.stringify(files) !== JSON.stringify(this.files)) this.cachedPolicy = undefined
        this.files = files
        return
      }
      case 'host':
        this.hosts.set(update.host.id, update.host)
        return
      case 'hostGone':
        this.hosts.delete(update.id)
        this.agents.delete(update.id)
        for (const [id, { host }] of this.requests) if (host === update.id) this.requests.delete(id)
        return
      case 'agents': {
        const agents = (!update.all && this.agents.get(update.host)) || new Map<string, LiveAgent>()
        for (const id of update.gone) agents.delete(id)
        for (const agent of update.changed) agents.set(agent.id, agent)
        this.agents.set(update.host, agents)
        return
      }
      case 'asked':
        this.requests.set(update.request.id, { home: this, host: update.host, request: update.request })
        return
      case 'ended':
        this.requests.delete(update.id)
    }
  }

  private setLink(link: HomeConnectionState): void {
    this.link = link
    if (link.state === 'down') this.agents.clear()
    if (link.state === 'down')
      for (const entry of [...this.hosts.values(), ...this.requests.values()]) this.staleEntries.add(entry)
    if (link.state !== 'up') return
    for (const map of [this.hosts, this.requests])
      for (const [id, entry] of map) if (this.staleEntries.has(entry)) map.delete(id)
    this.staleEntries.clear()
  }
}
