import { resolve } from 'node:path/posix'
import {
  forEachChild,
  parse,
  type AndOr,
  type Assignment,
  type Command,
  type For,
  type Pipeline,
  type Redirection,
  type SyntaxNode,
} from 'unbash'
import { AnalysisLimitError } from '../operation-collector.ts'
import { UNRESOLVED, isResolvedWord, createWord, type Word } from '../words.ts'
import { hasSubscriptCommand } from './builtins.ts'
import { analyseCommand, withAssignments } from './command.ts'
import { MAX_NESTING_DEPTH, type ShellContext, type ShellLine, type ShellCommandResult } from './context.ts'
import { expandWord, expandWordParts, expandWithoutSplitting, type ExpansionScope } from './expand.ts'
import { addUnsafeSyntax, addRedirect, attachRedirectEffects } from './redirects.ts'
import { SENSITIVE_VARIABLE, ShellVariables } from './variables.ts'

/** With more possible working directories than this, the excess is replaced by `UNRESOLVED`. */
const MAX_DIRECTORIES = 6
/** A loop's body is analysed once per value, up to this many characters in total. */
const MAX_UNROLLED_LENGTH = 20_000

interface FlowResult extends ShellCommandResult {
  /** The directories after a failure, where they differ from those after a success. */
  failureDirectories?: readonly string[]
}

function mergeDirectories(...lists: (readonly string[])[]): readonly string[] {
  const all = [...new Set(lists.flat())]
  return all.length > MAX_DIRECTORIES
    ? [...all.slice(0, MAX_DIRECTORIES - 1).filter(directory => directory !== UNRESOLVED), UNRESOLVED]
    : all
}

const getPossibleDirectories = (flow: FlowResult, before: readonly string[]): readonly string[] =>
  flow.workingDirectories || flow.failureDirectories
    ? mergeDirectories(flow.workingDirectories ?? before, flow.failureDirectories ?? [])
    : before

/** Models one shell process: walks the syntax tree, and tracks the working directory, variables and functions. */
export class BashShell {
  private readonly line: ShellLine
  private readonly variables: ShellVariables
  private readonly functions = new Map<string, { body: SyntaxNode; source: string }>()
  private readonly activeFunctions = new Set<string>()
  private source = ''

  constructor(line: ShellLine, text: string, tracksVariables: boolean) {
    this.line = line
    this.variables = new ShellVariables(tracksVariables ? text : undefined, line.collector.executionContext)
  }

  analyseScript(text: string, context: ShellContext): ShellCommandResult {
    const source = text.replaceAll(UNRESOLVED, '${_}')
    const flow = this.withSource(source, () => this.visitNode(parse(source), context))
    return { output: flow.output, workingDirectories: getPossibleDirectories(flow, context.workingDirectories) }
  }

  private withSource(source: string, callback: () => FlowResult): FlowResult {
    const outerContext = this.source
    this.source = source
    const flow = callback()
    this.source = outerContext
    return flow
  }

  private getSourceText({ pos, end }: SyntaxNode): string {
    return this.source.slice(pos, end)
  }

  private visitNode(node: SyntaxNode, context: ShellContext): FlowResult {
    const { collector } = this.line
    collector.consumeSteps(1)
    switch (node.type) {
      case 'Script':
        return this.withSource(node.source ?? this.source, () => {
          if (node.errors?.length) collector.addUnknown(this.getSourceText(node))
          return this.visitSequence(node.commands, context)
        })
      case 'CompoundList':
        return this.visitSequence(node.commands, context)
      case 'Statement':
        return node.background ? this.visitSubshell(node.command, context) : this.visitNode(node.command, context)
      case 'BraceGroup':
        return this.visitNode(node.body, context)
      case 'Subshell':
        return this.visitSubshell(node.body, context)
      case 'AndOr':
        return this.visitAndOr(node, context)
      case 'Pipeline':
        return this.visitPipeline(node, context)
      case 'Command':
        return this.visitCommand(node, context)
      case 'Redirected':
        return {
          ...this.visitNode(node.command, this.visitRedirects(node.redirects, context).context),
          output: undefined,
        }
      case 'For':
        return this.visitFor(node, context)
      case 'While':
      case 'Select':
      case 'ArithmeticFor':
        this.line.setsVariables ||= node.type === 'Select'
        return this.visitLoop(context, innerContext => this.visitBranches(node, innerContext))
      case 'Function':
        this.functions.set(node.name.value, { body: node.body, source: this.source })
        return this.visitSubshell(node.body, context)
      case 'Word':
        expandWithoutSplitting(node, this.createScope(context))
        return {}
      default:
        this.checkUnsafeSyntax(node, context)
        return this.visitBranches(node, context)
    }
  }

