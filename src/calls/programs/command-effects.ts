import { sep } from 'node:path/posix'
import { unescape } from 'node:querystring'
import { expand as expandBraces } from 'brace-expansion'
import type { FileSystemReader } from '../../base/disk.ts'
import type { OperationCollector, PathDetails, OperationScope } from '../operation-collector.ts'
import type { CommandOperation, DestructiveGitEffect, PathOperation } from '../operations.ts'
import type { ResolvedPath } from '../path-access.ts'
import { isOnForeignShare } from '../platform.ts'
import { UNRESOLVED, isResolvedWord, createWord, type Word } from '../words.ts'
import { getCommandBehavior } from './command-behavior.ts'
import { isSafeOption, type ParsedOption } from './options.ts'
import type { CommandInput, EffectRecorder, ParsedCommand } from './program.ts'

const URL_START = /[a-z][a-z\d+.-]{0,20}:\/\//i

/** Patterns for the descendants of `directory` that match `glob`, with `UNRESOLVED` for each wildcard. */
export const createDescendantPatterns = (directory: Word, glob = '*'): Word[] =>
  expandBraces(glob.slice(-200), { max: 20 }).map(each => ({
    value: [directory.value, UNRESOLVED, each.replace(/.*\//s, '').replace(/\*+|\?|\[[^\]]*\]/g, UNRESOLVED)].join(sep),
    found: true,
  }))

export type CommandEnvironment = OperationScope & CommandInput

/** Collects the files and URLs that one command names. */
export class CommandEffects implements EffectRecorder {
  private readonly collector: OperationCollector
  readonly command: ParsedCommand
  readonly environment: CommandEnvironment
  private readonly operation: CommandOperation
  private readonly paths: PathOperation[] = []

  constructor(collector: OperationCollector, operation: CommandOperation, environment: CommandEnvironment) {
    this.collector = collector
    this.operation = operation
    this.command = operation.command
    this.environment = environment
  }

  get workspace(): string {
    return this.collector.executionContext.workspace
  }

  get disk(): FileSystemReader {
    return this.collector.executionContext.disk
  }

  markReplaced(paths: readonly ResolvedPath[]): void {
    this.collector.markReplaced(paths)
  }

  /** Adds the operations, and sets the command's `readOnly` and `effects`. */
  collectEffects(): void {
    const { operation, command } = this
    const { entry, programEntry, commandOperands, operands } = command
    for (const option of command.options) this.addOptionEffects(option)
    if (entry?.operands) entry.operands(commandOperands, this)
    // `npm run build` names a script, and `make private` a target.
    else
      for (const word of operands)
        if (!programEntry?.subcommands || /[./\0]/.test(word.value)) this.addPossiblePath(word)
    if (!entry?.operands || programEntry?.subcommands) for (const word of operands) this.tryAddUrl(word)

    // Even a read of a foreign share authenticates to its server.
    const behavior = this.paths.some(({ path }) => isOnForeignShare(path, this.collector.executionContext))
      ? undefined
      : getCommandBehavior(command)
    operation.readOnly = behavior === 'read-only'
    if (behavior) operation.effects = this.paths.filter(path => operation.readOnly || path.kind === 'write')
  }

  addRead(word: Word, details?: PathDetails): PathOperation[] {
    return this.addPath('read', word, details)
  }

  addWrite(word: Word, details?: PathDetails): PathOperation[] {
    return this.addPath('write', word, details)
  }

  /** Records that the command prints environment variables, as a read of the file that holds them on Linux. */
  addEnvironmentRead(): void {
    this.addRead(createWord('/proc/self/environ'))
  }

  /** Adds `word` as a possible read and write, also in the form `key=file`. */
  addPossiblePath(word: Word): void {
    if (word.value.includes('\n') || isUrl(word)) return
    const inner = word.value
      .replace(/^[\w-]*=@?|^@/, '')
      .replace(/^~(?=[\\/]|$)/, () => this.collector.executionContext.homeDirectory)
    for (const value of new Set([word.value, inner])) {
      this.addRead({ ...word, value }, { isGuessed: true, tree: true })
      this.addWrite({ ...word, value }, { isGuessed: true })
    }
  }

  /** A URL, or a host with a path. */
  addUrl(word: Word): void {
    if (!this.tryAddUrl(word)) this.collector.addUrl(word, this.environment, this.operation)
  }

  /** Adds `word` if it is a URL or `key=URL`, and returns whether it was. */
  tryAddUrl(word: Word): boolean {
    if (!isUrl(word)) return false
    const value = stripKeyPrefix(word)
    if (/^file:/i.test(value)) this.addRead(createWord(isResolvedWord(word) ? parseFileUrlPath(value) : UNRESOLVED))
    else this.collector.addUrl({ ...word, value: value.replace(SCP_FORM, '$1/') }, this.environment, this.operation)
    return true
  }

  /** Records that git discards `kind` under `pathspecs`. `subdirectory` is relative to the working directory. */
  addGitDiscard(
    kind: DestructiveGitEffect['discards'] | 'staged',
    pathspecs: readonly Word[],
    subdirectory = '.',
  ): void {
    const onlyStaged = kind === 'staged'
    const discards = onlyStaged ? 'uncommitted' : kind
    for (const base of this.environment.workingDirectories) {
      const directory = this.collector.joinPath(base, subdirectory)
      // `--work-tree` and similar options can point git at any directory.
      const isUnambiguous =
        this.command.leadingOptions.every(isSafeOption) &&
        !directory.includes(UNRESOLVED) &&
        pathspecs.every(isResolvedWord)
      const effect: DestructiveGitEffect = {
        discards,
        onlyStaged,
        workingDirectory: directory,
        pathspecs: pathspecs.map(each => each.value),
      }
      ;(this.operation.destructiveEffects ??= []).push(isUnambiguous ? effect : 'unknown')
    }
  }

  /** The path of a word in each possible working directory, except unresolved ones. */
  resolvePaths({ value }: Word): string[] {
    return this.environment.workingDirectories
      .map(base => this.collector.joinPath(base, value))
      .filter(path => !path.includes(UNRESOLVED))
  }

  private addPath(kind: PathOperation['kind'], word: Word, details?: PathDetails): PathOperation[] {
    const added =
      word.value === '-'
        ? []
        : this.collector.addPathOperations(kind, word, this.environment, { owner: this.operation, ...details })
    for (const path of added) this.paths.push(path)
    return added
  }

  /** Adds the file or the host that an option names. */
  addOptionEffects({ spec, value }: ParsedOption): void {
    if (!value) return
    if (spec?.takes === '<') this.addRead(value)
    else if (spec?.takes === '>') this.addWrite(value, { contentLoss: 'replaced' })
    else if (spec?.takes === ':') this.addUrl(value)
    else if (!(spec && this.command.entry?.operands) && !this.tryAddUrl(value) && !spec) this.addPossiblePath(value)
  }
}

const SCP_FORM = /^[\w.-]+@([\w.-]+):/

const stripKeyPrefix = (word: Word): string => word.value.slice(0, 8192).replace(/^[\w-]+=/, '')

export const isUrl = (word: Word): boolean =>
  SCP_FORM.test(stripKeyPrefix(word)) || URL_START.exec(stripKeyPrefix(word))?.index === 0

export function parseFileUrlPath(text: string): string {
  const url = URL.parse(text)
  return url ? (url.host && `//${url.host}`) + unescape(url.pathname) : UNRESOLVED
}
