import { appendFileSync, mkdirSync } from 'node:fs'
import { encodeUsageKey } from '../../src/ipc/usage.ts'
import { appendUsage, compactUsage } from '../../src/store/usage-files.ts'
import { savePalette } from '../../test/harness/palette.ts'
import { connectOverSsh, HAS_SSHD } from '../../test/harness/sshd.ts'
import { sleep } from '../../test/harness/wait.ts'
import { bashCall, toolCall, NO_TOOL_UPDATES } from '../../test/harness/test-environment.ts'
import { measureScaling, measureKeyLatency, openTui, waitWithLongTimeout, range, createTodoStep } from '../scaling.ts'
import { generateSyntheticTools } from '../synthetic-tools.ts'
import {
  withEnvironment,
  formatMB,
  getMedian,
  formatMs,
  readResidentBytes,
  printRow,
  measureInterleaved,
  getMedianStepTime,
  measureDuration,
  formatRatio,
} from '../measure.ts'
import { loadPublicData } from '../public-data.ts'
import { generatePolicy } from './rules.ts'

const DAY_MS = 24 * 3600 * 1000
const TOOLS = generateSyntheticTools(100).map(tool => `mcp__big__${tool.name}`)

/** A command's time here, and through SSH on loopback from another home. */
async function measureCommands(environment, lines) {
  const measureCommand = async (from, args) => {
    const measureOnce = () =>
      measureDuration(async () => {
        const { status, stderr } = await from.cli(args)
        if (status !== 0) throw new Error(stderr)
      })
    const first = await measureOnce()
    return first > 1500 ? first : getMedian([first, await measureOnce(), await measureOnce()])
  }
  return withEnvironment('', async client => {
    if (HAS_SSHD) await connectOverSsh(client, environment)
    const results = {}
    for (const args of lines) {
      results[`\`${args.join(' ')}\``] = await measureCommand(environment, args)
      if (HAS_SSHD) results[`\`${args.join(' ')}\` over SSH`] = await measureCommand(client, [...args, '--ssh', 'box'])
    }
    return results
  })
}

const createShellSteps = () => range(40).map(index => bashCall(`ls -d . && true ${index}`))

async function measureRules(environment, count) {
  environment.setPolicy(generatePolicy(count))
  const { requests } = await environment.finish(environment.scriptModel(...createShellSteps()))
  const { terminal } = await openTui(environment, 'No request')
  return {
    'a step that runs a command': getMedianStepTime(requests),
    'opening Rules': await terminal.press('8', 'deny'),
    'a key there': await measureKeyLatency(terminal),
    'a verdict in its test field': await terminal.press('t').then(() => terminal.press('make', 'the policy')),
    ...(await measureCommands(environment, [['test', 'ls'], ['check']])),
  }
}

async function measureLongLine(environment, kilobytes) {
  const { terminal } = await openTui(environment, 'No request')
  const command = range(kilobytes * 10)
    .map(index => `make ${'x'.repeat(85)} file${index}`)
    .join('\n')
  const shown = Promise.withResolvers()
  const host = environment.headless(
    environment.scriptModel(() => (shown.resolve(measureDuration(() => terminal.waitFor('Says'))), bashCall(command))),
  )
  const result = {
    "the model's reply to the card on screen": await shown.promise,
    'a page down': await sleep(200).then(() => terminal.press(' ')),
  }
  await host.stop()
  return result
}

async function measureGrants(environment, count) {
  const client = environment.connectApprovalClient()
  const session = await (await environment.web()).session()
  const script = await session.start(environment.scriptModel(bashCall('true'), ...createShellSteps()))
  const grantRules = [...range(count - 2).map(index => `bash(make target${index} *)`), 'bash(ls *)', 'bash(true *)']
  await client.call('grant', {
    id: (await client.next()).id,
    rules: grantRules,
    scope: 'session',
    seconds: 3600,
    also: [],
  })
  await script.done
  const { terminal } = await openTui(environment, 'No request')
  await terminal.press('8', 'left')
  // If the grants came after the first frame, the cursor is on the rule below them.
  await sleep(100, terminal.pty.write('g'))
  return {
    'a step that a grant auto-approves': getMedianStepTime(script.requests.slice(1)),
    'a key on Rules': await measureKeyLatency(terminal),
    ...(await measureCommands(environment, [['grants']])),
  }
}

async function measurePatterns(environment, count) {
  const deny = range(count).map(index => `*${TOOLS[index % 100].slice(10, 14)}*x*${index}y*`)
  environment.setPolicy(`deny: ${JSON.stringify(deny)}`)
  savePalette(
    environment,
    generateSyntheticTools(1000).map(tool => `mcp__big__${tool.name}`),
  )
  return { '`scan` of 1,000 tools': await measureDuration(() => environment.cli(['scan'])) }
}

async function measureUsage(environment, days) {
  const subjects = ['standard', 'mine'].flatMap(preset => ['main', 'subagent'].map(role => ({ preset, role })))
  const counts = new Map(
    subjects.flatMap(subject => [
      ...Object.entries({ agents: 9, steps: 300, input: 9e6, cached: 8e6 }).map(([measure, count]) => [
        encodeUsageKey({ ...subject, measure }),
        count,
      ]),
      ...TOOLS.slice(0, 40).flatMap(name =>
        ['calls', 'users', 'loads'].map(measure => [encodeUsageKey({ ...subject, measure, name }), 1]),
      ),
    ]),
  )
  for (const day of range(days)) appendUsage(environment.paths.usage, counts, Date.now() - day * DAY_MS)
  compactUsage(environment.paths.usage)
  savePalette(environment, TOOLS)
  const { terminal } = await openTui(environment, 'No request')
  return {
    'opening Presets': await terminal.press('2', 'Saved'),
    ...(await measureCommands(environment, [['stats'], ['suggest']])),
  }
}

