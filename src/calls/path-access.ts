// Types that both the operations and the program table use. This module imports neither, to avoid a cycle.

export interface PathAccess {
  /** All descendants are read or modified too. */
  tree?: boolean
  /** The source of a copy, or with `isMove` of a move. */
  from?: string
  isMove?: boolean
  /** What happens to the existing content. Absent for an in-place edit. */
  contentLoss?: 'deleted' | 'replaced'
  /** Only the name and size are revealed, not the content. */
  isMetadataOnly?: boolean
  /** An argument of an unknown program, which may not be a path. */
  isGuessed?: boolean
  /** The access may not occur, so a matching rule only asks. */
  isSpeculative?: boolean
}

export interface ResolvedPath extends PathAccess {
  /** Absolute, unless it begins with `UNRESOLVED`. */
  path: string
  /** Absent if `path` contains `UNRESOLVED`. */
  real?: string
}

export type GitDiscardKind = 'unstaged' | 'uncommitted' | 'untracked' | 'ignored' | 'others'
