import { hash } from 'node:crypto'
import { existsSync, globSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { openApp } from '../harness/app.tsx'
import { buildRelease, HAS_HISTORY, relocateFixturePaths, restoreSession } from '../harness/releases.ts'
import { connectOverSsh, HAS_SSHD } from '../harness/sshd.ts'
import {
  bashCall,
  BIN,
  getFixturePath,
  GUARD_ROW,
  readLines,
  saveFile,
  TestEnvironment,
  waitUntil,
  useEnvironment,
  isDshAtLeast,
} from '../harness/use-environment.ts'

// Version 0.2.0 wrote these fixtures on a real host. Only the root directory and the hostname have been renamed.
const getReleaseFixturePath = name => getFixturePath(`written-by-0.2.0/${name}`)
const POLICY = readFileSync(getReleaseFixturePath('home/guard/policy.yaml'), 'utf8')

async function useOldHome() {
  const environment = await useEnvironment()
  for (const name of globSync('**/{*.*,trusted-*}', { cwd: getReleaseFixturePath('home') })) {
    // A trust record is named after the hash of its project directory.
    const relocatedName = name.replace(/(?<=trusted-).*/, hash('sha256', environment.inside('.dsh')))
    saveFile(
      join(environment.stage.home, relocatedName),
      relocateFixturePaths(environment, readFileSync(getReleaseFixturePath(`home/${name}`))),
    )
  }
  saveFile(environment.inside('.dsh/guard.yaml'), readFileSync(getReleaseFixturePath('project-guard.yaml')))
  return environment
}

describe('data stored by 0.2.0', () => {
  test('the rules and the project trust record give the same verdicts', async () => {
    const environment = await useOldHome()
    const verdicts = {
      ls: 'allow',
      'echo a > src/a': 'allow',
      'npm install': 'allow',
      'make docs': 'allow',
      'make test': 'ask',
      'rm -rf build': 'ask',
      'rm -rf src': 'deny',
      'make deploy': 'deny',
      'cat .env': 'deny',
      'curl https://db.internal.example.com': 'deny',
    }
    const calls = environment.outside('calls.jsonl')
    saveFile(
      calls,
      Object.keys(verdicts).reduce((text, command) => `${text}${JSON.stringify({ command })}\n`, ''),
    )
    const { json } = await environment.cli(['test', '--calls', calls, '--cwd', environment.stage.workspace, '--json'])
    expect(json.map(({ verdict }) => verdict)).toEqual(Object.values(verdicts))
    expect((await environment.cli(['check', '--json'])).json).toMatchObject({ ok: true, warnings: [] })
  })

  test('each backup can be restored after the policy file is deleted', async () => {
    const environment = await useOldHome()
    rmSync(environment.paths.policy)
    await environment.cli(['restore'])
    expect(environment.policy).toBe(POLICY)
    await environment.cli(['restore', '2'])
    expect(environment.policy).toBe(POLICY.slice(0, POLICY.indexOf('allow:')))
  })

  test('both audit files and the usage counts are read', async () => {
    const environment = await useOldHome()
    const stored = ['audit-decisions', 'audit'].flatMap(name =>
      readLines(join(environment.paths.guard, `${name}.jsonl`)),
    )
    expect((await environment.cli(['audit', '--json'])).json).toEqual(stored.map(line => JSON.parse(line)))
    expect((await environment.cli(['stats', '--json'])).json).toMatchObject({
      steps: 15,
      tokens: { input: 137670, cached: 105557, output: 206, saved: 58322 },
      requests: 3,
      tools: [{ name: 'bash', calls: 7 }, { name: 'job_list', calls: 1, loads: 1 }, { name: 'subagent' }],
    })
    const ui = openApp(environment)
    await ui.press('5')
    await ui.expectText(/paused[^]*denied +Publish[^]*made +grant[^]*make deploy[^]*allowed +bash +touch first/)
  })

  test('a resumed session keeps its loaded tool, and the rules of a deleted project file', async () => {
    const environment = await useOldHome()
    rmSync(environment.inside('.dsh'), { recursive: true })
    const { id, patches } = restoreSession(environment, getReleaseFixturePath('session-on-dsh-0.2.jsonl.gz'))
    const { requests, results } = await (await environment.web({ patches })).resume(id).turn(bashCall('make deploy'))
    expect([requests[0].tools.includes('job_list'), results[0]]).toEqual([true, expect.stringContaining('refuses')])
  })
})

describe.runIf(HAS_HISTORY)('interoperability with 0.2.0', () => {
  const getRelease = version => (version === 'new' ? { bin: BIN, row: GUARD_ROW } : buildRelease('0.2.0'))

  // One host for each version. `shareHost` needs the `stopped` field of agents, which 0.2.0 does not report.
  const [environments, hosts] = [[], {}]
  afterAll(() => Promise.all(environments.map(environment => environment.stop())))
  async function startHost(version) {
    const environment = await TestEnvironment.create({ policy: 'ask: [bash]' })
    environments.push(environment)
    return [environment, await environment.web({ guard: false, rows: [getRelease(version).row] })]
  }

  test.for([
    ['new', undefined, 'old'],
    ['old', undefined, 'new'],
    ['new', 'old', 'old'],
    ['old', 'new', 'new'],
  ])('client %s, relay %s, host %s', async ([client, relay, host], { skip }) => {
    skip(!!relay && !HAS_SSHD)
    skip(host === 'old' && isDshAtLeast('0.3.0'), 'DSH 0.3 does not load 0.2.0')
    const [hostEnvironment, webHost] = await (hosts[host] ??= startHost(host))
    for (const name of 'abcde') rmSync(hostEnvironment.inside(name), { recursive: true, force: true })
    const clientEnvironment = await useEnvironment()
    if (!relay) clientEnvironment.env.DSH_HOME = hostEnvironment.stage.home
    clientEnvironment.bin = getRelease(client).bin
    if (relay) await connectOverSsh(clientEnvironment, Object.assign(hostEnvironment, { bin: getRelease(relay).bin }))
    const ssh = relay ? ['--ssh', 'box'] : []
    const runCli = async (...args) => {
      const result = await clientEnvironment.cli([...args, ...ssh])
      expect(result, args[0]).toMatchObject({ status: 0 })
      return result
    }
    const waitForRequest = () => waitUntil(async () => (await runCli('queue', '--json')).json[0])
    const session = await webHost.session()
    const commands = ['touch a', 'touch b', 'mkdir c', 'mkdir d', 'ln -s a e']
    const script = await session.start(hostEnvironment.scriptModel(...commands.map(bashCall)))

    await runCli('allow', (await waitForRequest()).id, '--grant', 'bash(touch *)')
    const tui = clientEnvironment.tui({ args: ssh })
    await tui.answer('$ mkdir c', 's', 400)
    await tui.waitFor('bash(mkdir c)')
    await tui.press('escape')
    await tui.answer('Enter allow', 'enter')
    await tui.answer('$ mkdir d', 'escape')
    await tui.waitFor('$ ln -s a e')
    await runCli('deny', (await waitForRequest()).id, '--note', 'no links')
    await script.done
    expect([...'abcde'].filter(name => existsSync(hostEnvironment.inside(name)))).toEqual([...'abc'])
    expect(script.results[4]).toContain('no links')

    for (const [key, text] of Object.entries({ 7: 'idle', 2: 'standard', 5: 'touch a', 8: 'touch *' }))
      await tui.press(key).then(() => tui.waitFor(text))
    await runCli('revoke', (await runCli('grants', '--json')).json[0].id)
    await runCli('pause', (await runCli('agents', '--json')).json.find(({ id }) => id === session.id).id)
    expect((await runCli('test', 'ls', '--json')).json[0].verdict).toBe('ask')
    for (const command of ['scan', 'stats', 'audit', 'suggest', 'check']) await runCli(command)
  })
})
