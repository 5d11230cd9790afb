import { expect, onTestFinished, test } from 'vitest'
import { unpackPresets } from '../../src/policy/palette.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  ESCALATION,
  buildPrintStatement,
  runCodeCall,
  shareHost,
  waitUntil,
} from '../harness/use-environment.ts'

const loadToolsCall = args => toolCall('load_tools', args)
const findLoaderSchema = request => request.schemas.find(tool => tool.name === 'load_tools')
const listMcpTools = request => request.tools.filter(name => name.startsWith('mcp__'))
const getCachePrefix = ({ system, body }) => JSON.stringify([system, body.tools])
const DB_TOOLS = [
  { name: 'query', description: 'Run a read-only SQL statement.' },
  { name: 'export_table', description: 'Save the rows of a table as CSV.' },
  'drop_table',
]

let db
const useShared = shareHost(environment => ({ rows: [(db = environment.mcp('db', DB_TOOLS)).row] }))

/** Replaces the tools of the `db` server for the current test, and waits until the host has registered them. */
async function replaceDbTools(environment, tools) {
  const client = environment.connectApprovalClient(false)
  await waitUntil(() => client.hosts.length)
  const listRegisteredNames = async () =>
    unpackPresets(await client.call('palettes', { refresh: true }))
      .find(({ id }) => id === 'standard')
      .tools.flatMap(({ name }) => /^mcp__db__(.*)/.exec(name)?.[1] ?? [])
      .sort()
  const registerTools = async list => {
    db.setTools(list)
    await expect.poll(listRegisteredNames, { interval: 100 }).toEqual(list.map(tool => tool.name ?? tool).sort())
  }
  onTestFinished(() => registerTools(DB_TOOLS))
  await registerTools(tools)
}

test('a tool is loaded by name, pattern or query, and can be called from the next step', async () => {
  const environment = await useShared('default: lean\ndeny: [mcp__db__drop_table]')
  const main = await environment.runScript(
    environment.scriptModel(
      bashCall('true'),
      loadToolsCall({ names: ['MCP__db__query', 'job_*', 'mcp__db__drop_table', 'web_serch', 'read'] }),
      toolCall('mcp__db__query'),
      loadToolsCall({ query: 'save rows as csv' }),
      loadToolsCall({}),
    ),
  )
  const { requests, results } = main

  expect(requests[0].tools).toEqual([
    'bash',
    'edit',
    'glob',
    'grep',
    'load_tools',
    'read',
    'subagent',
    'todo_write',
    'write',
  ])
  expect(findLoaderSchema(requests[0]).description).toContain('mcp__db__: export_table query')
  expect(results[1]).toMatch(/^Loaded tools: mcp__db__query, job_\w+, job_\w+, job_\w+\n/)
  expect(results[1]).toMatch(/drop_table is turned off[^]*Near matches: web_search[^]*read is already available/)
  expect(requests.map(listMcpTools).map(names => names.length)).toEqual([0, 0, 1, 1, 2, 2])
  expect(requests[2].userTexts.join()).toContain('job_output')
  expect(results[4]).toContain('Give names')
  expect(db.calls()).toEqual(['query'])

  const toolLists = requests.map(request => JSON.stringify(request.body.tools))
  expect([toolLists[1], toolLists[3], toolLists[5]]).toEqual([toolLists[0], toolLists[2], toolLists[4]])
  expect(new Set(requests.map(request => JSON.stringify(findLoaderSchema(request)))).size).toBe(1)
})

test('load_tools is absent when nothing is loadable, and a main agent cannot load a disabled tool', async () => {
  const environment = await useShared('default: lazy-mcp')
  await replaceDbTools(environment, [])
  expect((await environment.runScript(environment.scriptModel())).requests[0].tools).not.toContain('load_tools')

  environment.setPolicy(`${ESCALATION}default: mine\nprofiles: { mine: { tools: [bash], onDemand: [grep] } }`)
  const main = await environment.runScript(
    environment.scriptModel(loadToolsCall({ names: ['*'], query: 'bash', reason: 'please' })),
  )
  expect(main.results[0]).toMatch(/^Loaded tools: grep\n/)
  expect(main.requests[1].tools).not.toContain('bash')
})

