import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { resolveToolAvailability } from '../../src/policy/tool-availability.ts'
import { Policy } from '../../src/policy/policy.ts'
import { suggestProfile, withSuggestedProfiles } from '../../src/policy/suggest-profile.ts'
import { getCachePrice } from '../../src/policy/cache-price.ts'

const NAMES = [
  'read',
  'bash',
  'web_search',
  'web_fetch',
  'mcp__db__query',
  'mcp__db__drop',
  'mcp__git__log',
  'send_message',
]
const createPreset = id => ({
  id,
  tools: NAMES.map(name => ({ name, description: '', bytes: 3000 })),
  own: { main: [], subagent: [] },
})
const patterns = fc.subarray([...NAMES, '*', 'mcp__*', 'web_*', 'mcp__db__*', 'later', 'load_tools'])
const profile = fc.record(
  { mode: fc.constantFrom('allow', 'deny'), tools: patterns, onDemand: patterns, ask: patterns },
  { requiredKeys: [] },
)

test('a suggested profile enables or disables no tool for any agent, including unknown tools', async () => {
  let suggestionCount = 0
  await fc.assert(
    fc.property(
      profile,
      fc.subarray(NAMES),
      fc.constantFrom('ptc', null),
      fc.constantFrom('main', 'subagent'),
      (mine, used, id, role) => {
        const rules = {
          profiles: { mine },
          presets: { code: { main: 'mine', subagents: 'mine' } },
          default: { main: 'soft', subagents: 'mine' },
        }
        const policy = new Policy(rules).resolvePresetAliases(['ptc'])
        const usage = {
          agents: 5,
          steps: 200,
          input: 2e6,
          cached: 1.8e6,
          cachePrice: 1 / 50,
          users: new Map(used.map(name => [name, 5])),
        }
        const suggestion = suggestProfile(policy, createPreset(id), role, usage)
        if (!suggestion) return
        suggestionCount++
        const listAccess = target =>
          ['ptc', 'other', null].flatMap(each =>
            ['main', 'subagent'].flatMap(agentRole =>
              [...NAMES, 'later', 'mcp__db__later', 'mcp__new__tool'].map(name => {
                const { state, ask } = resolveToolAvailability(target, { preset: each, role: agentRole }, { name })
                return `${each} ${agentRole} ${name} ${state === 'off'} ${!!ask}`
              }),
            ),
          )
        expect(
          listAccess(new Policy(withSuggestedProfiles([suggestion])(rules)).resolvePresetAliases(['ptc'])),
        ).toEqual(listAccess(policy))
      },
    ),
    { numRuns: 500 },
  )
  expect(suggestionCount).toBeGreaterThan(50)
})

test('a cached token has the price of the models that were used', () => {
  const getPrice = steps => getCachePrice(new Map(Object.entries(steps)))
  expect([{}, { 'deepseek-flash': 3 }, { 'deepseek-v4-pro': 1 }, { other: 2 }].map(getPrice)).toEqual(
    [1 / 50, 1 / 50, 1 / 30, 1 / 10].map(price => expect.closeTo(price, 6)),
  )
  expect(getPrice({ 'deepseek-flash': 1, other: 1 })).toBeCloseTo(0.06, 6)
})
