import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { BUNDLE_OPTIONS } from '../../scripts/bundle-options.mjs'
import { PROTOCOL_VERSION } from '../../src/ipc/rpc.ts'
import { runSuccessfully } from '../harness/install.ts'
import { Terminal } from '../harness/terminal.ts'
import { toolCall, CHECKOUT, delegateCall, ESCALATION, waitUntil, TestEnvironment } from '../harness/use-environment.ts'
import { DSH, NODE, PROFILE, Wine, WORKSPACE } from './wine.ts'

const HOME = `${PROFILE}\\.dsh`
const BIN = 'C:\\tools\\node_modules\\dsh-guard-tui\\dist\\bin.cjs'
const DENIED = /is turned off for this agent|tool policy refuses/

const pwshCall = command => toolCall('pwsh', { command, description: 'Run a command' })
const readCall = file_path => toolCall('read', { file_path })
const writeCall = file_path => toolCall('write', { file_path, content: 'new\n' })

let environment, wine

const setPolicy = text => wine.write(`${HOME}\\guard\\policy.yaml`, text)
const runCli = (...args) => wine.run(['wine', NODE, BIN, ...args])
const runCliJson = async (...args) => JSON.parse(await wine.runSuccessfully(['wine', NODE, BIN, ...args, '--json']))
const runHeadless = script => wine.runSuccessfully(['wine', DSH, '--profile', 'headless', script.task])
const pathExists = path => existsSync(wine.toPath(path))

/** Answers each request with the command until the host has ended, and returns the requests. */
async function answerAll(host, answer) {
  const requests = []
  const state = { isRunning: true }
  const ended = host.finally(() => (state.isRunning = false))
  ended.catch(() => {})
  while (state.isRunning) {
    // It fails while a host is starting or ending, and lists what it could reach.
    for (const request of JSON.parse((await runCli('queue', '--json')).stdout)) {
      requests.push(request)
      expect(await runCli(...answer(request), request.id)).toMatchObject({ status: 0 })
    }
  }
  await ended
  return requests
}

beforeAll(async () => {
  environment = await TestEnvironment.create()
  const { DEEPSEEK_BASE_URL, DEEPSEEK_API_KEY, DSH_TELEMETRY_DISABLED } = environment.env
  const { root } = environment.stage
  wine = environment.keep(
    new Wine(root, { DEEPSEEK_BASE_URL, DEEPSEEK_API_KEY, DSH_TELEMETRY_DISABLED, DSH_HOME: HOME }),
  )
  await wine.boot()
  wine.write(`${WORKSPACE}\\.env`, 'API_KEY=dummy\n')
  wine.write(`${WORKSPACE}\\notes.txt`, 'plain notes\n')

  await runSuccessfully('pnpm', ['pack', '--config.ignore-scripts=true', '--out', wine.toPath('C:\\package.tgz')], {
    cwd: CHECKOUT,
  })
  await wine.runSuccessfully(['wine', 'cmd', '/c', 'npm install --global --offline --prefix C:\\tools C:\\package.tgz'])
  await wine.runSuccessfully(['wine', 'cmd', '/c', 'dsh-guard-tui install --profile headless'])
})

afterAll(() => environment.stop())

test('the installed plugin filters tools, and loads one on demand', async () => {
  setPolicy('default: lean')
  const main = environment.scriptModel(toolCall('load_tools', { names: ['web_search'] }))
  await runHeadless(main)

  expect(main.requests[0].tools).toContain('pwsh')
  expect(main.requests.map(({ tools }) => tools.includes('web_search'))).toEqual([false, true])
  expect((await runCliJson('status')).dshProfiles).toMatchObject([{ name: 'headless', plugin: expect.anything() }])
})

test("a subagent's requests are answered over the named pipe", async () => {
  setPolicy(`${ESCALATION}ask: [write]`)
  const child = environment.scriptModel(writeCall('yes.txt'), writeCall('no.txt'))
  const requests = await answerAll(runHeadless(environment.scriptModel(delegateCall(child))), request =>
    request.arguments.file_path === 'yes.txt' ? ['allow'] : ['deny', '--note', 'Not that one'],
  )

  expect(requests).toMatchObject([{ role: 'subagent' }, { role: 'subagent' }])
  expect(['yes.txt', 'no.txt'].map(name => pathExists(`${WORKSPACE}\\${name}`))).toEqual([true, false])
  expect(child.results[1]).toContain('Not that one')
})

