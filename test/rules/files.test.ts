import { describe, expect, onTestFinished, test } from 'vitest'
import { describeProblem } from '../../src/base/problem.ts'
import { rewritePolicyText } from '../../src/policy/edit/rewrite.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { Policy } from '../../src/policy/policy.ts'
import { getPolicyWarnings } from '../../src/policy/warnings.ts'
import { findPermissionExpansions } from '../../src/policy/permission-expansions.ts'
import { PolicyFixture, writeFiles } from '../harness/policy-fixture.ts'
import { saveFile, useEnvironment } from '../harness/use-environment.ts'

describe('rules in a policy', () => {
  test('keep their commas, letter case and full-width letters, also through a save', () => {
    const text = 'deny:\n  - ｇｒｅｐ, bash(echo Ａ,B)\n  - { rule: "read(.env)", note: No. } # mine\n'
    const { deny } = parsePolicy(text).policy.rules
    expect(deny).toEqual(['grep', 'bash(echo Ａ,B)', { rule: 'read(.env)', note: 'No.' }])
    const added = [...deny.slice(1), 'a(b=c, d=e: #f)', { rule: 'bash(rm *)', except: ['bash(rm a)'] }]
    const saved = rewritePolicyText(text, rules => ({ ...rules, deny: added }))
    expect([parsePolicy(saved).policy.rules.deny, saved.includes('# mine')]).toEqual([added, true])
  })

  test.each([
    ['deny:\n  - bash(git push', /line 2.*"bash\(git push\)"/i],
    ['deny:\n  - bash(curl * | sh)', /operator.*"bash\(curl \*\)"/],
    ['deny:\n  - bash(echo a: b)', /line 2.*quotes/i],
    ['deny: [a(b=c, d=e)]', /quotes/],
    ['deny: [WebFetch(domain:a.b)]', /"url\(a\.b\)"/],
    ['deny: ["read(*.{pem,key})"]', /one rule for each/],
    ['deny: [read(file_path=.env)]', /"read\(\.env\)"/],
    ['deny: [{ rule: bash, unsandboxed: true }]', /unsandboxed/],
    ['profiles: { a: { tools: [bash(ls)] } }', /Put it in allow, ask or deny/],
    ['profiles: { a: { onDemand: [group:risky] } }', /Put it in allow, ask or deny/],
  ])('%j is an error', (text, expected) => expect(describeProblem(parsePolicy(text).problems[0])).toMatch(expected))

  test('warn where they can never apply', () => {
    const getWarnings = rules =>
      getPolicyWarnings(new Policy(rules), { tools: ['bash'], presets: [] }).map(({ key }) => key.slice(8))
    expect(getWarnings({ allow: ['bash(ls)', 'group:read-only'] })).toEqual(['allowsNothing', 'allowsNothing'])
    expect(
      getWarnings({
        ask: ['bash', 'bash(git push)'],
        allow: ['bash(git push -n)', 'bash(git *)', 'write(../a)', 'bash(done)'],
      }),
    ).toEqual(['shadowed', 'leavesWorkspace', 'keyword'])
    expect(getWarnings({ deny: ['mcp__no__tool(a=b)'], allow: [{ rule: 'bash(a)', unsandboxed: true }] })).toEqual([
      'unknownTool',
    ])
  })

  test('count as a permission expansion when they restrict less or allow more', () => {
    const getExpansions = (a, b) =>
      findPermissionExpansions(new Policy(a), new Policy(b), []).map(({ kind, tools }) => `${kind} ${tools}`)
    expect(getExpansions({ deny: ['bash(a)'] }, { ask: ['bash(a)'], allow: ['bash(b)'] })).toEqual([
      'lifted bash(a)',
      'allowed bash(b)',
    ])
    expect(getExpansions({ ask: ['group:risky'] }, { ask: [{ rule: 'group:risky', except: ['bash(a)'] }] })).toEqual([
      'lifted group:risky',
    ])
    expect(getExpansions({ ask: ['bash(a)'], allow: ['bash(b)'] }, { deny: ['bash(a)'] })).toEqual([])
  })
})

test('the test command prints the verdicts, and exits with 0', async () => {
  const environment = await useEnvironment('ask: [bash]\nallow: [bash(ls *)]\ndeny: [read(.env)]\n')
  expect((await environment.cli(['test', 'ls && cat .env'])).stdout).toMatch(
    /^deny\n +allow +ls .*\n +ask +cat \.env.*\n +deny +read \.env.*line 3/,
  )
  saveFile(
    environment.outside('calls'),
    '\ufeff{"command":"ls"}\r\n\r\n{"tool":"read","arguments":{"file_path":".env"}}\r\n',
  )
  expect((await environment.cli(['test', '--calls', environment.outside('calls'), '--json'])).json).toMatchObject([
    { verdict: 'allow', parts: [{ text: 'ls', verdict: 'allow', rule: 'bash(ls *)' }] },
    { verdict: 'deny', parts: [{ rule: 'read(.env)' }] },
  ])
  saveFile(environment.outside('other'), 'deny: [grep]')
  expect(
    (await environment.cli(['test', '--tool', 'grep', '--policy', environment.outside('other'), '--json'])).json[0]
      .verdict,
  ).toBe('deny')
  expect((await environment.cli(['test'])).status).toBe(2)
  expect((await environment.cli(['explain', 'group:risky'])).stdout).toContain('bash(git push)')
})

test('a call scans at most 100,000 files, and asks beyond that limit', () => {
  const fixture = new PolicyFixture()
  onTestFinished(() => fixture.stage.remove())
  writeFiles(fixture.executionContext.workspace, ['keys/.credentials.json'])
  const { disk } = fixture.executionContext
  let scannedCount = 0
  function* walkDirectory(directory) {
    if (!directory.endsWith('/private')) return yield* disk.walkDirectory(directory)
    for (let index = 0; index < 10_000; index++) yield `${index}-${scannedCount++}`
  }
  const getVerdict = (rule, line) =>
    fixture.evaluate({ deny: [rule] }, line, { executionContext: { disk: { ...disk, walkDirectory } } }).verdict
  const getRemovalVerdict = times => getVerdict('write(*.key)', 'rm -rf private\n'.repeat(times))
  const buildSearch = directory => `find ${directory} -name '*.json' -exec cat {} +\n`
  const getSearchVerdict = times =>
    getVerdict('read(.credentials.json)', buildSearch('private').repeat(times) + buildSearch('keys'))

  expect([getRemovalVerdict(300), scannedCount]).toEqual(['ask', 100_000])
  expect([getRemovalVerdict(9), getSearchVerdict(9), getSearchVerdict(10)]).toEqual(['allow', 'deny', 'ask'])
})

test('a search by name asks if a directory exceeds the scan limit', () => {
  const fixture = new PolicyFixture()
  onTestFinished(() => fixture.stage.remove())
  const getVerdictForFileCount = length => {
    const disk = {
      ...fixture.executionContext.disk,
      walkDirectory: () => Array.from({ length }, (_, index) => `${index}.json`),
    }
    const line = "find . -name '*.json' -exec cat {} +"
    return fixture.evaluate({ deny: ['read(.credentials.json)'] }, line, { executionContext: { disk } }).verdict
  }
  expect([19_999, 20_001].map(getVerdictForFileCount)).toEqual(['allow', 'ask'])
})
