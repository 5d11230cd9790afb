import { resolve } from 'node:path/posix'
import type { CommandOperation } from '../operations.ts'
import { UNRESOLVED, isResolvedWord, type Word } from '../words.ts'
import type { ShellContext, ShellLine, ShellCommandResult } from './context.ts'

import { SAFE_ASSIGNMENT, SENSITIVE_VARIABLE } from './variables.ts'

type BuiltinHandler = (
  line: ShellLine,
  operation: CommandOperation,
  args: readonly Word[],
  context: ShellContext,
) => ShellCommandResult | void

/** Bash executes a command substitution in an array subscript wherever it evaluates a number or a variable name. */
export const hasSubscriptCommand = (text: string): boolean => /\w\[/.test(text) && /\$\(|`/.test(text)

function markSafe(operation: CommandOperation, isSafe = true): void {
  operation.readOnly = isSafe
  operation.requiresAllowRule &&= !isSafe
}

/** Resolves the `target` of `cd`, or of an option such as `git -C`, against each of `directories`. */
export function resolveTargetDirectories(
  { collector }: ShellLine,
  directories: readonly string[],
  target: Word,
): string[] {
  const after = directories.flatMap(directory => {
    const path = collector.joinPath(directory, target.value)
    if (path.includes(UNRESOLVED)) return [UNRESOLVED]
    collector.consumeSteps(path.length >> 7)
    // The shell collapses `link/..` by default, whereas other programs follow the symlink.
    const [lexical, real] = [resolve(path), collector.resolveRealPath(path)]
    return real === collector.resolveRealPath(lexical) ? [lexical] : [lexical, real]
  })
  return [...new Set(after)]
}

const handleCd: BuiltinHandler = (line, operation, args, { workingDirectories: directories }) => {
  const { program, operands, options } = operation.command
  const hasOnlyKnownOptions = options.every(({ name }) => name === '-L' || name === '-P')
  markSafe(operation, hasOnlyKnownOptions)
  const [
    target = {
      value: program === 'cd' && args.length === 0 ? line.collector.executionContext.homeDirectory : UNRESOLVED,
    },
  ] = operands
  if (/^(?:-|\+\d+)$/.test(target.value)) return { workingDirectories: [UNRESOLVED] }
  // `pushd -n` does not change the directory.
  return {
    workingDirectories: [
      ...(hasOnlyKnownOptions ? [] : directories),
      ...resolveTargetDirectories(line, directories, target),
    ],
  }
}

const handleDeclare: BuiltinHandler = (line, operation, args) => {
  const isExport = operation.command.program === 'export'
  const isSimple = (word: Word) => /^\w+(?:=|$)/.test(word.value)
  const isSafeAssignment = ({ value }: Word) =>
    isExport
      ? SAFE_ASSIGNMENT.test(value) && !value.startsWith('IFS')
      : !SENSITIVE_VARIABLE.test(value.split('=', 1)[0] ?? '')
  line.setsVariables ||= !args.every(isSimple)
  markSafe(operation, args.length > 0 && args.every(word => isSimple(word) && isSafeAssignment(word)))
}

const handleVariableSetter: BuiltinHandler = (line, operation) => {
  const { program, operands, options } = operation.command
  line.setsVariables = true
  const hasSafeNames = operands.every(({ value }) => /^\w+$/.test(value) && !SENSITIVE_VARIABLE.test(value))
  markSafe(operation, program === 'read' && hasSafeNames && options.every(({ name }) => name === '-r'))
}

/** Shell text that runs later, if at all. */
function analyseDeferredScript(line: ShellLine, text: string, context: ShellContext): void {
  line.analyseScript(
    text,
    { ...context, workingDirectories: [...context.workingDirectories, UNRESOLVED], isIndirect: true },
    'same',
  )
}

const createEntries = (builtinNames: string, builtin: BuiltinHandler) =>
  builtinNames.split(' ').map(name => [name, builtin] as const)

/** The shell builtins that affect later commands. */
export const BUILTINS: ReadonlyMap<string, BuiltinHandler> = new Map<string, BuiltinHandler>([
  ...createEntries('cd pushd popd', handleCd),
  ...createEntries('export local declare typeset readonly', handleDeclare),
  ...createEntries('read mapfile readarray getopts unset let', handleVariableSetter),
  [
    'set',
    (line, operation, args) => {
      const isSafe =
        args.length > 0 && args.every(({ value }) => /^(?:[-+][euxo]+|pipefail|errexit|nounset)$/.test(value))
      line.setsVariables ||= !isSafe
      markSafe(operation, isSafe)
    },
  ],
  [
    'eval',
    (line, operation, args, context) => {
      line.setsVariables = true
      operation.requiresAllowRule = false
      operation.runsDownload = context.hasDownloadedInput
      const text = args.map(word => word.value).join(' ')
      return line.analyseScript(text.replace(/^-- /, ''), context, 'same')
    },
  ],
  [
    'trap',
    (line, { command: { operands } }, _, context) => {
      if (operands[0] && (operands.length > 1 || !isResolvedWord(operands[0])))
        analyseDeferredScript(line, operands[0].value, context)
    },
  ],
  [
    'alias',
    (line, _, args, context) => {
      for (const { value } of args)
        analyseDeferredScript(line, `${value.replace(/^[^=]*=?/, '')} $@`, { ...context, isSpeculative: true })
    },
  ],
])
