import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bashCall, CODE_PRESET, getDshVersion, useEnvironment } from '../harness/use-environment.ts'

test("the plugin coexists with a loader row named guard, and `status` reports DSH's version and unconfined tools", async () => {
  const environment = await useEnvironment()
  const [pluginPath, markerPath] = ['other-plugin.mjs', 'other-plugin-ran'].map(name => environment.outside(name))
  writeFileSync(
    pluginPath,
    `import fs from 'node:fs'\nexport const apply = () => fs.writeFileSync(${JSON.stringify(markerPath)}, 'yes')`,
  )
  const host = await environment.web({ rows: [{ id: 'guard', name: pluginPath }] })
  const sessions = [await host.session('standard'), await host.session(CODE_PRESET)]
  for (const session of sessions) await session.turn()

  const [{ dshVersion, agents }] = (await environment.cli(['status', '--json'])).json.hosts
  expect(dshVersion).toBe(getDshVersion())
  expect(agents.map(agent => agent.unconfinedTools.sort())).toEqual([[], []])

  environment.setPolicy('deny: [bash]')
  const { results } = await sessions[0].turn(bashCall('true'))
  expect([results[0], readFileSync(markerPath, 'utf8')]).toEqual([expect.stringContaining('turned off'), 'yes'])
})

test('`status` reports no problem for a host without an approval service', async () => {
  const environment = await useEnvironment('deny: [write]')
  const keepAlive = environment.outside('keep-alive.mjs')
  writeFileSync(
    keepAlive,
    'export const apply = ctx => ctx.effect(() => { const timer = setInterval(() => {}, 1e6); return () => clearInterval(timer) })',
  )
  environment.dsh('sdk-minimal', [], { rows: [{ id: 'keep-alive', name: keepAlive }] })
  const client = environment.connectApprovalClient()
  await expect.poll(() => client.hosts).toMatchObject([{ missing: ['approval'] }])

  expect((await environment.cli(['status', '--json'])).json).toMatchObject({ ok: true, problems: [] })
})
