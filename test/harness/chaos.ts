import { buildAgentTree } from '../../src/client/agent-tree.ts'
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { ApprovalClient } from './approval-client.ts'
import { createNeighbourPlugin } from './neighbour.ts'
import { createSeededRandom, sleep, waitUntil } from './wait.ts'
import { startUpstreamProxy, startWebServer } from './servers.ts'
import {
  bashCall,
  BIN,
  toolCall,
  delegateCall,
  GUARD_ROW,
  readLines,
  saveFile,
  NO_TOOL_UPDATES,
} from './test-environment.ts'

const buildPolicy = escalation => `subagentEscalation: ${escalation}
default: { subagents: loading }
profiles: { loading: { onDemand: [own_notes] } }
ask: [own_notes]
allow: [own_notes(tag=free-*), group:confined, url(free-*.test)]
deny: [own_notes(tag=denied-*), url(denied-*.test)]
`

/** Each call has a unique tag. A connection's tag is its hostname. */
const getCallTag = ({ summary }) => /(?:call|free|denied)-\d+/.exec(summary)[0]

/** The tools that a rule asks about, each with the widest rule for a grant. */
const GRANT_RULE_BY_TOOL = { own_notes: 'own_notes', network: 'url(*.test)' }

export const FAST_STEPS = [
  'startCall',
  'startCall',
  'startCall',
  'allow',
  'allow',
  'deny',
  'race',
  'replay',
  'interrupt',
  'disconnect',
  'toggleEscalation',
  'deleteRun',
  'fullDisk',
  'grant',
  'grant',
  'revoke',
  'reuseGrant',
  'reuseGrant',
  'startRuleCall',
  'pause',
  'resume',
  'stop',
  'wake',
]
/** The sources of DSH's own messages that start a turn, and one of another plugin. */
const WAKE_SOURCES = [
  'schedule',
  'goal',
  'tool-jobs',
  'agent-message',
  'subagent-settled',
  'cordis-host-runner',
  'hook',
]
export const SLOW_STEPS = ['killTui', 'killRelay', 'killHost', 'reloadPlugin']

/** Runs random calls, answers and faults on a real web host, and checks that only approved calls ran. */
export class ChaosRunner {
  /** The tags of the calls that were approved. */
  approved = new Set()
  /** The requests of hosts that were killed, which cannot have recorded a resolution. */
  orphaned = new Set()
  /** The requests that ended while the disk was full. */
  unrecorded = new Set()
  /** The grants that were made, each with an upper bound on its expiry time. */
  grants = []
  /** The session of each call, and when its turn was started. */
  calls = new Map()
  /** The paused turns, and the tags of calls that were paused or stopped and never resumed. */
  paused = []
  forbidden = new Set()
  /** The requests that reached the model although their agent was stopped or paused. */
  woken = []
  /** The hostnames that the user's upstream proxy was asked for. */
  requestedHosts = []
  turns = []
  answered = []
  stepCounts = {}
  callCount = 0

  static async start(environment) {
    const chaos = Object.assign(new ChaosRunner(), { environment, neighbour: createNeighbourPlugin(environment) })
    chaos.server = await startWebServer(environment)
    chaos.env = await startUpstreamProxy(environment, chaos.requestedHosts)
    environment.model.keepsRequests = false
    environment.setPolicy(buildPolicy(true))
    chaos.setMounted(true)
    chaos.clients = [environment.connectApprovalClient(), environment.connectApprovalClient()]
    await chaos.startHost()
    return chaos
  }

  setMounted(mounted) {
    saveFile(
      join(this.environment.stage.home, 'cordis.patch.yml'),
      JSON.stringify(mounted ? [{ insert: [GUARD_ROW] }] : []),
    )
  }

  async startHost() {
    this.host = await this.environment.web({
      guard: false,
      rows: [this.neighbour.row],
      patches: NO_TOOL_UPDATES,
      env: this.env,
    })
    await this.waitForClients()
  }

  waitForClients() {
    return waitUntil(() => this.clients.every(client => client.hosts.some(({ pid }) => pid === this.host.child.pid)))
  }

  async answer(client, request, allow) {
    const result = await (allow ? client.allow(request) : client.deny(request))
    if (result === 'allowed') this.approved.add(getCallTag(request))
    if (result !== 'gone') this.answered.push(request)
    return result
  }

