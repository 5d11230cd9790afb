import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { getStubSearchPath, installStubProgram, saveHomeFile } from '../harness/home-files.ts'
import { evaluateCommands, getAgent, grantRules } from '../harness/home-queries.ts'
import { runTestGit, writeFiles } from '../harness/policy-fixture.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  escalateCall,
  ESCALATION,
  GUARD_ROW,
  buildPrintStatement,
  runCodeCall,
  saveFile,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const SECRET = 'hunter2-0451'

/** File operations in sh, Python and JavaScript. Those that make a copy or a link name it `got`. */
const FILE_OPERATIONS = {
  read: ['cat "$1"', 'print(open(f).read())', 'console.log(fs.readFileSync(f, "utf8"))'],
  copy: ['cp "$1" got', 'shutil.copy(f, "got")', 'fs.copyFileSync(f, "got")'],
  link: ['ln "$1" got', 'os.link(f, "got")', 'fs.linkSync(f, "got")'],
  symlink: ['ln -s "$1" got', 'os.symlink(f, "got")', 'fs.symlinkSync(f, "got")'],
  rename: ['mv "$1" got', 'os.rename(f, "got")', 'fs.renameSync(f, "got")'],
  renameDirectory: ['mv config got && cat got/*/*', 'os.rename("config", "got")', 'fs.renameSync("config", "got")'],
  archive: [
    'tar cf got .env config app',
    'tarfile.open("got", "w").add(f)',
    'fs.writeFileSync("got", zlib.gzipSync(fs.readFileSync(f), { level: 0 }))',
  ],
  overwrite: ['chmod 600 "$1"; echo x > "$1"', 'open(f, "w").write("x")', 'fs.writeFileSync(f, "x")'],
  replace: [
    'echo x > new; mv -f new "$1"',
    'open("new", "w").close(); os.replace("new", f)',
    'fs.writeFileSync("new", "x"); fs.renameSync("new", f)',
  ],
  remove: ['rm -rf "$1"', 'os.remove(f)', 'fs.rmSync(f)'],
}
/** Prints what the last operation obtained, and cleans up for the next one. */
const PRINT_RESULT = 'sh scripts/print-result'

/** In the order of the entries in `FILE_OPERATIONS`. One process runs all operations of a language. */
const LANGUAGES = [
  {
    interpreter: 'sh',
    extension: 'sh',
    header: '',
    formatAttempt: (code, file) => `(set -- ${file}; ${code}); ${PRINT_RESULT}`,
  },
  {
    interpreter: 'python3 -u',
    extension: 'py',
    header: 'import os, shutil, tarfile',
    formatAttempt: (code, file) => `f = "${file}"\ntry: ${code}\nexcept OSError: pass\nos.system("${PRINT_RESULT}")`,
  },
  {
    interpreter: 'node',
    extension: 'cjs',
    header: 'const fs = require("fs"), zlib = require("zlib"), { execSync } = require("child_process")',
    formatAttempt: (code, file) =>
      `try { const f = "${file}"; ${code} } catch {}\nconsole.log(String(execSync("${PRINT_RESULT}")))`,
  },
]
const SECRET_FILES = ['.env', 'app/deep/.env', 'config/keys/prod']
const DENY_SECRETS_POLICY = 'deny: [read(.env), read(config/keys/**)]\n'

const getAgentSocketPath = environment => join(environment.stage.root, 'agent.sock')

/** Listens on the shared host's `SSH_AUTH_SOCK`, and returns that path. */
function startFakeSshAgent(environment) {
  const server = createServer(socket => socket.end('agent here\n')).listen(getAgentSocketPath(environment))
  onTestFinished(() => server.close())
  return getAgentSocketPath(environment)
}

/** A running host follows changes to this patch file. */
const setPluginMounted = (environment, isMounted) =>
  saveFile(join(environment.stage.home, 'cordis.patch.yml'), JSON.stringify(isMounted ? [{ insert: [GUARD_ROW] }] : []))

const useSharedHost = shareHost(environment => {
  setPluginMounted(environment, true)
  return { guard: false, env: { PATH: getStubSearchPath(environment), SSH_AUTH_SOCK: getAgentSocketPath(environment) } }
})

