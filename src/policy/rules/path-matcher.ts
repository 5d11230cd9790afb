import { basename, join, resolve } from 'node:path/posix'
import { foldCase, type CaseFolding } from '../../base/letter-case.ts'
import { containsPath } from '../../base/paths.ts'
import { ANY_SEQUENCE, matchesWildcard, intersectWildcards, type SequenceMatcher } from '../../base/wildcard.ts'
import { MAX_ANALYSIS_STEPS } from '../../calls/operation-collector.ts'
import type { Operation, PathOperation, ExecutionContext } from '../../calls/operations.ts'
import { fromNativePath } from '../../calls/platform.ts'
import { UNRESOLVED } from '../../calls/words.ts'
import { Glob, splitPathSegments } from './glob.ts'
import { getStrongestMatch, type MatchResult, type RuleMatcher, type MatchContext } from './matcher.ts'

/** A write in these directories can execute code or change rules. */
const PROTECTED_DIRECTORIES = ['.git', '.dsh']

/** Maximum number of files in a directory tree that are matched against a rule. With more, the result is `maybe`. */
export const MAX_DESCENDANT_FILES = 20_000

/** Symlinks in rules rarely change, and every path of every call is matched against every rule. */
const REAL_PATH_TTL_MS = 1000
const realPathCache = { until: 0, targets: new Map<string, string>() }

function getCachedRealPath(path: string, { disk }: ExecutionContext): string {
  const now = performance.now()
  if (now > realPathCache.until) Object.assign(realPathCache, { until: now + REAL_PATH_TTL_MS, targets: new Map() })
  return realPathCache.targets.get(path) ?? (realPathCache.targets.set(path, disk.real(path)).get(path) as string)
}

/** If `prefix` passes through a symlink, rewrites a `path` below its target to start with `prefix`. */
function rebaseOntoRulePrefix(path: string, prefix: string, { fold }: Glob, context: ExecutionContext): string {
  const real = getCachedRealPath(prefix, context)
  const isDescendant = real !== prefix && containsPath(fold(real), fold(path))
  return isDescendant ? join(prefix, ...splitPathSegments(path).slice(splitPathSegments(real).length)) : path
}

function matchResolvedPath(
  glob: Glob,
  operation: PathOperation,
  path: string,
  { executionContext: context, root }: MatchContext,
): MatchResult {
  const { workspace, homeDirectory } = context
  const bases =
    glob.anchor === 'home'
      ? [homeDirectory, getCachedRealPath(homeDirectory, context)]
      : [workspace, root ? fromNativePath(context.platform, root) : workspace, ...(context.formerWorkspaces ?? [])]
  const segmentLists = [...new Set(bases)].flatMap(base => {
    const rebasedPath =
      glob.anchor === 'anywhere' ? path : rebaseOntoRulePrefix(path, glob.getLiteralPrefix(base), glob, context)
    return (rebasedPath === path ? [path] : [path, rebasedPath]).map(each => glob.getSegmentsTo(each, base))
  })
  return getStrongestMatch(segmentLists, rawSegments => {
    // Outside the workspace, a bare name is not matched against the workspace's own ancestors.
    const segments = glob.anchor === 'anywhere' ? rawSegments.filter(name => name !== '..') : rawSegments
    // A recursive read of the whole workspace is ignored, or nearly every search would prompt.
    const affectsDescendants =
      operation.tree &&
      (operation.kind === 'write' || glob.anchor !== 'workspace' || segments.some(name => name !== '..'))
    if (segments[0] === '..') return affectsDescendants && segments.every(name => name === '..') ? 'maybe' : 'no'
    if (glob.matchesSegments(segments)) return 'yes'
    if (glob.matchesContentsOnly && segments.length > 0 && glob.matchesSegments([...segments, 'x']))
      return operation.isGuessed ? 'maybe' : 'yes'
    const matchesAncestorSegment = (segmentPattern: SequenceMatcher | undefined, name: string) =>
      segmentPattern === ANY_SEQUENCE ? operation.kind === 'write' : !!segmentPattern?.(glob.fold(name))
    const isAncestorOfMatch =
      glob.anchor !== 'anywhere' &&
      segments.every((name, index) => matchesAncestorSegment(glob.segmentPatterns[index], name))
    return affectsDescendants && isAncestorOfMatch && segments.length < glob.segments.length ? 'maybe' : 'no'
  })
}

