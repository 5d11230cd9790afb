import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { appendUsage, readUsage, compactUsage } from '../../src/store/usage-files.ts'
import { useEnvironment } from '../harness/use-environment.ts'

const DAY_MS = 24 * 3600 * 1000
const NOW = Date.UTC(2027, 0, 2, 12)

test('compaction sums old days and drops the oldest, and a partial line affects no other record', async () => {
  const { usage } = (await useEnvironment()).paths
  for (let day = 450; day >= 0; day--)
    for (const hour of [2, 1]) appendUsage(usage, new Map([['steps', 1]]), NOW - day * DAY_MS - hour * 3600_000)
  appendFileSync(join(usage, '2027-01-02.jsonl'), '{"v":1,"at":')
  appendUsage(usage, new Map([['steps', 1]]), NOW)
  for (const offsetMs of [0, 1000]) compactUsage(usage, NOW + offsetMs)

  expect(readUsage(usage)).toEqual({ days: 401, counts: { steps: 803 } })
  expect(readUsage(usage, NOW - 1.5 * 3600_000).counts).toEqual({ steps: 2 })
  expect(readFileSync(join(usage, readdirSync(usage)[0]), 'utf8').split('\n')).toHaveLength(2)
})
