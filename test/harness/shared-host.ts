import { globSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, onTestFinished } from 'vitest'
import { buildAgentTree } from '../../src/client/agent-tree.ts'
import { ApprovalClient } from './approval-client.ts'
import { waitUntil } from './wait.ts'
import { TestEnvironment } from './test-environment.ts'

async function stopAgents(environment) {
  const client = new ApprovalClient(environment.stage.home, false)
  await waitUntil(() => client.hosts.length)
  await client.call('watchAgents', { on: true })
  const listBusyAgents = () =>
    buildAgentTree([client.homes.local]).filter(
      ({ agent }) => !agent.stopped || agent.state !== 'idle' || agent.jobs?.length,
    )
  for (const { host, agent } of listBusyAgents())
    await client.call('controlAgent', { host, id: agent.id, action: 'stop' })
  await waitUntil(
    () => listBusyAgents().length === 0,
    () => JSON.stringify(listBusyAgents()),
  )
  client.stop()
}

/**
 * Shares one web host among the tests of a file or a `describe` block, since a host takes seconds to start. Returns a
 * replacement for `useEnvironment`. Each test gets its own policy, directories and audit log, and the agents of earlier
 * tests are stopped. After `environment.host.stop()` the next test starts a new host, so put such a test last.
 */
export function shareHost(getOptions = () => ({})) {
  let base, started
  let testCount = 0
  afterAll(() => base?.stop())
  const start = async () => {
    await base?.stop()
    base = await TestEnvironment.create({ policy: 'version: 1' })
    return base.web(await getOptions(base))
  }

  return async policy => {
    const host = await (started ??= start())
    const directory = join(base.stage.root, String(++testCount))
    const [workspace, outside] = ['app', 'releases'].map(name => join(directory, name))
    for (const path of [workspace, outside]) mkdirSync(path, { recursive: true })
    const environment = Object.assign(Object.create(base), {
      stage: { ...base.stage, workspace, outsideDirectory: outside },
      env: { ...base.env },
      running: [],
      scriptCount: 0,
      session: preset => environment.host.session(preset),
      /** Runs `script` to completion, in a new session. */
      runScript: async script => (await (await environment.session()).start(script), await script.done, script),
    })
    environment.host = Object.assign(Object.create(host), environment.createSessionApi(host.web), {
      stop: () => ((started = undefined), host.stop()),
    })
    onTestFinished(async () => {
      await Promise.all(environment.running.map(resource => resource.stop()))
      if (started) await stopAgents(environment)
      rmSync(directory, { recursive: true })
    })

    environment.setPolicy(policy)
    // Once this command returns, the host has logged the policy change.
    await (await (base.idle ??= host.session())).command('/guard')
    for (const path of [
      environment.paths.audit,
      environment.paths.missed,
      ...globSync(join(base.stage.root, '*.calls')),
    ])
      rmSync(path, { force: true })
    base.model.requests.length = 0
    return environment
  }
}
