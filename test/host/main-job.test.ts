import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  bashCall,
  BIN,
  toolCall,
  delegateCall,
  ESCALATION,
  escalateCall,
  readLines,
  shareHost,
  useEnvironment,
} from '../harness/use-environment.ts'

const useSharedHost = shareHost()

test("a main agent's profile removes tool schemas from its model requests, and not from a subagent's", async () => {
  const environment = await useSharedHost(
    'default: small\nprofiles:\n  small: { mode: allow, tools: [read, subagent] }\n',
  )
  const child = environment.scriptModel()
  const main = await environment.runScript(environment.scriptModel(delegateCall(child)))

  expect(main.requests[0].tools).toEqual(['read', 'subagent'])
  expect(child.requests[0].tools).toEqual(expect.arrayContaining(['bash', 'write', 'web_search']))
})

test('Enter approves one write outside the workspace, the next call asks again, and Esc denies it', async () => {
  const environment = await useEnvironment(ESCALATION)
  const appendCall = escalateCall(bashCall(`echo line >> ${environment.outside('log.txt')}`), 'the log lies outside')
  const child = environment.scriptModel(
    appendCall,
    appendCall,
    escalateCall(toolCall('write', { file_path: environment.outside('new.txt'), content: 'hello\n' })),
  )
  const tui = environment.tui()
  await tui.waitFor('No request is waiting')
  const host = environment.headless(environment.scriptModel(delegateCall(child, 'Keep the log')))

  await tui.waitFor(/app · Task 2. › Keep the log[^]*Says/)
  expect(tui.text).toContain('workspace-write → danger-full-access')
  expect(tui.text).toContain('the log lies outside')
  expect(readdirSync(environment.stage.outsideDirectory)).toEqual([])
  // A headless host has no presets.
  expect((await environment.cli(['queue', '--json'])).json).toMatchObject([{ preset: null }])
  await tui.answer('$ echo line >>', 'enter')
  await expect.poll(() => child.results.length).toBe(1)
  await tui.answer('$ echo line >>', 'escape')
  await tui.answer('+ hello', 'escape')

  expect(await host.exited).toBe(0)
  expect(readdirSync(environment.stage.outsideDirectory)).toEqual(['log.txt'])
  expect(readLines(environment.outside('log.txt'))).toEqual(['line'])
  expect(child.results[1]).toMatch(/user refused.*Do not retry/)
  expect(child.requests[0].raw).toContain('a person is asked')
  expect(child.requests[0].raw).not.toContain('rejected automatically')
  await tui.waitFor('0 hosts')
})

test('a TUI that starts after the host shows the requests that are already pending', async () => {
  const environment = await useSharedHost(ESCALATION)
  const child = environment.scriptModel(
    escalateCall(toolCall('write', { file_path: environment.outside('new.txt'), content: 'hello\n' })),
  )
  const finished = environment.runScript(environment.scriptModel(delegateCall(child)))
  await environment.connectApprovalClient(false).next()

  await environment.tui().answer('+ hello', 'enter')

  await finished
  expect(readFileSync(environment.outside('new.txt'), 'utf8')).toBe('hello\n')
})

test('a sandboxed agent can neither list nor answer requests', async () => {
  const environment = await useSharedHost(ESCALATION)
  const client = environment.connectApprovalClient()
  const command = `"${process.execPath}" ${BIN} --home ${environment.stage.home}`
  const child = environment.scriptModel(escalateCall(bashCall(`touch ${environment.outside('x')}`)))
  const main = environment.scriptModel(
    delegateCall(child, 'Errand', true),
    async () => bashCall(`${command} allow ${(await client.next()).id}; echo "exit $?"; ${command} queue --json`),
    async () => {
      await client.deny(await client.next())
      await child.done
      return bashCall('true')
    },
  )
  await environment.runScript(main)

  expect(main.results[1]).toMatch(/^exit 1[^]*Only someone who can write/)
  expect(main.results[1]).not.toContain('touch')
  expect(existsSync(environment.outside('x'))).toBe(false)
  expect(environment.audit.filter(record => record.type === 'answer').map(record => record.outcome)).toEqual(['denied'])
})

test('without a policy file, model requests are identical to those of DSH without the plugin', async () => {
  const environment = await useEnvironment()
  const escalatedCall = escalateCall(bashCall(`touch ${environment.outside('x')}`))
  // Omits the event log and plugin list that DSH 0.2 sends, and later steps, where a subagent's report may arrive.
  const captureRequests = async guard => {
    const child = environment.scriptModel(escalatedCall)
    const main = await environment.finish(environment.scriptModel(delegateCall(child), escalatedCall), { guard })
    return [...main.requests.slice(0, 2), main.requests[2].results, ...child.requests]
      .map(request =>
        JSON.stringify(
          request.body ? { ...request.body, dsh_session_log: undefined, dsh_plugin_packages: undefined } : request,
        ),
      )
      .map(raw => raw.replace(/Task \d+|call_\d+|[0-9a-f]{8}-[0-9a-f-]{27}/g, '…'))
  }
  const stockRequests = await captureRequests(false)

  expect(await captureRequests(true)).toEqual(stockRequests)
  expect(stockRequests.at(-1)).toContain('the user rejected escalating')
  expect(existsSync(environment.outside('x'))).toBe(false)
  expect(readdirSync(environment.paths.run)).toEqual([])
})

test('the commands `queue`, `allow` and `deny` list and answer requests', async () => {
  const environment = await useSharedHost(ESCALATION)
  const client = environment.connectApprovalClient(false)
  const touchCall = name => escalateCall(bashCall(`touch ${environment.outside(name)}`), `${name} is needed`)
  const child = environment.scriptModel(touchCall('a'), touchCall('b'))
  const finished = environment.runScript(environment.scriptModel(delegateCall(child, 'Make files')))

  await client.next()
  const [request] = (await environment.cli(['queue', '--json'])).json
  expect(request).toMatchObject({
    tool: 'bash',
    arguments: touchCall('a').arguments,
    reason: 'a is needed',
    assignment: 'Make files',
    preset: 'standard',
  })
  expect((await environment.cli(['queue', '--count'])).stdout).toBe('1\n')
  expect((await environment.cli(['queue'])).stdout).toContain(request.id)
  expect((await environment.cli(['allow', request.id])).status).toBe(0)
  const second = await client.next(({ id }) => id !== request.id)
  expect(await environment.cli(['allow', request.id])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('No request'),
  })
  expect((await environment.cli(['deny', second.id, '--note', 'use the workspace'])).status).toBe(0)

  await finished
  expect(readdirSync(environment.stage.outsideDirectory)).toEqual(['a'])
  expect(child.results[1]).toContain('use the workspace')
})
