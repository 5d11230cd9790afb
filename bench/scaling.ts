import { sleep, waitUntil } from '../test/harness/wait.ts'
import { BIN, toolCall } from '../test/harness/test-environment.ts'
import { withEnvironment, getMedian, formatMs, printRow, formatRatio } from './measure.ts'
import { RawTerminal } from './raw-terminal.ts'

export const range = count => Array.from({ length: count }, (_, index) => index)
export const createTodoStep = index =>
  toolCall('todo_write', { todos: [{ content: `Step ${index}`, status: 'pending' }] })
export const waitWithLongTimeout = check => waitUntil(check, undefined, 600_000)

/** Runs `measure` at `baselineSize` and `size`. Numeric results are milliseconds; strings are printed verbatim. */
export async function measureScaling(policy, size, unit, measure, baselineSize = size / 10) {
  const [small, large] = [
    await withEnvironment(policy, environment => measure(environment, baselineSize)),
    await withEnvironment(policy, environment => measure(environment, size)),
  ]
  for (const [label, value] of Object.entries(large)) {
    const cells =
      typeof value === 'number'
        ? [formatMs(small[label]), formatMs(value), formatRatio(value / small[label])]
        : [small[label], value]
    printRow(`${baselineSize} → ${size} ${unit}: ${label}`, ...cells)
  }
}

export async function openTui(environment, text, args = []) {
  const terminal = environment.keep(new RawTerminal([BIN, ...args], environment.env))
  return { terminal, startup: (await terminal.waitFor(text)) - terminal.startedAt }
}

export async function measureKeyLatency(terminal) {
  const samples = []
  for (let move = 0; move < 21; move++) samples.push(await terminal.press('j'), ...(await sleep(30, [])))
  return getMedian(samples)
}
