// The upper part of a card: the call itself.
import type { NetworkTarget } from '../../../base/addresses.ts'
import { truncateText } from '../../../base/escape.ts'
import { t, translateValue } from '../../../base/translate.ts'
import type { Card, FileChange } from '../../../ipc/request.ts'
import { buildValueBlocks } from '../../text/blocks.ts'
import { BLANK, type Block, type Highlight } from '../../text/document.ts'
import { createSpan } from '../../text/line.ts'
import { buildCommandBlocks } from './command-blocks.ts'
import { buildHunkBlocks, countChangedLines } from './diff-blocks.ts'
import {
  getCardCommand,
  getCardDescription,
  hasSingleLeadingOperation,
  buildWarningBlocks,
  OPERATION_EXCERPT_LENGTH,
  toSingleLine,
} from './reason-blocks.ts'

function buildFileBlocks({ path, viaLink, outside, movedFrom, caveat, sideEffects = [], hunks }: FileChange): Block[] {
  const { added, removed } = countChangedLines(hunks)
  const name = toSingleLine(path)
  const text = `${name}  +${added} −${removed}`
  const minusIndex = text.lastIndexOf('−')
  const highlights: Highlight[] = [
    { from: name.length, to: minusIndex, style: 'good' },
    { from: minusIndex, to: text.length, style: 'bad' },
  ]
  return [
    { text, highlights, style: 'bold', code: true },
    ...buildWarningBlocks([
      outside && t('card.outside'),
      viaLink !== undefined && t('card.viaLink', { path: toSingleLine(viaLink) }),
      movedFrom &&
        t(movedFrom.outside ? 'card.movedFromOutside' : 'card.movedFrom', { path: toSingleLine(movedFrom.path) }),
      caveat && translateValue('caveat', caveat),
      ...sideEffects.map(effect => translateValue('sideEffect', effect)),
    ]),
    // With any other caveat, the lines come from the call and have no line numbers in the file.
    ...buildHunkBlocks(hunks, !caveat || caveat === 'new' || caveat === 'deleted'),
  ]
}

/** Lists non-allowed operations if others are allowed or `isFolded`. Marked ones are in the warnings. */
function buildOperationBlocks(card: Card, isFolded: boolean): Block[] {
  const { parts = [], marks = [] } = card
  if (hasSingleLeadingOperation(card) || (!isFolded && parts.every(({ verdict }) => verdict !== 'allow'))) return []
  return parts
    .filter(({ text, verdict }) => verdict !== 'allow' && !marks.some(mark => mark.text === truncateText(text, 200)))
    .map(({ text }) => ({
      text: truncateText(toSingleLine(text), OPERATION_EXCERPT_LENGTH),
      style: 'warn',
      prefix: [createSpan(`${t('card.asksFor')} `, 'dim')],
      code: true,
    }))
}

const buildConnectionBlocks = ({ host, port }: NetworkTarget, command: string): Block[] => [
  { text: `${host}:${port}`, style: 'bold', code: true },
  { text: t('card.connection'), style: 'dim' },
  BLANK,
  ...buildCommandBlocks(command, undefined).line,
]

/** Renders every argument that the card's header does not show. */
export function buildCardBodyBlocks(card: Card): Block[] {
  const { arguments: args, files, shownKeys } = card
  if (typeof args !== 'object' || args === null || Array.isArray(args)) return buildValueBlocks(args)
  if (card.openedBy !== undefined) return buildConnectionBlocks(args as NetworkTarget, card.openedBy)
  const rest = Object.entries(args).filter(
    ([key, value]) =>
      !shownKeys.includes(key) &&
      !(key === 'description' && (value === card.reason || value === getCardDescription(card))),
  )
  const command = getCardCommand(card)
  const { line = [], bodies = [] } = command === undefined ? {} : buildCommandBlocks(command, card.outline)
  const parts: Block[][] = [
    line,
    buildOperationBlocks(card, bodies.length > 0),
    bodies.slice(1),
    ...files.map(buildFileBlocks),
    buildValueBlocks(Object.fromEntries(rest)),
  ]
  const blocks = parts.flatMap(part => (part.length > 0 ? [BLANK, ...part] : []))
  return blocks.length > 0 ? blocks.slice(1) : [{ text: t('card.noArguments'), style: 'dim' }]
}

export const buildRawArgumentBlocks = (card: Card): Block[] => [
  { text: JSON.stringify(card.arguments, undefined, 2) ?? '', code: true },
]