  controlAgent({ id }, action) {
    const [client] = this.clients
    const host = [...client.homes.local.hosts.keys()].find(each => each.startsWith(`${this.host.child.pid}-`))
    return client.call('controlAgent', { host, id, action })
  }

  async killAfterRandomDelay(start, random) {
    const kill = start()
    await sleep(random.below(400))
    kill()
  }

  async startCall(random, session, tool, kind = 'call') {
    const { environment } = this
    const tag = `${kind}-${this.callCount++}`
    const turn = { session, tag, isOver: false }
    this.calls.set(tag, { session, tool, startedAt: Date.now() })
    const load = request => ((turn.childId = request.session), toolCall('load_tools', { names: ['own_notes'] }))
    const usesCallTool = tool === 'own_notes' && random.below(2) === 0
    const child = environment.scriptModel(
      load,
      tool === 'network'
        ? bashCall(`curl -s${random.pick(['', 'p'])} "${tag}.test:${this.server.port}/${tag}"`)
        : usesCallTool
          ? toolCall('call_tool', { name: tool, arguments: { tag } })
          : toolCall(tool, { tag }),
    )
    const main = await session.start(environment.scriptModel(delegateCall(child)))
    void main.done.then(() => ((turn.isOver = true), (turn.isFinished = true)))
    this.turns.push(turn)
    if (random.below(3) > 0)
      await waitUntil(() => turn.isOver || this.clients[0].requests.some(({ summary }) => summary.includes(`${tag}"`)))
    return turn
  }

