// Decides whether a `run_code` program can do anything but call tools, whose calls are evaluated one by one.
import { parse } from '@babel/parser'
import type { MemberExpression, Node, OptionalMemberExpression } from '@babel/types'

const toSet = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/))

/** The globals that perform no I/O and lead to none. */
const PURE_GLOBALS =
  toSet(`undefined NaN Infinity Object Array String Number Boolean BigInt Symbol Math JSON Date RegExp
  Map Set WeakMap WeakSet Promise Iterator Intl Error TypeError RangeError SyntaxError AggregateError ArrayBuffer
  Uint8Array Buffer parseInt parseFloat isNaN isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent atob btoa URL
  URLSearchParams TextEncoder TextDecoder structuredClone setTimeout clearTimeout console`)

/** Names that are global in a program even if they are not in this process. Node 24 and 26 have different ones. */
const MODULE_GLOBALS = toSet('require module exports arguments')

/** The properties that lead from any value to `Function`, and so to `process`, or that call a value indirectly. */
const REFLECTIVE_PROPERTIES = toSet(`constructor prototype __proto__ __lookupGetter__ __lookupSetter__ __defineGetter__
  __defineSetter__ getPrototypeOf setPrototypeOf getOwnPropertyDescriptor getOwnPropertyDescriptors defineProperty
  defineProperties prepareStackTrace call apply bind caller valueOf _stdout _stderr`)

/** The nodes that consume an operand without calling or storing it. */
const PRIMITIVE_CONSUMERS = toSet('ExpressionStatement UnaryExpression UpdateExpression IfStatement')

const isNode = (value: unknown): value is Node => typeof Object(value).type === 'string'

const isMember = (node: Node): node is MemberExpression | OptionalMemberExpression =>
  node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression'

/** Visits `node` and its descendants, each with its ancestors, innermost last. Type annotations are skipped. */
function* walkNodes(node: Node, ancestors: Node[] = []): Generator<[Node, readonly Node[]]> {
  yield [node, ancestors]
  ancestors.push(node)
  for (const [key, value] of Object.entries(node)) {
    if (/^(?:type\w+|returnType)$/.test(key)) continue
    for (const child of [value].flat()) if (isNode(child)) yield* walkNodes(child, ancestors)
  }
  ancestors.pop()
}

/** The name that `let NAME = NUMBER` declares at the start of a `for` loop. */
function getCounterName(loop: Node): string | undefined {
  const [first] =
    loop.type === 'ForStatement' && loop.init?.type === 'VariableDeclaration' ? loop.init.declarations : []
  return first?.id.type === 'Identifier' && first.init && isNumeric(first.init, () => false) ? first.id.name : undefined
}

/** The patterns to which `node` binds or assigns a value. */
function listAssignedPatterns(node: Node): (Node | null | undefined)[] {
  if ('params' in node) return [...node.params, 'id' in node ? node.id : undefined]
  if (node.type === 'CatchClause') return [node.param]
  if (node.type === 'VariableDeclarator' || node.type === 'ClassDeclaration' || node.type === 'ClassExpression')
    return [node.id]
  if (node.type === 'AssignmentExpression') return isNumeric(node.right, () => false) ? [] : [node.left]
  return node.type === 'ForInStatement' || node.type === 'ForOfStatement' ? [node.left] : []
}

/** Whether the body of `loop` could give its counter `name` a value that is not a number. */
function isReassigned(loop: Node, name: string): boolean {
  const mentionsName = (pattern: Node | null | undefined) =>
    !!pattern &&
    !isMember(pattern) &&
    walkNodes(pattern).some(([node]) => node.type === 'Identifier' && node.name === name)
  // The first assignment is the counter's declaration.
  return (
    walkNodes(loop)
      .filter(([node]) => listAssignedPatterns(node).some(mentionsName))
      .toArray().length > 1
  )
}

