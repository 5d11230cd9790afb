import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { MAX_PENDING_REQUESTS } from '../../src/ipc/request.ts'
import { RequestQueue, createUnansweredResolution } from '../../src/plugin/requests/request-queue.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const TIMEOUT_SECONDS = 10

function createRealQueue() {
  const real = { diskFull: false, escalation: true, outcomes: {}, recorded: new Set(), controllers: {}, terminals: [] }
  real.queue = new RequestQueue({
    record: entry => !real.diskFull && !!(entry.outcome !== 'allowed' || real.recorded.add(entry.requestId)),
    incrementCounter() {},
    broadcast() {},
    isReachable: () => true,
    onUnattendedTimeout() {},
    onChange() {},
    getTimeoutSeconds: () => TIMEOUT_SECONDS,
  })
  real.submit = id => {
    const { signal } = (real.controllers[id] = new AbortController())
    const handle = real.queue.submit({
      request: { id },
      auditEntry: {},
      argumentBytes: 1,
      signal,
      refreshRequest() {},
      getAbortResolution: () => createUnansweredResolution('cancelled', 'interrupted'),
      getDenialCause: () => (real.escalation ? undefined : 'escalation-off'),
    })
    handle.enableTimeout()
    return handle.resolved.then(resolution => (real.outcomes[id] = resolution.outcome))
  }
  return real
}

const step = fc.record({
  kind: fc.constantFrom(
    'submit',
    'submit',
    'submit',
    'allow',
    'allow',
    'deny',
    'abort',
    'attach',
    'detach',
    'connect',
    'toggle',
    'disk',
    'wait',
    'wait',
  ),
  number: fc.nat(8),
})

test('the queue matches a reference model', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async steps => {
      const real = createRealQueue()
      // The model: how long each request has waited unattended, and how each has ended.
      const [elapsed, expected, resolutions] = [new Map(), {}, []]
      let hasTimedOut = false
      const settle = (id, outcome) => elapsed.delete(id) && (expected[id] = outcome)
      const expireRequests = () => {
        for (const [id, seconds] of real.terminals.length > 0 ? [] : elapsed)
          if (seconds >= TIMEOUT_SECONDS) hasTimedOut = settle(id, 'timed-out')
      }

      for (const { kind, number } of steps) {
        const id = String(Math.max(0, resolutions.length - number))
        if (kind === 'submit' && real.escalation) {
          const newId = String(resolutions.length)
          resolutions.push(real.submit(newId))
          elapsed.set(newId, 0)
          if (real.diskFull) settle(newId, 'failed')
          if (hasTimedOut && real.terminals.length === 0) settle(newId, 'timed-out')
        } else if (kind === 'allow' || kind === 'deny') {
          const outcome = kind === 'deny' ? 'denied' : real.diskFull ? 'failed' : 'allowed'
          expect(real.queue.answer({ id, allow: kind === 'allow' }, 'person')).toBe(settle(id, outcome) || 'gone')
        } else if (kind === 'abort') {
          real.controllers[id]?.abort()
          settle(id, 'cancelled')
        } else if (kind === 'attach' || kind === 'connect') {
          const session = real.queue.registerClient(kind === 'attach')
          hasTimedOut = false
          if (kind === 'attach') real.terminals.push(session)
          if (kind === 'attach') for (const key of elapsed.keys()) elapsed.set(key, 0)
        } else if (kind === 'detach') real.terminals.pop()?.()
        else if (kind === 'disk') real.diskFull = !real.diskFull
        else if (kind === 'toggle') {
          real.escalation = !real.escalation
          real.queue.reevaluatePending()
          for (const key of elapsed.keys()) settle(key, 'denied')
        } else if (kind === 'wait') {
          vi.advanceTimersByTime(number * 1000)
          if (real.terminals.length === 0) for (const [key, seconds] of elapsed) elapsed.set(key, seconds + number)
          expireRequests()
        }
        expect(real.queue.requests.map(request => request.id)).toEqual([...elapsed.keys()])
      }
      real.queue.close()
      for (const key of elapsed.keys()) settle(key, 'denied')
      await Promise.all(resolutions)

      expect(real.outcomes).toEqual(expected)
      expect([...real.recorded].sort()).toEqual(
        Object.keys(expected)
          .filter(id => expected[id] === 'allowed')
          .sort(),
      )
      expect(vi.getTimerCount()).toBe(0)
    }),
    { numRuns: 1000 },
  )
})

test('a request beyond MAX_PENDING_REQUESTS fails with the cause too-many', async () => {
  const real = createRealQueue()
  for (let id = 0; id < MAX_PENDING_REQUESTS; id++) void real.submit(String(id))
  const { resolved } = real.queue.submit({ request: { id: 'last' }, auditEntry: {}, argumentBytes: 1 })

  expect(await resolved).toMatchObject({ outcome: 'failed', cause: 'too-many' })
  expect(real.queue.requests).toHaveLength(MAX_PENDING_REQUESTS)
})