test('a loaded tool that a compaction summary names stays in the tool list and can be called', async () => {
  const environment = await useShared('default: lazy-mcp')
  const session = await environment.session()
  await session.turn(loadToolsCall({ names: ['mcp__db__query'] }), bashCall('seq 1500'))
  await session.turn()
  environment.model.summary = 'The agent loaded mcp__db__query.'
  await expect.poll(async () => (await session.command('/compact')).result.text).toContain('Compacted')

  const { requests, results } = await session.turn(toolCall('mcp__db__query'))
  expect([listMcpTools(requests[0]), results]).toEqual([['mcp__db__query'], ['query ran']])
})

test('a tool that registers later is announced in the history, and the tool list does not change', async () => {
  const environment = await useShared('default: lazy-mcp')
  const session = await environment.session()
  const [before] = (await session.turn()).requests
  await replaceDbTools(environment, [...DB_TOOLS, 'vacuum'])

  const [after] = (await session.turn(loadToolsCall({ query: 'vacuum' }), toolCall('mcp__db__vacuum'))).requests
  expect(after.raw).toContain('can now also load:\\nmcp__db__: vacuum')
  expect(after.body.tools).toEqual(before.body.tools)
  expect(db.calls()).toEqual(['vacuum'])
})

test('a subagent can load a tool that its profile disables, and each call then requires approval', async () => {
  const policy =
    'default: { subagents: mine }\nprofiles: { mine: { tools: ["mcp__*"] } }\ndeny: [mcp__db__drop_table]\n'
  const environment = await useShared(ESCALATION + policy)
  const client = environment.connectApprovalClient()
  const steps = [
    loadToolsCall({ names: ['mcp__db__*'], reason: 'the answer is in the database' }),
    toolCall('mcp__db__query'),
    toolCall('mcp__db__query'),
  ]
  const child = environment.scriptModel(...steps)
  const done = environment.runScript(environment.scriptModel(delegateCall(child)))

  const request = await client.next()
  expect(request).toMatchObject({
    tool: 'mcp__db__query',
    reason: 'the answer is in the database',
    offRule: { kind: 'removed', profile: 'mine' },
  })
  await client.allow(request)
  await client.deny(await client.next(({ id }) => id !== request.id))
  await done
  expect(listMcpTools(child.requests[1])).toEqual(['mcp__db__export_table', 'mcp__db__query'])
  expect(db.calls()).toEqual(['query'])

  environment.setPolicy(policy)
  const childWithoutEscalation = environment.scriptModel(...steps)
  await environment.runScript(environment.scriptModel(delegateCall(childWithoutEscalation)))
  expect(childWithoutEscalation.requests[0].tools).not.toContain('load_tools')
  expect(db.calls()).toEqual(['query'])
})

test('with 1,000 tools the first request stays under 16 kB, and each can be loaded', async () => {
  const environment = await useShared('default: lean')
  await replaceDbTools(
    environment,
    Array.from({ length: 1000 }, (_, index) => `operation_number_${index}`),
  )
  const steps = [
    loadToolsCall({ names: ['*'] }),
    loadToolsCall({ query: 'operation' }),
    loadToolsCall({ query: 'operation_number_777' }),
    toolCall('mcp__db__operation_number_777'),
  ]
  const { requests, results } = await environment.runScript(environment.scriptModel(...steps))

  expect(Buffer.byteLength(JSON.stringify(requests[0].body.tools) + requests[0].system)).toBeLessThan(16_000)
  expect(findLoaderSchema(requests[0]).description).toContain('mcp__db__* (1000 tools)')
  expect(results[0]).toContain('at most 200')
  expect(requests.map(listMcpTools).map(names => names.length)).toEqual([0, 0, 5, 6, 6])
  expect(db.calls()).toEqual(['operation_number_777'])
})

