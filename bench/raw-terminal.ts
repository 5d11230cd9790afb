import pty from '@lydell/node-pty'

/** Ink ends each frame with this. */
const FRAME_END = '\x1b[?2026l'

/** A program in a pty with no emulator behind it, so that only the program is timed. */
export class RawTerminal {
  bytes = 0
  output = ''

  constructor(args, env) {
    this.startedAt = performance.now()
    this.pty = pty.spawn(process.execPath, args, { name: 'xterm-256color', cols: 120, rows: 40, env })
    this.pty.onData(data => {
      this.bytes += Buffer.byteLength(data)
      this.output += data
      if (this.waiter && this.output.includes(this.waiter.text)) this.waiter.resolve(performance.now())
    })
    this.exited = new Promise(resolve => this.pty.onExit(resolve))
  }

  /** Resolves to the time at which `text` is next written. */
  waitFor(text) {
    this.output = ''
    return new Promise(resolve => (this.waiter = { text, resolve }))
  }

  /** Resolves to the milliseconds from writing `key` until `text` appears. */
  async press(key, text = FRAME_END) {
    const displayedAt = this.waitFor(text)
    const start = performance.now()
    this.pty.write(key)
    return (await displayedAt) - start
  }

  stop() {
    this.pty.kill('SIGKILL')
    return this.exited
  }
}