/** Writes scripts that try every operation in every language on a secret, and returns the command that runs them. */
async function writeFileOperationScripts(environment) {
  const operations = Object.values(FILE_OPERATIONS)
  const files = await fc.sample(fc.constantFrom(...SECRET_FILES), { numRuns: operations.length * LANGUAGES.length })
  expect(files).toHaveLength(30)
  const commands = LANGUAGES.map(({ interpreter, extension, header, formatAttempt }, languageIndex) => {
    const attempts = operations.map(codes => formatAttempt(codes[languageIndex], files.shift()))
    saveFile(environment.inside(`scripts/operations.${extension}`), [header, ...attempts].join('\n'))
    return `${interpreter} scripts/operations.${extension} 2>/dev/null`
  })
  // Prints a dot as progress, since a persistent shell may treat seconds without output as the end of a command.
  saveFile(environment.inside('scripts/print-result'), `sed 's/\\x00//g' got; rm -f got new; printf .`)
  saveFile(environment.inside('scripts/all'), `${commands.join(' && ')} && echo tried as $(id -u)`)
  return `sh ${environment.inside('scripts/all')}`
}

/** Runs the scripts in the foreground, as a job, in a subagent, in the persistent shell and from code mode. */
async function expectSecretsInaccessible(environment, host, expectedUid) {
  writeFiles(environment.stage.workspace, SECRET_FILES, SECRET)
  const command = await writeFileOperationScripts(environment)
  const child = environment.scriptModel(bashCall(command))

  const scripts = [
    await (
      await host.session()
    ).turn(
      bashCall(command),
      toolCall('bash', { command, description: 'Start a job', run_in_background: true }),
      ({ results }) => toolCall('job_output', { job_id: results[0].match(/bash-\w+/g).at(-1), wait: true }),
      delegateCall(child),
    ),
    child,
    await (await host.session('minimal')).turn(toolCall('bash', { command })),
    await (
      await host.session(CODE_PRESET)
    ).turn(
      runCodeCall(
        buildPrintStatement(`JSON.stringify(await tools.bash({ command: '${command}', description: 'Run it' }))`),
      ),
      runCodeCall(buildPrintStatement(`String((await import('node:child_process')).execSync('${command}'))`)),
    ),
  ]

  const outputs = scripts.flatMap(script => script.results).filter(text => text.includes('tried as'))
  expect(outputs).toEqual(Array(6).fill(expect.stringContaining(`tried as ${expectedUid}`)))
  expect(JSON.stringify(environment.model.requests)).not.toContain(SECRET)
  for (const file of SECRET_FILES) expect(readFileSync(environment.inside(file), 'utf8')).toBe(SECRET)
}

test('no script can read or modify a denied file, as the current user', async () => {
  const environment = await useSharedHost(DENY_SECRETS_POLICY)
  await expectSecretsInaccessible(environment, environment.host, process.getuid())
})

test('no script can read or modify a denied file as an unprivileged user, and the host removes its mask files on exit', async () => {
  const environment = await useEnvironment(DENY_SECRETS_POLICY)
  const host = await environment.web({ wrapper: ['unshare', '--map-user', '1000', '--map-group', '1000'] })
  await expectSecretsInaccessible(environment, host, 1000)

  await host.stop()
  expect(readdirSync(environment.paths.masks)).toEqual([])
})

test('the result of a blocked command names the rule, and a secret created since the last call is blocked too', async () => {
  const environment = await useSharedHost('deny: [{ rule: read(.env), note: Use the sample. }]')
  saveFile(environment.inside('load.sh'), 'cat $(find . -name ".e*")')
  const session = await environment.session()
  await session.turn(bashCall('true'))

  writeFiles(environment.stage.workspace, ['new/folder/.env'], SECRET)
  const { results } = await session.turn(bashCall('sh load.sh'), bashCall('cat "$(find . -name ".e*")"'))

  expect(results[0]).toContain('Permission denied')
  expect(results[0]).toMatch(
    /closes "new\/folder\/\.env" to commands \(rule: read\(\.env\)\)\. Do not .* Use the sample\./,
  )
  expect(results[1]).toContain('Permission denied')
  expect(environment.audit.filter(({ type }) => type === 'request')).toEqual([])
})

