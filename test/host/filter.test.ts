import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import { runCommand } from '../harness/run-command.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  NESTED_SUBAGENT_PATCHES,
  readLines,
  runCodeCall,
  saveFile,
  shareHost,
  useEnvironment,
  isDshAtLeast,
  listOfferedTools,
  waitUntil,
} from '../harness/use-environment.ts'

const buildAllowlistPolicy = (...tools) =>
  `default: mine\nprofiles:\n  mine: { mode: allow, tools: ${JSON.stringify(tools)} }\n`
const writeCall = path => toolCall('write', { file_path: path, content: 'x' })

let db, similarServer, otherPlugin
const useShared = shareHost(environment => {
  db = environment.mcp('my_db', ['query', 'drop_table'])
  similarServer = environment.mcp('my', ['db_query'])
  otherPlugin = createNeighbourPlugin(environment, { wavesThrough: ['own_timer'] })
  return { rows: [db.row, similarServer.row, otherPlugin.row], patches: NESTED_SUBAGENT_PATCHES }
})

/** Returns a function that reads the mask status of `session`'s main agent. */
async function createMaskReader(client, session) {
  await waitUntil(() => client.hosts.length)
  const [host] = client.homes.local.hosts.keys()
  return async () => (await client.call('agentDetails', { host, id: session.id })).mask
}

/** From DSH 0.3, another plugin's own-layer schemas cannot be removed from a model request. */
const SENDS_OWN_SCHEMAS = isDshAtLeast('0.3.0')

