import { t } from '../../../base/translate.ts'
import type { Card } from '../../../ipc/request.ts'
import { BLANK, type Block, type Highlight } from '../../text/document.ts'
import { createSpan, type Style } from '../../text/line.ts'

/** A here-document of more lines than this is moved below the commands, if any follow it. */
const MAX_INLINE_LINES = 3

const STYLES: Record<string, Style> = { program: 'bold', quoted: 'good', expansion: 'accent', redirect: 'warn' }

const PS1 = [createSpan('$ ', 'accent')]
const PS2 = [createSpan('> ', 'accent')]
const BAR = [createSpan('│ ', 'dim')]

/** Returns the highlighted `line` with a placeholder for each long here-document, and their `bodies`. */
export function buildCommandBlocks(command: string, outline: Card['outline'] = []): { line: Block[]; bodies: Block[] } {
  const line: Block[] = []
  const bodies: Block[] = []
  let start = 0
  let highlights: Highlight[] = []
  const flushUntil = (end: number) => {
    const text = command.slice(start, end)
    line.push({ text, highlights, prefix: start === 0 ? PS1 : PS2, linePrefix: () => PS2, code: true })
    highlights = []
  }
  for (const { from, to, kind } of outline) {
    const style = STYLES[kind]
    if (style) highlights.push({ from: from - start, to: to - start, style })
    const text = kind === 'body' && command[from - 1] === '\n' ? command.slice(from, to).replace(/\n$/, '') : ''
    const count = text.split('\n').length
    if (count <= MAX_INLINE_LINES || !/\n.*\w/.test(command.slice(to))) continue
    const number = bodies.length / 3 + 1
    flushUntil(from - 1)
    line.push({ text: t('card.folded', { count, number }), style: 'dim', prefix: [createSpan('┊ ', 'dim')] })
    bodies.push(
      BLANK,
      { text: t('card.hereDocument', { number }), style: 'dim' },
      { text, prefix: BAR, linePrefix: () => BAR, code: true },
    )
    start = to
  }
  flushUntil(command.length)
  return { line, bodies }
}
