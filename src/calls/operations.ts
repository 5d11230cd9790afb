import type { BigIntStats } from 'node:fs'
import type { FileSystemReader } from '../base/disk.ts'
import type { GitSnapshot } from '../base/git.ts'
import type { CaseFolding } from '../base/letter-case.ts'
import type { GitDiscardKind, ResolvedPath } from './path-access.ts'
import type { ParsedCommand } from './programs/program.ts'
import type { Word } from './words.ts'

export interface Platform {
  /** The shell tool that its agents have. */
  shell: 'bash' | 'pwsh'
  /** Joins `inputPath` to `directory`. `..` is preserved where its meaning depends on symlinks. */
  join(directory: string, inputPath: string): string
  toNative(path: string): string
  /** The drive or share that contains `path`. */
  getVolume(path: string): string | undefined
  /** The default if the disk does not report its case sensitivity. */
  ignoresCase: boolean
  /** The name normalization on a case-sensitive volume. */
  fold: CaseFolding
  /** A path prefix that aliases the root without being a symlink. */
  aliasPrefix?: RegExp
}

/** The environment of a call. Its paths, and those of every operation, are normalized as platform.ts describes. */
export interface ExecutionContext {
  platform: Platform
  workspace: string
  /** Workspaces that the agent has left, such as for a worktree. Restrictions still apply there. */
  formerWorkspaces?: readonly string[]
  /** The base for relative paths. */
  workingDirectory: string
  homeDirectory: string
  dshHome: string
  /** The call runs in a shell that keeps its working directory and variables from earlier calls. */
  persistent?: boolean
  /** An earlier `run_code` program with direct effects left its variables in the runtime. */
  isRuntimeTainted?: boolean
  /** The local or private address to which the host name of a `web_fetch` resolves. */
  privateAddress?: string
  disk: FileSystemReader
  git: GitReader
  /** The workspace is saved before the call runs. */
  hasCheckpoint?: boolean
  /** Absent if the session has not created a file yet. */
  fileHistory?: SessionFileHistory
}

export type GitReader = Pick<GitSnapshot, 'read'>

/** Distinguishes the files that a session wrote from pre-existing ones. */
export interface SessionFileHistory {
  hasCreated(path: string, stat: BigIntStats): boolean
  isLastModifier(path: string, stat: BigIntStats): boolean
}

/** A call deletes or overwrites the content at `path`. */
export interface DestructiveFileEffect {
  contentLoss: 'deleted' | 'replaced'
  path: string
  tree?: boolean
  /** The source directory, whose files determine which ones are overwritten. */
  from?: string
  /** The files are removed from `from`. */
  isMove?: boolean
}

/** A git command discards changes or untracked files. `others` includes ignored files. */
export interface DestructiveGitEffect {
  discards: GitDiscardKind
  /** The command keeps the changes that are not staged, as `git reset --merge` does. */
  onlyStaged?: boolean
  workingDirectory: string
  pathspecs: string[]
}

/** A potential data loss. `getDataLosses` determines whether it would occur. */
export type DestructiveEffect = DestructiveFileEffect | DestructiveGitEffect | 'unknown'

interface OperationBase {
  text: string
  /** Under an `ask` rule that names the tool, the call needs approval unless an `allow` rule matches this operation. */
  requiresAllowRule: boolean
  /** The operation may not occur, so a matching rule only asks. */
  isSpeculative?: boolean
  destructiveEffects?: DestructiveEffect[]
  /** Shared by the operations of one simple command, including its nested commands and redirections. */
  commandGroup?: object
}

/** A form of a command that an `allow` rule may match. The first `literalWordCount` words must match literally. */
export interface CommandForm {
  words: readonly Word[]
  literalWordCount: number
}

interface ExecutableOperation extends OperationBase {
  /** Present only if the list is complete, so that rules which allow every effect allow this operation too. */
  effects?: (PathOperation | UrlOperation)[]
  readOnly: boolean
}

export interface CommandOperation extends ExecutableOperation {
  kind: 'command'
  command: ParsedCommand
  forms: CommandForm[]
  /** The program is unknown, so its arguments may be a command. */
  isOpaque?: boolean
  /** The name resolves to the program in the table, not to another file of the same name. */
  isStandardProgram?: boolean
  runsDownload?: boolean
  erasesData?: boolean
  /** Every possible working directory. */
  workingDirectories: readonly string[]
  /** The wrapped command, if a rule on this one applies to both. */
  inner?: CommandOperation
  isPowerShell?: boolean
}

/** The call as a whole, for rules on its name and its arguments. */
export interface ToolOperation extends ExecutableOperation {
  kind: 'tool'
  /** The construct that gives the call shell-level capabilities. Rules on the shell tool's name then apply too. */
  shellEquivalent?: string
}

export interface PathOperation extends OperationBase, ResolvedPath {
  kind: 'read' | 'write'
  /** The case folding of its volume. */
  fold: CaseFolding
  owner?: CommandOperation | ToolOperation
  /** A program such as `find` discovers the path by traversal. */
  found?: boolean
  /** An earlier command of the line changes what the path resolves to. */
  unsettled?: boolean
}

export interface UrlOperation extends OperationBase {
  kind: 'url'
  /** Absent if the host cannot be determined. */
  url?: URL
  owner?: CommandOperation | ToolOperation
}

/** Text that cannot be analysed, and so may have any effect. */
export interface UnknownOperation extends OperationBase {
  kind: 'unknown'
}

export type Operation = CommandOperation | ToolOperation | PathOperation | UrlOperation | UnknownOperation

export interface CallAnalysis {
  arguments: unknown
  operations: Operation[]
  executionContext: ExecutionContext
  /** The call gets an empty private `/tmp`, which is deleted when it exits. */
  hasPrivateTemp?: boolean
}

export const getShellEquivalent = (analysis: CallAnalysis | undefined): string | undefined =>
  analysis?.operations[0]?.kind === 'tool' ? analysis.operations[0].shellEquivalent : undefined
