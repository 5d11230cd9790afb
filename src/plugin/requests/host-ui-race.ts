import type { KnownRequestResolution } from '../../ipc/request.ts'
import type { Approval, ApprovalOutcome } from '../dsh/hooks.ts'
import { HOST_UI, isQueueFailure, createUnansweredResolution, type RequestHandle } from './request-queue.ts'

const HOST_UI_RESOLUTIONS: Partial<Record<ApprovalOutcome, KnownRequestResolution>> = {
  'allowed-once': { outcome: 'allowed', by: HOST_UI },
  rejected: { outcome: 'denied', by: HOST_UI },
  cancelled: { outcome: 'cancelled', by: HOST_UI },
}

/**
 * Waits for the first answer, from the queue or the host's UI, and closes the other prompt. `shouldKeepWaiting` decides
 * whether the request stays queued if the host has no UI.
 */
export async function raceHostUi(
  handle: RequestHandle,
  askHostUi: Approval['askHostUi'] | undefined,
  shouldKeepWaiting: () => boolean,
): Promise<KnownRequestResolution> {
  if (!askHostUi) {
    handle.enableTimeout()
    return handle.resolved
  }
  const promptController = new AbortController()
  const hostResolution = askHostUi(promptController.signal).then(
    outcome => HOST_UI_RESOLUTIONS[outcome],
    () => undefined,
  )
  void hostResolution.then(answer => {
    if (answer) handle.end(answer)
    else if (shouldKeepWaiting()) handle.enableTimeout()
    else handle.end(createUnansweredResolution('failed', 'no-channel'))
  })
  const queueResolution = await handle.resolved
  if (!isQueueFailure(queueResolution)) {
    promptController.abort()
    return queueResolution
  }
  const resolution =
    (await hostResolution) ??
    (shouldKeepWaiting() ? queueResolution : createUnansweredResolution('failed', 'no-channel'))
  handle.recordResolution(resolution)
  return resolution
}
