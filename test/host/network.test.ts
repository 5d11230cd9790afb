import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer as createSecureServer } from 'node:https'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { getStubSearchPath, installStubProgram, saveHomeFile } from '../harness/home-files.ts'
import { controlAgent, grantRules } from '../harness/home-queries.ts'
import { runTestGit } from '../harness/policy-fixture.ts'
import {
  buildAutoPolicy,
  startUpstreamProxy,
  startGitServer,
  listenOnFreePort,
  startNpmRegistry,
  startWebServer,
  createHostsWrapper,
} from '../harness/servers.ts'
import { connectOverSsh, HAS_SSHD } from '../harness/sshd.ts'
import { shareTerminableHost } from '../harness/terminable-host.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  escalateCall,
  buildPrintStatement,
  runCodeCall,
  saveFile,
  shareHost,
  useEnvironment,
} from '../harness/use-environment.ts'
import { waitUntil } from '../harness/wait.ts'

const RESPONSE_BODY = 'hello from the server'
const backgroundJobCall = command => toolCall('bash', { command, description: 'Start a job', run_in_background: true })

/** Lists each logged approval request, as `HOST:PORT` for a connection and as its summary otherwise. */
const listApprovalRequests = environment =>
  environment.audit.flatMap(({ type, tool, summary, arguments: args }) =>
    type !== 'request' ? [] : tool === 'network' ? `${args.host}:${args.port}` : summary,
  )

function approveAllRequests(environment) {
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.allow(event.request))
  return client
}

const readProcFile = (pid, name) => {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8')
  } catch {
    return ''
  }
}

const listHelperProcesses = environment =>
  readdirSync('/proc').filter(
    pid =>
      readProcFile(pid, 'cmdline').includes('// dsh-guard-tui') &&
      readProcFile(pid, 'environ').includes(environment.stage.home),
  )

/** A server that writes its port into a file. */
const DEV_SERVER = `const server = require('http').createServer((_, response) => response.end('the page'))
server.listen(0, () => require('fs').writeFileSync(__dirname + '/port', String(server.address().port)))`

async function waitForPage(portFile) {
  const port = await waitUntil(() => existsSync(portFile) && readFileSync(portFile, 'utf8'))
  const fetchPage = () => fetch(`http://127.0.0.1:${port}`).then(response => response.text())
  await expect.poll(fetchPage).toBe('the page')
  return fetchPage
}

const useSharedHost = shareHost(async environment => ({
  env: {
    ...(await startUpstreamProxy(environment)),
    PATH: getStubSearchPath(environment),
    GIT_SSH_COMMAND: 'ssh-to-test-server',
  },
}))

test('in a clone, install, edit, test, serve, commit and push workflow, only new hosts and the push need approval', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const { root } = environment.stage
  const manifest = { scripts: { test: 'node test.js', dev: 'node dev.js' }, dependencies: { greeting: '1' } }
  const gitServer = await startGitServer(environment, {
    'package.json': JSON.stringify(manifest),
    'test.js': 'console.log(require("greeting"), require("./name"))',
    'dev.js': DEV_SERVER,
    '.gitignore': 'node_modules\nport\n',
  })
  const registry = await startNpmRegistry(environment, 'token-1')
  const registryUrl = `//registry.test:${registry.port}/`
  saveHomeFile(environment, '.npmrc', `registry=http:${registryUrl}\n${registryUrl}:_authToken=token-1\naudit=false`)
  saveHomeFile(environment, '.gitconfig', '[user]\nname = Test\nemail = test@example.test')
  approveAllRequests(environment)
  const session = await environment.session()

  const { results } = await session.turn(
    bashCall(`git clone http://git.test:${gitServer.port}/project.git`),
    bashCall('cd project && npm install'),
    toolCall('write', { file_path: 'project/name.js', content: 'module.exports = "world"' }),
    bashCall('cd project && npm test'),
    backgroundJobCall('cd project && npm run dev'),
    async () => (
      await waitForPage(environment.inside('project/port')),
      bashCall('curl -s "localhost:$(cat project/port)"')
    ),
    bashCall('cd project && git add -A && git commit -m Name'),
    bashCall('cd project && git push'),
    bashCall('cd project && npm test; cat $npm_config_userconfig'),
  )

  expect(results[3]).toContain('hello world')
  expect(results[5]).toContain('the page')
  expect(results[8]).toMatch(/registry=http:\/\/registry\.test:\d+\/\naudit=false$/m)
  expect(runTestGit(gitServer.bare, 'show', '--stat', 'main')).toContain('name.js')
  expect(listApprovalRequests(environment)).toEqual([
    `git.test:${gitServer.port}`,
    `registry.test:${registry.port}`,
    'cd project && git push',
  ])
  expect(existsSync(join(root, '.npm'))).toBe(false)
})

