import type { HomeMethods, DryRunResult, DryRunCall } from '../ipc/home-protocol.ts'
import type { ParamsOf } from '../ipc/rpc.ts'
import type { HomeClient } from './home-client.ts'

/** Approximate: the last call of a batch may exceed it. */
const MAX_BATCH_CHARACTERS = 1_000_000

type BatchParams = Omit<ParamsOf<HomeMethods, 'tryCalls'>, 'calls'>

/** `typed` makes the home substitute its platform's shell tool for `bash`. */
export const createShellCall = (command: string): DryRunCall => ({ tool: 'bash', arguments: { command }, typed: true })

/** Yields the result for each of `calls`, in order, without running them. */
export async function* evaluateCallsInBatches(
  client: HomeClient,
  params: BatchParams,
  calls: readonly DryRunCall[],
): AsyncGenerator<DryRunResult> {
  for (let start = 0, end = 0; start < calls.length; start = end) {
    for (let length = 0; end < calls.length && length < MAX_BATCH_CHARACTERS;)
      length += JSON.stringify(calls[end++]).length
    yield* await client.call('tryCalls', { ...params, calls: calls.slice(start, end) })
  }
}
