import { afterAll, expect, test } from 'vitest'
import { getCommandBehavior } from '../../src/calls/programs/command-behavior.ts'
import { parseOptionSpecs } from '../../src/calls/programs/options.ts'
import { parseCommand } from '../../src/calls/programs/parse-command.ts'
import { listProgramEntries } from '../../src/calls/programs/table.ts'
import { BUILTINS } from '../../src/calls/shell/builtins.ts'
import { createWord } from '../../src/calls/words.ts'
import { BUILTIN_GROUPS } from '../../src/policy/rules/builtin-groups.ts'
import { getEntryRule } from '../../src/policy/schema.ts'
import { validateEntry } from '../../src/policy/parse.ts'
import { EMPTY_POLICY } from '../../src/policy/policy.ts'
import { PolicyFixture } from '../harness/policy-fixture.ts'
import { linux, macos, windows } from '../harness/platform-fixtures.ts'

const fixture = new PolicyFixture()
afterAll(() => fixture.stage.remove())

const requiresApproval = (policy, line) => fixture.evaluate(policy, line).verdict === 'ask'

function classifyCommand(line) {
  if (requiresApproval({ version: 1 }, line)) return 'guarded'
  if (requiresApproval({ ask: ['group:risky'] }, line)) return 'risky'
  if (
    fixture
      .evaluate({ ask: ['group:secrets'] }, line)
      .operations.some(({ verdict, rule }) => verdict === 'ask' && (!rule.unsure || !line.includes('$')))
  )
    return 'secret'
  return requiresApproval({ ask: ['bash'], allow: ['group:read-only'] }, line) ? 'changes' : 'readOnly'
}

const requiresApprovalWhenConfined = line =>
  fixture.evaluate({ ask: ['bash'], allow: ['group:confined'] }, line, { confinement: { isConfined: true } })
    .verdict === 'ask'

test('each example in the program table has its listed classification', () => {
  const examples = [...new Set(listProgramEntries().map(({ entry }) => entry.examples))].flatMap(all =>
    Object.entries(all ?? {}).flatMap(([kind, lines]) => lines.map(line => ({ kind, line }))),
  )
  expect(examples.length).toBeGreaterThan(150)
  expect(
    examples.flatMap(({ kind, line }) =>
      (kind === 'external' ? requiresApprovalWhenConfined(line) : classifyCommand(line) === kind)
        ? []
        : `${line}: ${classifyCommand(line)}, not ${kind}`,
    ),
  ).toEqual([])
})

test('each rule that the table adds to a group is valid, and matches its minimal command', () => {
  for (const group of ['risky', 'secrets']) {
    const rules = BUILTIN_GROUPS.get(group)()
      .map(getEntryRule)
      .filter(rule => !rule.startsWith('trait:'))
    expect(rules.flatMap(rule => validateEntry(EMPTY_POLICY, rule, false) ?? [])).toEqual([])
    const lines = rules.flatMap(rule => /^bash\((.*)\)$/.exec(rule)?.[1].replaceAll('*', 'x') ?? [])
    expect(lines.filter(line => !requiresApproval({ ask: [`group:${group}`] }, line))).toEqual([])
  }
})

test('no entry is read-only or an edit with an option that it does not list', () => {
  const getBehavior = words => getCommandBehavior(parseCommand(words.map(createWord)))
  // With one of these argument lists, each entry has a behavior that the option must remove.
  const argumentLists = [[], ['a'], ['p', 'a'], ['-n'], ['-v', 'a'], ['-h'], ['-l']]
  const failures = [...listProgramEntries()].flatMap(({ name, entry }) => {
    if (!entry.behavior) return []
    const words = name.split(' ')
    const args = argumentLists.find(each => getBehavior([...words, ...each]))
    if (!args) return `${name} has no behavior`
    const { optionTable, programEntry } = parseCommand(words.map(createWord))
    const specs = parseOptionSpecs(optionTable)
    const letters = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ']
    return ['--odd', '--odd=a', ...letters.map(letter => `-${letter}`)]
      .filter(option => !specs.has(programEntry.slashes ? option.toLowerCase() : option))
      .filter(option => getBehavior([...words, option, ...args]))
      .map(option => `${name} ${option}`)
  })
  expect(failures).toEqual([])
})

test('no shell builtin is read-only with an unknown option', () => {
  expect([...BUILTINS.keys()].filter(name => classifyCommand(`${name} -Z a`) === 'readOnly')).toEqual([])
  expect(['cd -P src', 'pushd -n src'].map(classifyCommand)).toEqual(['readOnly', 'changes'])
})

test('a cmdlet that only computes values is read-only with its listed parameters', () => {
  const toCalls = (...commands) => commands.map(command => ['pwsh', { command }])
  const expected = {
    allow: toCalls(
      'gci | Sort-Object Length -Desc | select -First 5 | ft -AutoSize',
      'gci | ? Length -gt $size | Where-Object { $_.Name } | Measure-Object -Sum Length',
      'Write-Host "Error: $text" -ForegroundColor Red',
      'Write-Warning "Note: a"; Join-Path $root a',
    ),
    ask: toCalls('Get-Process -ComputerName box', 'Get-Date -OutVariable a', 'sort -o out README'),
  }
  expect(windows.findVerdictMismatches({ ask: ['bash'], allow: ['group:read-only'] }, expected)).toEqual([])
})

test.each(Object.entries({ linux, macos, windows }))('printing the environment is a secret on %s', (_, system) => {
  const expected = {
    ask: ['gh api user -q env', 'kubectl get pods -o go-template-file=$HOME/.kube/config'],
    allow: ['gh api user -q .env'],
  }
  expect(system.findVerdictMismatches({ ask: ['group:secrets'] }, expected)).toEqual([])
})
