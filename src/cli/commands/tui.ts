import { setTimeout as sleep } from 'node:timers/promises'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { formatDuration } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { NETWORK } from '../../calls/tools.ts'
import type { HomeState } from '../../client/home-state.ts'
import { createSubscription } from '../../client/home-registry.ts'
import type { CommandHandler } from '../invocation.ts'
import { printLoginNotice, withHomes } from '../open-home.ts'
import { printLine } from '../output.ts'

/** If a remote needs a login after this timeout, the user starts it with a key in the TUI. */
const LOGIN_TIMEOUT_MS = 2000

/** Local hosts respond within milliseconds, so waiting avoids rendering a frame without their requests. */
const FIRST_FRAME_TIMEOUT_MS = 50

export function requireTerminal(): void {
  if (!process.stdin.isTTY || !process.stdout.isTTY) throw new UserFacingError('tui.needsTerminal')
}

/** Describes what happens to pending requests and paused agents after the TUI exits. */
function describePendingOnExit({ name, requests, agents, unattendedTimeoutMs }: HomeState): string[] {
  const wait = formatDuration(unattendedTimeoutMs)
  const denialText = unattendedTimeoutMs === 0 ? t('quit.deniedNow') : t('quit.deniedLater', { wait })
  const byOutcome = Map.groupBy(requests.values(), ({ host, request }) =>
    request.tool !== NETWORK && agents.get(host)?.get(request.sessionId)?.hasPrompt
      ? t('quit.waitsInHost')
      : denialText,
  )
  const isPaused = [...agents.values()].some(hostAgents => hostAgents.values().some(({ state }) => state === 'paused'))
  return [
    ...[...byOutcome].map(([outcome, { length: count }]) => `${name}: ${t('queue.waiting', { count })}. ${outcome}`),
    ...(isPaused ? [`${name}: ${t('agents.pauseEnds', { wait })}`] : []),
  ]
}

export const runTuiCommand: CommandHandler = async invocation => {
  requireTerminal()
  return withHomes(invocation, createSubscription('tui', 'live', true), async homes => {
    const { Tui } = await import('../../tui/tui.tsx')
    const app = new Tui(homes, invocation.ssh[0])
    homes.open()
    await Promise.race([homes.waitUntilOpen(homes.local), sleep(FIRST_FRAME_TIMEOUT_MS)])
    await homes.logInToRemotes(LOGIN_TIMEOUT_MS, printLoginNotice)
    const exitCode = await app.run()
    // Skipped for `demo`, whose host exits with the TUI.
    if (invocation.command === 'tui' && exitCode === 0)
      homes.all.flatMap(describePendingOnExit).forEach(line => printLine(line))
    return exitCode
  })
}