  /** Syntax in which a variable's value can run as code, or can change what later commands are. */
  private checkUnsafeSyntax(node: SyntaxNode, context: ShellContext): void {
    const { line } = this
    const isNumber = (text: string) => /^-?\d*$/.test(text) || /^\d+$/.test(this.variables.get(text.replace(/^\$/, '')))
    let isUnsafe = node.type === 'Coproc' || node.type === 'ArithmeticCommandExpansion'
    if (node.type === 'ArithmeticWord') isUnsafe = !isNumber(node.value)
    else if (node.type === 'TestUnary') isUnsafe = node.operator === '-v' || node.operator === '-R'
    else if (node.type === 'TestBinary')
      isUnsafe =
        /^-(?:eq|ne|[lg][te])$/.test(node.operator) && ![node.left, node.right].every(side => isNumber(side.value))
    else if (node.type === 'ParameterExpansion') {
      const { operation, index, prefix } = node
      if (operation?.type === 'Transform' || operation?.type === 'Unknown') line.collector.addUnknown(node.text)
      const numbers = [index, ...(operation?.type === 'Slice' ? [operation.offset, operation.length] : [])]
      isUnsafe =
        prefix === '!' ||
        (operation?.type === 'Default' && operation.operator.endsWith('=')) ||
        numbers.some(word => word && !/^[@*]$/.test(word.value) && !isNumber(word.value.trim()))
    }
    if (isUnsafe && hasSubscriptCommand(this.getSourceText(node))) line.collector.addUnknown(this.getSourceText(node))
    if (isUnsafe) addUnsafeSyntax(line, this.getSourceText(node), context)
  }

  /** Visits children that may not run, each in any directory that an earlier one may have changed to. */
  private visitBranches(node: SyntaxNode, context: ShellContext): FlowResult {
    let { workingDirectories: directories } = context
    forEachChild(node, child => {
      const flow = this.variables.withRollback(() =>
        this.visitNode(child, { ...context, workingDirectories: directories }),
      )
      if (flow.workingDirectories || flow.failureDirectories)
        directories = mergeDirectories(directories, getPossibleDirectories(flow, directories))
    })
    return directories === context.workingDirectories ? {} : { workingDirectories: directories }
  }

  /** State changes in a subshell do not persist. */
  private visitSubshell(node: SyntaxNode, context: ShellContext): FlowResult {
    return { output: this.variables.withRollback(() => this.visitNode(node, context)).output }
  }

  private visitSequence(nodes: readonly SyntaxNode[], context: ShellContext): FlowResult {
    let { workingDirectories: directories } = context
    let last: FlowResult = {}
    for (const node of nodes) {
      directories = getPossibleDirectories(last, directories)
      last = this.visitNode(node, { ...context, workingDirectories: directories })
    }
    const output = nodes.length === 1 ? last.output : undefined
    return directories === context.workingDirectories
      ? { ...last, output }
      : { workingDirectories: getPossibleDirectories(last, directories), output }
  }

  private visitAndOr({ commands: [first, ...rest], operators }: AndOr, context: ShellContext): FlowResult {
    const start = first ? this.visitNode(first, context) : {}
    let succeeded = start.workingDirectories ?? context.workingDirectories
    let failed = start.failureDirectories ?? succeeded
    const visitOperand = (node: SyntaxNode, index: number) => {
      const onSuccess = operators[index] === '&&'
      const before = onSuccess ? succeeded : failed
      const flow = this.visitNode(node, { ...context, workingDirectories: before })
      const after = flow.workingDirectories ?? before
      failed = mergeDirectories(flow.failureDirectories ?? after, onSuccess ? failed : [])
      succeeded = mergeDirectories(after, onSuccess ? [] : succeeded)
    }
    if (operators.includes('||'))
      rest.forEach((node, index) => this.variables.withRollback(() => visitOperand(node, index)))
    else this.variables.withRollback(() => rest.forEach(visitOperand))
    return { workingDirectories: succeeded, failureDirectories: failed }
  }

