import { spawn, type SpawnOptions } from 'node:child_process'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { maskSecretsDeep } from '../../base/secrets.ts'

/** How long a request may be pending with a terminal attached before the command runs anyway. */
const ATTENDED_DELAY_MS = 60_000
const MIN_INTERVAL_MS = 10_000
const TIMEOUT_MS = 10_000

/** The script kills its own process group, so the timeout applies even after the host exits or is killed. */
const TIMEOUT_WRAPPER_SCRIPT = `(sleep ${TIMEOUT_MS / 1000}; kill -9 0) </dev/null & /bin/sh -c "$1"; status=$?; kill $!; exit $status`

/** A request or an alarm that needs the user's attention. */
export interface Notice {
  event?: 'question' | 'runaway' | 'loss'
  createdAt: number
}

interface Dependencies {
  getCommand(): string | undefined
  listPending(): readonly Notice[]
  isAttended(): boolean
  reportError(error: unknown): void
}

/** Runs the policy's `notify` command for notices the user may have missed. It cannot answer or delay a request. */
export class Notifier {
  private readonly deps: Dependencies
  private readonly notified = new WeakSet<Notice>()
  private lastRunAt = -Infinity
  private timer: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  /** Call it for each new notice. It then polls every second while any notice is unsent. */
  notifyIfDue(): void {
    const { deps, notified } = this
    const command = deps.getCommand()
    const waiting = deps.listPending()
    const unnotified = command ? waiting.filter(request => !notified.has(request)) : []
    const due = unnotified.filter(
      ({ event, createdAt }) =>
        event === 'runaway' || event === 'loss' || !deps.isAttended() || Date.now() - createdAt >= ATTENDED_DELAY_MS,
    )
    this.stop()
    if (command && due[0] && performance.now() - this.lastRunAt >= MIN_INTERVAL_MS) {
      this.lastRunAt = performance.now()
      // One run covers all due notices with the same `event`.
      for (const notice of due) if (notice.event === due[0].event) notified.add(notice)
      this.runCommand(command, { event: 'request', ...due[0], waiting: waiting.filter(({ event }) => !event).length })
    }
    if (unnotified.length > 0) this.timer = setTimeout(() => this.notifyIfDue(), 1000).unref()
  }

  stop(): void {
    clearTimeout(this.timer)
  }

  private runCommand(command: string, notice: object): void {
    const options: SpawnOptions = { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true }
    // Windows ends a child with its parent.
    const child =
      process.platform === 'win32'
        ? spawn(command, { ...options, shell: true, timeout: TIMEOUT_MS })
        : spawn('/bin/sh', ['-c', TIMEOUT_WRAPPER_SCRIPT, 'notify', command], { ...options, detached: true })
    child.on('error', this.deps.reportError).on('exit', (code, signal) => {
      if (code !== 0) this.deps.reportError(new UserFacingError('notify.failed', { status: code ?? signal ?? '' }))
    })
    child.stdin?.on('error', () => {}).end(`${JSON.stringify(maskSecretsDeep(notice))}\n`)
    child.unref()
  }
}
