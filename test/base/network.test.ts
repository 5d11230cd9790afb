import { hash } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { buffer, text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { createProxy } from '../../src/confinement/backend/network/proxy.ts'
import { listLoopbackServices } from '../../src/confinement/backend/network/socket-tables.ts'
import { createSeededRandom, sleep } from '../harness/wait.ts'

async function listen(server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening')
  onTestFinished(() => server.close())
  return server.address().port
}

const startServer = (handle, host) => listen(createServer({ allowHalfOpen: true }, handle), host)

/** Sends CONNECT for `address`, with `earlyData` in the same write. */
async function openTunnel(address, earlyData = '') {
  const proxy = createProxy(() => async () => undefined)
  const client = connect({ host: '127.0.0.1', port: await listen(proxy.server), allowHalfOpen: true })
  onTestFinished(() => proxy.closeConnections())
  client.write(`CONNECT ${address} HTTP/1.1\r\n\r\n${earlyData}`)
  return client
}

const CONNECT_RESPONSE = 'HTTP/1.1 200 Connection Established\r\n\r\n'

test.each([1, 2, 3, 4])('a download arrives complete and in order under backpressure; seed %d', async seed => {
  const { below } = createSeededRandom(seed)
  const data = Buffer.from(Uint32Array.from({ length: 6e6 }, (_, index) => index).buffer)
  const port = await startServer(async socket => {
    for (let from = 0; from < data.length; await sleep(below(2)))
      socket.write(data.subarray(from, (from += 1 + below(2 ** below(23)))))
    socket.end()
  })
  const client = await openTunnel(`localhost:${port}`)
  const chunks = []
  for await (const chunk of client) if (chunks.push(chunk) && below(8) === 0) await sleep(below(30))

  expect(hash('sha1', Buffer.concat(chunks).subarray(CONNECT_RESPONSE.length))).toBe(hash('sha1', data))
})

test('a tunnel to 127.0.0.5 forwards early data, and replies after the client half-closes', async () => {
  const port = await startServer(socket => socket.pipe(socket), '127.0.0.5')
  const client = await openTunnel(`127.0.0.5:${port}`, 'early ')
  await once(client, 'readable')
  client.end('late')

  expect(await text(client)).toBe(`${CONNECT_RESPONSE}early late`)
})

test('a client reset closes the upstream connection', async () => {
  const { promise, resolve } = Promise.withResolvers()
  const client = await openTunnel(`localhost:${await startServer(resolve)}`)
  const [socket] = await Promise.all([promise, once(client, 'readable')])
  client.resetAndDestroy()

  expect(await buffer(socket)).toHaveLength(0)
})

test('a refused connection returns 502 with the host and port', async () => {
  const server = createServer()
  const port = await listen(server)
  const client = await openTunnel(`localhost:${(server.close(), port)}`)

  expect(await text(client)).toMatch(new RegExp(`^HTTP/1.1 502[^]*localhost:${port} takes no connection`))
})

test.runIf(process.platform === 'linux')('all listeners in a multi-page socket table are found', async () => {
  const expected = []
  for (const host of ['127.0.0.1', '::1'])
    for (let count = 0; count < 80; count++) expected.push(`${await startServer(() => {}, host)} ${host}`)

  // A service of another test can end between two pages, and shift the rest.
  await expect.poll(() => listLoopbackServices('self')).toEqual(expect.arrayContaining(expected))
})
