import { globSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openApp } from '../harness/app.tsx'
import { callHome, evaluateCommands } from '../harness/home-queries.ts'
import { shareTerminableHost } from '../harness/terminable-host.ts'
import { bashCall, toolCall, delegateCall, ESCALATION, useEnvironment } from '../harness/use-environment.ts'
import { waitUntil } from '../harness/wait.ts'

const useHost = shareTerminableHost()

test('concurrent hosts count steps, tokens, calls and tool loads, and store no call arguments', async () => {
  const environment = await useEnvironment('default: lean')
  const waitForAllHosts = async () => (
    await waitUntil(() => scripts.every(script => script.requests.length)),
    bashCall('echo SECRET')
  )
  const scripts = [1, 2].map(() =>
    environment.scriptModel(waitForAllHosts, toolCall('load_tools', { names: ['web_search'] }), toolCall('SECRET')),
  )
  const hostExits = []
  for (const script of scripts) {
    hostExits.push(environment.finish(script))
    await waitUntil(() => script.requests.length)
  }
  await Promise.all(hostExits)

  const stats = (await environment.cli(['stats', '--json', '--since', '1h'])).json
  const inputTokens = scripts
    .flatMap(script => script.requests)
    .reduce((sum, { raw }) => sum + Math.round(raw.length / 4.3), 0)
  expect(stats).toMatchObject({ steps: 8, requests: 0, tokens: { input: inputTokens } })
  expect([stats.tokens.cached > 0, stats.tokens.saved > 8000]).toEqual([true, true])
  expect(stats.tools).toEqual([
    { name: 'bash', calls: 2, loads: 0 },
    { name: 'web_search', calls: 0, loads: 2 },
  ])
  expect(
    readdirSync(environment.paths.usage)
      .map(name => readFileSync(join(environment.paths.usage, name), 'utf8'))
      .join(),
  ).not.toContain('SECRET')
  expect((await environment.cli(['stats', '--since', '0s', '--json'])).json.steps).toBe(0)
})

test('`suggest` derives rules and profiles from usage, reports too little data, and saves only with `--write`', async () => {
  const environment = await useHost(`${ESCALATION}ask: [bash]\n`)
  const client = environment.connectApprovalClient()
  const { host } = environment
  expect((await environment.cli(['suggest'])).stdout).toMatch(/too little data[^]*no rule to suggest/)

  const isApprovedByCommand = { 'git reset --hard': true, 'git reset HEAD': true, 'make test': true, 'tsc -p a': false }
  for (let round = 0; round < 3; round++) {
    const commands = [
      ...Object.keys(isApprovedByCommand).filter(command => isApprovedByCommand[command] || round === 0),
      'tsc -p b',
    ]
    const readCalls = Array.from({ length: 14 }, (_, index) => toolCall('read', { file_path: `${index}.txt` }))
    const script = await (await host.session()).start(environment.scriptModel(...commands.map(bashCall), ...readCalls))
    for (const command of commands)
      await client[isApprovedByCommand[command] === false ? 'deny' : 'allow'](
        await client.next(request => request.summary === command),
      )
    await script.done
  }
  const originalPolicy = environment.policy
  const { profiles, allow, written } = (await environment.cli(['suggest', '--json'])).json
  expect(allow.map(({ rule, prompts }) => [rule, prompts]).sort()).toEqual([
    ['bash(git reset *)', 3],
    ['bash(make test *)', 3],
  ])
  expect(profiles).toMatchObject([{ preset: 'standard', role: 'main', profile: { mode: 'allow', onDemand: ['*'] } }])
  expect([profiles[0].profile.tools.toSorted(), profiles[0].savedTokens > 0, written, environment.policy]).toEqual([
    ['bash', 'read'],
    true,
    false,
    originalPolicy,
  ])

  const ui = openApp(environment)
  await ui.press('8', 'S')
  await ui.expectText(/allow: bash\(git reset \*\)\n.*3 prompts/)
  await ui.press('enter', 'escape', '3', 'S')
  await ui.expectText('Profile suggested-standard-main')
  expect(environment.policy).toBe(originalPolicy)

  await environment.cli(['suggest', '--write'])
  const verdicts = (await evaluateCommands(environment, Object.keys(isApprovedByCommand))).map(({ verdict }) => verdict)
  expect(verdicts).toEqual(['ask', 'allow', 'allow', 'ask'])
  expect((await environment.cli(['suggest', '--json'])).json).toMatchObject({ profiles: [], allow: [] })
})

// This test is last because it kills the host.
test('flushed counts survive a killed host, and the TUI shows them', async () => {
  const environment = await useHost('default: { main: lean, subagents: lean }')
  const { host } = environment
  // Flushes and discards the counts of earlier tests.
  await callHome(environment, 'usage', { refresh: true })
  for (const path of globSync(join(environment.paths.usage, '*'))) rmSync(path)
  await (await host.session()).turn(bashCall('ls'), delegateCall(environment.scriptModel(bashCall('ls'))))
  await callHome(environment, 'palettes', { refresh: true })
  await waitUntil(async () => (await environment.cli(['stats', '--json'])).json.steps >= 5)
  host.child.kill('SIGKILL')
  await host.exited
  const tui = environment.tui({ columns: 140 })
  await tui.waitFor('Queue')
  await tui.press('2')
  await tui.waitFor(/Saved[^]*standard .* \d+%/)
  await tui.press('4', '/', ...'bash', 'enter')
  await tui.waitFor(/Calls[^]* bash .* 1\b/)
})
