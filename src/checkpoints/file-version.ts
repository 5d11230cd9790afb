import * as v from 'valibot'

/**
 * One state of a path. What `id` holds depends on `kind`:
 *
 * - `content`: the git blob id. The store has a copy, or git's own object.
 * - `hardLink`: the inode, size and mtime of a file that was too large to copy.
 * - `gitObject`: the name of an immutable file in a repository's object directory.
 * - `symlink`: the target.
 * - `unsaved`: the cause, such as `regenerable` or `unreadable`.
 */
export const fileVersionSchema = v.object({
  kind: v.picklist(['content', 'hardLink', 'gitObject', 'symlink', 'directory', 'unsaved']),
  id: v.string(),
  mode: v.number(),
  size: v.number(),
})
export type FileVersion = v.InferOutput<typeof fileVersionSchema>

/** `path` is relative to the workspace, with `/` separators. A version is null if the path does not exist. */
export const fileChangeSchema = v.object({
  path: v.string(),
  before: v.nullable(fileVersionSchema),
  after: v.nullable(fileVersionSchema),
})
export type FileChange = v.InferOutput<typeof fileChangeSchema>

export const isSameVersion = (a: FileVersion | null, b: FileVersion | null): boolean =>
  a?.kind === b?.kind && a?.id === b?.id && a?.mode === b?.mode

export const lacksCopy = (version: FileVersion | null): boolean =>
  version?.kind === 'unsaved' || version?.kind === 'hardLink'

export const createUnsavedVersion = (cause: string): FileVersion => ({ kind: 'unsaved', id: cause, mode: 0, size: 0 })

/**
 * The git directory that contains `path`, or is `path`. It includes the repositories of its submodules. Only a
 * repository is saved outside the workspace, so there it can have any name.
 */
export const getGitDirectory = (path: string): string | undefined =>
  /^(?:.*?\.(?:git|bare)|\.\.(?:\/\.\.)*)(?=\/|$)/s.exec(path)?.[0]

/** The part of `path` below a repository's object directory. A branch can be named `objects/…` too. */
export const getObjectSubpath = (path: string): string | undefined =>
  /^(?!.*\/refs\/).*?\/objects\/(.+)$/s.exec(path.slice(getGitDirectory(path)?.length ?? Infinity))?.[1]

/** The name of the immutable git or LFS object at `path`, if it is one. */
export const getGitObjectName = (path: string): string | undefined =>
  /^(?:(?:[\da-f]{2}\/){1,2}[\da-f]{38,64}|pack\/pack-[\da-f]+\.(?:pack|idx|rev))$/.exec(
    getObjectSubpath(path) ?? '',
  )?.[0]
