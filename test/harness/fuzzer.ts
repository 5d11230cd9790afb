// Mutates policies and socket messages. Run as a program, under a memory cap: fuzzer.ts SEED ROUNDS
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { PassThrough } from 'node:stream'
import { setImmediate } from 'node:timers/promises'
import { parse } from 'yaml'
import { Channel } from '../../src/ipc/channel.ts'
import { homeEventSchema, homeMethods } from '../../src/ipc/home-protocol.ts'
import { hostMethods } from '../../src/ipc/host-protocol.ts'
import { RpcClient, createRpcHandler } from '../../src/ipc/rpc.ts'
import { evaluatePolicy, createDefaultCaller } from '../../src/policy/evaluate-policy.ts'
import { rewritePolicyText } from '../../src/policy/edit/rewrite.ts'
import { UserFacingError } from '../../src/base/user-facing-error.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { describeProblem } from '../../src/base/problem.ts'
import { createMutator } from './mutate.ts'
import { createSeededRandom } from './wait.ts'

const [seed, rounds] = process.argv.slice(2).map(Number)
const random = createSeededRandom(seed)
const FRAGMENTS = [
  '[',
  ']',
  '{',
  '}',
  ': ',
  ', ',
  '- ',
  '? ',
  '\n',
  '\n  ',
  '\t',
  '\r',
  '"',
  "'",
  '#',
  '*a',
  '&a ',
  '<<: ',
  '!!js ',
  '|',
  '>',
  '---\n',
  '~',
  '\0',
  '\ufffd',
  '__proto__',
  'group:',
  'true',
  'null',
  '1e999',
  '\\',
]

const mutate = createMutator(random, FRAGMENTS)

const counts = { valid: 0, invalid: 0, denials: 0, served: 0, dropped: 0 }
const policy = readFileSync(new URL('../fixtures/policy.yaml', import.meta.url), 'utf8')
const messages = [
  { id: 1, method: 'answer', params: { id: 'abc', allow: false, note: 'no' } },
  { id: 1, method: 'card', params: { id: 'abc' } },
  { method: 'event', params: { type: 'ended', id: 'abc', outcome: 'denied', by: 'x' } },
  {
    method: 'event',
    params: { type: 'policy', source: { kind: 'unreadable', problem: { key: 'policy.tabs', params: { a: 1 } } } },
  },
].map(message => JSON.stringify({ jsonrpc: '2.0', ...message }))

/** Returns undefined if `text` is not valid YAML. */
function parseStrictYaml(text) {
  try {
    return parse(text, { logLevel: 'error' })
  } catch {
    return undefined
  }
}

function checkPolicy(text) {
  const { policy, problems } = parsePolicy(text)
  counts[policy ? 'valid' : 'invalid']++
  if (!policy) {
    const blank = { value: '', name: '', cause: '', where: '', tag: '' }
    assert.doesNotMatch(describeProblem({ ...problems[0], params: { ...problems[0].params, ...blank } }), /\{\w+\}/)
    assert.ok((problems[0].line ?? 1) <= text.split(/\r\n|[\r\n]/).length, `an error is past the end of\n${text}`)
    return
  }
  // The lenient parser must keep every deny rule that the strict parser finds.
  const { deny, enabled, dryRun } = parseStrictYaml(text) ?? {}
  if (Array.isArray(deny) && deny.includes('ralph') && enabled === undefined && dryRun === undefined) {
    counts.denials++
    const { verdict } = evaluatePolicy(policy, createDefaultCaller({ preset: 'standard', role: 'main' }), {
      tool: { name: 'ralph' },
      isListed: true,
    })
    assert.equal(verdict, 'deny', text)
  }
  try {
    assert.deepEqual(parsePolicy(rewritePolicyText(text, rules => ({ ...rules, ask: ['x'] }))).policy.rules, {
      ...policy.rules,
      ask: ['x'],
    })
  } catch (error) {
    if (!(error instanceof UserFacingError)) throw error
  }
}

/** Asserts that handlers and listeners receive the values in `line` unchanged and correctly typed. */
function checkMessage(line) {
  const input = new PassThrough()
  const deliveries = []
  const rpc = new RpcClient(homeMethods, homeEventSchema, event => deliveries.push([event, sentParams]))
  const record = params => (deliveries.push([params, sentParams]), null)
  let sentParams
  const channel = new Channel(input, new PassThrough(), 4096, {
    onLine: received => {
      sentParams = JSON.parse(received).params
      return received.includes('event') ? rpc.receive(received) : answer(received)
    },
    onClose: () => counts.dropped++,
  })
  const answer = createRpcHandler(channel, hostMethods, { answer: record, card: record })
  for (const bytes of [Buffer.from(line), Buffer.from('\n')]) input.emit('data', bytes)
  for (const [actual, sent] of deliveries) {
    counts.served++
    assert.ok(
      ['undefined', 'boolean'].includes(typeof actual.allow) && actual.allow === sent.allow,
      `a changed answer: ${line}`,
    )
    assert.ok(actual.id === sent.id && (actual.id === undefined || /^[\w-]+$/.test(actual.id)), `a bad id: ${line}`)
  }
}

for (let round = 0; round < rounds; round++) {
  checkPolicy(mutate(policy))
  checkMessage(mutate(random.pick(messages)))
  // Replies and stream callbacks run between turns of the event loop, and hold their channel until then.
  await setImmediate()
}
assert.deepEqual(Object.keys(Object.prototype), [])
console.log(JSON.stringify(counts))
