import { matchesWildcard } from '../../src/base/wildcard.ts'
import { createAnyTextMatcher, PatternIndex } from '../../src/base/wildcard-index.ts'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { BUILTIN_PROFILES } from '../../src/policy/builtin-profiles.ts'
import { resolveToolAvailability } from '../../src/policy/tool-availability.ts'
import { formatToolCatalog } from '../../src/policy/loader-schema.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { PatternList } from '../../src/policy/patterns.ts'
import { Policy } from '../../src/policy/policy.ts'
import { layeredTools, rulesArbitrary, subjectArbitrary } from '../harness/arbitraries.ts'

const MAIN = { preset: 'standard', role: 'main' }
const getState = (text, name, agent = MAIN) => resolveToolAvailability(parsePolicy(text).policy, agent, { name }).state

/** The table of docs/policy.md, read literally, with regular expressions for patterns. */
function getExpectedState(rules, { preset, role }, tool) {
  const expand = (list = [], seen = []) =>
    list.flatMap(entry =>
      !entry.startsWith('group:') || entry === 'group:own'
        ? entry
        : seen.includes(entry)
          ? []
          : expand(rules.groups[entry.slice(6)], [...seen, entry]),
    )
  const hasExactName = list => expand(list).some(entry => entry.toLowerCase() === tool.name.toLowerCase())
  const matches = list =>
    expand(list).some(entry =>
      entry === 'group:own' ? tool.own : new RegExp(`^${entry.replaceAll('*', '.*')}$`, 'i').test(tool.name),
    )
  const binding = rules.presets?.[preset] ?? rules.default
  const name = (typeof binding === 'string' ? { main: binding } : binding)?.[role === 'main' ? 'main' : 'subagents']
  const profile =
    rules.profiles[name] ??
    BUILTIN_PROFILES.find(builtin => name && [builtin.name, builtin.alias].includes(name))?.profile
  const isRequired = tool.name === 'report'
  const allow = profile?.mode === 'allow'
  const [, state] = [
    [rules.enabled === false || rules.dryRun, 'on'],
    [isRequired && ![rules.deny, profile?.tools, profile?.onDemand].some(hasExactName), 'on'],
    [matches(rules.deny), 'off'],
    [!profile, 'on'],
    [matches(profile?.tools), allow ? 'on' : 'off'],
    [matches(profile?.onDemand), 'onDemand'],
    [true, allow ? 'off' : 'on'],
  ].find(([applies]) => applies)
  return { state, asks: state !== 'off' && [rules.ask, profile?.ask].some(isRequired ? hasExactName : matches) }
}

test('resolveToolAvailability follows the documented table for any policy', async () => {
  await fc.assert(
    fc.property(rulesArbitrary, subjectArbitrary, (value, subject) => {
      const policy = new Policy(value)
      for (const { name, layer } of layeredTools) {
        const tool = { name, own: layer === 'own' }
        const { state, ask } = resolveToolAvailability(policy, subject, tool)
        expect({ name, state, asks: !!ask }).toEqual({ name, ...getExpectedState(value, subject, tool) })
      }
    }),
  )
})

test('a wildcard matches as a regular expression would', async () => {
  const createText = (...characters) => fc.string({ unit: fc.constantFrom(...characters), minLength: 1, maxLength: 8 })
  await fc.assert(
    fc.property(createText('a', 'B', '_', '*'), createText('a', 'b', '_'), (pattern, name) => {
      expect(new PatternList([pattern]).has({ name })).toBe(
        new RegExp(`^${pattern.replaceAll('*', '.*')}$`, 'i').test(name),
      )
    }),
  )
})

test('a decision carries its rule and line', () => {
  const { policy } = parsePolicy(
    'default: Mine\nprofiles:\n  mine:\n    tools:\n      - grep\n      - "web_*"\n    ask: [bash]\n',
  )
  expect(resolveToolAvailability(policy, MAIN, { name: 'web_search' })).toEqual({
    state: 'off',
    rule: { kind: 'removed', profile: 'mine', pattern: 'web_*', line: 6 },
  })
  expect(resolveToolAvailability(policy, MAIN, { name: 'bash' }).ask).toEqual({
    kind: 'profileAsk',
    profile: 'mine',
    pattern: 'bash',
    line: 7,
  })
})

test('a listed preset inherits nothing from default, and overriding a built-in also overrides its alias', () => {
  const text =
    'default: { main: strict, subagents: strict }\npresets: { standard: none, cordis: no-web }\nprofiles: { soft: { tools: [grep] } }'
  expect(getState(text, 'web_search')).toBe('on')
  expect(getState(text, 'web_search', { preset: 'standard', role: 'subagent' })).toBe('on')
  expect(getState(text, 'web_search', { preset: null, role: 'subagent' })).toBe('off')
  expect(['grep', 'web_search'].map(name => getState(text, name, { preset: 'cordis', role: 'main' }))).toEqual([
    'off',
    'on',
  ])
})

test('the catalogue stays within its budget and accounts for every tool', async () => {
  const servers = fc.array(fc.integer({ min: 1, max: 60 }), { maxLength: 150 })
  await fc.assert(
    fc.property(servers, sizes => {
      const names = sizes.flatMap((size, server) =>
        Array.from({ length: size }, (_, tool) => `mcp__server${server}__do${tool}`),
      )
      const catalog = formatToolCatalog(names, 1000)
      const omitted = [...catalog.matchAll(/(\d+) (?:more )?tools/g)].reduce((sum, [, count]) => sum + Number(count), 0)
      expect(catalog.length).toBeLessThan(1030)
      expect(omitted + (catalog.match(/do\d+/g)?.length ?? 0)).toBe(names.length)
    }),
  )
})

test('the wildcard index matches a linear search', async () => {
  const createText = letters => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 })
  await fc.assert(
    fc.property(fc.array(createText('aab*')), fc.array(createText('ab')), (globs, names) => {
      const patterns = globs.map(pattern => pattern.split('*'))
      const index = new PatternIndex(patterns)
      expect(names.map(name => index.findFirstMatch(name))).toEqual(
        names.map(name => patterns.findIndex(segments => matchesWildcard(name, segments))),
      )
      expect(patterns.map(createAnyTextMatcher(names))).toEqual(
        patterns.map(segments => names.some(name => matchesWildcard(name, segments))),
      )
    }),
    { numRuns: 1000 },
  )
})
