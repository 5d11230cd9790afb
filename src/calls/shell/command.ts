import { AnalysisLimitError } from '../operation-collector.ts'
import type { CommandOperation, CommandForm } from '../operations.ts'
import { CommandEffects } from '../programs/command-effects.ts'
import { getCommandBehavior } from '../programs/command-behavior.ts'
import { hasOption, isSafeOption, scanArguments, getOptionValues, type ScannedArguments } from '../programs/options.ts'
import type { WrapperSpec } from '../programs/program.ts'
import { parseCommand, type ParsedCommand } from '../programs/parse-command.ts'
import { lookUpProgram, getProgramName } from '../programs/table.ts'
import { UNRESOLVED, isResolvedWord, formatCommandLine, quoteShellWord, type Word } from '../words.ts'
import { BUILTINS, resolveTargetDirectories, hasSubscriptCommand } from './builtins.ts'
import { MAX_NESTING_DEPTH, type ShellContext, type ShellLine, type ShellCommandResult } from './context.ts'
import { analyseScriptFile, analyseShellInvocation } from './shells.ts'
import { SAFE_ASSIGNMENT } from './variables.ts'

/** Only an administrator can install programs here. */
const SYSTEM_DIRECTORY = /^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin\//

/** The forms of a command that an `allow` rule may match. */
function getCommandForms(
  { words, programEntry, leadingOptions, subcommand, args }: ParsedCommand,
  { prefix, written }: ShellContext,
): CommandForm[] {
  const [program] = words
  // `git -c` and similar options can make any subcommand run other code.
  const hasSafeLeadingOptions = leadingOptions.every(isSafeOption)
  const isSubcommandUnresolved =
    !!programEntry?.canRedefineCommands && subcommand.length === 1 && !subcommand.every(isResolvedWord)
  const literalCount = isSubcommandUnresolved
    ? Infinity
    : programEntry?.canRedefineCommands && !hasSafeLeadingOptions
      ? words.length - args.length - subcommand.length
      : 1
  const forms: CommandForm[] = [
    {
      words: [...prefix, ...words],
      literalWordCount: prefix.length > 0 && literalCount === 1 ? 1 : prefix.length + literalCount,
    },
  ]
  if (
    programEntry?.canRedefineCommands &&
    hasSafeLeadingOptions &&
    leadingOptions.length > 0 &&
    program &&
    !isSubcommandUnresolved
  )
    forms.push({ words: [...prefix, program, ...subcommand, ...args], literalWordCount: 1 })
  if (written && written !== words)
    forms.push({ words: written, literalWordCount: Math.max(1, written.length - words.length + literalCount) })
  return forms
}

/** Appends the unsafe `assignments` to the prefix that an `allow` rule must name. */
export const withAssignments = (context: ShellContext, assignments: readonly Word[]): ShellContext => ({
  ...context,
  prefix: [...context.prefix, ...assignments.filter(({ value }) => !SAFE_ASSIGNMENT.test(value))],
})

/** A path outside `SYSTEM_DIRECTORY` may refer to any program. */
function resolvesToStandardProgram(
  { value }: Word,
  { program, programEntry }: ParsedCommand,
  { isPowerShell }: ShellContext,
): boolean {
  const name = isPowerShell
    ? value.toLowerCase()
    : value.replace(programEntry?.builtin || !programEntry ? '' : SYSTEM_DIRECTORY, '')
  return lookUpProgram(name)?.entry === programEntry && programEntry
    ? true
    : (programEntry?.versioned ? name.replace(/[\d.]+$/, '') : name) === program
}

