import * as fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { analyseCall } from '../../src/calls/analyse-call.ts'
import { listPatchPaths, parsePatch } from '../../src/calls/patch-format.ts'
import { PolicyFixture } from '../harness/policy-fixture.ts'

const fixture = new PolicyFixture()
afterAll(() => fixture.stage.remove())

const formatPatch = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n')
const applyPatchCall = (input, more) => ['apply_patch', { ...more, input }]
const createPatchCall = (...lines) => applyPatchCall(formatPatch(...lines))
const expectVerdicts = (policy, expected) => expect(fixture.findVerdictMismatches(policy, expected).join('\n')).toBe('')

const POLICY = { ask: ['group:changes'], allow: ['edit(src/**)'], deny: ['read(.env)', 'write(private/a)'] }
const DELETE = '*** Delete File: a'
const UPDATE = '*** Update File: a'

describe('parsing', () => {
  test.each([
    ['U+0085 after a path', formatPatch(`${DELETE}\u0085\u3000`), ['a']],
    ['U+0085 before a header', formatPatch(`\u0085${DELETE}`), ['a']],
    ['white space before a path', formatPatch('*** Delete File:  \u0085a'), [' \u0085a']],
    ['a byte-order mark after a path', formatPatch(`${DELETE}\ufeff`), ['a\ufeff']],
    ['line separators in a path', formatPatch(`${DELETE}\u2028b\rc`), ['a\u2028b\rc']],
    ['an indented header after an added file', formatPatch('*** Add File: b', '+b', ` ${DELETE}`), ['b', 'a']],
    ['context that looks like a header', formatPatch(UPDATE, ' *** Delete File: b', ' *** End Patch', '+c'), ['a']],
    ['context that looks like a move', formatPatch(UPDATE, ' *** Move to: b'), ['a']],
    [
      'a move after a stray end of file',
      formatPatch(UPDATE, '*** End of File', '*** Move to: b\u0085', '+c'),
      ['a', 'b'],
    ],
    ['a hunk after the end of the file', formatPatch(UPDATE, '+b', '*** End of File', '\t', '@@ c', '-d'), ['a']],
    ['a second end marker', formatPatch(DELETE, '*** End Patch', ' '), ['a']],
    ['an indented last marker', `*** Begin Patch\n${UPDATE}\n+b\n *** End Patch`, ['a']],
    ['a here-document with a loose end', `<<'EOF'\n${formatPatch(DELETE)}\nnot EOF\n`, ['a']],
  ])('%s', (_, text, paths) => {
    expect(parsePatch(text)).toBeDefined()
    expect(listPatchPaths(text)).toEqual(paths)
  })

  test.each([
    ['no markers', DELETE],
    ['no file', formatPatch()],
    ['a byte-order mark at the start', `\ufeff${formatPatch(DELETE)}`],
    ['another here-document', `<<'END'\n${formatPatch(DELETE)}\nEND`],
    ['no space before a path', formatPatch('*** Delete File:a')],
    ['no path', formatPatch('*** Delete File: \u0085')],
    ['an environment', formatPatch('*** Environment ID: b', DELETE)],
    ['text after the end', formatPatch(DELETE, '*** End Patch', DELETE)],
    ['a blank line after a deletion', formatPatch(DELETE, '')],
    ['a blank line in an added file', formatPatch('*** Add File: a', '+b', '')],
    ['a move of an added file', formatPatch('*** Add File: a', '*** Move to: b')],
    ['a move with no hunk', formatPatch(UPDATE, '*** Move to: b')],
    ['a move after a hunk', formatPatch(UPDATE, '+b', '*** Move to: b')],
    ['two moves', formatPatch(UPDATE, '*** Move to: b', '*** Move to: c', '+d')],
    ['an empty hunk', formatPatch(UPDATE, '@@', '@@', '+b')],
    ['an empty last hunk', formatPatch(UPDATE, '+b', '@@')],
    ['an empty hunk at the end of the file', formatPatch(UPDATE, '@@', '*** End of File')],
    ['a hunk marker with no space', formatPatch(UPDATE, '@@b', '+b')],
    ['a line after the end of the file', formatPatch(UPDATE, '+b', '*** End of File', '+c')],
  ])('a patch with %s fails to parse, and is not auto-approved', (_, text) => {
    expect(parsePatch(text)).toBeUndefined()
    for (const policy of [POLICY, { deny: ['write(private/**)'] }, { deny: ['read(.env)'] }])
      expect(fixture.evaluate(policy, applyPatchCall(text)).verdict).not.toBe('allow')
  })

  test('at most two carriage returns are stripped from a line', () =>
    expect(parsePatch(formatPatch('*** Add File: a', '+b\r\r', '+c\r\r\r'))[0].newText).toBe('b\nc\r\n'))

  test('long runs of white space take linear time', () => {
    const whitespace = ' '.repeat(1_000_000)
    expect(parsePatch(formatPatch(UPDATE, `+${whitespace}b${whitespace}`))).toHaveLength(1)
  }, 5000)
})

