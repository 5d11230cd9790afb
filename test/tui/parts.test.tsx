import * as fc from 'fast-check'
import { Box } from 'ink'
import { afterEach, expect, test, vi } from 'vitest'
import { getDisplayWidth } from '../../src/base/cell-width.ts'
import { escapeLines } from '../../src/base/escape.ts'
import { ListPane } from '../../src/tui/parts/list-pane.tsx'
import { Lines } from '../../src/tui/parts/lines.tsx'
import { ScrollPane } from '../../src/tui/parts/scroll-pane.tsx'
import { ListState } from '../../src/tui/state/list-state.ts'
import { ScrollState } from '../../src/tui/state/scroll-state.ts'
import { TextField } from '../../src/tui/state/text-field.ts'
import { buildValueBlocks } from '../../src/tui/text/blocks.ts'
import { Document } from '../../src/tui/text/document.ts'
import { createSpan } from '../../src/tui/text/line.ts'
import { renderInk } from '../harness/ink.ts'

// Ink styles text only if it detects a colour terminal.
vi.hoisted(() => (process.env.FORCE_COLOR = '1'))

afterEach(() => vi.unstubAllEnvs())

const renderLines = element =>
  renderInk(<Box flexDirection="column">{element}</Box>)
    .text()
    .split('\n')
    .map(line => line.trimEnd())
const toPlainText = lines => lines.map(line => line.map(({ text }) => text).join(''))

test('Lines renders exactly `height` rows, marks truncation, and escapes control characters', () => {
  const lines = [[createSpan('a\x1b[31mb')], [createSpan('世界世界世界世界')]]
  expect(renderLines(<Lines lines={lines} width={12} height={3} paddingLeft={0} />)).toEqual([
    'a\\x1b[31mb',
    '世界世界世…',
    '',
  ])
})

test('NO_COLOR disables colours, and keeps the selection visible', () => {
  const line = [createSpan('a', 'good'), createSpan('b', 'selected')]
  const renderRaw = () => renderInk(<Lines lines={[line]} paddingLeft={0} />).raw()
  expect(renderRaw()).toBe('\x1b[32ma\x1b[39m\x1b[7mb\x1b[27m')
  vi.stubEnv('NO_COLOR', '1')
  expect(renderRaw()).toBe('a\x1b[7mb\x1b[27m')
})

test('a list scrolls by pages, skips headings, and keeps its selection when items are inserted', () => {
  let items = ['#', 'a', 'b', 'c', '#', 'd']
  const list = new ListState(
    () => items,
    item => (item === '#' ? undefined : item),
  )
  const renderPane = () =>
    renderLines(<ListPane list={list.props} line={item => [createSpan(item)]} width={20} height={3} />)
  expect(renderPane()).toEqual(['   #', ' ▸ a', '   b'])
  list.move(3)
  expect(renderPane()).toEqual(['   c', '   #', ' ▸ d'])
  items = ['new', ...items]
  expect(list.selected).toBe('d')
})

test('a scroll pane shows the number of hidden lines', () => {
  const scroll = new ScrollState()
  const renderPane = () =>
    renderLines(<ScrollPane blocks={[{ text: '1\n2\n3\n4\n5' }]} scroll={scroll.props} width={40} height={3} />)
  expect([renderPane(), scroll.hasShownEnd]).toEqual([[' 1', ' 2', ' ↓ 3 more lines (Space)'], false])
  scroll.commands['page.last']()
  expect([renderPane(), scroll.hasShownEnd]).toEqual([[' 4', ' 5', ' ↑ 3 above'], true])
})

test('wrapping preserves all text, and Ink truncates no wrapped row', async () => {
  const text = fc.string({
    unit: fc.oneof(
      fc.constantFrom(' ', '\n', '世', '🙂', '\u0301', 'x'),
      fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
    ),
    maxLength: 200,
    size: 'max',
  })
  await fc.assert(
    fc.property(
      text.filter(value => !value.includes('\t')),
      fc.integer({ min: 2, max: 60 }),
      fc.boolean(),
      (value, width, code) => {
        const rows = toPlainText(new Document([{ text: value, code }], width).getLines())
        const breakCharacters = code ? /\n/g : /[\n ]/g
        expect(rows.join('').replace(breakCharacters, '')).toBe(escapeLines(value).replace(breakCharacters, ''))
        expect(Math.max(...rows.map(getDisplayWidth))).toBeLessThanOrEqual(width)
      },
    ),
  )
  for (const sample of ['世界', '🇩🇪', '☝🏽', '1⃣', 'हिन्दी', 'ｶﾞ', '⌚']) {
    const lines = new Document([{ text: sample.repeat(120), code: true }], 100).getLines()
    expect(renderLines(<Lines lines={lines} paddingLeft={0} />).join('')).toBe(sample.repeat(120))
  }
})

test('arguments render as names and values, and a value cannot be mistaken for a name', () => {
  const value = { path: 'a b', count: 1, digits: '1', text: 'one\nadmin: true', list: [{ deep: null }], 'a: b': '' }
  expect(toPlainText(new Document(buildValueBlocks(value), 40).getLines())).toEqual([
    'path: a b',
    'count: 1',
    'digits: "1"',
    'text:',
    '  │ one',
    '  │ admin: true',
    'list:',
    '  -',
    '    deep: null',
    '"a: b": ""',
  ])
})

test('a text field edits at its cursor, and inserts a paste as one line', () => {
  const field = new TextField('a世')
  for (const [name, text = ''] of [['left'], ['paste', 'b\nc'], ['backspace'], ['home'], ['delete']])
    field.handleKey({ name, text })
  expect(field.value).toBe('b 世')
})
