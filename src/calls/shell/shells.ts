import { resolve } from 'node:path/posix'
import type { CommandOperation } from '../operations.ts'
import { CommandEffects } from '../programs/command-effects.ts'
import { canBeOption, UNRESOLVED, type Word } from '../words.ts'
import type { ShellContext, ShellLine, ShellCommandResult } from './context.ts'

/** Analyses a script that the same command line wrote. The content of other files is not analysed. */
export function analyseScriptFile(
  line: ShellLine,
  file: Word,
  context: ShellContext,
  isExecutedDirectly = false,
): void {
  for (const directory of line.files.size > 0 ? context.workingDirectories : []) {
    const text = line.files.get(resolve(line.collector.joinPath(directory, file.value)))
    const isOtherLanguage = isExecutedDirectly && text?.startsWith('#!') && !/^#!.*\b(?:ba|da|z)?sh\b/.test(text)
    if (text !== undefined && !isOtherLanguage) line.analyseScript(text, { ...context, isIndirect: true }, 'new')
  }
}

/** A shell's options, and the words after them. Unlike other programs it also has options that start with `+`. */
function parseShellArguments(args: readonly Word[]): { flags: string; isPlain: boolean; operands: readonly Word[] } {
  let [flags, isPlain, index] = ['', true, 0]
  for (let value; (value = args[index]?.value) !== undefined && /^[-+]/.test(value); index++) {
    if (value === '--' || value === '-') return { flags, isPlain, operands: args.slice(index + 1) }
    if (!value.startsWith('--')) flags += value
    const takesValue = /^(?:[-+]\w*[oO]\w*|--rcfile|--init-file)$/.test(value)
    isPlain &&=
      /^(?:-[celuxo]+|--noprofile|--norc)$/.test(value) && (!takesValue || args[index + 1]?.value === 'pipefail')
    if (takesValue) index++
  }
  return { flags, isPlain, operands: args.slice(index) }
}

/** `bash`, `pwsh` or `source`, with a script in its arguments, on its input or in a file. */
export function analyseShellInvocation(
  line: ShellLine,
  operation: CommandOperation,
  isStandardProgram: boolean,
  outerContext: ShellContext,
): ShellCommandResult {
  const { args, entry } = operation.command
  operation.runsDownload = outerContext.hasDownloadedInput
  if (entry?.interprets === 'powershell') return analysePowerShellInvocation(line, operation, outerContext)
  if (entry?.interprets === 'cmd') return analyseCmdInvocation(line, operation, outerContext)
  const isSource = entry?.interprets === 'sourced'
  const { flags, isPlain, operands } = parseShellArguments(args)
  const [first] = operands
  // Other shells have different grammars, in which a line that is safe in bash can have more effects.
  const isTransparent = isStandardProgram && isPlain && entry?.interprets === 'bash'
  const context: ShellContext = { ...outerContext, isIndirect: outerContext.isIndirect || !isTransparent }
  const readsStdin =
    !first || flags.includes('s') || /^\/(?:dev\/stdin|dev\/fd\/0|proc\/self\/fd\/0)$/.test(first.value)
  const text = flags.includes('c') ? (first?.value ?? '') : readsStdin ? outerContext.input : undefined
  line.setsVariables ||= isSource
  if (text !== undefined) {
    operation.requiresAllowRule &&= !isTransparent
    const result = line.analyseScript(
      text,
      flags.includes('c') ? context : { ...context, input: UNRESOLVED },
      isSource ? 'same' : 'new',
    )
    return isSource ? result : { output: result.output }
  }
  if (flags.includes(UNRESOLVED) || (first && (canBeOption(first) || first.value.startsWith('/dev/fd/'))))
    line.collector.addUnknown(operation.text)
  operation.isOpaque = line.mayHaveChangedDisk = true
  if (first) {
    line.collector.addPathOperations('read', first, outerContext, { owner: operation })
    analyseScriptFile(line, first, outerContext)
  }
  new CommandEffects(
    line.collector,
    { ...operation, command: { ...operation.command, operands: operands.slice(1) } },
    outerContext,
  ).collectEffects()
  return {}
}

function analysePowerShellInvocation(
  line: ShellLine,
  operation: CommandOperation,
  context: ShellContext,
): ShellCommandResult {
  const values = operation.command.words.map(word => word.value)
  const index = values.findIndex(value => /^[-/]c(?:om(?:m(?:a(?:nd?)?)?)?)?$/i.test(value))
  if (index > 0) line.analyseScript(values.slice(index + 1).join(' '), { ...context, isIndirect: true }, 'powershell')
  else if (!values.some(value => /\.ps1$/i.test(value))) line.collector.addUnknown(operation.text)
  line.mayHaveChangedDisk = true
  return {}
}

function analyseCmdInvocation(line: ShellLine, operation: CommandOperation, context: ShellContext): ShellCommandResult {
  const { args } = operation.command
  // cmd receives a word with a space in quotes, and strips the quotes around its whole command.
  const quotedArguments = args.map(({ value }, index) =>
    /\s/.test(value) && !/^\/+[ck]$/i.test(args[index - 1]?.value ?? '') ? `"${value}"` : value,
  )
  const [, text] = /\/[ck]\s*([^]*)$/i.exec(quotedArguments.join(' ')) ?? []
  if (text === undefined) line.collector.addUnknown(operation.text)
  else line.analyseScript(text, { ...context, isIndirect: true }, 'cmd')
  line.mayHaveChangedDisk = true
  return {}
}
