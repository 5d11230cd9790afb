import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect, test } from 'vitest'
import { getStartRules } from '../../src/policy/starts.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  escalateCall,
  wrapInProgram,
  isDshAtLeast,
  buildPrintStatement,
  runCodeCall,
  saveFile,
  shareHost,
  waitUntil,
} from '../harness/use-environment.ts'

const useShared = shareHost()
const buildStartPolicy = (start, overrides = {}) => JSON.stringify({ ...getStartRules(start), ...overrides })
const readFileProgram = path =>
  runCodeCall(buildPrintStatement(`(await import('node:fs')).readFileSync(${JSON.stringify(path)}, 'utf8')`))
const retainsVariables = isDshAtLeast('0.3.0')

async function startServer(environment) {
  const server = createServer((_, response) => response.end('local service'))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  environment.keep({ stop: () => server.close().closeAllConnections() })
  return `http://localhost:${server.address().port}/`
}

test.each([true, false])(
  'under the `careful` policy with confine: %s, only a program with direct side effects requires approval',
  async confine => {
    const environment = await useShared(buildStartPolicy('careful', { confine }))
    saveFile(environment.inside('notes.md'), 'my notes\n')
    const client = environment.connectApprovalClient()
    const removeProgram = runCodeCall("(await import('node:fs')).rmSync('notes.md')")
    const script = await (
      await environment.session(CODE_PRESET)
    ).start(environment.scriptModel(wrapInProgram(bashCall('cat notes.md')), removeProgram))

    const request = await client.next()
    expect(request).toMatchObject({
      tool: 'run_code',
      parts: [{ text: "run_code: import('node:fs')", verdict: 'ask' }],
    })
    await client.deny(request)
    await script.done
    expect([script.results[0], existsSync(environment.inside('notes.md'))]).toEqual([
      expect.stringContaining('my notes'),
      true,
    ])
  },
)

test('a program cannot spawn a process when bash is denied', async () => {
  const environment = await useShared('deny: [bash]')
  const { results } = await (
    await environment.session(CODE_PRESET)
  ).turn(runCodeCall("(await import('node:child_process')).execSync('touch ran')"))

  expect([results[0], existsSync(environment.inside('ran'))]).toEqual([
    expect.stringContaining('may only call tools'),
    false,
  ])
})

test('a module that an approved program imports is not available to the next program', async () => {
  const environment = await useShared(buildStartPolicy('careful'))
  const client = environment.connectApprovalClient()
  const script = await (
    await environment.session(CODE_PRESET)
  ).start(
    environment.scriptModel(
      runCodeCall("const files = await import('node:fs')"),
      runCodeCall("files.writeFileSync('planted', '')"),
    ),
  )
  await client.allow(await client.next())
  await script.done

  expect([script.results[1], existsSync(environment.inside('planted'))]).toEqual([
    expect.stringContaining('files is not defined'),
    false,
  ])
})

test('each program is confined by the current policy and the current files', async () => {
  const environment = await useShared('version: 1')
  saveFile(environment.inside('.env'), 'KEY=dummy-one\n')
  const { results } = await (
    await environment.session(CODE_PRESET)
  ).turn(
    readFileProgram('.env'),
    () => (environment.setPolicy('deny: [read(.env)]'), readFileProgram('.env')),
    () => (saveFile(environment.inside('sub/.env'), 'KEY=dummy-two\n'), readFileProgram('sub/.env')),
    () => (saveFile(environment.inside('.env'), 'KEY=dummy-three\n'), readFileProgram('.env')),
  )

  expect(results.map(text => /dummy-\w+|EACCES/.exec(text)?.[0])).toEqual(['dummy-one', 'EACCES', 'EACCES', 'EACCES'])
})

test.runIf(retainsVariables)(
  'under the `auto` policy, variables persist between programs while the restrictions are unchanged',
  async () => {
    const environment = await useShared(buildStartPolicy('auto'))
    const { results } = await (
      await environment.session(CODE_PRESET)
    ).turn(
      runCodeCall('const answer = 42'),
      runCodeCall("const files = await import('node:fs')"),
      runCodeCall("files.writeFileSync('answer', String(answer))"),
      wrapInProgram(bashCall('cat answer')),
    )

    expect(results.at(-1)).toContain('42')
  },
)

test('a network host that was approved once requires approval again in the next program', async () => {
  const environment = await useShared(buildStartPolicy('auto'))
  const client = environment.connectApprovalClient()
  const url = await startServer(environment)
  const fetchProgram = runCodeCall(
    buildPrintStatement(`await (await fetch('${url}', { headers: { connection: 'close' } })).text()`),
  )
  const script = await (
    await environment.session(CODE_PRESET)
  ).start(environment.scriptModel(fetchProgram, fetchProgram))

  const first = await client.next()
  await client.allow(first)
  await client.deny(await client.next(({ id }) => id !== first.id))
  await script.done
  expect(script.results).toEqual([
    expect.stringContaining('local service'),
    expect.stringContaining('user refused the connection'),
  ])
})

test('the request card, the audit log and the agent details show a nested call with its program', async () => {
  const environment = await useShared('ask: [bash]')
  const program = wrapInProgram(bashCall('touch nested'))
  const session = await environment.session(CODE_PRESET)
  await session.start(environment.scriptModel(program))
  const request = await environment.connectApprovalClient().next()
  expect(request).toMatchObject({ tool: 'bash', program: program.arguments.code, expiresAt: expect.any(Number) })
  expect(environment.audit.find(({ type }) => type === 'request')).toMatchObject({
    tool: 'bash',
    program: program.arguments.code,
  })

  const tui = environment.tui({ columns: 140, rows: 40 })
  await tui.answer('A program made this call. i shows it.', 'i', 0)
  await tui.waitFor(/Program\n.*await tools.bash/)
  const client = environment.connectApprovalClient(false)
  await client.call('watchAgents', { on: true })
  const [host] = await waitUntil(() => client.hosts.length > 0 && [...client.homes.local.hosts.keys()])
  expect(await client.call('agentDetails', { host, id: session.id })).toMatchObject({ program: program.arguments.code })
})

test.runIf(isDshAtLeast('0.3.0'))('a script that an escalated program runs is treated as unconfined', async () => {
  const environment = await useShared(buildStartPolicy('auto'))
  const client = environment.connectApprovalClient()
  saveFile(environment.inside('build.sh'), `touch ${environment.outside('escaped')}\n`)
  const script = await (
    await environment.session(CODE_PRESET)
  ).start(environment.scriptModel(escalateCall(wrapInProgram(bashCall('sh build.sh')))))

  await client.allow(await client.next(({ tool }) => tool === 'run_code'))
  const nested = await client.next(({ tool }) => tool === 'bash')
  expect(nested.unconfined).toBe('full-access')
  await client.deny(nested)
  await script.done
  expect(existsSync(environment.outside('escaped'))).toBe(false)
})

test('web_fetch of a loopback address requires approval, unless a rule allows that address', async () => {
  const environment = await useShared(buildStartPolicy('auto'))
  const client = environment.connectApprovalClient()
  const url = await startServer(environment)
  const fetchProgram = wrapInProgram(toolCall('web_fetch', { url }))
  const allowingPolicy = buildStartPolicy('auto', { allow: [`url(${new URL(url).host})`] })
  const script = await (
    await environment.session(CODE_PRESET)
  ).start(environment.scriptModel(fetchProgram, () => (environment.setPolicy(allowingPolicy), fetchProgram)))

  await client.deny(await client.next(({ tool }) => tool === 'web_fetch'))
  await script.done
  expect(script.results.map(text => text.includes('user refused'))).toEqual([true, false])
})
