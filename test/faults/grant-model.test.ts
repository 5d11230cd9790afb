import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { GrantService } from '../../src/plugin/requests/grant-service.ts'
import { Grants } from '../../src/plugin/requests/grants.ts'
import { RequestQueue } from '../../src/plugin/requests/request-queue.ts'
import { analyseCall } from '../../src/calls/analyse-call.ts'
import { nodeFileSystem } from '../../src/base/disk.ts'
import { LINUX } from '../../src/calls/platform.ts'
import { evaluatePolicy, createDefaultCaller, attachRestrictionMatches } from '../../src/policy/evaluate-policy.ts'
import { parsePolicy } from '../../src/policy/parse.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

const { policy } = parsePolicy('ask: [bash]')
const executionContext = {
  platform: LINUX,
  workspace: '/w',
  workingDirectory: '/w',
  homeDirectory: '/u',
  dshHome: '/u/.dsh',
  disk: nodeFileSystem,
}

/** Two sessions, each with a main agent and a subagent. */
const AGENTS = ['a', 'b'].flatMap(id => {
  const [main, child] = [{ id }, { id: `${id}1` }]
  return [Object.assign(main, { chain: [main] }), Object.assign(child, { chain: [main, child] })]
})

const step = fc.record({
  kind: fc.constantFrom('call', 'call', 'call', 'grant', 'grant', 'revoke', 'wait', 'lateTimers', 'dispose', 'disk'),
  agent: fc.constantFrom(...AGENTS),
  program: fc.constantFrom('make', 'tsc'),
  scope: fc.constantFrom('agent', 'session'),
  number: fc.nat(5),
})

test("no call runs under an expired, revoked, unrecorded or another session's grant", async () => {
  let autoApproved = 0
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), steps => {
      let diskFull = false
      const record = () => !diskFull
      const grants = new Grants({ record }, () => {})
      const queue = new RequestQueue({
        record,
        incrementCounter() {},
        broadcast() {},
        onChange() {},
        isReachable: () => true,
      })
      const grantService = new GrantService(queue, grants)
      // The model: the created grants and the pending requests.
      const [modelGrants, pending] = [[], new Map()]
      const covers = (grant, { agent, program }) =>
        grant.expiresAt > Date.now() &&
        grant.program === program &&
        grant.holder === (grant.scope === 'agent' ? agent : agent.chain[0])

      steps.forEach(({ kind, agent, program, scope, number }, index) => {
        if (kind === 'call') {
          const call = {
            tool: { name: 'bash' },
            isListed: true,
            analysis: analyseCall('bash', { command: `${program} x` }, executionContext),
          }
          const createCaller = extraGrants => ({
            ...createDefaultCaller({ preset: null, role: 'main' }),
            grants: [...grants.getRuleSets(agent), ...extraGrants],
          })
          const isCoveredBy = extraGrants => evaluatePolicy(policy, createCaller(extraGrants), call).verdict === 'allow'
          expect(isCoveredBy([])).toBe(modelGrants.some(grant => covers(grant, { agent, program })))
          if (isCoveredBy([])) return void autoApproved++
          const getWatchedCall = () => attachRestrictionMatches(policy, createCaller([]), call.tool, call.analysis)
          queue.submit({
            request: { id: String(index) },
            agent,
            isCoveredBy,
            getWatchedCall,
            getDenialCause() {},
            refreshRequest() {},
          })
          if (!diskFull) pending.set(String(index), { agent, program })
        } else if (kind === 'grant' && pending.size > 0) {
          const [id, requester] = [...pending][number % pending.size]
          const also = [...pending.keys()].filter((_, position) => position !== number)
          const grantParams = { id, rules: [`bash(${requester.program} *)`], scope, seconds: number + 1, also }
          expect(grantService.createGrants(grantParams, 'person')).toBe(diskFull ? 'failed' : 'allowed')
          pending.delete(id)
          if (diskFull) return
          const holder = scope === 'agent' ? requester.agent : requester.agent.chain[0]
          const grant = {
            id: grants.all.at(-1).id,
            program: requester.program,
            scope,
            holder,
            expiresAt: Date.now() + grantParams.seconds * 1000,
          }
          modelGrants.push(grant)
          for (const other of also) if (pending.has(other) && covers(grant, pending.get(other))) pending.delete(other)
        } else if (kind === 'revoke' && modelGrants[number]) {
          grantService.revoke(modelGrants[number].id, 'person')
          modelGrants[number].expiresAt = 0
        } else if (kind === 'dispose') {
          grants.release(agent)
          for (const grant of modelGrants) if (grant.holder === agent) grant.expiresAt = 0
        } else if (kind === 'wait') vi.advanceTimersByTime(number * 1000)
        else if (kind === 'lateTimers') vi.setSystemTime(Date.now() + number * 1000)
        else if (kind === 'disk') diskFull = !diskFull && number === 0
        expect(queue.requests.map(({ id }) => id)).toEqual([...pending.keys()])
      })
      vi.clearAllTimers()
    }),
    { numRuns: 300 },
  )
  expect(autoApproved).toBeGreaterThan(50)
})
