import { basename, dirname, join, resolve, sep } from 'node:path/posix'
import type { CaseFolding } from '../base/letter-case.ts'
import type {
  CommandOperation,
  DestructiveEffect,
  Operation,
  PathOperation,
  ExecutionContext,
  ToolOperation,
  UrlOperation,
} from './operations.ts'
import type { PathAccess, ResolvedPath } from './path-access.ts'
import { getDirectoryFold } from './platform.ts'
import { UNRESOLVED, isResolvedWord, formatUnresolved, type Word } from './words.ts'

/** The limit on commands, words and files analysed for one call. */
export const MAX_ANALYSIS_STEPS = 100_000

/** No file system takes a longer path. */
const MAX_PATH_LENGTH = 4096

const DEVICE_PATH = /^\/dev\/(?:null|zero|u?random|std(?:in|out|err)|fd\/\d+)$/

export class AnalysisLimitError extends Error {}

export interface OperationScope {
  /** Every possible working directory. An unknown one is `UNRESOLVED`. */
  workingDirectories: readonly string[]
  isSpeculative?: boolean
}

export interface PathDetails extends PathAccess {
  owner?: CommandOperation | ToolOperation
  requiresAllowRule?: boolean
}

export class OperationCollector {
  readonly operations: Operation[] = []
  readonly executionContext: ExecutionContext
  private stepCount = 0
  private readonly realPaths = new Map<string, string>()
  private readonly foldByDirectory = new Map<string, CaseFolding>()
  /** The targets of earlier copies, moves and links. The value is the source path of a move. */
  private readonly replacedPaths = new Map<string, string | undefined>()

  constructor(executionContext: ExecutionContext) {
    this.executionContext = executionContext
  }

  consumeSteps(steps: number): void {
    if ((this.stepCount += steps) > MAX_ANALYSIS_STEPS) throw new AnalysisLimitError()
  }

  addOperation<P extends Operation>(operation: P): P {
    this.consumeSteps(1)
    this.operations.push(operation)
    return operation
  }

  addUnknown(text: string): void {
    this.operations.push({ kind: 'unknown', text: formatUnresolved(text), requiresAllowRule: true })
  }

  joinPath(directory: string, path: string): string {
    return this.executionContext.platform.join(directory, path)
  }

  /** The case folding of the directory of `path`. Only the prefix before `UNRESOLVED` is used. */
  getFold(path: string): CaseFolding {
    const unresolvedIndex = path.indexOf(UNRESOLVED)
    const directory =
      path.slice(0, path.lastIndexOf('/', unresolvedIndex < 0 ? undefined : unresolvedIndex) + 1) ||
      this.executionContext.workspace
    return (
      this.foldByDirectory.get(directory) ??
      (this.foldByDirectory
        .set(directory, getDirectoryFold(directory, this.executionContext))
        .get(directory) as CaseFolding)
    )
  }

  addPathOperations(
    kind: PathOperation['kind'],
    word: Word,
    scope: OperationScope,
    details: PathDetails = {},
  ): PathOperation[] {
    const { value, found } = word
    if (value === '' || value.length > MAX_PATH_LENGTH) return []
    const base: Omit<PathOperation, 'path' | 'fold'> = {
      kind,
      text: formatUnresolved(value.replace(/^\/(?=\w+:\/)/, '')),
      requiresAllowRule: false,
      isSpeculative: scope.isSpeculative,
      found,
      ...details,
    }
    const joinedPaths = new Set(scope.workingDirectories.map(directory => this.joinPath(directory, value)))
    return [...joinedPaths].flatMap(joinedPath => {
      if (DEVICE_PATH.test(joinedPath)) return []
      // A command line can lengthen its directory without bound, and each operation stores a copy.
      this.consumeSteps(joinedPath.length >> 7)
      if (joinedPath.includes(UNRESOLVED))
        return this.addPathOperation(
          { ...base, path: word.splits ? `${joinedPath}${UNRESOLVED}` : joinedPath, fold: this.getFold(joinedPath) },
          joinedPath,
        )
      const path = resolve(joinedPath)
      const unsettled = this.findReplacedAncestor(/[\\/]\.?$/.test(joinedPath) ? path : dirname(path)) !== undefined
      // Some tools drop `link/..` from a path, and the system follows the link first.
      const realPaths = new Set([
        this.resolveRealPath(path),
        ...(joinedPath.includes('..') ? [this.resolveRealPath(joinedPath)] : []),
      ])
      return [...realPaths].map(real =>
        this.addPathOperation(
          real.includes(UNRESOLVED)
            ? { ...base, path: real, fold: this.getFold(real) }
            : { ...base, path, real, unsettled, fold: this.getFold(real) },
          joinedPath,
        ),
      )
    })
  }