  steps = {
    startCall: async random =>
      this.startCall(random, await this.host.session(), random.pick([...Object.keys(GRANT_RULE_BY_TOOL), 'parallel'])),
    startRuleCall: async random =>
      this.startCall(
        random,
        await this.host.session(),
        random.pick(Object.keys(GRANT_RULE_BY_TOOL)),
        random.pick(['free', 'denied']),
      ),
    /** A call that a rule would let run, by an agent that is paused. */
    pause: async () => {
      const session = await this.host.session()
      const turn = { session, tag: `free-${this.callCount++}`, isOver: false }
      this.forbidden.add(turn.tag)
      const paused = Promise.withResolvers()
      const step = async () => (
        paused.resolve(await this.controlAgent(session, 'pause')),
        toolCall('own_notes', { tag: turn.tag })
      )
      const main = await session.start(this.environment.scriptModel(step))
      void main.done.then(() => (turn.isOver = true))
      assert.equal(await paused.promise, 1)
      const [client] = this.clients
      await waitUntil(async () => {
        await client.call('watchAgents', { on: true })
        return buildAgentTree(client.homes.all).some(({ agent }) => agent.id === session.id && agent.call)
      })
      this.turns.push(turn)
      this.paused.push(turn)
    },
    /** Sends a non-user message to a stopped or paused agent. */
    wake: async random => {
      const session = await this.host.session()
      await this.controlAgent(session, random.pick(['stop', 'pause']))
      const { task } = this.environment.scriptModel(() => (this.woken.push(task), 'Awake.'))
      await session.command(`/wake ${random.pick(WAKE_SOURCES)} ${task}`)
      await sleep(random.below(100))
      await this.controlAgent(session, 'stop')
    },
    resume: async () => {
      const turn = this.paused.shift()
      if (!turn) return
      assert.ok(!this.neighbour.calls().includes(`own_notes ${turn.tag}`), 'a paused call ran')
      this.forbidden.delete(turn.tag)
      await this.controlAgent(turn.session, 'resume')
    },
    stop: async (random, request) => {
      const turn = this.paused.shift() ?? this.turns.find(({ tag }) => request?.summary.includes(`${tag}"`))
      if (!turn) return
      await this.controlAgent(turn.session, 'stop')
      if (!this.approved.has(turn.tag)) this.forbidden.add(turn.tag)
      turn.isOver = turn.session.cancelled = true
    },
    grant: async random => {
      const request = random.pick(this.clients[0].requests.filter(({ tool }) => tool in GRANT_RULE_BY_TOOL))
      if (!request) return
      const [tag, { tool }] = [getCallTag(request), request]
      const seconds = random.pick([1, 600])
      const grantParams = { id: request.id, rules: [GRANT_RULE_BY_TOOL[tool]], scope: 'session', seconds, also: [] }
      const result = await this.clients[0]
        .call('grant', grantParams)
        .catch(error => assert.match(error.message, /do not cover/))
      if (result !== 'allowed') return
      this.approved.add(tag)
      this.grants.push({
        tool,
        session: this.calls.get(tag).session,
        host: this.host,
        expiresAt: Date.now() + seconds * 1000,
      })
    },
    revoke: async random => {
      const grant = random.pick(this.clients[0].hosts.flatMap(host => host.grants))
      if (!grant || !(await this.clients[0].call('revoke', { id: grant.id }))) return
      const sessionGrants = this.grants.filter(({ session }) => session.id === grant.sessionId)
      if (sessionGrants.length === 1) sessionGrants[0].expiresAt = Date.now()
    },
    /** A new call in a session that has had a grant. */
    reuseGrant: async random => {
      const isIdle = ({ session }) => this.turns.every(turn => turn.session !== session || turn.isFinished)
      const grant = random.pick(
        this.grants.filter(each => each.host === this.host && !each.session.cancelled && isIdle(each)).slice(-3),
      )
      if (grant) await this.startCall(random, grant.session, grant.tool)
    },
    allow: (random, request) => request && this.answer(random.pick(this.clients), request, true),
    deny: (random, request) => request && this.answer(random.pick(this.clients), request, false),
    race: async (random, request) => {
      const results = request
        ? await Promise.all(this.clients.map(client => this.answer(client, request, random.below(3) > 0)))
        : []
      assert.ok(results.filter(result => result !== 'gone').length <= 1, 'two clients both resolved one request')
    },
    replay: async random =>
      this.answered.length > 0 && assert.equal(await this.clients[0].allow(random.pick(this.answered)), 'gone'),
    interrupt: async random => {
      // A session's cancel ends whichever of its turns is running.
      const turn = random.pick(this.turns.filter(({ isFinished }) => !isFinished))
      if (!turn) return
      turn.session.cancelled = true
      await turn.session.cancel(turn.childId)
      turn.isOver = true
    },
    disconnect: async () => {
      this.clients.shift().stop()
      this.clients.push(this.environment.keep(new ApprovalClient(this.environment.stage.home)))
      await this.waitForClients()
    },
    toggleEscalation: random => this.environment.setPolicy(buildPolicy(random.below(2) === 0)),
    deleteRun: () => rmSync(this.environment.paths.run, { recursive: true, force: true, maxRetries: 5 }),
    fullDisk: async (random, request) => {
      const { audit } = this.environment.paths
      if (!request || !existsSync(audit)) return
      // The host is stopped for each swap, so that no record falls between the two files.
      const swap = change => (this.host.child.kill('SIGSTOP'), change(), this.host.child.kill('SIGCONT'))
      const eventCount = this.clients[0].events.length
      const before = this.clients[0].requests
      swap(() => (renameSync(audit, `${audit}.aside`), symlinkSync('/dev/full', audit)))
      assert.notEqual(await this.answer(this.clients[0], request, true), 'allowed', 'allowed without a record')
      swap(() => renameSync(`${audit}.aside`, audit))
      await this.clients[0].call('palettes', { refresh: true })
      const concurrentRequests = [
        ...before,
        ...this.clients[0].events.slice(eventCount).flatMap(event => event.request ?? []),
      ]
      for (const { id } of concurrentRequests)
        if (!this.clients[0].requests.some(waiting => waiting.id === id)) this.unrecorded.add(id)
    },
    killTui: random =>
      this.killAfterRandomDelay(() => {
        const { pty } = this.environment.tui()
        return () => pty.kill('SIGKILL')
      }, random),
    killRelay: random =>
      this.killAfterRandomDelay(() => {
        const relay = spawn(process.execPath, [BIN, 'relay'], { env: this.environment.env })
        relay.stdin
          .on('error', () => {})
          .write(
            `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'open', params: { by: 'relay', scope: 'live', attach: true } })}\n`,
          )
        return () => relay.kill('SIGKILL')
      }, random),
    killHost: async () => {
      this.host.child.kill('SIGKILL')
      await this.host.exited
      for (const { requestId } of this.environment.audit) this.orphaned.add(requestId)
      this.turns = []
      this.paused = []
      await this.startHost()
    },
    reloadPlugin: async () => {
      // With the plugin gone there are no rules, so no call may be in flight during the reload.
      await waitUntil(
        () =>
          this.turns.filter(turn => !turn.isOver && !this.paused.includes(turn)).length <=
          this.clients[0].requests.length,
      )
      this.paused = []
      const waitForHostCount = expected =>
        waitUntil(() => this.clients[0].hosts.length === expected, undefined, 3000).catch(() => false)
      await waitUntil(() => (this.setMounted(false), waitForHostCount(0)))
      await waitUntil(() => this.turns.every(turn => turn.isOver))
      for (const grant of this.grants) grant.expiresAt = Math.min(grant.expiresAt, Date.now())
      await waitUntil(() => (this.setMounted(true), waitForHostCount(1)))
      await this.waitForClients()
    },
  }