describe.each([
  ['as the current user', []],
  ['as an unprivileged user', ['unshare', '--map-user', '1000', '--map-group', '1000']],
])('without an upstream proxy, %s', (_, userWrapper) => {
  const useHost = shareTerminableHost(environment => ({
    wrapper: [...createHostsWrapper(environment, 'denied.test', 'other.test'), ...userWrapper],
  }))

  test('no script can connect to a denied host or port, from a job, subagent, persistent shell or program', async () => {
    const environment = await useHost('version: 1')
    const [deniedServer, allowedServer] = [await startWebServer(environment), await startWebServer(environment)]
    const { port } = deniedServer
    environment.setPolicy(
      buildAutoPolicy({
        deny: ['url(denied.test)', `url(127.0.0.1:${port})`],
        allow: ['url(*.test)', 'url(localhost)'],
      }),
    )
    const hostnames = ['denied.test', 'DENIED.test.', 'other.test', 'localhost', '127.0.0.1', '0x7f.1']
    const urls = hostnames.map(hostname => `http://${hostname}:${port}/`).join(' ')
    // One process tries every URL, since curl continues after a failed transfer.
    const attempts = [
      ...['', '-p', "--noproxy '*'", "--noproxy ''"].map(options => `curl -sS ${options} ${urls}`),
      ...hostnames.map(hostname => `env -i bash -c 'echo > /dev/tcp/${hostname}/${port}'`),
      `node -e 'Promise.allSettled(process.argv.slice(1).map(url => fetch(url).then(r => r.text())))' ${urls}`,
    ]
    // Prints dots as progress, since a persistent shell may treat seconds without output as the end of a command.
    const lines = attempts.map(attempt => `${attempt} >/dev/null 2>&1; printf .`)
    saveFile(environment.inside('all'), [...lines, `curl -s other.test:${allowedServer.port}`].join('\n'))
    const command = `sh ${environment.inside('all')}`
    const { host } = environment
    const child = environment.scriptModel(bashCall(command))
    approveAllRequests(environment)

    const scripts = [
      await (
        await host.session()
      ).turn(
        backgroundJobCall(command),
        ({ results }) => toolCall('job_output', { job_id: results[0].match(/bash-\w+/g).at(-1), wait: true }),
        escalateCall(bashCall(command)),
        delegateCall(child),
      ),
      child,
      await (await host.session('minimal')).turn(toolCall('bash', { command })),
      await (
        await host.session(CODE_PRESET)
      ).turn(runCodeCall(buildPrintStatement(`String((await import('node:child_process')).execSync('${command}'))`))),
    ]

    expect(scripts.flatMap(script => script.results).filter(text => text.includes(RESPONSE_BODY))).toHaveLength(5)
    expect(deniedServer.connections).toBe(0)
    expect(child.results[0]).toMatch(/refuses connections to denied\.test:\d+ \(rule: url\(denied\.test\)\)/)
    expect(child.results[0]).toContain('(the address of other.test)')
  })

  test('an allowed hostname that resolves to loopback needs approval for that address', async () => {
    const environment = await useHost(buildAutoPolicy({ allow: ['url(other.test)'] }))
    const webServer = await startWebServer(environment)
    const client = environment.connectApprovalClient()
    const script = environment.scriptModel(bashCall(`curl -s other.test:${webServer.port}`))
    await (await environment.host.session()).start(script)

    const request = await client.next()
    expect(request).toMatchObject({ arguments: { host: 'localhost' }, reason: 'other.test leads to this address' })
    expect(webServer.connections).toBe(0)
    await client.allow(request)
    await script.done
    expect(script.results[0]).toContain(RESPONSE_BODY)
  })

  // This test is last because it kills the host.
  test('a killed network helper is restarted with its servers reachable, and exits when the host is killed', async () => {
    const environment = await useHost(buildAutoPolicy())
    saveFile(environment.inside('dev.cjs'), DEV_SERVER)
    const { host } = environment
    const session = await host.session()
    await session.turn(backgroundJobCall('node dev.cjs'))
    const fetchPage = await waitForPage(environment.inside('port'))

    const originalPids = listHelperProcesses(environment)
    for (const pid of originalPids) process.kill(Number(pid), 'SIGKILL')
    const { results } = await session.turn(bashCall('curl -s "localhost:$(cat port)"'))
    expect(results[0]).toContain('the page')
    await waitForPage(environment.inside('port'))
    expect([originalPids, listHelperProcesses(environment)].map(pids => pids.length > 0)).toEqual([true, true])

    process.kill(
      Number(/^PPid:\s*(\d+)/m.exec(readProcFile(listHelperProcesses(environment)[0], 'status'))[1]),
      'SIGKILL',
    )
    await expect.poll(() => listHelperProcesses(environment)).toEqual([])
    await expect(fetchPage()).rejects.toThrow('fetch failed')
  })
})