describe('rules', () => {
  test('`ask: [bash]` asks about a pwsh call', async () => {
    setPolicy('ask: [bash]')
    expect(await answerAll(runHeadless(environment.scriptModel(pwshCall('Get-Date'))), () => ['deny'])).toMatchObject([
      { tool: 'pwsh' },
    ])
  })

  test('`deny: [bash]` denies a pwsh call', async () => {
    setPolicy('deny: [bash]')
    const main = environment.scriptModel(pwshCall('Get-Date'))
    await runHeadless(main)
    expect(main.results).toEqual([expect.stringMatching(DENIED)])
  })

  test('`write(**)` does not cover another drive', async () => {
    setPolicy('ask: [write]\nallow: [write(**)]')
    const main = environment.scriptModel(writeCall('src\\new.txt'), writeCall('D:\\other\\new.txt'))

    expect(await answerAll(runHeadless(main), () => ['deny'])).toMatchObject([
      { arguments: { file_path: 'D:\\other\\new.txt' } },
    ])
    expect([`${WORKSPACE}\\src\\new.txt`, 'D:\\other\\new.txt'].map(pathExists)).toEqual([true, false])
  })

  describe('with `read(.env)` and `write(secrets\\**)` denied', () => {
    const calls = [
      ...['.env', 'C:.env', '.ENV', '.env.', '.env::$DATA', `\\\\?\\${WORKSPACE}\\.env`].map(readCall),
      ...['Get-Content .EN*', 'cmd /c "type .env"'].map(pwshCall),
      writeCall('secrets\\a.txt'),
    ]
    let results

    beforeAll(async () => {
      setPolicy("deny: [read(.env), 'write(secrets\\**)']")
      const main = environment.scriptModel(...calls, readCall('notes.txt'))
      await runHeadless(main)
      results = main.results
    })

    test.each(calls.map(({ name, arguments: args }, index) => [name, args.file_path ?? args.command, index]))(
      '%s %s is denied',
      (_name, _subject, index) => expect(results[index]).toMatch(DENIED),
    )

    test('another file can be read', () => expect(results.at(-1)).toContain('plain notes'))
  })

  test('`test` reads a line as PowerShell', async () => {
    setPolicy("deny: ['read(C:/Data/**)']")
    expect(await runCliJson('test', 'Get-Content C:\\Data\\a.txt')).toMatchObject([{ verdict: 'deny' }])
    expect(await runCliJson('test', 'Get-Content C:\\Other\\a.txt')).toMatchObject([{ verdict: 'allow' }])
  })
})

describe('checkpoints', () => {
  const runProgram = async (name, ...args) => {
    const entryPoints = [join(CHECKOUT, `test/harness/${name}.ts`)]
    await build({ ...BUNDLE_OPTIONS, minify: false, entryPoints, outfile: wine.toPath(`C:\\${name}.mjs`) })
    return wine.runSuccessfully(['wine', NODE, `C:\\${name}.mjs`, ...args])
  }

  test('an undo restores any checkpoint of random file operations', async () => {
    const { SEED = '20270102', RUNS = '150' } = process.env
    expect(await runProgram('run-undo-property', SEED, String(Math.ceil(RUNS / 10)))).toContain('passed')
  })

  test("a host's `write` calls are undone", async () => {
    setPolicy('ask: [group:risky]')
    const main = environment.scriptModel(readCall('notes.txt'), writeCall('notes.txt'), writeCall('undone\\a.txt'))
    await answerAll(runHeadless(main), () => ['allow'])
    const getState = () => [
      readFileSync(wine.toPath(`${WORKSPACE}\\notes.txt`), 'utf8'),
      pathExists(`${WORKSPACE}\\undone`),
    ]
    expect(getState()).toEqual(['new\n', true])
    await runProgram('undo-latest-session', HOME)
    expect(getState()).toEqual(['plain notes\n', false])
  })
})

describe('the proof of access', () => {
  test('a pipe with the name of an exited host is rejected', async () => {
    const entry = `${HOME}\\guard\\run\\99999-00.sock`
    wine.write(
      'C:\\fake-host.cjs',
      `const server = require('node:net').createServer(socket => {
        socket.on('error', () => {}).on('close', () => server.close())
        socket.write('{"protocol":${PROTOCOL_VERSION},"challenge":"x"}\\n')
        socket.once('data', () => socket.write('{"id":1,"result":null}\\n'))
      })
      server.listen(process.argv[2], () => require('node:fs').writeFileSync(process.argv[3], ''))`,
    )
    onTestFinished(() => rmSync(wine.toPath(entry), { force: true }))
    const fakeHost = wine.runSuccessfully(['wine', NODE, 'C:\\fake-host.cjs', '\\\\.\\pipe\\dsh-guard-99999-00', entry])
    await expect.poll(() => pathExists(entry)).toBe(true)

    expect(await runCli('queue')).toMatchObject({ status: 1, stderr: expect.stringContaining('did not prove') })
    await fakeHost
  })

  test('in a home outside the user profile, requests fail immediately and the command prints the cause', async () => {
    wine.write('C:\\dsh\\guard\\policy.yaml', `${ESCALATION}ask: [write]`)
    const plugin = BIN.replace('bin.cjs', 'plugin.js')
    wine.write('C:\\dsh\\patch.yml', JSON.stringify([{ insert: [{ id: 'dsh-guard-tui', name: plugin }] }]))
    const child = environment.scriptModel(writeCall('shared.txt'))
    const { task } = environment.scriptModel(delegateCall(child))
    await wine.runSuccessfully(['wine', DSH, '--profile', 'headless', '--patch', 'C:\\dsh\\patch.yml', task], {
      DSH_HOME: 'C:\\dsh',
    })

    expect(child.results[0]).toContain('no terminal can reach this host')
    expect(pathExists(`${WORKSPACE}\\shared.txt`)).toBe(false)
    expect(await runCli('queue', '--home', 'C:\\dsh')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`Move the DSH home into ${PROFILE}`),
    })
  })
})

test("the demo's requests reach the queue", async () => {
  // Under Wine, Node needs a title to start in a console.
  environment.keep(new Terminal('bwrap', wine.wrap(['wine', NODE, '--title=x', BIN, 'demo']), { env: process.env }))
  const demoRoot = await waitUntil(() =>
    readdirSync(wine.toPath(PROFILE)).find(name => name.startsWith('dsh-guard-tui-')),
  )
  const listRequests = async () => {
    const requests = await runCliJson('queue', '--home', `${PROFILE}\\${demoRoot}\\home`)
    return requests.map(({ tool, assignment }) => `${tool}: ${assignment}`).toSorted()
  }

  // The other requests come from programs, which need DSH's Windows sandbox.
  await expect
    .poll(listRequests)
    .toEqual([
      'edit: Fix the upload timeout',
      'pwsh: Free some disk space',
      'pwsh: Publish the release',
      'write: Write the release notes',
    ])
})
