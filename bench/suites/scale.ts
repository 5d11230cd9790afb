import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createNeighbourPlugin } from '../../test/harness/neighbour.ts'
import { sleep, waitUntil } from '../../test/harness/wait.ts'
import { toolCall, delegateCall } from '../../test/harness/test-environment.ts'
import { measureScaling, measureKeyLatency, openTui, waitWithLongTimeout, range, createTodoStep } from '../scaling.ts'
import { generateSyntheticTools } from '../synthetic-tools.ts'
import {
  withEnvironment,
  formatMB,
  formatMs,
  readResidentBytes,
  printRow,
  getMedianStepTime,
  measureDuration,
} from '../measure.ts'

const ESCALATION = 'subagentEscalation: true\n'
const NO_COMPACTION = [
  { id: 'compaction-basic', disabled: true },
  { id: 'command-compact', disabled: true },
]
const HIGH_CONCURRENCY = [{ id: 'agent-loop', config: { agents: [], maxParallelToolCalls: 1000 } }]

const MANY_SUBAGENTS = [{ id: 'subagent', config: { maxActiveSubagents: 1000 } }]

async function measureTools(environment, count) {
  const load = toolCall('load_tools', { query: 'export the invoice' })
  const { requests: modelRequests } = await environment.finish(
    environment.scriptModel(...range(15).map(createTodoStep), load),
    {
      rows: [environment.mcp('big', generateSyntheticTools(count)).row],
    },
  )
  const { terminal } = await openTui(environment, 'No request')
  const result = {
    'time per step': getMedianStepTime(modelRequests),
    'the first query': modelRequests.at(-1).receivedAt - modelRequests.at(-2).receivedAt,
    scan: await measureDuration(() => environment.cli(['scan'])),
    'opening Tools': await terminal.press('4', 'restrictable'),
    'a key there': await measureKeyLatency(terminal),
  }
  await terminal.press('3', 'lazy-mcp')
  await terminal.press('\r', 'Enabled')
  await measureKeyLatency(terminal)
  await measureKeyLatency(terminal)
  return { ...result, 'toggling a tool in the editor': await terminal.press(' ') }
}

async function measureSubagents(environment, count) {
  const measureHost = async guard => {
    const all = Promise.withResolvers()
    let [started, memoryBytes] = [0, 0]
    const children = range(count).map(() =>
      environment.scriptModel(
        async () => (
          ++started === count && all.resolve((memoryBytes = readResidentBytes(host.child.pid))),
          await all.promise,
          createTodoStep(0)
        ),
      ),
    )
    const main = environment.scriptModel(children.map(child => delegateCall(child)))
    const host = environment.headless(main, {
      guard,
      patches: [...HIGH_CONCURRENCY, ...MANY_SUBAGENTS],
      rows: [environment.mcp('big', generateSyntheticTools(81)).row],
    })
    const last = await main.done
    await host.stop()
    return `${formatMs(last.receivedAt - main.requests[0].receivedAt)}, ${formatMB(memoryBytes)}`
  }
  return { 'stock DSH': await measureHost(false), lean: await measureHost(true) }
}

async function measureRequests(environment, count) {
  const client = environment.connectApprovalClient()
  const host = environment.headless(
    environment.scriptModel(range(count).map(tag => toolCall('parallel', { tag: String(tag) }))),
    {
      rows: [createNeighbourPlugin(environment).row],
      patches: HIGH_CONCURRENCY,
    },
  )
  await waitWithLongTimeout(() => client.requests.length === count)
  const { terminal, startup } = await openTui(environment, 'Says')
  return {
    'TUI start': startup,
    'a key': await measureKeyLatency(terminal),
    'queue --json': await measureDuration(() => environment.cli(['queue', '--json'])),
    'allowing all': await measureDuration(
      async () => (await Promise.all(client.requests.map(request => client.allow(request))), host.exited),
    ),
  }
}

async function measureHosts(environment, count) {
  const client = environment.connectApprovalClient()
  for (const index of range(count)) {
    environment.headless(environment.scriptModel(toolCall('parallel')), {
      rows: [createNeighbourPlugin(environment).row],
    })
    await waitWithLongTimeout(() => client.requests.length > index)
  }
  await sleep(2000)
  await environment.cli(['status'])
  return {
    'queue --count': await measureDuration(() => environment.cli(['queue', '--count'])),
    'TUI start': (await openTui(environment, 'Says')).startup,
  }
}