  private visitPipeline({ commands }: Pipeline, context: ShellContext): FlowResult {
    const [only] = commands
    if (only && commands.length === 1)
      return { workingDirectories: getPossibleDirectories(this.visitNode(only, context), context.workingDirectories) }
    const { downloadCount } = this.line
    let { input } = context
    for (const command of commands) {
      const fedByDownload = context.hasDownloadedInput || this.line.downloadCount > downloadCount
      input = this.visitSubshell(command, { ...context, input, hasDownloadedInput: fedByDownload }).output ?? UNRESOLVED
    }
    return { output: input }
  }

  /** If `body` changes the directory, later iterations start in an unresolved one. */
  private visitLoop(context: ShellContext, body: (context: ShellContext) => FlowResult): FlowResult {
    const after = mergeDirectories(
      context.workingDirectories,
      getPossibleDirectories(body(context), context.workingDirectories),
    )
    if (after.every(directory => context.workingDirectories.includes(directory))) return {}
    const directories = mergeDirectories(after, [UNRESOLVED])
    return {
      workingDirectories: context.workingDirectories.includes(UNRESOLVED)
        ? directories
        : mergeDirectories(
            directories,
            getPossibleDirectories(body({ ...context, workingDirectories: directories }), directories),
          ),
    }
  }

  private visitFor(node: For, context: ShellContext): FlowResult {
    const name = node.name.value
    const words = node.wordlist?.flatMap(word => expandWord(word, this.createScope(context))) ?? [
      createWord(UNRESOLVED),
    ]
    const shouldUnroll = words.length > 0 && words.length * (node.body.end - node.body.pos) <= MAX_UNROLLED_LENGTH
    if (SENSITIVE_VARIABLE.test(name)) addUnsafeSyntax(this.line, `for ${name}`, context)
    if (words.some(word => hasSubscriptCommand(word.value))) this.line.collector.addUnknown(this.getSourceText(node))
    return this.visitLoop(context, innerContext => {
      const flows = (shouldUnroll ? words : [createWord(UNRESOLVED)]).map(word =>
        this.variables.withRollback(() => {
          this.variables.set(name, word.splits ? UNRESOLVED : word.value)
          return getPossibleDirectories(this.visitNode(node.body, innerContext), innerContext.workingDirectories)
        }),
      )
      return { workingDirectories: mergeDirectories(...flows) }
    })
  }

  private createScope(context: ShellContext): ExpansionScope {
    const { collector } = this.line
    return {
      collector,
      workingDirectories: context.workingDirectories,
      getVariable: name => this.variables.get(name, context.workingDirectories),
      inspect: node => void this.visitSubshell(node, context),
      substitute: (script, text) => {
        if (!script) collector.addUnknown(text)
        // In `>(…)` it reads what the command writes.
        return (
          (script &&
            this.visitSubshell(script, text.startsWith('>') ? { ...context, input: UNRESOLVED } : context).output) ??
          UNRESOLVED
        )
      },
    }
  }

  private visitAssignment(node: Assignment, context: ShellContext): Word {
    const isPlain = node.value.type === 'Word' && !node.index && !node.append
    const value =
      node.value.type === 'Word' && isPlain ? expandWithoutSplitting(node.value, this.createScope(context)) : UNRESOLVED
    if (!isPlain) this.visitBranches(node, context)
    if (node.index || (!isPlain && /\[.*\]=/s.test(node.text))) addUnsafeSyntax(this.line, node.text, context)
    if (hasSubscriptCommand(isPlain ? value : node.text)) this.line.collector.addUnknown(node.text)
    return createWord(`${node.name}=${value}`)
  }

