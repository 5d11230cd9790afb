import { UserFacingError } from '../../base/user-facing-error.ts'
import { t } from '../../base/translate.ts'
import { DEFAULT_GRANT_SECONDS, MAX_GRANT_SECONDS } from '../../ipc/grant.ts'
import { MAX_NOTE_LENGTH } from '../../ipc/request.ts'
import type { PendingHomeRequest } from '../../client/home-state.ts'
import { createSubscription, type HomeRegistry } from '../../client/home-registry.ts'
import { parseDurationSeconds } from '../../base/units.ts'
import { UsageError, type Invocation, type CommandHandler } from '../invocation.ts'
import { openAllHomes, withHomes } from '../open-home.ts'
import { printLine, printWarning } from '../output.ts'

export const runAllowCommand: CommandHandler = invocation => answerRequest(invocation, true)
export const runDenyCommand: CommandHandler = invocation => answerRequest(invocation, false)

/** Resolves as soon as one home reports request `id`, without waiting for the others. */
function findPendingRequest(homes: HomeRegistry, id: string): Promise<PendingHomeRequest | undefined> {
  return new Promise((resolve, reject) => {
    homes.subscribe(
      (home, update) => update.type === 'asked' && update.request.id === id && resolve(home.requests.get(id)),
    )
    openAllHomes(homes).then(() => resolve(undefined), reject)
  })
}

function parseGrantSeconds({ for: duration, grant }: Invocation['options']): number {
  if (duration === undefined) return DEFAULT_GRANT_SECONDS
  const seconds = parseDurationSeconds(duration)
  if (!grant || !(seconds >= 1 && seconds <= MAX_GRANT_SECONDS)) throw new UsageError('grant.badDuration')
  return seconds
}

function answerRequest(invocation: Invocation, shouldAllow: boolean): Promise<number> {
  const id = invocation.operand.trim().toLowerCase()
  const { note, grant: rules } = invocation.options
  const seconds = parseGrantSeconds(invocation.options)
  if (note && note.length > MAX_NOTE_LENGTH) throw new UsageError('queue.noteTooLong', { max: MAX_NOTE_LENGTH })
  return withHomes(invocation, createSubscription('cli', 'hosts'), async homes => {
    const pending = await findPendingRequest(homes, id)
    if (!pending) homes.problems.forEach(printWarning)
    const result =
      (await (rules
        ? pending?.home.client.call('grant', { id, rules, scope: 'session', seconds, also: [] })
        : pending?.home.client.call('answer', { id, allow: shouldAllow, note }))) ?? 'gone'
    if (!pending || result === 'gone') throw new UserFacingError('queue.notWaiting', { id })
    if (result === 'changed') {
      const { summary, cwd } = (pending.home.requests.get(id) ?? pending).request
      throw new UserFacingError('queue.changedSinceListed', { summary, folder: cwd ?? '' })
    }
    if (result !== (shouldAllow ? 'allowed' : 'denied')) throw new UserFacingError('queue.notRecorded')
    printLine(
      t(shouldAllow ? 'queue.allowed' : 'queue.denied', {
        tool: pending.request.tool,
        summary: pending.request.summary,
      }),
    )
    return 0
  })
}
