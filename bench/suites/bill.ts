import { waitUntil } from '../../test/harness/wait.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  wrapInProgram,
  NO_TOOL_UPDATES,
} from '../../test/harness/test-environment.ts'
import { withEnvironment, printRow } from '../measure.ts'
import { createRealServerRows } from '../real-servers.ts'

const CACHE_PRICES = [1 / 10, 1 / 30, 1 / 50]
const LOADS =
  `github__get_issue playwright__browser_navigate memory__search_nodes github__list_commits filesystem__list_directory
  playwright__browser_click github__search_code memory__read_graph playwright__browser_snapshot github__create_issue`
    .split(/\s+/)
    .map(name => `mcp__${name}`)
const KEPT_TOOLS = 'read, write, edit, glob, grep, bash, subagent, todo_write'

/** A request in the order in which a provider caches it. A tool that is deferred counts where the history adds it. */
function splitCacheSegments({ body: { system, tools = [], messages } }) {
  const listAddedTools = message =>
    tools.filter(
      tool =>
        tool.defer_loading &&
        message.content.some(
          block => block.type === 'tool_addition' && JSON.stringify(block).includes(`"${tool.name}"`),
        ),
    )
  const [first, ...rest] = messages.map(message => [message, listAddedTools(message)])
  const listed = tools.filter(tool => !tool.defer_loading)
  return [system, listed, first, ...rest].map(segment => JSON.stringify(segment))
}

/** The billed bytes of `requests` at each of `CACHE_PRICES`, with a prefix cache of all earlier requests. */
function computeCosts(requests) {
  const cache = new Map()
  let [uncached, cached] = [0, 0]
  for (const segments of requests.map(splitCacheSegments)) {
    let cacheNode = cache
    for (const segment of segments) {
      if (cacheNode.has(segment)) cached += Buffer.byteLength(segment)
      else uncached += (cacheNode.set(segment, new Map()), Buffer.byteLength(segment))
      cacheNode = cacheNode.get(segment)
    }
  }
  return CACHE_PRICES.map(price => uncached + cached * price)
}

/** Steps with 3.5 kB of output each, and the loads spread among them. */
function createSteps(length, loads, seed = 0) {
  const getStart = index => 100_000 + (seed * length + index) * 500
  const steps = Array.from({ length }, (_, index) => [bashCall(`seq ${getStart(index)} ${getStart(index) + 499}`)])
  loads.forEach((name, index) =>
    steps[Math.floor(((index + 0.5) * length) / loads.length)].unshift(toolCall('load_tools', { names: [name] })),
  )
  return steps.flat()
}

/** Each runs one kind of session with `loads`, and returns its requests. */
const SESSIONS = {
  plain: length => async (environment, options, loads, isCode) => {
    const steps = createSteps(length, loads)
    const script = isCode
      ? await (await (await environment.web(options)).session(CODE_PRESET)).turn(...steps.map(wrapInProgram))
      : await environment.finish(environment.scriptModel(...steps), options)
    return script.requests
  },
  async compacted(environment, options, loads) {
    const session = await (await environment.web(options)).session()
    environment.model.summary = `The agent counted, and used ${loads.join(', ')}.`
    const before = await session.turn(...createSteps(30, loads))
    await waitUntil(async () => (await session.command('/compact')).result.text.includes('Compacted'))
    return [...before.requests, ...(await session.turn(...createSteps(30, [], 1))).requests]
  },
  async withSubagents(environment, options, loads) {
    const children = Array.from({ length: 10 }, (_, index) =>
      environment.scriptModel(...createSteps(12, loads.slice(index, index + 1), index)),
    )
    await environment.finish(environment.scriptModel(...children.map(child => delegateCall(child))), options)
    return environment.model.requests
  },
}

/** `mode` is `stock`, `ours`, or `floor`: only the kept tools and those that are used. A load is a step more. */
function measureCost({ patches, isCode }, script, loadCount, mode) {
  const loads = LOADS.slice(0, loadCount)
  const floor = `{ floor: { mode: allow, tools: [${[KEPT_TOOLS, ...loads].join(', ')}] } }`
  const profile = mode === 'floor' ? 'floor' : 'lean'
  return withEnvironment(
    `default: { main: ${profile}, subagents: ${profile} }\nprofiles: ${floor}`,
    async environment => {
      const options = { rows: createRealServerRows(environment), patches, guard: mode !== 'stock' }
      return computeCosts(await script(environment, options, mode === 'ours' ? loads : [], isCode))
    },
  )
}

export default async () => {
  const routes = {
    'deepseek-flash': {},
    'deepseek-v4-pro': { patches: NO_TOOL_UPDATES },
    'code mode': { isCode: true },
  }
  for (const [name, route] of Object.entries(routes)) {
    for (const [label, script, loads] of [
      ['10 steps', SESSIONS.plain(10), 10],
      ['60 steps', SESSIONS.plain(60), 3],
      ['200 steps', SESSIONS.plain(200), 5],
      ...(route.isCode
        ? []
        : [
            ['60 steps with a compaction', SESSIONS.compacted, 3],
            ['a main agent and ten subagents of 12 steps', SESSIONS.withSubagents, 10],
          ]),
    ]) {
      if (process.env.STEPS && !label.startsWith(`${process.env.STEPS} steps`)) continue
      const costs = []
      for (const mode of ['stock', 'floor', 'ours']) costs.push(await measureCost(route, script, loads, mode))
      const formatCostRatios = other => costs[2].map((cost, index) => (cost / other[index]).toFixed(2)).join(', ')
      printRow(
        `${name}, ${label}, ${loads} loads; cache at 1/10, 1/30, 1/50`,
        'stock DSH',
        formatCostRatios(costs[0]),
        `of the floor: ${formatCostRatios(costs[1])}`,
      )
    }
  }
}
