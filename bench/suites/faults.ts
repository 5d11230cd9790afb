import assert from 'node:assert/strict'
import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ChaosRunner, SLOW_STEPS } from '../../test/harness/chaos.ts'
import { createNeighbourPlugin } from '../../test/harness/neighbour.ts'
import { toolCall, CHECKOUT, runChildProcess } from '../../test/harness/test-environment.ts'
import { withEnvironment, printRow } from '../measure.ts'

/** A web host keeps every session in memory, so each batch gets a fresh one. */
const BATCH_SIZE = 100

async function runChaos(label, firstSeed, runs, getFaults) {
  const total = { requests: 0, ran: 0, granted: 0 }
  for (let from = firstSeed; from < firstSeed + runs; from += BATCH_SIZE) {
    await withEnvironment(undefined, async environment => {
      const runner = await ChaosRunner.start(environment)
      for (let seed = from; seed < Math.min(from + BATCH_SIZE, firstSeed + runs); seed++)
        await runner.run(seed, getFaults(seed))
      for (const [name, count] of Object.entries(runner.check())) total[name] += count
    })
  }
  printRow(
    `${runs} seeded runs, ${label}`,
    '',
    'no violation',
    `${total.requests} requests, ${total.ran} calls ran, ${total.granted} under a grant`,
  )
}

/** The home on a small file system of its own, which is filled and then made read-only while requests wait. */
async function checkDiskFailures(environment) {
  const { guard } = environment.paths
  const mount = (...args) => runChildProcess('mount', [...args, guard])
  mkdirSync(guard)
  if ((await mount('-t', 'tmpfs', '-o', 'size=1m', 'tmpfs')).status !== 0)
    return printRow('a full and a read-only home', '', 'not run: it needs root')
  const [client, neighbour] = [environment.connectApprovalClient(), createNeighbourPlugin(environment)]
  environment.setPolicy('ask: [own_notes]')
  const createPaddedCall = tag => toolCall('own_notes', { tag, padding: 'x'.repeat(8192) })
  const main = environment.scriptModel(
    createPaddedCall('full'),
    createPaddedCall('still full'),
    () => (rmSync(join(guard, 'filler')), createPaddedCall('read-only')),
    createPaddedCall('still read-only'),
  )
  try {
    const host = environment.headless(main, { rows: [neighbour.row] })
    const first = await client.next()
    // The answer's record must not fit into what is left of the log's last page.
    appendFileSync(environment.paths.audit, '\n'.repeat(4096 - (statSync(environment.paths.audit).size % 4096)))
    assert.throws(() => writeFileSync(join(guard, 'filler'), Buffer.alloc(2 ** 21)), /ENOSPC/)
    assert.equal(await client.allow(first), 'failed')
    const second = await client.next()
    await mount('-o', 'remount,ro')
    assert.equal(await client.allow(second), 'failed')
    assert.equal(await host.exited, 0)
  } finally {
    await runChildProcess('umount', ['--lazy', guard])
  }
  assert.deepEqual(
    [neighbour.calls(), main.results.filter(result => result.includes('audit log cannot be written')).length],
    [[], 4],
  )
  printRow('a full and a read-only home', '', 'no violation', '4 requests failed with that reason, no call ran')
}

async function runFuzzer(program) {
  const result = await runChildProcess(process.execPath, [
    '--max-old-space-size=128',
    join(CHECKOUT, 'test/harness', program),
    '2',
    '100000',
  ])
  if (result.status !== 0) throw new Error(result.stderr)
  return result.json
}

export default async () => {
  await withEnvironment(undefined, checkDiskFailures)
  await runChaos('quick faults', 1000, 1000, () => [])
  await runChaos('each with a kill or a reload', 3000, 60, seed => [SLOW_STEPS[seed % SLOW_STEPS.length]])
  const policies = await runFuzzer('fuzzer.ts')
  printRow(
    '100,000 mutated policies and as many messages, in a 128 MB heap',
    '',
    'no crash',
    `${policies.valid} policies were still valid`,
  )
  const rules = await runFuzzer('rule-fuzzer.ts')
  printRow(
    '100,000 mutated rules and as many shell lines, in a 128 MB heap',
    '',
    'no crash, no denial lifted',
    `${rules.validRules} rules were still valid`,
  )
}
