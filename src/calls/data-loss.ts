import type { BigIntStats } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path/posix'
import { isBuildOutputName, isRegenerableDirectory } from '../base/generated-directories.ts'
import { containsPath } from '../base/paths.ts'
import { listDiscardedPaths, findRepositoryRoot, listTrackedFiles } from './git-state.ts'
import type {
  CallAnalysis,
  DestructiveEffect,
  DestructiveFileEffect,
  Operation,
  ExecutionContext,
} from './operations.ts'
import { isInPrivateTemp } from './external-effects.ts'

/** The limit per call. Beyond it, the report is marked `unsure`. */
export const MAX_INSPECTED_FILES = 5000
/** With more paths than this in one repository, the whole repository is queried. */
const MAX_PATHSPECS = 100

/** Content that a call would destroy irrecoverably. */
export interface DataLoss {
  /** `discarded`: a tracked file's uncommitted changes. The other values apply to untracked files. */
  how: 'discarded' | DestructiveFileEffect['contentLoss']
  path: string
}

export interface DataLossReport {
  found: DataLoss[]
  /** `found` may be incomplete. */
  unsure: boolean
}

/** A file that would be deleted or overwritten. Its git status determines whether that loses data. */
interface LossCandidate extends DataLoss {
  stat: BigIntStats
  /** The path that the call names. `root` is the repository that contains it. */
  requestedPath: string
  root: string | undefined
  losses: DataLossReport
}

/** A call's private temp directory holds no user data, and a move into it amounts to a deletion. */
function excludePrivateTemp(effect: DestructiveEffect, call: CallAnalysis): DestructiveEffect[] {
  if (effect === 'unknown' || !('path' in effect) || !isInPrivateTemp(effect.path, call)) return [effect]
  const { isMove, from } = effect
  return !isMove || isInPrivateTemp(from, call)
    ? []
    : [from ? { contentLoss: 'deleted', path: from, tree: true } : 'unknown']
}

/** Inspects all destructive effects of one call together, so that each repository is queried once. */
class DataLossAnalyser {
  readonly byOperation = new Map<Operation, DataLossReport>()
  private readonly executionContext: ExecutionContext
  private readonly candidates: LossCandidate[] = []
  private readonly roots = new Map<string, string | undefined>()
  private readonly ignoredDirectories = new Map<string, boolean>()
  private inspectedFileCount = 0

  constructor(call: CallAnalysis) {
    const { operations, executionContext } = call
    this.executionContext = executionContext
    for (const operation of operations) {
      const losses: DataLossReport = { found: [], unsure: false }
      for (const effect of operation.destructiveEffects ?? [])
        for (const each of excludePrivateTemp(effect, call)) this.inspectEffect(each, losses)
      if (operation.destructiveEffects) this.byOperation.set(operation, losses)
    }
    for (const [root, candidates] of Map.groupBy(this.candidates, each => each.root))
      this.resolveCandidates(root, candidates)
  }

  private inspectEffect(effect: DestructiveEffect, losses: DataLossReport): void {
    const { disk, git, platform } = this.executionContext
    // The registry and remote shares cannot be inspected.
    const volume = effect !== 'unknown' && platform.getVolume('path' in effect ? effect.path : effect.workingDirectory)
    if (effect === 'unknown' || (volume && !disk.isDirectory(volume))) losses.unsure = true
    else if ('path' in effect) this.collectCandidates(effect, this.getRepositoryRoot(dirname(effect.path)), losses)
    else {
      const directory = disk.real(effect.workingDirectory)
      const root = this.getRepositoryRoot(directory)
      const isChange = effect.discards === 'unstaged' || effect.discards === 'uncommitted'
      try {
        // Outside a repository the command can only fail. Each git query consumes a tenth of the file budget.
        if (
          root === undefined ||
          !disk.isDirectory(directory) ||
          !this.consumeFileBudget(MAX_INSPECTED_FILES / 10, losses)
        )
          return
        for (const path of new Set(listDiscardedPaths(git, { ...effect, workingDirectory: directory }, root))) {
          if (!isChange) this.collectCandidates({ contentLoss: 'deleted', path, tree: true }, undefined, losses)
          // Restoring a deleted file loses nothing.
          else if (disk.stat(path)) losses.found.push({ how: 'discarded', path })
        }
      } catch {
        losses.unsure = true
      }
    }
  }

  private collectCandidates(
    { contentLoss, path: requestedPath, tree, from }: DestructiveFileEffect,
    root: string | undefined,
    losses: DataLossReport,
  ): void {
    const { disk, fileHistory } = this.executionContext
    const isDirectory = disk.stat(requestedPath)?.isDirectory()
    if ((isDirectory && !tree) || this.isInGeneratedDirectory(requestedPath, losses)) return
    const paths = !isDirectory
      ? [requestedPath]
      : from
        ? Iterator.from(disk.walkDirectory(from)).map(relativePath => join(requestedPath, relativePath))
        : this.walkDirectory(requestedPath, losses)
    for (const path of paths) {
      const stat = disk.stat(path)
      if (stat && !this.consumeFileBudget(1, losses)) return
      if (
        !stat?.isFile() ||
        stat.size === 0n ||
        (fileHistory?.hasCreated(path, stat) && fileHistory.isLastModifier(path, stat))
      )
        continue
      this.candidates.push({ how: contentLoss, path, stat, requestedPath, root, losses })
    }
  }

