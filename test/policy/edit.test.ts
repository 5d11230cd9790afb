import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { stringify } from 'yaml'
import {
  bindProfile,
  deleteProfile,
  removePattern,
  renameProfile,
  revertChange,
  saveProfile,
  unbindProfile,
} from '../../src/policy/edit/changes.ts'
import { ProfileDraft } from '../../src/policy/edit/profile-draft.ts'
import { ProfileStateEditor } from '../../src/policy/edit/profile-state-editor.ts'
import { rewritePolicyText } from '../../src/policy/edit/rewrite.ts'
import { parsePolicy } from '../../src/policy/parse.ts'
import { layeredTools, profileArbitrary, rulesArbitrary, TOOLS } from '../harness/arbitraries.ts'

const TEXT = `# My rules.
presets:
    standard:   mine    # everyday work

profiles:
    # The small one.
    mine:
        mode: Allow
        tools: [ read,  'grep' , bash ]   # the basics
        ask:
            - bash    # risky
            # more to come
            - write
deny: ralph
`
const createProfileEdit = change => rules =>
  saveProfile('mine', rules.profiles.mine, { ...rules.profiles.mine, ...change })(rules)

describe('an edit changes only the affected entry', () => {
  const cases = [
    [
      'adding to a flow list',
      createProfileEdit({ tools: ['read', 'grep', 'bash', 'mcp__*'] }),
      'bash ]',
      'bash, mcp__* ]',
    ],
    ['removing from its middle', createProfileEdit({ tools: ['read', 'bash'] }), "'grep' , ", ''],
    ['removing from its end', createProfileEdit({ tools: ['read', 'grep'] }), ' , bash', ''],
    ['removing from a block list', createProfileEdit({ ask: ['bash'] }), '            - write\n', ''],
    [
      'adding to a block list',
      createProfileEdit({ ask: ['bash', 'write', '*_x'] }),
      '- write\n',
      '- write\n            - "*_x"\n',
    ],
    ['adding a key', createProfileEdit({ onDemand: ['*'] }), '- write\n', '- write\n        onDemand: ["*"]\n'],
    ['binding', bindProfile('standard', 'main', 'lean'), 'mine    #', 'lean    #'],
    [
      'binding subagents',
      bindProfile('standard', 'subagent', 'lean'),
      'mine    #',
      '{main: mine, subagents: lean}    #',
    ],
    ['binding another preset', bindProfile('cordis', 'main', 'lean'), 'work\n', 'work\n    cordis: lean\n'],
    ['unbinding', unbindProfile('standard', 'main'), 'presets:\n    standard:   mine    # everyday work\n', ''],
    ['renaming', renameProfile('mine', 'мой'), /mine/g, 'мой'],
    ['removing a pattern', removePattern('RALPH'), 'deny: ralph', 'deny: []'],
    ['a setting', rules => ({ ...rules, dryRun: true }), 'ralph\n', 'ralph\ndryRun: true\n'],
  ]
  const styles = {
    LF: text => text,
    CRLF: text => text.replaceAll('\n', '\r\n'),
    tabs: text => text.replace(/^ +/gm, spaces => '\t'.repeat(spaces.length / 4)),
  }
  for (const [name, style] of Object.entries(styles)) {
    test.each(cases)(`${name}: %s`, (_, change, from, to) =>
      expect(rewritePolicyText(style(TEXT), change)).toBe(style(TEXT.replace(from, to))),
    )
  }
})

test('rewriting round-trips any rules in any YAML style, and preserves comments', async () => {
  const style = fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    collectionStyle: fc.constantFrom('block', 'flow'),
    lineWidth: fc.constantFrom(0, 30),
    aliasDuplicateObjects: fc.constant(false),
  })
  await fc.assert(
    fc.property(
      rulesArbitrary,
      rulesArbitrary,
      style,
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      (before, after, options, eol, hasFinalEol) => {
        const body = stringify(before, options)
          .replace(/:\n *\[\]/g, ': []')
          .replace(/^(?=\w)/gm, '# note\n')
        const text = `# top\n${hasFinalEol ? body : body.trimEnd()}`.replaceAll('\n', eol)
        const result = rewritePolicyText(text, () => after)
        expect(parsePolicy(result).policy.rules).toEqual(after)
        expect(result.split('#').length).toBe(text.split('#').length)
        expect(result.replaceAll(eol, '')).not.toMatch(/[\r\n]/)
      },
    ),
  )
})

