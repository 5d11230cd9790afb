import type { Readable, Writable } from 'node:stream'

const NEWLINE = 10

/** The channel closes after `misses` consecutive intervals without input. */
const HEARTBEAT = { intervalMs: 2000, misses: 5 }

/** The size limit of a client's message. The largest holds two copies of a policy. */
export const MAX_CALL_BYTES = 16 * 1024 * 1024

/** The size limit of a reply, and of the output buffer for a client that has stopped reading. */
export const MAX_REPLY_BYTES = 128 * 1024 * 1024

export interface ChannelListener {
  /** An exception closes the channel. */
  onLine(text: string): void
  /** The input has ended. The channel closes once this has resolved. */
  onInputEnd?(): Promise<unknown>
  onClose(): void
}

/** Lines over a pair of streams, each of a bounded size. An empty line is a heartbeat. */
export class Channel {
  maxBytes: number
  private readonly input: Readable
  private readonly output: Writable
  private readonly listener: ChannelListener
  private chunks: Buffer[] = []
  private bufferedBytes = 0
  private missedHeartbeats = 0
  private heartbeat: NodeJS.Timeout | undefined
  private isOpen = true

  constructor(input: Readable, output: Writable, maxBytes: number, listener: ChannelListener) {
    this.input = input
    this.output = output
    this.maxBytes = maxBytes
    this.listener = listener
    const close = () => this.close()
    const end = () => (listener.onInputEnd ? void listener.onInputEnd().then(() => output.write('', close)) : close())
    input
      .on('data', chunk => this.handleData(chunk))
      .on('end', end)
      .on('close', end)
      .on('error', close)
    output.on('error', close)
  }

  send(message: object): void {
    this.write(`${JSON.stringify(message)}\n`)
  }

  /** Counts intervals instead of elapsed time, so that a local event loop stall does not time out the peer. */
  startHeartbeat(): void {
    if (!this.isOpen) return
    this.heartbeat ??= setInterval(() => {
      if (++this.missedHeartbeats > HEARTBEAT.misses) this.close()
      else this.write('\n')
    }, HEARTBEAT.intervalMs).unref()
  }

  close(): void {
    if (!this.isOpen) return
    this.isOpen = false
    clearInterval(this.heartbeat)
    this.chunks = []
    this.input.destroy()
    this.output.destroy()
    this.listener.onClose()
  }

  private write(text: string): void {
    if (this.output.writableLength > MAX_REPLY_BYTES) this.close()
    if (this.isOpen) this.output.write(text)
  }

  private handleData(chunk: Buffer): void {
    this.missedHeartbeats = 0
    try {
      for (let from = 0; this.isOpen && from < chunk.length;) {
        const end = chunk.indexOf(NEWLINE, from)
        const lineChunk = chunk.subarray(from, end < 0 ? undefined : end)
        this.chunks.push(lineChunk)
        this.bufferedBytes += lineChunk.length
        if (this.bufferedBytes > this.maxBytes) return this.close()
        if (end < 0) return
        const text = Buffer.concat(this.chunks).toString()
        this.chunks = []
        this.bufferedBytes = 0
        from = end + 1
        if (text !== '') this.listener.onLine(text)
      }
    } catch {
      this.close()
    }
  }
}
