// How often a live model reaches a tool that is on demand. docs/performance.md says how to run it.
import { randomUUID } from 'node:crypto'
import { findBuiltinProfile } from '../../src/policy/builtin-profiles.ts'
import { NO_TOOL_UPDATES, saveFile } from '../../test/harness/test-environment.ts'
import { LIVE_TASKS } from '../live-tasks.ts'
import { withEnvironment, printRow } from '../measure.ts'
import { createRealServerRows } from '../real-servers.ts'

const {
  LIVE_URL,
  LIVE_MODEL,
  LIVE_KEY,
  LIVE_HALF = 'report',
  LIVE_SIDES = 'sent,lean',
  LIVE_TOKENS = 4000,
  LIVE_OPENING,
  LIVE_LOG,
} = process.env
const MAX_STEPS = 4

/** Nothing that the model tries leaves the workspace: whatever asks is denied. */
const RULES = `ask: [group:changes, web_fetch, subagent, subagent_fork, ask_user_question]
allow: ["mcp__*", write(**), bash(ls *), bash(cat *), bash(grep *), bash(echo *), bash(pwd)]
deny: [web_search(${'queries'}=*)]`

/** The baseline has no loader, and no server's tools but those of the one that the task needs. */
function buildBaselinePolicy(tool) {
  const own = LIVE_TASKS.flatMap(({ tools }) => tools).filter(name => !name.startsWith('mcp__'))
  const neededTools = tool.startsWith('mcp__') ? [tool.replace(/(?<=\w__\w+__).*/, '*')] : own
  const tools = [...findBuiltinProfile('lean').profile.tools, ...new Set(neededTools)]
  return `default: sent\nprofiles: { sent: { mode: allow, tools: ${JSON.stringify(tools)} } }`
}

/** The model must continue from `prefill`, if given. llama.cpp supports this. */
async function requestCompletion(history, schemas, prefill) {
  const messages = prefill ? [...history, { role: 'assistant', content: prefill }] : history
  const tools = schemas.map(schema => ({ type: 'function', function: schema }))
  const body = JSON.stringify({
    model: LIVE_MODEL,
    messages,
    tools,
    temperature: 0,
    max_tokens: Number(LIVE_TOKENS),
  })
  const headers = { 'content-type': 'application/json', ...(LIVE_KEY && { authorization: `Bearer ${LIVE_KEY}` }) }
  // `fetch` gives up after five minutes, and a small machine takes longer over the first request.
  const { request } = await import(`node:${new URL(LIVE_URL).protocol.slice(0, -1)}`)
  const response = await new Promise((resolve, reject) =>
    request(`${LIVE_URL}/chat/completions`, { method: 'POST', headers }, resolve).on('error', reject).end(body),
  )
  const text = Buffer.concat(await response.toArray()).toString()
  if (response.statusCode !== 200) throw new Error(`${LIVE_URL} answered ${response.statusCode}: ${text}`)
  const { message } = JSON.parse(text).choices[0]
  // A small model may write its call without the tags that its server looks for.
  const untaggedCall = /\{\s*"name": "(.+?)",\s*"arguments": (\{.*?\})\s*\}(?!\s*[,\]}])/s
  const [, name, args] = (!message.tool_calls?.length && untaggedCall.exec(message.content)) || []
  const call = { id: randomUUID(), type: 'function', function: { name, arguments: args } }
  return name ? { role: 'assistant', content: '', tool_calls: [call] } : message
}

function parseToolCall({ function: { name, arguments: text } }) {
  try {
    return { name, arguments: JSON.parse(text) }
  } catch {
    // DSH would end the turn.
    return { name, arguments: {} }
  }
}

/** Servers that list what the real ones do, and only check a call's required arguments. */
async function createStubServers(environment) {
  const [{ schemas }] = (
    await environment.finish(environment.scriptModel(), { rows: createRealServerRows(environment), guard: false })
  ).requests
  const named = schemas.flatMap(({ name, description, parameters }) => {
    const [, server, tool] = /^mcp__(\w+?)__(.+)/.exec(name) ?? []
    return server ? { server, tool: { name: tool, description, inputSchema: parameters } } : []
  })
  return [...Map.groupBy(named, each => each.server)].map(
    ([server, members]) =>
      environment.mcp(
        server,
        members.map(each => each.tool),
        '',
      ).row,
  )
}