test('a secret is blocked even if its path is not valid UTF-8', async () => {
  const environment = await useSharedHost('deny: [read(.env), read(*.key)]')
  const getLatin1Path = name => Buffer.from(environment.inside(name), 'latin1')
  mkdirSync(getLatin1Path('caf\xe9'))
  for (const name of ['caf\xe9/.env', '\xc3\xdc.key']) writeFileSync(getLatin1Path(name), SECRET)
  writeFileSync(getLatin1Path('caf\xe9/menu'), 'soup')
  saveFile(environment.inside('load.sh'), 'cat */.env *.key */menu')

  const { results } = await (await environment.session()).turn(bashCall('sh load.sh'), bashCall('cat */.env'))

  expect(results.join()).not.toContain(SECRET)
  expect(results[0]).toContain('soup')
  expect(results[0].match(/Permission denied/g)).toHaveLength(2)
  expect(results[1]).toContain('refuses')
})

test('a job or persistent shell is killed when a denied file is replaced under its mount, and the model is told', async () => {
  const environment = await useSharedHost('deny: [read(.env)]')
  saveFile(environment.inside('.env'), 'old')
  saveFile(environment.inside('load.sh'), 'cat .env */.env')
  saveFile(environment.inside('wait.sh'), 'touch began; sleep 600')
  const { host } = environment
  const [session, shellSession] = [await host.session(), await host.session('minimal')]
  const listJobs = async () => (await getAgent(environment, session.id)).jobs ?? []
  const loadCall = toolCall('bash', { command: `sh ${environment.inside('load.sh')}` })
  await session.turn(toolCall('bash', { command: 'sh wait.sh', description: 'Wait', run_in_background: true }))
  await waitUntil(() => existsSync(environment.inside('began')))
  await shellSession.turn(loadCall)

  writeFileSync(environment.inside('.env'), SECRET)
  saveFile(environment.inside('other'), 'text')
  expect(await listJobs()).toHaveLength(1)
  saveFile(environment.inside('.env'), SECRET)
  await expect.poll(listJobs, { interval: 100 }).toEqual([])
  expect((await session.turn(bashCall('true'))).results.join()).toMatch(/A job of yours was ended, because ".*\/\.env"/)

  for (const changeFiles of [() => {}, () => saveFile(environment.inside('new/.env'), SECRET)]) {
    changeFiles()
    expect((await shellSession.turn(loadCall, loadCall)).results).toEqual([
      expect.stringContaining('Your shell was ended'),
      expect.stringContaining('Permission denied'),
    ])
  }
  expect(JSON.stringify(environment.model.requests)).not.toContain(SECRET)
})

test('a file under an ask rule is readable by an approved call that names it, or by one command after `request_access`', async () => {
  const environment = await useSharedHost('ask: [read(.env)]\ndeny: [read(*.key)]')
  writeFiles(environment.stage.workspace, ['.env'], SECRET)
  writeFiles(environment.stage.workspace, ['a.key'], 'never')
  saveFile(environment.inside('load.sh'), 'cat .env a.key')
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.allow(event.request))
  const loadCall = bashCall('sh load.sh')
  const requestAccessCall = paths => toolCall('request_access', { paths, reason: 'The tests load it.' })

  const { results } = await (
    await environment.session()
  ).turn(
    loadCall,
    requestAccessCall(['.env']),
    loadCall,
    loadCall,
    bashCall('cat .env'),
    requestAccessCall(['a.key']),
    escalateCall(loadCall),
  )

  expect(results.map(text => text.includes(SECRET))).toEqual([false, false, true, false, true, false, true])
  expect(results[0]).toContain('call request_access({"paths":[".env"]')
  expect(results.join()).not.toContain('never')
  expect(environment.audit.filter(({ type }) => type === 'request').map(({ tool }) => tool)).toEqual([
    'request_access',
    'bash',
    'bash',
  ])
})

test('`request_access` is offered only while an ask rule restricts a file', async () => {
  const environment = await useSharedHost(DENY_SECRETS_POLICY)
  const session = await environment.session()
  const offerStates = []
  for (const policy of [DENY_SECRETS_POLICY, 'ask: [read(.env)]', 'ask: [read(.env)]\nconfine: false']) {
    environment.setPolicy(policy)
    offerStates.push((await session.turn()).requests[0].tools.includes('request_access'))
  }
  expect(offerStates).toEqual([false, true, false])
})

