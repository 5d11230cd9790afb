import { execFileSync, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { closeSync, constants, existsSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { controlAgent, getAgent } from '../harness/home-queries.ts'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import { shareTerminableHost } from '../harness/terminable-host.ts'
import { CHECKOUT, isDshAtLeast, toolCall, useEnvironment, waitUntil } from '../harness/use-environment.ts'

const useHost = shareTerminableHost(environment => ({ rows: [createNeighbourPlugin(environment).row] }))

/** A long-running command that holds a FIFO open. The test sees end-of-file exactly while it is not running. */
function createLongCommand(environment) {
  const name = `${randomUUID().slice(0, 8)}.fifo`
  execFileSync('mkfifo', [environment.inside(name)])
  const descriptor = openSync(environment.inside(name), constants.O_RDONLY | constants.O_NONBLOCK)
  onTestFinished(() => closeSync(descriptor))
  const isRunning = () => {
    try {
      return readSync(descriptor, Buffer.alloc(1)) > 0
    } catch (error) {
      if (error.code === 'EAGAIN') return true
      throw error
    }
  }
  return {
    command: `sleep 600 > ${name}`,
    isRunning,
    waitForStart: () => waitUntil(isRunning),
    waitForExit: () => waitUntil(() => !isRunning()),
  }
}

const listModelRequests = (environment, { id }) => environment.model.requests.filter(({ session }) => session === id)

const waitUntilStopped = (environment, { id }) =>
  expect.poll(() => getAgent(environment, id), { interval: 100 }).toMatchObject({ state: 'idle', stopped: true })

/** Runs a whole turn in a new session. A step that another agent was free to take would have come first. */
const runUnrelatedTurn = async environment => (await environment.host.session()).turn()

/** Sets a goal. `onRounds[n]` runs while the model request of round `n + 1` is in flight. */
async function startGoal(environment, session, ...onRounds) {
  const steps = onRounds.map(onRound => async () => (await onRound(), 'Not finished.'))
  const script = await session.start(environment.scriptModel('Ready.', ...steps))
  await waitUntil(() => script.requests.length)
  await session.command('/goal Ship it')
  return () =>
    listModelRequests(environment, session).filter(({ userTexts }) => userTexts.join().includes('goal_round')).length
}

test.each([
  ['stop', 'at once'],
  ['pause', 'after the unattended timeout'],
])("`%s` kills an agent's jobs %s, and only a user prompt restarts the agent", async action => {
  const environment = await useHost('unattendedTimeout: 1')
  const session = await environment.host.session()
  const job = createLongCommand(environment)
  await session.turn(toolCall('bash', { command: job.command, description: 'Wait', run_in_background: true }))
  await job.waitForStart()
  expect((await getAgent(environment, session.id)).jobs).toMatchObject([{ summary: job.command }])
  expect((await environment.cli(['agents'])).stdout).toContain('[1 job] sleep')
  const requestCount = listModelRequests(environment, session).length

  await environment.cli([action, session.id])
  for (const source of ['schedule', 'hook']) await session.command(`/wake ${source} Go on.`)
  await job.waitForExit()
  await waitUntilStopped(environment, session)
  expect((await environment.cli(['agents', '--json'])).json).toContainEqual(
    expect.objectContaining({ id: session.id, state: 'idle', stopped: true, jobs: [] }),
  )

  await runUnrelatedTurn(environment)
  expect(listModelRequests(environment, session).slice(requestCount)).toEqual([])

  await session.turn()
  expect(await getAgent(environment, session.id)).not.toHaveProperty('stopped')
})

test('stop kills the persistent shell, and the next prompt gets a new one', async () => {
  const environment = await useHost('version: 1')
  const session = await environment.host.session('minimal')
  const job = createLongCommand(environment)
  await session.turn(toolCall('bash', { command: `(${job.command}) &` }))
  await job.waitForStart()

  await controlAgent(environment, session.id, 'stop')
  await job.waitForExit()

  const touchCall = toolCall('bash', { command: 'touch again' })
  await session.turn(touchCall, touchCall)
  expect(existsSync(environment.inside('again'))).toBe(true)
})

test('a paused agent with a goal sends no model request until it is resumed', async () => {
  const environment = await useHost('version: 1')
  const session = await environment.host.session()
  const pause = () => controlAgent(environment, session.id, 'pause')
  const countRounds = await startGoal(environment, session, pause, async () => {
    await pause()
    environment.setPolicy('unattendedTimeout: 1')
  })

  await expect.poll(() => getAgent(environment, session.id), { interval: 100 }).toMatchObject({ state: 'paused' })
  await runUnrelatedTurn(environment)
  expect(countRounds()).toBe(1)

  await controlAgent(environment, session.id, 'resume')
  // The timeout stops only an agent that is blocked in a pause, so round 3 was due and was held back.
  await waitUntilStopped(environment, session)
  expect(countRounds()).toBe(2)
})

test('a stopped agent with a goal sends no model request', async () => {
  const environment = await useHost('version: 1')
  const session = await environment.host.session()
  const countRounds = await startGoal(environment, session, () => controlAgent(environment, session.id, 'stop'))

  await waitUntilStopped(environment, session)
  await runUnrelatedTurn(environment)
  expect(countRounds()).toBe(1)
})

test('a schedule does not wake a stopped agent, even after a host restart', async () => {
  const environment = await useHost('version: 1')
  const { host } = environment
  const [stoppedSession, controlSession] = [await host.session(), await host.session()]
  const createScheduleCall = delaySeconds => () => {
    const start = new Date(Date.now() + delaySeconds * 1000).toISOString().replace(/[-:]|\.\d+/g, '')
    const timing = isDshAtLeast('0.3.0')
      ? { rrule: `DTSTART:${start}\nRRULE:FREQ=DAILY;COUNT=1`, target: 'this_session' }
      : { after_seconds: delaySeconds }
    return toolCall('schedule_create', { prompt: 'Go on.', title: 'Soon', ...timing })
  }
  const scripts = [await stoppedSession.turn(createScheduleCall(8)), await controlSession.turn(createScheduleCall(9))]
  for (const { results } of scripts) expect(results[0]).not.toContain('Error')
  const requestCount = environment.model.requests.length
  const listRequestingSessions = () => environment.model.requests.slice(requestCount).map(({ session }) => session)

  await controlAgent(environment, stoppedSession.id, 'stop')
  await host.stop()
  await environment.web()

  // The control session's schedule is due later, so its request shows that the new host has fired both.
  await waitUntil(() => listRequestingSessions().includes(controlSession.id))
  await waitUntilStopped(environment, stoppedSession)
  expect(listRequestingSessions()).not.toContain(stoppedSession.id)
})

test('a hanging `notify` command is killed on timeout, even if the process that started it is dead', async () => {
  const environment = await useEnvironment()
  const notifyCommand = createLongCommand(environment)
  const program = `
    import { Notifier } from ${JSON.stringify(join(CHECKOUT, 'src/plugin/requests/notifier.ts'))}
    new Notifier({
      getCommand: () => ${JSON.stringify(notifyCommand.command)},
      listPending: () => [{ createdAt: Date.now() }],
      isAttended: () => false,
      reportError: console.error,
    }).notifyIfDue()
    process.stdin.resume()`
  const child = spawn(process.execPath, ['--input-type=module', '--eval', program], {
    cwd: environment.stage.workspace,
    stdio: ['pipe', 'inherit', 'inherit'],
  })
  onTestFinished(() => child.kill('SIGKILL'))
  await notifyCommand.waitForStart()

  child.kill('SIGKILL')

  await expect.poll(notifyCommand.isRunning).toBe(false)
})