  /** Records that a command replaces these paths with content that may include symlinks. */
  markReplaced(paths: readonly ResolvedPath[]): void {
    for (const { path, from, isMove } of paths) this.replacedPaths.set(path, isMove ? from : undefined)
  }

  /** Assigns one `commandGroup` to the operations from index `start` on. */
  groupOperations(start: number): void {
    const commandGroup = {}
    for (const operation of this.operations.slice(start)) operation.commandGroup = commandGroup
  }

  /** `word` is a URL, or a host with a path. */
  addUrl(word: Word, scope: OperationScope, owner: CommandOperation | ToolOperation): UrlOperation {
    const [, scheme = 'https://', rest = ''] = /^([a-z][\w+.-]*:\/\/)?([^]*)$/i.exec(word.value) ?? []
    // Programs disagree on where the host ends in `a\@b`, and curl expands `{a,b}` by itself.
    const isUnambiguous = !/^[^/?#]*[\\\0{]/.test(rest) && (isResolvedWord(word) || !word.splits)
    // The URL parser normalizes the host only for special schemes such as `https`.
    const url = isUnambiguous
      ? URL.parse(`${/^http:/i.test(scheme) ? 'http' : 'https'}://${rest.replace(/^\/+/, '')}`)
      : null
    const text = formatUnresolved(word.value)
    return this.addOperation<UrlOperation>({
      kind: 'url',
      text,
      url: url ?? undefined,
      owner,
      requiresAllowRule: false,
      isSpeculative: scope.isSpeculative,
    })
  }

  /** Resolves symlinks, with a cache. A deeper `path` consumes more steps. */
  resolveRealPath(path: string): string {
    let real = this.realPaths.get(path)
    if (real === undefined) {
      this.consumeSteps(path.split(sep).length >> 2)
      this.realPaths.set(path, (real = this.executionContext.disk.real(path)))
    }
    return real
  }

  private addPathOperation(operation: PathOperation, joinedPath: string): PathOperation {
    const { contentLoss, real, tree: isRecursive, from, isMove, path } = operation
    if (!contentLoss) return this.addOperation(operation)
    const replacedAncestor = this.findReplacedAncestor(path)
    const source = replacedAncestor && this.replacedPaths.get(replacedAncestor)
    // Deleting a symlink keeps its target.
    const deletesLinkItself = contentLoss === 'deleted' && real && !/[\\/]\.{0,2}$/.test(joinedPath)
    const currentPath = source
      ? source + path.slice(replacedAncestor.length)
      : deletesLinkItself
        ? join(this.resolveRealPath(dirname(joinedPath)), basename(joinedPath))
        : real
    const destructiveEffect: DestructiveEffect = currentPath
      ? { contentLoss, path: currentPath, tree: isRecursive, from, isMove }
      : 'unknown'
    ;((operation.owner ?? operation).destructiveEffects ??= []).push(destructiveEffect)
    return this.addOperation(operation)
  }

  /** Returns `path` or its nearest ancestor that an earlier command replaced. */
  private findReplacedAncestor(path: string): string | undefined {
    for (let end = this.replacedPaths.size > 0 ? path.length : 0; end > 0; end = path.lastIndexOf(sep, end - 1))
      if (this.replacedPaths.has(path.slice(0, end))) return path.slice(0, end)
    return undefined
  }
}
