import { existsSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { openApp } from '../harness/app.tsx'
import { useEnvironmentWithDsh } from '../harness/install.ts'
import { HAS_HISTORY, installRelease, restoreSession } from '../harness/releases.ts'
import {
  bashCall,
  toolCall,
  getFixturePath,
  readLines,
  runChildProcess,
  saveFile,
  waitUntil,
  useEnvironment,
  isDshAtLeast,
} from '../harness/use-environment.ts'

// Version 0.1.0 wrote these fixtures on real hosts. Only DSH's directory, in one system prompt, has been renamed.
const getReleaseFixturePath = name => getFixturePath(`written-by-0.1.0/${name}`)
const POLICY = readFileSync(getReleaseFixturePath('policy.yaml'), 'utf8')

describe('data stored by 0.1.0', () => {
  test('the policy loads with every rule, and an edit preserves every line', async () => {
    const environment = await useEnvironment(POLICY)
    expect((await environment.cli(['check', '--json'])).json.rules).toEqual({
      subagentEscalation: true,
      deny: ['workflow'],
      ask: ['mcp__db__drop_table'],
      presets: { standard: 'lazy-mcp' },
    })
    await environment.cli(['edit'], { env: { EDITOR: 'echo "dryRun: false" >>' } })
    expect(environment.policy).toBe(`${POLICY}dryRun: false\n`)
  })

  test('the CLI and the TUI show every audit record', async () => {
    const environment = await useEnvironment(POLICY)
    saveFile(environment.paths.audit, readFileSync(getReleaseFixturePath('audit.jsonl')))
    expect((await environment.cli(['audit', '--json'])).json).toEqual(
      readLines(getReleaseFixturePath('audit.jsonl')).map(line => JSON.parse(line)),
    )
    expect((await environment.cli(['audit'])).stdout).toMatch(
      /denied +main agent +mcp__db__drop_table.*not that table[^]*allowed +Publish the release +bash/,
    )
    expect(
      (await environment.cli(['test', '--audit', '--json'])).json.map(({ was, verdict }) => [was, verdict]),
    ).toEqual([
      ['ask', 'ask'],
      ['ask', 'ask'],
      ['deny', 'deny'],
    ])
    const ui = openApp(environment)
    await ui.press('5')
    await ui.expectText(/blocked +workflow[^]*allowed +Publish the release[^]*saved +policy +presets.standard/)
  })

  test('a resumed session keeps its loaded tool, and no other tool is loaded', async () => {
    const environment = await useEnvironment(POLICY)
    const { id, patches } = restoreSession(environment, getReleaseFixturePath('session-on-dsh-0.2.jsonl.gz'))
    const db = environment.mcp('db', ['query', 'drop_table'])
    const script = await (
      await environment.web({ rows: [db.row], patches })
    )
      .resume(id)
      .turn(toolCall('load_tools', { names: ['mcp__db__drop_table'] }), toolCall('mcp__db__query', { tag: 'again' }))

    expect(script.requests[0].raw).toContain('Loaded tools: mcp__db__query')
    expect([db.calls(), (await environment.cli(['status', '--json'])).json.hosts[0].counters.loads]).toEqual([
      ['query again'],
      1,
    ])
  })
})

// DSH 0.3 does not load that release.
test.runIf(HAS_HISTORY && !isDshAtLeast('0.3.0'))(
  'after an upgrade from 0.1.0, a running host keeps enforcing its rules and is reported as needing a restart',
  { timeout: 600_000 },
  async () => {
    const environment = await useEnvironmentWithDsh()
    const oldCommand = installRelease('0.1.0')
    const runOldCli = (...args) => runChildProcess(oldCommand, args, { env: environment.env })
    await runOldCli('install', '--profile', 'headless')
    environment.setPolicy(`${environment.policy}deny: [write]\nask: [bash]\n`)
    const script = environment.scriptModel(toolCall('write', { file_path: 'a', content: 'x' }), bashCall('touch b'))
    const host = environment.headless(script, { guard: false })
    const request = await waitUntil(async () => (await runOldCli('queue', '--json')).json[0])
    const restartAdvice = new RegExp(`${host.child.pid}.*[Rr]estart`)

    expect((await environment.cli(['install', '--profile', 'headless'])).stdout).toMatch(
      /Restart each running dsh of: headless/,
    )
    expect(await environment.cli(['queue'])).toMatchObject({ status: 1, stderr: expect.stringMatching(restartAdvice) })
    expect(await environment.cli(['status'])).toMatchObject({ status: 1, stdout: expect.stringMatching(restartAdvice) })
    await environment.tui({ columns: 200 }).waitFor(restartAdvice)
    await runOldCli('deny', request.id)
    await script.done
    expect(['a', 'b'].map(name => existsSync(environment.inside(name)))).toEqual([false, false])

    await host.exited
    const client = environment.connectApprovalClient()
    const upgraded = environment.headless(environment.scriptModel(bashCall('touch b')), { guard: false })
    await client.allow(await client.next())
    await upgraded.exited
    expect([existsSync(environment.inside('b')), (await environment.cli(['status'])).status]).toEqual([true, 0])
  },
)
