import type { Readable, Writable } from 'node:stream'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { Channel, MAX_CALL_BYTES } from '../../ipc/channel.ts'
import { homeMethods, type HomeMethods } from '../../ipc/home-protocol.ts'
import { PROTOCOL_VERSION, sendEvent, createRpcHandler, type Handlers } from '../../ipc/rpc.ts'
import { LocalHome } from '../local/local-home.ts'
import { RELAY_HANDSHAKE_PREFIX } from './ssh-link.ts'

/** Serves the home at `path` over `input` and `output`, until they end or the peer's heartbeats stop. */
export function serveRelay(path: string, input: Readable, output: Writable): Promise<void> {
  const { promise: ended, resolve } = Promise.withResolvers<void>()
  const home = new LocalHome(path)
  const pending = new Set<Promise<void>>()
  let isOpen = false
  const handlers: Handlers<HomeMethods> = {
    ...home.handlers,
    open: async subscription => {
      if (isOpen) throw new UserFacingError('link.openedTwice')
      isOpen = true
      await home.serve({ ...subscription, by: `${subscription.by.slice(0, 190)} (ssh)` }, event =>
        sendEvent(channel, event),
      )
      return null
    },
  }
  const channel: Channel = new Channel(input, output, MAX_CALL_BYTES, {
    onLine: text => {
      const response = handleMessage(text).finally(() => pending.delete(response))
      pending.add(response)
    },
    onInputEnd: () => Promise.allSettled(pending),
    onClose: () => {
      home.close()
      resolve()
    },
  })
  const handleMessage = createRpcHandler(channel, homeMethods, handlers, false)
  // A login script may have printed text without a trailing newline.
  output.write(`\n${RELAY_HANDSHAKE_PREFIX}${JSON.stringify({ protocol: PROTOCOL_VERSION })}\n`)
  channel.startHeartbeat()
  return ended
}