interface DescendantListing {
  relativePaths: string[]
  isComplete: boolean
}

const listingCache = new WeakMap<PathOperation, DescendantListing>()
const remainingFileBudget = new WeakMap<readonly Operation[], number>()

/** A call's operations share one file budget, or a line that repeats a large directory would take minutes. */
function listDescendants(
  operation: PathOperation,
  directory: string,
  { operations, executionContext: context }: MatchContext,
) {
  const cached = listingCache.get(operation)
  if (cached) return cached
  const remainingCount = remainingFileBudget.get(operations) ?? MAX_ANALYSIS_STEPS
  const limit = Math.min(MAX_DESCENDANT_FILES, remainingCount)
  const relativePaths = Iterator.from(context.disk.walkDirectory(operation.from ?? directory))
    .take(limit)
    .toArray()
  const listing: DescendantListing = { relativePaths, isComplete: relativePaths.length < limit }
  remainingFileBudget.set(operations, remainingCount - relativePaths.length)
  listingCache.set(operation, listing)
  return listing
}

/** Matches the current descendants of `directory` against `glob`. For a copy, they are listed from `operation.from`. */
function matchDescendants(
  glob: Glob,
  operation: PathOperation,
  directory: string,
  call: MatchContext,
  isEligible: (file: PathOperation) => boolean,
): MatchResult {
  const { relativePaths, isComplete } = listDescendants(operation, directory, call)
  const [lastPattern = ANY_SEQUENCE] = glob.segmentPatterns.slice(-2)
  const isMatch = (relativePath: string) => {
    if (lastPattern !== ANY_SEQUENCE && !lastPattern(glob.fold(relativePath.slice(relativePath.lastIndexOf('/') + 1))))
      return false
    const path = join(directory, relativePath)
    const file = { ...operation, path, real: path, tree: false }
    return matchResolvedPath(glob, file, path, call) === 'yes' && isEligible(file)
  }
  return relativePaths.some(isMatch) ? 'yes' : isComplete ? 'no' : 'maybe'
}

/** Whether a search by name, such as `find -name`, targets files that match `glob`. */
function matchSearchPattern(
  glob: Glob,
  operation: PathOperation,
  directory: string,
  call: MatchContext,
  isExcepted: (operation: Operation) => boolean,
): MatchResult {
  const searchPattern = glob.fold(splitPathSegments(operation.path).at(-1) ?? UNRESOLVED)
  const literalName = searchPattern.replaceAll(UNRESOLVED, '')
  if (literalName === '') return 'no'
  const namedOperation = { ...operation, path: join(directory, literalName), real: join(directory, literalName) }
  if (glob.anchor === 'anywhere' && glob.matchesSegments([literalName]))
    return isExcepted(namedOperation) ? 'no' : 'yes'
  // `*.json` does not target `.credentials.json`, unless that file exists.
  const literals = searchPattern.split(UNRESOLVED)
  const isSearchMatch = (file: PathOperation) =>
    matchesWildcard(glob.fold(basename(file.path)), literals) && !isExcepted(file)
  const canMatch = matchesWildcard(glob.fold(glob.segments.at(-1) ?? '').replaceAll('*', ''), literals)
  return canMatch ? matchDescendants(glob, operation, directory, call, isSearchMatch) : 'no'
}

