import { join, relative, resolve } from 'node:path/posix'
import { preserveCase, type CaseFolding } from '../../base/letter-case.ts'
import {
  ANY_SEQUENCE,
  matchesSequence,
  compileNameGlob,
  hasWildcard,
  unescapeGlob,
  type SequenceMatcher,
} from '../../base/wildcard.ts'
import type { ExecutionContext } from '../../calls/operations.ts'

export const splitPathSegments = (path: string): string[] => path.split('/').filter(Boolean)

/** Single-entry cache: consecutive rules request the same path, and `relative` is slow. */
let lastSegment = { directory: '', path: '', segments: [] as readonly string[] }

/** Returns the segments of `path` relative to `directory`. They start with `..` if `path` is outside it. */
function getRelativeSegments(directory: string, path: string): readonly string[] {
  if (path.startsWith(`${directory}/`)) return splitPathSegments(path.slice(directory.length))
  if (directory !== lastSegment.directory || path !== lastSegment.path)
    lastSegment = { directory, path, segments: splitPathSegments(relative(directory, path)) }
  return lastSegment.segments
}

const matchesAnyName = (): boolean => true

/** A glob with `.gitignore` semantics. */
export class Glob {
  readonly anchor: 'root' | 'home' | 'workspace' | 'anywhere'
  /** The number of leading `..` segments. */
  readonly parentLevels: number
  readonly segments: string[]
  /** Matches a path and all of its descendants. */
  readonly segmentPatterns: SequenceMatcher[]
  /** The glob ends in `**`, so it matches a directory's contents but not the directory. */
  readonly matchesContentsOnly: boolean

  readonly fold: CaseFolding
  private readonly literalPrefixCache = new Map<string, string>()

  constructor(text: string, fold = preserveCase) {
    this.fold = fold
    const rawSegments = text.split('/').filter(name => name !== '' && name !== '.')
    const isBareName = !text.replace(/\/+$/, '').includes('/') && text !== '.' && text !== '..'
    this.anchor = /^~(?:\/|$)/.test(text)
      ? 'home'
      : /^(?:\/|[a-z]:\/)/i.test(text)
        ? 'root'
        : isBareName || text.startsWith('**/')
          ? 'anywhere'
          : 'workspace'
    const segments: string[] = []
    for (const name of rawSegments.slice(this.anchor === 'home' ? 1 : 0))
      if (name === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop()
      else segments.push(name)
    this.parentLevels = segments.lastIndexOf('..') + 1
    this.segments = segments.slice(this.parentLevels)
    this.matchesContentsOnly = this.segments.at(-1) === '**'
    const segmentPatterns = this.segments.map((name): SequenceMatcher =>
      name === '**' ? ANY_SEQUENCE : compileNameGlob(fold(name)),
    )
    this.segmentPatterns = [
      ...(this.anchor === 'anywhere' ? ([ANY_SEQUENCE] as const) : []),
      ...segmentPatterns,
      ...(this.matchesContentsOnly ? [matchesAnyName] : []),
      ANY_SEQUENCE,
    ]
  }

  /** Whether the segments determine which directories can contain a match. */
  get isAnchored(): boolean {
    return this.anchor !== 'anywhere' && !this.segments.slice(0, -1).includes('**')
  }

  /** `segments` without a trailing `**`. */
  private get baseSegments(): string[] {
    return this.matchesContentsOnly ? this.segments.slice(0, -1) : this.segments
  }

  /** Tests the base name of a match. Defined only for a glob that can match at any depth. */
  get basenamePredicate(): ((name: string) => boolean) | undefined {
    const { fold } = this
    const lastSegment = this.baseSegments.at(-1)
    const matchesName = lastSegment !== undefined && !this.isAnchored ? compileNameGlob(fold(lastSegment)) : undefined
    return matchesName && (name => matchesName(fold(name)))
  }

  /** Expands a glob that has no `basenamePredicate` on disk. A relative glob starts at `base`. */
  expandPaths(base: string, { homeDirectory, disk }: ExecutionContext): string[] {
    const { fold } = this
    let paths = [
      this.anchor === 'root'
        ? '/'
        : resolve(this.anchor === 'home' ? homeDirectory : base, '../'.repeat(this.parentLevels)),
    ]
    for (const name of this.baseSegments) {
      const matchesName = hasWildcard(name) && compileNameGlob(fold(name))
      paths = paths.flatMap(path =>
        (matchesName ? disk.listNames(path).filter(each => matchesName(fold(each))) : [unescapeGlob(name)]).map(each =>
          join(path, each),
        ),
      )
    }
    return paths
  }

  private resolveBaseDirectory(base: string): string {
    return this.anchor === 'root' ? '/' : this.parentLevels > 0 ? resolve(base, '../'.repeat(this.parentLevels)) : base
  }

  /** Cached, since it runs for every path of every call. */
  getLiteralPrefix(base: string): string {
    return (
      this.literalPrefixCache.get(base) ??
      (this.literalPrefixCache.set(base, this.buildLiteralPrefix(base)).get(base) as string)
    )
  }

  /** Returns the path formed by the segments before the first wildcard, using at most `maxSegments`. */
  buildLiteralPrefix(base: string, maxSegments = Infinity): string {
    const wildcardIndex = this.segments.findIndex(hasWildcard)
    return join(
      this.resolveBaseDirectory(base),
      ...this.segments.slice(0, Math.min(maxSegments, wildcardIndex < 0 ? Infinity : wildcardIndex)).map(unescapeGlob),
    )
  }

  getSegmentsTo(path: string, base: string): readonly string[] {
    return this.anchor === 'root'
      ? splitPathSegments(path)
      : getRelativeSegments(this.fold(this.resolveBaseDirectory(base)), this.fold(path))
  }

  matchesSegments(segments: readonly string[]): boolean {
    return matchesSequence(segments.map(this.fold), this.segmentPatterns)
  }
}
