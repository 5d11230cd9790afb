import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { stringify } from 'yaml'
import { parsePolicy, parsePolicyFile } from '../../src/policy/parse.ts'
import { describeProblem } from '../../src/base/problem.ts'
import { getPolicyWarnings } from '../../src/policy/warnings.ts'
import { readYamlFile } from '../../src/policy/yaml/file.ts'
import { rulesArbitrary } from '../harness/arbitraries.ts'
import { getFixturePath } from '../harness/test-environment.ts'

const POLICY_TEXT = readFileSync(getFixturePath('policy.yaml'), 'utf8')
const parseRules = text => parsePolicy(text).policy?.rules ?? parsePolicy(text).problems
const getParseError = text => describeProblem(parsePolicy(text).problems[0])

function createTempFile() {
  const directory = mkdtempSync(join(tmpdir(), 'policy-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  return join(directory, 'policy.yaml')
}

describe('lenient syntax and encodings', () => {
  test.each([
    ['deny: [" Bash "]', { deny: ['Bash'] }],
    ['deny: bash', { deny: ['bash'] }],
    ['deny: bash, grep', { deny: ['bash', 'grep'] }],
    ['deny:\n- bash, grep\n-\n- read', { deny: ['bash', 'grep', 'read'] }],
    ['deny:', { deny: [] }],
    ['deny: [ｂａｓｈ，grep、read]', { deny: ['bash', 'grep', 'read'] }],
    ['enabled: yes\ndryRun: "Off"', { enabled: true, dryRun: false }],
    ['Dry_Run: TRUE\nunattended-timeout: "30"', { dryRun: true, unattendedTimeout: 30 }],
    ['profiles: { 2024: { Mode: Allow } }\ndefault: 2024', { profiles: { 2024: { mode: 'allow' } }, default: '2024' }],
    ['deny: &risky [bash]\nask: *risky', { deny: ['bash'], ask: ['bash'] }],
    ['remotes: [box, { host: me@gpu, command: a b }]', { remotes: ['box', { host: 'me@gpu', command: 'a b' }] }],
    ['# nothing yet\n', {}],
  ])('%j', (text, expected) => expect(parseRules(text)).toEqual(expected))

  test.each(
    Object.entries({
      'a byte-order mark': `\ufeff${POLICY_TEXT}`,
      CRLF: POLICY_TEXT.replaceAll('\n', '\r\n'),
      CR: POLICY_TEXT.replaceAll('\n', '\r'),
      'UTF-16LE': Buffer.from(`\ufeff${POLICY_TEXT}`, 'utf16le'),
      'UTF-16BE': Buffer.from(`\ufeff${POLICY_TEXT}`, 'utf16le').swap16(),
      'a Latin-1 comment': Buffer.from(`# caf\xe9\n${POLICY_TEXT}`, 'latin1'),
      tabs: POLICY_TEXT.replace(/^ +/gm, spaces => '\t'.repeat(spaces.length / 2)),
      'no-break spaces': POLICY_TEXT.replaceAll(' ', '\u00a0'),
      'a code fence': `\`\`\`yaml\n${POLICY_TEXT}\`\`\`\n`,
      'four spaces': POLICY_TEXT.replace(/^ +/gm, '$&$&'),
      'a document marker': `---\n${POLICY_TEXT}...\n`,
    }),
  )('%s', (_, content) => {
    const path = createTempFile()
    writeFileSync(path, content)
    expect(parsePolicyFile(readYamlFile(path)).policy.rules).toEqual(parseRules(POLICY_TEXT))
    expect(parseRules(POLICY_TEXT).profiles.small.onDemand).toEqual(['*'])
  })

  test('valid rules round-trip through any YAML style', async () => {
    const style = fc.record({
      indent: fc.integer({ min: 1, max: 8 }),
      collectionStyle: fc.constantFrom('block', 'flow'),
      defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE'),
    })
    await fc.assert(
      fc.property(
        rulesArbitrary,
        style,
        (value, options) => void expect(parseRules(stringify(value, options))).toEqual(value),
      ),
    )
  })
})

describe('an error gives the line, the cause and the likely fix', () => {
  test.each(
    [
      ['enabled: true\ndeny: [*_delete]', /^line 2: .*Quote it: "\*_delete"/],
      ['deny: [*]', /Quote it/],
      ['deny: ["bash rm"]', /"bash rm" cannot be a tool name/],
      ['deny: bash grep', /separate several with commas/],
      ['deny: [bаsh]', /cannot be a tool name/],
      ['\ndenny: [bash]', /^line 2: Unknown key "denny". Did you mean "deny"/],
      ['presets:\n  standard:\n    main: lean\n    subagents: leen', /^line 4: .*Did you mean "lean"/],
      ['groups: { web: [a] }\ndeny:\n  - a\n  - group:wbe', /^line 4: .*Did you mean "web"/],
      ['behavior: hid', /Did you mean "hide"/],
      ['enabled: maybe', /true or false/],
      ['enabled:', /has no value/],
      ['presets:\n  standard:', /has no value/],
      ['deny: [a]\nDeny: [b]', /^line 2: .*twice/],
      ['version: 2', /only version 1/],
      ['unattendedTimeout: 10m', /plain number/],
      ['unattendedTimeout: -1', /0 to 2000000/],
      ['checkpointMaxSize: 2000', /with its unit/],
      ['checkpointMaxAge: 0d', /above zero/],
      ['deny: !!js process.exit()', /!!js, which is never evaluated/],
      ['profiles: { none: {} }', /reserved/],
      ['profiles: { __proto__: {} }', /cannot be a name/],
      ['default: constructor', /no profile "constructor"/],
      ['remotes: ["-oProxyCommand=x"]', /not an ssh destination/],
      ['remotes: [{ command: x }]', /remotes.host has no value/],
      ['profiles:\n  a:\n\tmode: allow', /^line 3: Tabs and spaces/],
      ['groups:\n  a: [x]\n\tb: y', /^line 3: Tabs and spaces/],
      ['deny: [a]\n---\ndeny: [b]', /second YAML document/],
      ['- bash', /"key: value"/],
      [`deny: ${'a: '.repeat(20_000)}\nask: []`, /deeper than the limit|not valid YAML/],
      [`deny: ${'['.repeat(500_000)}`, /deeper than the limit/],
      [`# ${'x'.repeat(2 ** 20)}`, /limit of 1 MiB/],
      [
        `groups:\n  a: &a [${'x,'.repeat(2000)}]\n${Array.from({ length: 2000 }, (_, n) => `  g${n}: *a\n`).join('')}`,
        /aliases expanded/,
      ],
    ].map(([text, expected]) => [text.slice(0, 50), text, expected]),
  )('%j', (_, text, expected) => expect(getParseError(text)).toMatch(expected))

  test('a dangling symlink is an error, unlike a missing file', () => {
    const path = createTempFile()
    expect(parsePolicyFile(readYamlFile(path)).policy.isEmpty).toBe(true)
    symlinkSync(`${path}.gone`, path)
    expect(parsePolicyFile(readYamlFile(path)).problems[0].key).toBe('policy.danglingLink')
  })
})

test('warnings suggest the closest name, and skip tools that only some installations have', () => {
  const { policy } = parsePolicy(`deny: [mcp__db__drop-table, create_skill, "mcp__*", "gone__*", web]
groups: { web: [web_fetch] }
presets: { standrad: empty }
profiles: { empty: { mode: allow, tools: [] } }`)
  expect(
    getPolicyWarnings(policy, { tools: ['mcp__db__drop_table'], presets: ['standard'] }).map(warning =>
      describeProblem(warning),
    ),
  ).toEqual([
    expect.stringMatching(/^line 4: .*keeps no tools/),
    expect.stringMatching(/^line 3: .*Did you mean "standard"/),
    expect.stringMatching(/^line 1: .*Did you mean "mcp__db__drop_table"/),
    expect.stringMatching(/"gone__\*" in deny matches no known tool\.$/),
    expect.stringContaining('Did you mean "group:web"'),
  ])
})
