import { randomBytes } from 'node:crypto'
import { chmodSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createServer, type Server, type Socket } from 'node:net'
import { UserFacingError } from '../base/user-facing-error.ts'
import { watchPath } from '../base/watch-path.ts'
import { Channel } from './channel.ts'
import {
  getHostAddress,
  getHostEntryPath,
  secureRunDirectory,
  tryCleanup,
  USES_PIPES,
  withShortAddress,
} from './endpoint.ts'
import { hostMethods, proofMethods, type Client, type HostEvent } from './host-protocol.ts'
import { consumeAccessProof } from './proof.ts'
import { PROTOCOL_VERSION, sendEvent, createRpcHandler, type Handlers } from './rpc.ts'

const UNAUTHENTICATED_LIMITS = { maxBytes: 1024, maxClients: 128, timeoutMs: 10_000 }
const MAX_AUTHENTICATED_BYTES = 64 * 1024

export interface AuthenticatedClient {
  handlers: Handlers<typeof hostMethods>
  onDisconnect(): void
}

/** Called after authentication. Events passed to `send` during this call reach the client first. */
export type HostService = (client: Client, send: (event: HostEvent) => void) => AuthenticatedClient

/** A host's socket. None of its handles keeps the process alive. */
export class HostServer {
  readonly id = `${process.pid}-${randomBytes(4).toString('hex')}`
  private readonly runDirectory: string
  private readonly onError: (error: unknown) => void
  private readonly unauthenticatedChannels = new Set<Channel>()
  private readonly authenticatedChannels = new Set<Channel>()
  private server: Server | undefined
  private service: HostService | undefined

  constructor(runDirectory: string, onError: (error: unknown) => void) {
    this.runDirectory = runDirectory
    this.onError = onError
  }

  get address(): string {
    return getHostAddress(this.runDirectory, this.id)
  }

  get hasClients(): boolean {
    return this.authenticatedChannels.size > 0
  }

  /** Returns a function that closes the socket and every connection. */
  start(service: HostService): () => void {
    this.service = service
    this.ensureListening()
    const stopWatching = watchPath(getHostEntryPath(this.runDirectory, this.id), () => this.ensureListening())
    return () => {
      stopWatching()
      this.stop()
    }
  }

  /** Listens again if the socket was deleted. Clients that are connected stay so. */
  ensureListening(): boolean {
    const entry = getHostEntryPath(this.runDirectory, this.id)
    if (this.server && existsSync(entry)) return true
    try {
      secureRunDirectory(this.runDirectory)
      if (USES_PIPES) {
        this.server ??= this.listen(this.address)
        writeFileSync(entry, '')
      } else {
        this.server?.close()
        // Clients see the socket only once it is private and listening.
        const temporaryPath = `${entry.slice(0, -'.sock'.length)}.new`
        this.server = withShortAddress(temporaryPath, address => this.listen(address))
        chmodSync(temporaryPath, 0o600)
        renameSync(temporaryPath, entry)
      }
      return true
    } catch (error) {
      this.onError(error)
      return false
    }
  }

  broadcast(event: HostEvent): void {
    for (const channel of this.authenticatedChannels) sendEvent(channel, event)
  }

  private stop(): void {
    this.server?.close()
    tryCleanup(() => rmSync(getHostEntryPath(this.runDirectory, this.id), { force: true }))
    for (const channel of [...this.unauthenticatedChannels, ...this.authenticatedChannels]) channel.close()
  }

  private listen(path: string): Server {
    return createServer(socket => this.acceptConnection(socket))
      .on('error', error => this.onError(error))
      .listen({ path, exclusive: true })
      .unref()
  }

  private acceptConnection(socket: Socket): void {
    const challenge = randomBytes(24).toString('hex')
    let authenticatedClient: AuthenticatedClient | undefined
    let handleLine: ((line: string) => void) | undefined
    let hasAttemptedProof = false
    const authenticationTimer = setTimeout(() => channel.close(), UNAUTHENTICATED_LIMITS.timeoutMs).unref()

    const prove = (client: Client) => {
      if (!consumeAccessProof(this.runDirectory, this.id, challenge)) {
        setImmediate(() => channel.close())
        throw new UserFacingError('link.proofRefused')
      }
      clearTimeout(authenticationTimer)
      this.unauthenticatedChannels.delete(channel)
      this.authenticatedChannels.add(channel)
      channel.maxBytes = MAX_AUTHENTICATED_BYTES
      channel.startHeartbeat()
      authenticatedClient = this.service?.(client, event => sendEvent(channel, event))
      handleLine = authenticatedClient && createRpcHandler(channel, hostMethods, authenticatedClient.handlers, true)
      return null
    }

    const channel: Channel = new Channel(socket.unref(), socket, UNAUTHENTICATED_LIMITS.maxBytes, {
      onLine: text => {
        if (handleLine) return handleLine(text)
        if (hasAttemptedProof) return channel.close()
        hasAttemptedProof = true
        createRpcHandler(channel, proofMethods, { prove }, true)(text)
      },
      onClose: () => {
        clearTimeout(authenticationTimer)
        this.unauthenticatedChannels.delete(channel)
        this.authenticatedChannels.delete(channel)
        authenticatedClient?.onDisconnect()
      },
    })
    // Evicts the oldest, so that idle connections cannot lock the user out.
    if (this.unauthenticatedChannels.add(channel).size > UNAUTHENTICATED_LIMITS.maxClients)
      this.unauthenticatedChannels.values().next().value?.close()
    channel.send({ protocol: PROTOCOL_VERSION, challenge })
  }
}
