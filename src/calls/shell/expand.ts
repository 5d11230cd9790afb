import { expand as expandBraces } from 'brace-expansion'
import type { ParsedScript, SyntaxNode, Word as WordNode, WordPart } from 'unbash'
import { foldCase, preserveCase } from '../../base/letter-case.ts'
import { escapeGlob, compileNameGlob, hasWildcard, unescapeGlob } from '../../base/wildcard.ts'
import type { OperationCollector } from '../operation-collector.ts'
import { UNRESOLVED, type Word } from '../words.ts'

/** The limit on words from one brace expansion. */
const MAX_BRACE_WORDS = 1000
/** The limit on matches of one glob. */
const MAX_GLOB_FILES = 2000

interface GlobScope {
  collector: OperationCollector
  workingDirectories: readonly string[]
}

export interface ExpansionScope extends GlobScope {
  /** Returns `UNRESOLVED` if the value is unknown. */
  getVariable(name: string): string
  /** Analyses a command substitution, and returns its output. */
  substitute(script: ParsedScript | undefined, text: string): string
  /** Analyses the commands in an expansion whose value is not computed. */
  inspect(node: SyntaxNode): void
}

function expandWordPart(part: WordPart, scope: ExpansionScope): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandWordParts(part.parts, scope)
    case 'SimpleExpansion':
      return scope.getVariable(part.text.slice(1))
    case 'CommandExpansion': {
      const output = scope.substitute(part.script, part.text)
      let end = output.length
      while (output.charAt(end - 1) === '\n') end--
      return output.slice(0, end)
    }
    case 'ProcessSubstitution':
      scope.substitute(part.script, part.text)
      return '/dev/fd/63'
    case 'ParameterExpansion':
      if (!part.prefix && !part.index && !part.operation) return scope.getVariable(part.parameter)
  }
  scope.inspect(part)
  return (part.type === 'Glob' || part.type === 'BraceExpansion') && !/[$`'"\\]/.test(part.text)
    ? part.text
    : UNRESOLVED
}

/** Text in which nothing is split or globbed, as in an assignment or a here-document. */
export const expandWordParts = (parts: readonly WordPart[], scope: ExpansionScope): string =>
  parts.map(part => expandWordPart(part, scope)).join('')

function expandTilde(node: WordNode, value: string, scope: ExpansionScope, escape = (text: string) => text): string {
  if (!node.text.startsWith('~')) return value
  const [tilde = ''] = /^~[^/]*/.exec(value) ?? []
  return (tilde === '~' ? escape(scope.getVariable('HOME')) : UNRESOLVED) + value.slice(tilde.length)
}

export const expandWithoutSplitting = (node: WordNode, scope: ExpansionScope): string =>
  expandTilde(node, node.parts ? expandWordParts(node.parts, scope) : node.value, scope)

const isQuoted = ({ type }: WordPart): boolean =>
  ['Literal', 'SingleQuoted', 'AnsiCQuoted', 'DoubleQuoted', 'LocaleString', 'ProcessSubstitution'].includes(type)

/** Marks `""`, which yields an empty word, whereas an empty variable yields no word. */
const EMPTY_WORD_MARKER = '\u{f0000}'

/** The arguments that a word becomes. */
export function expandWord(node: WordNode, scope: ExpansionScope): Word[] {
  const { parts = [] } = node
  const expandsArray = parts.some(part => part.type === 'DoubleQuoted' && /\$\{?@|\[@\]|\$\{!/.test(part.text))
  if (parts.every(isQuoted)) return [createExpandedWord(expandWithoutSplitting(node, scope), expandsArray, scope)]

  let splits = expandsArray
  let pattern = ''
  for (const part of parts) {
    const value = expandWordPart(part, scope)
    splits ||=
      !isQuoted(part) && value.includes(UNRESOLVED) && part.type !== 'ArithmeticExpansion' && part.text !== '$?'
    if (isQuoted(part)) pattern += escapeGlob(value) || EMPTY_WORD_MARKER
    else pattern += part.type === 'BraceExpansion' ? value : value.replace(/[\\{}]/g, '\\$&')
  }
  const fields = expandFields(expandTilde(node, pattern, scope, escapeGlob), parts, scope)
  return (fields ?? [UNRESOLVED]).flatMap(field => {
    const glob = field.replaceAll(EMPTY_WORD_MARKER, '')
    const word = createExpandedWord(unescapeGlob(glob), splits || !fields, scope)
    return hasWildcard(glob) ? expandGlob(glob, word, scope) : [word]
  })
}

/** Returns undefined if the brace expansion exceeds the limits. */
function expandFields(pattern: string, parts: readonly WordPart[], scope: ExpansionScope): string[] | undefined {
  const hasBraces = parts.some(part => part.type === 'BraceExpansion')
  if (hasBraces && (pattern.length > 1000 || /\\[\\,.]/.test(pattern))) return undefined
  const alternatives = hasBraces ? expandBraces(pattern, { max: MAX_BRACE_WORDS }) : [pattern]
  scope.collector.consumeSteps(alternatives.length)
  if (alternatives.length === MAX_BRACE_WORDS) return undefined
  return alternatives.flatMap(each => each.match(/(?:\\[^]|[^\\ \t\n]+)+/g) ?? [])
}

function createExpandedWord(value: string, splits: boolean, { collector }: ExpansionScope): Word {
  const { homeDirectory } = collector.executionContext
  const inHome = value === homeDirectory || value.startsWith(`${homeDirectory}/`)
  return {
    value,
    typed: inHome ? `~${value.slice(homeDirectory.length)}` : undefined,
    splits: splits && value.includes(UNRESOLVED),
  }
}

/** The current matches of `glob`, or `literal` if there are none. `isPermissive` ignores case and includes dotfiles. */
export function expandGlob(glob: string, literal: Word, scope: GlobScope, isPermissive = false): Word[] {
  const fold = isPermissive ? foldCase : preserveCase
  const { collector, workingDirectories: directories } = scope
  const typed = literal.typed ?? literal.value
  const unresolvedWord = {
    value: `./${literal.value.replace(/[*?[].*/s, UNRESOLVED)}`.replace(/^\.\/(?=\/)/, ''),
    typed,
  }
  if (glob.includes(UNRESOLVED)) return [{ ...literal, value: literal.value.replace(/[*?]/g, UNRESOLVED) }]
  const matches = new Set<string>()
  for (const directory of directories) {
    if (collector.joinPath(directory, glob).includes(UNRESOLVED)) return [unresolvedWord]
    let paths = ['']
    glob.split('/').forEach((segment, index) => {
      const test = hasWildcard(segment) ? compileNameGlob(fold(segment)) : undefined
      paths = paths.flatMap(path => {
        const start = index === 0 ? '' : `${path}/`
        if (!test) return start + unescapeGlob(segment)
        const names =
          paths.length > MAX_GLOB_FILES
            ? []
            : collector.executionContext.disk.listNames(collector.joinPath(directory, start || '.'))
        collector.consumeSteps(1 + (names.length >> 6))
        return names
          .filter(name => (isPermissive || !name.startsWith('.') || segment.startsWith('.')) && test(fold(name)))
          .map(name => start + name)
      })
      if (paths.length > MAX_GLOB_FILES) matches.add(UNRESOLVED)
    })
    for (const path of paths) matches.add(path)
  }
  if (matches.has(UNRESOLVED)) return [unresolvedWord]
  return matches.size > 0 ? [...matches].map(value => ({ value, typed })) : [literal]
}
