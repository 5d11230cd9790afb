import { resolve } from 'node:path'
import { memoize } from '../base/memoize.ts'
import { forEachInSlices } from '../base/time-slice.ts'
import { CurrentVersions } from './current-versions.ts'
import { getGitDirectory, getObjectSubpath, isSameVersion, type FileChange, type FileVersion } from './file-version.ts'
import type { RecordedChange } from './history.ts'
import type { ObjectStore } from './object-store.ts'

/**
 * `changed`: somebody else has changed it since. `repository`: it belongs to a repository whose branches or index they
 * have changed. `unsaved`: one of its versions is not in the store.
 */
export type SkipCause = 'changed' | 'repository' | 'unsaved' | 'background' | 'overlap'

export interface UndoPlan {
  /** Each goes from the current version to the one to restore. */
  steps: FileChange[]
  /** A path can have a step too, which then goes back only to somebody else's version. */
  skipped: { path: string; cause: SkipCause }[]
}

/** The files that make up a repository's state, and so must be restored to the same point in time. */
const REPOSITORY_STATE = /\/(?:HEAD|index|packed-refs|refs\/(?:heads\/.+|stash)|reftable\/.+)$/

const getLinkedInode = (version: FileVersion | null): string | undefined =>
  version?.kind === 'hardLink' ? version.id.split('-')[0] : undefined

/** A killed restore can leave a type change half done, or a directory still writable for its owner. */
function isIntermediateVersion(current: FileVersion | null, first: FileVersion | null, last: FileVersion | null) {
  if (!current) return !!first && !!last && (first.kind === 'directory') !== (last.kind === 'directory')
  return [first, last].some(
    version =>
      version?.kind === 'directory' &&
      !(version.mode & 0o200) &&
      isSameVersion(current, { ...version, mode: version.mode | 0o200 }),
  )
}

/** Works out how to revert recorded changes without touching anybody else's. */
class UndoPlanner {
  readonly plan: UndoPlan = { steps: [], skipped: [] }
  private readonly store: ObjectStore
  private readonly workspace: string
  private readonly isForced: boolean
  private readonly current: CurrentVersions
  /** The inodes of the linked files that were written in place, and so have no saved version. */
  private readonly overwrittenInodes = new Set<string | undefined>()
  private readonly listIndexEntries = memoize((path: string) => this.store.gitPool.listIndexEntries(path))

  constructor(store: ObjectStore, workspace: string, isForced: boolean) {
    this.store = store
    this.workspace = workspace
    this.isForced = isForced
    this.current = new CurrentVersions(store, workspace)
  }

  /** Reverts the `changes` of one path, from the latest back. With `minTime`, earlier ones stay. */
  async planPath(path: string, changes: readonly RecordedChange[], minTime = 0): Promise<void> {
    const current = await this.current.getVersion(path, changes)
    const original = changes[0]?.before ?? null
    const target = this.isForced ? original : await this.findTarget(path, changes, minTime)
    const isRestorable =
      ![current, changes.at(-1)?.after, target].some(version => version?.kind === 'unsaved') &&
      (target?.kind !== 'hardLink' || this.store.isLinkIntact(target))
    const isComplete = await this.isEquivalent(path, target, original)
    if (!isRestorable) {
      if (target?.kind === 'hardLink') this.overwrittenInodes.add(getLinkedInode(target))
      if (current || original) this.plan.skipped.push({ path, cause: 'unsaved' })
      return
    }
    if (!isSameVersion(current, target)) this.plan.steps.push({ path, before: current, after: target })
    const uncertainty = changes.findLast(change => change.uncertainty && change.after)?.uncertainty
    if (!isComplete) this.plan.skipped.push({ path, cause: minTime > 0 ? 'repository' : (uncertainty ?? 'changed') })
  }

