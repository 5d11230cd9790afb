import { basename } from 'node:path/posix'
import { hasWildcard } from '../../base/wildcard.ts'
import { bindCmdlet, getCmdletWords, type BoundCmdlet } from '../programs/bind-cmdlet.ts'
import { createDescendantPatterns } from '../programs/command-effects.ts'
import { UNRESOLVED, createWord, type Word } from '../words.ts'
import { analyseCommand } from './command.ts'
import type { ShellContext, ShellLine, ShellCommandResult } from './context.ts'
import { parsePowerShell, type Argument, type Invocation } from './powershell-syntax.ts'
import { addUnsafeSyntax, addRedirect } from './redirects.ts'
import { SAFE_ASSIGNMENT } from './variables.ts'
import { expandWindowsPaths, getProgramWords, splitWindowsCommandLine, withResultDirectories } from './windows-words.ts'

const FILE_SYSTEM = /^(?:microsoft\.powershell\.core\\)?filesystem::/i
/** A drive with a longer name is a provider's, such as the registry, or one that a profile has made for any directory. */
const DRIVE = /^(?:[\w.]+\\(?=\w+::))?(\w{2,}):(?::(?!\$)|[\\/]|$|(?<=^(?:env|alias|function|variable):))([^]*)$/i
const PROVIDERS = /^(?:hk(?:cu|lm)|registry|cert|wsman)$/i

class PowerShellAnalyser {
  private readonly line: ShellLine
  private context: ShellContext

  constructor(line: ShellLine, context: ShellContext) {
    this.line = line
    this.context = context
  }

  resolvePaths(value: string, isLiteral?: boolean): Word[] {
    const [, drive, rest = ''] = DRIVE.exec(value.replace(FILE_SYSTEM, '')) ?? []
    if (!drive) return expandWindowsPaths(value.replace(FILE_SYSTEM, ''), this.line, this.context, isLiteral)
    // The others hold the session's own variables and functions, or any files.
    if (!PROVIDERS.test(drive)) this.line.collector.addUnknown(value)
    return [createWord(`/${drive.toUpperCase()}:/${rest.replaceAll('\\', '/')}`)]
  }

  analyseRedirect(operator: string, target: string): void {
    for (const path of this.resolvePaths(target)) addRedirect(this.line, operator, path, this.context)
  }

  analyseInvocation({ args, after, text }: Invocation, fedByDownload: boolean): void {
    const { line } = this
    const bound = bindCmdlet(args)
    const written = args.map(({ items }) => createWord(items.join(',')))
    const words = bound
      ? this.translateCmdlet(bound, after)
      : getProgramWords(args.flatMap(toNativeWords), line, this.context)
    this.context = withResultDirectories(
      this.context,
      analyseCommand(line, words, { ...this.context, hasDownloadedInput: fedByDownload, written }, text),
    )
  }

  private translateCmdlet(bound: BoundCmdlet, after: Invocation['after']): Word[] {
    const { values, program, operands, pipe } = bound
    const [file] = values.get('filepath') ?? []
    if (file) {
      const inner = [file, ...splitWindowsCommandLine(values.get('argumentlist')?.join(' ') ?? '')]
      const words = inner.map(value => ({ value, splits: value.includes(UNRESOLVED) }))
      return [...getCmdletWords(bound, () => []), ...getProgramWords(words, this.line, this.context)]
    }
    const hasPipedInput =
      after && !values.has('path') && !values.has('literalpath') && (pipe === 'takes' || pipe === 'searches')
    if (hasPipedInput) values.set('path', [UNRESOLVED])
    if (operands.includes('destination') && !values.has('destination')) values.set('destination', ['.'])
    return getCmdletWords(bound, (value, key) => {
      if (hasPipedInput && key === 'path')
        return this.getPipedPaths(after) ?? (pipe === 'takes' ? [createWord(UNRESOLVED)] : [])
      return key === 'uri'
        ? [createWord(value)]
        : this.resolvePaths(value, key === 'literalpath' || program === 'mkdir')
    })
  }

  /** The paths that `stage` emits, if the pipeline starts with a directory listing. */
  private getPipedPaths(stage: Invocation['after']): Word[] | undefined {
    if (typeof stage !== 'object') return undefined
    const { pipe, values = new Map<string, string[]>() } = bindCmdlet(stage.args) ?? {}
    if (pipe !== 'lists') return pipe === 'passes' ? this.getPipedPaths(stage.after) : undefined
    const pathValues = values.get('path') ?? values.get('literalpath') ?? ['.']
    const roots = pathValues.flatMap(value => this.resolvePaths(value))
    const filters = values.get('filter') ?? values.get('include') ?? ['*']
    const patterns = pathValues.flatMap(value =>
      hasWildcard(value.replaceAll('\\', '/')) ? basename(value.replaceAll('\\', '/')) : [],
    )
    return [
      ...roots,
      ...roots.flatMap(root => filters.flatMap(filter => createDescendantPatterns(root, filter))),
      ...(values.has('recurse') ? patterns.flatMap(pattern => createDescendantPatterns(createWord('.'), pattern)) : []),
    ]
  }
}

/** A variable may hold a list, which a program gets as several words. */
const toNativeWords = ({ items, isTight }: Argument): Word[] =>
  (isTight ? [items.join(',')] : items).map(value => ({ value, splits: value === UNRESOLVED }))

export function analysePowerShellScript(line: ShellLine, text: string, outerContext: ShellContext): ShellCommandResult {
  const { collector, downloadCount } = line
  const homeVariables = /userprofile\W*=/i.test(text) ? ['home'] : ['home', 'env:userprofile']
  const { statements, isWhole } = parsePowerShell(text, name =>
    homeVariables.includes(name) ? collector.executionContext.homeDirectory : UNRESOLVED,
  )
  if (!isWhole) collector.addUnknown(text)
  // In a loop, a command can run after one that follows it in the source.
  const hasNestedCd = statements.some(
    each => 'args' in each && each.isNested && bindCmdlet(each.args)?.program === 'cd',
  )
  const context: ShellContext = {
    ...outerContext,
    workingDirectories: [...outerContext.workingDirectories, ...(hasNestedCd ? [UNRESOLVED] : [])],
    input: UNRESOLVED,
    isPowerShell: true,
  }
  const script = new PowerShellAnalyser(line, context)
  let start = collector.operations.length
  for (const statement of statements) {
    if ('target' in statement) script.analyseRedirect(statement.operator, statement.target)
    else if ('args' in statement) {
      script.analyseInvocation(statement, line.downloadCount > downloadCount)
      collector.groupOperations(start)
      start = collector.operations.length
    } else if (!SAFE_ASSIGNMENT.test(statement.exported))
      addUnsafeSyntax(line, `$env:${statement.exported.replaceAll(UNRESOLVED, '…')}`, context, [
        createWord(statement.exported),
      ])
  }
  return {}
}
