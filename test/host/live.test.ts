import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  bashCall,
  toolCall,
  delegateCall,
  ESCALATION,
  escalateCall,
  GUARD_ROW,
  saveFile,
  waitUntil,
  useEnvironment,
  isDshAtLeast,
  shareHost,
} from '../harness/use-environment.ts'

let db
const useShared = shareHost(environment => ({ rows: [(db = environment.mcp('db', ['query'])).row] }))

const listMcpTools = script => script.requests[0].tools.filter(name => name.startsWith('mcp__'))

test('a denied MCP tool is never sent or run across late registration, removal and reconnection', async () => {
  const environment = await useShared('deny: [mcp__db__drop]')
  const session = await environment.session()
  const runTurnsUntilSent = toolName =>
    waitUntil(async () => listMcpTools(await session.turn()).includes(`mcp__db__${toolName}`))
  await runTurnsUntilSent('query')

  for (const tools of [['drop', 'one'], ['two'], ['drop', 'three']]) {
    db.setTools(tools)
    await runTurnsUntilSent(tools.at(-1))
  }
  process.kill(db.pid(), 'SIGKILL')
  db.setTools(['drop', 'four'])
  await runTurnsUntilSent('four')

  expect(environment.model.requests.filter(request => request.tools.includes('mcp__db__drop'))).toEqual([])
  await session.turn([toolCall('mcp__db__drop'), toolCall('mcp__db__four')])
  expect(db.calls()).toEqual(['four'])
})

test("a saved policy applies to the current step's calls and to the next step's tool list", async () => {
  const environment = await useShared('version: 1')
  const savePolicyAndReply = (policy, reply) => () => (environment.setPolicy(policy), reply)
  const main = await environment.runScript(
    environment.scriptModel(
      savePolicyAndReply('deny: [grep, bash]', bashCall('echo ran')),
      savePolicyAndReply('version: 1', bashCall('echo ran')),
    ),
  )

  expect(main.requests.map(request => request.tools.includes('grep'))).toEqual([true, false, true])
  expect(main.results).toEqual([expect.stringContaining('turned off'), 'ran\n'])
})

test('a session gets the correct profile after a preset switch, a fork and a host restart', async () => {
  const environment = await useShared(`
presets: { standard: { main: a, subagents: b }, cordis: { main: c } }
profiles:
  a: { mode: allow, tools: [read, subagent] }
  b: { mode: allow, tools: [grep] }
  c: { mode: allow, tools: [glob] }`)
  const client = environment.connectApprovalClient()
  const { host } = environment
  const listRoles = () => client.hosts[0].agents.flatMap(({ role, count }) => Array(count).fill(role))
  await waitUntil(() => client.hosts.length)
  const initialAgentCount = listRoles().length
  const listSentTools = async session => (await session.turn()).requests[0].tools

  const switched = await host.session('standard')
  await switched.selectPreset('cordis')
  expect(await listSentTools(switched)).toEqual(['glob'])

  const parent = await host.session('standard')
  const child = environment.scriptModel()
  await parent.turn(delegateCall(child, 'Errand', true))
  expect((await child.done).tools).toEqual(['grep', 'send_message'])
  expect(await listSentTools(await waitUntil(() => parent.fork().catch(() => undefined)))).toEqual(['read', 'subagent'])
  await expect.poll(listRoles).toEqual(Array(initialAgentCount + 3).fill('main'))

  await host.stop()
  expect(await listSentTools((await environment.web()).resume(switched.id))).toEqual(['glob'])
})

test('loading the plugin masks live agents, and unloading it removes the masks and denies pending and paused calls', async () => {
  const environment = await useEnvironment(`${ESCALATION}default: lean`)
  const setPatchRows = rows =>
    saveFile(
      join(environment.stage.home, 'cordis.patch.yml'),
      JSON.stringify(rows.length > 0 ? [{ insert: rows }] : []),
    )
  setPatchRows([])
  const client = environment.connectApprovalClient()
  const host = await environment.web({ guard: false })
  const session = await host.session()
  const [unguardedRequest] = (await session.turn()).requests

  // DSH misses a write that precedes its file watcher, and has no event for when the watcher is ready.
  await waitUntil(
    async () => (
      setPatchRows([GUARD_ROW]),
      await waitUntil(() => client.hosts.length, undefined, 3000).catch(() => false)
    ),
  )
  expect((await session.turn()).requests[0].tools).toHaveLength(9)

  // filter.test.ts uses a policy without rules as its reference for a host without the plugin.
  environment.setPolicy('version: 1')
  expect((await (await host.session()).turn()).requests[0].tools).toEqual(unguardedRequest.tools)
  environment.setPolicy(`${ESCALATION}default: lean`)

  const pausedSession = await host.session()
  const [hostId] = client.homes.local.hosts.keys()
  const pauseAndCall = async () => {
    await client.call('controlAgent', { host: hostId, id: pausedSession.id, action: 'pause' })
    return bashCall('touch ran')
  }
  const pausedScript = await pausedSession.start(environment.scriptModel(pauseAndCall))
  await client.call('watchAgents', { on: true })
  await waitUntil(() => client.homes.local.agents.get(hostId)?.get(pausedSession.id)?.call)

  const escalatedCall = escalateCall(bashCall(`touch ${environment.outside('x')}`))
  const child = environment.scriptModel(escalatedCall, escalatedCall)
  const main = await session.start(environment.scriptModel(delegateCall(child)))
  const request = await client.next()
  setPatchRows([])
  await Promise.all([main.done, pausedScript.done])
  const [unloadedRequest] = (await session.turn()).requests

  expect(await client.waitForResolution(request)).toMatchObject({ outcome: 'denied', cause: 'unloaded' })
  expect(child.results).toEqual([expect.not.stringContaining('user re'), expect.stringContaining('the user rejected')])
  expect(existsSync(environment.inside('ran'))).toBe(false)
  expect(
    environment.audit
      .filter(record => record.sessionId === pausedSession.id)
      .map(record => record.cause ?? record.change),
  ).toEqual(['paused', 'unloaded'])
  expect(unloadedRequest.tools.toSorted()).toEqual(unguardedRequest.tools.toSorted())
  // From DSH 0.3 the history holds only the sections that changed.
  if (!isDshAtLeast('0.3.0')) expect(unloadedRequest.system).toEqual(unguardedRequest.system)
  await expect.poll(() => client.hosts).toEqual([])
})
