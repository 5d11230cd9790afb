import { isDeepStrictEqual } from 'node:util'
import {
  Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  visit,
  type Node,
  type Pair,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { normalizeKey, isBlankNode, getScalarText, splitListItems } from './schema-reader.ts'
import { expandTabs, isTabIndented, parseYamlTree } from './tree.ts'

// The yaml library reformats a document when it prints it. To preserve the user's formatting, this module edits only
// the changed text ranges, using the parser's offsets.

interface TextEdit {
  from: number
  to: number
  text: string
}
type PlainObject = Record<string, unknown>

const isPlainObject = (value: unknown): value is PlainObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
const getStartOffset = (node: unknown): number => (node as Node).range?.[0] ?? 0

/** Where the last written value in a node ends, before any comments that trail it. */
function getEndOffset(node: unknown): number {
  if (isCollection(node) && !node.flow) {
    const last = node.items.at(-1)
    return getEndOffset(isMap(node) ? ((last as Pair).value ?? (last as Pair).key) : last)
  }
  return (node as Node).range?.[1] ?? 0
}

/** A longer list gets a line for each entry. */
const isShortList = (items: readonly string[]): boolean => items.join(', ').length <= 100

/** Prints a value, with short lists of names on one line. */
export function printYaml(value: unknown, options: { flow?: boolean; indent?: number } = {}): string {
  const document = new Document(value, { aliasDuplicateObjects: false })
  visit(document, {
    Collection(_, node) {
      node.flow = options.flow || (isSeq(node) && node.items.every(isScalar) && isShortList(node.items.map(String)))
    },
  })
  return document.toString({ indent: options.indent ?? 2, lineWidth: 0, flowCollectionPadding: false }).trimEnd()
}

/** Prints `value` in flow style, which is valid in any context. */
const printInline = (value: unknown): string => printYaml([value], { flow: true }).slice(1, -1)

class YamlSplicer {
  readonly edits: TextEdit[] = []
  private readonly text: string
  private readonly eol: string
  private readonly indent: number

  constructor(text: string) {
    this.text = text
    this.eol = /\r\n?|\n/.exec(text)?.[0] ?? '\n'
    this.indent = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2
  }

  editRoot(node: unknown, before: PlainObject, after: PlainObject): void {
    if (isMap(node)) return this.editMap(node, before, after)
    const separator = this.text === '' || /[\r\n]$/.test(this.text) ? '' : this.eol
    this.replaceRange(this.text.length, this.text.length, separator + this.printBlock(after, 0) + this.eol)
  }

  private replaceRange(from: number, to: number, text = ''): void {
    this.edits.push({ from, to, text })
  }

  private findLineStart(offset: number): number {
    while (offset > 0 && !'\r\n'.includes(this.text.charAt(offset - 1))) offset--
    return offset
  }

  private findLineEnd(offset: number): number {
    while (!'\r\n'.includes(this.text.charAt(offset))) offset++
    return offset
  }

  private printBlock(value: unknown, column: number): string {
    const lines = printYaml(value, { indent: this.indent }).split('\n')
    return lines.map(line => ' '.repeat(column) + line).join(this.eol)
  }

  private removeLines(from: number, to: number): void {
    const end = this.findLineEnd(to)
    this.replaceRange(this.findLineStart(from), end + (this.text.startsWith('\r\n', end) ? 2 : 1))
  }

  /** Adds lines below a block collection's last entry. */
  private addLines(node: YAMLMap | YAMLSeq, printLines: (column: number) => string): void {
    const end = this.findLineEnd(getEndOffset(node))
    const text = printLines(getStartOffset(node) - this.findLineStart(getStartOffset(node)))
    if (end === this.text.length) return this.replaceRange(end, end, this.eol + text)
    const next = end + (this.text.startsWith('\r\n', end) ? 2 : 1)
    this.replaceRange(next, next, text + this.eol)
  }

  private editEntry(pair: Pair, before: unknown, after: unknown): void {
    const node = pair.value
    const colon = this.text.indexOf(':', getEndOffset(pair.key)) + 1
    const isBlock = isCollection(node) && !node.flow
    if (isMap(node) && isPlainObject(before) && isPlainObject(after)) this.editMap(node, before, after)
    else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) this.editList(node, before, after)
    else if (isBlock || isBlankNode(node))
      return this.replaceRange(colon, getScalarText(node) === '' ? colon : getEndOffset(node), ` ${printInline(after)}`)
    else return this.replaceRange(getStartOffset(node), getEndOffset(node), printInline(after))
    if (isBlock && Object.keys(after).length === 0) this.replaceRange(colon, colon, ` ${printInline(after)}`)
  }

  private editMap(node: YAMLMap, before: PlainObject, after: PlainObject): void {
    const added = Object.entries(after).filter(([key]) => !Object.hasOwn(before, key))
    const removedIndexes = new Set<number>()
    const keys = Object.keys(before)
    node.items.forEach((pair, index) => {
      const rawKey = getScalarText(pair.key) ?? ''
      const key = Object.hasOwn(before, rawKey)
        ? rawKey
        : keys.find(name => normalizeKey(name) === normalizeKey(rawKey))
      if (key === undefined) return
      if (Object.hasOwn(after, key)) {
        if (!isDeepStrictEqual(before[key], after[key])) this.editEntry(pair, before[key], after[key])
        return
      }
      // A renamed entry keeps its position and its comments.
      const renamedIndex = added.findIndex(([, value]) => isPlainObject(value) && isDeepStrictEqual(value, before[key]))
      if (renamedIndex < 0) removedIndexes.add(index)
      else
        this.replaceRange(
          getStartOffset(pair.key),
          getEndOffset(pair.key),
          printInline(added.splice(renamedIndex, 1)[0]?.[0]),
        )
    })
    const spans = node.items.map((pair): OffsetRange => [
      getStartOffset(pair.key),
      getEndOffset(pair.value ?? pair.key),
    ])
    if (node.flow) {
      return this.editFlowCollection(
        node,
        spans,
        removedIndexes,
        added.map(([key, value]) => `${printInline(key)}: ${printInline(value)}`),
      )
    }
    for (const index of removedIndexes) this.removeLines(...(spans[index] as OffsetRange))
    if (added.length > 0) this.addLines(node, column => this.printBlock(Object.fromEntries(added), column))
  }

  private editList(node: YAMLSeq, before: unknown[], after: unknown[]): void {
    const removedIndexes = new Set<number>()
    let [readCount, keptCount] = [0, 0]
    node.items.forEach((item, index) => {
      // One YAML item can contain zero values, or several separated by commas.
      const count = isBlankNode(item) ? 0 : splitListItems(getScalarText(item) ?? 'one').length
      const keptValues = before
        .slice(readCount, (readCount += count))
        .filter(value => isDeepStrictEqual(value, after[keptCount]) && ++keptCount)
      if (keptValues.length === 0 && (count > 0 || after.length === 0)) removedIndexes.add(index)
      else if (keptValues.length < count)
        this.replaceRange(getStartOffset(item), getEndOffset(item), printInline((keptValues as string[]).join(', ')))
    })
    const added = after.slice(keptCount).map(printInline)
    const spans = node.items.map((item): OffsetRange => [getStartOffset(item), getEndOffset(item)])
    if (node.flow) this.editFlowCollection(node, spans, removedIndexes, added)
    else {
      for (const index of removedIndexes) this.removeLines(...(spans[index] as OffsetRange))
      if (added.length > 0)
        this.addLines(node, column => added.map(item => `${' '.repeat(column)}- ${item}`).join(this.eol))
    }
  }

  /** Removes and adds entries in a flow collection. Removing an entry also removes the comma after it. */
  private editFlowCollection(
    node: YAMLMap | YAMLSeq,
    spans: OffsetRange[],
    removedIndexes: Set<number>,
    added: string[],
  ): void {
    const lastKept = spans.findLastIndex((_, index) => !removedIndexes.has(index))
    const comma = /[ \t]*,[ \t]*/y
    const skipComma = (offset: number) => {
      comma.lastIndex = offset
      return comma.test(this.text) ? comma.lastIndex : offset
    }
    for (const index of removedIndexes) {
      const [from, end] = spans[index] as OffsetRange
      const to = skipComma(end)
      const start = this.findLineStart(from)
      const isOnOwnLine =
        from - start < 200 &&
        !this.text.slice(start, from).trim() &&
        /^\s*(?:#|$)/.test(this.text.slice(to, this.findLineEnd(to)))
      if (isOnOwnLine) this.removeLines(from, to)
      else this.replaceRange(from, to)
    }
    const anchor = spans[lastKept]?.[1]
    const column = getStartOffset(node) + 1 - this.findLineStart(getStartOffset(node))
    const separator = isShortList(added) ? ', ' : `,${this.eol}${' '.repeat(column)}`
    if (anchor === undefined)
      return this.replaceRange(getStartOffset(node) + 1, getStartOffset(node) + 1, added.join(separator))
    const next = spans[lastKept + 1]
    const hasTrailingComma = next !== undefined && skipComma(anchor) === next[0]
    this.replaceRange(anchor, hasTrailingComma ? next[0] : anchor, added.map(item => separator + item).join(''))
  }
}

type OffsetRange = [from: number, to: number]

/** Edits `original`, which parses to `before`, so that it parses to `after`. The caller verifies the result. */
export function spliceYaml(original: string, before: PlainObject, after: PlainObject): string {
  const text = expandTabs(original)
  const tree = parseYamlTree(text)
  if (!('document' in tree) || isDeepStrictEqual(before, after)) return original
  const splicer = new YamlSplicer(text)
  splicer.editRoot(tree.document.contents, before, after)
  let result = ''
  let copiedOffset = 0
  for (const edit of splicer.edits.sort((a, b) => a.from - b.from)) {
    result += text.slice(copiedOffset, Math.max(copiedOffset, edit.from)) + edit.text
    copiedOffset = Math.max(copiedOffset, edit.to)
  }
  result += text.slice(copiedOffset)
  return isTabIndented(original) ? result.replace(/^(?: {2})+/gm, spaces => '\t'.repeat(spaces.length / 2)) : result
}
