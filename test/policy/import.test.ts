import { readFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { translateMessage } from '../../src/base/translate.ts'
import { combineImports } from '../../src/policy/import/combine.ts'
import { convertLegacySettings } from '../../src/policy/import/convert-legacy.ts'
import { getLegacyTools } from '../../src/policy/import/legacy-masks.ts'
import { readPatches } from '../../src/policy/import/patch-file.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { scanTools } from '../../src/policy/scan.ts'
import { layeredTools, subjectArbitrary, TOOLS } from '../harness/arbitraries.ts'
import { getFixturePath } from '../harness/test-environment.ts'

const readSample = name => readFileSync(getFixturePath(`${name}.patch.yml`), 'utf8')
const parsePatches = text => readPatches([{ path: 'patch.yml', text }])
const formatRow = (id, config) => stringify([{ id, config }])

function importPatchText(text, knownTools = [], existing = {}) {
  const { rules, notes, conflicts } = convertLegacySettings(parsePatches(text), knownTools)
  const combined = combineImports({ label: 'policy', rules: existing }, [{ label: 'patch', rules }])
  return {
    rules: combined.rules,
    notes: notes.map(translateMessage),
    conflicts: [...conflicts, ...combined.conflicts].map(translateMessage),
  }
}

test('dsh-agent-tool-filter: the last config replaces the earlier ones', () => {
  expect(importPatchText(readSample('agent-tool-filter'))).toEqual({
    rules: {
      behavior: 'block',
      language: 'ru',
      subagentEscalation: true,
      presets: { standard: 'оркестратор', cordis: 'balanced' },
      profiles: { оркестратор: { mode: 'allow', tools: ['read', 'grep', 'subagent', 'group:own'] } },
    },
    notes: [],
    conflicts: [],
  })
})

test('dsh-preset-tool-guard: converts every field, with a note for each that is skipped', () => {
  expect(importPatchText(readSample('preset-tool-guard'))).toEqual({
    rules: {
      presets: { standard: { main: 'standard-allowlist', subagents: 'standard-allowlist' } },
      profiles: {
        'standard-allowlist': { mode: 'allow', tools: ['read', 'edit', 'grep', 'bash', 'pwsh', 'group:own'] },
      },
      groups: { browser: ['web_fetch', 'mcp__playwright__*'], notes: ['mcp__memory__*'] },
      deny: ['ralph', 'desktop_driver__*', 'group:browser'],
    },
    notes: [expect.stringContaining('reportFile'), expect.stringContaining('cordis is empty')],
    conflicts: [],
  })
})

test('where both bind a preset, its main agents get the intersection', () => {
  const { presets, profiles } = importPatchText(readSample('agent-tool-filter') + readSample('preset-tool-guard')).rules
  expect(profiles[presets.standard.main].tools).toEqual(['read', 'grep', 'group:own'])
  expect(presets.standard.subagents).toBe('standard-allowlist')
})

test('a plugin in a dry run is imported unbound beside an active one, and as a dry run alone', () => {
  const dryRunRow = formatRow('preset-tool-guard', { dryRun: true, allowlists: { minimal: ['bash'] }, deny: ['grep'] })
  const { rules, notes } = importPatchText(readSample('agent-tool-filter') + dryRunRow)
  expect([rules.dryRun, rules.deny, rules.presets.minimal]).toEqual([undefined, undefined, undefined])
  expect(rules.profiles).toHaveProperty('minimal-allowlist')
  expect(notes.join()).toMatch(/not bound.*deny grep/)
  expect(importPatchText(dryRunRow).rules).toMatchObject({ dryRun: true, deny: ['grep'] })
})

test('!!js is never evaluated: a skipped setting is a note, and a skipped rule is a conflict', () => {
  const { notes, conflicts } = importPatchText(
    '- id: agent-tool-filter\n  config:\n    debugLog: !!js process.exit()\n    colour: red\n    presets: !!js load()\n',
  )
  expect(notes).toEqual([
    expect.stringMatching(/patch.yml:3: debugLog has the tag !!js/),
    expect.stringContaining('Unknown key "colour"'),
  ])
  expect(conflicts).toEqual([expect.stringMatching(/patch.yml:5: presets has the tag/)])
})

test('a row that DSH skips for its name replaces nothing', () => {
  const { rules, notes } = importPatchText(
    `${readSample('agent-tool-filter')}- { id: agent-tool-filter, name: other, config: {} }`,
  )
  expect(rules).toEqual(importPatchText(readSample('agent-tool-filter')).rules)
  expect(notes).toEqual([expect.stringContaining('DSH skips')])
})

test('conflicts name their field', () => {
  const patch = formatRow('agent-tool-filter', { presets: { standard: 'balanced' }, behavior: 'hide' })
  expect(importPatchText(patch, [], { presets: { standard: 'lean' }, behavior: 'auto' }).conflicts).toEqual([
    expect.stringContaining('behavior'),
    expect.stringContaining('presets.standard'),
  ])
  expect(importPatchText(patch, [], { default: 'strict' }).conflicts).toEqual([expect.stringContaining('default')])
  expect(importPatchText(formatRow('preset-tool-guard', { dryRun: true }), [], { deny: ['bash'] }).conflicts).toEqual([
    expect.stringContaining('dryRun'),
  ])
  expect(importPatchText(patch, [], { profiles: { balanced: {} } }).conflicts).toEqual([
    expect.stringContaining('profiles.balanced'),
  ])
  const toSource = (label, deny) => ({ label, rules: { deny } })
  const { conflicts } = combineImports(toSource('policy'), [toSource('web', ['a']), toSource('tui', ['b'])])
  expect(conflicts.map(translateMessage)).toEqual([expect.stringContaining('web and tui disagree about deny')])
})

test('an import never adds a tool to an agent, and is idempotent', async () => {
  const names = fc.uniqueArray(
    fc.constantFrom(...TOOLS, 'Read', 'mcp__my_db__getrow', '*', 'mcp__*', 'group:own', 'missing'),
    { maxLength: 5 },
  )
  const partial = fields => fc.record(fields, { requiredKeys: [], noNullPrototype: true })
  const profile = partial({ mode: fc.constantFrom('allow', 'deny'), tools: names })
  const bound = fc.constantFrom('mine', 'balanced', 'soft', 'no-web', 'none', 'unknown')
  const prefix = fc.constantFrom('mcp__', 'mcp__db__', 'w')
  const filter = partial({
    enabled: fc.boolean(),
    presets: partial({ standard: bound, cordis: bound }),
    profiles: partial({ mine: profile, none: profile, balanced: profile, soft: profile }),
  })
  const guard = partial({
    dryRun: fc.boolean(),
    allowlists: partial({ standard: names, cordis: names }),
    deny: names,
    denyPrefixes: fc.array(prefix, { maxLength: 2 }),
    groups: partial({ a: partial({ names, prefix }), own: partial({ names }) }),
    disableGroups: fc.subarray(['a', 'own', 'unknown']),
  })
  await fc.assert(
    fc.property(fc.option(filter), fc.option(guard), subjectArbitrary, (filterConfig, guardConfig, subject) => {
      const text =
        (filterConfig ? formatRow('agent-tool-filter', filterConfig) : '') +
        (guardConfig ? formatRow('preset-tool-guard', guardConfig) : '')
      const { rules, conflicts } = importPatchText(text, TOOLS)
      const toolsBefore = getLegacyTools(parsePatches(text), subject, layeredTools).map(tool => tool.name)
      const toolsAfter = scanTools(parsePolicy(stringify(rules)).policy, subject, layeredTools).tools.filter(
        tool => tool.state !== 'off',
      )

      expect(conflicts).toEqual([])
      expect(toolsBefore).toEqual(expect.arrayContaining(toolsAfter.map(tool => tool.name)))
      expect(importPatchText(text, TOOLS, rules)).toMatchObject({ rules, conflicts: [] })
    }),
  )
})
