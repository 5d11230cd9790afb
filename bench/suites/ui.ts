import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { build } from 'esbuild'
import { BUNDLE_OPTIONS } from '../../scripts/bundle-options.mjs'
import { sleep } from '../../test/harness/wait.ts'
import { bashCall, BIN, delegateCall, escalateCall } from '../../test/harness/test-environment.ts'
import { generateSyntheticTools } from '../synthetic-tools.ts'
import {
  withEnvironment,
  formatMB,
  getMedian,
  formatMs,
  readResidentBytes,
  printRow,
  measureInterleaved,
  formatRatio,
  readWakeUpCount,
} from '../measure.ts'
import { RawTerminal } from '../raw-terminal.ts'

const getBaselinePath = name => join(import.meta.dirname, '../baselines', name)

async function measureStartup(environment) {
  environment.headless(
    environment.scriptModel(delegateCall(environment.scriptModel(escalateCall(bashCall('echo hello'))))),
  )
  await environment.connectApprovalClient(false).next()
  const createStartupBenchmark = (args, text) => async () => {
    const terminal = new RawTerminal(args, environment.env)
    const time = (await terminal.waitFor(text)) - terminal.startedAt
    // A clean exit is what writes the compile cache.
    terminal.pty.write('q')
    await sleep(100)
    await terminal.stop()
    return time
  }
  const [hello, ours] = await measureInterleaved(
    15,
    createStartupBenchmark([getBaselinePath('hello.mjs')], 'Hello'),
    createStartupBenchmark([BIN], 'Says'),
  )
  printRow(
    'start until a waiting request is on screen; unbundled Ink hello world',
    formatMs(hello),
    formatMs(ours),
    `${formatRatio(ours / hello)} its time`,
  )
}

async function openToolsScreen(environment, count) {
  await environment.finish(environment.scriptModel(), {
    rows: [environment.mcp('big', generateSyntheticTools(count)).row],
  })
  const terminal = environment.keep(new RawTerminal([BIN], environment.env))
  await terminal.waitFor('No request')
  await terminal.press('4', 'restrictable')
  return terminal
}

/** Keys come slowly enough that Ink's default limit of 30 frames a second throttles no candidate. */
async function measureCursorMoves(terminal, count) {
  const results = []
  for (let move = 0; move < count; move++) {
    await sleep(40)
    const { bytes } = terminal
    results.push({ time: await terminal.press('j'), bytes: terminal.bytes - bytes })
  }
  return results
}

async function measureRepaint(environment) {
  const small = await openToolsScreen(environment, 12)
  const large = await withEnvironment('', async other => {
    const terminal = await openToolsScreen(other, 1000)
    const outfile = join(other.stage.root, 'plain-table.mjs')
    await build({ ...BUNDLE_OPTIONS, entryPoints: [getBaselinePath('plain-table.mjs')], outfile })
    const plain = other.keep(new RawTerminal([outfile, join(other.paths.palettes, 'headless.json')], other.env))
    await plain.waitFor('restrictable')

    const samples = [[], [], []]
    for (let round = 0; round < 6; round++) {
      small.pty.write('g')
      for (const [index, each] of [plain, terminal, small].entries())
        samples[index].push(...(await measureCursorMoves(each, 20)))
    }
    const [theirs, ours, few] = samples.map(results => ({
      time: getMedian(results.map(({ time }) => time)),
      bytes: getMedian(results.map(({ bytes }) => bytes)),
    }))
    printRow(
      'key to repaint, 1,000 tools; plain Ink, bundled',
      formatMs(theirs.time),
      formatMs(ours.time),
      `${formatRatio(theirs.time / ours.time)} faster`,
    )
    printRow('… against ours with 40 tools', formatMs(few.time), formatMs(ours.time), formatRatio(ours.time / few.time))
    printRow('bytes a cursor move', theirs.bytes, ours.bytes)

    for (let move = 120; move < 1000; move++) await terminal.press(move < 990 ? 'j' : 'k')
    return readResidentBytes(terminal.pty.pid)
  })
  const idleNode = spawn(process.execPath, ['-e', 'setTimeout(() => {}, 1e6)'])
  await sleep(500)
  printRow(
    'memory after 1,000 keys; idle node',
    formatMB(readResidentBytes(idleNode.pid)),
    formatMB(large),
    formatRatio(large / readResidentBytes(idleNode.pid)),
  )
  idleNode.kill()
}

async function measureIdle(environment) {
  const hosts = [await environment.web({ guard: false }), await environment.web()]
  const terminal = environment.keep(new RawTerminal([BIN], environment.env))
  const pids = [...hosts.map(host => host.child.pid), terminal.pty.pid]
  await sleep(15_000)
  const [before, { bytes }] = [pids.map(readWakeUpCount), terminal]
  await sleep(20_000)
  const [stock, host, tui] = pids.map((pid, index) => readWakeUpCount(pid) - before[index])
  printRow('20 s idle: wake-ups of a host with a TUI attached; stock DSH', stock, host)
  printRow('20 s idle: the TUI', '', `${tui} wake-ups`, `${terminal.bytes - bytes} bytes written`)
}

export default async () => {
  await withEnvironment('subagentEscalation: true', measureStartup)
  await withEnvironment('', measureRepaint)
  await withEnvironment('default: lean', measureIdle)
}
