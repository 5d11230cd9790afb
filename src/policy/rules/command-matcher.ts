import { normalize } from 'node:path/posix'
import { matchesWildcard, intersectWildcards } from '../../base/wildcard.ts'
import type { CommandOperation, CommandForm } from '../../calls/operations.ts'
import { normalizePowerShellWords } from '../../calls/programs/bind-cmdlet.ts'
import type { ParsedOption } from '../../calls/programs/options.ts'
import { parseCommand, type ParsedCommand } from '../../calls/programs/parse-command.ts'
import { getProgramName } from '../../calls/programs/table.ts'
import { UNRESOLVED, isResolvedWord, createWord, type Word } from '../../calls/words.ts'
import { getStrongestMatch, getWeakestMatch, type MatchResult, type RuleMatcher } from './matcher.ts'
import { WILDCARD_MARKER } from './call-rule.ts'

/** Maximum number of arguments tried as the start of a nested command. With more, the result is `maybe`. */
const MAX_NESTED_COMMAND_CANDIDATES = 16

const normalizePath = (path: string): string => (path.includes('/') ? normalize(path).replace(/(?<=.)\/$/, '') : path)

function matchWord(pattern: string, word: Word): MatchResult {
  const literals = pattern.split(WILDCARD_MARKER)
  if (matchesWildcard(word.value, literals) || (word.typed !== undefined && matchesWildcard(word.typed, literals)))
    return 'yes'
  if (isResolvedWord(word)) {
    const normalizedLiterals = normalizePath(pattern).split(WILDCARD_MARKER)
    const isPath = word.value.includes('/') || pattern.includes('/')
    return isPath &&
      [word.value, word.typed ?? ''].some(each => matchesWildcard(normalizePath(each), normalizedLiterals))
      ? 'yes'
      : 'no'
  }
  return word.splits || intersectWildcards(literals, word.value.split(UNRESOLVED)) !== undefined ? 'maybe' : 'no'
}

/** A rule parsed like a command, so that option order and aliases do not affect matching. */
class NormalizedCommandRule {
  readonly program: string
  private readonly rule: ParsedCommand
  private readonly operands: ParsedCommand['operands']

  constructor(words: readonly Word[]) {
    this.rule = parseCommand(
      words.slice(
        Math.max(
          0,
          words.findIndex(word => !/^\w+=/.test(word.value)),
        ),
      ),
    )
    this.program = this.rule.program
    this.operands = this.rule.operands.filter((word, index) => word.value !== WILDCARD_MARKER || index === 0)
  }

  match(command: ParsedCommand): MatchResult {
    if (!matchesWildcard(command.program, this.program.split(WILDCARD_MARKER))) return 'no'
    const { operands, subcommand } = this.rule
    const options = this.rule.options.filter(option => !option.implied)
    const isDifferent = ({ value }: Word, index: number) => value !== (command.subcommand[index]?.value ?? value)
    // `gh pr view merge` must not match a rule on `gh pr merge`.
    if (
      this.rule.entry &&
      command.entry &&
      command.leadingOptions.every(({ spec }) => spec) &&
      subcommand.some(isDifferent)
    )
      return 'no'
    // With a wildcard program, reparse the rule as `command.program` to learn which options take a value.
    const rule = this.program.includes(WILDCARD_MARKER)
      ? parseCommand([createWord(command.program), ...command.subcommand, ...this.rule.words.slice(1)])
      : { options }
    if (options.length === 0 && operands.every(word => word.value === WILDCARD_MARKER)) return 'yes'
    return getWeakestMatch(this.matchOperands(command), ...rule.options.map(option => matchOption(option, command)))
  }