/** The public commands, as requests that the user allowed. */
async function measureAuditLog(environment, megabytes) {
  const lines = loadPublicData('agent-commands.jsonl.gz')?.map(({ command }) => command) ?? ['make test']
  const { workspace } = environment.stage
  mkdirSync(environment.paths.guard, { recursive: true })
  for (let index = 0, bytes = 0; bytes < megabytes * 1e6; index++) {
    const command = lines[index % lines.length]
    const common = {
      v: 1,
      time: new Date().toISOString(),
      requestId: `r${index}`,
      sessionId: `s${index >> 6}`,
      tool: 'bash',
      summary: command.slice(0, 200),
    }
    const records = [
      {
        type: 'request',
        role: 'main',
        cwd: workspace,
        workspace,
        askRule: { kind: 'ask', pattern: 'bash' },
        arguments: { command },
      },
      { type: 'answer', outcome: 'allowed', by: 'tui' },
      { type: 'result', ok: true },
    ]
    const text = records.map(record => `${JSON.stringify({ ...common, ...record })}\n`).join('')
    appendFileSync(environment.paths.audit, text)
    bytes += text.length
  }
  return measureCommands(environment, [['test', '--audit'], ['suggest']])
}

async function measureLargeRecords(environment, count) {
  const { terminal } = await openTui(environment, 'No request')
  await terminal.press('5')
  const appendRecord = summary =>
    appendFileSync(
      environment.paths.audit,
      `${JSON.stringify({ v: 1, time: new Date(), type: 'blocked', tool: 'bash', summary, arguments: 'x'.repeat(50_000) })}\n`,
    )
  const shown = terminal.waitFor('the-last')
  for (const index of range(count)) appendRecord(`call ${index}`)
  appendRecord('the-last')
  await shown
  return { "the Audit screen's memory": formatMB(readResidentBytes(terminal.pty.pid)) }
}

/** Each agent but one waits for the model, in the middle of a turn. */
async function measureAgents(environment, count) {
  const host = await environment.web()
  const never = Promise.withResolvers().promise
  for (const index of range(count - 1))
    await (await host.session()).start(environment.scriptModel(createTodoStep(index), () => never))
  await waitWithLongTimeout(() => environment.model.requests.length >= 2 * (count - 1))
  const { terminal } = await openTui(environment, 'No request')
  const opening = await terminal.press('7', 'running')
  const samples = []
  for (const move of range(42)) samples.push(await terminal.press(move % 6 < 3 ? 'j' : 'k'), ...(await sleep(30, [])))
  const { bytes } = terminal
  await sleep(3000)
  const idle = terminal.bytes - bytes
  const createStepBenchmark = screen => async () => {
    terminal.pty.write(screen)
    await sleep(300)
    const { requests } = await (await host.session()).turn(...range(40).map(createTodoStep))
    return (requests.at(-1).receivedAt - requests[0].receivedAt) / 40
  }
  const [closed, open] = await measureInterleaved(9, createStepBenchmark('1'), createStepBenchmark('7'))
  return {
    'opening Agents': opening,
    'a key there': getMedian(samples),
    'bytes written in 3 idle seconds': String(idle),
    "a step's mean time with the screen closed and open": `${formatMs(closed)}, ${formatMs(open)}: ${formatRatio(open / closed)}`,
    ...(await measureCommands(environment, [['agents']])),
  }
}

async function measureHeader(environment) {
  const host = await environment.web()
  const measureStep = async () =>
    getMedianStepTime((await (await host.session()).turn(...range(40).map(createTodoStep))).requests)
  const [withoutTui, withTui] = await measureInterleaved(9, measureStep, async () => {
    const tui = environment.tui()
    await tui.waitFor('running')
    return measureStep().finally(() => tui.stop())
  })
  printRow(
    'a step while a TUI shows the header; with no TUI',
    formatMs(withoutTui),
    formatMs(withTui),
    formatRatio(withTui / withoutTui),
  )
}

async function measureCallTool(environment) {
  const rows = [environment.mcp('db', ['query']).row]
  const createBenchmark = wrap => async () => {
    const steps = range(40).map(index => wrap('mcp__db__query', { tag: String(index) }))
    const load = toolCall('load_tools', { names: ['mcp__db__query'] })
    return getMedianStepTime(
      (await environment.finish(environment.scriptModel(load, ...steps), { rows, patches: NO_TOOL_UPDATES })).requests,
    )
  }
  const [direct, indirect] = await measureInterleaved(
    7,
    createBenchmark(toolCall),
    createBenchmark((name, args) => toolCall('call_tool', { name, arguments: args })),
  )
  printRow(
    'a step through `call_tool`; the same call made directly',
    formatMs(direct),
    formatMs(indirect),
    formatRatio(indirect / direct),
  )
}

export default async () => {
  await withEnvironment('default: lean', measureCallTool)
  await withEnvironment('default: lean', measureHeader)
  await measureScaling(undefined, 2000, 'rules', measureRules)
  await measureScaling('ask: [bash]', 1000, 'kB of command line', measureLongLine)
  await measureScaling('ask: [bash]', 500, 'grants', measureGrants)
  await measureScaling(undefined, 30_000, 'patterns with four stars', measurePatterns)
  await measureScaling('version: 1', 365, 'days of counts', measureUsage, 36)
  await measureScaling('ask: [bash]\nallow: [group:read-only]', 100, 'MB of logged commands', measureAuditLog)
  await measureScaling('version: 1', 8000, 'records of 50 kB that arrive', measureLargeRecords)
  await measureScaling('default: lean', 200, 'live agents', measureAgents, 5)
}
