import { setImmediate as nextTurn } from 'node:timers/promises'

const TIME_SLICE_MS = 10

/** Calls `visit` for each of `items`, including those added meanwhile, and yields to the event loop every 10 ms. */
export async function forEachInSlices<T>(items: Iterable<T>, visit: (item: T) => void | Promise<void>): Promise<void> {
  let sliceEnd = performance.now() + TIME_SLICE_MS
  for (const item of items) {
    const result = visit(item)
    if (result) await result
    if (performance.now() < sliceEnd) continue
    await nextTurn()
    sliceEnd = performance.now() + TIME_SLICE_MS
  }
}