/** Adds the operations of one simple command, and of every command that it runs. */
export function analyseCommand(
  line: ShellLine,
  words: readonly Word[],
  outerContext: ShellContext,
  text = formatCommandLine(words),
): ShellCommandResult {
  const [name, ...args] = words
  if (!name) return {}
  const { collector } = line
  const context: ShellContext = { ...outerContext, depth: outerContext.depth + 1 }
  collector.consumeSteps(words.length)
  if (context.depth > MAX_NESTING_DEPTH) throw new AnalysisLimitError()
  const program = getProgramName(name.value)
  if (name.splits || program.includes(UNRESOLVED)) {
    collector.addUnknown(text)
    line.mayHaveChangedDisk = true
  }

  const { own: ownWords = words, actions = [] } = lookUpProgram(program)?.entry.splitEmbeddedCommands?.(words) ?? {}
  const command = { ...parseCommand(ownWords), words }
  const { programEntry, entry } = command
  const operation = collector.addOperation<CommandOperation>({
    kind: 'command',
    text,
    command,
    forms: getCommandForms(command, context),
    requiresAllowRule: !context.isIndirect,
    isSpeculative: context.isSpeculative,
    isPowerShell: context.isPowerShell,
    workingDirectories: context.workingDirectories,
    readOnly: false,
  })
  const isStandardProgram = (operation.isStandardProgram = resolvesToStandardProgram(name, command, context))
  const builtin = isStandardProgram ? BUILTINS.get(program) : undefined
  if ((builtin || (isStandardProgram && programEntry?.builtin)) && args.some(word => hasSubscriptCommand(word.value)))
    collector.addUnknown(text)
  if (builtin) return builtin(line, operation, args, context) ?? {}
  const wrapped =
    entry?.wrapper &&
    getCommandBehavior(command) !== 'read-only' &&
    analyseWrapper(line, operation, entry.wrapper, isStandardProgram, context)
  if (wrapped) return wrapped
  if (entry?.interprets && entry.interprets !== 'code')
    return analyseShellInvocation(line, operation, isStandardProgram, context)

  const optionContext = applyOptionEffects(line, command, context)
  new CommandEffects(collector, operation, { ...optionContext, files: line.files }).collectEffects()
  operation.isOpaque = (!entry?.operands || entry.takesCommands) && !operation.readOnly
  if (!isStandardProgram || context.prefix.length > 0) Object.assign(operation, { readOnly: false, effects: undefined })
  if (entry?.isTransient && operation.readOnly) operation.requiresAllowRule = false
  line.setsVariables ||= !!programEntry?.builtin && !operation.readOnly
  if (programEntry?.downloads) line.downloadCount++
  operation.erasesData = programEntry?.erasePattern?.test(
    [...args.map(word => word.value), context.input ?? ''].join(' '),
  )
  if (programEntry?.canRedefineCommands?.(command)) collector.addUnknown(text)

  for (const { words: action, moves } of actions)
    analyseCommand(line, action, {
      ...optionContext,
      ...(moves && { workingDirectories: [UNRESOLVED] }),
      written: undefined,
    })
  if (name.value.includes('/')) analyseScriptFile(line, name, context, true)
  if (programEntry?.interprets === 'code') analyseInterpreterScript(line, operation, context)
  if (operation.isOpaque) analysePossibleCommands(line, command, context)
  line.mayHaveChangedDisk ||= !operation.readOnly
  return { output: isStandardProgram ? entry?.getOutput?.(command, context) : undefined }
}

/** Applies the options that name a working directory or a shell script. */
function applyOptionEffects(line: ShellLine, { options }: ScannedArguments, context: ShellContext): ShellContext {
  let { workingDirectories: directories } = context
  for (const { spec, value } of options) {
    if (value && spec?.takes === '@') directories = resolveTargetDirectories(line, directories, value)
    if (value && spec?.takes === '$')
      line.analyseScript(value.value, { ...context, workingDirectories: directories, isIndirect: true }, 'new')
  }
  return { ...context, workingDirectories: directories }
}

/** Analyses a command that the `allow` rule on `operation` also allows. `deny` and `ask` rules still apply to it. */
function analyseInnerCommand(
  line: ShellLine,
  operation: CommandOperation,
  words: readonly Word[],
  context: ShellContext,
): ShellCommandResult {
  const ownWords = operation.command.words.slice(0, -words.length)
  const { length } = line.collector.operations
  const inner: ShellContext = {
    ...context,
    prefix: [...context.prefix, ...ownWords],
    isIndirect: true,
    written: undefined,
  }
  const { output } = analyseCommand(line, words, inner)
  operation.inner = line.collector.operations.slice(length).find(each => each.kind === 'command')
  return { output }
}

/** An interpreter's script may be a download, or a known program, as in `php artisan migrate`. */
function analyseInterpreterScript(line: ShellLine, operation: CommandOperation, context: ShellContext): void {
  const { operands, args } = operation.command
  operation.runsDownload =
    context.hasDownloadedInput && operands.every(word => word.value === '-' || !isResolvedWord(word))
  const matchIndex = args.findIndex(word => word.value === operands[0]?.value)
  const script = lookUpProgram(getProgramName(args[matchIndex]?.value ?? ''))?.entry
  if (script?.subcommands && operation.command.subcommand.length === 0)
    analyseInnerCommand(line, operation, args.slice(matchIndex), context)
}

