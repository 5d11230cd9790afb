import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { AgentControl } from '../../src/plugin/agents/agent-control.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const TIMEOUT_MS = 10_000

/** Pauses a main agent, and blocks its next step. `onRelease` gets the cause with which that step is released. */
function pauseAgent({ isAttended }) {
  const agent = { id: 'main', stop: vi.fn(async () => {}) }
  agent.chain = [agent]
  const queue = { isAttended, cancelMatching() {} }
  const control = new AgentControl({
    agents: { on() {}, emit() {}, findById: () => ({ agent }), listSubtree: () => [{ agent }] },
    auditLogger: { record: () => true, tryWrite() {} },
    queue,
    getTimeoutSeconds: () => TIMEOUT_MS / 1000,
  })
  const onRelease = vi.fn()
  control.applyAction(agent.id, 'pause', 'user')
  void control.waitWhilePaused(agent).then(onRelease)
  return { agent, control, queue, onRelease }
}

test('a paused agent is stopped once no terminal has been attached for the timeout', async () => {
  const { agent, control, queue, onRelease } = pauseAgent({ isAttended: true })
  await vi.advanceTimersByTimeAsync(10 * TIMEOUT_MS)
  queue.isAttended = false
  await vi.advanceTimersByTimeAsync(TIMEOUT_MS - 1)
  expect(onRelease).not.toHaveBeenCalled()
  expect(agent.stop).not.toHaveBeenCalled()

  await vi.advanceTimersByTimeAsync(1)

  expect(onRelease).toHaveBeenCalledExactlyOnceWith('paused')
  expect(agent.stop).toHaveBeenCalledOnce()
  expect(control.isStopped(agent)).toBe(true)
})

test('resuming an agent releases its step and cancels the timeout', async () => {
  const { agent, control, onRelease } = pauseAgent({ isAttended: false })
  await vi.advanceTimersByTimeAsync(TIMEOUT_MS - 1)

  control.applyAction(agent.id, 'resume', 'user')
  await vi.advanceTimersByTimeAsync(10 * TIMEOUT_MS)

  expect(onRelease).toHaveBeenCalledExactlyOnceWith(undefined)
  expect(control.isStopped(agent)).toBe(false)
  expect(vi.getTimerCount()).toBe(0)
})