  /** Restores the files of one repository to the earliest time at which its state can be reached as a whole. */
  async planRepository(changesByPath: ReadonlyMap<string, RecordedChange[]>, gitDirectory: string): Promise<void> {
    const stateFiles = [...changesByPath].filter(([path]) => REPOSITORY_STATE.test(path))
    const times = [...new Set(stateFiles.flatMap(([, changes]) => changes.map(({ at }) => at)))].sort((a, b) => a - b)
    const isCreated = changesByPath.get(gitDirectory)?.[0]?.before === null
    const canReach = async (time: number) => {
      if (time === 0 && isCreated) return this.canRemoveRepository(changesByPath, gitDirectory)
      for (const [path, changes] of stateFiles) {
        const first = changes.find(({ at }) => at >= time)
        if (first && !(await this.isEquivalent(path, await this.findTarget(path, changes, time), first.before)))
          return false
      }
      return true
    }
    let minTime = Infinity
    for (const time of [0, ...times.slice(1)])
      if (this.isForced || (await canReach(time))) {
        minTime = time
        break
      }
    // Later commits can refer to any object, so objects go only with their whole repository.
    const isRemoved = minTime === 0 && isCreated
    for (const [path, changes] of changesByPath) {
      const isObject = !!getObjectSubpath(path)
      if (!isObject || changes[0]?.before || isRemoved) await this.planPath(path, changes, isObject ? 0 : minTime)
      else if (minTime > 0 && !changes.at(-1)?.after) await this.planObject(path, changes)
    }
  }

  /** Drops each step that removes a renamed file whose old path cannot be restored. */
  keepRenamedFiles(): void {
    this.plan.steps = this.plan.steps.filter(({ path, before }) => {
      const isKept = this.overwrittenInodes.has(getLinkedInode(before))
      if (isKept) this.plan.skipped.push({ path, cause: 'unsaved' })
      return !isKept
    })
  }

  /** Whether each file in `gitDirectory` is the session's. Somebody else's branch, tag or stash needs the rest. */
  private async canRemoveRepository(
    changesByPath: ReadonlyMap<string, RecordedChange[]>,
    gitDirectory: string,
  ): Promise<boolean> {
    const files = await Promise.try(() => this.current.listFiles(gitDirectory)).catch(() => undefined)
    for (const path of files ?? []) if (await this.findTarget(path, changesByPath.get(path) ?? [], 0)) return false
    return !!files
  }

  /** Restores an object that the session created and deleted, since an intermediate state can need it. */
  private async planObject(path: string, changes: readonly RecordedChange[]): Promise<void> {
    const { before = null } = changes.at(-1) ?? {}
    if (before?.kind === 'gitObject' && !(await this.current.getVersion(path, changes)))
      this.plan.steps.push({ path, before: null, after: before })
  }

  private async findTarget(
    path: string,
    changes: readonly RecordedChange[],
    minTime: number,
  ): Promise<FileVersion | null> {
    let version = await this.current.getVersion(path, changes)
    const last = changes.at(-1)?.after ?? null
    if (isIntermediateVersion(version, changes[0]?.before ?? null, last)) version = last
    for (const { before, after, at, uncertainty } of changes.toReversed())
      if (at >= minTime && !(uncertainty && after) && (await this.isEquivalent(path, after, version))) version = before
    return version
  }

  /** `git status` rewrites the index, and changes nothing in it but the cached file status. */
  private async isEquivalent(path: string, a: FileVersion | null, b: FileVersion | null): Promise<boolean> {
    if (isSameVersion(a, b)) return true
    if (a?.kind !== 'content' || b?.kind !== 'content' || !getGitDirectory(path) || !path.endsWith('/index'))
      return false
    const [first, second] = await Promise.all(
      [a, b].map(version =>
        version === this.current.versions.get(path)
          ? this.listIndexEntries(resolve(this.workspace, path))
          : this.store.retain(version) && this.listIndexEntries(this.store.getObjectPath(version)),
      ),
    )
    return !!first && !!second && first.equals(second)
  }
}

/** Plans to revert `changes`. With `isForced`, it also overwrites what others have changed since. */
export async function planUndo(
  store: ObjectStore,
  workspace: string,
  changes: readonly RecordedChange[],
  isForced = false,
): Promise<UndoPlan> {
  const planner = new UndoPlanner(store, workspace, isForced)
  const changesByPath = Map.groupBy(
    changes.toSorted((a, b) => a.at - b.at),
    ({ path }) => path,
  )
  for (const [gitDirectory, entries] of Map.groupBy(changesByPath, ([path]) => getGitDirectory(path)))
    if (gitDirectory) await planner.planRepository(new Map(entries), gitDirectory)
    else await forEachInSlices(entries, ([path, pathChanges]) => planner.planPath(path, pathChanges))
  planner.keepRenamedFiles()
  for (const list of [planner.plan.steps, planner.plan.skipped]) list.sort((a, b) => (a.path < b.path ? -1 : 1))
  return planner.plan
}
