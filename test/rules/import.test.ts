import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { convertClaudeSettings, preserveAskPrecedence } from '../../src/policy/import/claude-code.ts'
import { convertCodexConfig } from '../../src/policy/import/codex-config.ts'
import { convertCodexRules } from '../../src/policy/import/codex-rules.ts'
import { combineImports } from '../../src/policy/import/combine.ts'
import { detectStart } from '../../src/policy/starts.ts'
import { getClaudeVerdict } from '../harness/claude-code.ts'
import { PolicyFixture, runTestGit } from '../harness/policy-fixture.ts'
import { bashCall, saveFile, useEnvironment } from '../harness/use-environment.ts'

const fixture = new PolicyFixture()
afterAll(() => fixture.stage.remove())

const { workspace: projectDirectory, homeDirectory } = fixture.executionContext
const createUserFile = settings => ({ settings, root: join(homeDirectory, '.claude'), isTrusted: true })
const createProjectFile = (settings, isTrusted = true) => ({
  settings,
  root: projectDirectory,
  project: projectDirectory,
  isTrusted,
})

function importFiles(files, convertFiles = convertClaudeSettings, serialize = JSON.stringify) {
  const sources = files.map(file => ({ ...file, path: 'file', text: serialize(file.settings), homeDirectory }))
  const imports = convertFiles(sources).map(({ imported }) => imported)
  preserveAskPrecedence(imports)
  return {
    rules: combineImports({ rules: {} }, [], imports).rules,
    summary: imports.flatMap(each => each.buildSummary('file', 3)),
  }
}
const importCodex = (...files) => importFiles(files, convertCodexConfig, String)
const convertSettings = settings => importFiles([createProjectFile(settings)])
/** Confinement covers only shell calls, which the fixture takes as strings. */
const getVerdict = (rules, call) =>
  fixture.evaluate(rules, call, { confinement: { isConfined: typeof call === 'string' } }).verdict
function expectVerdicts({ rules }, expected) {
  const calls = Object.values(expected).flat()
  expect(Object.groupBy(calls, call => getVerdict(rules, call))).toEqual(expected)
}
const expectPermissionVerdicts = (permissions, expected) =>
  expect(fixture.findVerdictMismatches(convertSettings({ permissions }).rules, expected)).toEqual([])
const writeCall = file_path => ['write', { file_path }]
const fetchCall = host => ['web_fetch', { url: `https://${host}/` }]

