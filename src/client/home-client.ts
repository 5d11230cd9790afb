import type { Message } from '../base/translate.ts'
import type { HomeEvent, HomeMethods, Subscription } from '../ipc/home-protocol.ts'
import type { ParamsOf, ResultOf } from '../ipc/rpc.ts'

export type HomeConnectionState =
  | { state: 'connecting' }
  | { state: 'up' }
  /** `needsLogin`: ssh requires a password, a passphrase or a host key confirmation. */
  | { state: 'down'; problem: Message; needsLogin: boolean }

/** `hostsConnected`: every local host has completed its handshake or is reported as unusable. */
export type HomeUpdate = HomeEvent | { type: 'link'; link: HomeConnectionState } | { type: 'hostsConnected' }

export type HomeMethodName = Exclude<keyof HomeMethods, 'open'>

/** A local or remote `$DSH_HOME`. The TUI and the commands access files and hosts only through it. */
export interface HomeClient {
  /** The ssh destination, or null for this machine. */
  readonly remote: string | null
  /** Resolves once the initial state has been sent to `onUpdate`, or the connection is down. */
  open(subscription: Subscription, onUpdate: (update: HomeUpdate) => void): Promise<void>
  /** Connects with ssh prompts enabled. The caller must release the terminal until it settles. */
  login?(): Promise<void>
  call<K extends HomeMethodName>(method: K, params: ParamsOf<HomeMethods, K>): Promise<ResultOf<HomeMethods, K>>
  close(): void
}
