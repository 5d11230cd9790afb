import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { buildAutoPolicy, startWebServer } from '../../test/harness/servers.ts'
import { bashCall, CHECKOUT, saveFile } from '../../test/harness/test-environment.ts'
import {
  withEnvironment,
  formatMB,
  formatMs,
  readResidentBytes,
  printRow,
  measureInterleaved,
  getMedianStepTime,
  formatRatio,
} from '../measure.ts'

const AGENTS = 200

/** A registry with the packages that this project is built from, and a manifest that depends on each of them. */
async function startDependencyRegistry(environment) {
  const store = join(CHECKOUT, 'node_modules/.pnpm')
  const packages = new Map()
  for (const entry of readdirSync(store).filter(name => /.@\d/.test(name))) {
    const name = entry.slice(0, entry.indexOf('@', 1)).replace('+', '/')
    const directory = realpathSync(join(store, entry, 'node_modules', name))
    const tarball = execFileSync('tar', ['cz', '--transform', 's/^\\./package/', '-C', directory, '.'], {
      maxBuffer: 2 ** 30,
    })
    packages.set(name, { tarball, version: JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8')).version })
  }
  const server = await startWebServer(environment, ({ url, headers }, response) => {
    const name = decodeURIComponent(url.slice(1).replace(/\.tgz$/, ''))
    const { tarball, version } = packages.get(name) ?? {}
    if (!tarball) return response.writeHead(404).end()
    const versions = { [version]: { name, version, dist: { tarball: `http://${headers.host}/${name}.tgz` } } }
    response.end(url.endsWith('.tgz') ? tarball : JSON.stringify({ name, 'dist-tags': { latest: version }, versions }))
  })
  const dependencies = Object.fromEntries([...packages].map(([name, { version }]) => [name, version]))
  saveFile(environment.inside('manifest.json'), JSON.stringify({ dependencies }))
  return { ...server, count: packages.size }
}

function serveGigabyte(_, response) {
  const chunk = Buffer.alloc(1e6)
  Readable.from(Array(1000).fill(chunk)).pipe(response.writeHead(200, { 'content-length': 1e9 }))
}

const createCommandBenchmark = (host, command, expected, before) => async () => {
  before?.()
  const { requests, results } = await (await host.session()).turn(bashCall(command))
  if (!results[0].includes(expected)) throw new Error(results[0])
  return getMedianStepTime(requests)
}

async function measureTransfers(environment) {
  const [registry, file] = [
    await startDependencyRegistry(environment),
    await startWebServer(environment, serveGigabyte),
  ]
  const hosts = [await environment.web({ guard: false }), await environment.web()]
  const compareHosts = async (label, rounds, ...step) => {
    const [stock, ours] = await measureInterleaved(rounds, ...hosts.map(host => createCommandBenchmark(host, ...step)))
    printRow(`${label}; stock DSH`, formatMs(stock), formatMs(ours), formatRatio(ours / stock))
  }
  const resetProject = () => {
    rmSync(environment.inside('project'), { recursive: true, force: true })
    cpSync(environment.inside('manifest.json'), environment.inside('project/package.json'))
  }
  // With no exception for loopback, these go through the proxy, as they would to another machine.
  const install = `npm i --ignore-scripts --no-audit --cache /tmp/c --registry http://127.0.0.1:${registry.port}`
  await compareHosts(
    `installing ${registry.count} packages`,
    5,
    `cd project && no_proxy= NO_PROXY= ${install}`,
    'added',
    resetProject,
  )
  const buildDownload = options => [
    `curl -s ${options} -o /dev/null -w %{size_download} 127.0.0.1:${file.port}`,
    '1000000000',
  ]
  const tunnel = buildDownload('-p --noproxy ""')
  await createCommandBenchmark(hosts[1], ...tunnel)()
  const before = readResidentBytes(hosts[1].child.pid)
  await compareHosts('a download of 1 GB', 5, ...tunnel)
  printRow(
    "the host's memory after one such download, and after seven",
    formatMB(before),
    formatMB(readResidentBytes(hosts[1].child.pid)),
  )
  await compareHosts('the same at 1 Gbit/s', 1, ...buildDownload('-p --noproxy "" --limit-rate 125000000'))
  const requests = `for n in $(seq 100); do curl -s -o /dev/null 127.0.0.1:${registry.port}; done; echo done`
  await compareHosts('100 connections to a service of the machine', 3, requests, 'done')
}

const listDescendants = pid =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap(task => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .flatMap(child => [child, ...listDescendants(child)])

/** What a host and all of its processes grow by, for each agent that has run a command. */
async function measureMemoryPerAgent(environment, guard) {
  const host = await environment.web({ guard })
  const sumMemory = () =>
    [host.child.pid, ...listDescendants(host.child.pid)].reduce((sum, pid) => sum + readResidentBytes(pid), 0)
  await (await host.session()).turn()
  const before = sumMemory()
  for (let count = 0; count < AGENTS; count++) await (await host.session()).turn(bashCall('sh -c true; make -v'))
  const growth = (sumMemory() - before) / AGENTS
  await host.stop()
  return `${(growth / 1e6).toFixed(1)} MB`
}

export default () =>
  withEnvironment(buildAutoPolicy({ allow: ['url(localhost)'] }), async environment => {
    await measureTransfers(environment)
    printRow(
      `memory for each of ${AGENTS} agents that run a command; stock DSH`,
      await measureMemoryPerAgent(environment, false),
      await measureMemoryPerAgent(environment, true),
    )
  })
