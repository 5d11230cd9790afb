import { isResolvedWord, createWord, type Word } from '../words.ts'
import { scanArguments, type ParsedOption, type Operand } from './options.ts'
import type { ParsedCommand } from './program.ts'
import { lookUpProgram, parseProgramName } from './table.ts'

export type { ParsedCommand }

export function parseCommand(words: readonly Word[]): ParsedCommand {
  const [program, attached] = parseProgramName(words[0]?.value ?? '')
  const programEntry = lookUpProgram(program)?.entry
  const subcommand: Operand[] = []
  const leadingOptions: ParsedOption[] = []
  let args = [...(attached ? [createWord(attached)] : []), ...words.slice(1)]
  let [entry, table, hasUnresolvedWord] = [programEntry, programEntry?.options ?? '', false]
  while (entry?.subcommands) {
    const leadingArguments = scanArguments(args, `${table} ${entry.leadingOptions ?? ''}`, {
      ...programEntry,
      inOrder: true,
    })
    const [word, ...rest] = leadingArguments.operands
    const found = word && lookUpProgram(word.value, entry.subcommands)
    // In `git stash FILE`, the word is an operand and not a subcommand.
    if (!word || (!found && entry.operands && isResolvedWord(word))) break
    subcommand.push(found ? { ...word, value: found.name } : word)
    leadingOptions.push(...leadingArguments.options)
    hasUnresolvedWord ||= leadingArguments.mayHaveMoreOptions || !isResolvedWord(word)
    ;[entry, args] = [found?.entry, rest]
    table += ` ${entry?.options ?? ''}`
  }
  const style = { singleDashLong: programEntry?.singleDashLong, slashes: programEntry?.slashes, ...entry }
  const scanned = scanArguments(args, `${table} ${entry?.leadingOptions ?? ''}`, style)
  if (entry?.ignoresCase)
    scanned.operands = scanned.operands.map(word => ({ ...word, value: word.value.toLowerCase() }))
  const implied = (entry?.getImpliedOptions?.(scanned) ?? []).flatMap(text =>
    text ? scanArguments(text.split(' ').map(createWord), table, style).options : [],
  )
  return {
    words,
    program,
    programEntry,
    entry,
    optionTable: table,
    subcommand,
    commandOperands: scanned.operands,
    leadingOptions,
    args,
    options: [...leadingOptions, ...scanned.options, ...implied.map(option => ({ ...option, implied: true }))],
    operands: [...subcommand, ...scanned.operands],
    mayHaveMoreOptions: hasUnresolvedWord || scanned.mayHaveMoreOptions,
  }
}
