import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse, stringify } from 'yaml'
import { listProgramEntries } from '../../src/calls/programs/table.ts'
import { rulesArbitrary } from '../harness/arbitraries.ts'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import { runTestGit, writeFiles } from '../harness/policy-fixture.ts'
import { runCommand } from '../harness/run-command.ts'
import { bashCall, toolCall, getFixturePath, isDshAtLeast, shareHost } from '../harness/use-environment.ts'

/** Maps each probed tool to the name under which it logs its calls. */
const PROBES = { mcp__db__query: 'query', mcp__db__drop: 'drop', mcp__my_db__getRow: 'getRow', own_notes: 'own_notes' }

let providers
const useShared = shareHost(environment => {
  providers = [
    environment.mcp('db', ['query', 'drop']),
    environment.mcp('my_db', ['getRow', 'put']),
    environment.mcp('docs', ['query']),
    createNeighbourPlugin(environment),
  ]
  // The example commands include destructive ones, so only the probes may execute.
  const executionGuard = {
    id: 'deny-execution',
    name: getFixturePath('deny-execution-plugin.mjs'),
    config: { except: Object.keys(PROBES) },
  }
  return { rows: [...providers.map(provider => provider.row), executionGuard] }
})

test('`scan`, `explain` and a real host agree on any policy', { timeout: 300_000 }, async () => {
  const environment = await useShared('version: 1')
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.allow(event.request))
  let round = 0

  await fc.assert(
    fc.asyncProperty(
      rulesArbitrary,
      fc.constantFrom('standard', 'cordis'),
      fc.constantFrom(...Object.keys(PROBES)),
      async (rules, preset, explainedTool) => {
        environment.setPolicy(stringify(rules))
        const tag = `round-${round++}`
        const { requests } = await (
          await environment.session(preset)
        ).turn(Object.keys(PROBES).map(name => toolCall(name, { tag })))
        const scan = await runCommand(environment, ['scan', '--preset', preset, '--json'])
        const explanation = await runCommand(environment, ['explain', explainedTool, '--preset', preset, '--json'])
        const [{ tools }] = scan.json.presets
        const listToolNames = predicate =>
          tools
            .filter(predicate)
            .map(tool => tool.name)
            .sort()
        const executedCalls = providers.flatMap(provider => provider.calls())
        const requestedTools = client.events
          .filter(({ request }) => request?.summary.includes(`"${tag}"`))
          .map(({ request }) => request.tool)

        expect(requests[0].tools.filter(name => name !== 'load_tools' && name !== 'call_tool')).toEqual(
          listToolNames(
            ({ state, layer }) =>
              state === 'on' ||
              (layer === 'own' && isDshAtLeast('0.3.0')) ||
              (state === 'off' && rules.behavior === 'block'),
          ),
        )
        expect(
          Object.keys(PROBES)
            .filter(name => executedCalls.includes(`${PROBES[name]} ${tag}`))
            .sort(),
        ).toEqual(listToolNames(({ name, state }) => name in PROBES && state !== 'off'))
        expect(requestedTools.sort()).toEqual(
          listToolNames(({ name, state, ask }) => name in PROBES && state !== 'off' && ask),
        )
        const { state, rule } = tools.find(tool => tool.name === explainedTool)
        expect(explanation.json).toMatchObject({ state, rule })
      },
    ),
    { numRuns: 30 },
  )
})

test("creating a session does not remove another plugin's own-layer tools from `scan`", async () => {
  const environment = await useShared('deny: [ralph]')
  const scanToolNames = async () =>
    (await runCommand(environment, ['scan', '--preset', 'standard', '--json'])).json.presets[0].tools.map(
      tool => tool.name,
    )
  const first = await environment.session('standard')
  await first.turn()
  environment.setPolicy('deny: [web_search]')
  await first.turn()

  const second = await environment.session('standard')
  expect(await scanToolNames()).toContain('own_notes')
  await second.turn()
  expect(await scanToolNames()).toContain('own_notes')
})

test('`test` and a real host return the same verdict for every fixture command and program example', async () => {
  const { policy: fixturePolicy, ...cases } = parse(readFileSync(getFixturePath('commands.yaml'), 'utf8'))
  const environment = await useShared('version: 1')
  const { workspace } = environment.stage
  writeFiles(workspace, ['.env', 'README', 'private/a', 'src/a', 'sub/b'])
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', 'sub')
  const examples = [...new Set(listProgramEntries().map(({ entry }) => entry.examples))].flatMap(each =>
    Object.values(each ?? {}).flat(),
  )
  const otherCalls = [
    toolCall('bash', { command: 'cat a', description: 'Look', workdir: 'private' }),
    toolCall('read', { file_path: '.env' }),
    toolCall('glob', { pattern: '*', path: 'private' }),
    toolCall('write', { file_path: 'README', content: '' }),
    toolCall('write', { file_path: 'sub/b', content: '' }),
    toolCall('job_kill', { job_id: 'a' }),
    toolCall('mcp__db__query', {}),
    toolCall('mcp__docs__query', { path: '.env' }),
    ...['db', 'docs'].map(server => toolCall('read_mcp_resource', { server, uri: 'a://b' })),
  ]
  const session = await environment.session()
  expect((await session.turn(bashCall('true'))).results).toEqual([
    expect.stringContaining('The test denies this call.'),
  ])
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
  const rounds = [
    [fixturePolicy, Object.values(cases).flat()],
    [
      {
        ask: ['group:changes', 'group:risky', 'group:secrets'],
        allow: ['group:read-only', 'write(**)'],
        deny: ['mcp__db__*'],
      },
      examples,
    ],
  ]

  for (const [round, [policy, lines]] of rounds.entries()) {
    environment.setPolicy(stringify(policy))
    const calls = [...lines.map(bashCall), ...otherCalls].map((each, index) => ({
      ...each,
      id: `call-${round}-${index}`,
    }))
    await session.turn(calls)
    const hostVerdicts = new Map(
      environment.audit.flatMap(({ callId, type }) =>
        type === 'request' ? [[callId, 'ask']] : type === 'blocked' ? [[callId, 'deny']] : [],
      ),
    )
    const input = calls.map(({ name, arguments: args }) => JSON.stringify({ tool: name, arguments: args })).join('\n')
    const { json } = await environment.cli(
      ['test', '--calls', '-', '--cwd', workspace, '--preset', 'standard', '--json'],
      {
        input,
      },
    )
    const formatVerdict = (index, verdict) =>
      `${verdict} ${calls[index].name} ${JSON.stringify(calls[index].arguments)}`
    expect(json.map(({ verdict }, index) => formatVerdict(index, verdict))).toEqual(
      calls.map(({ id }, index) => formatVerdict(index, hostVerdicts.get(id) ?? 'allow')),
    )
    expect(new Set(json.map(({ verdict }) => verdict)).size).toBe(3)
  }
})