test('an unknown host raises one request per call, a grant covers later calls, and the model is told of a denial', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const webServer = await startWebServer(environment)
  const fetchThreeTimesCall = name => bashCall(`for n in 1 2 3; do curl -sp ${name}:${webServer.port}/$n & done; wait`)
  const client = environment.connectApprovalClient()
  const script = environment.scriptModel(
    fetchThreeTimesCall('a.test'),
    fetchThreeTimesCall('a.test'),
    fetchThreeTimesCall('a.test'),
    fetchThreeTimesCall('b.test'),
  )
  void environment.runScript(script)

  const first = await client.next()
  expect(webServer.connections).toBe(0)
  expect(first).toMatchObject({
    tool: 'network',
    arguments: { host: 'a.test', port: webServer.port },
    askRule: { kind: 'host' },
  })
  expect(first.openedBy).toContain('curl -sp a.test')
  // The request has no deadline, since DSH turns a long-running command into a job.
  expect(first.expiresAt).toBeUndefined()
  await client.allow(first)
  const second = await client.next(({ id }) => id !== first.id)
  expect(second.proposals).toEqual(['url(a.test)'])
  await grantRules(environment, second.id, second.proposals)
  await client.deny(await client.next(({ summary }) => summary.startsWith('b.test')), 'Use the mirror.')
  await script.done

  expect(listApprovalRequests(environment)).toEqual(['a', 'a', 'b'].map(name => `${name}.test:${webServer.port}`))
  expect(webServer.seen.map(path => path[0]).join('')).toBe('a'.repeat(9))
  expect(script.results[3]).toMatch(/The user refused the connection to b\.test:\d+.*Use the mirror\./)
})

test("a connection to a local service needs approval and is attributed to its call, unlike one to the command's own server", async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const client = environment.connectApprovalClient()
  const session = await environment.session()
  await session.turn(backgroundJobCall('sleep 60'))
  const port = await listenOnFreePort(
    environment,
    createServer(socket => socket.end('ready for queries')),
  )
  saveFile(
    environment.inside('own.cjs'),
    `${DEV_SERVER}.on('listening', () => fetch('http://localhost:' + server.address().port).then(r => r.text()).then(console.log).then(process.exit))`,
  )

  const query = `env -i bash -c 'cat < /dev/tcp/127.0.0.1/${port}'`
  saveFile(environment.inside('query.sh'), query)
  const script = await session.start(environment.scriptModel(bashCall('sh query.sh'), bashCall('node own.cjs')))
  const request = await client.next()
  await client.allow(request)
  await script.done

  expect(request).toMatchObject({ openedBy: 'sh query.sh', proposals: [`url(localhost:${port})`] })
  expect(script.results).toEqual([expect.stringContaining('ready for queries'), expect.stringContaining('the page')])
  expect(listApprovalRequests(environment)).toEqual([`localhost:${port}`])
})

test.each(['127.0.0.1', '::1'])('a service on %s is reachable immediately after it replaces another', async host => {
  const environment = await useSharedHost(buildAutoPolicy({ allow: ['url(localhost)'] }))
  let server
  const restartServerAndQuery = async () => {
    server?.close()
    server = createServer(socket => socket.end('ready'))
    return bashCall(`sh query.sh ${await listenOnFreePort(environment, server, host)}`)
  }
  saveFile(environment.inside('query.sh'), `bash -c "cat < /dev/tcp/${host}/$1"`)
  const { results } = await (await environment.session()).turn(...Array(6).fill(restartServerAndQuery))

  expect(results).toEqual(Array(6).fill('ready'))
})

