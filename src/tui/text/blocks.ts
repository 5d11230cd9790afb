import { structuredPatch } from 'diff'
import { t } from '../../base/translate.ts'
import { BLANK, type Block } from './document.ts'
import { buildCell, createSpan, type Style } from './line.ts'
import { getMaxTextWidth } from './table.ts'

export interface Field {
  label: string
  text: string
  style?: Style
}

/** Labels in one column and their texts in another. */
export function buildFieldBlocks(fields: readonly (Field | false | undefined)[]): Block[] {
  const present = fields.filter(field => !!field)
  const width =
    getMaxTextWidth(
      present.map(field => field.label),
      14,
    ) + 2
  return present.map(({ label, text, style }) => ({ text, style, prefix: buildCell(label, width, 'dim') }))
}

const STYLE_BY_SIGN: Record<string, Style> = { '+': 'good', '-': 'bad', '\\': 'dim' }

/** Diff lines with one `sign`. `formatGutter` returns the text before each line. */
export function buildDiffBlock(sign: string, text: string, formatGutter: (index: number) => string = () => ''): Block {
  const style = STYLE_BY_SIGN[sign] ?? 'plain'
  const linePrefix = (index: number) => [createSpan(formatGutter(index), 'dim'), createSpan(`${sign} `, style)]
  return { text, style, prefix: linePrefix(0), linePrefix, code: true, isContent: true }
}

/** A line diff of `before` and `after`, with two lines of context. */
export const buildTextDiffBlocks = (before: string, after: string): Block[] =>
  structuredPatch('', '', before, after, '', '', { context: 2, stripTrailingCr: true }).hunks.flatMap((hunk, index) => [
    ...(index > 0 ? [{ text: '…', style: 'dim' as const }] : []),
    ...hunk.lines.filter(line => !line.startsWith('\\')).map(line => buildDiffBlock(line.charAt(0), line.slice(1))),
  ])

/** Deeper or larger than this, a value is shown as JSON: that costs one block, however much it holds. */
const STRUCTURE_LIMITS = { depth: 4, entries: 100 }

/** Renders `value` as `name: value` lines. Multiline text has a bar prefix, so it cannot spoof a name. */
export function buildValueBlocks(value: unknown, depth = 0): Block[] {
  const indent = '  '.repeat(depth)
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : undefined
  if (!entries || entries.length > STRUCTURE_LIMITS.entries || depth >= STRUCTURE_LIMITS.depth) {
    return [
      {
        text: JSON.stringify(value, undefined, depth >= STRUCTURE_LIMITS.depth ? undefined : 2) ?? '',
        prefix: [createSpan(indent)],
        code: true,
      },
    ]
  }
  return entries.flatMap(([key, inner]): Block[] => {
    const name = Array.isArray(value) ? '-' : `${/^[\w.-]+$/.test(key) ? key : JSON.stringify(key)}:`
    const heading: Block = { text: name, style: 'accent', prefix: [createSpan(indent)], code: true }
    if (typeof inner === 'object' && inner !== null && Object.keys(inner).length > 0)
      return [heading, ...buildValueBlocks(inner, depth + 1)]
    // Quotes only where the bare text could be taken for something else.
    const isBare = typeof inner === 'string' && !/^(?:|true|false|null|-?[\d.]+|\[\]|\{\})$|^[\s"]| $/.test(inner)
    const text = isBare || (typeof inner === 'string' && inner.includes('\n')) ? String(inner) : JSON.stringify(inner)
    if (name.length <= 16 && !text.includes('\n'))
      return [{ text, prefix: [createSpan(`${indent}${name} `, 'accent')], code: true }]
    const bar = [createSpan(`${indent}  │ `, 'dim')]
    return [heading, { text, prefix: bar, linePrefix: () => bar, code: true, isContent: true }]
  })
}

/** The source of the `run_code` program behind a nested call, under a heading. */
export const buildProgramBlocks = (source: string | undefined): Block[] =>
  source === undefined
    ? []
    : [BLANK, { text: t('card.program'), style: 'dim' }, { text: source, prefix: [createSpan('│ ', 'dim')] }]