  private matchOperands(command: ParsedCommand): MatchResult {
    const [first, ...remainingOperands] = this.operands
    if (!first) return 'yes'
    const values = command.options.flatMap(({ spec, value }) => (!spec && value) || [])
    const matchAllPatterns = (patterns: readonly Word[], words: readonly Word[]) =>
      getWeakestMatch(
        ...patterns.map(({ value }) =>
          value === WILDCARD_MARKER ? 'yes' : getStrongestMatch([...words, ...values], word => matchWord(value, word)),
        ),
      )
    const hasSubcommands = !!command.programEntry?.subcommands
    const isPositionIndependent =
      first.value === WILDCARD_MARKER || first.mayBeValue || (!hasSubcommands && !!command.entry?.operands)
    if (isPositionIndependent) return matchAllPatterns(this.operands, command.operands)

    // The rule's first operand is a subcommand. A word after an unknown option may be that option's value.
    let certainty: MatchResult = 'yes'
    let bestMatch: MatchResult = 'no'
    for (const [index, word] of command.operands.slice(0, MAX_NESTED_COMMAND_CANDIDATES).entries()) {
      const subcommandMatch = matchWord(first.value, word)
      if (subcommandMatch !== 'no')
        bestMatch = getWeakestMatch(
          certainty,
          subcommandMatch,
          word.splits ? 'maybe' : matchAllPatterns(remainingOperands, command.operands.slice(index + 1)),
        )
      if (bestMatch !== 'no') return bestMatch
      if (hasSubcommands && !word.mayBeValue && !word.value.startsWith('+')) break
      if (!word.value.startsWith('+')) certainty = 'maybe'
    }
    return hasSubcommands ? 'no' : getWeakestMatch('maybe', matchAllPatterns(this.operands, command.operands))
  }
}

function matchOption(expected: ParsedOption, { options, operands, mayHaveMoreOptions }: ParsedCommand): MatchResult {
  if (expected.name === `-${WILDCARD_MARKER}` || expected.implied) return 'yes'
  const literals = expected.name.split(WILDCARD_MARKER)
  const optionMatch = getStrongestMatch(options, ({ name, typed, value }) => {
    const isAbbreviation =
      !expected.spec && typed.length > 3 && typed.startsWith('--') && expected.name.startsWith(typed)
    if (!matchesWildcard(name, literals) && !matchesWildcard(typed, literals)) return isAbbreviation ? 'maybe' : 'no'
    const pattern = expected.value?.value
    if (pattern === undefined || pattern === WILDCARD_MARKER) return 'yes'
    return getStrongestMatch(value ? [value] : operands.filter(word => word.mayBeValue), word =>
      matchWord(pattern.toLowerCase(), { ...word, value: word.value.toLowerCase() }),
    )
  })
  return optionMatch === 'no' && mayHaveMoreOptions ? 'maybe' : optionMatch
}

/** Matches an executable's path against `pattern`. A relative `pattern` matches as a suffix. */
function createDirectoryMatcher(pattern: string) {
  const normalizedPattern = normalize(pattern).replace(/^(?:\.\.\/)+/, '')
  return ({ words: [name] }: ParsedCommand, directories: readonly string[], homeDirectory: string): MatchResult => {
    const absolutePattern = /^[~/]/.test(normalizedPattern)
      ? normalizedPattern.replace(/^~/, () => homeDirectory)
      : `${WILDCARD_MARKER}/${normalizedPattern}`
    return getStrongestMatch(name?.value.includes('/') ? directories : [], directory => {
      const path = name?.value ?? ''
      return matchWord(absolutePattern, createWord(normalize(path.startsWith('/') ? path : `${directory}/${path}`)))
    })
  }
}

/** A wildcard never matches a `..` segment or, if `isProgram`, a path. */
function matchesWordStrictly(pattern: string, text: string, isProgram: boolean): boolean {
  if (!pattern.includes(WILDCARD_MARKER)) return pattern === text
  if (text.includes(UNRESOLVED) || (isProgram && /[\\/]/.test(text) && !/[/=]/.test(pattern))) return false
  return (
    matchesWildcard(text, pattern.split(WILDCARD_MARKER)) && !(pattern.includes('/') && text.split('/').includes('..'))
  )
}

function matchesCommandStrictly(
  rule: readonly string[],
  texts: readonly string[],
  { literalWordCount, words }: CommandForm,
): boolean {
  const lastPattern = rule.at(-1) ?? ''
  const requiredPatterns = lastPattern === WILDCARD_MARKER ? rule.slice(0, -1) : rule
  if (requiredPatterns.length === 0) return true
  if (
    requiredPatterns.length < literalWordCount ||
    texts.length < requiredPatterns.length ||
    requiredPatterns.slice(0, literalWordCount).includes(WILDCARD_MARKER)
  )
    return false
  if (!requiredPatterns.every((pattern, index) => matchesWordStrictly(pattern, texts[index] ?? '', index === 0)))
    return false
  const extraArguments = texts.slice(requiredPatterns.length)
  if (extraArguments.length === 0 || lastPattern === WILDCARD_MARKER) return true
  if (!lastPattern.endsWith(WILDCARD_MARKER)) return false
  // `rm build/*` is limited to that directory, so additional operands must be inside it too.
  return (
    !lastPattern.includes('/') ||
    (words.every(isResolvedWord) &&
      extraArguments.every(text => /^-\w+$/.test(text) || matchesWordStrictly(lastPattern, text, false)))
  )
}

