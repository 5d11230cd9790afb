import { AnalysisLimitError, type OperationCollector } from '../operation-collector.ts'
import { UNRESOLVED } from '../words.ts'
import { BashShell } from './bash.ts'
import { analyseCmdScript } from './cmd.ts'
import {
  MAX_NESTING_DEPTH,
  type ShellContext,
  type ShellLine,
  type ShellCommandResult,
  type ShellKind,
} from './context.ts'
import { analysePowerShellScript } from './powershell.ts'

/** In characters. */
export const MAX_LINE_LENGTH = 4 * 1024 * 1024

class LineAnalyser implements ShellLine {
  readonly collector: OperationCollector
  readonly files = new Map<string, string>()
  downloadCount = 0
  mayHaveChangedDisk = false
  setsVariables = false
  private readonly tracksVariables: boolean
  private shell: BashShell | undefined

  constructor(collector: OperationCollector, tracksVariables: boolean) {
    this.collector = collector
    this.tracksVariables = tracksVariables
  }

  analyseScript(text: string, outerContext: ShellContext, kind: ShellKind): ShellCommandResult {
    const context: ShellContext = {
      ...outerContext,
      depth: outerContext.depth + 1,
      written: undefined,
      isPowerShell: false,
    }
    if (context.depth > MAX_NESTING_DEPTH || text.length > MAX_LINE_LENGTH) throw new AnalysisLimitError()
    this.collector.consumeSteps(text.length >> 7)
    // Interpolated text can end a command and start another.
    if (text.includes(UNRESOLVED)) this.collector.addUnknown(text)
    if (kind === 'powershell') return analysePowerShellScript(this, text, context)
    if (kind === 'cmd') return analyseCmdScript(this, text, context)
    const outerShell = this.shell
    this.shell = kind === 'same' && outerShell ? outerShell : new BashShell(this, text, this.tracksVariables)
    const result = this.shell.analyseScript(text, context)
    this.shell = outerShell
    return result
  }
}

export interface LineOptions {
  isSpeculative?: boolean
  isIndirect?: boolean
  isPowerShell?: boolean
  persistent?: boolean
}

/** Adds the operations of a shell line. */
export function analyseLine(
  collector: OperationCollector,
  text: string,
  { isPowerShell, persistent, ...rest }: LineOptions,
): void {
  const { workingDirectory: directory } = collector.executionContext
  const context: ShellContext = {
    ...rest,
    workingDirectories: persistent ? [directory, UNRESOLVED] : [directory],
    prefix: [],
    depth: 0,
  }
  const runPass = (tracksVariables: boolean) => {
    const line = new LineAnalyser(collector, tracksVariables)
    line.analyseScript(text, context, isPowerShell ? 'powershell' : 'new')
    return line
  }
  // The operations of the first pass are kept, since they may still occur.
  if (runPass(true).setsVariables && text.includes('$')) runPass(false)
}
