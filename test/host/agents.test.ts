import { existsSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { AgentControl } from '../../src/plugin/agents/agent-control.ts'
import { openApp } from '../harness/app.tsx'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import { runCommand } from '../harness/run-command.ts'
import {
  bashCall,
  toolCall,
  delegateCall,
  ESCALATION,
  NESTED_SUBAGENT_PATCHES,
  shareHost,
  waitUntil,
} from '../harness/use-environment.ts'

let otherPlugin
const useShared = shareHost(environment => ({
  rows: [(otherPlugin = createNeighbourPlugin(environment, { wavesThrough: ['own_notes'] })).row],
  patches: NESTED_SUBAGENT_PATCHES,
}))

const listAgents = async environment => (await runCommand(environment, ['agents', '--json'])).json
const waitForAgent = (environment, predicate) => waitUntil(async () => (await listAgents(environment)).find(predicate))
const waitUntilAllIdle = environment =>
  waitUntil(async () => (await listAgents(environment)).every(agent => agent.state === 'idle'))

/** A model step that resolves `requested`, and then blocks until `release` is called. */
function createGatedStep(reply) {
  const [requested, released] = [Promise.withResolvers(), Promise.withResolvers()]
  return {
    step: async () => (requested.resolve(), await released.promise, reply),
    requested: requested.promise,
    release: released.resolve,
  }
}

test("`agents` reports each agent's state, current call, step count, tokens and repeated failures", async () => {
  const environment = await useShared(`${ESCALATION}ask: [bash]`)
  const client = environment.connectApprovalClient()
  const failingRead = toolCall('read', { file_path: 'missing.txt' })
  const child = environment.scriptModel(failingRead, failingRead, failingRead, bashCall('make all'))
  const session = await environment.session()
  await session.start(environment.scriptModel(delegateCall(child, 'Build it')))
  await client.next()

  // Agents that need attention are listed before the idle ones of other tests.
  const [main, subagent] = (await environment.cli(['agents', '--json'])).json
  expect(main).toMatchObject({ id: session.id, parent: null, role: 'main' })
  expect(subagent).toMatchObject({
    parent: session.id,
    assignment: 'Build it',
    state: 'waiting',
    steps: 4,
    repeats: { count: 3 },
  })
  expect(subagent.call).toMatchObject({ tool: 'bash', summary: 'make all' })
  expect([
    subagent.tokens.input > subagent.tokens.cached,
    subagent.tokens.cached > 0,
    subagent.tokens.output > 0,
  ]).toEqual([true, true, true])
  // The `agents` command subscribed to agent events, but this client did not.
  expect(client.events.filter(event => event.type === 'agents')).toEqual([])

  await client.call('watchAgents', { on: true })
  await session.command('/guard')
  await client.deny(client.requests[0])
  await waitUntil(() => client.events.some(event => event.type === 'agents' && !event.all))
  expect(client.events.filter(event => event.all)).toHaveLength(1)
})

test('stop interrupts an agent and its descendants, cancels their requests, and notifies the parent', async () => {
  const environment = await useShared(`${ESCALATION}ask: [bash]`)
  const client = environment.connectApprovalClient()
  const [grandchild, sibling] = [
    environment.scriptModel(bashCall('touch deep')),
    environment.scriptModel(bashCall('touch sibling')),
  ]
  const child = environment.scriptModel(delegateCall(grandchild, 'Deep', true), bashCall('touch child'))
  const nextStep = createGatedStep(toolCall('read', { file_path: 'x' }))
  const main = environment.scriptModel(
    [delegateCall(child, 'Runaway', true), delegateCall(sibling, 'Sibling', true)],
    nextStep.step,
  )
  const session = await environment.session()
  await session.start(main)
  await waitUntil(() => client.requests.length === 3)

  const { id } = await waitForAgent(environment, agent => agent.assignment === 'Runaway')
  expect((await environment.cli(['stop', id.slice(0, 8)])).stdout).toBe('Stopped 2 agents.\n')
  await expect.poll(() => client.requests.map(request => request.assignment)).toEqual(['Sibling'])
  nextStep.release()
  expect((await main.done).userTexts.join()).toMatch(/A person stopped your subagent \S+ \("Runaway"\)/)
  await waitUntil(async () =>
    (await listAgents(environment)).every(agent => agent.state === 'idle' || agent.assignment === 'Sibling'),
  )
  // A model request from a stopped agent would precede this turn.
  await session.turn()
  expect([child.requests.length, grandchild.requests.length, existsSync(environment.inside('child'))]).toEqual([
    2,
    1,
    false,
  ])
  expect(environment.audit.filter(({ type }) => type === 'agent' || type === 'answer')).toMatchObject([
    { change: 'stopped', assignment: 'Runaway', by: expect.stringMatching(/^cli/) },
    { outcome: 'cancelled', cause: 'stopped' },
    { outcome: 'cancelled', cause: 'stopped' },
  ])
  expect((await environment.cli(['stop', 'nobody'])).status).toBe(1)
})

test('a stopped main agent does not restart when its subagents exit, and accepts the next prompt', async () => {
  const environment = await useShared(`${ESCALATION}ask: [bash]`)
  const client = environment.connectApprovalClient()
  const session = await environment.session()
  const main = await session.start(
    environment.scriptModel(
      delegateCall(environment.scriptModel(bashCall('make a')), 'Errand', true),
      bashCall('make b'),
    ),
  )
  await waitUntil(() => client.requests.length === 2)
  await runCommand(environment, ['stop', session.id])
  await waitUntilAllIdle(environment)

  // A turn that the subagent's exit had started would precede this one, which is in another session.
  await environment.runScript(environment.scriptModel(toolCall('glob', { pattern: '*' })))
  expect([main.requests.length, client.requests]).toEqual([2, []])
  expect((await session.turn()).requests.length).toBeGreaterThan(0)
})

test('pause blocks the next call of an agent and its subagents, with no model request, until resume', async () => {
  const environment = await useShared('version: 1')
  const client = environment.connectApprovalClient()
  const nextStep = createGatedStep(bashCall('touch ran'))
  const child = environment.scriptModel(nextStep.step)
  const session = await environment.session()
  await session.start(environment.scriptModel(delegateCall(child)))
  await nextStep.requested
  await environment.cli(['pause', session.id])
  nextStep.release()
  const isChild = agent => agent.parent === session.id
  const { id } = await waitForAgent(environment, agent => isChild(agent) && agent.call)

  // The same call from an unpaused session starts later, and completes.
  await environment.runScript(environment.scriptModel(bashCall('touch unpaused')))
  expect([(await waitForAgent(environment, isChild)).state, child.requests.length]).toEqual(['paused', 1])
  expect(['ran', 'unpaused'].map(name => existsSync(environment.inside(name)))).toEqual([false, true])

  await environment.cli(['resume', id])
  await child.done
  const parent = await waitForAgent(environment, agent => agent.id === session.id)
  expect([existsSync(environment.inside('ran')), parent.state, client.requests]).toEqual([true, 'paused', []])
  expect(environment.audit.map(record => record.change).filter(Boolean)).toEqual(['paused', 'resumed'])
})

test('a pause never times out while a client is attached', async () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const agent = { id: 'main', stop: vi.fn(async () => {}) }
  agent.chain = [agent]
  const queue = { isAttended: true, cancelMatching() {} }
  const control = new AgentControl({
    agents: { on() {}, emit() {}, findById: () => ({ agent }), listSubtree: () => [{ agent }] },
    auditLogger: { record: () => true, tryWrite() {} },
    queue,
    getTimeoutSeconds: () => 10,
  })
  control.applyAction(agent.id, 'pause', 'cli')
  const onRelease = vi.fn()
  void control.waitWhilePaused(agent).then(onRelease)

  await vi.advanceTimersByTimeAsync(600_000)
  expect(onRelease).not.toHaveBeenCalled()

  queue.isAttended = false
  await vi.advanceTimersByTimeAsync(10_000)
  expect(onRelease).toHaveBeenCalledExactlyOnceWith('paused')
  expect(agent.stop).toHaveBeenCalledOnce()
})

