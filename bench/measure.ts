import { readFileSync } from 'node:fs'
import { TestEnvironment } from '../test/harness/test-environment.ts'

export const printRow = (...cells) => console.log(`| ${[...cells, '', '', ''].slice(0, 4).join(' | ')} |`)

export const getMedian = values => values.toSorted((a, b) => a - b)[values.length >> 1]

export const formatMs = value => `${value.toFixed(value < 20 ? 1 : 0)} ms`
export const formatKB = bytes => `${(bytes / 1000).toFixed(1)} kB`
export const formatMB = bytes => `${(bytes / 1e6).toFixed(0)} MB`
export const formatRatio = ratio => `${ratio.toFixed(2)}×`

export async function measureDuration(action) {
  const start = performance.now()
  await action()
  return performance.now() - start
}

/** Returns each candidate's median. Runs are interleaved so that drift affects all equally; round 0 is a warm-up. */
export async function measureInterleaved(rounds, ...candidates) {
  const results = candidates.map(() => [])
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of candidates.entries()) results[index].push(await measure())
  }
  return results.map(values => getMedian(values.slice(1)))
}

export async function withEnvironment(policy, callback) {
  const environment = await TestEnvironment.create({ policy })
  try {
    return await callback(environment)
  } finally {
    await environment.stop()
  }
}

const readProcStatus = (pid, field) =>
  Number(new RegExp(`^${field}:\\s+(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1])

export const readResidentBytes = pid => readProcStatus(pid, 'VmRSS') * 1024

/** The voluntary context switches of the main thread, which equal its wake-ups. */
export const readWakeUpCount = pid => readProcStatus(pid, 'voluntary_ctxt_switches')

/** The median time between one step's request and the next, at the model's end. */
export const getMedianStepTime = requests =>
  getMedian(requests.slice(1).map((request, index) => request.receivedAt - requests[index].receivedAt))