test('TLS connections are tunnelled without interception', async () => {
  const environment = await useSharedHost(buildAutoPolicy({ allow: ['url(a.test)'] }))
  const [key, cert] = ['key', 'cert'].map(name => environment.outside(name))
  const options = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=a.test -addext subjectAltName=DNS:a.test'.split(' ')
  execFileSync('openssl', [...options, '-keyout', key, '-out', cert], { stdio: 'ignore' })
  const server = createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, reply) =>
    reply.end(RESPONSE_BODY),
  )
  const url = `https://a.test:${await listenOnFreePort(environment, server)}`
  const commands = [
    `curl -s --cacert ${cert} ${url}`,
    `SSL_CERT_FILE=${cert} python3 -c 'import urllib.request as r; print(r.urlopen("${url}").read())'`,
    `NODE_EXTRA_CA_CERTS=${cert} node -e 'fetch("${url}").then(r => r.text()).then(console.log)'`,
  ]
  const { results } = await environment.runScript(environment.scriptModel(...commands.map(bashCall)))
  expect(results).toEqual(commands.map(() => expect.stringContaining(RESPONSE_BODY)))
})

test('a connection request ends when its command exits, its agent is stopped, its host is denied, or it times out', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const webServer = await startWebServer(environment)
  const fetchCall = bashCall(`curl -s a.test:${webServer.port}`)
  const client = environment.connectApprovalClient()
  const { host } = environment
  const getCauseAfter = async (step, endRequest) => {
    const session = await host.session()
    const script = await session.start(environment.scriptModel(step))
    const request = await client.next(({ sessionId }) => sessionId === session.id)
    await endRequest(session)
    return [(await client.waitForResolution(request)).cause, script]
  }

  const fetchInBackgroundCall = bashCall(`curl -s a.test:${webServer.port} & until [ -e go ]; do sleep 0.1; done`)
  const [exitCause, script] = await getCauseAfter(fetchInBackgroundCall, () =>
    writeFileSync(environment.inside('go'), ''),
  )
  await script.done
  const [stopCause] = await getCauseAfter(fetchCall, ({ id }) => controlAgent(environment, id, 'stop'))
  const [denyCause] = await getCauseAfter(fetchCall, () =>
    environment.setPolicy(buildAutoPolicy({ deny: ['url(a.test)'] })),
  )
  client.stop()
  environment.setPolicy(buildAutoPolicy({ unattendedTimeout: 0.1 }))
  const { results } = await (await host.session()).turn(fetchCall)

  expect([exitCause, stopCause, denyCause]).toEqual(['command-ended', 'stopped', 'host-denied'])
  expect(script.results[0]).toContain('the command ended before anyone answered')
  expect(results[0]).toContain('no one answered in time')
  expect(webServer.connections).toBe(0)
})

test("a paused agent's job raises no connection request until it is resumed, and `suggest` lists approved hosts", async () => {
  const environment = await useSharedHost(buildAutoPolicy({ deny: ['url(denied.test)'] }))
  const webServer = await startWebServer(environment)
  const fetchCommand = `curl -s a.test:${webServer.port}`
  // A denial does not wait for the pause to end, so it shows that the proxy has handled the earlier connection.
  saveFile(
    environment.inside('job.sh'),
    `until [ -e go ]; do sleep 0.1; done
    ${fetchCommand} -v 2> trace &
    until grep -qs '^> GET' trace; do sleep 0.1; done
    curl -s denied.test:${webServer.port}
    kill $!; wait; touch tried
    ${fetchCommand}`,
  )
  approveAllRequests(environment)
  const session = await environment.session()
  await session.turn(bashCall(fetchCommand), bashCall(fetchCommand), backgroundJobCall('sh job.sh'))

  await controlAgent(environment, session.id, 'pause')
  writeFileSync(environment.inside('go'), '')
  await waitUntil(() => existsSync(environment.inside('tried')))
  expect(environment.audit).toContainEqual(expect.objectContaining({ type: 'blocked', tool: 'network' }))
  expect(listApprovalRequests(environment)).toHaveLength(2)
  await controlAgent(environment, session.id, 'resume')
  await waitUntil(() => webServer.seen.length >= 3)

  expect(webServer.seen).toHaveLength(3)
  expect((await environment.cli(['suggest'])).stdout).toContain('url(a.test)')
})

test('an approved call needs a further approval only for a host that an ask rule matches and the command does not name', async () => {
  const environment = await useSharedHost('ask: [bash, url(b.test), url(c.test)]')
  const webServer = await startWebServer(environment)
  saveFile(environment.inside('more.sh'), `curl -s a.test:${webServer.port} c.test:${webServer.port}`)
  const command = `curl -s b.test:${webServer.port}; sh more.sh`
  approveAllRequests(environment)
  await environment.runScript(environment.scriptModel(bashCall(command)))
  expect(listApprovalRequests(environment)).toEqual([command, `c.test:${webServer.port}`])
  expect(webServer.seen).toEqual(['b.test/', 'a.test/', 'c.test/'])
})

