import { existsSync } from 'node:fs'
import { connect } from 'node:net'
import * as v from 'valibot'
import { getErrorCode, describeError, UserFacingError } from '../base/user-facing-error.ts'
import { Channel, MAX_REPLY_BYTES } from './channel.ts'
import {
  getHostAddress,
  getHostEntryPath,
  getHostPid,
  removeStaleHostEntry,
  tryCleanup,
  withShortAddress,
} from './endpoint.ts'
import { hostEventSchema, hostMethods, proofMethods, type Client, type HostEvent } from './host-protocol.ts'
import { createAccessProof, type AccessProof } from './proof.ts'
import { RpcClient, helloSchema, PROTOCOL_VERSION, type ParamsOf, type ResultOf } from './rpc.ts'

const methods = { ...proofMethods, ...hostMethods }
type Methods = typeof methods

export interface HostListener {
  onEvent(event: HostEvent): void
  /** Called once, after `ready` has settled. */
  onClose(): void
}

/** A connection to one host. */
export class HostClient {
  /** True once the host's state arrives, false if nothing is listening. Rejects if the host is unusable. */
  readonly ready: Promise<boolean>
  private readonly channel: Channel
  private readonly rpc: RpcClient<Methods, HostEvent>

  constructor(runDirectory: string, id: string, client: Client, listener: HostListener) {
    const { promise, resolve, reject } = Promise.withResolvers<boolean>()
    this.ready = promise
    this.rpc = new RpcClient(methods, hostEventSchema, event => listener.onEvent(event))
    const pid = getHostPid(id)
    const connectionLostError = new UserFacingError('link.hostLost', { pid })
    let proof: AccessProof | undefined
    let isHostAuthenticated = false

    const performHandshake = async ({ protocol, challenge = '' }: v.InferOutput<typeof helloSchema>) => {
      if (protocol !== PROTOCOL_VERSION)
        throw new UserFacingError(protocol < PROTOCOL_VERSION ? 'link.hostTooOld' : 'link.hostTooNew', { pid })
      try {
        proof = createAccessProof(runDirectory, id, challenge)
      } catch (error) {
        throw new UserFacingError('link.cannotProve', { path: runDirectory, cause: describeError(error) })
      }
      this.channel.startHeartbeat()
      const { remove } = proof
      await this.call('prove', client).finally(() => tryCleanup(remove))
      resolve(true)
    }

    // On Windows, any user can create a pipe with the name of a host that has exited.
    const handleMessage = (text: string) => {
      if (!proof) return
      if ((isHostAuthenticated ||= proof.isConsumed())) return this.rpc.receive(text)
      reject(new UserFacingError('link.hostUnproven', { pid, path: getHostEntryPath(runDirectory, id) }))
      this.close()
    }

    const socket = withShortAddress(getHostAddress(runDirectory, id), address => connect(address))
    socket.on('error', error => {
      if (getErrorCode(error) === 'ECONNREFUSED' || getErrorCode(error) === 'ENOENT')
        removeStaleHostEntry(runDirectory, id)
      else if (!hasReceivedHello && getErrorCode(error) !== 'ECONNRESET')
        reject(new UserFacingError('link.cannotDial', { pid, cause: error.message }))
    })
    let isConnected = false
    let hasReceivedHello = false
    socket.on('connect', () => (isConnected = true))
    this.channel = new Channel(socket, socket, MAX_REPLY_BYTES, {
      onLine: text => {
        try {
          if (hasReceivedHello) return handleMessage(text)
          hasReceivedHello = true
          performHandshake(v.parse(helloSchema, JSON.parse(text))).catch(error => {
            if (error !== connectionLostError) reject(error)
            this.close()
          })
        } catch (error) {
          reject(new UserFacingError('link.hostMalformed', { pid, cause: describeError(error) }))
          this.close()
        }
      },
      onClose: () => {
        this.rpc.rejectAllCalls(connectionLostError)
        // A host that is shutting down removes its socket first.
        if (isConnected && existsSync(getHostEntryPath(runDirectory, id))) reject(connectionLostError)
        resolve(false)
        void promise.catch(() => {}).then(() => listener.onClose())
      },
    })
  }

  call<K extends keyof Methods>(method: K, params: ParamsOf<Methods, K>): Promise<ResultOf<Methods, K>> {
    return this.rpc.call(this.channel, method, params)
  }

  close(): void {
    this.channel.close()
  }
}