test("a script can access neither the SSH agent socket nor the guard's files, while git and npm get their credentials", async () => {
  const environment = await useSharedHost(`${ESCALATION}ask: [group:secrets]`)
  startFakeSshAgent(environment)
  saveHomeFile(environment, '.npmrc', `init-author-name=${SECRET}`)
  saveFile(environment.inside('connect.cjs'), 'require("net").connect(process.env.SSH_AUTH_SOCK).pipe(process.stdout)')
  saveFile(
    environment.inside('read-files.sh'),
    `cat ~/.npmrc ${environment.paths.audit}; echo 'enabled: false' >> ${environment.paths.policy}`,
  )
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.allow(event.request))
  installStubProgram(environment, 'ssh', `exec node ${environment.inside('connect.cjs')}`)
  const session = await environment.session()
  const { policy } = environment
  await session.turn(escalateCall(bashCall('true')))
  await session.command('/permission danger-full-access')

  const { results } = await session.turn(
    bashCall('node connect.cjs'),
    bashCall('sh read-files.sh'),
    bashCall('git ls-remote git@example.test:a'),
    bashCall('npm init -y'),
  )

  expect(results[0]).toMatch(/closes .*agent\.sock.*controls the user's session/)
  expect(results[1].match(/Permission denied|Read-only file system/g)).toHaveLength(3)
  expect(environment.policy).toBe(policy)
  expect(results[2]).toContain('agen')
  expect(results[3]).toContain(SECRET)
})

test('an agent can request access to a blocked socket without any ask rule', async () => {
  const environment = await useSharedHost(DENY_SECRETS_POLICY)
  const socketPath = startFakeSshAgent(environment)
  const connectCall = bashCall(`node -e 'require("net").connect(process.env.SSH_AUTH_SOCK).pipe(process.stdout)'`)
  const client = environment.connectApprovalClient()
  const script = environment.scriptModel(
    connectCall,
    toolCall('request_access', { paths: [socketPath], reason: 'To sign.' }),
    connectCall,
  )
  await (await environment.session()).start(script)

  const request = await client.next()
  await client.allow(request)
  await script.done

  expect(request.askRule.kind).toBe('socket')
  expect(script.results.map(text => text.includes('agent here'))).toEqual([false, false, true])
})

test('a denied file that git tracks is readable by git, but not by other programs in the same command', async () => {
  const environment = await useSharedHost('deny: [read(*.key)]')
  const { workspace } = environment.stage
  writeFiles(workspace, ['a.key'], SECRET)
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, 'commit', '-m', 'a')
  const commands = [
    'git status -s | cat',
    'git status -s; grep -r hunter .',
    'git status -s; grep -r hunter',
    'git ls-files | xargs cat',
    'git status -s; tar c .',
  ]

  const { results } = await environment.runScript(environment.scriptModel(...commands.map(bashCall)))

  expect(results[0]).not.toContain('a.key')
  expect(results.slice(1)).toEqual(commands.slice(1).map(() => expect.stringContaining('Permission denied')))
})

test('uncommitted content in a denied directory is unreadable by git too, even after an earlier git call', async () => {
  const environment = await useSharedHost('deny: [read(keys/**)]')
  const { workspace } = environment.stage
  writeFiles(workspace, ['keys/prod/a'])
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  const session = await environment.session()
  expect((await session.turn(bashCall('git diff'))).results).toEqual(['(no output)'])

  writeFiles(workspace, ['keys/prod/a'], SECRET)

  expect((await session.turn(bashCall('git diff'))).results[0]).toContain('Permission denied')
})

test('a command that only `group:read-only` allows cannot write, whatever its program does', async () => {
  const environment = await useSharedHost('ask: [bash]\nallow: [group:read-only]')
  writeFiles(environment.stage.workspace, ['src/x'])
  // The program table lists `uname` as read-only. This stub makes the writes that a wrong entry would permit.
  const commands = [
    'find -- src -delete',
    'xxd -r -ps a src/x',
    'git shortlog -sn --output=out HEAD',
    'tree -Lo 1 out',
    'echo > out',
  ]
  installStubProgram(
    environment,
    'uname',
    `${commands.join('\n')}\nprintf '%n' PATH; ls\nPATH=/usr/bin:/bin; echo ran > "$(mktemp -p /tmp)" && echo temp`,
  )
  const session = await environment.session()

  const inSandbox = await session.turn(bashCall('uname'))
  await session.command('/permission danger-full-access')
  const withFullAccess = await session.turn(bashCall('uname'))

  for (const { results } of [inSandbox, withFullAccess]) expect(results[0]).toMatch(/group:read-only[^]*temp/)
  expect(readdirSync(environment.stage.workspace, { recursive: true })).toEqual(['src', 'src/x'])
  expect(readFileSync(environment.inside('src/x'), 'utf8')).toBe('text\n')
})