async function measureHistory(environment, count) {
  const measureHost = async guard => {
    const history = range(count / 100).map(batch => range(99).map(index => createTodoStep(batch * 100 + index)))
    const { requests: modelRequests } = await environment.finish(
      environment.scriptModel(...history, ...range(15).map(createTodoStep)),
      {
        guard,
        patches: NO_COMPACTION,
      },
    )
    return getMedianStepTime(modelRequests.slice(-15))
  }
  return { 'time per step, stock DSH': await measureHost(false), 'time per step, lean': await measureHost(true) }
}

async function measureAuditLog(environment, megabytes) {
  mkdirSync(environment.paths.guard, { recursive: true })
  const formatRecord = index =>
    `${JSON.stringify({ v: 1, time: '2027-01-01T00:00:00Z', type: 'blocked', tool: 'bash', summary: `command ${index}`, arguments: { command: 'x'.repeat(385) } })}\n`
  appendFileSync(environment.paths.audit, formatRecord('needle-in-the-hay'))
  for (const part of range(megabytes))
    appendFileSync(
      environment.paths.audit,
      range(2000)
        .map(index => formatRecord(part * 2000 + index))
        .join(''),
    )
  const { terminal } = await openTui(environment, 'No request')
  const opening = await terminal.press('5', 'blocked')
  await terminal.press('/')
  return {
    'opening Audit': opening,
    'filtering for the oldest record': await terminal.press('needle', 'in-the-hay'),
    audit: await measureDuration(() => environment.cli(['audit'])),
  }
}

async function measureToolBurst(environment, count) {
  const measureHost = async guard => {
    const server = environment.mcp('big', ['first'])
    const host = await environment.web({ guard, rows: [server.row] })
    const sessions = []
    while (sessions.length < 50) sessions.push(await host.session())
    await sessions[0].turn()
    server.setTools(generateSyntheticTools(count))
    const time = await measureDuration(async () => {
      await waitWithLongTimeout(async () =>
        /mcp__big__(\*|get)|mcp__big__: \w+_\{/.test((await sessions[0].turn()).requests[0].raw),
      )
      for (const session of sessions) await session.turn()
    })
    await host.stop()
    return time
  }
  return { 'then a turn each, stock DSH': await measureHost(false), 'then a turn each, lean': await measureHost(true) }
}

/** The heap after a full collection. Each subagent's session is disposed of, so what stays is ours or DSH's leak. */
async function measureHeap(environment) {
  const probe = environment.inside('heap.mjs')
  writeFileSync(
    probe,
    `import { writeFileSync } from 'node:fs'\nexport const apply = () => void process.on('SIGUSR2', () => (gc(), gc(), writeFileSync(${JSON.stringify(`${probe}.out`)}, String(process.memoryUsage().heapUsed))))`,
  )
  const client = environment.connectApprovalClient()
  client.homes.subscribe(
    (_, event) =>
      event.type === 'asked' &&
      (Number(JSON.parse(event.request.summary).tag) % 2 ? client.allow(event.request) : client.deny(event.request)),
  )
  environment.model.keepsRequests = false
  const heaps = []
  const readHeap = async () => {
    writeFileSync(`${probe}.out`, '')
    host.child.kill('SIGUSR2')
    heaps.push(Number(await waitUntil(() => readFileSync(`${probe}.out`, 'utf8'))))
  }
  const toBatch = number => async () => {
    if (number === 20 || number === 60) await readHeap()
    return delegateCall(
      environment.scriptModel(range(100).map(index => toolCall('own_notes', { tag: String(number * 100 + index) }))),
    )
  }
  const main = environment.scriptModel(...range(100).map(toBatch), async () => (await readHeap(), createTodoStep(0)))
  const host = environment.headless(main, {
    rows: [createNeighbourPlugin(environment).row, { id: 'heap', name: probe }],
    env: { NODE_OPTIONS: '--expose-gc' },
  })
  await host.exited
  const answered = client.events.filter(event => event.type === 'ended').length
  printRow(
    `a host's heap after 2,000, 6,000 and ${answered.toLocaleString('en')} answered requests`,
    '',
    heaps.map(bytes => `${(bytes / 1e6).toFixed(1)} MB`).join(', '),
  )
}

export default async () => {
  await measureScaling('default: lean', 10_000, 'tools', measureTools)
  await measureScaling('default: { main: lean, subagents: lean }', 200, 'subagents at once', measureSubagents)
  await measureScaling(ESCALATION, 500, 'waiting requests', measureRequests)
  await measureScaling(ESCALATION, 20, 'hosts', measureHosts)
  await measureScaling('default: lean', 5000, 'messages', measureHistory)
  await measureScaling('', 100, 'MB of audit log', measureAuditLog)
  await measureScaling('default: lean', 1000, 'tools in a burst, 50 agents', measureToolBurst)
  await withEnvironment(`${ESCALATION}ask: [own_notes]`, measureHeap)
}
