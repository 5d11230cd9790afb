import * as fc from 'fast-check'

export const TOOLS = [
  'read',
  'write',
  'bash',
  'grep',
  'web_search',
  'subagent',
  'mcp__db__query',
  'mcp__db__drop',
  'mcp__my_db__getRow',
  'mcp__my_db__put',
]
const OWN_TOOLS = ['own_notes', 'report']
const PRESETS = ['standard', 'cordis']

export const layeredTools = [...TOOLS.map(name => [name, 'restrictable']), ...OWN_TOOLS.map(name => [name, 'own'])].map(
  ([name, layer]) => ({
    name,
    layer,
    description: `The ${name} tool.`,
    bytes: 100 + name.length,
  }),
)

const patternArbitrary = fc.constantFrom(
  ...TOOLS,
  ...OWN_TOOLS,
  'BASH',
  '*',
  'mcp__*',
  'mcp__db__*',
  '*_*r*',
  'nothing',
  'load_tools',
  'group:own',
  'group:a',
  'group:b',
)
const patternListArbitrary = fc.uniqueArray(patternArbitrary, { maxLength: 4 })
const createPartialRecord = fields => fc.record(fields, { requiredKeys: [], noNullPrototype: true })

export const profileArbitrary = createPartialRecord({
  mode: fc.constantFrom('allow', 'deny'),
  tools: patternListArbitrary,
  onDemand: patternListArbitrary,
  ask: patternListArbitrary,
})

const profileName = fc.constantFrom('one', 'два', 'none', 'lean', 'no-web')
const binding = fc.oneof(profileName, createPartialRecord({ main: profileName, subagents: profileName }))

/** Any valid policy over the tools above. */
export const rulesArbitrary = fc
  .tuple(
    createPartialRecord({
      enabled: fc.constantFrom(true, true, true, false),
      dryRun: fc.constantFrom(false, false, false, true),
      behavior: fc.constantFrom('auto', 'hide', 'block'),
      subagentEscalation: fc.boolean(),
      unattendedTimeout: fc.nat(1000),
      presets: createPartialRecord({ standard: binding, cordis: binding }),
      default: binding,
      deny: patternListArbitrary,
      ask: patternListArbitrary,
    }),
    fc.record({ one: profileArbitrary, два: profileArbitrary }, { noNullPrototype: true }),
    fc.record({ a: patternListArbitrary, b: patternListArbitrary }, { noNullPrototype: true }),
  )
  .map(([rest, profiles, groups]) => ({ ...rest, profiles, groups }))

export const subjectArbitrary = fc.record({
  preset: fc.constantFrom(null, ...PRESETS),
  role: fc.constantFrom('main', 'subagent'),
})
