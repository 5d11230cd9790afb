// Servers on loopback, and two ways to resolve test hostnames to them.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { Server as Proxy } from 'proxy-chain'
import { getStartRules } from '../../src/policy/starts.ts'
import { runTestGit } from './policy-fixture.ts'
import { saveFile } from './test-environment.ts'

/** The starter rule set `auto`, extended with `ask` and `allow`. */
export function buildAutoPolicy({ ask = [], allow = [], ...overrides } = {}) {
  const start = getStartRules('auto')
  return JSON.stringify({
    subagentEscalation: true,
    ask: [...start.ask, ...ask],
    allow: [...start.allow, ...allow],
    ...overrides,
  })
}

export async function listenOnFreePort(environment, server, host = '127.0.0.1') {
  await once(server.listen(0, host), 'listening')
  environment.keep({ stop: () => (server.close(), server.closeAllConnections?.()) })
  return server.address().port
}

/** `seen` has the host and path of each request. */
export async function startWebServer(environment, handle = (_, response) => response.end('hello from the server')) {
  const site = { seen: [], connections: 0 }
  const server = createServer((request, response) => {
    site.seen.push(request.headers.host.replace(/:\d+$/, '') + request.url)
    handle(request, response)
  })
  server.on('connection', () => site.connections++)
  return Object.assign(site, { port: await listenOnFreePort(environment, server) })
}

/** Returns a command prefix that resolves `names` to 127.0.0.1 and disables DNS lookups. */
export function createHostsWrapper(environment, ...names) {
  saveFile(environment.outside('hosts'), `127.0.0.1 localhost ${names.join(' ')}\n`)
  saveFile(environment.outside('nsswitch.conf'), 'passwd: files\ngroup: files\nhosts: files\n')
  const mount = 'for f in hosts nsswitch.conf; do mount --bind "$0/$f" /etc/$f || exit; done; exec "$@"'
  return ['unshare', '--map-root-user', '--mount', 'sh', '-c', mount, environment.stage.outsideDirectory]
}

/** Starts a proxy that resolves `*.test` to 127.0.0.1, and returns its environment variables. */
export async function startUpstreamProxy(environment, requestedHosts = []) {
  const dnsLookup = (_, { all }, done) =>
    all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4)
  const proxy = new Proxy({
    prepareRequestFunction: ({ hostname }) => (
      requestedHosts.push(hostname),
      hostname.endsWith('.test') ? { dnsLookup } : { requestAuthentication: true }
    ),
  })
  const url = `http://127.0.0.1:${await listenOnFreePort(environment, proxy.server)}`
  environment.keep({ stop: () => proxy.closeConnections() })
  return { http_proxy: url, https_proxy: url, no_proxy: 'localhost,127.0.0.1' }
}

/** A bare repository with some files, served over HTTP as `/project.git`. */
export async function startGitServer(environment, files) {
  const [source, bare] = ['source', 'project.git'].map(name => environment.outside(name))
  for (const [name, text] of Object.entries(files)) saveFile(join(source, name), text)
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'First'],
    ['clone', '--bare', '.', bare],
  ])
    runTestGit(source, ...args)
  const site = await startWebServer(environment, (request, response) => {
    const [path, query = ''] = request.url.split('?')
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: environment.stage.outsideDirectory,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'test',
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    }
    const backend = spawn('git', ['http-backend'], { env })
    request.pipe(backend.stdin)
    request.socket.write('HTTP/1.0 200 OK\r\n')
    backend.stdout.pipe(response.socket)
  })
  return Object.assign(site, { bare })
}

/** An npm registry with one package, `greeting`, that requires `token`. */
export function startNpmRegistry(environment, token) {
  const manifest = { name: 'greeting', version: '1.0.0' }
  saveFile(environment.outside('package/package.json'), JSON.stringify(manifest))
  saveFile(environment.outside('package/index.js'), 'module.exports = "hello"')
  execFileSync('tar', ['czf', 'greeting.tgz', 'package'], { cwd: environment.stage.outsideDirectory })
  return startWebServer(environment, ({ url, headers }, response) => {
    if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end()
    if (url.endsWith('.tgz')) return response.end(readFileSync(environment.outside('greeting.tgz')))
    const dist = { tarball: `http://${headers.host}/greeting.tgz` }
    response.end(
      JSON.stringify({ ...manifest, 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': { ...manifest, dist } } }),
    )
  })
}