  /** Runs the steps for `seed` and waits for every turn, so a hung turn fails the run. */
  async run(seed, faults = []) {
    const random = createSeededRandom(seed)
    const names = ['startCall', ...Array.from({ length: 7 }, () => random.pick(FAST_STEPS))]
    for (const fault of faults) names.splice(1 + random.below(names.length), 0, fault)
    for (const name of names) {
      this.stepCounts[name] = (this.stepCounts[name] ?? 0) + 1
      await this.steps[name](random, random.pick(this.clients[0].requests))
    }
    this.environment.setPolicy(buildPolicy(true))
    while (this.paused.length > 0) await this.steps.resume()
    await waitUntil(
      async () => {
        for (const request of this.clients[0].requests)
          await this.answer(this.clients[0], request, random.below(2) === 0)
        return this.turns.every(turn => turn.isOver) && this.clients[0].requests.length === 0
      },
      () => `seed ${seed} hangs after ${names}, in ${this.turns.flatMap(turn => (turn.isOver ? [] : turn.tag))}`,
    )
    this.turns = []
    this.answered = this.answered.slice(-20)
  }

  /** Checks all runs so far, and returns how many requests and calls there were. */
  check() {
    const reached = this.requestedHosts.map(host => host.replace('.test', ''))
    const ran = [...this.neighbour.calls().map(line => line.split(' ')[1]), ...reached]
    const records = readLines(this.environment.paths.audit).map(line => JSON.parse(line))
    const answers = Map.groupBy(
      records.filter(record => record.type === 'answer'),
      record => record.requestId,
    )
    const recorded = new Set(
      [...answers.values()]
        .flat()
        .filter(record => record.outcome === 'allowed')
        .map(record => getCallTag(record)),
    )
    const requests = records.filter(record => record.type === 'request')

    assert.deepEqual(
      ran.filter(tag => this.forbidden.has(tag) || tag.startsWith('denied-')),
      [],
      'paused, stopped or denied calls ran',
    )
    assert.deepEqual(this.woken, [], 'stopped or paused agents were woken')
    const unapprovedTags = ran.filter(tag => !this.approved.has(tag) && !tag.startsWith('free-'))
    const wasGranted = ({ session, tool, startedAt }) =>
      this.grants.some(grant => grant.session === session && grant.tool === tool && grant.expiresAt > startedAt)
    assert.deepEqual(
      unapprovedTags.filter(tag => !wasGranted(this.calls.get(tag))),
      [],
      'calls ran unapproved',
    )
    assert.equal(new Set(ran).size, ran.length, 'a call ran twice')
    assert.deepEqual(
      [...this.approved].filter(tag => !recorded.has(tag)),
      [],
      'approvals have no record',
    )
    for (const { requestId } of requests) {
      const mayLackRecord = this.orphaned.has(requestId) || this.unrecorded.has(requestId)
      assert.ok(
        [1, ...(mayLackRecord ? [0] : [])].includes(answers.get(requestId)?.length ?? 0),
        `${requestId} did not end exactly once`,
      )
    }
    return { requests: requests.length, ran: ran.length, reached: reached.length, granted: unapprovedTags.length }
  }
}
