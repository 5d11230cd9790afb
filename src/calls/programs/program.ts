import type { FileSystemReader } from '../../base/disk.ts'
import type { GitDiscardKind, PathAccess, ResolvedPath } from '../path-access.ts'
import type { Word } from '../words.ts'
import type { ParsedOption, Operand, ScannedArguments, ScanStyle } from './options.ts'

/** Entries by name. `a, b` gives one entry to two names, and `a|b` makes `b` an alias of `a`. */
export type Programs = Record<string, Program>

/** `looks`: read-only, and runs no other code. `edits`: modifies only the files that it names. */
export type CommandBehavior = 'read-only' | 'edits'

/** Why a command is risky. `locale/` has a sentence for each. */
export type Risk = 'destroys' | 'publishes' | 'deploys' | 'privileged' | 'stops'

/**
 * How a program uses the user's credentials. `fetches`: it only downloads or signs. `acts`: it modifies remote
 * state, unless the command is read-only.
 */
export type NetworkUse = 'fetches' | 'acts'

/** Adds the files and URLs that a command's operands name. operands.ts has the common handlers. */
export type OperandHandler = (words: readonly Word[], effects: EffectRecorder) => void

/** Comma-separated argument patterns, in the syntax of a rule after the program name. `*` matches every use. */
type UsagePatterns = string

/** How a wrapper runs the command that follows its own arguments. */
export interface WrapperSpec {
  /**
   * Which `allow` rule is required. `command`: the wrapped command's, since the wrapper is transparent. `both`: one that
   * names the wrapper and then the command. `wrapper`: the wrapper's, since it controls how the command's name resolves.
   */
  requiredRule: 'command' | 'both' | 'wrapper'
  /** The number of the wrapper's own operands before the command. */
  skippedOperandCount?: number
  /** There is a command only after this option. */
  after?: string
  /** `NAME=VALUE` may precede the command. */
  acceptsAssignments?: boolean
  /** It joins the command's words and passes them to a shell. */
  joinsWords?: boolean
  /** The command runs in the current shell, so a `cd` persists. */
  inShell?: boolean
  /** The commands that result when the wrapper adds words from `input`. */
  expandCommands?(words: readonly Word[], own: ScannedArguments, input: string | undefined): Iterable<Word[]>
}

/** A command inside another's arguments, as after `find -exec`. */
export interface EmbeddedCommand {
  words: Word[]
  /** It runs in an unknown directory. */
  moves: boolean
}

/** The metadata of one program or subcommand. An omitted field defaults to the most restrictive assumption. */
export interface Program extends ScanStyle {
  /** See `OptionSpec` for the syntax. Subcommands inherit these options. */
  options?: string
  /** Options accepted only before the subcommand. An `allow` rule ignores those that are not unsafe. */
  leadingOptions?: string
  /** Options that other arguments imply, so that a rule on them matches every equivalent form. */
  getImpliedOptions?(scanned: ScannedArguments): (string | false)[]
  subcommands?: Programs
  /** It ignores the letter case of its operands, so rules match them in lower case. */
  ignoresCase?: boolean
  /** `NAME-SUBCOMMAND` is a program too, and means the same. */
  hasDashedAliases?: boolean
  /** Its name may end in a version, as in `python3.12`. */
  versioned?: boolean

  /** Without this, each operand may be a file that it reads and writes, or the start of another command. */
  operands?: OperandHandler
  /** Applies only if every given option is listed in `options`. */
  behavior?: CommandBehavior | ((command: ParsedCommand) => CommandBehavior | false)
  /** No GNU or BSD option makes it write or execute anything, so unresolved words are accepted. */
  hasOnlySafeOptions?: boolean
  /** It has no effect after the command line exits, so it needs no `allow` rule. */
  isTransient?: boolean
  /** A shell builtin, which can access the shell's variables. */
  builtin?: boolean
  /** Even `--version` runs the project's code. */
  loadsProject?: boolean
  /** Its standard output, if the arguments determine it. */
  getOutput?(
    command: ParsedCommand,
    environment: { input?: string; workingDirectories: readonly string[] },
  ): string | undefined