/** Returns undefined if this invocation wraps no command. */
function getWrappedWords(
  { args }: ParsedCommand,
  scanned: ScannedArguments,
  { after, skippedOperandCount }: WrapperSpec,
): readonly Word[] | undefined {
  const { operands } = scanned
  if (!after) return operands.slice(skippedOperandCount ?? (operands[0]?.value === '-' ? 1 : 0))
  const matchIndex = args.findIndex(word => word.value === after)
  if (after === '--') return matchIndex < 0 ? undefined : args.slice(matchIndex + 1)
  return hasOption(scanned, after) ? [...getOptionValues(scanned, after), ...operands] : undefined
}

function analyseWrapper(
  line: ShellLine,
  operation: CommandOperation,
  wrapper: WrapperSpec,
  isStandardProgram: boolean,
  outerContext: ShellContext,
): ShellCommandResult | undefined {
  const { command } = operation
  const scanned = scanArguments(command.args, command.optionTable, { inOrder: true })
  const options = [...command.leadingOptions, ...scanned.options]
  const wrappedWords = getWrappedWords(command, scanned, wrapper)
  if (!wrappedWords) return undefined
  const start = wrappedWords.findIndex(word => !wrapper.acceptsAssignments || !/^\w+=/.test(word.value))
  const rest = start < 0 ? [] : wrappedWords.slice(start)
  const ownWords = command.words.slice(0, command.words.length - wrappedWords.length)
  const isUnambiguous = options.every(({ spec }) => spec) && ownWords.every(word => !word.splits)
  const isTransparent =
    wrapper.requiredRule === 'command' &&
    isStandardProgram &&
    isUnambiguous &&
    options.every(isSafeOption) &&
    ownWords.at(-1)?.value !== '-'
  operation.isOpaque = !isUnambiguous
  if (ownWords.some(word => word.splits)) line.collector.addUnknown(operation.text)
  const effects = new CommandEffects(line.collector, operation, outerContext)
  for (const option of options) effects.addOptionEffects(option)

  // `su me -c TEXT` and `flock FILE -c TEXT` have options after their operand, and `env -S` has only a command's start.
  const texts = (wrapper.skippedOperandCount && rest[0]?.value.startsWith('-') ? command : scanned).options.flatMap(
    ({ spec, value }) => (spec?.takes === '$' && value) || [],
  )
  const trailingArguments = wrapper.acceptsAssignments
    ? rest.map(word => ` ${quoteShellWord(word.value)}`).join('')
    : ''
  for (const { value } of texts)
    line.analyseScript(value + trailingArguments, { ...outerContext, isIndirect: true }, 'new')
  if (texts.length > 0) return {}
  if (rest.length === 0) {
    // `sudo -s` and `su` start a shell on their input.
    if (outerContext.input !== undefined && wrapper.requiredRule === 'both')
      line.analyseScript(outerContext.input, { ...outerContext, isIndirect: true }, 'new')
    operation.requiresAllowRule &&= !(isTransparent && command.entry?.isTransient)
    return {}
  }
  if (!isUnambiguous) analysePossibleCommands(line, command, outerContext)
  const optionContext = applyOptionEffects(line, { ...scanned, options }, outerContext)
  if (wrapper.requiredRule === 'wrapper') return analyseInnerCommand(line, operation, rest, optionContext)

  operation.requiresAllowRule = false
  const prefix = isTransparent ? outerContext.prefix : [...outerContext.prefix, ...ownWords]
  const context = withAssignments({ ...optionContext, prefix }, wrappedWords.slice(0, start))
  if (wrapper.joinsWords) return line.analyseScript(rest.map(word => word.value).join(' '), context, 'new')
  if (wrapper.expandCommands) {
    for (const words of wrapper.expandCommands(rest, scanned, context.input))
      analyseCommand(line, words, { ...context, input: UNRESOLVED, written: undefined })
    return {}
  }
  const result = analyseCommand(line, rest, context)
  return wrapper.inShell && !command.words[0]?.value.includes('/') ? result : { output: result.output }
}

/** An unknown program may run a shell or a wrapper that is among its arguments, as `docker exec` does. */
function analysePossibleCommands(
  line: ShellLine,
  { words, entry, operands }: ParsedCommand,
  outerContext: ShellContext,
): void {
  const context: ShellContext = { ...outerContext, isSpeculative: true, isIndirect: true, written: undefined }
  const isShell = ({ value }: Word) =>
    /^(?:bash|shell)$/.test(lookUpProgram(getProgramName(value))?.entry.interprets ?? '')
  const matchIndex = words.findIndex(
    (word, index) => index > 0 && /^-\w*c$/.test(words[index + 1]?.value ?? '') && isShell(word),
  )
  if (matchIndex > 0) analyseCommand(line, words.slice(matchIndex), context)
  for (const { value } of entry?.takesCommands ? operands : [])
    if (/\s/.test(value)) line.analyseScript(value, context, 'new')
}