test('an unsafe edit throws', () => {
  expect(() => rewritePolicyText('deny: [a', bindProfile(null, 'main', 'lean'))).toThrow(/left alone/)
  expect(() => rewritePolicyText('deny: &x [a]\nask: *x', rules => ({ ...rules, deny: ['b'] }))).toThrow(/alias/)
  expect(() => rewritePolicyText('# caf\ufffd\n', bindProfile(null, 'main', 'lean'))).toThrow(/UTF-8/)
  expect(() => rewritePolicyText(TEXT, deleteProfile('mine'))).toThrow(/bound to standard/)
  expect(() => rewritePolicyText(TEXT, bindProfile(null, 'main', 'missing'))).toThrow(/no profile/)
})

test('removing the last rule leaves a file that running hosts accept', () => {
  expect(rewritePolicyText('default: lean\n', unbindProfile(null, 'main'))).toBe('version: 1\n')
})

test('binding one role keeps what the other had from default', () => {
  const result = bindProfile('standard', 'main', 'lean')({ default: { subagents: 'strict' } })
  expect(result.presets.standard).toEqual({ main: 'lean', subagents: 'strict' })
})

test('comments in a list are preserved when its items are removed', () => {
  const text = 'deny:\n  # risky\n  - a, b # both\n  - c\n'
  const withDeny = deny => rewritePolicyText(text, () => ({ deny }))
  expect(withDeny(['b', 'c', 'd'])).toBe('deny:\n  # risky\n  - b # both\n  - c\n  - d\n')
  expect(withDeny([])).toBe('deny: []\n  # risky\n')
})

test('two edits of a profile are not merged across a change of its mode', () => {
  const createRules = profile => ({ profiles: { p: profile } })
  expect(() =>
    saveProfile('p', { tools: ['a'] }, { mode: 'allow', tools: ['b'] })(createRules({ tools: ['a', 'bash'] })),
  ).toThrow(/another program/)
  expect(() =>
    revertChange({}, createRules({ mode: 'allow', tools: ['a'] }))(createRules({ mode: 'allow', tools: ['a', 'b'] })),
  ).toThrow(/another program/)
})

test('clearing one role keeps the other', () => {
  const rules = { presets: { standard: { main: 'lean', subagents: 'strict' } } }
  expect(unbindProfile('standard', 'subagent')(rules).presets).toEqual({ standard: 'lean' })
  expect(unbindProfile('standard', 'main')(rules).presets).toEqual({ standard: { main: 'none', subagents: 'strict' } })
})

test('a save keeps what another program changed in the same profile', () => {
  const base = { tools: ['a', 'b'] }
  const { profiles } = saveProfile('p', base, { tools: ['b', 'mine'] })({
    profiles: { p: { tools: ['a', 'b', 'theirs'], ask: ['x'] } },
  })
  expect(profiles.p).toEqual({ tools: ['b', 'theirs', 'mine'], ask: ['x'] })
})

describe('the editor', () => {
  const all = layeredTools
    .map(({ name, layer }) => ({ name, own: layer === 'own' }))
    .filter(({ name }) => name !== 'report')
  const states = new ProfileStateEditor({ a: ['mcp__db__*', 'read'], b: ['group:a', 'bash'] }, all)
  const getStates = draft =>
    Object.fromEntries(all.map(tool => [tool.name, states.createAvailabilityResolver(draft)(tool).state]))

  test('sets the state of the selected tools and no others', async () => {
    await fc.assert(
      fc.property(
        profileArbitrary,
        fc.subarray(TOOLS, { minLength: 1 }),
        fc.constantFrom('on', 'onDemand', 'off'),
        (draft, names, state) => {
          const changed = states.withState(
            draft,
            names.map(name => ({ name })),
            state,
          )
          expect(getStates(changed)).toEqual({
            ...getStates(draft),
            ...Object.fromEntries(names.map(name => [name, state])),
          })
        },
      ),
    )
  })

  test('switches mode without changing the state of any known tool', async () => {
    await fc.assert(
      fc.property(
        profileArbitrary,
        draft => void expect(getStates(states.withOtherMode(draft))).toEqual(getStates(draft)),
      ),
    )
  })

  test('cycling a tool through off splits no wildcard, and switching mode twice restores the profile', () => {
    const lean = { mode: 'allow', tools: ['read', 'offline__*'], onDemand: ['*'] }
    const cycleStates = (...path) =>
      path.reduce((draft, state) => draft.withState(states, [{ name: 'bash' }], state), new ProfileDraft(lean))
    expect(cycleStates('off').splitPatterns).toEqual(['*'])
    expect(cycleStates('off', 'on').profile).toEqual({ ...lean, tools: [...lean.tools, 'bash'] })
    expect(cycleStates('off', 'on', 'onDemand').profile).toEqual(lean)
    expect(cycleStates().withOtherMode(states).withOtherMode(states).profile).toEqual(lean)
  })

  test('writes a whole provider as one pattern', () => {
    expect(states.withState({}, [{ name: 'mcp__db__query' }, { name: 'mcp__db__drop' }], 'off')).toEqual({
      tools: ['mcp__db__*'],
    })
  })
})
