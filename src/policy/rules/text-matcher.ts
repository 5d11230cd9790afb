import { SHELL_TOOLS } from '../../calls/tools.ts'
import type { RuleMatcher } from './matcher.ts'

const COMMAND_END = /\s*(?:$|[;&|)`\n])/y

/** Returns the first index of `literal` from `startIndex` that satisfies `predicate`, or -1. */
function findIndexWhere(
  line: string,
  literal: string,
  startIndex: number,
  predicate: (index: number) => boolean,
): number {
  for (
    let index = line.indexOf(literal, startIndex);
    index >= 0;
    index = index < line.length ? line.indexOf(literal, index + 1) : -1
  )
    if (predicate(index)) return index
  return -1
}

/** Whether a pattern, split at each `*`, matches a substring of `line` from a word start to a command end. */
function containsPattern(line: string, [first = '', ...rest]: readonly string[]): boolean {
  const isWordStart = (index: number) => index === 0 || /[\s;&|(`]/.test(line.charAt(index - 1)) || /^\W/.test(first)
  const createEndPredicate = (literal: string) => (index: number) => (
    (COMMAND_END.lastIndex = index + literal.length),
    COMMAND_END.test(line)
  )
  const last = rest.pop()
  if (last === undefined)
    return findIndexWhere(line, first, 0, index => isWordStart(index) && createEndPredicate(first)(index)) >= 0
  let index = findIndexWhere(line, first, 0, isWordStart)
  let { length } = first
  for (const literal of rest)
    [index, length] = [index < 0 ? index : line.indexOf(literal, index + length), literal.length]
  return index >= 0 && (last === '' || findIndexWhere(line, last, index + length, createEndPredicate(last)) >= 0)
}

const collapseSpaces = (text: string): string => text.replace(/[ \t]+/g, ' ')

/** Matches the raw text of a command line. Text does not prove what runs, so it never matches strictly. */
export function createTextMatcher(pattern: string): RuleMatcher {
  const patterns = [...new Set([pattern, pattern.replace(/ \*$/, '')])].map(each => collapseSpaces(each).split('*'))
  return {
    kinds: ['tool'],
    matchBroadly(operation, { tool, arguments: args }) {
      const { command } = Object(args) as { command?: unknown }
      const line =
        operation.kind === 'tool' &&
        SHELL_TOOLS.includes(tool.name) &&
        typeof command === 'string' &&
        collapseSpaces(command)
      const foldCase = (text: string) => (tool.name === 'pwsh' ? text.toLowerCase() : text)
      return line && patterns.some(literals => containsPattern(foldCase(line), literals.map(foldCase))) ? 'yes' : 'no'
    },
    matchesStrictly: () => false,
  }
}
