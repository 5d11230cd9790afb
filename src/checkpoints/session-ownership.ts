import { isSameVersion, type FileChange, type FileVersion } from './file-version.ts'

/** Which versions of which files one session has written. */
export class SessionOwnership {
  private readonly files = new Map<string, { version: FileVersion; isCreated: boolean }>()

  /** Call this with the changes of each of the session's calls, in order. */
  recordChanges(changes: readonly FileChange[]): void {
    // A file that the user made stays theirs when the session moves it.
    const movedIds = new Set(
      changes.flatMap(({ path, before, after }) =>
        before?.size && !after && !this.hasCreated(path, before) ? before.id : [],
      ),
    )
    for (const { path, before, after } of changes) {
      const isCreated = !movedIds.has(after?.id ?? '') && (!before || this.hasCreated(path, before))
      if (after) this.files.set(path, { version: after, isCreated })
      else this.files.delete(path)
    }
  }

  /** Whether the session created the file at `path`, and nobody else has contributed to its `version`. */
  hasCreated(path: string, version: FileVersion | undefined): boolean {
    return this.hasWritten(path, version) && !!this.files.get(path)?.isCreated
  }

  hasWritten(path: string, version: FileVersion | undefined): boolean {
    return !!version && isSameVersion(this.files.get(path)?.version ?? null, version)
  }
}
