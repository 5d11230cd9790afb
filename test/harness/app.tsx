import { expect, onTestFinished, vi } from 'vitest'
import { HomeRegistry, createSubscription } from '../../src/client/home-registry.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { App } from '../../src/tui/frame/app.tsx'
import { KeyReader } from '../../src/tui/input/key-reader.ts'
import { AppState } from '../../src/tui/state/app-state.ts'
import { renderInk } from './ink.ts'
import { sleep, waitUntil, waitUntilIdle } from './wait.ts'

/** Renders the app in this process, on the DSH home of `environment`. */
export function openApp(environment) {
  const size = { width: 100, height: 30 }
  const homes = new HomeRegistry({ home: environment.stage.home, ssh: [] }, createSubscription('tui', 'live'))
  const ui = { environment, home: homes.local, quits: 0 }
  const app = new AppState(homes, null, size, { quit: () => ui.quits++, setWheelReporting() {} })
  homes.open()
  const store = {
    subscribe: app.subscribe,
    getSnapshot: app.getSnapshot,
    onRendered: () => app.onRendered(),
    resize: () => app.resize(size),
  }
  const { text } = renderInk(<App store={store} />)
  onTestFinished(() => homes.close())
  const pressNow = name =>
    app.handleKey({
      name,
      text: name.length === 1 ? name : '',
      timestamp: performance.now(),
      isIsolated: true,
      isRepeat: false,
    })
  const press = async (...names) => {
    for (const name of names) {
      await waitUntilIdle(text)
      await sleep(5, pressNow(name))
    }
  }
  const keyReader = new KeyReader(key => app.handleKey(key))
  const expectText = expected => expect.poll(text).toMatch(expected)
  const moveTo = row =>
    waitUntil(
      async () =>
        text()
          .split('\n')
          .some(line => line.startsWith(' ▸') && line.includes(row)) || press('j'),
      text,
      5000,
    )
  return Object.assign(ui, {
    text,
    press,
    pressNow,
    /** Delivers `bytes` as one read from the terminal. */
    write: bytes => keyReader.feed(bytes),
    expectText,
    moveTo,
    rules: () => parsePolicy(environment.policy).policy.rules,
  })
}

/**
 * Freezes `performance.now()`, which times key presses, and fakes `setTimeout` for the rest of the test. Only `advance`
 * moves the clock, so the load of the machine cannot change the interval between two keys.
 */
export function useFakeClock() {
  let now = Math.ceil(performance.now())
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now)
  onTestFinished(() => {
    spy.mockRestore()
    vi.useRealTimers()
  })
  return {
    async advance(durationMs) {
      now += durationMs
      await vi.advanceTimersByTimeAsync(durationMs)
    },
    /** Runs timers, such as a scheduled redraw, until `ui` shows `expected`. It does not move the clock. */
    waitForText: (ui, expected) =>
      waitUntil(async () => (await vi.advanceTimersByTimeAsync(20), ui.text().includes(expected)), ui.text),
  }
}
