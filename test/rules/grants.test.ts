import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { listProgramEntries } from '../../src/calls/programs/table.ts'
import { getRiskyRules } from '../../src/policy/rules/builtin-groups.ts'
import { withPersistentRules } from '../../src/policy/rules/rule-proposals.ts'
import { PolicyFixture, runTestGit, writeFiles } from '../harness/policy-fixture.ts'

const fixture = new PolicyFixture()
const { root, workspace } = fixture.stage
afterAll(() => fixture.stage.remove())
runTestGit(workspace, 'init')
runTestGit(workspace, 'add', 'src/a', 'sub')
runTestGit(workspace, 'commit', '-m', 'a')
writeFiles(workspace, ['src/a'], 'changed\n')

const README_POLICY = { ask: ['bash', 'group:risky', 'group:secrets'], allow: ['group:read-only', 'write(**)'] }
const [ASK_BASH, FLAG_POLICY] = [{ ask: ['bash'] }, { ask: ['group:risky', 'group:secrets'] }]
const DENY_PUSH = { ...ASK_BASH, deny: ['bash(git push)'] }

function evaluateAfterGrant(policy, first, second, { hostRequiresApproval, ...options } = {}) {
  const { grants } = fixture.createGrants(policy, first, { ...options, leavesSandbox: !!hostRequiresApproval })
  const getVerdict = call => fixture.evaluate(policy, call, { caller: { grants }, hostRequiresApproval }).verdict
  expect(getVerdict(first), `${first} under its own grant`).toBe('allow')
  return getVerdict(second)
}

test.each([
  ['npm run build -- -v', 'bash(npm run build *)'],
  ['npm i left-pad', 'bash(npm i *)'],
  ['gh pr view 1', 'bash(gh pr view *)'],
  ['gh extension install a/b', 'bash(gh extension install *)'],
  ['docker compose up -d db', 'bash(docker compose up *)'],
  ['docker exec box ls', 'bash(docker exec box ls)'],
  ['aws ec2 describe-instances --region a', 'bash(aws ec2 describe-instances *)'],
  ['git checkout -b fix', 'bash(git checkout -b *)'],
  ['git -C sub add b', 'bash(git add *)'],
  ['git config user.name a', 'bash(git config user.name a)'],
  ['git reset --hard', 'bash(git reset --hard)'],
  ['uv run git status', 'bash(uv run git status *)'],
  ['npx -y prisma migrate dev --name a', 'bash(npx -y prisma migrate dev *)'],
  ['KEY=a/secret python3 -m pytest src', 'bash(KEY=* python3 -m pytest *)'],
  ['python manage.py test -v 2', 'bash(python manage.py test *)'],
  ['python tool.py a.txt', 'bash(python tool.py *)'],
  ['python -c "f()"', "bash(python -c 'f()')"],
  ['make', 'bash(make)'],
  ['tool status -v', 'bash(tool status *)'],
  ['tool --help', 'bash(tool --help)'],
  ['tool sync --dry-run', 'bash(tool sync --dry-run)'],
  ['cat .env', 'bash(cat .env) read(./.env)'],
  ['python', ''],
  ['$X', ''],
  [['write', { file_path: 'a b' }], 'write(./a\\ b)'],
])('the proposal for %j is the narrowest useful rule that covers it', (call, expected) => {
  const policy = { ask: ['bash', 'write', 'group:secrets'] }
  const { rules, grants } = fixture.createGrants(policy, call)
  expect(rules.join(' ')).toBe(expected)
  expect(fixture.evaluate(policy, call, { caller: { grants } }).verdict).toBe(expected ? 'allow' : 'ask')
})