describe('on a running host', () => {
  test('a wildcard matches every tool of a server whose name contains an underscore', async () => {
    const environment = await useShared('deny: ["mcp__my_db__*"]')
    const main = await environment.runScript(
      environment.scriptModel([toolCall('mcp__my_db__drop_table'), toolCall('mcp__my__db_query')]),
    )

    expect(main.requests[0].tools.filter(name => name.startsWith('mcp__'))).toEqual(['mcp__my__db_query'])
    expect(main.results).toEqual([expect.stringContaining('turned off'), 'db_query ran'])
    expect(db.calls()).toEqual([])
    expect(environment.audit).toMatchObject([
      { type: 'blocked', tool: 'mcp__my_db__drop_table', rule: { kind: 'deny', line: 1 } },
    ])
  })

  test.each([[[]], [['raed']]])('the allowlist %j enables no tool', async tools => {
    const environment = await useShared(buildAllowlistPolicy(...tools))
    const main = await environment.runScript(environment.scriptModel(writeCall(environment.inside('x'))))

    expect(main.requests[0].tools).toEqual(SENDS_OWN_SCHEMAS ? ['own_notes', 'own_timer'] : [])
    expect(existsSync(environment.inside('x'))).toBe(false)
    expect((await runCommand(environment, ['check', '--strict'])).status).toBe(1)
  })

  test('a top-level deny rule applies to a nested subagent', async () => {
    const environment = await useShared('deny: [" Write "]')
    const grandchild = environment.scriptModel(writeCall(environment.inside('x')))
    await environment.runScript(
      environment.scriptModel(delegateCall(environment.scriptModel(delegateCall(grandchild)))),
    )

    expect(grandchild.requests[0].tools).not.toContain('write')
    expect(grandchild.results[0]).toMatch(/turned off.*Do not retry/)
    expect(existsSync(environment.inside('x'))).toBe(false)
  })

  test('a main agent with only subagent is told to delegate, and its subagents have every tool', async () => {
    const environment = await useShared('version: 1')
    const unrestrictedChild = environment.scriptModel()
    const unrestricted = await environment.runScript(environment.scriptModel(delegateCall(unrestrictedChild)))
    environment.setPolicy(buildAllowlistPolicy('subagent'))
    const child = environment.scriptModel(writeCall(environment.inside('x')))
    const main = await environment.runScript(environment.scriptModel(bashCall('true'), delegateCall(child)))

    expect(main.requests[0].system).toMatch(/^Your subagents have tools that you lack.*db_query/m)
    expect(main.requests[0].system).not.toMatch(/Use the (read|grep) tool|job_output/)
    expect(unrestricted.requests[0].system).toMatch(/Use the read tool[^]*job_output/)
    expect(main.results[0]).toContain('delegate this work')
    expect(child.requests[0].tools).toEqual(unrestrictedChild.requests[0].tools)
    expect(child.requests[0].system).not.toContain('Your subagents have')
    expect(existsSync(environment.inside('x'))).toBe(true)
  })

  test("the system prompt keeps a tool family's instructions while one of its tools is enabled", async () => {
    const environment = await useShared('deny: [job_kill, job_list]')
    expect((await environment.runScript(environment.scriptModel())).requests[0].system).toContain('job_output')
  })

  test('another plugin cannot allow a call that is denied or not yet approved', async () => {
    const environment = await useShared('behavior: block\ndeny: [own_timer]')
    const session = await environment.session()
    expect((await session.turn(toolCall('own_timer'))).results).toEqual([expect.stringContaining('turned off')])

    environment.setPolicy('ask: [own_timer]')
    expect((await session.turn(toolCall('own_timer'))).results).toEqual([
      expect.stringContaining('no person was asked'),
    ])
    expect(otherPlugin.calls()).toEqual([])
  })

  test.each([
    ['auto', [false, true]],
    ['hide', [false, false]],
    ['block', [true, true]],
  ])('behavior %s sends the schema before and after a call: %j', async (behavior, expected) => {
    const environment = await useShared(`behavior: ${behavior}\ndeny: [write, grep]`)
    const main = await environment.runScript(environment.scriptModel(writeCall(environment.inside('x'))))

    expect(main.requests.map(request => request.tools.includes('write'))).toEqual(expected)
    expect(main.requests[1].tools.includes('grep')).toBe(behavior === 'block')
    expect(existsSync(environment.inside('x'))).toBe(false)
  })

  test('the log records the tools that a mask removes, or would remove in a dry run', async () => {
    const environment = await useShared('version: 1')
    const runAndReadLog = async (policy, ...steps) => {
      // An agent's own-layer tools register during its first turn, which would log its mask a second time.
      environment.setPolicy('version: 1')
      const session = await environment.session()
      await session.turn()
      const offset = readLines(environment.paths.log).length
      environment.setPolicy(policy)
      await session.turn(...steps)
      const isOtherAgent = line => line.includes(', profile ') && !line.includes(session.id)
      return readLines(environment.paths.log)
        .slice(offset)
        .filter(line => !isOtherAgent(line))
    }

    expect(await runAndReadLog('deny: [write]\ndryRun: true', writeCall(environment.inside('dry')))).toEqual([
      expect.stringMatching(
        /main agent.*would remove 1 of \d+ tools \[write\].*would save \d+ bytes \(\d+%\), about \d+ tokens/,
      ),
      expect.stringContaining('would deny write dry'),
    ])
    expect(await runAndReadLog('deny: [write]\nenabled: false', writeCall(environment.inside('off')))).toEqual([])
    expect(await runAndReadLog('deny: [write]', bashCall('true'), bashCall('true'))).toEqual([
      expect.stringMatching(/preset standard, profile -: removed 1 of \d+ tools \[write\].*saves \d+ bytes/),
    ])
    expect(['dry', 'off'].map(name => existsSync(environment.inside(name)))).toEqual([true, true])
  })

  test("behavior auto sends a denied tool's schema only while the history or a compaction summary refers to it", async () => {
    const environment = await useShared('version: 1')
    const session = await environment.session()
    const getMask = await createMaskReader(environment.connectApprovalClient(), session)
    await session.turn([toolCall('glob', { pattern: '*' }), toolCall('grep', { pattern: 'x' })], bashCall('seq 1500'))
    environment.setPolicy('deny: [glob, grep, write]')
    const listSentTools = async () =>
      (await session.turn()).requests[0].tools.filter(name => ['glob', 'grep', 'write'].includes(name))
    expect(await listSentTools()).toEqual(['glob', 'grep'])
    await expect.poll(getMask).toMatchObject({ hidden: 1, blocked: 2 })

    environment.model.summary = 'The agent ran `grep`.'
    await expect.poll(async () => (await session.command('/compact')).result.text).toContain('Compacted')

    expect(await listSentTools()).toEqual(['grep'])
    expect((await runCommand(environment, ['status'])).stdout).toContain('a compaction summary names: grep')
    expect((await session.turn(toolCall('grep', { pattern: 'x' }))).results[0]).toContain('turned off')
  })

  test('an invalid, empty or missing policy file never expands access, and a symlinked one is reloaded', async () => {
    const environment = await useShared('deny: [write]')
    const client = environment.connectApprovalClient()
    const session = await environment.session()
    const getMask = await createMaskReader(client, session)
    const hasWrite = async () => (await session.turn()).requests[0].tools.includes('write')

    for (const damagePolicy of [
      () => environment.setPolicy('deny: [write'),
      () => environment.setPolicy('denny: [x]'),
      () => environment.setPolicy('# nothing\n'),
      () => rmSync(environment.paths.policy),
    ]) {
      damagePolicy()
      expect(await hasWrite()).toBe(false)
      await expect.poll(() => client.hosts[0]?.policy).toBe('stale')
      expect((await runCommand(environment, ['status'])).status).toBe(1)
    }

    const [target, intermediateLink] = [environment.outside('dotfiles/guard.yaml'), environment.outside('link.yaml')]
    saveFile(target, 'deny: [grep]')
    symlinkSync(target, intermediateLink)
    symlinkSync(intermediateLink, environment.paths.policy)
    await expect.poll(() => client.hosts[0]?.policy).toBe('loaded')
    expect(await hasWrite()).toBe(true)
    saveFile(target, 'deny: [grep, glob, write]')
    await expect.poll(getMask).toMatchObject({ hidden: 3 })
    writeFileSync(target, 'deny: [write]')
    await expect.poll(getMask).toMatchObject({ hidden: 1 })
    expect(readFileSync(environment.paths.audit, 'utf8')).toMatch(/"change":"rejected"[^]*"change":"applied"/)
  })

  test('all four presets use their bound profiles, and `scan` matches the model request', async () => {
    const environment = await useShared(`
presets: { standard: strict, cordis: { main: no-web }, minimal: shell, code: shell }
profiles: { shell: { mode: allow, tools: [bash, own_notes, "mcp__my_db__q*"] } }
deny: [mcp__my_db__drop_table]`)
    const { host } = environment

    for (const preset of ['standard', 'cordis', 'minimal']) {
      const { requests } = await (
        await host.session(preset)
      ).turn([toolCall('mcp__my_db__drop_table'), toolCall('mcp__my_db__query')])
      const [{ tools, totals }] = (await runCommand(environment, ['scan', '--preset', preset, '--json'])).json.presets
      expect(requests[0].tools).toEqual(
        tools
          .filter(tool => tool.state === 'on' || (SENDS_OWN_SCHEMAS && tool.layer === 'own'))
          .map(tool => tool.name)
          .sort(),
      )
      const asChatCompletions = requests[0].schemas.map(schema => ({ type: 'function', function: schema }))
      const sentOwnTools = tools.filter(({ layer, state }) => SENDS_OWN_SCHEMAS && layer === 'own' && state !== 'on')
      expect(sentOwnTools.reduce((sum, { bytes }) => sum + bytes, totals.after)).toBe(
        Buffer.byteLength(JSON.stringify(asChatCompletions)) - 1,
      )
      expect(requests[0].tools).not.toContain('web_search')
    }

    const buildCallStatement = name =>
      `await (async () => tools.${name}({ file_path: 'x', content: 'x' }))().catch(error => console.log(error.message));`
    const codeTurn = await (
      await host.session(CODE_PRESET)
    ).turn(
      runCodeCall(['write', 'own_timer', 'own_notes', 'mcp__my_db__drop_table'].map(buildCallStatement).join('\n')),
    )
    const [{ tools }] = codeTurn.requests
    expect(tools).toEqual(['run_code'])
    expect(listOfferedTools(codeTurn.requests[0])).toEqual(['bash', 'mcp__my_db__query', 'own_notes'])
    expect(codeTurn.results[0]).toContain('own_timer is turned off')
    expect(existsSync(environment.inside('x'))).toBe(false)
    expect(otherPlugin.calls()).toEqual(['own_notes'])
    expect(db.calls()).toEqual(['query', 'query', 'query'])

    await host.stop()
    expect((await environment.cli(['scan', '--preset', 'minimal'])).stdout).toMatch(
      /minimal \(palette saved (just now|.+ ago)\)/,
    )
  })
})

