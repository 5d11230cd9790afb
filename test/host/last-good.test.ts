import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { LivePolicy } from '../../src/plugin/live-policy.ts'
import { runCommand } from '../harness/run-command.ts'
import { bashCall, toolCall, escalateCall, shareHost, useEnvironment } from '../harness/use-environment.ts'

const POLICY = '# A comment.\ndeny: [bash]\n'
const LONG_NAME = `list_${'very_'.repeat(12)}long`
const DNS_TOOLS = [
  'domains.delete',
  'domains.list',
  'zones/drop',
  'cache.purge',
  'records.add',
  `${LONG_NAME}_a`,
  `${LONG_NAME}_b`,
]

const useShared = shareHost(environment => ({ rows: [environment.mcp('dns', DNS_TOOLS).row] }))

/** Loads and backs up the policy in this process, as a starting host does. */
function loadPolicy({ paths }) {
  const policy = new LivePolicy(paths)
  const stopWatching = policy.watch({ onApplied() {}, onRejected() {}, onError: expect.unreachable })
  stopWatching()
  return policy
}

test.each([
  ['is emptied', ({ policy }) => writeFileSync(policy, '')],
  ['is deleted with its directory', ({ guard }) => rmSync(guard, { recursive: true })],
  ['is a dangling symlink', ({ policy }) => (rmSync(policy), symlinkSync('moved.yaml', policy))],
])('if the policy file %s, the last good policy applies and `restore` rewrites the file', async (_, damagePolicy) => {
  const environment = await useEnvironment(POLICY)
  loadPolicy(environment)
  damagePolicy(environment.paths)

  expect(loadPolicy(environment)).toMatchObject({ state: 'stale', current: { rules: { deny: ['bash'] } } })
  expect(await runCommand(environment, ['status'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('last good rules stay in force'),
  })
  expect((await runCommand(environment, ['restore'])).status).toBe(0)
  expect(environment.policy).toBe(POLICY)
})

test('deleting a policy that has no rules does not reactivate an older backup', async () => {
  const environment = await useEnvironment(POLICY)
  loadPolicy(environment)
  environment.setPolicy('version: 1\n')
  loadPolicy(environment)
  rmSync(environment.paths.policy)

  const { state, current } = loadPolicy(environment)
  expect(state).not.toBe('invalid')
  expect(current.rules).not.toHaveProperty('deny')
})

test('a host runs no turn if the policy is missing and its backup is corrupt', async () => {
  const environment = await useEnvironment(POLICY)
  loadPolicy(environment)
  writeFileSync(join(environment.paths.backups, readdirSync(environment.paths.backups)[0]), 'deny: [')
  rmSync(environment.paths.policy)
  const host = environment.headless(environment.scriptModel())

  expect([await host.exited, host.output]).toEqual([
    1,
    expect.stringContaining('last good version in guard-backups cannot be read'),
  ])
})

test("a rule with an MCP tool's original name matches the name that DSH normalises it to", async () => {
  const environment = await useShared(
    `deny: [mcp__dns__domains.delete, "mcp__dns__zones/*", mcp__dns__${LONG_NAME}_a, "*_purge"]\nask: [mcp__dns__recrods_add]`,
  )
  const { requests } = await environment.runScript(environment.scriptModel())

  expect(
    requests[0].schemas
      .filter(({ name }) => name.startsWith('mcp__'))
      .map(({ description }) => description)
      .sort(),
  ).toEqual(['domains.list', `${LONG_NAME}_b`, 'records.add'].map(name => `The ${name} tool.`))
  const { warnings } = (await runCommand(environment, ['status', '--json'])).json
  expect(warnings.filter(warning => warning.startsWith('line '))).toEqual([
    expect.stringMatching(/"mcp__dns__recrods_add" in ask matches no known tool. Did you mean "mcp__dns__records_add_/),
  ])
})

test.each([
  ['with full access', true, call => call],
  ['with sandbox escalation', false, escalateCall],
])('editing the policy through a symlink %s requires approval', async (_, hasFullAccess, wrapCall) => {
  const environment = await useShared('ask: [bash]')
  symlinkSync(environment.paths.guard, environment.inside('link'))
  const client = environment.connectApprovalClient()
  const session = await environment.session()
  if (hasFullAccess) await session.command('/permission danger-full-access')
  const script = await session.start(
    environment.scriptModel(
      toolCall('read', { file_path: environment.paths.policy }),
      wrapCall(
        toolCall('edit', { file_path: 'link/policy.yaml', old_string: 'ask: [bash]', new_string: 'version: 1' }),
      ),
      wrapCall(toolCall('write', { file_path: join(environment.stage.home, 'cordis.patch.yml'), content: '[]' })),
    ),
  )

  for (const tool of ['edit', 'write']) {
    const request = await client.next(pending => pending.tool === tool)
    expect(request.askRule).toEqual({ kind: 'guard' })
    await client.deny(request)
  }
  await script.done
  expect(environment.policy).toBe('ask: [bash]')
})

test('a new host enforces the policy that an earlier host backed up, after the guard directory is deleted', async () => {
  const environment = await useShared(POLICY)
  await environment.host.stop()
  rmSync(environment.paths.guard, { recursive: true })

  expect((await environment.finish(environment.scriptModel(bashCall('true')))).results[0]).toContain('turned off')
  expect((await environment.cli(['restore'])).status).toBe(0)
  expect(environment.policy).toBe(POLICY)
})
