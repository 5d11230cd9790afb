import { join } from 'node:path'
import { expect, test } from 'vitest'
import { CHECKOUT, runChildProcess, useEnvironment } from '../harness/use-environment.ts'

test.each([
  ['policies and messages preserve denials and answers', 'fuzzer.ts'],
  ['rules and calls preserve denials', 'rule-fuzzer.ts'],
])('mutated %s, and crash nothing within 128 MB', { timeout: 400_000 }, async (_, program) => {
  const result = await runChildProcess(process.execPath, [
    '--max-old-space-size=128',
    join(CHECKOUT, 'test/harness', program),
    '1',
    '3000',
  ])

  expect(result).toMatchObject({ status: 0, stderr: '' })
  expect(Math.min(...Object.values(result.json))).toBeGreaterThan(50)
})

test('a large group with a large group as its exception takes little memory', async () => {
  const environment = await useEnvironment('ask: [{ rule: group:risky, except: [group:risky] }]\ndeny: [read(.env)]')
  const env = { NODE_OPTIONS: '--max-old-space-size=64' }
  expect((await environment.cli(['test', 'python a.`b', '--json'], { env })).json[0].verdict).toBe('ask')
})
