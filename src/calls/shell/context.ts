import type { OperationCollector, OperationScope } from '../operation-collector.ts'
import type { Word } from '../words.ts'

/** How deeply wrappers, `bash -c`, `eval` and functions may nest. */
export const MAX_NESTING_DEPTH = 32

export interface ShellContext extends OperationScope {
  /** The text on standard input: `UNRESOLVED` for unknown text, and `undefined` for a file. */
  input?: string
  /** The preceding wrappers and unsafe assignments, which an `allow` rule must name. */
  prefix: readonly Word[]
  /** The whole command as it was written, wrappers included. */
  written?: readonly Word[]
  /** Another command, which needs an `allow` rule itself, runs this one in a way that is only inferred. */
  isIndirect?: boolean
  /** Its input or its words come from a download. */
  hasDownloadedInput?: boolean
  /** The command is in PowerShell or cmd, which are case-insensitive. */
  isPowerShell?: boolean
  depth: number
}

/** The state that a command passes to later commands. */
export interface ShellCommandResult {
  /** Its standard output, if known. */
  output?: string
  /** The possible working directories after success, if the command changes the directory. */
  workingDirectories?: readonly string[]
}

export type ShellKind = 'same' | 'new' | 'powershell' | 'cmd'

/** The analysis state of one command line. */
export interface ShellLine {
  collector: OperationCollector
  /** With `shell` set to `same`, `text` runs in the current shell, as with `eval`. */
  analyseScript(text: string, context: ShellContext, shell: ShellKind): ShellCommandResult
  /** The text that earlier commands of the line wrote into files, by path. */
  files: Map<string, string>
  downloadCount: number
  /** An earlier command may have changed the disk. */
  mayHaveChangedDisk: boolean
  /** A command sets variables in a way that is not tracked. */
  setsVariables: boolean
}