  private visitRedirects(redirects: readonly Redirection[], context: ShellContext) {
    const scope = this.createScope(context)
    let { input } = context
    const targets: { operator: string; isOutput: boolean; word: Word }[] = []
    for (const node of redirects) {
      const descriptor = node.descriptor?.type === 'FileDescriptor' ? node.descriptor.value : undefined
      if (node.descriptor?.type === 'FileDescriptorVariable')
        addUnsafeSyntax(this.line, this.getSourceText(node), context)
      let text: string | undefined
      if (node.type === 'HereDoc') {
        const { parts, text: body } = node.body
        text = parts
          ? expandWordParts(parts, scope)
          : node.delimiter?.quoted
            ? body
            : body.replace(/\\([$`\\])|\\\n/g, '$1')
        if (node.operator === '<<-') text = text.replace(/^\t+/gm, '')
      } else if (node.type === 'HereString') text = node.target ? expandWithoutSplitting(node.target, scope) : ''
      else {
        for (const word of node.target ? expandWord(node.target, scope) : []) {
          targets.push({ operator: node.operator, isOutput: (descriptor ?? 1) === 1, word })
          if (node.operator === '<&' || !isResolvedWord(word) || word.value.startsWith('/dev/')) text = UNRESOLVED
          else text = this.line.files.get(resolve(context.workingDirectories[0] ?? '', word.value))
        }
      }
      if (node.operator.startsWith('<') && !descriptor) input = text
    }
    const written = targets.flatMap(({ operator, isOutput, word }) =>
      addRedirect(this.line, operator, word, context).map(part => ({ part, isOutput })),
    )
    const keepsOutput = !targets.some(({ operator, isOutput }) => isOutput && !operator.startsWith('<'))
    return { context: { ...context, input }, written, keepsOutput }
  }

  private visitCommand(node: Command, outerContext: ShellContext): FlowResult {
    const { line } = this
    const { downloadCount } = line
    const scope = this.createScope(outerContext)
    const wordNodes = [...(node.name ? [node.name] : []), ...node.args]
    const words = wordNodes.flatMap(each =>
      each.type === 'Word' ? expandWord(each, scope) : this.visitAssignment(each, outerContext),
    )
    const assignments = node.prefix.flatMap(each => {
      if (each.type !== 'Assignment') return []
      const word = this.visitAssignment(each, outerContext)
      if (!node.name) this.variables.set(each.name, word.value.slice(each.name.length + 1))
      return [word]
    })
    const start = line.collector.operations.length
    const { context: redirected, written, keepsOutput } = this.visitRedirects(node.redirects, outerContext)
    const context: ShellContext = {
      ...redirected,
      hasDownloadedInput: outerContext.hasDownloadedInput || line.downloadCount > downloadCount,
    }
    const [name] = words
    if (!name) {
      for (const word of assignments)
        if (SENSITIVE_VARIABLE.test(word.value.split('=', 1)[0] ?? ''))
          addUnsafeSyntax(line, this.getSourceText(node), context, [word])
      return {}
    }

    const { mayHaveChangedDisk } = line
    const first = line.collector.operations.length
    const text = [...node.prefix.filter(each => each.type === 'Assignment'), ...wordNodes]
      .map(each => each.text)
      .join(' ')
    const innerContext = withAssignments(context, assignments)
    const isShadowed = this.functions.has(name.value)
    const originalWords = assignments.length > 0 ? [...assignments, ...words] : words
    const result = analyseCommand(
      line,
      words,
      { ...innerContext, written: context.prefix.length > 0 ? undefined : originalWords },
      text,
    )
    attachRedirectEffects(line, line.collector.operations[first], written, result.output)
    line.collector.groupOperations(start)
    if (isShadowed) return this.visitFunctionCall(name.value, result, innerContext)

    const output = keepsOutput ? result.output : undefined
    if (!result.workingDirectories) return { output }
    const isCdCertain =
      !mayHaveChangedDisk &&
      name.value === 'cd' &&
      words.length <= 2 &&
      node.redirects.length === 0 &&
      result.workingDirectories.every(
        directory => directory !== UNRESOLVED && line.collector.executionContext.disk.isDirectory(directory),
      )
    // With CDPATH, or a variable of that kind, `cd` may end up anywhere.
    const directories = this.variables.mayRedirectCd
      ? mergeDirectories(result.workingDirectories, [UNRESOLVED])
      : result.workingDirectories
    return {
      output,
      workingDirectories: directories,
      failureDirectories: isCdCertain
        ? directories
        : mergeDirectories(context.workingDirectories, name.value === 'cd' ? [] : directories),
    }
  }

  /** A function's definition may not have run, so the command of the same name counts too. */
  private visitFunctionCall(name: string, asCommand: ShellCommandResult, context: ShellContext): FlowResult {
    const definition = this.functions.get(name)
    if (!definition || this.activeFunctions.has(name))
      return { workingDirectories: mergeDirectories(context.workingDirectories, [UNRESOLVED]) }
    if (context.depth > MAX_NESTING_DEPTH) throw new AnalysisLimitError()
    this.activeFunctions.add(name)
    const flow = this.withSource(definition.source, () =>
      this.variables.withRollback(() => this.visitNode(definition.body, { ...context, depth: context.depth + 1 })),
    )
    this.activeFunctions.delete(name)
    return {
      workingDirectories: mergeDirectories(
        context.workingDirectories,
        asCommand.workingDirectories ?? [],
        getPossibleDirectories(flow, context.workingDirectories),
      ),
    }
  }
}