/** Runs one task on a real host, with the live model's replies in place of a script. */
function runTask(environment, session, { task, tools }) {
  const { promise, resolve, reject } = Promise.withResolvers()
  const messages = []
  const outcome = { reached: false, loaded: false, wasPrefilled: false }
  const requestReply = async (history, schemas) => {
    const own = outcome.wasPrefilled ? {} : await requestCompletion(history, schemas)
    if (own.tool_calls?.length || !LIVE_OPENING || tools.length === 0) return own
    outcome.wasPrefilled = true
    return requestCompletion(history, schemas, LIVE_OPENING)
  }
  let [sentTextCount, steps, calls] = [0, 0, []]
  const runStep = async ({ system, schemas, userTexts, results }) => {
    if (steps > 0 && calls.length === 0) return 'Done.'
    const names = calls.map(call => (call.name === 'call_tool' ? call.arguments?.name : call.name))
    const isExpectedTool = name => tools.some(tool => tool === name || tool.endsWith(`__${name}`))
    // A call that only the `web_search` deny rule blocked counts as reached.
    outcome.reached = names.some(
      (name, index) => isExpectedTool(name) && /^(?!Error)|rule: web_search/.test(results[index]),
    )
    outcome.loaded ||= calls.some(({ name }) => /^(?:load_tools|call_tool|mcp__)/.test(name))
    const ids = messages.at(-1)?.tool_calls?.map(call => call.id) ?? []
    messages.push(...results.map((content, index) => ({ role: 'tool', tool_call_id: ids[index], content })))
    // DSH puts its notes after the task, and a small model then answers those.
    const newTexts = userTexts.slice(sentTextCount).sort((a, b) => Number(a === task) - Number(b === task))
    if (newTexts.length > 0) messages.push({ role: 'user', content: newTexts.join('\n\n') })
    sentTextCount = userTexts.length
    const isOver = outcome.reached || ++steps > MAX_STEPS
    if (!isOver) messages.push(await requestReply([{ role: 'system', content: system }, ...messages], schemas))
    calls = messages.at(-1).tool_calls?.map(parseToolCall) ?? []
    if (calls.length > 0) return calls
    if (LIVE_LOG) console.error(JSON.stringify({ task, ...outcome, messages }))
    return (resolve(outcome), 'Done.')
  }
  // DSH retries after a five-minute timeout. The retry shares the pending reply.
  let pending
  const runStepOnce = request => (pending ??= runStep(request).finally(() => (pending = undefined)))
  environment.model.addScript(
    task,
    Array(100).fill(request => runStepOnce(request).catch(error => (reject(error), 'Failed.'))),
  )
  return session.start({ task }).then(() => promise)
}

const measureVariant = (name, tasks) =>
  withEnvironment(`${RULES}\ndefault: lean`, async environment => {
    saveFile(environment.inside('notes.txt'), 'Ask about the discount.\n')
    saveFile(environment.inside('src/total.js'), 'export const total = (sum, discount) => sum - discount\n')
    const client = environment.connectApprovalClient()
    client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request, 'Use another tool.'))
    const host = await environment.web({ rows: await createStubServers(environment), patches: NO_TOOL_UPDATES })
    const outcomes = []
    for (const task of tasks) {
      if (name === 'sent') environment.setPolicy(`${RULES}\n${buildBaselinePolicy(task.tools[0])}`)
      outcomes.push({ ...task, ...(await runTask(environment, await host.session(), task)) })
    }
    const [withTools, withoutTools] = [true, false].map(needs =>
      outcomes.filter(({ tools }) => tools.length > 0 === needs),
    )
    const formatShare = (all, test) => (all.length > 0 ? `${all.filter(test).length} of ${all.length}` : '')
    return [
      formatShare(withTools, ({ reached, wasPrefilled }) => reached && !wasPrefilled),
      formatShare(withTools, ({ reached }) => reached),
      formatShare(withoutTools, ({ loaded }) => loaded),
    ]
  })

export default async () => {
  if (!LIVE_URL) return printRow('skipped: LIVE_URL names no endpoint')
  const tasks = LIVE_TASKS.filter((_, index) => LIVE_HALF === 'all' || index % 2 === Number(LIVE_HALF === 'report'))
  const variants = {}
  for (const name of LIVE_SIDES.split(','))
    variants[name] = await measureVariant(name, name === 'sent' ? tasks.filter(({ tools }) => tools.length > 0) : tasks)
  const labels = [
    `the right tool runs within ${MAX_STEPS} steps`,
    'the same where a reply with no call is made to begin one',
    'a task that needs none loads or calls one',
  ]
  labels.forEach((label, index) =>
    printRow(label, variants.sent?.[index] ?? '', variants.lean?.[index] ?? '', LIVE_MODEL ?? ''),
  )
}
