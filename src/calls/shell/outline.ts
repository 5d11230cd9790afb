import { forEachChild, parse, type SyntaxNode } from 'unbash'

/** A longer line is not highlighted, nor is the text after this many spans. */
const LIMITS = { length: 1024 * 1024, pieces: 5000 }

export interface SyntaxSpan {
  from: number
  to: number
  /** `body` is the text of a here-document. */
  kind: 'program' | 'quoted' | 'expansion' | 'redirect' | 'body'
}

const SPAN_KINDS: Partial<Record<SyntaxNode['type'], SyntaxSpan['kind']>> = {
  SingleQuoted: 'quoted',
  AnsiCQuoted: 'quoted',
  SimpleExpansion: 'expansion',
  ParameterExpansion: 'expansion',
  Redirect: 'redirect',
  HereDocBody: 'body',
}

/** The spans to highlight in `line`, sorted and non-overlapping. They never affect a policy decision. */
export function getSyntaxSpans(line: string): SyntaxSpan[] {
  const spans: SyntaxSpan[] = []
  const addSpan = ({ pos, end }: SyntaxNode, kind: SyntaxSpan['kind']) => void spans.push({ from: pos, to: end, kind })
  const visitNode = (node: SyntaxNode, parent?: SyntaxNode): void => {
    const isProgram = parent?.type === 'Command' && parent.name === node
    const isQuoted = node.type === 'Literal' && parent?.type === 'DoubleQuoted'
    const kind = isProgram ? 'program' : isQuoted ? 'quoted' : SPAN_KINDS[node.type]
    // Positions in a backquoted script are relative to its own source.
    if (spans.length >= LIMITS.pieces || (parent && node.type === 'Script' && node.source !== undefined)) return
    if (kind) addSpan(node, kind)
    else forEachChild(node, child => visitNode(child, node))
  }
  try {
    if (line.length <= LIMITS.length) visitNode(parse(line))
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
  }
  let end = 0
  return spans.sort((a, b) => a.from - b.from).filter(({ from, to }) => from >= end && to > from && (end = to))
}