test('on a route that can add tools there is no call_tool, and the oldest loads are evicted above 128 tools', async () => {
  const environment = await useShared('default: lean')
  await replaceDbTools(
    environment,
    Array.from({ length: 150 }, (_, index) => `tool_${index}`),
  )
  const { requests, results } = await environment.runScript(
    environment.scriptModel(loadToolsCall({ names: ['mcp__db__*'] }), toolCall('mcp__db__tool_0')),
  )
  expect(requests.map(({ tools }) => [tools.length, tools.includes('call_tool')])).toEqual([
    [9, false],
    [128, false],
    [128, false],
  ])
  expect(new Set(requests.map(({ system }) => system)).size).toBe(1)
  expect(results).toEqual([expect.stringContaining('leave the list'), 'tool_0 ran'])
  expect(requests.map(({ tools }) => tools.includes('mcp__db__tool_0'))).toEqual([false, false, true])
})

test('load_tools accepts names as a query, a JSON string or a brace pattern', async () => {
  const environment = await useShared('default: lazy-mcp')
  const names = ['getJiraIssue', 'createJiraIssue', 'editJiraIssue', 'getHTTPHeaders', 'a_one', 'a_two', 'a_three']
  await replaceDbTools(environment, names)
  const calls = [
    { query: names.join(' ') },
    { names: '["a_one", "a_two"]' },
    { names: ['mcp__db__: a_{one,two}'] },
    { query: 'http headers' },
    { query: 'заголовки' },
  ].map(loadToolsCall)
  const { results } = await environment.runScript(environment.scriptModel(...calls))
  expect(results.slice(0, 3).map(result => result.split('\n')[0].split(', ').length)).toEqual([7, 2, 2])
  expect(results.slice(3)).toEqual([
    expect.stringMatching(/^Loaded tools: mcp__db__getHTTPHeaders/),
    expect.stringContaining('search in English'),
  ])
})

test('in code mode the result of a load contains the schemas, and the cached prefix does not change', async () => {
  const environment = await useShared('default: lean')
  const session = await environment.session(CODE_PRESET)
  const { requests, results } = await session.turn(
    runCodeCall('await tools.load_tools({ names: ["*"] })'),
    runCodeCall(buildPrintStatement('await tools.mcp__db__query({})')),
  )
  expect(new Set(requests.map(getCachePrefix)).size).toBe(1)
  expect(results).toEqual([expect.stringContaining('"parameters"'), expect.stringContaining('query ran')])
})

test('a load survives a host restart in native and code mode, and ends when compaction drops it', async () => {
  const environment = await useShared('default: lazy-mcp')
  const [nativeSession, codeSession] = [await environment.session(), await environment.session(CODE_PRESET)]
  const nativeTurn = await nativeSession.turn(loadToolsCall({ names: ['mcp__db__query'] }), bashCall('seq 1500'))
  const queryProgram = runCodeCall('await tools.mcp__db__query({ tag: "code" })')
  const codeTurn = await codeSession.turn(
    // Printing the text of a load's result must not load the tool.
    runCodeCall(buildPrintStatement('"Loaded tools: mcp__db__query"')),
    runCodeCall('await tools.load_tools({ names: ["mcp__db__query"] })'),
    queryProgram,
  )
  expect(codeTurn.results.slice(0, 2).map(result => result.includes('"parameters"'))).toEqual([false, true])

  await environment.host.stop()
  const host = await environment.web({ rows: [db.row] })
  await host.resume(codeSession.id).turn(queryProgram)
  const session = host.resume(nativeSession.id)
  const resumedTurn = await session.turn(toolCall('mcp__db__query', { tag: 'native' }))
  expect(resumedTurn.requests[0].body.tools).toEqual(nativeTurn.requests[2].body.tools)
  expect(db.calls()).toEqual(['query code', 'query code', 'query native'])

  await session.turn()
  environment.model.summary = 'This summary names no tool.'
  await expect.poll(async () => (await session.command('/compact')).result.text).toContain('Compacted')
  expect(listMcpTools((await session.turn()).requests[0])).toEqual([])
})
