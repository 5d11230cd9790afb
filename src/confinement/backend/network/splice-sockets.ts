import { once } from 'node:events'
import { connect, type Socket, type TcpNetConnectOpts } from 'node:net'

const READ_BUFFER_BYTES = 256 * 1024

/** Idle timeout of a half-closed connection. A killed peer is indistinguishable from a waiting one. */
const HALF_CLOSED_TIMEOUT_MS = 10 * 60_000

/**
 * Connects on behalf of `client`, paused until `spliceSockets`. Incoming data reuses one buffer, because a pipe
 * allocates one per read, which makes a download four times slower.
 */
export async function connectUpstream(client: Socket, options: TcpNetConnectOpts): Promise<Socket> {
  if (client.destroyed) throw new Error('The client has gone.')
  const buffer = Buffer.allocUnsafeSlow(READ_BUFFER_BYTES)
  const isDrained = () => client.writableLength === 0
  const callback = (size: number): boolean => {
    client.write(buffer.subarray(0, size), () => isDrained() && socket.resume())
    return isDrained()
  }
  const socket = connect({ ...options, onread: { buffer, callback } })
  client.once('close', () => socket.destroySoon())
  await once(socket.pause().unref(), 'connect')
  return socket.on('error', () => {})
}

/** Pipes `a` and `b` to each other until both have ended or one fails. */
export function spliceSockets(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.allowHalfOpen = true
    from.setNoDelay().unref().pipe(to)
    from.on('end', () => to.setTimeout(HALF_CLOSED_TIMEOUT_MS, () => to.destroy()))
    from.on('error', () => to.destroy()).on('close', () => to.destroySoon())
  }
}
