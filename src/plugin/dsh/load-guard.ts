import { describeError } from '../../base/user-facing-error.ts'
import { NAME, REQUIRED_SERVICE } from '../../base/package.ts'
import { listEnabledRows } from './host-info.ts'
import type { DshContext } from './services.ts'

/**
 * Runs `start`, and then provides the service that `install` makes DSH's agent loop require. If `start` throws, no
 * agent runs: DSH exits for lack of that service, or where nothing requires it, every step fails.
 */
export function loadGuard(context: DshContext, start: () => void): void {
  try {
    start()
    context.provide(REQUIRED_SERVICE, {})
  } catch (error) {
    if (listEnabledRows(context).some(({ inject }) => [inject].flat().includes(REQUIRED_SERVICE))) throw error
    // DSH runs on without an optional plugin that throws.
    const rejectStep = () => Promise.reject(new Error(`${NAME}: ${describeError(error)}`))
    context.on('agent/pre-step', rejectStep, { prepend: true })
  }
}
