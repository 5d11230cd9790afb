// What src/plugin/dsh/ needs from every generation of DSH. Run it on each with `TEST_DSH=PATH ./dev test contract`.
import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { runCommand } from '../harness/run-command.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  ESCALATION,
  getDshVersion,
  GUARD_ROW,
  wrapInProgram,
  listOfferedTools,
  NO_TOOL_UPDATES,
  saveFile,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const MODES = [
  ['native mode', 'standard', step => step],
  ['code mode', CODE_PRESET, wrapInProgram],
]

let db
const useShared = shareHost(environment => ({
  rows: [(db = environment.mcp('db', ['query'])).row],
  patches: NO_TOOL_UPDATES,
}))

describe.each(MODES)('in %s', (_, preset, wrapCall) => {
  test('the catalog lists every tool, and a mask removes active and dormant tools from every model request', async () => {
    const environment = await useShared('deny: [web_fetch, write]')
    const { requests, results } = await (
      await environment.session(preset)
    ).turn(wrapCall(toolCall('write', { file_path: 'a', content: '' })))

    expect(listOfferedTools(requests[0])).toEqual(expect.arrayContaining(['bash', 'mcp__db__query']))
    expect(listOfferedTools(requests[0]).filter(name => ['web_fetch', 'write'].includes(name))).toEqual([])
    expect(listOfferedTools(requests[1])).not.toContain('web_fetch')
    expect([results[0], existsSync(environment.inside('a'))]).toEqual([expect.stringContaining('Error'), false])
    const [{ tools }] = (await runCommand(environment, ['scan', '--preset', preset, '--json'])).json.presets
    expect(
      tools
        .filter(({ state, bytes }) => state === 'off' && bytes > 0)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(['web_fetch', 'write'])
    expect((await runCommand(environment, ['status', '--json'])).json.hosts).toMatchObject([
      { dshProfile: 'web', dshVersion: getDshVersion(), missing: [] },
    ])
  })

  test('rules apply to a loaded tool, and the cached prefix does not change', async () => {
    const environment = await useShared('default: lean\ndeny: [mcp__db__query(tag=secret)]')
    const queryCall = tag =>
      preset === CODE_PRESET
        ? wrapCall(toolCall('mcp__db__query', { tag }))
        : toolCall('call_tool', { name: 'mcp__db__query', arguments: { tag } })
    const { requests, results } = await (
      await environment.session(preset)
    ).turn(wrapCall(toolCall('load_tools', { names: ['mcp__db__query'] })), queryCall('open'), queryCall('secret'))

    expect(db.calls()).toEqual(['query open'])
    expect(results[2]).toContain('refuses these arguments')
    expect(new Set(requests.map(({ body }) => JSON.stringify([body.system, body.tools]))).size).toBe(1)
  })

  test("a subagent's request carries its label from the session log, and an approval covers one call", async () => {
    const environment = await useShared(`${ESCALATION}ask: [bash(touch *)]`)
    const client = environment.connectApprovalClient()
    const child = environment.scriptModel(wrapCall(bashCall('touch allowed')), wrapCall(bashCall('touch denied')))
    await (
      await environment.session(preset)
    ).start(environment.scriptModel(wrapCall(delegateCall(child, 'Touch files'))))

    const first = await client.next()
    expect(first).toMatchObject({ tool: 'bash', role: 'subagent', assignment: 'Touch files', preset })
    await client.allow(first)
    await client.deny(await client.next(({ id }) => id !== first.id))
    await child.done
    expect(['allowed', 'denied'].map(name => existsSync(environment.inside(name)))).toEqual([true, false])
  })

  test('a spawned process is confined, and the result names the blocked path', async () => {
    const environment = await useShared('deny: [read(.env)]')
    saveFile(environment.inside('.env'), 'KEY=dummy-secret\n')
    saveFile(environment.inside('show.sh'), 'cat .env\n')
    const { results } = await (await environment.session(preset)).turn(wrapCall(bashCall('sh show.sh')))

    expect(results[0]).toContain('tool policy closes ".env"')
    expect(results[0]).not.toContain('dummy-secret')
  })

  test("an agent's job is listed, and stop kills it", async () => {
    const environment = await useShared('version: 1')
    const session = await environment.session(preset)
    await session.turn(
      wrapCall(toolCall('bash', { command: 'sleep 600', description: 'Wait', run_in_background: true })),
    )
    const listJobs = async () =>
      (await runCommand(environment, ['agents', '--json'])).json.find(({ id }) => id === session.id).jobs

    expect(await listJobs()).toMatchObject([{ summary: expect.stringContaining('sleep 600') }])
    await runCommand(environment, ['stop', session.id])
    await waitUntil(async () => (await listJobs()).length === 0)
  })
})

test('if DSH lacks a method that enforcement requires, no step runs and the error names the method', async () => {
  const environment = await useEnvironment('deny: [bash]')
  const plugin = environment.outside('without-guard.mjs')
  saveFile(
    plugin,
    `import * as guard from ${JSON.stringify(GUARD_ROW.name)}
export const inject = guard.inject
export const apply = ctx => guard.apply(new Proxy(ctx, { get: (_, key) => (key === 'tools' ? {} : typeof ctx[key] === 'function' ? ctx[key].bind(ctx) : ctx[key]) }))`,
  )
  const script = environment.scriptModel(bashCall('true'))
  const host = environment.headless(script, { guard: false, rows: [{ id: 'dsh-guard-tui', name: plugin }] })

  expect([await host.exited, script.requests]).toEqual([1, []])
  expect(host.output).toMatch(/lacks what the guard needs \(tools\.guard.*dsh-guard-tui uninstall/)
})
