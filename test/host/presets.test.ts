import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { shareTerminableHost } from '../harness/terminable-host.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  runCodeCall,
  shareHost,
  waitUntil,
  isDshAtLeast,
} from '../harness/use-environment.ts'

const NO_BASH_PROFILE = 'profiles: { nobash: { tools: [bash] } }\n'
const CODE_PRESET_ALIAS = 'code'
const BASH_PROGRAM_CALL = runCodeCall(`await tools.bash(${JSON.stringify(bashCall('touch ran').arguments)})`)

const BASH_ROW = { id: 'bash', name: '@deepseek-ai/dsh-tool-bash' }
const createPresetRow = (id, plugins) => ({
  id: `preset-${id}`,
  name: '@deepseek-ai/dsh-agent-preset',
  config: { id, plugins },
})

const SUBAGENT_ROW = {
  id: 'spawn',
  name: '@deepseek-ai/dsh-tool-subagent',
  config: { provider: 'spawn', allowedAgentPresets: ['worker'] },
}

const useSharedHost = shareHost(() => ({
  rows: [
    createPresetRow('boss', [SUBAGENT_ROW]),
    createPresetRow('worker', [BASH_ROW, { id: 'fs', name: '@deepseek-ai/dsh-tool-fs' }]),
  ],
}))

test('the code-mode preset uses the binding of its alias, and `status` warns about an unknown preset name', async () => {
  const environment = await useSharedHost(
    `${NO_BASH_PROFILE}presets: { ${CODE_PRESET_ALIAS}: nobash, standrad: nobash }`,
  )
  const { results } = await (await environment.session(CODE_PRESET)).turn(BASH_PROGRAM_CALL)

  expect(results[0]).toContain('not a function')
  expect(existsSync(environment.inside('ran'))).toBe(false)
  expect((await environment.cli(['explain', 'bash', '--preset', CODE_PRESET, '--json'])).json.state).toBe('off')
  expect(
    (await environment.cli(['status', '--json'])).json.warnings.filter(text => text.includes('No host has')),
  ).toEqual([expect.stringContaining('"standrad". Did you mean "standard"?')])
})

test('the `strict` profile removes the plugin, host inspection, schedule and web tools', async () => {
  const environment = await useSharedHost('default: strict')
  const { requests } = await (await environment.session('cordis')).turn()

  expect(requests[0].tools).toContain('bash')
  expect(requests[0].tools.filter(name => /^(?:plugin|cordis|schedule|web)_/.test(name))).toEqual([])
})

describe('under an allow list', () => {
  const READ_TOOL_ONLY_POLICY = 'default: mine\nprofiles: { mine: { mode: allow, tools: [read] } }'

  test('plan mode adds `exit_plan_mode`', async () => {
    const environment = await useSharedHost(READ_TOOL_ONLY_POLICY)
    const session = await environment.session()
    expect((await session.turn()).requests[0].tools).toEqual(['read'])
    await session.command('/plan')

    const { requests, results } = await session.turn(toolCall('exit_plan_mode', { plan: 'no heading' }))
    expect(requests[0].tools.toSorted()).toEqual(['exit_plan_mode', 'read'])
    expect(results[0]).not.toContain('turned off')
  })

  test('a goal adds `get_goal` and `update_goal`', async () => {
    const environment = await useSharedHost(READ_TOOL_ONLY_POLICY)
    const session = await environment.session()
    await session.command('/goal Ship it')

    const request = await waitUntil(() => environment.model.requests.find(({ raw }) => raw.includes('goal_round')))
    await session.command('/goal clear')
    expect(request.tools.toSorted()).toEqual(['get_goal', 'read', 'update_goal'])
  })

  test('a subagent keeps `send_message` and the instructions for it', async () => {
    const environment = await useSharedHost('default: { subagents: mine }\nprofiles: { mine: { mode: allow } }')
    const session = await environment.session()
    const child = environment.scriptModel(
      toolCall('send_message', {
        ...(isDshAtLeast('0.3.0') ? { agent: 'lead' } : { agent_id: session.id }),
        message: 'Found it',
      }),
    )
    await session.turn(delegateCall(child, 'Errand', true))
    await child.done

    expect(child.requests[0].tools).toEqual(['send_message'])
    expect(child.requests[0].raw).toContain(isDshAtLeast('0.3.0') ? 'send_message' : 'Your parent agent id is')
    expect(child.results[0]).not.toMatch(/^Error/)
  })
})

test("the disabled tools and ask rules of a parent's binding apply to a subagent with another preset", async () => {
  const environment = await useSharedHost(
    'subagentEscalation: true\npresets: { boss: { subagents: careful } }\nprofiles: { careful: { tools: [bash], ask: [read] } }',
  )
  const client = environment.connectApprovalClient()
  const child = environment.scriptModel(bashCall('touch ran'), toolCall('read', { file_path: 'a' }))
  const delegation = delegateCall(child)
  const session = await environment.session('boss')
  await session.start(
    environment.scriptModel({ ...delegation, arguments: { ...delegation.arguments, agent_preset: 'worker' } }),
  )

  expect(await client.next()).toMatchObject({ tool: 'read', preset: 'worker', askRule: { profile: 'careful' } })
  expect(child.requests[0].tools).not.toContain('bash')
  expect(existsSync(environment.inside('ran'))).toBe(false)
})

describe('on a host with a custom preset named `code`', () => {
  const useHost = shareTerminableHost(() => ({ rows: [createPresetRow('code', [BASH_ROW])] }))

  // This test must be first, since the next one runs agents.
  test('`scan` lists the subagent tool before any agent has run', async () => {
    const environment = await useHost('deny: [subagent]')

    const { presets } = (await environment.cli(['scan', '--json'])).json
    expect(
      presets
        .filter(({ tools }) => tools.some(tool => tool.name === 'subagent'))
        .map(({ id }) => id)
        .sort(),
    ).toEqual([CODE_PRESET, 'cordis', 'standard'].sort())
    expect((await environment.cli(['check', '--strict'])).status).toBe(0)
  })

  test('`code` is a preset of its own, and no alias of `ptc`', async () => {
    const environment = await useHost(`${NO_BASH_PROFILE}presets: { code: none }\ndefault: nobash`)
    const { host } = environment
    await (await host.session('ptc')).turn(BASH_PROGRAM_CALL)

    expect(existsSync(environment.inside('ran'))).toBe(false)
    expect((await (await host.session('code')).turn()).requests[0].tools).toContain('bash')
  })
})