  wrapper?: WrapperSpec
  /** Separates its own arguments from the embedded commands. */
  splitEmbeddedCommands?(words: readonly Word[]): { own: Word[]; actions: Iterable<EmbeddedCommand> }
  /** An argument may be a complete command, which it runs locally or remotely. */
  takesCommands?: boolean
  /** Whether its arguments can define a command that cannot be analysed. */
  canRedefineCommands?(command: ParsedCommand): boolean
  /** What it runs. `shell` is a dialect other than bash's, and `sourced` runs in the current shell. */
  interprets?: 'bash' | 'shell' | 'sourced' | 'powershell' | 'cmd' | 'code'
  downloads?: boolean

  /** What `group:risky` matches, and why. */
  risky?: Partial<Record<Risk, UsagePatterns>>
  /** The statements, in its arguments or on its input, with which it erases data. `group:risky` matches them too. */
  erasePattern?: RegExp
  /** The uses that print a secret, and the files that hold its credentials. `group:secrets` matches both. */
  revealsSecrets?: UsagePatterns
  credentials?: string
  /** Its credentials file also holds settings. While it is restricted, `variable` names a copy without `secrets` lines. */
  settings?: { variable: string; secrets: RegExp }
  /** The sockets through which it controls the user's session or machine. `$NAME` is a variable of the host's. */
  sockets?: string
  /** Other programs whose credentials and sockets it needs. */
  uses?: string
  /** Without this, a read-only use gets no network, and one under `group:confined` no credentials. */
  network?: NetworkUse | ((command: ParsedCommand) => NetworkUse | false)
  /** Whether it stores a setting that can run code later. */
  canPersistCode?(command: ParsedCommand): boolean
  /** The caches that it writes: a `$VARIABLE` that relocates one, or a directory below `~`. */
  caches?: string
  /** The `NAME=VALUE` that disables its update check, which would cause a needless network approval request. */
  updateCheckOptOut?: string
  /** It runs the project's own code, which gets no credentials. On a program, so does an unknown subcommand. */
  runsProject?: boolean
  /** It must see tracked files unmasked, or it reports them as modified. */
  tracksFiles?: boolean
  /** The uses that could reconfigure the guard or answer for the user. `changes` is every use that is not read-only. */
  affectsGuard?: UsagePatterns
  /**
   * How wide a proposed grant is. By default it is the subcommand with any arguments, and for a program without
   * subcommands the exact command. `next` keeps the first operand, and `plain-words` the leading non-path words.
   */
  grant?: 'exact' | 'next' | 'plain-words'

  /** Command lines by expected classification. The tests evaluate each against the rules. */
  examples?: Partial<Record<'readOnly' | 'changes' | 'risky' | 'secret' | 'guarded' | 'external', string[]>>
}

/** A command's words, parsed with its program's table entry. Rules are parsed in the same way. */
export interface ParsedCommand extends ScannedArguments {
  words: readonly Word[]
  program: string
  programEntry: Program | undefined
  /** The entry of its subcommand, or else of its program. There is none for an unknown subcommand. */
  entry: Program | undefined
  /** All of that entry's options. */
  optionTable: string
  /** The first operands, which name the subcommand. */
  subcommand: Operand[]
  /** The operands after the subcommand. */
  commandOperands: Operand[]
  /** The options before the subcommand's last word. They are among `options` too. */
  leadingOptions: ParsedOption[]
  /** The words after the subcommand. */
  args: readonly Word[]
}

export interface CommandInput {
  input?: string
  /** The text that earlier commands of the line wrote into files, by path. */
  files?: ReadonlyMap<string, string>
}

/** The part of `CommandEffects` that an entry's `operands` function uses. */
export interface EffectRecorder {
  readonly command: ParsedCommand
  readonly environment: CommandInput
  readonly workspace: string
  readonly disk: FileSystemReader
  addRead(word: Word, details?: PathAccess): ResolvedPath[]
  addWrite(word: Word, details?: PathAccess): ResolvedPath[]
  addEnvironmentRead(): void
  addPossiblePath(word: Word): void
  addUrl(word: Word): void
  addGitDiscard(kind: GitDiscardKind | 'staged', pathspecs: readonly Word[], subdirectory?: string): void
  resolvePaths(word: Word): string[]
  markReplaced(paths: readonly ResolvedPath[]): void
}
