import type { NetworkTarget } from '../../base/addresses.ts'
import type { ConfinedNetwork, ProxyLease } from '../../confinement/backend/network/confined-network.ts'
import type { ConfinementSpec } from '../../confinement/spec/confinement-spec.ts'
import type { NetworkMode } from '../../policy/evaluate-connection.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { SpawnRewriter } from '../dsh/process-spawner.ts'

/** The call that a connection belongs to. */
export interface ConnectionOrigin extends Pick<ConfinementSpec, 'namedHosts'> {
  call: HostCall
  agent: HostAgent
  networkMode: NetworkMode
  /** Aborts when the command exits. */
  signal: AbortSignal
}

/** Resolves to a model-facing message if the connection is denied. `name` is the hostname that resolved to `target`. */
export type OriginAuthorizer = (
  origin: ConnectionOrigin,
  target: NetworkTarget,
  name?: string,
) => Promise<string | undefined>

/** A scan of many hosts must not fill the model's context. */
const MAX_REPORTED_DENIALS = 5

/** Associates each confined process with its call, and buffers denials until the model's next result. */
export class ProxyLeases {
  private readonly network: ConfinedNetwork
  private readonly authorize: OriginAuthorizer
  /** The connections of a persistent shell or a program runtime belong to the latest call of that tool. */
  private readonly latestCalls = new WeakMap<HostAgent, Map<string, ConnectionOrigin>>()
  private readonly denials = new WeakMap<HostAgent, Set<string>>()

  constructor(network: ConfinedNetwork, authorize: OriginAuthorizer) {
    this.network = network
    this.authorize = authorize
  }

  /** Call before `call` runs, then use the returned `start` for each of its processes. */
  beginCall(call: HostCall, { networkMode, namedHosts }: ConfinementSpec) {
    const { agent, tool, reusesProcess } = call
    const lifetime = new AbortController()
    const origin =
      agent &&
      networkMode &&
      ({ call, agent, networkMode, namedHosts, signal: lifetime.signal } satisfies ConnectionOrigin)
    if (origin && reusesProcess)
      this.latestCalls.set(
        agent,
        (this.latestCalls.get(agent) ?? new Map<string, ConnectionOrigin>()).set(tool, origin),
      )
    let processCount = 0
    return {
      start: (buildArgv: (lease?: ProxyLease) => string[]): ReturnType<SpawnRewriter> => {
        if (!origin) return { argv: buildArgv() }
        const getCurrentOrigin = () => (reusesProcess && this.latestCalls.get(agent)?.get(tool)) || origin
        const lease = this.network.issueLease((target, name) =>
          this.authorizeConnection(getCurrentOrigin(), target, name),
        )
        const handleExit = () => (lease.release(), --processCount === 0 && lifetime.abort())
        processCount++
        try {
          return { argv: buildArgv(lease), onExit: handleExit }
        } catch (error) {
          handleExit()
          throw error
        }
      },
      callEnded: () => reusesProcess && lifetime.abort(),
    }
  }

  takeDenials(agent: HostAgent): string[] {
    const denials = [...(this.denials.get(agent) ?? [])]
    this.denials.delete(agent)
    return denials
  }

  private async authorizeConnection(
    origin: ConnectionOrigin,
    target: NetworkTarget,
    name?: string,
  ): Promise<string | undefined> {
    const denial = await this.authorize(origin, target, name)
    const pendingDenials = this.denials.get(origin.agent) ?? new Set()
    if (denial && pendingDenials.size < MAX_REPORTED_DENIALS) this.denials.set(origin.agent, pendingDenials.add(denial))
    return denial
  }
}
