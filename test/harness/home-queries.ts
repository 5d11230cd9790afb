// In-process equivalents of some commands, for tests whose subject is not the command. Each spawn costs 0.3 s of CPU.
import { vi } from 'vitest'
import { buildAgentTree } from '../../src/client/agent-tree.ts'
import { createShellCall } from '../../src/client/evaluate-in-batches.ts'
import { HomeRegistry, createSubscription } from '../../src/client/home-registry.ts'

/** Runs `callback` on a new connection, which does not count as an attached terminal. */
async function withHome(environment, scope, callback) {
  const homes = new HomeRegistry({ home: environment.stage.home, ssh: [] }, createSubscription('cli', scope))
  try {
    homes.open()
    await homes.waitUntilOpen(homes.local)
    return await callback(homes.local)
  } finally {
    homes.close()
  }
}

/** Calls one method of the home protocol. */
export const callHome = (environment, method, params) =>
  withHome(environment, 'hosts', home => home.client.call(method, params))

async function findAgentNode(home, id) {
  await home.client.call('watchAgents', { on: true })
  return buildAgentTree([home]).find(({ agent }) => agent.id === id)
}

/** Returns the current state of agent `id`, or undefined if no host has it loaded. */
export const getAgent = (environment, id) =>
  withHome(environment, 'hosts', async home => (await findAgentNode(home, id))?.agent)

/** `action` is `stop`, `pause` or `resume`. */
export const controlAgent = (environment, id, action) =>
  withHome(environment, 'hosts', async home =>
    home.client.call('controlAgent', { host: (await findAgentNode(home, id)).host, id, action }),
  )

/** Approves request `id` and grants `rules` to its session, like `allow ID --grant RULE`. */
export const grantRules = (environment, id, rules) =>
  callHome(environment, 'grant', { id, rules, scope: 'session', seconds: 3600, also: [] })

/** Returns one result for each shell command in `commands`, like `test COMMAND --json` in `cwd`. */
export async function evaluateCommands(environment, commands, cwd = environment.stage.workspace) {
  // The evaluation reads `HOME` and other variables of this process.
  for (const name of Object.keys({ ...process.env, ...environment.env })) vi.stubEnv(name, environment.env[name])
  const params = { policy: environment.policy, cwd, calls: commands.map(createShellCall), confine: true }
  try {
    return await withHome(environment, 'files', home => home.client.call('tryCalls', params))
  } finally {
    vi.unstubAllEnvs()
  }
}