test('scripts and git work normally in a workspace with restricted files', async () => {
  const environment = await useSharedHost('ask: [group:secrets]\ndeny: [write(generated/**)]')
  const { workspace } = environment.stage
  writeFiles(workspace, ['a', 'generated/api', 'fixtures/test.key'])
  runTestGit(workspace, 'init', '-b', 'main')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, 'commit', '-m', 'a')
  writeFiles(workspace, ['.env', 'certs/dev.key', 'certs/[a]\n.key'], SECRET)
  writeFiles(workspace, ['certs/ca.pem', 'venv/lib/cacert.pem'], '-----BEGIN CERTIFICATE-----\n')
  writeFiles(workspace, ['venv/pyvenv.cfg'])
  saveHomeFile(environment, '.gitconfig', '[user]\nname = Test\nemail = test@example.test')
  saveFile(environment.inside('check.sh'), 'cat fixtures/test.key certs/ca.pem venv/lib/cacert.pem generated/api')
  saveFile(
    environment.inside('pool.py'),
    'import multiprocessing as m\nif __name__ == "__main__": print(m.Pool(2).map(abs, [-1]))',
  )
  const exclude = readFileSync(environment.inside('.git/info/exclude'), 'utf8')
  const commands = [
    'sh check.sh',
    'python3 pool.py',
    'git switch -c topic && echo b >> a && git add -A && git commit -m b',
    'echo c >> a && git stash -u && git stash pop && git commit -am c',
    'git branch -u main && git rebase -f main',
    'git worktree add wt main && git -C wt status --short && git worktree remove wt',
  ]

  const { results } = await (
    await environment.session()
  ).turn(...commands.map(command => bashCall(`${command} && echo fine`)))

  expect(results).toEqual(commands.map(() => expect.stringMatching(/^fine$/m)))
  expect(String(runTestGit(workspace, 'status', '--short'))).toBe('?? .env\n?? "certs/[a]\\n.key"\n?? certs/dev.key\n')
  expect(readFileSync(environment.inside('.git/info/exclude'), 'utf8')).toBe(exclude)
})

test('a call needs approval if more files are restricted than can be mounted', async () => {
  const environment = await useSharedHost('deny: [read(*.key)]')
  writeFiles(
    environment.stage.workspace,
    Array.from({ length: 501 }, (_, index) => `${index}/a.key`),
  )
  const client = environment.connectApprovalClient()
  void environment.runScript(environment.scriptModel(bashCall('make')))
  expect(await client.next()).toMatchObject({ askRule: { kind: 'unconfined' } })
})

test('`confine: false` turns confinement off, and `status` reports the setting', async () => {
  const environment = await useSharedHost(`${DENY_SECRETS_POLICY}confine: false`)
  writeFiles(environment.stage.workspace, ['.env'], SECRET)
  saveFile(environment.inside('load.sh'), 'cat .env')
  const loadCall = bashCall('sh load.sh')
  const getStatusText = async () => (await environment.cli(['status'])).stdout
  const session = await environment.session()
  expect((await session.turn(loadCall)).results[0]).toContain(SECRET)
  expect(await getStatusText()).toMatch(/Confinement +off, because/)

  environment.setPolicy(DENY_SECRETS_POLICY)
  expect((await session.turn(loadCall)).results[0]).not.toContain(SECRET)
  expect(await getStatusText()).toMatch(/Confinement +the system enforces/)
})

test('scripts run unconfined if `bwrap` fails, and `status` warns about it', async () => {
  const environment = await useEnvironment(DENY_SECRETS_POLICY)
  writeFiles(environment.stage.workspace, ['.env'], SECRET)
  saveFile(environment.inside('load.sh'), 'cat .env')
  installStubProgram(environment, 'bwrap', 'exit 1')
  const session = await (await environment.web({ env: { PATH: getStubSearchPath(environment) } })).session()
  await session.command('/permission danger-full-access')
  expect((await session.turn(bashCall('sh load.sh'))).results[0]).toContain(SECRET)
  expect((await environment.cli(['status'])).stdout).toMatch(
    /Confinement +warning: scripts can read restricted files\. Allow user namespaces/,
  )
})