test('no call that Claude Code denies or asks about is allowed', async () => {
  const pick = (...all) => fc.constantFrom(...all)
  const joinAll = (parts, separator = '') => fc.tuple(...parts).map(all => all.filter(Boolean).join(separator))
  const programs = ['git', 'npm', 'rm', 'find', 'tee', 'watch', 'make', 'cat', 'sudo', 'python', 'bash', 'env', 'npx']
  const words = [
    'push',
    'main',
    '-f',
    '--no-verify',
    '.env',
    'src/a',
    '~/x',
    '-delete',
    '"a b"',
    'run',
    '-c',
    '-m',
    '--',
    '',
  ]
  const command = joinAll([pick(...programs), pick(...words), pick(...words)], ' ')
  const line = joinAll([
    pick('', '', 'timeout 5 '),
    command,
    fc.oneof(pick(''), joinAll([pick(' && ', ' | ', '; '), command])),
  ])
  const pattern = joinAll([
    pick('', '', '', '*', '* '),
    joinAll([pick(...programs, '*'), pick(...words, '*', '|'), pick(...words, '', '')], ' '),
    pick('', ' *', ':*', '*'),
  ])
  const glob = joinAll([
    pick('', '', './', '/', '~/', '**/'),
    pick('src/**', 'src/*.ts', '.env', '*.ts', 'secrets/**', 'pkg', '**'),
  ])
  const path = joinAll([pick('', '', 'pkg/', '../user/'), pick('src/a.ts', 'src/b/c', '.env', 'secrets/k', 'x')])
  const host = pick('example.test', 'a.example.test', 'example.evil.test', 'a.b.example.test')
  const entry = fc.oneof(
    { weight: 5, arbitrary: pattern.map(each => `Bash(${each})`) },
    joinAll([pick('Read(', 'Edit('), glob, pick(')')]),
    pick('example.test', '*.example.test', 'example.*', 'a.*.test', '*').map(each => `WebFetch(domain:${each})`),
    pick(
      ...'Bash Edit Write Read WebFetch Web* * mcp__* mcp__db mcp__db__get_* mcp__db__drop mcp__db__v2 *__drop Skill(deploy) Skill(skill:deploy)'.split(
        ' ',
      ),
    ),
  )
  const call = fc.oneof(
    { weight: 5, arbitrary: line.map(each => [['Bash', each], each]) },
    path.map(each => [
      ['Read', each],
      ['read', { file_path: each }],
    ]),
    path.map(each => [['Write', each], writeCall(each)]),
    path.map(each => [['Bash', `rm -rf ${each}`], `rm -rf ${each}`]),
    host.map(each => [['WebFetch', each], fetchCall(each)]),
    pick('mcp__db__drop', 'mcp__db__get_a', 'mcp__db__v2__get', 'mcp__fs__write').map(each => [
      [each, ''],
      [each, { path: `${fixture.executionContext.workspace}/src/a.ts` }],
    ]),
    pick('deploy', 'web:deploy', 'lint').map(name => [
      ['Skill', name],
      ['skill', { name }],
    ]),
  )
  const entries = maxLength => fc.array(entry, { maxLength })
  const flag = pick(undefined, undefined, true, false)
  const settings = fc.record({
    permissions: fc.record({
      allow: entries(6).map(allow => [...allow, 'Bash(true)']),
      ask: entries(1),
      deny: entries(1),
      defaultMode: pick(undefined, undefined, 'default', 'plan', 'acceptEdits', 'auto', 'bypassPermissions'),
      blockReadsOutsideWorkingDirectories: flag,
      blockWritesOutsideWorkingDirectories: flag,
    }),
    sandbox: fc.record({ enabled: fc.boolean(), autoAllowBashIfSandboxed: fc.boolean() }, { requiredKeys: [] }),
  })
  const verdictCounts = { allow: 0, ask: 0, deny: 0 }
  await fc.assert(
    fc.property(
      settings,
      fc.array(settings, { maxLength: 2 }),
      fc.boolean(),
      fc.array(call, { minLength: 25, maxLength: 25 }),
      (userSettings, projectSettings, isTrusted, calls) => {
        const files = [createUserFile(userSettings), ...projectSettings.map(each => createProjectFile(each, isTrusted))]
        const { rules } = importFiles(files)
        const violations = calls.filter(([theirs, ours]) => {
          const verdict = getVerdict(rules, ours)
          verdictCounts[verdict]++
          return verdict === 'allow' && getClaudeVerdict(files, theirs, fixture.executionContext) !== 'allow'
        })
        expect(violations.map(([theirs]) => theirs)).toEqual([])
      },
    ),
    { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 3) },
  )
  expect(Math.min(...Object.values(verdictCounts))).toBeGreaterThan(100)
})

test('imported restrictions match at least the same calls', () => {
  const deny = [
    'Bash(*.env*)',
    'Bash(git *--no-verify*)',
    'Bash(*DROP TABLE*)',
    'Bash(* && *)',
    'Bash(> /dev/*)',
    'Read(secrets/**)',
    'Skill(deploy)',
    'Bash(time make *)',
    'Bash(sudo *)',
    'Web*',
    'Edit',
  ]
  expectPermissionVerdicts(
    { deny },
    {
      deny: [
        'cat .env',
        'git commit -m a --no-verify',
        'psql -c "DROP TABLE a"',
        'a && b',
        'time make a',
        'echo a > /dev/sda',
        'cat pkg/secrets/k',
        ['skill', { name: 'deploy' }],
        ['web_search', {}],
        ['apply_patch', {}],
      ],
      allow: ['ls; git status', 'echo use sudo here', ['skill', { name: 'lint' }]],
    },
  )
  expectPermissionVerdicts(
    { ask: ['Bash', 'mcp__db__drop'], allow: ['Bash(git *)', 'mcp__db'] },
    { ask: ['git push', ['mcp__db__drop', {}]], allow: [['mcp__db__get', {}]] },
  )
  expectPermissionVerdicts(
    { deny: ['Bash(git push', 7], allow: ['Bash(git *)', 'Edit(src/**)'] },
    { ask: ['git push'], allow: [writeCall('src/new')] },
  )
})

test('imported allow rules are no wider than the originals, and still match', () =>
  expectPermissionVerdicts(
    {
      allow: [
        'mcp__*',
        'Bash(find *)',
        'Bash(tee *)',
        'WebFetch(domain:example.*)',
        'Edit(src/**)',
        'Bash(npm test:*)',
      ],
    },
    {
      ask: [['mcp__db__drop', {}], 'find . -delete', 'tee ~/.bashrc', fetchCall('example.evil.test'), 'rm -rf src/x'],
      allow: ['find . -name a', 'tee new', fetchCall('example.org'), writeCall('src/new'), 'npm test -- a'],
    },
  ))

