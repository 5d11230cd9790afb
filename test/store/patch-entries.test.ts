import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { editPatchText } from '../../src/store/patch-entries.ts'

const GUARD_ENTRIES = [{ insert: [{ id: 'ours', name: './a b.js' }] }, { id: 'loop', inject: ["it's (needed), too"] }]
const isGuardEntry = entry => entry.id === 'loop' || entry.insert?.[0].id === 'ours'
const addEntry = text => editPatchText(text, { remove: isGuardEntry, append: GUARD_ENTRIES }, 'patch.yml')
const removeEntry = text => editPatchText(text, { remove: isGuardEntry }, 'patch.yml')
const parseYaml = text => parse(text, { logLevel: 'silent' })

const ENTRIES = [
  '- id: a\n  disabled: true\n',
  '- { id: b, config: { depth: !!js 1 + 1 } } # inline\n',
  '# About c\n- id: c\n  config:\n    text: |\n      - id: loop\n',
  '\n- insert:\n    - id: d\n      name: d\n',
]

test('adding entries keeps the others, is idempotent, and removing them restores the text', () => {
  const files = fc
    .tuple(
      fc.array(fc.constantFrom(...ENTRIES), { minLength: 1 }),
      fc.constantFrom('', '---\n'),
      fc.constantFrom('', '# End\n'),
      fc.constantFrom('', '  '),
      fc.constantFrom('\n', '\r\n'),
    )
    .map(([entries, head, tail, indent, lineEnd]) =>
      (head + entries.join('').replace(/^(?=.)/gm, indent) + tail).replaceAll('\n', lineEnd),
    )
  fc.assert(
    fc.property(files, text => {
      expect(parseYaml(addEntry(text))).toEqual([...parseYaml(text), ...GUARD_ENTRIES])
      expect(addEntry(addEntry(text))).toBe(addEntry(text))
      expect(removeEntry(addEntry(text))).toBe(text)
    }),
  )
})

test.each(['', '# Only a comment', '# Generated\n[]\n', '[{"id": "a"}]', '- id: a'])(
  '%j stays a list that DSH can load',
  text => {
    const before = parseYaml(text) ?? []
    expect(parseYaml(addEntry(text))).toEqual([...before, ...GUARD_ENTRIES])
    expect(parseYaml(removeEntry(addEntry(text)))).toEqual(before)
  },
)

test.each(['id: a', '- { id: a'])('%j is rejected with an error that names the file', text => {
  expect(() => addEntry(text)).toThrow('patch.yml is not a valid patch file')
})
