import { UserFacingError, getErrorMessage } from '../../base/user-facing-error.ts'
import type { Message } from '../../base/translate.ts'
import type { HomeMethods, Subscription } from '../../ipc/home-protocol.ts'
import type { ParamsOf, ResultOf } from '../../ipc/rpc.ts'
import type { HomeClient, HomeMethodName, HomeUpdate } from '../home-client.ts'
import type { SshRemote, SshLink } from './ssh-link.ts'

const RECONNECT_BACKOFF = { firstMs: 500, maxMs: 15_000 }

/** Servers ban clients that keep failing to log in. */
const LOGIN_RETRY_MS = 300_000

/** A remote home, accessed through `ssh HOST dsh-guard-tui relay`. Reconnects if the scope is `live`. */
export class SshHome implements HomeClient {
  readonly remote: string
  private readonly target: SshRemote
  private subscription: Subscription | undefined
  private onUpdate: (update: HomeUpdate) => void = () => {}
  private connection: SshLink | undefined
  private problem: Message | undefined
  private retryTimer: NodeJS.Timeout | undefined
  private retryDelayMs = RECONNECT_BACKOFF.firstMs
  private isClosed = false

  constructor(target: SshRemote) {
    this.remote = target.destination
    this.target = target
  }

  open(subscription: Subscription, onUpdate: (update: HomeUpdate) => void): Promise<void> {
    this.subscription = subscription
    this.onUpdate = onUpdate
    return this.connect(false)
  }

  login(): Promise<void> {
    return this.connect(true)
  }

  call<K extends HomeMethodName>(method: K, params: ParamsOf<HomeMethods, K>): Promise<ResultOf<HomeMethods, K>> {
    const { key, params: details } = this.problem ?? { key: 'link.lost', params: { destination: this.remote } }
    return this.connection && !this.problem
      ? this.connection.call(method, params)
      : Promise.reject(new UserFacingError(key, details))
  }

  close(): void {
    this.isClosed = true
    this.disconnect()
  }

  private disconnect(): void {
    const { connection } = this
    this.connection = undefined
    clearTimeout(this.retryTimer)
    connection?.close()
  }

  private async connect(canPrompt: boolean): Promise<void> {
    const { SshLink } = await import('./ssh-link.ts')
    if (this.isClosed || !this.subscription) return
    this.disconnect()
    const link = (this.connection = new SshLink(this.target, canPrompt, event => this.onUpdate(event)))
    const disconnected = link.ended.then(failure => this.connection === link && this.handleDisconnect(failure))
    try {
      await link.handshake
      this.problem = undefined
      await link.call('open', this.subscription)
      this.retryDelayMs = RECONNECT_BACKOFF.firstMs
      this.onUpdate({ type: 'link', link: { state: 'up' } })
    } catch (error) {
      link.close(error instanceof UserFacingError ? error : undefined)
      await disconnected
    }
  }

  private handleDisconnect(failure: UserFacingError): void {
    const problem = (this.problem = getErrorMessage(failure))
    const needsLogin = problem.key === 'link.needsLogin'
    this.onUpdate({ type: 'link', link: { state: 'down', problem, needsLogin } })
    if (this.subscription?.scope !== 'live') return
    this.retryTimer = setTimeout(() => void this.connect(false), needsLogin ? LOGIN_RETRY_MS : this.retryDelayMs)
    this.retryDelayMs = Math.min(RECONNECT_BACKOFF.maxMs, this.retryDelayMs * 2)
  }
}