/** Whether the value of `node` is a number, or a string that contains one, and so names no reflective property. */
function isNumeric(node: Node, isCounter: (name: string) => boolean): boolean {
  if (node.type === 'Identifier') return isCounter(node.name)
  if (node.type !== 'BinaryExpression') return node.type === 'NumericLiteral' || node.type === 'UpdateExpression'
  return node.operator !== '+' || isNumeric(node.left, isCounter) || isNumeric(node.right, isCounter)
}

/** Whether the value of `node`, which might be `Function`, is used only in ways that cannot call it. */
function isConsumedSafely(node: Node, ancestors: readonly Node[]): boolean {
  const parent = ancestors.at(-1)
  if (!parent) return false
  if (isMember(parent)) return !parent.computed
  if (parent.type === 'LogicalExpression') return isConsumedSafely(parent, ancestors.slice(0, -1))
  if (parent.type === 'AssignmentExpression')
    return (
      parent.left === node &&
      (parent.operator === '=' || parent.operator === '+=' || isConsumedSafely(parent, ancestors.slice(0, -1)))
    )
  if (parent.type === 'TemplateLiteral') return ancestors.at(-2)?.type !== 'TaggedTemplateExpression'
  if (parent.type === 'ConditionalExpression') return parent.test === node
  if (parent.type === 'BinaryExpression') return parent.operator !== 'instanceof'
  return PRIMITIVE_CONSUMERS.has(parent.type)
}

function hasDirectEffect(node: Node, ancestors: readonly Node[], isCounter: (name: string) => boolean): boolean {
  const parent = ancestors.at(-1)
  if (node.type === 'ImportExpression')
    return node.source.type !== 'StringLiteral' || !/^(?:node:)?path$/.test(node.source.value)
  if (/^(?:ThisExpression|Super|MetaProperty|WithStatement|TSImport|Import|Export)/.test(node.type)) return true

  const key = parent && (isMember(parent) ? parent.property : 'key' in parent ? parent.key : undefined)
  const isComputed = !!parent && 'computed' in parent && !!parent.computed
  if (parent && node === key) {
    // A key of an object literal defines a property. Any other key reads one.
    const isRead = isMember(parent) || ancestors.at(-2)?.type === 'ObjectPattern'
    const name =
      node.type === 'StringLiteral' ? node.value : node.type === 'Identifier' && !isComputed ? node.name : undefined
    if (name !== undefined) return isRead && REFLECTIVE_PROPERTIES.has(name)
    if (
      isRead &&
      !isNumeric(node, isCounter) &&
      !(isMember(parent) && isConsumedSafely(parent, ancestors.slice(0, -1)))
    )
      return true
  }
  // A local variable that shadows a global counts as the global, which needs no scope analysis.
  return (
    node.type === 'Identifier' &&
    !PURE_GLOBALS.has(node.name) &&
    (node.name in globalThis || MODULE_GLOBALS.has(node.name))
  )
}

/**
 * Returns the first construct of `source` through which it could reach files, processes or the network by itself, or
 * `undefined` if it provably only calls tools. A program that does not parse is returned whole.
 */
export function findDirectEffect(source: string): string | undefined {
  let program: Node
  try {
    program = parse(source, {
      plugins: ['typescript'],
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      createImportExpressions: true,
      attachComment: false,
    }).program
  } catch {
    return source
  }
  const counters = new Map<Node, string | undefined>()
  const getStableCounter = (loop: Node) => {
    const name = getCounterName(loop)
    if (name && !counters.has(loop)) counters.set(loop, isReassigned(loop, name) ? undefined : name)
    return counters.get(loop)
  }
  for (const [node, ancestors] of walkNodes(program)) {
    if (!hasDirectEffect(node, ancestors, name => ancestors.some(loop => getStableCounter(loop) === name))) continue
    const parent = ancestors.at(-1)
    const { start, end } = parent && isMember(parent) ? parent : node
    return source.slice(start ?? 0, end ?? undefined)
  }
  return undefined
}
