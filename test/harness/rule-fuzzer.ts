// Mutates rules and calls. Run as a program, under a memory cap: rule-fuzzer.ts SEED ROUNDS
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { getSyntaxSpans } from '../../src/calls/shell/outline.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { createMutator } from './mutate.ts'
import { PolicyFixture } from './policy-fixture.ts'
import { createSeededRandom } from './wait.ts'

const [seed, rounds] = process.argv.slice(2).map(Number)
const random = createSeededRandom(seed)
const WORDS =
  'cd |for i in a b; do |done|xargs |find . -exec |eval |bash -c |sudo |f() { |case a in |esac|x=|echo '.split('|')
const mutate = createMutator(random, [
  ...'()[]{}$`"\'\\|&;<>*?!#~=,/\n\0 -',
  '..',
  '../',
  '**',
  '<<E\n',
  '$(',
  '$((',
  '${',
  '{a,b}',
  '{1..99}',
  '$x',
  ...WORDS,
])

const { policy, ...verdicts } = parse(readFileSync(new URL('../fixtures/commands.yaml', import.meta.url), 'utf8'))
const LINES = Object.values(verdicts).flat()
const RULES = [
  ...policy.allow,
  ...policy.deny,
  'url(*.example.com/a)',
  'mcp__db__query(a.b=*, c=1)',
  'bash(*)',
  'read(/**)',
  'group:risky',
]
const fixture = new PolicyFixture()
const counts = { validRules: 0, invalidRules: 0, allowed: 0, denied: 0 }

/** Each runs a denied command, or names a denied file, for any value of `noise`. */
const DENIED_CALLS = [
  noise => `git push\n${noise}`,
  noise => ['pwsh', { command: `git push\n${noise}` }],
  noise => `cat .env\n${noise}`,
  noise => `git push '${noise.replace(/['\0]/g, '')}'`,
  noise => ['read', { file_path: '.env', [`x${noise}`]: noise }],
  noise => ['write', { file_path: 'link/a', content: noise }],
  noise => ['mcp__files__read_file', { note: noise, path: `${fixture.executionContext.workspace}/.env` }],
]

try {
  for (let round = 0; round < rounds; round++) {
    const [rule, line] = [mutate(random.pick(RULES)), mutate(random.pick(LINES))]
    const list = random.pick(['allow', 'allow', 'ask', 'deny'])
    const entry = random.below(3) > 0 ? rule : { rule, except: [random.pick(RULES)] }
    const mutatedPolicy = { ...policy, [list]: [entry, ...policy[list]] }
    const isValid = !!parsePolicy(JSON.stringify(mutatedPolicy)).policy
    counts[isValid ? 'validRules' : 'invalidRules']++

    const baseline = fixture.createGrants(policy, line, { more: isValid ? [rule] : [] })
    getSyntaxSpans(line)
    const caller = { grants: baseline.grants }
    const getVerdict = call => fixture.evaluate(isValid ? mutatedPolicy : policy, call, { caller }).verdict
    const context = `${JSON.stringify(entry)} in ${list}, and ${JSON.stringify(line)}`
    if (baseline.verdict !== 'ask') counts[baseline.verdict === 'deny' ? 'denied' : 'allowed']++
    assert.ok(getVerdict(line) === 'deny' || baseline.verdict !== 'deny', `a denial was lifted by ${context}`)
    const call = random.pick(DENIED_CALLS)(line)
    assert.notEqual(getVerdict(call), 'allow', `${JSON.stringify(call).slice(0, 200)} ran with ${context}`)
  }
} finally {
  fixture.stage.remove()
}
console.log(JSON.stringify(counts))
