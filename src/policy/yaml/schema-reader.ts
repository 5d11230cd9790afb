import * as v from 'valibot'
import { isAlias, isMap, isScalar, isSeq, visit, type Alias, type Node, type YAMLMap } from 'yaml'
import { truncateText } from '../../base/escape.ts'
import { findSimilarNames } from '../../base/similar-names.ts'
import { isMessageKey, type MessageKey, type Params } from '../../base/translate.ts'
import type { Path, Problem } from '../../base/problem.ts'
import { isValidName } from '../schema.ts'
import type { YamlTree } from './tree.ts'

/** Limits alias expansion, which can make a small file enormous. */
const MAX_NODES = 500_000

/** The subset of valibot's schema structure that describes the value allowed at a path. */
type SchemaNode = v.GenericSchema &
  (
    | { type: 'optional'; wrapped: SchemaNode }
    | { type: 'strict_object'; entries: Record<string, SchemaNode> }
    | { type: 'record'; value: SchemaNode }
    | { type: 'array'; item: SchemaNode }
    | { type: 'union'; options: [scalar: SchemaNode, map: SchemaNode] }
    | { type: 'picklist'; options: string[] }
    | { type: 'string' | 'number' | 'boolean' }
  )

const BOOLEAN_LITERALS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
}

/** Keys match in any letter case, and with `-` or `_` between their words. */
export const normalizeKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '')

export const getScalarText = (node: unknown): string | undefined =>
  isScalar(node) ? String(node.value ?? '').trim() : undefined

export const isBlankNode = (node: unknown): boolean =>
  !node || (isScalar(node) && node.type === 'PLAIN' && /^(?:~|null|)$/i.test(getScalarText(node) ?? ''))