test('the sandbox and mode are imported, and the summary lists the rest, restrictions first', () => {
  const imported = convertSettings({
    permissions: { defaultMode: 'acceptEdits', allow: ['Bash(API_KEY=hunter2 make)', 'Write(src/**)', 'NotebookEdit'] },
    sandbox: {
      enabled: true,
      autoAllowBashIfSandboxed: true,
      excludedCommands: ['docker'],
      filesystem: { denyRead: ['~/keys'], allowRead: ['~/keys/public'], denyWrite: ['./dist'] },
      network: { allowedDomains: ['*.npm.test'], deniedDomains: ['paste.test'] },
    },
    hooks: { PreToolUse: [] },
  })
  const summary = imported.summary

  expect(detectStart(imported.rules)).toBe('auto')
  const expected = {
    deny: ['cat ~/keys/a', writeCall('dist/a'), 'curl paste.test'],
    allow: ['cat ~/keys/public/a'],
    ask: [fetchCall('a.npm.test')],
  }
  expect(fixture.findVerdictMismatches(imported.rules, expected)).toEqual([])
  expect(summary.map(({ key }) => key.split('.').at(-1))).toEqual([
    'converted',
    'unenforced',
    'secret',
    'idle',
    'foreign',
    'start',
    'added',
    'added',
  ])
  expect(JSON.stringify([summary, imported.rules])).not.toContain('hunter2')
})

const PRIVATE_KEY = 'cat ~/.ssh/id_ed25519'
const readCall = file_path => ['read', { file_path }]
const createModeSettings = defaultMode => ({ permissions: { defaultMode } })

test('an enabled sandbox hides credentials, and auto-approves only with autoAllowBashIfSandboxed', () => {
  const ask = [PRIVATE_KEY, 'cat ~/.okta/a', 'rm -rf src']
  expectVerdicts(convertSettings({ sandbox: { enabled: true } }), { ask: [...ask, 'npm test'], allow: ['ls'] })
  expectVerdicts(convertSettings({ sandbox: { enabled: true, autoAllowBashIfSandboxed: true } }), {
    ask,
    allow: ['npm test'],
  })
})

test('the summary names every rule that no entry accounts for', () => {
  const { rules, summary } = convertSettings({ sandbox: { enabled: true }, ...createModeSettings('acceptEdits') })
  const named = summary.flatMap(({ key, params }) => (key === 'import.added' ? params.rules.split(', ') : []))
  expect(named.toSorted()).toEqual(
    Object.values(rules)
      .flat()
      .map(entry => entry.rule ?? entry)
      .toSorted(),
  )
  expect(summary).toContainEqual({ key: 'import.start', params: { start: 'edits' } })
})

test('a project cannot set an automatic mode, and an untrusted one only restricts', () => {
  for (const mode of ['auto', 'bypassPermissions'])
    expectVerdicts(convertSettings(createModeSettings(mode)), { ask: ['npm test', writeCall('a')] })
  const settings = {
    permissions: { defaultMode: 'acceptEdits', allow: ['Bash'], deny: ['Bash(make)'] },
    sandbox: { enabled: true, autoAllowBashIfSandboxed: true, network: { allowedDomains: ['a.test'] } },
  }
  const imported = importFiles([createProjectFile(settings, false)])
  expect(imported.rules.allow).toBeUndefined()
  expectVerdicts(imported, { ask: ['npm test'], deny: ['make'] })
})

test('files merge before conversion', () => {
  const auto = createUserFile({ permissions: { defaultMode: 'auto', allow: ['Bash(make *)'] } })
  expectVerdicts(importFiles([auto]), { allow: ['npm test', writeCall('a')] })
  for (const isTrusted of [true, false])
    expectVerdicts(importFiles([auto, createProjectFile(createModeSettings('plan'), isTrusted)]), {
      ask: ['npm test', writeCall('a')],
      allow: ['ls', 'make a', readCall('README')],
    })
  expectVerdicts(importFiles([auto, createProjectFile({ permissions: { disableAutoMode: 'disable' } })]), {
    ask: ['npm test'],
  })
  const sandboxed = createUserFile({ sandbox: { enabled: true, autoAllowBashIfSandboxed: true } })
  expectVerdicts(importFiles([sandboxed, createProjectFile({ sandbox: { enabled: false } })]), { ask: ['npm test'] })
  const disabled = createUserFile({ sandbox: { enabled: false, filesystem: { denyRead: ['~/keys'] } } })
  expectVerdicts(importFiles([disabled, createProjectFile({ sandbox: { enabled: true } })]), { deny: ['cat ~/keys/a'] })
})

