import * as fc from 'fast-check'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { BINDINGS, COMMAND_IDS, getCommandContext, toLatinKey } from '../../src/tui/input/bindings.ts'
import { KeyReader } from '../../src/tui/input/key-reader.ts'
import { AnswerGate } from '../../src/tui/screens/queue/answer-gate.ts'

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

/** Each step is a read, a delay in milliseconds or a callback. Returns the parsed keys, and those that would answer. */
async function replayInput(...script) {
  const gate = new AnswerGate()
  const result = { keys: [], answers: [] }
  let card
  const showNextCard = () => gate.setVisibleCard((card = {}))
  const reader = new KeyReader(async key => {
    result.keys.push(key.name === 'paste' ? `paste:${key.text}` : key.name)
    if (!['enter', 'escape'].includes(key.name) || (await gate.getRejectionReason(key, card))) return
    result.answers.push(key.name)
    showNextCard()
  })
  showNextCard()
  for (const step of [...script, 2000]) {
    if (typeof step === 'number') await vi.advanceTimersByTimeAsync(step)
    else if (typeof step === 'function') step({ gate, showNextCard })
    else reader.feed(step)
  }
  return result
}
const repeatKey = (key, times) => Array.from({ length: times }, () => [key, 30]).flat()

test.each([
  ['Enter 20 ms after a request appears', [20, '\r'], []],
  ['Enter after the minimum display time', [300, '\r'], ['enter']],
  ['a held Enter', [400, '\r', 500, ...repeatKey('\r', 100)], ['enter']],
  ['a held Esc', [400, '\x1b', 500, ...repeatKey('\x1b', 100)], ['escape']],
  ['two deliberate presses', [400, '\r', 750, '\r'], ['enter', 'enter']],
  ['a held Enter on a connection that stalls', [400, '\r', 500, ...repeatKey('\r', 9), 300, '\r'], ['enter']],
  ['three presses, 600 ms apart', [400, '\r', 600, '\r', 600, '\r'], ['enter', 'enter', 'enter']],
  ['a mouse report in the legacy X10 encoding', [400, '\x1b[M`\r!'], []],
  ['an Esc pressed for the previous request', [400, '\x1b', 50, ({ showNextCard }) => showNextCard()], []],
  [
    'Enter just after another client resolved the request',
    [400, ({ gate, showNextCard }) => (gate.startLockout(), showNextCard()), 1400, '\r', 800, '\r'],
    ['enter'],
  ],
  ['an arrow key split by a slow connection', [400, '\x1b', 50, '[A'], []],
  ['an arrow key split twice', [400, '\x1b', 90, '[', 300, 'A'], []],
  ['Alt with a letter', [400, '\x1bj'], []],
  ['a newline with other text', [400, 'ls\r'], []],
  ['an unbracketed paste split before its newline', [400, 'ls', 2, '\r'], []],
  ['two newlines in one read', [400, '\r\r'], []],
  ['a bracketed paste of one newline, split across reads', [400, '\x1b[200~', 50, '\r', 50, '\x1b', 150, '[201~'], []],
  ['a paste with no end marker, then Enter', [400, '\x1b[200~a\rb', 1500, '\r'], ['enter']],
])('%s', async (_, script, answers) => expect((await replayInput(...script)).answers).toEqual(answers))

test('distinguishes keys, escape sequences and pastes', async () => {
  expect(
    (await replayInput('jй \x1b[B\x1bOA\x1b[6~\x03', '\x1b', 50, '[A', '\x1b[200~q\x1b[201~k', 'a\rq')).keys,
  ).toEqual(['j', 'й', 'space', 'down', 'up', 'pagedown', 'ctrl+c', 'up', 'paste:q', 'k', 'paste:a\rq'])
})

test('a bracketed paste never answers or produces a key press, however it is split', async () => {
  const text = fc.string({ unit: fc.constantFrom('\r', '\n', 'q', '\x1b', '[', '界') })
  await fc.assert(
    fc.asyncProperty(
      text,
      fc.array(fc.tuple(fc.integer({ min: 1, max: 7 }), fc.nat(90)), { minLength: 1 }),
      async (pasted, reads) => {
        let rest = `\x1b[200~${pasted}\x1b[201~`
        const script = []
        for (let index = 0; rest; index++) {
          const [length, delayMs] = reads[index % reads.length]
          script.push(rest.slice(0, length), delayMs)
          rest = rest.slice(length)
        }
        expect(await replayInput(400, ...script)).toEqual({ keys: [`paste:${pasted}`], answers: [] })
      },
    ),
  )
})

test('Russian letters map to the Latin letters on the same physical keys', () => {
  expect([...'йолтфВ'].map(toLatinKey).join('')).toBe('qjknaD')
})

test('no two commands of a screen share a key, except for intentional overrides', () => {
  const expectedConflicts = [
    'changes.close app.unfilter',
    'changes.restore app.undo',
    'queue.deny app.unfilter',
    'editor.close app.unfilter',
    'editor.cycle page.down',
  ]
  const sharedContexts = ['list', 'page', 'app']
  const conflicts = COMMAND_IDS.flatMap((id, index) =>
    COMMAND_IDS.slice(index + 1)
      .filter(
        other =>
          getCommandContext(other) === getCommandContext(id) ||
          (sharedContexts.includes(getCommandContext(other)) &&
            !(getCommandContext(id) === 'dialog' && getCommandContext(other) === 'app')),
      )
      .filter(other => BINDINGS[id].keys.some(key => BINDINGS[other].keys.includes(key)))
      .map(other => `${id} ${other}`),
  )
  expect(conflicts.sort()).toEqual(expectedConflicts.sort())
})

test("keypad Enter is Enter, and no terminal's function key is read as a letter", () => {
  const keys = []
  const reader = new KeyReader(key => keys.push(key))
  for (const sequence of ['\x1bOM', '\x1b[[A', '\x1bO2P', '\x1b[23$']) reader.feed(sequence)
  expect(keys.map(({ name }) => name)).toEqual(['enter', 'unknown', 'unknown', 'unknown'])
  expect(keys[0].isIsolated).toBe(true)
})