/** Returns the expanded words and, if different, the words as typed, with each glob listed once. */
function getWordVariants({ words }: CommandForm): string[][] {
  const values = words.map(word => word.value)
  if (words.every(word => word.typed === undefined)) return [values]
  const deduplicatedWords = words.filter(
    (word, index) => word.typed === undefined || word.typed !== words[index - 1]?.typed,
  )
  return [values, deduplicatedWords.map(word => word.typed ?? word.value)]
}

const lowercaseAll = (texts: readonly string[]): string[] => texts.map(text => text.toLowerCase())

export function createCommandMatcher(words: readonly string[]): RuleMatcher {
  const normalizedRule = new NormalizedCommandRule(words.map(createWord))
  let cmdletWords: Word[] | undefined
  const getCmdletWords = () => (cmdletWords ??= normalizePowerShellWords(words))
  let lowercaseRule: NormalizedCommandRule | undefined
  const lowercaseWords = (each: readonly Word[]) => each.map(word => ({ ...word, value: word.value.toLowerCase() }))

  const getLowercaseRule = () => (lowercaseRule ??= new NormalizedCommandRule(lowercaseWords(getCmdletWords())))
  const [first = ''] = words
  // `./scripts/*` matches only the programs in that directory, although its base name is a wildcard.
  const matchDirectory =
    first.includes('/') && normalizedRule.program.startsWith(WILDCARD_MARKER)
      ? createDirectoryMatcher(first)
      : undefined

  const isBareName = !matchDirectory && words.slice(1).every(word => word === WILDCARD_MARKER)

  function matchBroadly(
    { command, isOpaque, isPowerShell, workingDirectories: directories }: CommandOperation,
    homeDirectory: string,
  ): MatchResult {
    const matchCommand = (each: ParsedCommand) =>
      getWeakestMatch(matchDirectory?.(each, directories, homeDirectory) ?? 'yes', normalizedRule.match(each))
    const isProgramWord = ({ value }: Word) =>
      matchDirectory ? value.includes('/') : getProgramName(value) === normalizedRule.program
    const directMatch =
      isPowerShell && !matchDirectory
        ? getStrongestMatch(
            [normalizedRule.match(command), getLowercaseRule().match(parseCommand(lowercaseWords(command.words)))],
            each => each,
          )
        : matchCommand(command)
    if (directMatch !== 'no' || !isOpaque) return directMatch
    // For a known program, an argument equal to a program name is a script, a target or a pattern.
    const { entry, programEntry } = command
    const hasNoNestedCommand = entry ? !entry.takesCommands && !entry.wrapper : programEntry?.runsProject
    if (isBareName && hasNoNestedCommand) return 'no'
    // A file in the rule's directory is executed only as an interpreter's script. Elsewhere it is a plain argument.
    const isCandidate = (word: Word, index: number) =>
      index > 0 && isProgramWord(word) && (!matchDirectory || !!entry?.interprets)
    const startIndexes = command.words.flatMap((word, index) => (isCandidate(word, index) ? index : []))
    if (startIndexes.length > MAX_NESTED_COMMAND_CANDIDATES) return 'maybe'
    return getWeakestMatch(
      'maybe',
      getStrongestMatch(startIndexes, index => matchCommand(parseCommand(command.words.slice(index)))),
    )
  }

  return {
    kinds: ['command'],
    getCmdlet: () => getLowercaseRule().program,
    program:
      normalizedRule.program.includes(WILDCARD_MARKER) || words[0]?.includes('=') ? undefined : normalizedRule.program,
    matchBroadly: (operation, { executionContext: context }) =>
      operation.kind === 'command' && operation.command.words.length > 0
        ? matchBroadly(operation, context.homeDirectory)
        : 'no',
    matchesStrictly: operation =>
      operation.kind === 'command' &&
      operation.forms.some(spelling =>
        getWordVariants(spelling).some(texts =>
          operation.isPowerShell
            ? [words, getCmdletWords().map(word => word.value)].some(rule =>
                matchesCommandStrictly(lowercaseAll(rule), lowercaseAll(texts), spelling),
              )
            : matchesCommandStrictly(words, texts, spelling),
        ),
      ),
  }
}
