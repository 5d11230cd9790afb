/** An existing file or directory with restricted access. */
export interface RestrictedPath {
  /** Contains no symlinks. */
  path: string
  isDirectory: boolean
  /** Only writes are blocked. */
  isReadable: boolean
  /** The rule matches by location, so renaming an ancestor directory must be prevented. */
  isPinned: boolean
}

/** Guard-owned directories that replace the user's caches. */
export interface CacheRedirects {
  root: string
  /** Environment variables that each relocate a cache. */
  redirectVariables: string[]
  /** Caches that no variable can relocate. */
  bindMounts: { program: string; directory: string }[]
}

/** Platform-independent restrictions on a process, which each operating system's back end enforces. */
export interface ProcessRestrictions {
  /** Only the temp directory is writable. */
  isReadOnly: boolean
  /** The process has no network access. */
  isOffline?: boolean
  /** Environment variables, as `[name, value]` pairs. */
  variables?: string[][]
  /** Each `text` is written to a file whose path is passed in `variable`. */
  redactedConfigs?: { variable: string; text: string }[]
  caches?: CacheRedirects
  /** The workspace, then the home directory. These and their ancestors are never pinned. */
  anchorDirectories: string[]
  restrictedPaths: RestrictedPath[]
  /** Files whose content the process sees as `text`. */
  replacedFiles: { path: string; text: string }[]
}

/** Why confinement is unavailable. `locale/` has a message for each value that says what to install. */
export type UnavailableReason = 'system' | 'no-bubblewrap' | 'no-namespaces' | 'no-masks' | 'no-network'
