import { spawn } from 'node:child_process'
import { copyFileSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseCliArguments } from '../../src/cli/arguments.ts'
import { COMMAND_EXAMPLES } from '../../src/cli/examples.ts'
import { changePolicy } from '../../src/client/change-policy.ts'
import { savePalette } from '../harness/palette.ts'
import {
  bashCall,
  BIN,
  CHECKOUT,
  delegateCall,
  ESCALATION,
  escalateCall,
  getFixturePath,
  runChildProcess,
  saveFile,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const useSharedHost = shareHost(environment => ({ rows: [environment.mcp('db', ['query']).row] }))

/** Starts a long-running command, and returns a getter for the lines that it has printed. */
function followOutput(environment, ...args) {
  const child = spawn(process.execPath, [BIN, ...args], { env: environment.env })
  let output = ''
  child.stdout.on('data', text => (output += text))
  environment.keep({ stop: () => child.kill() })
  return () => output.split('\n').slice(0, -1)
}

test.each([
  [['stauts'], 'Did you mean "status"'],
  [['queue', '--cuont'], 'Did you mean "--count"'],
  [['allow'], 'needs ID'],
  [['explain', 'bash(rm *)'], 'not the name of one tool'],
  [['allow', 'a', 'b'], 'does not take "b"'],
  [['scan', '--preset', '--json'], '--preset needs ID'],
  [['status', '--ssh', 'a', '--ssh', 'b'], 'takes one --ssh'],
])('%j is a usage error', async (args, message) => {
  expect(await (await useEnvironment()).cli(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  })
})

test('options may precede the command name, and an option value may start with a dash', async () => {
  const environment = await useEnvironment()
  expect((await environment.cli(['--json', '--home', environment.stage.home, 'queue'])).json).toEqual([])
  expect((await environment.cli(['deny', 'abc', '--note', '-V'])).stderr).toContain('No request abc')
})

test("`explain` reports that a subagent's call is denied when escalation is off", async () => {
  const environment = await useEnvironment('ask: [bash]')
  expect((await environment.cli(['explain', 'bash', '--json'])).json.verdict).toBe('ask')
  expect((await environment.cli(['explain', 'bash', '--subagent'])).stdout).toContain(
    'denied, because subagentEscalation is off',
  )
})

test("commands use the policy's language, and fall back to the locale", async () => {
  const environment = await useEnvironment()
  expect((await environment.cli(['--help'], { env: { LC_ALL: 'zh_CN.UTF-8' } })).stdout).toContain('列出等待中的请求')
  environment.setPolicy('language: ru')
  expect((await environment.cli(['queue'])).stdout).toContain('Ждущих запросов нет')
})

test('read-only commands do not write to an empty home, and report what is missing', async () => {
  const environment = await useEnvironment()
  expect(await environment.cli(['status'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('dsh-guard-tui install'),
  })
  expect(await environment.cli(['scan'])).toMatchObject({ status: 1, stderr: expect.stringContaining('Run dsh once') })
  expect(await environment.cli(['check'])).toMatchObject({ status: 0, stdout: expect.stringContaining('has no rules') })
  expect([
    (await environment.cli(['queue', '--json'])).json,
    (await environment.cli(['audit', '--json'])).json,
  ]).toEqual([[], []])
  expect(readdirSync(environment.stage.home)).toEqual([])
})

test('`queue --count` fails if an invalid policy hides the remotes, and a nonexistent --home is an error', async () => {
  const environment = await useEnvironment('remotes: [box]\nfoo: 1')
  expect(await environment.cli(['queue', '--count'])).toMatchObject({
    status: 1,
    stdout: '0\n',
    stderr: expect.stringContaining('remotes were not asked'),
  })
  expect(await environment.cli(['check', '--home', 'nowhere'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('does not exist'),
  })
})

test('`check` accepts a file, both catalog formats, and --strict', async () => {
  const environment = await useEnvironment('deny: [mcp__db__drop-table]')
  for (const catalog of [['mcp__db__drop_table'], { tools: [{ name: 'mcp__db__drop_table' }] }]) {
    writeFileSync(environment.inside('catalog.json'), `\ufeff${JSON.stringify(catalog)}`)
    const { status, json } = await environment.cli(['check', '--catalog', environment.inside('catalog.json'), '--json'])
    expect([status, json.warnings]).toMatchObject([0, [{ line: 1, suggestion: 'mcp__db__drop_table' }]])
  }
  expect((await environment.cli(['check', '--catalog', environment.inside('catalog.json'), '--strict'])).status).toBe(1)
  expect((await environment.cli(['check', getFixturePath('policy.yaml'), '--strict'])).status).toBe(0)
  expect(await environment.cli(['check', 'missing.yaml'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('does not exist'),
  })
})

test('`scan` and `explain` use the saved palette, and report the effect of a dry run', async () => {
  const environment = await useEnvironment(
    'dryRun: true\npresets:\n  standard: { subagents: mine }\nprofiles:\n  mine: { tools: [report, "group:own"] }\n',
  )
  savePalette(environment)
  const [{ tools }] = (await environment.cli(['scan', '--preset', 'standard', '--subagent', '--json'])).json.presets
  expect(tools.at(-1)).toMatchObject({ name: 'report', layer: 'own', state: 'on', wouldBe: 'off', bytes: 460 })
  expect((await environment.cli(['explain', 'REPORT', '--preset', 'standard', '--subagent'])).stdout).toMatch(
    /report is on.*dry run \(line 1\)[^]*would be off: profile mine removes report \(line 5\)/,
  )
  expect((await environment.cli(['scan', '--preset', 'standrad'])).stderr).toContain('Known presets: standard, mine')
})

describe('edit', () => {
  const runEdit = (environment, script) =>
    environment.cli(['edit'], { env: { VISUAL: '', EDITOR: `sh -c '${script}' editor` } })

  test('saves only a valid policy, and keeps an invalid edit in a separate file', async () => {
    const environment = await useEnvironment('deny: [bash]\n')
    const { status, stderr } = await runEdit(environment, 'echo "denny: [x]" >> "$1"')
    expect([status, environment.policy]).toEqual([1, 'deny: [bash]\n'])
    expect(readFileSync(/kept in (.*)\./.exec(stderr)[1], 'utf8')).toContain('denny')

    environment.setPolicy('deny: [bash\n')
    expect((await runEdit(environment, 'echo "deny: [grep]" > "$1"')).status).toBe(0)
    expect(environment.policy).toBe('deny: [grep]\n')
  })

  test('does not save an empty file, and starts from the last valid policy if the policy file is empty', async () => {
    const environment = await useEnvironment('deny: [bash]\n')
    expect(await runEdit(environment, ': > "$1"')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('version: 1'),
    })
    await runEdit(environment, 'echo "ask: [a]" >> "$1"')
    environment.setPolicy('')
    await runEdit(environment, 'echo "dryRun: false" >> "$1"')

    expect(environment.policy).toBe('deny: [bash]\nask: [a]\ndryRun: false\n')
    expect((await environment.cli(['restore', '3'])).stdout).toMatch(/Restored[^]*no longer ask.*: a\n/)
    expect(
      (await environment.cli(['restore', '--list', '--json'])).json.map(({ text }) => text.split('\n').length),
    ).toEqual([2, 4, 3, 2])
  })

  test('merges a concurrent change structurally, and rejects a conflicting one', async () => {
    const identicalProfiles = ['a', 'b']
      .map(name => `  ${name}:\n    mode: allow\n    tools:\n      - read\n      - grep\n`)
      .join('')
    const environment = await useEnvironment(`profiles:\n${identicalProfiles}`)
    saveFile(environment.outside('theirs'), `# One.\n# Two.\ndeny:\n  - x\n  - y\nprofiles:\n${identicalProfiles}`)
    await runEdit(
      environment,
      `sed -i "10a\\      - bash # mine" "$1"; cp ${environment.outside('theirs')} ${environment.paths.policy}`,
    )
    const { deny, profiles } = (await environment.cli(['check', '--json'])).json.rules
    expect([deny, profiles.a.tools, profiles.b.tools.toSorted()]).toEqual([
      ['x', 'y'],
      ['read', 'grep'],
      ['bash', 'grep', 'read'],
    ])
    expect(environment.policy).toMatch(/# Two[^]*# mine/)

    environment.setPolicy('default: lean\n')
    const { stderr } = await runEdit(
      environment,
      `echo "default: soft" > "$1"; echo "default: strict" > ${environment.paths.policy}`,
    )
    expect([environment.policy, readFileSync(/kept in (.*)\./.exec(stderr)[1], 'utf8')]).toEqual([
      'default: strict\n',
      'default: soft\n',
    ])
  })

  test('does not corrupt a file that is not UTF-8', async () => {
    const bytes = Buffer.concat([Buffer.from('deny: [bash] # '), Buffer.of(0xec, 0xee, 0xb8, 10)])
    const environment = await useEnvironment(bytes)
    expect((await runEdit(environment, 'echo "ask: [a]" >> "$1"')).stderr).toContain('not valid UTF-8')
    expect(readFileSync(environment.paths.policy)).toEqual(bytes)
  })

  test('preserves a byte-order mark, line endings, chained symlinks and a concurrent change', async () => {
    const environment = await useEnvironment()
    const [target, intermediateLink] = [environment.outside('dotfiles/guard.yaml'), environment.outside('link')]
    saveFile(target, '\ufeffdeny: [a]\r\n\r\n\r\n\r\nask: [b]\r\n')
    saveFile(join(environment.paths.guard, 'keep'), '')
    symlinkSync(target, intermediateLink)
    symlinkSync(intermediateLink, environment.paths.policy)

    expect(
      (await runEdit(environment, `sed -i s/deny:..a/deny:\\ [mine/ "$1"; sed -i s/ask:..b/ask:\\ [theirs/ ${target}`))
        .status,
    ).toBe(0)
    expect(readFileSync(target, 'utf8')).toBe('\ufeffdeny: [mine]\r\n\r\n\r\n\r\nask: [theirs]\r\n')
    expect([intermediateLink, environment.paths.policy].map(path => lstatSync(path).isSymbolicLink())).toEqual([
      true,
      true,
    ])
  })
})

test('concurrent saves lose no update, and a process killed during a save leaves a valid file', async () => {
  const environment = await useEnvironment('deny: []\n')
  const buildWriterArgs = (name, count) => [
    '--input-type=module',
    '-e',
    `import { changePolicy } from '${CHECKOUT}/src/client/change-policy.ts'
     import { LocalHome } from '${CHECKOUT}/src/client/local/local-home.ts'
     const home = new LocalHome(process.env.DSH_HOME)
     for (let n = 0; n < ${count}; n++) console.log((await changePolicy(home, rules => ({ deny: [...rules.deny, '${name}' + n] }))) && '${name}' + n)`,
  ]
  const listSavedNames = () => environment.policy.match(/\b[a-z]\d+/g) ?? []
  await Promise.all(
    [...'abc'].map(name => runChildProcess(process.execPath, buildWriterArgs(name, 10), { env: environment.env })),
  )
  expect(new Set(listSavedNames()).size).toBe(30)

  const killedWriter = spawn(process.execPath, buildWriterArgs('k', Infinity), { env: environment.env })
  let acknowledged = ''
  killedWriter.stdout.on('data', text => (acknowledged += text))
  await waitUntil(
    () =>
      acknowledged.length > 40 &&
      readdirSync(environment.paths.guard).some(name => name.endsWith('.lock')) &&
      killedWriter.kill('SIGKILL'),
  )
  await changePolicy(environment.connectApprovalClient().homes.local.client, rules => ({ deny: [...rules.deny, 'z1'] }))
  expect(listSavedNames()).toEqual(expect.arrayContaining([...acknowledged.trim().split('\n'), 'z1']))
})

test('`import` previews the result, writes only with --write, and never edits the patch file', async () => {
  const environment = await useEnvironment('# Mine.\nask: [bash]\n')
  savePalette(environment)
  const getPatchPath = name => join(environment.paths.dshProfiles, name, 'cordis.patch.yml')
  for (const name of ['web', 'tui']) saveFile(join(environment.paths.dshProfiles, name, 'package.json'), '{}')
  copyFileSync(getFixturePath('preset-tool-guard.patch.yml'), getPatchPath('web'))

  saveFile(getPatchPath('tui'), '- id: preset-tool-guard\n  config: { allowlists: { standard: [read] } }')
  expect(await environment.cli(['import', '--write'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('disagree about profiles.standard-allowlist'),
  })
  saveFile(getPatchPath('tui'), '[]')
  const preview = await environment.cli(['import'])
  expect(preview.stderr).toMatch(
    /standard, main agent: tools before 3, after 3: read, bash, own_notes[^]*reportFile[^]*still mounted in web/,
  )
  expect(environment.policy).toBe('# Mine.\nask: [bash]\n')

  expect((await environment.cli(['import', '--write'])).status).toBe(0)
  expect(environment.policy).toBe(preview.stdout)
  expect(environment.policy).toMatch(/^# Mine.\nask: \[bash\]\n[^]*group:browser/)
  expect(readFileSync(getPatchPath('web'))).toEqual(readFileSync(getFixturePath('preset-tool-guard.patch.yml')))
  expect((await environment.cli(['status'])).stdout).toContain('dsh-preset-tool-guard is still mounted')
})

test('`queue --watch` counts as attached and prints one event per line, and `audit --follow` prints new records', async () => {
  const environment = await useSharedHost(`${ESCALATION}unattendedTimeout: 0`)
  const [events, counts, records] = [
    ['queue', '--watch', '--json'],
    ['queue', '--watch', '--count'],
    ['audit', '--follow', '--json'],
  ].map(args => followOutput(environment, ...args))
  const parseLines = lines => lines().map(line => JSON.parse(line))
  await waitUntil(() => counts().length)
  const done = environment.runScript(
    environment.scriptModel(delegateCall(environment.scriptModel(escalateCall(bashCall('echo hi'))))),
  )

  await expect
    .poll(() => parseLines(events))
    .toMatchObject([{ event: 'asked', tool: 'bash', arguments: { command: 'echo hi' } }])
  await environment.cli(['allow', parseLines(events)[0].id])
  await done
  await expect.poll(() => parseLines(events)[1]).toMatchObject({ event: 'ended', outcome: 'allowed' })
  await expect.poll(counts).toEqual(['0', '1', '0'])
  await expect.poll(() => parseLines(records).map(record => record.type)).toEqual(['request', 'answer', 'result'])
})

test('`status` lists each way in which an agent could write to the home', async () => {
  const environment = await useSharedHost('version: 1')
  await environment.host.web.createSession(environment.stage.root, 'ptc')
  const { stdout } = await environment.cli(['status'])

  expect(stdout).toMatch(/DSH 0\.2\.1[^]*could write the home.*workspace contains the home.*\n.*mcp__db__\*\./)
})

test('every example in the help texts parses as its command', async () => {
  const environment = await useEnvironment()
  expect((await environment.cli(['trust', '--help'])).stdout).toContain('dsh-guard-tui trust --revoke')
  for (const [name, lines] of Object.entries(COMMAND_EXAMPLES))
    for (const line of lines) expect(parseCliArguments(line.match(/'[^']*'|\S+/g) ?? []).command).toBe(name)
})
