// What PowerShell and cmd share: their wildcards, and how a program gets its arguments.
import { hasWildcard } from '../../base/wildcard.ts'
import { lookUpProgram, getProgramName } from '../programs/table.ts'
import { CONFLICTING_WINDOWS_PROGRAM } from '../programs/table/windows.ts'
import { UNRESOLVED, createWord, type Word } from '../words.ts'
import type { ShellContext, ShellLine, ShellCommandResult } from './context.ts'
import { expandGlob } from './expand.ts'

/** Converts `\` to `/`, and expands wildcards case-insensitively. */
export function expandWindowsPaths(
  value: string,
  { collector }: ShellLine,
  { workingDirectories: directories }: ShellContext,
  isLiteral = false,
): Word[] {
  const word = createWord(
    value.replaceAll('\\', '/').replace(/^~(?=\/|$)/, () => collector.executionContext.homeDirectory),
  )
  return !isLiteral && hasWildcard(word.value)
    ? expandGlob(word.value, word, { collector, workingDirectories: directories }, true)
    : [word]
}

/** Many programs expand wildcards themselves. `\` is preserved if `/` starts the program's options. */
export function getProgramWords([first, ...args]: readonly Word[], line: ShellLine, context: ShellContext): Word[] {
  if (!first) return []
  const name = getProgramName(first.value)
  const { slashes, interprets } = lookUpProgram(name)?.entry ?? {}
  const isPlain = !/[\\/\0]/.test(first.value) && !CONFLICTING_WINDOWS_PROGRAM.test(first.value)
  const program = createWord(isPlain ? name : first.value.replaceAll('\\', '/'))
  if (interprets === 'cmd' || interprets === 'powershell') return [program, ...args]
  const expandArgument = (word: Word) => {
    const paths = expandWindowsPaths(word.value, line, context)
    return slashes && paths[0]?.typed === undefined ? word : paths.map(path => ({ ...path, splits: word.splits }))
  }
  return [program, ...args.flatMap(expandArgument)]
}

/** Splits a command line as a program on Windows does. */
export const splitWindowsCommandLine = (text: string): string[] =>
  Array.from(text.matchAll(/(?:"[^"]*"?|[^\s"]+)+/g), ([word]) => word.replaceAll('"', ''))

/** A directory change may fail without ending the line, so the previous directories remain possible. */
export function withResultDirectories<C extends ShellContext>(
  context: C,
  { workingDirectories: directories }: ShellCommandResult,
): C {
  const all = [...new Set([...(directories ?? []), ...context.workingDirectories])]
  return { ...context, workingDirectories: all.length > 5 ? [...all.slice(0, 4), UNRESOLVED] : all }
}