test.each([
  ['gh pr view 1', 'gh pr merge 1 --admin', 'gh *'],
  ['git clean -n', 'git clean -fdx', 'git clean *'],
  ['git checkout -b fix', 'git checkout .', 'git checkout *'],
  ['git checkout main', 'git checkout -- src', 'git checkout *'],
  ['docker compose up -d db', 'docker compose down -v', 'docker compose *'],
  ['uv run git status', 'uv run git push', 'uv run *'],
  ['git push origin a', 'git reset --hard', 'git *'],
  ['gh pr create', 'gh pr merge', 'gh pr *'],
  ['tool a', 'tool a .env', 'tool *'],
  ['tool a', 'tool a < .env', 'tool *'],
  ['tool a', '{ tool a; } < .env', 'tool *'],
  ['git checkout -b fix; rm README', 'git checkout -- src', 'git checkout *'],
])('a grant for %j does not cover %j, even with a manually widened rule', (first, second, widened) => {
  for (const policy of [README_POLICY, ASK_BASH]) {
    const { rules } = fixture.createGrants(ASK_BASH, first)
    expect(evaluateAfterGrant(policy, first, second, { rules })).toBe('ask')
    expect(evaluateAfterGrant(policy, first, second, { rules: [`bash(${widened})`, ...rules] })).toBe('ask')
  }
})

test('a grant lifts the restrictions that its own call matched, and no others', () => {
  const policy = { ask: ['bash', 'bash(git push *)', 'bash(git push --tags)'], deny: ['bash(git push --force)'] }
  const rules = ['bash(git *)']
  const verdicts = ['git push origin b', 'git status', 'git push --tags', 'git push $X', 'git push -f'].map(second =>
    evaluateAfterGrant(policy, 'git push origin a', second, { rules }),
  )
  expect(verdicts).toEqual(['allow', 'allow', 'ask', 'ask', 'deny'])
  expect(evaluateAfterGrant(DENY_PUSH, 'uv run git status', 'uv run git push')).toBe('deny')
})

test('an unsandboxed grant is bound to its working directory', () => {
  for (const name of ['a', 'b']) mkdirSync(join(root, name))
  const first = 'cd ../a && rm -rf data'
  const verdicts = [`cd ${root}/a; rm -rf data`, 'cd ../b && rm -rf data', 'rm -rf data', 'cd "$D" && rm -rf data'].map(
    second => evaluateAfterGrant({ version: 1 }, first, second, { hostRequiresApproval: 'escalation' }),
  )
  expect(verdicts).toEqual(['allow', 'ask', 'ask', 'ask'])
})

test('no grant or persistent rule covers a risky call, unless the approved call was risky', async () => {
  const risky = [...getRiskyRules().keys()].flatMap(rule => /^bash\((.*)\)$/.exec(rule)?.[1].replaceAll('*', 'x') ?? [])
  const prefixes = Map.groupBy([...listProgramEntries().map(({ name }) => name), ...risky], line => line.split(' ')[0])
  const programs = [...risky.map(line => line.split(' ')[0]), 'cat', 'cp', 'mv', 'tee', 'sed']
  const words = fc.array(
    fc.constantFrom(...'-f -n -b -v -r -- . src src/a sub/b README .env a $X >README'.split(' ')),
    { maxLength: 3 },
  )
  const pairs = fc
    .tuple(
      fc.constantFrom(...programs.filter(name => prefixes.has(name))),
      fc.constantFrom('', '', 'uv run ', 'npx ', 'timeout 9 ', 'A=b '),
    )
    .chain(([program, wrapper]) => {
      const line = fc
        .tuple(fc.constantFrom(...prefixes.get(program)), words)
        .map(([prefix, rest]) => wrapper + [prefix, ...rest].join(' '))
      return fc.tuple(line, line, fc.constantFrom(undefined, [`bash(${wrapper}${program} *)`, 'write(**)']))
    })
  const isFlagged = line => fixture.evaluate(FLAG_POLICY, line).verdict === 'ask'
  let checkedCount = 0
  const numRuns = 3 * fc.readConfigureGlobal().numRuns
  await fc.assert(
    fc.property(pairs, fc.constantFrom(README_POLICY, ASK_BASH), ([first, second, widened], policy) => {
      if (!isFlagged(second)) return
      const { rules, grants } = fixture.createGrants(policy, first, { rules: widened })
      expect(fixture.evaluate(withPersistentRules(rules)(policy), second).verdict).toBe('ask')
      if (isFlagged(first)) return
      checkedCount++
      expect(fixture.evaluate(policy, second, { caller: { grants } }).verdict).toBe('ask')
    }),
    { numRuns },
  )
  expect(checkedCount).toBeGreaterThan(0.075 * numRuns)
})
