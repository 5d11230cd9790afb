import { escapeText } from '../base/escape.ts'
import { describeError, getErrorMessage } from '../base/user-facing-error.ts'
import { expandTilde, type Paths } from '../base/paths.ts'
import { maskSecrets } from '../base/secrets.ts'
import { appendLine, type RotationOptions } from '../store/rotating-log.ts'
import { t } from '../base/translate.ts'
import { writeAudit, type AuditEntry } from '../store/audit-writer.ts'
import { COUNTERS, type Counters, type HostStatus } from '../ipc/host-protocol.ts'

const LOG_ROTATION: RotationOptions = { maxFileBytes: 2 * 1024 * 1024, retainedBytes: 6 * 1024 * 1024 }

/** Writes `guard.log` and the audit log, and holds the host's counters. No method throws. */
export class AuditLogger {
  readonly counters = Object.fromEntries(COUNTERS.map(name => [name, 0])) as Counters
  readonly logPath: string
  /** Whether `DSH_GUARD_LOG` is set, which logs every step. */
  readonly forcesDebug: boolean
  lastError: HostStatus['fault']
  private readonly hostId: string
  private readonly auditPath: string
  private readonly onChange: () => void

  constructor(paths: Paths, hostId: string, onChange: () => void) {
    const logPathOverride = process.env.DSH_GUARD_LOG?.trim()
    this.forcesDebug = !!logPathOverride
    this.logPath = logPathOverride ? expandTilde(logPathOverride) : paths.log
    this.auditPath = paths.audit
    this.hostId = hostId
    this.onChange = onChange
  }

  log(text: string): void {
    try {
      appendLine(
        this.logPath,
        `${new Date().toISOString()} [${process.pid}] ${escapeText(maskSecrets(text))}`,
        LOG_ROTATION,
      )
    } catch (error) {
      this.lastError = { message: getErrorMessage(error), at: Date.now() }
    }
  }

  /** Returns whether the record was written. */
  record(entry: AuditEntry): boolean {
    return this.tryWrite(() => writeAudit(this.auditPath, entry, this.hostId))
  }

  /** Returns whether `write` succeeded. An exception is passed to `reportError`. */
  tryWrite(write: () => void): boolean {
    try {
      write()
      return true
    } catch (error) {
      this.reportError(error)
      return false
    }
  }

  incrementCounter(counter: keyof Counters): void {
    this.counters[counter]++
    this.onChange()
  }

  reportError(error: unknown): void {
    this.log(t('log.fault', { cause: describeError(error) }))
    this.lastError = { message: getErrorMessage(error), at: Date.now() }
    this.onChange()
  }
}