/** The items in one scalar of a list: `bash, grep` is two. A comma between parentheses belongs to its rule. */
export function splitListItems(text: string): string[] {
  const items: string[] = []
  let [depth, start, quote] = [0, 0, '']
  for (const { 0: token, index } of text.matchAll(/\\[^]|[(),，、\n'"]/g)) {
    if (quote) quote = token === quote ? '' : quote
    else if (depth > 0 && (token === '"' || token === "'") && text.includes(token, index + 1)) quote = token
    else if (token === '(') depth++
    else if (token === ')') depth = Math.max(0, depth - 1)
    else if (depth === 0 && /^[,，、\n]/.test(token)) {
      items.push(text.slice(start, index))
      start = index + 1
    }
  }
  return [...items, text.slice(start)].map(item => item.trim()).filter(Boolean)
}

export const toPathKey = (path: Path): string => path.join('\0')

/** Leniently reads YAML against a schema, and records the line number of every value. */
export class YamlSchemaReader {
  readonly problems: (Problem & { path: Path })[] = []
  readonly lines = new Map<string, number>()
  private readonly tree: YamlTree
  private aliases: Map<Alias, Node | undefined> | undefined
  private remainingNodeCount = MAX_NODES

  constructor(tree: YamlTree) {
    this.tree = tree
  }

  /** Returns the parsed value, omitting the invalid fields that it adds to `problems`. */
  read<S extends v.GenericSchema>(schema: S, node: unknown): v.InferOutput<S> | undefined {
    return this.readValue(schema as unknown as SchemaNode, node, []) as v.InferOutput<S> | undefined
  }

  /** An alias's target. The library's own look-up walks the whole document for each alias. */
  resolveAlias(node: unknown): unknown {
    if (!isAlias(node)) return node
    if (!this.aliases) {
      const aliases = (this.aliases = new Map())
      const anchors = new Map<string, Node>()
      visit(this.tree.document, {
        Alias: (_, alias) => void aliases.set(alias, anchors.get(alias.source)),
        Value: (_, value) => void (value.anchor && anchors.set(value.anchor, value)),
      })
    }
    return this.aliases.get(node) ?? node
  }

  private getLine(node: unknown): number | undefined {
    const offset = (node as Node | null)?.range?.[0]
    return offset === undefined ? undefined : this.tree.getLineAt(offset)
  }

  private reportProblem(node: unknown, path: Path, key: MessageKey, params?: Params, suggestion?: string): undefined {
    const where = path.filter(step => typeof step === 'string').join('.')
    this.problems.push({ key, params: { where, ...params }, line: this.getLine(node), suggestion, path })
    return undefined
  }

  private readValue(schemaNode: SchemaNode, rawNode: unknown, path: Path): unknown {
    if (schemaNode.type === 'optional') return this.readValue(schemaNode.wrapped, rawNode, path)
    const node = this.resolveNode(rawNode, path)
    if (node === undefined) return undefined
    switch (schemaNode.type) {
      case 'union':
        return this.readValue(schemaNode.options[isMap(node) ? 1 : 0], node, path)
      case 'array':
        return this.readList(schemaNode.item, node, path)
      case 'record':
      case 'strict_object':
        if (isMap(node)) return this.readMap(schemaNode, node, path)
        return isBlankNode(node)
          ? {}
          : this.reportProblem(node, path, path.length ? 'policy.needsMap' : 'policy.notAMap')
      default:
        if (isBlankNode(node)) return this.reportProblem(node, path, 'policy.needsValue')
        return this.readScalar(schemaNode, getScalarText(node), node, path)
    }
  }

  private resolveNode(rawNode: unknown, path: Path): Node | null | undefined {
    if (this.remainingNodeCount < 0) return undefined
    if (--this.remainingNodeCount < 0)
      return this.reportProblem(rawNode, path, 'policy.tooManyValues', { max: MAX_NODES })
    const node = this.resolveAlias(rawNode) as Node | null
    if (isAlias(node)) return this.reportProblem(node, path, 'policy.quoteStar', { value: `*${node.source}` })
    if (node?.tag && !/:(?:str|int|bool|seq|map)$/.test(node.tag)) {
      return this.reportProblem(node, path, 'policy.tag', { tag: node.tag.replace('tag:yaml.org,2002:', '!!') })
    }
    return node ?? null
  }

  private readScalar(schemaNode: SchemaNode, text: string | undefined, node: unknown, path: Path): unknown {
    if (text === undefined) return this.reportProblem(node, path, 'policy.needsScalar')
    if (text.includes('\ufffd')) return this.reportProblem(node, path, 'policy.notUtf8')
    const value = truncateText(text, 80)
    const lowerText = text.toLowerCase()
    if (schemaNode.type === 'boolean') {
      return Object.hasOwn(BOOLEAN_LITERALS, lowerText)
        ? BOOLEAN_LITERALS[lowerText]
        : this.reportProblem(node, path, 'policy.needsBoolean', { value })
    }
    if (schemaNode.type === 'picklist') {
      if (schemaNode.options.includes(lowerText)) return lowerText
      const params = { value, choices: schemaNode.options.join(', ') }
      return this.reportProblem(node, path, 'policy.needsChoice', params, findSimilarNames(text, schemaNode.options)[0])
    }
    if (schemaNode.type === 'number' && !/^[+-]?\d+(?:\.\d+)?$/.test(text)) {
      return this.reportProblem(node, path, 'policy.needsNumber', { value })
    }
    const result = v.safeParse(schemaNode, schemaNode.type === 'number' ? Number(text) : text)
    if (result.success) return result.output
    const { message } = result.issues[0]
    return this.reportProblem(node, path, isMessageKey(message) ? message : 'policy.needsScalar', { value })
  }

  private readList(schemaNode: SchemaNode, node: Node | null, path: Path): unknown[] | undefined {
    if (isMap(node)) return this.reportProblem(node, path, 'policy.needsList')
    // In a flow sequence, YAML also ends a plain scalar at a comma.
    const truncatedItem =
      isSeq(node) &&
      node.flow &&
      node.items.find(item => isScalar(item) && item.type === 'PLAIN' && /\([^)]*$/.test(String(item.value)))
    if (truncatedItem && node.items.at(-1) !== truncatedItem)
      return this.reportProblem(truncatedItem, path, 'syntax.needsQuotes', {
        value: truncateText(getScalarText(truncatedItem) ?? '', 80),
      })
    const items: unknown[] = []
    const addItem = (item: unknown, sourceNode: unknown) => {
      if (item === undefined) return
      this.recordLine([...path, items.length], sourceNode)
      items.push(item)
    }
    for (const rawNode of isSeq(node) ? node.items : [node]) {
      const itemPath = [...path, items.length]
      const item = this.resolveNode(rawNode, itemPath)
      if (item === undefined || isBlankNode(item)) continue
      const text = getScalarText(item)
      // YAML ends a plain value at `: `, so `bash(echo a: b)` reads as a key.
      const [key] = isMap(item) ? item.items.map(pair => getScalarText(pair.key) ?? '') : []
      if (key?.includes('(')) this.reportProblem(item, itemPath, 'syntax.needsQuotes', { value: truncateText(key, 80) })
      else if (text === undefined) addItem(this.readValue(schemaNode, item, itemPath), rawNode)
      else {
        const itemTexts = splitListItems(text)
        this.remainingNodeCount -= Math.min(this.remainingNodeCount, itemTexts.length)
        for (const itemText of itemTexts)
          addItem(
            this.readScalar(schemaNode.type === 'union' ? schemaNode.options[0] : schemaNode, itemText, item, itemPath),
            rawNode,
          )
      }
    }
    return items
  }

  private readMap(
    schemaNode: SchemaNode & { type: 'record' | 'strict_object' },
    node: YAMLMap,
    path: Path,
  ): object | undefined {
    const knownKeys = schemaNode.type === 'record' ? [] : Object.keys(schemaNode.entries)
    const result: Record<string, unknown> = {}
    const seenKeys = new Set<string>()
    for (const pair of node.items) {
      const rawKey = getScalarText(pair.key) ?? ''
      const key =
        schemaNode.type === 'record' ? rawKey : knownKeys.find(name => normalizeKey(name) === normalizeKey(rawKey))
      const params = { name: truncateText(rawKey, 80) }
      if (rawKey.includes('\ufffd')) this.reportProblem(pair.key, path, 'policy.notUtf8')
      else if (key === undefined) {
        this.reportProblem(
          pair.key,
          [...path, rawKey],
          'policy.unknownKey',
          params,
          findSimilarNames(rawKey, knownKeys)[0],
        )
      } else if (!isValidName(key)) this.reportProblem(pair.key, path, 'policy.badName', params)
      else if (seenKeys.has(key.toLowerCase()))
        this.reportProblem(pair.key, [...path, key], 'policy.duplicateKey', params)
      else {
        seenKeys.add(key.toLowerCase())
        this.recordLine([...path, key], pair.key)
        const valueSchema = schemaNode.type === 'record' ? schemaNode.value : (schemaNode.entries[key] as SchemaNode)
        const value = this.readValue(valueSchema, pair.value, [...path, key])
        if (value !== undefined) result[key] = value
      }
    }
    const missingKey = knownKeys.find(
      key => schemaNode.type !== 'record' && schemaNode.entries[key]?.type !== 'optional' && !(key in result),
    )
    return missingKey === undefined ? result : this.reportProblem(node, [...path, missingKey], 'policy.needsValue')
  }

  private recordLine(path: Path, node: unknown): void {
    const line = this.getLine(node)
    if (line !== undefined) this.lines.set(toPathKey(path), line)
  }
}
