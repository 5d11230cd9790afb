import { setTimeout as sleep } from 'node:timers/promises'
import { render, type Instance } from 'ink'
import { escapeText } from '../base/escape.ts'
import { t } from '../base/translate.ts'
import type { HomeState } from '../client/home-state.ts'
import type { HomeRegistry } from '../client/home-registry.ts'
import { Announcer } from './announcer.ts'
import { App, type SuspendTerminal } from './frame/app.tsx'
import { KeyReader } from './input/key-reader.ts'
import { AppState } from './state/app-state.ts'

/** Enables bracketed paste, and pushes the window title onto the terminal's title stack. */
const ENABLE_TERMINAL_MODES = '\x1b[?2004h\x1b[22;0t'
const RESTORE_TERMINAL_MODES = '\x1b[?2004l\x1b[23;0t'

const WHEEL = { on: '\x1b[?1000h\x1b[?1006h', off: '\x1b[?1006l\x1b[?1000l' }

const FIRST_CARD_TIMEOUT_MS = 30

/** SIGTSTP and SIGCONT are delivered asynchronously. */
const SIGNAL_DELIVERY_MS = 20

const EXIT_STATUS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }

/** Runs the app on this terminal, and restores the terminal however the app ends. */
export class Tui {
  private readonly app: AppState
  private readonly announcer: Announcer
  private readonly keys = new KeyReader(key => this.app.handleKey(key))
  private readonly ended = Promise.withResolvers<number>()
  private ink: Instance | undefined
  private suspendTerminal: SuspendTerminal | undefined
  private hasKeyboard = false
  private isWheelEnabled = false

  /** `focus` is the remote that the other screens start on. */
  constructor(homes: HomeRegistry, focus: string | undefined) {
    const { columns: width = 80, rows: height = 24 } = process.stdout
    this.app = new AppState(
      homes,
      focus ?? null,
      { width, height },
      {
        quit: () => this.ended.resolve(0),
        suspend: () => this.suspend(0),
        setWheelReporting: enabled => this.setWheelReporting(enabled),
        logIn: loginRequiredHomes => this.logIn(loginRequiredHomes),
      },
    )
    this.announcer = new Announcer(this.app.shared)
    this.app.subscribe(() => this.announce())
  }

  /** Returns the exit status. */
  async run(): Promise<number> {
    const { resolve, reject, promise } = this.ended
    // Ctrl+C at a login prompt is meant for ssh.
    for (const [signal, status] of Object.entries(EXIT_STATUS))
      process.on(signal, () => (signal !== 'SIGINT' || !this.ink || this.hasKeyboard) && resolve(status))
    // SIGSTOP cannot be caught, so SIGCONT reinitializes the terminal that the shell has since used.
    process
      .on('SIGTSTP', this.onStop)
      .on('SIGCONT', () => this.hasKeyboard && this.runWithTerminalReleased(async () => {}).catch(reject))
    process.on('uncaughtException', reject).on('exit', () => this.close())
    process.stdin
      .setEncoding('utf8')
      .on('end', () => resolve(EXIT_STATUS.SIGHUP))
      .on('error', () => resolve(EXIT_STATUS.SIGHUP))
    try {
      await this.app.start(FIRST_CARD_TIMEOUT_MS)
      this.acquireKeyboard()
      // `interactive`, or Ink would draw nothing where `CI` is set, while keys still acted.
      this.ink = render(<App store={this.app} onReady={suspend => void (this.suspendTerminal = suspend)} />, {
        interactive: true,
        alternateScreen: true,
        incrementalRendering: true,
        maxFps: 1000,
        exitOnCtrlC: false,
        patchConsole: false,
        isScreenReaderEnabled: false,
      })
      this.ink.waitUntilExit().catch(reject)
      return await promise
    } finally {
      process.off('uncaughtException', reject)
      this.close()
    }
  }

  private readonly feed = (chunk: string) => this.keys.feed(chunk)

  private readonly onStop = () => this.suspend(process.pid)

  /** Sends SIGTSTP to `pid`, or with 0 to the process group, as Ctrl+Z does. Resumes after `fg`. */
  private suspend(pid: number): void {
    if (process.platform === 'win32') return
    const stop = async () => {
      process.off('SIGTSTP', this.onStop)
      process.kill(pid, 'SIGTSTP')
      await sleep(SIGNAL_DELIVERY_MS)
      process.on('SIGTSTP', this.onStop)
    }
    ;(this.hasKeyboard ? this.runWithTerminalReleased(stop) : stop()).catch(this.ended.reject)
  }

  private setWheelReporting(enabled: boolean): void {
    if (enabled !== this.isWheelEnabled) process.stdout.write(enabled ? WHEEL.on : WHEEL.off)
    this.isWheelEnabled = enabled
  }

  private acquireKeyboard(): void {
    this.hasKeyboard = true
    process.stdin.setRawMode(true).on('data', this.feed).resume()
    process.stdout.write(ENABLE_TERMINAL_MODES)
    this.app.setSuspended(false)
    this.announcer.invalidateTitle()
    this.announce()
  }

  private releaseKeyboard(): void {
    if (!this.hasKeyboard) return
    this.hasKeyboard = false
    this.keys.stop()
    this.app.setSuspended(true)
    process.stdout.write(RESTORE_TERMINAL_MODES)
    process.stdin.off('data', this.feed).setRawMode(false).pause()
  }

  private close(): void {
    this.ink?.unmount()
    this.ink = undefined
    this.releaseKeyboard()
  }

  /** Releases the terminal while `action` runs, then redraws. */
  private async runWithTerminalReleased(action: () => Promise<void>): Promise<void> {
    this.releaseKeyboard()
    try {
      await this.suspendTerminal?.(action)
    } finally {
      if (this.ink) this.acquireKeyboard()
    }
  }

  private logIn(loginRequiredHomes: HomeState[]): Promise<void> {
    return this.runWithTerminalReleased(async () => {
      for (const home of loginRequiredHomes) {
        process.stdout.write(`${escapeText(t('link.loggingIn', { destination: home.name }))}\n`)
        await home.client.login?.()
      }
    })
  }

  private announce(): void {
    const output = this.hasKeyboard && this.announcer.flushOutput()
    if (output) process.stdout.write(output)
  }
}