function matchUnresolvedPath(
  glob: Glob,
  operation: PathOperation,
  call: MatchContext,
  isExcepted: (operation: Operation) => boolean,
): MatchResult {
  const { path } = operation
  const directory = path.slice(0, path.lastIndexOf('/', path.indexOf(UNRESOLVED)) + 1)
  const remainingSegments = splitPathSegments(path.slice(directory.length))
  const lastSegment = remainingSegments.at(-1) ?? UNRESOLVED
  const directoryMatch =
    directory === '' ? 'no' : matchResolvedPath(glob, { ...operation, tree: false }, resolve(directory), call)
  if (directoryMatch === 'yes') return 'yes'
  const searchRoot = resolve(call.executionContext.workspace, directory)
  const isNamed =
    !operation.found &&
    glob.anchor === 'anywhere' &&
    !lastSegment.includes(UNRESOLVED) &&
    glob.matchesSegments([lastSegment])
  const nameMatch = operation.found
    ? matchSearchPattern(glob, operation, searchRoot, call, isExcepted)
    : isNamed
      ? 'yes'
      : 'no'
  if (nameMatch !== 'no') return nameMatch
  // Other files that a program discovers at run time are considered only if it modifies them.
  if (operation.found && (operation.kind === 'read' || operation.isGuessed))
    return directory === '' || lastSegment !== UNRESOLVED
      ? 'no'
      : matchResolvedPath(glob, { ...operation, tree: operation.kind === 'read' }, searchRoot, call)
  const name = glob.segments.at(-1) ?? '**'
  const isFileNameGlob = !operation.tree && glob.anchor === 'anywhere' && name.includes('.') && !/[?[\\]/.test(name)
  return isFileNameGlob &&
    !remainingSegments.some(
      each => each !== UNRESOLVED && intersectWildcards(glob.fold(name).split('*'), glob.fold(each).split(UNRESOLVED)),
    ) &&
    lastSegment !== UNRESOLVED
    ? 'no'
    : 'maybe'
}

function matchesPathStrictly(
  glob: Glob,
  operation: PathOperation,
  { executionContext: context }: MatchContext,
): boolean {
  const { workspace, homeDirectory, persistent, disk } = context
  const isRelative = glob.anchor === 'workspace' || glob.anchor === 'anywhere'
  if (operation.real === undefined || operation.unsettled || (isRelative && (persistent || glob.parentLevels > 0)))
    return false
  const base = glob.anchor === 'home' ? homeDirectory : workspace
  // Resolve only a top-level symlink such as `/tmp`. An agent could have created any deeper one.
  const prefix = glob.anchor === 'root' ? glob.buildLiteralPrefix(base, 1) : base
  const segmentLists = [operation.path, operation.real].map(path =>
    glob.getSegmentsTo(rebaseOntoRulePrefix(path, prefix, glob, context), base),
  )
  const isProtected = (name: string) =>
    PROTECTED_DIRECTORIES.includes(foldCase(name)) && !glob.segments.map(glob.fold).includes(name)
  return segmentLists.every(segments =>
    operation.kind === 'read'
      ? segments[0] !== '..' &&
        (glob.matchesSegments(segments) ||
          (glob.matchesContentsOnly && glob.matchesSegments([...segments, 'x']) && disk.isDirectory(operation.path)))
      : segments[0] !== '..' && glob.matchesSegments(segments) && !segments.some(isProtected),
  )
}

export function createPathMatcher(kind: PathOperation['kind'], text: string): RuleMatcher {
  const globCache = new Map<CaseFolding, Map<string | undefined, Glob>>()
  /** On Windows, an absolute glob without a drive letter is resolved on `volume`. */
  const getGlob = ({ fold }: PathOperation, volume: string | undefined): Glob => {
    const globsByVolume = globCache.get(fold) ?? new Map<string | undefined, Glob>()
    const getQualifiedPattern = () =>
      volume ? text.replace(/^\/\//, '/UNC:/').replace(/^(?=\/(?!\w+:|\*\*))/, volume) : text
    const glob = globsByVolume.get(volume) ?? new Glob(getQualifiedPattern(), fold)
    globCache.set(fold, globsByVolume.set(volume, glob))
    return glob
  }
  return {
    kinds: [kind],
    matchBroadly(operation, call, isExcepted) {
      if (operation.kind !== kind) return 'no'
      const { getVolume } = call.executionContext.platform
      const glob = getGlob(operation, getVolume(call.executionContext.workspace) && '/?:')
      if (operation.real === undefined) return matchUnresolvedPath(glob, operation, call, isExcepted)
      const directMatch = getStrongestMatch(new Set([operation.path, operation.real]), path =>
        matchResolvedPath(glob, operation, path, call),
      )
      if (kind === 'read' || !operation.tree || directMatch === 'yes' || (directMatch === 'no' && glob.isAnchored))
        return directMatch
      const descendantMatch = matchDescendants(glob, operation, operation.real, call, file => !isExcepted(file))
      return descendantMatch === 'no' ? directMatch : descendantMatch
    },
    matchesStrictly: (operation, call) =>
      operation.kind === kind &&
      matchesPathStrictly(
        getGlob(operation, call.executionContext.platform.getVolume(call.executionContext.workspace)),
        operation,
        call,
      ),
  }
}

/** A relative glob in `allow` never matches outside the workspace. */
export const escapesWorkspace = (text: string): boolean => {
  const { anchor, parentLevels } = new Glob(text)
  return anchor === 'workspace' && parentLevels > 0
}
