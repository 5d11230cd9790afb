import { once } from 'node:events'
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createAccessProof, consumeAccessProof } from '../../src/ipc/proof.ts'
import { PROTOCOL_VERSION } from '../../src/ipc/rpc.ts'
import {
  bashCall,
  delegateCall,
  ESCALATION,
  escalateCall,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

// The shared host starts under umask 000 in world-writable directories, so that its file modes can be checked.
let originalUmask
const useSharedHost = shareHost(({ paths }) => {
  mkdirSync(paths.run)
  for (const directory of [paths.guard, paths.run]) chmodSync(directory, 0o777)
  originalUmask = process.umask(0)
  return {}
})

/** Scripts a subagent that requests approval to create the file `name` outside the workspace. */
const scriptRequest = (environment, name) =>
  environment.scriptModel(
    delegateCall(environment.scriptModel(escalateCall(bashCall(`touch "${environment.outside(name)}"`)))),
  )

/** The shared host, with one pending request. */
async function usePendingRequest(policy = '') {
  const environment = await useSharedHost(ESCALATION + policy).finally(() => process.umask(originalUmask))
  const client = environment.connectApprovalClient(false)
  void environment.runScript(scriptRequest(environment, 'x'))
  return { environment, client, request: await client.next() }
}

/** Listens on a host socket in the home of `environment`, and calls `onConnection` with each client socket. */
async function startFakeHost(environment, onConnection) {
  mkdirSync(environment.paths.run, { recursive: true })
  const server = createServer(socket => onConnection(socket.on('error', () => {})))
  await once(server.listen(join(environment.paths.run, `${process.pid}-00.sock`)), 'listening')
  onTestFinished(() => void server.close())
}

const listSockets = environment => readdirSync(environment.paths.run).filter(name => name.endsWith('.sock'))

/** Sends the result of `buildInput` on a raw connection, and returns all that the host sends before it disconnects. */
async function connectToSocket(environment, buildInput) {
  const [name] = listSockets(environment)
  const socket = connect(join(environment.paths.run, name)).on('error', () => {})
  let received = ''
  const closed = new Promise(resolve => socket.on('close', resolve))
  socket.setEncoding('utf8').on('data', text => (received += text))
  await waitUntil(() => received)
  socket.write(buildInput({ host: name.replace('.sock', ''), challenge: JSON.parse(received).challenge }))
  await closed
  return received
}

test('a client that sends malformed, oversized or unauthenticated input is disconnected without effect or disclosure', async () => {
  const { environment, client, request } = await usePendingRequest()
  const { id } = request
  const buildMessage = (method, params) => `${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`
  const [prove, allow] = [buildMessage('prove', { by: 'x', attach: true }), buildMessage('answer', { id, allow: true })]

  for (const buildInput of [
    () => allow,
    () => prove + allow,
    () => 'not json\n',
    () => 'x'.repeat(100_000),
    ({ challenge }) => (createAccessProof(environment.paths.run, '1-another', challenge), prove + allow),
    ({ host }) => (createAccessProof(environment.paths.run, host, 'an old challenge'), prove + allow),
  ]) {
    expect(await connectToSocket(environment, buildInput)).not.toMatch(/touch|status|"id":"/)
  }
  for (const invalidMessage of [
    buildMessage('answer', { id, allow: 'true' }),
    `${JSON.stringify({ id: 1, method: 'card', params: { id } })}\n`,
    buildMessage('answer', { id, allow: true, note: 'x'.repeat(100_000) }),
  ]) {
    expect(
      await connectToSocket(
        environment,
        ({ host, challenge }) => (
          createAccessProof(environment.paths.run, host, challenge),
          prove + invalidMessage + allow
        ),
      ),
    ).toContain(id)
  }

  expect(await client.deny({ id })).toBe('denied')
  expect(readdirSync(environment.stage.outsideDirectory)).toEqual([])
})

test('in a home with a long non-ASCII path, stale sockets are removed and that of a stalled host is kept', async () => {
  const environment = await useEnvironment(ESCALATION, { homeName: '很长的 目录名 '.repeat(8).trim() })
  expect(Buffer.byteLength(environment.stage.home)).toBeGreaterThan(150)
  const [client, hosts] = [environment.connectApprovalClient(), []]
  for (const name of 'abc') {
    hosts.push(environment.headless(scriptRequest(environment, name)))
    await waitUntil(() => client.requests.length === hosts.length)
  }
  const [stopped, killed, stalled] = hosts

  await stopped.stop()
  killed.child.kill('SIGKILL')
  await killed.exited
  stalled.child.kill('SIGSTOP')
  expect(await environment.cli(['queue'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`Host ${stalled.child.pid} does not respond`),
  })
  expect(listSockets(environment)).toEqual([expect.stringMatching(`^${stalled.child.pid}-`)])

  stalled.child.kill('SIGCONT')
  expect(client.requests).toHaveLength(1)
  const [{ id }] = (await environment.cli(['queue', '--json'])).json
  expect((await environment.cli(['allow', id])).status).toBe(0)
  expect(await stalled.exited).toBe(0)
  expect(readdirSync(environment.paths.run)).toEqual([])
  expect(readdirSync(environment.stage.outsideDirectory)).toEqual(['c'])
})

test('files and directories are private, even under umask 000 and if the directories were world-writable', async () => {
  const { environment } = await usePendingRequest('deny: [grep]')
  const { guard, run, audit, log, palettes } = environment.paths
  await waitUntil(() => existsSync(join(palettes, 'web.json')))
  const getMode = path => (statSync(path).mode & 0o777).toString(8)
  expect([guard, run, palettes].map(getMode)).toEqual(['700', '700', '700'])
  expect([audit, log, join(run, listSockets(environment)[0]), join(palettes, 'web.json')].map(getMode)).toEqual([
    '600',
    '600',
    '600',
    '600',
  ])
})

test('a host listens again after guard/run is deleted', async () => {
  const { environment } = await usePendingRequest()
  rmSync(environment.paths.run, { recursive: true })

  await waitUntil(() => existsSync(environment.paths.run) && listSockets(environment).length > 0)
  expect((await environment.cli(['queue', '--count'])).stdout).toBe('1\n')
})

test('a guard/run that is a symlink or belongs to another user is rejected, and requests fail immediately', async () => {
  const environment = await useEnvironment(ESCALATION)
  symlinkSync(environment.stage.workspace, environment.paths.run)
  const child = environment.scriptModel(escalateCall(bashCall('true')))
  await environment.finish(environment.scriptModel(delegateCall(child)))

  expect(child.results[0]).toContain('no terminal can reach this host')
  expect(readdirSync(environment.stage.workspace)).toEqual([])
  expect(await environment.cli(['queue'])).toMatchObject({ status: 1, stderr: expect.stringContaining('is a link') })

  if (process.getuid() !== 0) return
  rmSync(environment.paths.run)
  mkdirSync(environment.paths.run)
  chownSync(environment.paths.run, 65534, 65534)
  expect((await environment.cli(['queue'])).stderr).toContain('belongs to another user')
})

test.each([
  [PROTOCOL_VERSION, 'did not prove that it can write'],
  [99, 'newer plugin'],
])(
  'a client ignores the events of a host with protocol %i that has not consumed the access proof',
  async (protocol, cause) => {
    const { client: source } = await usePendingRequest()
    const environment = await useEnvironment()
    const lines = [
      { protocol, challenge: 'x' },
      { method: 'event', params: { type: 'status', status: source.hosts[0] } },
      { method: 'event', params: { type: 'asked', request: source.requests[0] } },
      { id: 1, result: null },
    ]
    await startFakeHost(environment, socket => socket.write(lines.map(line => `${JSON.stringify(line)}\n`).join('')))
    const client = environment.connectApprovalClient()

    await expect.poll(() => client.homes.problems).toEqual([expect.stringContaining(cause)])
    expect(client.events.filter(event => event.type === 'asked' || event.host?.link === 'up')).toEqual([])
  },
)

test.each([
  [0, /older plugin.*restart that dsh/],
  [99, /newer plugin.*Upgrade dsh-guard-tui/],
])('a host with protocol %i is listed with upgrade advice', async (protocol, advice) => {
  const environment = await useEnvironment()
  await startFakeHost(environment, socket => socket.write(`${JSON.stringify({ protocol })}\n`))

  expect(await environment.cli(['status'])).toMatchObject({ status: 1, stdout: expect.stringMatching(advice) })
  await environment.tui({ columns: 160 }).waitFor(advice)
})

test.each([
  ['a greeting that is not JSON', socket => socket.write('hello\n'), 'cannot read'],
  [
    'a malformed status',
    (socket, run) =>
      socket.write(`{"protocol":${PROTOCOL_VERSION}}\n`) &&
      socket.once('data', () => {
        consumeAccessProof(run, `${process.pid}-00`, '')
        socket.write('{"method":"event","params":{"type":"status","status":7}}\n')
      }),
    'cannot read',
  ],
  [
    'a disconnect during the handshake',
    socket => socket.write(`{"protocol":${PROTOCOL_VERSION}}\n`) && socket.on('data', () => socket.end()),
    'is lost',
  ],
])(
  'a host that responds with %s is listed with the cause, and retried with exponential backoff',
  async (_, respond, cause) => {
    const environment = await useEnvironment()
    let fakeTimeMs = 0
    const connectionTimes = []
    await startFakeHost(environment, socket => {
      connectionTimes.push(fakeTimeMs)
      respond(socket, environment.paths.run)
    })
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const client = environment.connectApprovalClient()

    await waitUntil(() => {
      if (connectionTimes.length >= 4) return true
      fakeTimeMs += 100
      vi.advanceTimersByTime(100)
    })
    // These are lower bounds on the fake clock, so slow I/O can only lengthen an interval.
    for (const [index, delayMs] of [500, 1000, 2000].entries())
      expect(connectionTimes[index + 1] - connectionTimes[index]).toBeGreaterThanOrEqual(delayMs)
    await waitUntil(
      () => client.homes.problems.some(problem => problem.includes(cause)),
      () => client.homes.problems,
    )
    expect(client.homes.problems).toHaveLength(1)
  },
)
