import { existsSync, readFileSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  escalateCall,
  readLines,
  buildPrintStatement,
  runCodeCall,
  saveFile,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

let db
const useShared = shareHost(environment => ({ rows: [(db = environment.mcp('db', ['drop'])).row] }))

test('deny, ask and allow rules apply to shell commands, files, searches and MCP tools', async () => {
  const environment = await useShared(`subagentEscalation: true
ask: [bash]
allow: [group:read-only, write(src/**)]
deny: [read(.env), mcp__db__drop(table=users), { rule: bash(git push *), note: Open a pull request. }]`)
  saveFile(environment.inside('.env'), 'KEY=secret\n')
  saveFile(environment.inside('code.ts'), 'KEY\n')
  const client = environment.connectApprovalClient()
  const main = environment.scriptModel(
    bashCall('mkdir -p src/x && echo a > src/a && cat src/a'),
    bashCall('touch src/b && git -C . push'),
    toolCall('read', { file_path: '.env' }),
    toolCall('grep', { pattern: 'KEY', include: '*' }),
    toolCall('glob', { pattern: '*' }),
    toolCall('mcp__db__drop', { table: 'users', tag: 'users' }),
    toolCall('mcp__db__drop', { table: 'tmp', tag: 'tmp' }),
    bashCall('ls && touch top'),
  )
  const finished = environment.runScript(main)
  const request = await client.next()
  await client.allow(request)
  await finished

  expect(request.parts).toMatchObject([
    { text: 'ls', verdict: 'allow' },
    { text: 'touch top', verdict: 'ask' },
  ])
  expect(main.results[1]).toMatch(/"git -C \. push".*Open a pull request/)
  for (const result of main.results.slice(3, 5)) expect(result).toMatch(/1 file are left out[^]*code\.ts/)
  expect(main.results.slice(3, 5).join()).not.toMatch(/secret|\.env/)
  expect([db.calls(), ['src/a', 'src/b', 'top'].map(name => existsSync(environment.inside(name)))]).toEqual([
    ['drop tmp'],
    [true, false, true],
  ])
  expect(environment.audit.filter(({ type }) => type === 'spared')).toHaveLength(1)

  environment.setPolicy('deny: [bash(touch *)]')
  const replayed = (await environment.cli(['test', '--audit', '--json'])).json
  expect(replayed.map(({ was, verdict }) => `${was} ${verdict}`)).toEqual([
    'allow allow',
    'deny deny',
    'deny allow',
    'deny allow',
    'ask deny',
  ])
})

test('rules apply to calls inside run_code', async () => {
  const environment = await useShared('deny: [read(.env), bash(touch *)]')
  saveFile(environment.inside('.env'), 'KEY=secret\n')
  const session = await environment.session(CODE_PRESET)
  const { results } = await session.turn(
    runCodeCall(buildPrintStatement(`await tools.bash({ command: 'touch a', description: 'Touch' })`)),
    runCodeCall(buildPrintStatement(`await tools.grep({ pattern: 'KEY', include: '*' })`)),
  )
  expect([
    results[0].includes('"touch a"'),
    results[1].includes('secret'),
    existsSync(environment.inside('a')),
  ]).toEqual([true, false, false])
})

test('an unsandboxed rule auto-approves escalation only for the command that it matches', async () => {
  const environment = await useShared('version: 1')
  const [allowedPath, otherPath] = [environment.outside('mine'), environment.outside('other')]
  environment.setPolicy(`allow: [{ rule: "bash(touch ${allowedPath})", unsandboxed: true }, bash]`)
  const client = environment.connectApprovalClient()
  const finished = environment.runScript(
    environment.scriptModel(
      escalateCall(bashCall(`touch ${allowedPath}`)),
      escalateCall(bashCall(`touch ${allowedPath}; touch ${otherPath}`)),
    ),
  )
  await client.deny(await client.next())
  await finished
  expect([existsSync(allowedPath), existsSync(otherPath)]).toEqual([true, false])
  expect(environment.audit.find(({ type }) => type === 'spared').unsandboxed).toBe(true)
})

test('a dry run logs what it would have denied', async () => {
  const environment = await useShared('dryRun: true\ndeny: [bash(touch *)]')
  await environment.runScript(environment.scriptModel(bashCall('touch a')))
  expect([
    existsSync(environment.inside('a')),
    /would deny bash touch a/.test(readFileSync(environment.paths.log, 'utf8')),
  ]).toEqual([true, true])
})

test("a project file's deny rules apply at once and survive its deletion, and its allow rules require trust", async () => {
  // A web host's own prompt keeps a main agent's request open past `unattendedTimeout`, so this needs a headless host.
  const environment = await useEnvironment('unattendedTimeout: 0\nask: [bash]')
  const file = environment.inside('.dsh/guard.yaml')
  saveFile(file, 'allow: [bash(echo *), bash(rm *)]\ndeny: [read(a), glob]')
  const trustAndCall = async () => (
    await environment.cli(['trust', environment.stage.workspace]),
    bashCall('echo trusted')
  )
  const removeAndCall = () => (rmSync(file), toolCall('read', { file_path: 'a' }))
  const { results } = await environment.finish(
    environment.scriptModel(
      bashCall('echo early'),
      toolCall('glob', { pattern: '*' }),
      trustAndCall,
      bashCall('rm .dsh/guard.yaml'),
      removeAndCall,
      bashCall('echo late'),
    ),
  )
  expect(results.map(result => /needs approval|turned off|refuses|trusted/.exec(result)?.[0])).toEqual([
    'needs approval',
    'turned off',
    'trusted',
    'needs approval',
    'refuses',
    'needs approval',
  ])

  saveFile(file, 'deny: [a]\nallow: [{ rule: bash, unsandboxed: true }]')
  const host = environment.headless(environment.scriptModel())
  await host.exited
  expect(host.output).toContain(`${file}:2`)
})

test("an invalid project file fails only its own workspace's calls in an audit replay", async () => {
  const environment = await useShared('deny: [bash(touch *)]')
  const { host } = environment
  for (const directory of [environment.stage.workspace, environment.stage.outsideDirectory])
    await host.resume(await host.web.createSession(directory, 'standard')).turn(bashCall('touch a'))
  saveFile(environment.inside('.dsh/guard.yaml'), 'deny: [')
  environment.setPolicy('version: 1')
  expect((await environment.cli(['test', '--audit', '--json'])).json).toMatchObject([
    { verdict: 'deny', cause: 'no-policy', problem: expect.stringContaining('guard.yaml:1') },
    { verdict: 'allow' },
  ])
})

test("every project file between the repository root and a call's directory applies, in a host and in `test`", async () => {
  const environment = await useShared('version: 1')
  saveFile(environment.inside('.git/HEAD'), '')
  saveFile(environment.inside('.dsh/guard.yaml'), 'deny: [bash(touch root)]')
  saveFile(environment.inside('packages/web/.dsh/guard.yaml'), 'deny: [bash(touch web), write(gen/**)]')
  saveFile(environment.inside('packages/broken/.dsh/guard.yaml'), 'deny: [')
  const { host } = environment
  const cases = {
    'packages/web': { 'touch root': 'deny', 'touch web': 'deny', 'touch other': 'allow' },
    '': {
      'cd packages/web && touch web': 'deny',
      'touch packages/web/gen/a': 'deny',
      'touch web': 'allow',
      'cd packages/broken && ls': 'deny',
      ls: 'allow',
    },
  }
  for (const [directory, verdicts] of Object.entries(cases)) {
    const [cwd, lines] = [environment.inside(directory), Object.keys(verdicts)]
    const { results } = await host.resume(await host.web.createSession(cwd, 'standard')).turn(...lines.map(bashCall))
    const input = lines.map(command => JSON.stringify({ command })).join('\n')
    const dryRunResults = (await environment.cli(['test', '--calls', '-', '--cwd', cwd, '--json'], { input })).json
    expect(results.map(result => (/refuses|guard.yaml:1/.test(result) ? 'deny' : 'allow'))).toEqual(
      Object.values(verdicts),
    )
    expect(dryRunResults.map(({ verdict }) => verdict)).toEqual(Object.values(verdicts))
  }
})

test('a secret in a command is shown on the request card, and redacted in the audit log and notifications', async () => {
  const environment = await useShared('version: 1')
  const notificationPath = environment.outside('notice')
  environment.setPolicy(`ask: [bash]\nnotify: cat > ${notificationPath}`)
  const command = 'echo -H "Authorization: Bearer dummy-token-456"'
  const finished = environment.runScript(environment.scriptModel(bashCall(command), bashCall(command)))
  await waitUntil(() => readLines(notificationPath).length > 0)
  const client = environment.connectApprovalClient()
  const request = await client.next()
  expect([request.arguments.command, request.proposals]).toEqual([command, []])
  await environment.cli(['allow', request.id, '--grant', `bash(${command})`])
  await finished

  const storedTexts = [notificationPath, environment.paths.audit].map(path => readFileSync(path, 'utf8'))
  for (const text of [...storedTexts, (await environment.cli(['audit'])).stdout]) {
    expect(text).toContain('Bearer REDACTED')
    expect(text).not.toContain('dummy-token')
  }
})
