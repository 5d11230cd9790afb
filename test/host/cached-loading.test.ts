// On-demand loading on a model route that cannot add a tool mid-conversation. on-demand.test.ts covers the other routes.
import { expect, onTestFinished, test, vi } from 'vitest'
import { checkDirectCalls, DB_TOOLS } from '../harness/direct-calls.ts'
import {
  bashCall,
  toolCall,
  escalateCall,
  NO_TOOL_UPDATES,
  readLines,
  shareHost,
  getFixturePath,
} from '../harness/use-environment.ts'

const loadToolsCall = (...names) => toolCall('load_tools', { names })
const wrapInCallTool = (name, args) => toolCall('call_tool', { name, arguments: args })
const getCachePrefix = ({ system, body }) => JSON.stringify([system, body.tools])

let db
const useShared = shareHost(environment => ({
  rows: [
    (db = environment.mcp('db', DB_TOOLS)).row,
    { id: 'wiki', name: getFixturePath('server-loader-plugin.mjs') },
    { id: 'auto-review', name: '@deepseek-ai/dsh-experimental-auto-review' },
  ],
  patches: NO_TOOL_UPDATES,
}))

test('loading never changes the cached prefix, and call_tool is evaluated as the tool that it wraps', async () => {
  const environment = await useShared(
    'default: lean\nask: [mcp__db__drop]\ndeny: [mcp__db__secret, mcp__db__query(tag=no)]',
  )
  const client = environment.connectApprovalClient()
  const main = environment.scriptModel(
    loadToolsCall('*'),
    [wrapInCallTool('mcp__db__query', '{"tag":"yes"}'), wrapInCallTool('mcp__db__query', { tag: 'no' })],
    wrapInCallTool('mcp__db__secret', { tag: 'denied' }),
    wrapInCallTool('mcp__db__drop', { tag: 'approved' }),
    wrapInCallTool('job_output', { wrong: 1 }),
    wrapInCallTool('load_tools', { names: ['a'] }),
    toolCall('mcp__db__query', { tag: 'direct' }),
  )
  const finished = environment.runScript(main)
  const request = await client.next()
  await client.allow(request)
  await finished

  expect(new Set(main.requests.map(getCachePrefix)).size).toBe(1)
  expect([request.tool, db.calls()]).toEqual(['mcp__db__drop', ['query yes', 'drop approved', 'query direct']])
  const expected = [
    '{"name":"mcp__db__query"',
    'query ran',
    'refuses',
    'turned off',
    'drop ran',
    'Its schema: {"name":"job_output"',
    'directly',
    'query ran',
  ]
  expect(main.results).toEqual(expected.map(text => expect.stringContaining(text)))
  expect(main.requests[1].userTexts.join()).toContain('job_output')
})

test('a call through call_tool can request sandbox escalation', async () => {
  const environment = await useShared(
    'subagentEscalation: true\ndefault: late\nprofiles: { late: { onDemand: [bash] } }',
  )
  const client = environment.connectApprovalClient()
  const { name, arguments: args } = escalateCall(bashCall('echo out > ../releases/a'))
  const finished = environment.runScript(environment.scriptModel(loadToolsCall('bash'), wrapInCallTool(name, args)))
  const request = await client.next()
  await client.allow(request)
  await finished
  expect([request.tool, request.widensTo, readLines(environment.outside('a'))]).toEqual([
    'bash',
    'danger-full-access',
    ['out'],
  ])
})

test('starting a background job loads the job tools', async () => {
  const environment = await useShared('default: lean')
  const startJob = toolCall('bash', { command: 'echo finished', description: 'Echo', run_in_background: true })
  const readOutput = ({ results }) =>
    wrapInCallTool('job_output', { job_id: results[0].match(/bash-\w+/g).at(-1), wait: true })
  const { results } = await environment.runScript(environment.scriptModel(startJob, readOutput))
  expect(results[1]).toContain('finished')
})

test('compaction adds the loaded tools to the tool list', async () => {
  const environment = await useShared('default: lazy-mcp')
  const session = await environment.session()
  const { requests } = await session.turn(loadToolsCall('mcp__db__query'), bashCall('seq 1500'))
  await session.turn()
  environment.model.summary = 'The agent loaded mcp__db__query.'
  await expect.poll(async () => (await session.command('/compact')).result.text).toContain('Compacted')
  const afterCompaction = await session.turn()
  expect([requests[2], afterCompaction.requests[0]].map(({ tools }) => tools.includes('mcp__db__query'))).toEqual([
    false,
    true,
  ])
})

test('a direct call loads its tool and obeys the rules, and a wrong name or argument gets a correction', async () => {
  await checkDirectCalls(await useShared('version: 1'), db)
})

test('call_tool loads the named tool, and unwraps malformed arguments when the schema is unambiguous', async () => {
  const environment = await useShared('default: lean')
  const name = 'mcp__db__query'
  const { results } = await environment.runScript(
    environment.scriptModel(
      wrapInCallTool('query', { tag: 'bare' }),
      wrapInCallTool(name, JSON.stringify('{"tag":"twice"}')),
      wrapInCallTool(name, { name, arguments: { tag: 'wrapped' } }),
      toolCall('call_tool', { name, tag: 'flat' }),
      wrapInCallTool(name, { name: 'mcp__db__drop', arguments: { tag: 'other' } }),
      wrapInCallTool(name, 'tag: text'),
      wrapInCallTool('mcp__db__purge', {}),
    ),
  )
  expect(db.calls()).toEqual(['query bare', 'query twice', 'query wrapped', 'query flat'])
  expect(results.slice(4).map(text => text.match(/Its schema/g).length)).toEqual([1, 1, 1])
})

test.each([
  ['default: lean', true],
  ['default: few\nprofiles: { few: { mode: allow, tools: [mcp__wiki__search] } }', true],
  ['default: few\nprofiles: { few: { mode: allow, tools: [read] } }', false],
  ['default: lean\ndeny: ["mcp__wiki__*"]', false],
])("a tool behind an MCP server's own loader needs at most one load under %j", async (policy, isAvailable) => {
  const session = await (await useShared(policy)).session()
  const { requests, results } = await session.turn(
    toolCall('mcp__wiki__load_tools', { tools: ['search'] }),
    toolCall('mcp__wiki__search'),
  )
  expect([
    requests[0].tools.includes('mcp__wiki__load_tools'),
    requests[1].tools.includes('mcp__wiki__search'),
  ]).toEqual([isAvailable, isAvailable])
  expect(results[1]).toMatch(isAvailable ? 'search ran' : /unknown tool|turned off/)
})

test("under DSH's Auto review, a loaded tool is added to the tool list", async () => {
  const environment = await useShared('default: lean')
  const session = await environment.session()
  const runNextStep = environment.model.runNextStep.bind(environment.model)
  // A request without tools comes from the reviewer.
  const reviewer = vi
    .spyOn(environment.model, 'runNextStep')
    .mockImplementation(request => (request.body.tools ? runNextStep(request) : '{"risk":"low","decision":"allow"}'))
  onTestFinished(() => reviewer.mockRestore())
  await session.command('/permission auto')
  const { results, requests } = await session.turn(
    toolCall('load_tools', { names: ['mcp__db__query'] }),
    toolCall('mcp__db__query', { tag: 'loaded' }),
    toolCall('mcp__db__purge', { tag: 'early' }),
    toolCall('mcp__db__purge', { tag: 'again' }),
  )
  expect([db.calls(), requests[0].tools.includes('call_tool')]).toEqual([['query loaded', 'purge again'], false])
  expect(results[2]).toContain('call it directly')
})
