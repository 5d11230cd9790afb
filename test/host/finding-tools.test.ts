// How a model reaches an on-demand tool without load_tools. cached-loading.test.ts covers routes that need call_tool.
import { expect, test } from 'vitest'
import { checkDirectCalls, DB_TOOLS } from '../harness/direct-calls.ts'
import { bashCall, toolCall, shareHost } from '../harness/use-environment.ts'

let db
const useShared = shareHost(environment => ({ rows: [(db = environment.mcp('db', DB_TOOLS)).row] }))

test('a direct call loads its tool and obeys the rules, and a wrong name or argument gets a correction', async () => {
  await checkDirectCalls(await useShared('version: 1'), db)
})

test('a command that times out into a background job loads the job tools', async () => {
  const environment = await useShared('default: lean')
  const session = await environment.session()
  const { requests } = await session.turn(toolCall('bash', { ...bashCall('sleep 30').arguments, timeoutMs: 300 }))
  expect(requests[1].tools).toContain('job_output')
})
