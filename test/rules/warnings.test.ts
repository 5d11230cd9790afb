import { expect, test } from 'vitest'
import { parsePolicy } from '../../src/policy/parse.ts'
import { getRuleWarnings } from '../../src/policy/rules/rule-warnings.ts'
import { getStartRules } from '../../src/policy/starts.ts'

function findOverridingRules(rule, ask = getStartRules('auto').ask) {
  const { policy } = parsePolicy(JSON.stringify({ ask, allow: [rule] }))
  return getRuleWarnings(policy).map(({ params }) => params.other)
}

test.each([
  ['read(.env)', ['group:secrets']],
  ['read(~/.aws/credentials)', ['group:secrets']],
  ['bash(git push)', ['group:risky']],
  ['bash(git push *)', ['group:risky']],
  ['bash(rm -rf build)', ['group:risky']],
  ['read(.env.example)', []],
  ['write(**)', []],
  ['bash(git *)', []],
])('the allow rule %s is overridden by %j', (rule, expected) => expect(findOverridingRules(rule)).toEqual(expected))

test('adding the suggested exception removes the warning', () => {
  expect(
    findOverridingRules('read(.env)', ['group:changes', { rule: 'group:secrets', except: ['read(.env)'] }]),
  ).toEqual([])
  expect(
    findOverridingRules('bash(git push)', ['group:changes', { rule: 'group:risky', except: ['bash(git push)'] }]),
  ).toEqual([])
})
