import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { parseHost } from '../../src/base/addresses.ts'
import { analyzeConnection, evaluateConnection } from '../../src/policy/evaluate-connection.ts'
import { createDefaultCaller } from '../../src/policy/evaluate-policy.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { getStartRules, detectStart, STARTS, withStart } from '../../src/policy/starts.ts'
import { PolicyFixture } from '../harness/policy-fixture.ts'

const fixture = new PolicyFixture()
afterAll(() => fixture.stage.remove())

const AUTO = getStartRules('auto')
const confinement = { isConfined: true, blocksRestrictedFiles: true, filtersConnections: true, hasPrivateTemp: true }

test('under auto, code runs unasked, and what matters asks', () => {
  const expected = {
    allow: [
      'npm test',
      'cd sub && ./build > out 2>&1',
      'cd sub',
      'git add -A && git commit -m a',
      'git config user.name a',
      'cat "$DIR/x"',
      'kubectl get pods',
      'docker run --help',
      'npm run format',
      'pnpm format && make shutdown',
      'uv run ruff format src',
      'pytest -k shutdown',
      'cd /tmp && rm -rf scratch',
      'cp -r src /tmp/copy && echo > /tmp/copy.log',
    ],
    ask: [
      'make && git push',
      'unknown-wrapper shutdown',
      'npm run clean -- rm -rf src',
      'npx shutdown',
      'cat .env',
      'rm README',
      'rm -rf dist',
      'rm -rf /tmp/a src',
      'rm -rf /tmp/../etc',
      'ln -s "$PWD/src" /tmp/a && rm -rf /tmp/a/',
      'mv src /tmp/a && rm -rf /tmp/a',
      'mv README /tmp',
      'git $X',
      'docker run a',
      'timeout 9 ssh box make',
      'docker run a --help',
      'cp README .git/hooks/pre-commit',
      'echo a >> .git/config',
      'sudo make install',
      'dsh-guard-tui allow 1',
    ],
  }
  expect(fixture.findVerdictMismatches(AUTO, expected, { confinement })).toEqual([])
  expect(fixture.findVerdictMismatches(AUTO, { ask: ['npm test', 'cd /tmp && rm -rf scratch'] })).toEqual([])
})

test("a person's own rules come before group:confined, also in the temp folder", () => {
  const policy = {
    ask: [...AUTO.ask, 'bash(rm -r)'],
    allow: [{ rule: 'group:confined', except: ['bash(make deploy)'] }, 'bash(npm test)'],
  }
  const expected = { ask: ['rm -rf /tmp/a', 'make deploy'], allow: ['make'] }
  expect(fixture.findVerdictMismatches(policy, expected, { confinement })).toEqual([])
  expect(fixture.evaluate(policy, 'npm test', { confinement }).autoApprovedBy).toMatchObject([
    { pattern: 'bash(npm test)' },
  ])
})

const getConnectionVerdict = (rules, host, port, reach) =>
  evaluateConnection(
    parsePolicy(JSON.stringify(rules)).policy,
    createDefaultCaller({ preset: null, role: 'main' }),
    analyzeConnection({ host: parseHost(host), port }, fixture.executionContext),
    reach,
  ).verdict

const REACHES = ['listed', 'unrestricted', 'undenied']

test.each([
  ['a.test', 443, 'allow allow allow'],
  ['b.test', 443, 'ask allow allow'],
  ['ask.test', 22, 'ask ask allow'],
  ['x.deny.test', 80, 'deny deny deny'],
  ['db.test', 5432, 'allow allow allow'],
  ['db.test', 22, 'ask allow allow'],
  ['paths.test', 443, 'ask ask ask'],
  ['part.test', 443, 'ask allow allow'],
])('a connection to %s:%d gets %s', (host, port, verdicts) => {
  const rules = {
    ask: ['group:changes', 'url(ask.test)'],
    allow: ['url(a.test)', 'url(*.deny.test)', 'url(ask.test)', 'url(db.test:5432)', 'url(part.test/docs)'],
    deny: ['url(*.deny.test)', 'url(paths.test/admin)'],
  }
  expect(REACHES.map(reach => getConnectionVerdict(rules, host, port, reach)).join(' ')).toBe(verdicts)
})

test('no spelling of a denied address gets past its rule', async () => {
  const listEquivalentForms = ([a, b, c, d]) => {
    const number = ((a * 256 + b) * 256 + c) * 256 + d
    const all = [`${a}.${b}.${c}.${d}`, `${number}`, `0x${number.toString(16)}`, `0${a.toString(8)}.${b}.${c}.${d}.`]
    return [...all, `::ffff:${all[0]}`, ...(a === 127 ? ['LocalHost.', 'a.localhost', '::1', '0.0.0.0', '::'] : [])]
  }
  const byte = fc.integer({ min: 0, max: 255 })
  const address = fc.tuple(fc.oneof(fc.constant(127), fc.integer({ min: 1, max: 223 })), byte, byte, byte)
  await fc.assert(
    fc.property(address, fc.integer({ min: 1, max: 65535 }), fc.constantFrom(...REACHES), (bytes, port, reach) => {
      const rules = { allow: ['url(*)'], deny: [`url(${bytes.join('.')}:${port})`] }
      expect(
        listEquivalentForms(bytes).filter(host => getConnectionVerdict(rules, host, port, reach) !== 'deny'),
      ).toEqual([])
    }),
  )
})

test("any series of starts ends in the last, and keeps a person's own rules in their order", async () => {
  const own = fc.shuffledSubarray(['bash', 'write(src/**)', 'url(a.test)', { rule: 'write(**)', except: ['write(a)'] }])
  await fc.assert(
    fc.property(own, own, fc.array(fc.constantFrom(...STARTS), { minLength: 1 }), (ask, allow, starts) => {
      const rules = starts.reduce((each, start) => withStart(start)(each), { ask, allow, deny: ['a'] })
      const last = getStartRules(starts.at(-1))
      expect(detectStart(rules)).toBe(starts.at(-1))
      expect(rules.ask.filter(rule => !last.ask.includes(rule))).toEqual(ask)
      expect(rules.allow.filter(rule => !last.allow.includes(rule))).toEqual(allow)
      expect(rules.deny).toEqual(['a'])
    }),
  )
})
