import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { expect, onTestFinished, test } from 'vitest'
import { consumeAccessProof } from '../../src/ipc/proof.ts'
import { PROTOCOL_VERSION } from '../../src/ipc/rpc.ts'
import { bashCall, useEnvironment } from '../harness/use-environment.ts'

/** Replays a real host's state on a socket, with fields, values and events that a later release might add. */
async function startNewerHost(environment, status, request) {
  mkdirSync(environment.paths.run, { recursive: true })
  const server = createServer(socket => {
    const send = message => socket.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
    socket.on('error', () => {}).write(`${JSON.stringify({ protocol: PROTOCOL_VERSION, challenge: 'x', more: 1 })}\n`)
    createInterface(socket)
      .on('error', () => {})
      .on('line', line => {
        const { id, method } = line ? JSON.parse(line) : {}
        if (method !== 'prove') return method && send({ id, error: { code: -32601, message: 'Method not found' } })
        consumeAccessProof(environment.paths.run, `${process.pid}-00`, 'x')
        const newerStatus = {
          ...status,
          unknownField: 'fine',
          policy: 'unknown-state',
          missing: ['unknown-feature'],
          counters: { ...status.counters, unknownCounter: 1 },
        }
        send({ method: 'unknownMethod', params: {} })
        send({ method: 'event', params: { type: 'unknownEvent', unknownField: 'blue' } })
        send({ method: 'event', params: { type: 'status', status: newerStatus } })
        send({
          method: 'event',
          params: { type: 'asked', request: { ...request, role: 'unknown-role', effect: 'unknown-effect' } },
        })
        send({ id, result: null })
      })
  })
  await once(server.listen(join(environment.paths.run, `${process.pid}-00.sock`)), 'listening')
  onTestFinished(() => void server.close())
}

test('unknown fields and events are ignored, unknown values are shown as text, and an unsupported method is reported', async () => {
  const [realEnvironment, environment] = [await useEnvironment('ask: [bash]'), await useEnvironment()]
  realEnvironment.headless(realEnvironment.scriptModel(bashCall('echo hello')))
  const client = realEnvironment.connectApprovalClient()
  const { id } = await client.next()
  await startNewerHost(environment, client.hosts[0], client.requests[0])

  expect(await environment.cli(['queue'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/unknown-role +bash +echo hello/),
  })
  expect((await environment.cli(['status'])).stdout).toMatch(/Policy +unknown-state[^]*unknown-feature/)
  expect((await environment.cli(['deny', id])).stderr).toContain('too old for this (answer)')
})