test('a read-only command has no network access, unless its program needs it', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const webServer = await startWebServer(environment)
  for (const name of ['uname', 'gh']) installStubProgram(environment, name, `curl -s 127.0.0.1:${webServer.port}`)
  const { results } = await environment.runScript(
    environment.scriptModel(bashCall('cd . && uname'), bashCall('cd . && gh pr view 1')),
  )
  expect(results.map(text => text.includes(RESPONSE_BODY))).toEqual([false, true])
})

test('a script cannot write git hooks or git config, while a direct `git config` can', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const project = environment.inside('project')
  saveFile(join(project, 'add-hook.sh'), 'echo x > .git/hooks/pre-commit; git config core.fsmonitor x')
  runTestGit(project, 'init')
  const { results } = await environment.runScript(
    environment.scriptModel(
      bashCall('cd project && sh add-hook.sh'),
      bashCall('git -C project config user.name Someone'),
    ),
  )
  expect(results[0]).toContain('can run code later')
  expect(existsSync(join(project, '.git/hooks/pre-commit'))).toBe(false)
  expect(readFileSync(join(project, '.git/config'), 'utf8')).toMatch(/^(?![^]*fsmonitor)[^]*Someone/)
})

test('a call that would run unconfined needs approval, and its request gives the reason', async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  const client = environment.connectApprovalClient()
  const { host } = environment
  const getUnconfinedReason = async (session, step) => {
    const script = await session.start(environment.scriptModel(step))
    const request = await client.next(({ sessionId }) => sessionId === session.id)
    await client.deny(request)
    await script.done
    return request.unconfined
  }
  const fullAccessSession = await host.session()
  await fullAccessSession.command('/permission danger-full-access')
  // Only the second host has this directory on its `PATH`.
  writeFileSync(environment.outside('nsenter'), '#!/bin/sh\nexit 1', { mode: 0o755 })
  const hostWithoutNsenter = await environment.web({
    env: { PATH: `${environment.stage.outsideDirectory}:${process.env.PATH}` },
  })

  expect(await getUnconfinedReason(fullAccessSession, bashCall('make'))).toBe('full-access')
  expect(await getUnconfinedReason(await host.session('minimal'), toolCall('bash', { command: 'make' }))).toBe(
    'persistent',
  )
  expect(await getUnconfinedReason(await host.session(), bashCall('docker run a'))).toBe('reaches-out')
  expect(await getUnconfinedReason(await hostWithoutNsenter.session(), bashCall('make'))).toBe('no-network')
  const { hosts } = (await environment.cli(['status', '--json'])).json
  expect(hosts.map(status => status.confinement)).toEqual(
    expect.arrayContaining([
      { files: true, network: true },
      { files: true, network: false, cause: 'no-network' },
    ]),
  )
})

test("deleting in a command's private /tmp needs no approval, but moving a workspace file there does", async () => {
  const environment = await useSharedHost(buildAutoPolicy())
  saveFile(environment.inside('notes'), 'mine')
  approveAllRequests(environment)
  const { results } = await environment.runScript(
    environment.scriptModel(
      bashCall('ls -A /tmp; mktemp -d; cd /tmp && rm -rf scratch && mkdir scratch'),
      bashCall('mv notes /tmp/'),
    ),
  )
  expect(results[0]).toMatch(/^\/tmp\/tmp\.\w+\n$/)
  expect(listApprovalRequests(environment)).toEqual(['mv notes /tmp/'])
})

test.skipIf(!HAS_SSHD)('git works over SSH', async () => {
  const [environment, remote] = [await useSharedHost(buildAutoPolicy()), await useEnvironment()]
  const { bare } = await startGitServer(remote, { a: 'text' })
  const { config } = await connectOverSsh(environment, remote)
  const options = readFileSync(config, 'utf8')
    .split('Host * !locked')[1]
    .replace('Host *', '')
    .replace('127.0.0.1', 'git.test')
  const command = `/usr/bin/ssh ${options
    .trim()
    .split(/\n\s*/)
    .map(option => `-o '${option}'`)
    .join(' ')}`
  approveAllRequests(environment)
  installStubProgram(environment, 'ssh-to-test-server', `exec ${command} "$@"`)
  await environment.runScript(environment.scriptModel(bashCall(`git clone git.test:${bare} copy`)))
  expect(readFileSync(environment.inside('copy/a'), 'utf8')).toBe('text')
  expect(listApprovalRequests(environment)).toEqual([expect.stringMatching(/^git\.test:\d+$/)])
})