test('allowRead lifts only a denyRead that contains it', () => {
  const createSettings = filesystem => ({ sandbox: { filesystem } })
  const denied = createUserFile(createSettings({ denyRead: [fixture.stage.root] }))
  const reopened = createSettings({ allowRead: ['.', '~/keys'] })
  expectVerdicts(importFiles([denied, createProjectFile(reopened)]), { allow: ['cat src/a'], deny: ['cat ~/keys/a'] })
  expectVerdicts(importFiles([denied, createProjectFile(reopened, false)]), { deny: ['cat src/a'] })
  expectVerdicts(convertSettings(createSettings({ denyRead: ['~/'], allowRead: ['/'] })), { deny: ['cat ~/a'] })
})

test('credential files, filesystem.ask and the working directory blocks are converted', () => {
  const sandbox = {
    credentials: {
      files: [
        { path: '~/.pgpass', mode: 'deny' },
        { path: '~/token', mode: 'mask' },
      ],
    },
    filesystem: { ask: ['~/notes', { path: '~/reports', access: 'write' }] },
  }
  expectVerdicts(convertSettings({ sandbox }), {
    deny: ['cat ~/.pgpass', 'cat ~/token'],
    ask: ['cat ~/notes/a', 'touch ~/notes/a', 'touch ~/reports/a'],
    allow: ['cat ~/reports/a'],
  })
  expectPermissionVerdicts(
    { blockReadsOutsideWorkingDirectories: true, blockWritesOutsideWorkingDirectories: true },
    {
      deny: [readCall('/etc/hosts'), readCall('../a'), writeCall('../a')],
      ask: ['cat ~/a'],
      allow: [readCall('src/a'), ['grep', { pattern: 'a' }], writeCall('a'), 'cat src/a', 'npm test'],
    },
  )
})

test('restrictions on skills, servers and parameters match their calls', () =>
  expectPermissionVerdicts(
    { deny: ['Skill(skill:deploy)', 'mcp__reports__v2', 'Agent(isolation:worktree)'] },
    {
      deny: [
        ['skill', { name: 'deploy' }],
        ['skill', { name: 'web:deploy' }],
        ['mcp__reports__v2__get', {}],
      ],
      ask: [['subagent', {}]],
      allow: [
        ['skill', { name: 'lint' }],
        ['mcp__reports__get', {}],
      ],
    },
  ))

test('canonical_matching denies each Unicode normalization form', () => {
  const imported = convertCodexRules(
    'a.rules',
    String.raw`prefix_rule(["touch", "a\u0301"], "forbidden", canonical_matching=True)`,
  )
  expectVerdicts(imported, { deny: ['touch a\u0301', 'touch \u00e1'], allow: ['ls'] })
})

test("Codex's config.toml is converted, with profile inheritance and merged layers", () => {
  const config = createUserFile(`default_permissions = "dev"
web_search = "disabled"
[permissions.base]
extends = ":workspace"
filesystem = { "~/keys" = "deny", "~/keys/public" = "read", ":workspace_roots" = { "**/*.secret" = "none", sub = "read" } }
[permissions.dev]
extends = "base"
network.domains = { "**.bad.test" = "deny" }
[mcp_servers.db]
disabled_tools = ["drop"]
default_tools_approval_mode = "approve"
tools.put.approval_mode = "prompt"
[mcp_servers.fs]
enabled_tools = ["get"]`)
  const deny = ['cat ~/keys/a', 'cat src/a.secret', fetchCall('bad.test'), fetchCall('a.bad.test')]
  expectVerdicts(importCodex(config), {
    deny: [...deny, ['web_search', {}], ['mcp__db__drop', {}], ['mcp__fs__put', {}]],
    ask: [writeCall('sub/c'), ['mcp__db__put', {}], ['mcp__fs__get', {}]],
    allow: ['npm test', 'cat ~/keys/public/a', ['mcp__db__get', {}]],
  })
  expectVerdicts(importCodex(config, createProjectFile('default_permissions = ":read-only"')), {
    deny,
    ask: ['npm test'],
  })
  expect(importCodex(createProjectFile('sandbox_mode = "danger-full-access"', false)).rules.allow).toBeUndefined()
  expectVerdicts(importCodex(createUserFile(config.settings.replace('"dev"', '"typo"'))), { deny, ask: ['npm test'] })
  expect(() => importCodex(createUserFile('a = 1\nb ='))).toThrow(/file:2: this is not valid TOML/)
})