// live.test.ts covers a paused call when the plugin is unloaded.
test('a paused call is denied, and its agent stopped, after unattendedTimeout with no client attached', async () => {
  const environment = await useShared('unattendedTimeout: 1')
  const session = await environment.session()
  const pauseAndCall = async () => (await runCommand(environment, ['pause', session.id]), bashCall('touch ran'))
  await session.start(environment.scriptModel(pauseAndCall))
  await waitUntil(() => environment.audit.some(record => record.type === 'blocked'))
  await waitUntilAllIdle(environment)

  expect(existsSync(environment.inside('ran'))).toBe(false)
  expect(
    environment.audit
      .slice(1)
      .map(record => record.cause ?? record.change)
      .sort(),
  ).toEqual(['paused', 'stopped'])
})

test('another plugin cannot bypass a pause by allowing the call first', async () => {
  const environment = await useShared('version: 1')
  const session = await environment.session()
  const pauseAndCall = async () => (await runCommand(environment, ['pause', session.id]), toolCall('own_notes'))
  await session.start(environment.scriptModel(pauseAndCall))
  await waitUntil(() => environment.audit.some(({ type, cause }) => type === 'blocked' && cause === 'paused'))
  expect(otherPlugin.calls()).toEqual([])
})

test('the Agents screen inspects, pauses and stops an agent, and a request card has pause and stop keys', async () => {
  const environment = await useShared(`${ESCALATION}ask: [bash]\ndefault: { subagents: lean }`)
  const client = environment.connectApprovalClient()
  const children = ['a', 'b'].map(tag =>
    environment.scriptModel(toolCall('load_tools', { names: ['web_search'] }), bashCall(`make ${tag}`)),
  )
  await (
    await environment.session()
  ).start(environment.scriptModel(children.map((child, index) => delegateCall(child, `Errand ${index}`, true))))
  await waitUntil(() => client.requests.length === 2)
  const [first, second] = client.requests.map(request => request.assignment)
  const ui = openApp(environment)
  await ui.expectText('$ make')
  await ui.press('P')
  await ui.expectText('Paused 1 agent')
  await ui.press('S', 'enter')
  await ui.press('escape', '7')
  await ui.moveTo(first)
  await ui.expectText(new RegExp(`▸ └ ${first} +‖ paused +2 .*% +\\d+:\\d\\d +bash make`))
  await ui.press('r', 'enter')
  await ui.expectText(/Profile +lean[^]*Loaded +web_search[^]*✓ load_tools/)
  await ui.press('escape', 's', 'y')
  await expect.poll(() => client.requests.map(request => request.assignment)).toEqual([second])
  await ui.expectText('Stopped 1 agent')
  await ui.press('6', '/', ...'Agents')
  await ui.expectText(/Agents +\d+ live/)
})
