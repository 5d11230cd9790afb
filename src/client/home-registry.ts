import { hostname, userInfo } from 'node:os'
import { describeProblem } from '../base/problem.ts'
import { setLanguage, t } from '../base/translate.ts'
import type { Policy } from '../policy/policy.ts'
import type { HomeUpdate } from './home-client.ts'
import type { Subscription } from '../ipc/home-protocol.ts'
import { HomeState, type PendingHomeRequest } from './home-state.ts'
import { LocalHome } from './local/local-home.ts'
import { SshHome } from './ssh/ssh-home.ts'
import type { SshRemote } from './ssh/ssh-link.ts'
import { getConnectionProblems } from './empty-queue-reason.ts'

export interface HomeSelection {
  /** Path of the local home. */
  home: string
  ssh: readonly string[]
}

export type HomeUpdateListener = (home: HomeState, update: HomeUpdate) => void

/** A container may run under a user id that has no name. */
function getUserName(): string {
  try {
    return userInfo().username
  } catch {
    return String(process.getuid?.())
  }
}

export const createSubscription = (
  client: 'tui' | 'cli',
  scope: Subscription['scope'],
  attach = false,
): Subscription => ({
  by: `${client} ${getUserName()}@${hostname()}`.slice(0, 200),
  scope,
  attach,
})

const getConfiguredRemotes = (policy: Policy | undefined): SshRemote[] =>
  (policy?.rules.remotes ?? []).map(remote =>
    typeof remote === 'string' ? { destination: remote } : { destination: remote.host, command: remote.command },
  )

/** Uses the `command` that `policy` configures for `destination`, if any. */
export const resolveRemote = (policy: Policy | undefined, destination: string): SshRemote =>
  getConfiguredRemotes(policy).find(remote => remote.destination === destination) ?? { destination }

/** Aggregates the local home, its policy's `remotes` and every `--ssh` destination. They connect independently. */
export class HomeRegistry {
  readonly local: HomeState
  private readonly ssh: readonly string[]
  private readonly subscription: Subscription
  private readonly remotes = new Map<string, HomeState>()
  private readonly openPromises = new Map<HomeState, Promise<void>>()
  private readonly listeners: HomeUpdateListener[] = []

  constructor({ home, ssh }: HomeSelection, subscription: Subscription) {
    this.local = new HomeState(new LocalHome(home))
    this.ssh = ssh
    this.subscription = subscription
  }

  get all(): HomeState[] {
    return [this.local, ...this.remotes.values()]
  }

  /** Oldest first. */
  get requests(): PendingHomeRequest[] {
    return this.all
      .flatMap(home => [...home.requests.values()])
      .sort((a, b) => a.request.createdAt - b.request.createdAt)
  }

  get pendingCount(): number {
    return this.all.reduce((sum, home) => sum + home.requests.size, 0)
  }

  /** Errors that may hide pending requests. */
  get problems(): string[] {
    const {
      files: { source },
      effectivePolicy,
      policyPath,
    } = this.local
    const hasUnreadableRemotes = effectivePolicy.problems && (source.kind !== 'text' || /remotes/i.test(source.text))
    return [
      ...(hasUnreadableRemotes
        ? [t('link.remotesUnread', { cause: describeProblem(effectivePolicy.problems[0], policyPath) })]
        : []),
      ...this.all.flatMap(getConnectionProblems),
    ]
  }

  subscribe(listener: HomeUpdateListener): void {
    this.listeners.push(listener)
  }

  open(): void {
    this.openHome(this.local)
    this.syncWithPolicy()
  }

  /** Resolves once `home` has sent its initial state or is down. */
  waitUntilOpen(home: HomeState): Promise<void> {
    return this.openPromises.get(home) ?? Promise.resolve()
  }

  /** Waits up to `timeoutMs` for the remotes, then runs an interactive login for each one that needs it. */
  async logInToRemotes(timeoutMs: number, onLogin: (home: HomeState) => void): Promise<void> {
    const { promise: timeout, resolve } = Promise.withResolvers<void>()
    const timer = setTimeout(resolve, timeoutMs)
    await Promise.race([timeout, Promise.all([...this.remotes.values()].map(home => this.waitUntilOpen(home)))])
    clearTimeout(timer)
    for (const home of this.all) {
      if (home.link.state !== 'down' || !home.link.needsLogin || !process.stdin.isTTY) continue
      onLogin(home)
      await home.client.login?.()
    }
  }

  close(): void {
    for (const { client } of this.all) client.close()
  }

  private openHome(state: HomeState): void {
    const opened = state.client.open(this.subscription, update => {
      state.applyUpdate(update)
      if (state === this.local && update.type === 'policy') this.syncWithPolicy()
      for (const listener of this.listeners) listener(state, update)
    })
    this.openPromises.set(state, opened)
  }

  /** Applies the local policy's language and `remotes`. An invalid policy leaves both unchanged. */
  private syncWithPolicy(): void {
    const { policy } = this.local.effectivePolicy
    if (policy) setLanguage(policy.settings.language)
    const requestedRemotes = new Map(
      [...getConfiguredRemotes(policy), ...this.ssh.map(destination => resolveRemote(policy, destination))].map(
        remote => [JSON.stringify([remote.destination, remote.command]), remote],
      ),
    )
    for (const [key, state] of policy ? this.remotes : []) {
      if (requestedRemotes.has(key)) continue
      state.client.close()
      this.remotes.delete(key)
      this.openPromises.delete(state)
    }
    for (const [key, remote] of requestedRemotes) {
      if (this.remotes.has(key)) continue
      const state = new HomeState(new SshHome(remote))
      this.remotes.set(key, state)
      this.openHome(state)
    }
  }
}