describe('verdicts', () => {
  test('rules apply to the files that DSH would change or read', () =>
    expectVerdicts(POLICY, {
      deny: [
        createPatchCall('*** Delete File: private/a\u0085'),
        createPatchCall('*** Add File: src/b', '\u0085*** Delete File: link/a'),
        createPatchCall(`*** Delete File: ${'./'.repeat(3000)}private/a`),
        ['write', { file_path: `${'./'.repeat(3000)}private/a` }],
        createPatchCall('*** Update File: .env', '-KEY=guess', '+KEY=guess'),
        createPatchCall('*** Update File: .env', '*** Move to: src/b', '+b'),
        createPatchCall('*** Update File: private/a', '*** Move to: src/b', '+b'),
        createPatchCall('odd', '*** Delete File:private/a\u0085'),
        ['apply_patch', { patch: formatPatch('*** Delete File: private/a') }],
      ],
      allow: [
        createPatchCall('*** Update File: src/a', ' *** Delete File: private/a', '+b'),
        applyPatchCall(`<<'EOF'\n${formatPatch('*** Delete File: src/a')}\nEOF`),
        applyPatchCall(formatPatch('*** Delete File: src/a'), { justification: '*** Delete File: private/a' }),
      ],
      ask: [
        createPatchCall('*** Add File:  src/b'),
        applyPatchCall('odd', { justification: formatPatch('*** Delete File: src/a') }),
        applyPatchCall([formatPatch('*** Delete File: src/a')]),
      ],
    }))

  test('each change to one file counts, and a deletion follows a move', () => {
    const getDestructiveEffects = (...lines) =>
      analyseCall(...createPatchCall(...lines), fixture.executionContext).operations[0].destructiveEffects.map(
        ({ contentLoss, path }) => `${contentLoss} ${path.split('/').at(-1)}`,
      )
    expect(getDestructiveEffects('*** Add File: README', '+a', '*** Update File: README', '+b')).toEqual([
      'replaced README',
    ])
    expect(getDestructiveEffects('*** Update File: README', '*** Move to: b', '+b', '*** Delete File: b')).toContain(
      'deleted README',
    )
  })
})

describe('properties', () => {
  const createString = (units, limits) => fc.string({ unit: fc.constantFrom(...units), ...limits })
  const space = createString(' \t\u0085\u00a0\u2028\u3000', { maxLength: 2 })
  const path = createString('ab/. \u0085\u2028\ufeff*', { maxLength: 6 }).map(start => `${start}z`)
  const content = fc.constantFrom('', 'b', '@@', DELETE, '*** Move to: b', '*** End Patch', '*** End of File', 'EOF')
  const createLines = signs =>
    fc.array(
      fc.tuple(fc.constantFrom(...signs), content).map(parts => parts.join('')),
      { minLength: 1, maxLength: 4 },
    )
  const change = fc.oneof(
    path.map(path => [[`*** Delete File: ${path}`], [], { path, oldText: null, newText: '', deletes: true }]),
    fc
      .tuple(path, createLines('+'))
      .map(([path, lines]) => [
        [`*** Add File: ${path}`],
        lines,
        { path, oldText: null, newText: lines.map(line => `${line.slice(1)}\n`).join('') },
      ]),
    fc
      .tuple(path, fc.option(path, { nil: undefined }), createLines(' +-'))
      .map(([path, to, patchLines]) => [
        [`*** Update File: ${path}`, ...(to ? [`*** Move to: ${to}`] : [])],
        patchLines,
        { path: to ?? path, movedFrom: to && path, oldText: '', newText: '', patchLines },
      ]),
  )

  test('changes round-trip with any padding, here-document and line ending', () =>
    fc.assert(
      fc.property(
        fc.array(change, { minLength: 1, maxLength: 5 }),
        space,
        fc.constantFrom('', '<<EOF', "<<'EOF'", '<<"EOF"'),
        fc.constantFrom('\n', '\r\n'),
        (changes, pad, wrapper, lineEnd) => {
          const text = formatPatch(
            ...changes.flatMap(([headers, lines]) => [...headers.map(line => line + pad), ...lines]),
          )
          const input = `${pad}${wrapper ? `${wrapper}\n${text}\nEOF` : text}\n${pad}`.replaceAll('\n', lineEnd)
          expect(parsePatch(input)).toEqual(changes.map(([, , edit]) => edit))
        },
      ),
    ))

  test('the deletion of a denied file is denied with any surrounding lines', async () => {
    const noise = fc.array(
      fc
        .tuple(fc.constantFrom('', '', ' ', '+', '\u0085'), fc.oneof(content, fc.constant('*** Update File: src/a')))
        .map(parts => parts.join('')),
      { maxLength: 3 },
    )
    await fc.assert(
      fc.property(noise, space, noise, (before, pad, after) => {
        expect(
          fixture.evaluate(POLICY, createPatchCall(...before, `*** Delete File: private/a${pad}`, ...after)).verdict,
        ).toBe('deny')
      }),
    )
  })
})
