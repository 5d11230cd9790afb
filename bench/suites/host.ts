import { toolCall } from '../../test/harness/test-environment.ts'
import { withEnvironment, getMedian, formatMs, printRow, getMedianStepTime } from '../measure.ts'

const STEPS = Array.from({ length: 60 }, (_, index) =>
  toolCall('todo_write', { todos: [{ content: `Step ${index}`, status: 'pending' }] }),
)

export default () =>
  withEnvironment(undefined, async environment => {
    const results = { true: [], false: [] }
    for (let round = 0; round < 42; round++) {
      // Each goes first in every other pair.
      const guard = round % 4 === 1 || round % 4 === 2
      const startedAt = performance.now()
      const { requests } = await environment.finish(environment.scriptModel(...STEPS), { guard })
      if (round > 1)
        results[guard].push({ start: requests[0].receivedAt - startedAt, step: getMedianStepTime(requests) })
      environment.model.requests.length = 0
    }
    for (const [field, label] of [
      ['start', 'dsh start until the first request'],
      ['step', 'time per step'],
    ]) {
      const [stock, ours] = [false, true].map(guard => getMedian(results[guard].map(result => result[field])))
      printRow(
        `${label}, no policy; stock DSH`,
        formatMs(stock),
        formatMs(ours),
        `${ours >= stock ? '+' : ''}${(100 * (ours / stock - 1)).toFixed(1)}%`,
      )
    }
  })
