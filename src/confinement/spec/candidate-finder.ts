// Finds existing paths that a file rule may match. The policy evaluator decides whether it does.
import { dirname } from 'node:path'
import type { ExecutionContext } from '../../calls/operations.ts'
import { FileIndex } from '../backend/file-index.ts'
import { Glob } from '../../policy/rules/glob.ts'
import type { RuleList } from '../../policy/rules/rule-list.ts'
import type { RuleSet } from '../../policy/rules/rule-sets.ts'
import { isFileRule, parseCallRule } from '../../policy/rules/call-rule.ts'

/** Users typically keep other projects within this depth of their home directory. */
const HOME_INDEX_DEPTH = 3

/** These contain no regular files, or are specific to the process. */
export const VIRTUAL_FILESYSTEM_PATH = /^\/(?:proc|dev|sys)(?:\/|$)/

interface PartitionedGlobs {
  anchored: Glob[]
  /** Tests base names against the unanchored globs. */
  matchesBasename?: (name: string) => boolean
}

function partitionGlobs(texts: readonly string[]): PartitionedGlobs {
  const globs = texts.flatMap(text => {
    const rule = isFileRule(text) ? parseCallRule(text) : undefined
    return rule && 'glob' in rule && !VIRTUAL_FILESYSTEM_PATH.test(rule.glob) ? new Glob(rule.glob) : []
  })
  const predicates = globs.flatMap(glob => glob.basenamePredicate ?? [])
  return {
    anchored: globs.filter(glob => !glob.basenamePredicate),
    matchesBasename: predicates[0] && (name => predicates.some(predicate => predicate(name))),
  }
}

const globCache = new WeakMap<RuleList, Record<'rules' | 'exceptions', PartitionedGlobs>>()

export interface CandidatePath {
  path: string
  /** The rule matches by location, not only by base name. */
  isAnchored: boolean
  /** For a directory that represents all of its files: one of those files. */
  sampleFile?: string
}

/** Among items with the same `path`, keeps one that satisfies `isPreferred`, if any. */
export function deduplicateByPath<T extends { path: string }>(
  items: readonly T[],
  isPreferred: (each: T) => boolean,
): T[] {
  const sorted = items.toSorted((a, b) => Number(isPreferred(a)) - Number(isPreferred(b)))
  return [...new Map(sorted.map(each => [each.path, each])).values()]
}

/** Maintains a `FileIndex` for each directory in which agents work. */
export class CandidateFinder {
  private readonly indexes = new Map<string, { index: FileIndex; usedAt: number }>()
  private readonly shouldWatch: boolean

  constructor(shouldWatch: boolean) {
    this.shouldWatch = shouldWatch
  }

  /** Returns false if an index has reached `MAX_INDEXED_DIRECTORIES`. */
  async updateIndexes(ruleSets: readonly RuleSet[], executionContext: ExecutionContext): Promise<boolean> {
    const indexes = ruleSets.some(({ list }) => this.getGlobs(list).rules.matchesBasename)
      ? this.getIndexes(executionContext)
      : []
    await Promise.all(indexes.map(index => index.update()))
    return indexes.every(index => index.isComplete)
  }

  /** Returns the paths that the rules or the exceptions of `ruleSets` may match, depending on `category`. */
  findCandidates(
    ruleSets: readonly Pick<RuleSet, 'list' | 'root'>[],
    category: 'rules' | 'exceptions',
    executionContext: ExecutionContext,
  ): CandidatePath[] {
    return ruleSets.flatMap(({ list, root }) => {
      const { anchored, matchesBasename } = this.getGlobs(list)[category]
      const bases = [
        ...new Set([
          executionContext.workspace,
          root ?? executionContext.workspace,
          ...(executionContext.formerWorkspaces ?? []),
        ]),
      ]
      const anchoredPaths = anchored
        .flatMap(glob => bases.flatMap(base => glob.expandPaths(base, executionContext)))
        .filter(executionContext.disk.stat)
      const indexedPaths = matchesBasename
        ? this.getIndexes(executionContext).flatMap(index => index.find(matchesBasename))
        : []
      return [
        ...anchoredPaths.map(path => ({ path, isAnchored: true })),
        ...indexedPaths.map(path => ({ path, isAnchored: false })),
      ]
    })
  }

  /** Closes the indexes last used before `cutoffTime`. */
  releaseIndexes(cutoffTime = Infinity): void {
    for (const [key, { index, usedAt }] of this.indexes)
      if (usedAt < cutoffTime && this.indexes.delete(key)) index.close()
  }

  private getGlobs(list: RuleList) {
    const globs = globCache.get(list) ?? {
      rules: partitionGlobs(list.expandedRules.map(expandedRule => expandedRule.text)),
      exceptions: partitionGlobs([...new Set(list.expandedRules.flatMap(expandedRule => expandedRule.except))]),
    }
    globCache.set(list, globs)
    return globs
  }

  private getIndexes({ workspace, formerWorkspaces = [], homeDirectory, dshHome }: ExecutionContext): FileIndex[] {
    const roots: [string, number][] = [workspace, ...formerWorkspaces].map(directory => [directory, Infinity])
    roots.push([homeDirectory, HOME_INDEX_DEPTH], [dshHome, 0])
    for (let ancestor = dirname(workspace); ancestor !== dirname(ancestor); ancestor = dirname(ancestor))
      roots.push([ancestor, 0])
    return roots.map(([directory, depth]) => {
      const key = `${depth} ${directory}`
      const index = this.indexes.get(key)?.index ?? new FileIndex(directory, depth, this.shouldWatch)
      this.indexes.set(key, { index, usedAt: Date.now() })
      return index
    })
  }
}