  private *walkDirectory(directory: string, losses: DataLossReport): Generator<string> {
    const { disk } = this.executionContext
    for (const path of disk.listNames(directory).map(name => join(directory, name))) {
      yield path
      if (disk.stat(path)?.isDirectory() && !this.isGeneratedDirectory(path, losses))
        yield* this.walkDirectory(path, losses)
    }
  }

  private isInGeneratedDirectory(path: string, losses: DataLossReport): boolean {
    const { hasCheckpoint, workspace } = this.executionContext
    if (!hasCheckpoint || path === workspace || !containsPath(workspace, path)) return false
    return this.isGeneratedDirectory(path, losses) || this.isInGeneratedDirectory(dirname(path), losses)
  }

  /** Dependencies and ignored build output are no loss, given a checkpoint with any file that a user keeps there. */
  private isGeneratedDirectory(path: string, losses: DataLossReport): boolean {
    const { disk, git, hasCheckpoint, workspace } = this.executionContext
    if (!hasCheckpoint || !containsPath(workspace, path) || !disk.stat(path)?.isDirectory()) return false
    const hasEntry = (directory: string) => (name: string) => !!disk.stat(join(directory, name))
    if (isRegenerableDirectory(basename(path), hasEntry(path), hasEntry(dirname(path)))) return true
    const root = isBuildOutputName(basename(path)) ? this.getRepositoryRoot(dirname(path)) : undefined
    if (root === undefined) return false
    try {
      // Git lists a directory as a whole only if everything in it is ignored.
      const query = {
        discards: 'ignored' as const,
        workingDirectory: root,
        pathspecs: [`:(literal)${relative(root, path)}`],
      }
      if (!this.ignoredDirectories.has(path) && this.consumeFileBudget(MAX_INSPECTED_FILES / 100, losses))
        this.ignoredDirectories.set(
          path,
          listDiscardedPaths(git, query, root).some(ignored => containsPath(ignored, path)),
        )
      return !!this.ignoredDirectories.get(path)
    } catch {
      return (losses.unsure = true)
    }
  }

  private resolveCandidates(root: string | undefined, candidates: readonly LossCandidate[]): void {
    const { fileHistory, git } = this.executionContext
    let tracked = new Map<string, boolean>()
    try {
      const pathspecs = root && [...new Set(candidates.map(each => `:(literal)${relative(root, each.requestedPath)}`))]
      if (pathspecs) tracked = listTrackedFiles(git, root, pathspecs.length > MAX_PATHSPECS ? [] : pathspecs)
    } catch {
      for (const { losses } of candidates) losses.unsure = true
      return
    }
    for (const { how, path, stat, losses } of candidates) {
      const isChanged = tracked.get(path)
      if (isChanged === undefined && !fileHistory?.hasCreated(path, stat)) losses.found.push({ how, path })
      // Overwriting a file that the session modified last counts as an ordinary edit.
      if (isChanged && (how === 'deleted' || !fileHistory?.isLastModifier(path, stat)))
        losses.found.push({ how: 'discarded', path })
    }
  }

  private consumeFileBudget(fileCount: number, losses: DataLossReport): boolean {
    this.inspectedFileCount += fileCount
    losses.unsure ||= this.inspectedFileCount > MAX_INSPECTED_FILES
    return this.inspectedFileCount <= MAX_INSPECTED_FILES
  }

  private getRepositoryRoot(directory: string): string | undefined {
    if (!this.roots.has(directory)) this.roots.set(directory, findRepositoryRoot(directory, this.executionContext.disk))
    return this.roots.get(directory)
  }
}

const analysers = new WeakMap<readonly Operation[], DataLossAnalyser>()

/** Reads git's results only if `call` would delete or overwrite an existing file. The result is cached per call. */
export function getDataLosses(operation: Operation, call: CallAnalysis): DataLossReport | undefined {
  if (!operation.destructiveEffects) return undefined
  const analyser = analysers.get(call.operations) ?? new DataLossAnalyser(call)
  analysers.set(call.operations, analyser)
  return analyser.byOperation.get(operation)
}

/** Whether `operation` is a command that writes only below the checkpointed workspace, and loses no work there. */
export function isUndoableEdit(operation: Operation, call: CallAnalysis): boolean {
  const { hasCheckpoint, workspace } = call.executionContext
  const effects = (hasCheckpoint && operation.kind === 'command' && operation.effects) || []
  const isBelowWorkspace = (path = workspace) => path !== workspace && containsPath(workspace, path)
  if (
    effects.length === 0 ||
    !effects.every(each => each.kind === 'write' && !each.unsettled && isBelowWorkspace(each.real))
  )
    return false
  return [operation, ...effects].every(each => {
    const { found = [], unsure } = getDataLosses(each, call) ?? {}
    return found.length === 0 && !unsure
  })
}
