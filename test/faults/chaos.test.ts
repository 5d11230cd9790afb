import { expect, test } from 'vitest'
import { ChaosRunner, FAST_STEPS, SLOW_STEPS } from '../harness/chaos.ts'
import { useEnvironment } from '../harness/use-environment.ts'

test(
  'under random calls, answers and faults, no call runs unapproved or twice, and each request resolves once',
  { timeout: 300_000 },
  async () => {
    const chaos = await ChaosRunner.start(await useEnvironment())
    for (let seed = 0; seed < 40; seed++)
      await chaos.run(seed, seed % 4 === 3 ? [SLOW_STEPS[(seed >> 2) % SLOW_STEPS.length]] : [])

    const { ran, reached, granted } = chaos.check()
    expect([ran > 10, reached > 2, granted > 0]).toEqual([true, true, true])
    expect(Object.keys(chaos.stepCounts).sort()).toEqual([...new Set([...FAST_STEPS, ...SLOW_STEPS])].sort())
  },
)
