import { join } from 'node:path'
import pty from '@lydell/node-pty'
import xterm from '@xterm/headless'
import { ESCAPE_WAIT_MS } from '../../src/tui/input/key-reader.ts'
import { MIN_DISPLAY_MS } from '../../src/tui/screens/queue/answer-gate.ts'
import { sleep, waitUntil, waitUntilIdle } from './wait.ts'

const KEYS = {
  enter: '\r',
  tab: '\t',
  space: ' ',
  escape: '\x1b',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  end: '\x1b[F',
  pageDown: '\x1b[6~',
}

const RECEIPT_CODE = 7770

/** A program in a real pty, read through a terminal emulator. */
export class Terminal {
  raw = ''
  bells = 0
  title = ''
  /** The `hrtime` at which the program read the last key that it has handled and rendered. Only `spawnTui` sets it. */
  handled
  /** Tests poll the screen far more often than it changes. */
  #cachedLines

  static spawnTui(args, { env, ...options }) {
    const receipts = ['--require', join(import.meta.dirname, 'key-receipts.cjs')]
    const settings = { ...env, RECEIPT_CODE, ESCAPE_WAIT_MS }
    const tui = new Terminal(process.execPath, [...receipts, ...args], { ...options, env: settings })
    tui.handled = 0n
    tui.xterm.parser.registerOscHandler(RECEIPT_CODE, readAt => {
      if (readAt > tui.handled) tui.handled = BigInt(readAt)
      return true
    })
    return tui
  }

  constructor(command, args, { columns = 100, rows = 30, env, cwd } = {}) {
    this.xterm = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true })
    this.xterm.onBell(() => this.bells++)
    this.xterm.onTitleChange(title => (this.title = title))
    this.pty = pty.spawn(command, args, { name: 'xterm-256color', cols: columns, rows, env, cwd })
    this.pty.onData(data => {
      this.raw += data
      this.xterm.write(data, () => (this.#cachedLines = undefined))
    })
    this.exited = new Promise(resolve =>
      this.pty.onExit(({ exitCode, signal }) => this.xterm.write('', () => resolve(signal ? 128 + signal : exitCode))),
    )
    void this.exited.then(status => (this.status = status))
  }

  get lines() {
    const buffer = this.xterm.buffer.active
    this.#cachedLines ??= Array.from({ length: this.xterm.rows }, (_, row) =>
      buffer.getLine(buffer.baseY + row).translateToString(true),
    )
    return [...this.#cachedLines]
  }

  get text() {
    return this.lines.join('\n')
  }

  shows(expected) {
    return typeof expected === 'string' ? this.text.includes(expected) : expected.test(this.text)
  }

  waitFor(expected) {
    return waitUntil(
      () => this.shows(expected),
      () => `${expected} on\n${this.text}\nexit status: ${this.status}`,
    )
  }

  waitUntilGone(unexpected) {
    return waitUntil(
      () => !this.shows(unexpected),
      () => `no ${unexpected} on\n${this.text}`,
    )
  }

  write(bytes) {
    this.pty.write(bytes)
  }

  async waitForReceipt(send) {
    if (this.handled === undefined) throw new Error('This terminal gets no receipts. Use write and waitFor.')
    const sentAt = process.hrtime.bigint()
    send()
    await waitUntil(
      () => this.handled > sentAt || this.status !== undefined,
      () => `a receipt on\n${this.text}`,
    )
  }

  /** Presses keys one by one, each after the previous one has been rendered. */
  async press(...keys) {
    for (const key of keys) {
      await waitUntilIdle(() => this.text)
      await this.waitForReceipt(() => this.write(KEYS[key] ?? key))
    }
  }

  /** Presses a key once the screen contains `expected` and has been unchanged for `stableMs`. */
  async answer(expected, key, stableMs = MIN_DISPLAY_MS + 10) {
    await this.waitFor(expected)
    if (this.handled === undefined) return this.write(await sleep(4 * stableMs, KEYS[key] ?? key))
    let [last, since] = []
    await waitUntil(async () => {
      // Ignores digits, because timers update without input.
      const now = this.text.replace(/\d+/g, '')
      if (now === last) return performance.now() - since >= stableMs
      // The TUI starts its display timer after it has rendered.
      await this.waitForReceipt(() => this.pty.kill('SIGURG'))
      ;[last, since] = [now, performance.now()]
      return stableMs === 0
    })
    await this.press(key)
  }

  /** Moves the cursor to the row that contains `text`, scrolling down until it is visible. */
  async moveTo(text) {
    const findCursorRow = () => this.lines.findIndex(line => line.startsWith(' ▸'))
    const step = () => this.press(this.lines.slice(2, findCursorRow()).some(line => line.includes(text)) ? 'k' : 'j')
    await waitUntil(
      () => findCursorRow() >= 0 && (this.lines[findCursorRow()].includes(text) || step()),
      () => `a row ${text} on\n${this.text}`,
    )
  }

  resize(columns, rows) {
    this.xterm.resize(columns, rows)
    this.#cachedLines = undefined
    this.pty.resize(columns, rows)
  }

  async stop() {
    this.pty.kill('SIGKILL')
    await this.exited
  }
}
