import { escapeText } from '../base/escape.ts'
import { NAME } from '../base/package.ts'
import { t } from '../base/translate.ts'
import type { Request } from '../ipc/request.ts'
import type { HomeState } from '../client/home-state.ts'
import type { HomeRegistry } from '../client/home-registry.ts'
import { describeAgent } from '../formatters/requests.ts'
import type { SharedState } from './state/shared-state.ts'

const BELL = '\x07'
const MAX_BELLS = 5

/** Picks one OSC sequence, since a terminal that supports two would show the notification twice. */
function formatDesktopNotification(text: string): string {
  const { TERM = '', TMUX, VTE_VERSION } = process.env
  const body = TERM.includes('kitty')
    ? `99;;${text}`
    : VTE_VERSION || /rxvt|foot/.test(TERM)
      ? `777;notify;${NAME};${text}`
      : `9;${text}`
  const sequence = `\x1b]${body}\x1b\\`
  return TMUX ? `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\` : sequence
}

/** Emits a bell and a desktop notification for new requests, alarms and lost work, and updates the window title. */
export class Announcer {
  private readonly homes: HomeRegistry
  private readonly announced = new WeakMap<HomeState, Set<string>>()
  private alarms: string[] = []
  private title = ''

  constructor({ homes, agentMonitor, lossMonitor }: SharedState) {
    this.homes = homes
    const addAlarm = (alarmText: string) => (this.alarms = [...this.alarms, alarmText].slice(-MAX_BELLS))
    agentMonitor.onAlarm(addAlarm)
    lossMonitor.onLoss(addAlarm)
  }

  /** Another program may have set the title. */
  invalidateTitle(): void {
    this.title = ''
  }

  /** Returns the terminal output for all changes since the last call. */
  flushOutput(): string {
    const newRequests: Request[] = []
    for (const home of this.homes.all) {
      const announcedIds = this.announced.get(home)
      const added = [...home.requests].flatMap(([id, { request }]) => (announcedIds?.has(id) ? [] : request))
      if (added.length > 0 || announcedIds?.size !== home.requests.size)
        this.announced.set(home, new Set(home.requests.keys()))
      newRequests.push(...added)
    }
    const count = this.homes.pendingCount
    const title = `\x1b]2;${count > 0 ? `(${count}) ` : ''}${NAME}\x1b\\`
    const alarms = this.alarms.splice(0)
    const [firstRequest] = newRequests
    const notice = alarms[0] ?? (firstRequest && `${describeAgent(firstRequest)}: ${t('queue.waiting', { count })}`)
    const output =
      (title === this.title ? '' : title) +
      BELL.repeat(Math.min(newRequests.length + alarms.length, MAX_BELLS)) +
      (notice ? formatDesktopNotification(escapeText(`dsh: ${notice}`)) : '')
    this.title = title
    return output
  }
}