test("a project's allows are imported once Claude Code, Codex or the guard trusts it", async () => {
  const environment = await useEnvironment('version: 1\n')
  const { root, workspace } = environment.stage
  saveFile(environment.inside('.claude/settings.json'), JSON.stringify({ permissions: { allow: ['Bash(make)'] } }))
  saveFile(environment.inside('.codex/config.toml'), 'mcp_servers.db.tools.get.approval_mode = "approve"')
  const listAllows = async () =>
    (await environment.cli(['import', '--json'], { cwd: workspace })).json.rules.allow?.map(({ rule }) => rule)

  expect(await listAllows()).toBeUndefined()
  saveFile(join(root, '.codex/config.toml'), `[projects.'${workspace}']\ntrust_level = "trusted"`)
  expect(await listAllows()).toEqual(['mcp__db__get'])
  saveFile(environment.inside('.dsh/guard.yaml'), 'allow: [bash(ls)]')
  await environment.cli(['trust'], { cwd: workspace })
  expect(await listAllows()).toEqual(['bash(make)', 'mcp__db__get'])
})

test("Codex's rules are imported, and an unparsable one makes every command ask", () => {
  const text = `# prefix_rule(["no"])
prefix_rule(pattern = ["git", ["log", "a b"]])
prefix_rule(\n  ['rm'], "forbidden", [], [], "Use trash.",\n)
network_rule(host="api.example.test", protocol="https", decision="allow")
network_rule("bad.test", "http", "deny")\n`
  expect(convertCodexRules('a.rules', text).rules).toEqual({
    allow: [
      'bash(git log *)',
      "bash(git 'a b' *)",
      { rule: 'url(api.example.test:443)', except: ['web_fetch', 'mcp__*'] },
    ],
    ask: ['bash'],
    deny: [{ rule: 'bash(rm *)', note: 'Use trash.' }, 'url(bad.test)'],
  })
  const { rules } = convertCodexRules('a.rules', `${text}prefix_rule(pattern = LIST, decision = "prompt")`)
  expect(fixture.findVerdictMismatches(rules, { ask: ['git log'], deny: ['rm a'] })).toEqual([])
})

test("import finds the default files, and scopes a project's rules to it and its worktrees", async () => {
  const environment = await useEnvironment('ask: [bash]\nallow: [bash(ls)]\n')
  const { root, workspace, outsideDirectory } = environment.stage
  const allow = Array.from({ length: 60 }, (_, index) => `Bash(tool${index} *)`)
  saveFile(join(root, '.claude/settings.json'), JSON.stringify({ permissions: { allow } }))
  saveFile(join(root, '.claude.json'), JSON.stringify({ projects: { [workspace]: { hasTrustDialogAccepted: true } } }))
  saveFile(join(root, '.codex/rules/default.rules'), 'prefix_rule(["whoami"])')
  saveFile(
    environment.inside('.claude/settings.local.json'),
    JSON.stringify({ permissions: { allow: ['Bash(pwd)'], deny: ['Bash(ls)', 'Bash(*.env*)'] } }),
  )
  for (const args of [['init'], ['commit', '--allow-empty', '-m', 'a'], ['worktree', 'add', join(root, 'tree')]])
    runTestGit(workspace, ...args)
  saveFile(join(outsideDirectory, '.git'), readFileSync(join(root, 'tree/.git'), 'utf8'))

  const { status, stderr } = await environment.cli(['import', '--write'], { cwd: workspace })

  expect([status, stderr.match(/\d+ of \d+ converted/g)]).toEqual([
    0,
    ['60 of 60', '3 of 3', '1 of 1'].map(each => `${each} converted`),
  ])
  expect(Math.max(...environment.policy.split('\n').map(line => line.length))).toBeLessThan(120)
  const getVerdicts = cwd =>
    Promise.all(
      ['pwd', 'ls', 'whoami'].map(
        async line => (await environment.cli(['test', line, '--json'], { cwd })).json[0].verdict,
      ),
    )
  for (const directory of [workspace, join(root, 'tree')])
    expect(await getVerdicts(directory)).toEqual(['allow', 'deny', 'allow'])
  expect(await getVerdicts(outsideDirectory)).toEqual(['ask', 'allow', 'allow'])
  const { results } = await environment.finish(environment.scriptModel(bashCall('pwd'), bashCall('cat .env')))
  expect(results).toEqual([expect.stringContaining(workspace), expect.stringContaining('refuses these arguments')])

  environment.setPolicy('version: 1')
  await environment.tui().waitFor('dsh-guard-tui import')
})