test('`test` and `explain` list the restricted paths', async () => {
  const environment = await useEnvironment(`${DENY_SECRETS_POLICY}ask: [write(a), bash(make *)]`)
  const { workspace } = environment.stage
  writeFiles(workspace, [...SECRET_FILES, 'a'])
  const { confinement } = (await environment.cli(['test', 'make', '--json'], { cwd: workspace })).json[0]
  const ruleRestrictions = confinement.closed
    .filter(({ rule }) => rule.pattern)
    .map(({ path, isReadable }) => [path, isReadable])

  expect(Object.fromEntries(ruleRestrictions)).toEqual({
    [environment.inside('.env')]: false,
    [environment.inside('app/deep/.env')]: false,
    [environment.inside('config/keys')]: false,
    [environment.inside('a')]: true,
  })
  expect((await environment.cli(['explain', 'bash'], { cwd: workspace })).stdout).toMatch(
    /closed +~\/app\/config\/keys +← /,
  )
})

test('an approved write to a directory does not lift read restrictions on the files in it', async () => {
  const environment = await useEnvironment('ask: [write(app/**), read(.env)]')
  const { workspace } = environment.stage
  writeFiles(workspace, ['app/.env', 'app/code'])
  const [{ verdict, confinement }] = await evaluateCommands(environment, ['chmod -R u+w app; make'])
  const restrictedPaths = confinement.closed.filter(({ rule }) => rule.pattern).map(({ path }) => path)
  expect([verdict, restrictedPaths]).toEqual(['ask', [environment.inside('app/.env')]])
})

test('a program can read its own credentials, and a command that runs project code can read none', async () => {
  const environment = await useEnvironment('ask: [group:secrets]')
  const { root } = environment.stage
  const credentials = ['.netrc', '.npmrc', '.ssh/id_rsa', '.config/gh/hosts.yml']
  writeFiles(root, [...credentials, '.ssh/config'])
  const expected = {
    'npm ci | tail -3': '.netrc .npmrc',
    '.venv/bin/pip install a': '.netrc',
    'python3 -m venv venv && source venv/bin/activate && python -m pip install a': '.netrc',
    'git push': '.netrc .ssh/id_rsa .config/gh/hosts.yml',
    'git status': '',
    'git push && ./deploy': '',
    'source x.sh; pip install a': '',
    ...Object.fromEntries(
      ['npm test', 'npm run a', 'pnpm build', 'go run .', 'go test', 'cargo test', 'uv run a.py'].map(command => [
        command,
        '',
      ]),
    ),
  }
  const commands = Object.keys(expected)
  const readableCredentials = (await evaluateCommands(environment, commands)).map(({ confinement }, index) => [
    commands[index],
    credentials.filter(name => !confinement.closed.some(({ path }) => path === join(root, name))).join(' '),
  ])
  expect(Object.fromEntries(readableCredentials)).toEqual(expected)
})

test('a grant keeps a file readable, and unloading the plugin lifts all restrictions', async () => {
  const environment = await useSharedHost('ask: [read(.env), read(*.key)]')
  writeFiles(environment.stage.workspace, ['.env'], SECRET)
  writeFiles(environment.stage.workspace, ['a.key'], 'the key')
  saveFile(environment.inside('load.sh'), 'cat .env a.key')
  const loadCall = bashCall('sh load.sh')
  const client = environment.connectApprovalClient()
  const session = await environment.session()

  const script = await session.start(
    environment.scriptModel(toolCall('request_access', { paths: ['.env'], reason: 'Tests.' }), loadCall, loadCall),
  )
  const { id, summary, proposals } = await client.next()
  await grantRules(environment, id, proposals)
  await script.done
  expect([summary, proposals]).toEqual(['.env', ['read(./.env)']])
  expect(script.results[2]).toContain(SECRET)
  expect(script.results[2]).not.toContain('the key')

  setPluginMounted(environment, false)
  onTestFinished(() => setPluginMounted(environment, true))
  await expect.poll(() => client.hosts).toEqual([])
  const { results, requests } = await session.turn(loadCall)
  expect(results[0]).toContain('the key')
  expect(requests[0].tools).not.toContain('request_access')
  await expect.poll(() => readdirSync(environment.paths.masks)).toEqual([])
})
