import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import * as v from 'valibot'
import { truncateText } from '../../base/escape.ts'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { NAME } from '../../base/package.ts'
import { Channel, MAX_REPLY_BYTES } from '../../ipc/channel.ts'
import { homeEventSchema, homeMethods, type HomeEvent, type HomeMethods } from '../../ipc/home-protocol.ts'
import { RpcClient, helloSchema, PROTOCOL_VERSION, type ParamsOf, type ResultOf } from '../../ipc/rpc.ts'

/** Prefix of the relay's first line. Earlier output is a login banner. */
export const RELAY_HANDSHAKE_PREFIX = `${NAME} relay `

const CONNECT_TIMEOUT_SECONDS = 10
const HANDSHAKE_TIMEOUT_MS = 20_000
/** How long to wait for ssh's error message on stderr after its stdout has closed. */
const STDERR_DRAIN_TIMEOUT_MS = 500

export interface SshRemote {
  destination: string
  /** Shell command that starts dsh-guard-tui on the remote. */
  command?: string | undefined
}

/** One ssh process connected to a relay. It is never reused, so no message is sent twice. */
export class SshLink {
  /** Rejects with the cause if the relay does not complete the handshake. */
  readonly handshake: Promise<void>
  readonly ended: Promise<UserFacingError>
  private readonly destination: string
  private readonly child: ChildProcessWithoutNullStreams
  private readonly channel: Channel
  private readonly rpc: RpcClient<HomeMethods, HomeEvent>
  private stderrTail = ''
  private closeReason: UserFacingError | undefined
  private isHandshakeComplete = false

  /** Unless `canPrompt`, ssh and its jump hosts get no terminal, so they cannot write over the TUI or read its input. */
  constructor({ destination, command = NAME }: SshRemote, canPrompt: boolean, onEvent: (event: HomeEvent) => void) {
    const handshakeResolvers = Promise.withResolvers<void>()
    const endResolvers = Promise.withResolvers<UserFacingError>()
    this.handshake = handshakeResolvers.promise
    this.ended = endResolvers.promise
    this.destination = destination
    this.rpc = new RpcClient(homeMethods, homeEventSchema, onEvent)

    const options = [
      'ClearAllForwardings=yes',
      'RemoteCommand=none',
      // Reuses an existing master but never becomes one, since exiting would then close the user's sessions.
      'ControlMaster=no',
      `ConnectTimeout=${CONNECT_TIMEOUT_SECONDS}`,
      ...(canPrompt ? [] : ['BatchMode=yes']),
    ]
    const args = ['-T', ...options.flatMap(option => ['-o', option]), '--', destination, `${command} relay`]
    const child = (this.child = spawn('ssh', args, { detached: !canPrompt && process.platform !== 'win32' }))
    child.stderr.setEncoding('utf8').on('data', text => (this.stderrTail = (this.stderrTail + text).slice(-2000)))
    child.on('error', error => this.close(new UserFacingError('link.noSsh', { cause: error.message })))
    const handshakeTimer = canPrompt
      ? undefined
      : setTimeout(() => this.close(new UserFacingError('link.noGreeting', { destination })), HANDSHAKE_TIMEOUT_MS)

    const finalizeConnection = () => {
      child.kill('SIGKILL')
      child.stderr.destroy()
      const failure = this.closeReason ?? this.diagnoseExit()
      handshakeResolvers.reject(failure)
      endResolvers.resolve(failure)
    }
    this.channel = new Channel(child.stdout, child.stdin, MAX_REPLY_BYTES, {
      onLine: text => {
        if (this.isHandshakeComplete) return this.handleLine(text)
        if (!text.startsWith(RELAY_HANDSHAKE_PREFIX)) return
        clearTimeout(handshakeTimer)
        const { protocol } = v.parse(helloSchema, JSON.parse(text.slice(RELAY_HANDSHAKE_PREFIX.length)))
        if (protocol !== PROTOCOL_VERSION)
          return this.close(
            new UserFacingError(protocol < PROTOCOL_VERSION ? 'link.relayTooOld' : 'link.relayTooNew', { destination }),
          )
        this.isHandshakeComplete = true
        this.channel.startHeartbeat()
        handshakeResolvers.resolve()
      },
      onClose: () => {
        clearTimeout(handshakeTimer)
        this.rpc.rejectAllCalls(new UserFacingError('link.lost', { destination }))
        if (this.closeReason || this.isHandshakeComplete) return finalizeConnection()
        child.once('close', finalizeConnection)
        setTimeout(finalizeConnection, STDERR_DRAIN_TIMEOUT_MS).unref()
      },
    })
  }

  call<K extends keyof HomeMethods>(method: K, params: ParamsOf<HomeMethods, K>): Promise<ResultOf<HomeMethods, K>> {
    return this.rpc.call(this.channel, method, params)
  }

  close(reason = new UserFacingError('link.lost', { destination: this.destination })): void {
    this.closeReason ??= reason
    this.channel.close()
  }

  private handleLine(line: string): void {
    try {
      this.rpc.receive(line)
    } catch {
      this.close(new UserFacingError('link.malformed', { destination: this.destination }))
    }
  }

  private diagnoseExit(): UserFacingError {
    const { destination, stderrTail } = this
    if (this.isHandshakeComplete) return new UserFacingError('link.lost', { destination })
    const cause = truncateText(stderrTail.trim().split(/\r?\n/).at(-1) ?? '', 300)
    if (this.child.exitCode === 127) return new UserFacingError('link.noCommand', { destination, cause })
    const needsLogin =
      this.child.exitCode === 255 &&
      /Permission denied \(|Host key verification failed|Connection closed by UNKNOWN/.test(stderrTail)
    return new UserFacingError(needsLogin ? 'link.needsLogin' : 'link.sshFailed', { destination, cause })
  }
}
