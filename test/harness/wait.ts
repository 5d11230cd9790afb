import { globSync, readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

export { sleep }

/** Resolves with the first truthy result. After `timeoutMs`, throws with the text from `describe`. */
export async function waitUntil(
  check,
  describe = () => String(check),
  timeoutMs = Number(process.env.WAIT_MS ?? 45_000),
) {
  const deadline = Date.now() + timeoutMs
  for (;;) {
    const result = await check()
    if (result) return result
    if (Date.now() > deadline) throw new Error(`Timed out after ${timeoutMs} ms waiting for: ${describe()}`)
    await sleep(10)
  }
}

const BUSY_MESSAGES = globSync(`${import.meta.dirname}/../../locale/*.json`)
  .map(file => JSON.parse(readFileSync(file, 'utf8')))
  .flatMap(texts => [texts['common.loading'], texts['hint.oneMoment']])

/** Waits until `screen` shows no loading message, as a user would before pressing a key. */
export const waitUntilIdle = screen =>
  waitUntil(() => !BUSY_MESSAGES.some(message => screen().includes(message)), screen)

/** A seeded source of random choices, for sequences that depend on what a real process does. */
export function createSeededRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1)
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0
    return (state >>> 8) / 2 ** 24
  }
  const below = limit => Math.floor(next() * limit)
  return { below, pick: list => list[below(list.length)] }
}
