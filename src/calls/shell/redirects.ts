import type { CommandOperation, Operation, PathOperation } from '../operations.ts'
import { parseCommand } from '../programs/parse-command.ts'
import { UNRESOLVED, createWord, type Word } from '../words.ts'
import type { ShellContext, ShellLine } from './context.ts'

/** Adds syntax that runs no known program, but that `allow` rules must not ignore. */
export function addUnsafeSyntax(
  { collector }: ShellLine,
  text: string,
  context: ShellContext,
  formWords?: Word[],
): CommandOperation {
  return collector.addOperation<CommandOperation>({
    kind: 'command',
    text,
    command: parseCommand([]),
    forms: formWords ? [{ words: formWords, literalWordCount: 1 }] : [],
    requiresAllowRule: !context.isIndirect,
    workingDirectories: context.workingDirectories,
    readOnly: false,
  })
}

/** Returns the files that it writes. */
export function addRedirect(line: ShellLine, operator: string, target: Word, context: ShellContext): PathOperation[] {
  const { collector } = line
  if (operator.endsWith('&') && /^\d*-?$/.test(target.value)) return []
  const [, host, port] = /^\/dev\/(?:tcp|udp)\/([^/]*)\/?(\d*)/.exec(target.value) ?? []
  if (host !== undefined) {
    collector.addUrl(
      createWord(`${host}:${port}`),
      context,
      addUnsafeSyntax(line, `${operator} ${target.value}`, context),
    )
    return []
  }
  if (operator.startsWith('<')) collector.addPathOperations('read', target, context)
  if (!operator.includes('>')) return []
  line.mayHaveChangedDisk = true
  return collector.addPathOperations('write', target, context, {
    requiresAllowRule: !context.isIndirect,
    contentLoss: /^&?>[|&]?$/.test(operator) ? 'replaced' : undefined,
  })
}

/** `cat > file <<E` and `echo text > file` are ways to write a file, so a rule on that file covers them. */
export function attachRedirectEffects(
  line: ShellLine,
  command: Operation | undefined,
  written: readonly { part: PathOperation; isOutput: boolean }[],
  output: string | undefined,
): void {
  const files = written.filter(({ isOutput }) => isOutput).map(({ part }) => part)
  if (command?.kind !== 'command' || files.length === 0) return
  if (command.readOnly && command.command.entry?.getOutput && command.effects?.length === 0) command.effects = files
  for (const { path } of files) {
    // The previous content is kept too, since the redirection may append or may not run.
    const text = (line.files.get(path) ?? '') + (output ?? '')
    line.collector.consumeSteps(text.length >> 10)
    if (output !== undefined && !path.includes(UNRESOLVED)) line.files.set(path, text)
  }
}