describe('on a newly started host', () => {
  test('own-layer tools obey deny rules and group:own, and DSH_GUARD_LOG logs each step', async () => {
    const environment = await useEnvironment(`${buildAllowlistPolicy('read', 'group:own')}deny: [own_timer]`)
    const debugLogPath = environment.outside('debug.log')
    const plugin = createNeighbourPlugin(environment)
    const main = await environment.finish(environment.scriptModel([toolCall('own_timer'), toolCall('own_notes')]), {
      rows: [plugin.row],
      env: { DSH_GUARD_LOG: debugLogPath },
    })

    expect(main.requests[0].tools).toEqual(['own_notes', ...(SENDS_OWN_SCHEMAS ? ['own_timer'] : []), 'read'])
    expect(plugin.calls()).toEqual(['own_notes'])
    const [{ tools }] = (await runCommand(environment, ['scan', '--json'])).json.presets
    expect(tools.filter(tool => tool.layer === 'own')).toMatchObject([
      { name: 'own_notes', state: 'on' },
      { name: 'own_timer', state: 'off' },
    ])
    const logLines = readLines(debugLogPath)
    expect(logLines).toContainEqual(expect.stringMatching(/preset -, profile mine: removed \d+ of \d+ tools/))
    expect(logLines.filter(line => /step with \d+ of \d+/.test(line))).toHaveLength(2)
  })

  test('an invalid policy fails the turn before any model request', async () => {
    const environment = await useEnvironment('enabled: true\ndeny: [*_delete]\n')
    const main = environment.scriptModel()
    const host = environment.headless(main)

    expect(await host.exited).toBe(1)
    expect(host.output).toContain(`${environment.paths.policy}:2: YAML reads *_delete as an alias. Quote it`)
    expect(main.requests).toEqual([])
  })

  test('turns run once an invalid policy is fixed, and `scan` lists the presets that no session has used', async () => {
    const environment = await useEnvironment('default: leen')
    const session = await (await environment.web()).session()
    expect((await session.command('/guard')).result.text).toContain('Did you mean "lean"?')
    saveFile(join(environment.paths.guard, 'policy.yaml'), 'default: no-web')

    // No preset has run a turn yet.
    const presets = (await runCommand(environment, ['scan', '--json'])).json.presets.filter(({ id }) => id !== 'chat')
    expect(presets.map(({ id }) => id).sort()).toEqual([CODE_PRESET, 'cordis', 'minimal', 'standard'].sort())
    expect(presets.every(({ tools }) => tools.some(tool => tool.name === 'bash'))).toBe(true)

    expect((await session.turn()).requests[0].tools).not.toContain('web_search')
    expect((await session.command('/guard')).result.text).toMatch(
      /Profile: soft.*[12] off[^]*Saves about \d+ tokens[^]*0 requests wait/,
    )
  })
})
