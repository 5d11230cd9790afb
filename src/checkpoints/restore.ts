import { hash } from 'node:crypto'
import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  type BigIntStats,
} from 'node:fs'
import { copyFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { encodePath } from '../base/file-names.ts'
import { lstatPath } from '../base/file-stats.ts'
import { resolveLinkTarget } from '../base/links.ts'
import { forEachInSlices } from '../base/time-slice.ts'
import { getErrorCode } from '../base/user-facing-error.ts'
import { reportDamage } from './damage-reports.ts'
import { isSameVersion, type FileChange, type FileVersion } from './file-version.ts'
import { appendRecords, createJournal, type JournalCall } from './journal.ts'
import { createVersion, getHardLinkId, readSymlinkVersion, tryLink, type ObjectStore } from './object-store.ts'
import { TEMPORARY_SUFFIX } from './tree-scanner.ts'

/** `cause` is `changed`, `damaged`, `symlink`, or the code of a system error such as `ENOTEMPTY`. */
export interface RestoreFailure {
  path: string
  cause: string
}

class StepError extends Error {}

const isDirectory = (version: FileVersion | null): boolean => version?.kind === 'directory'

const getIdentity = (stat: BigIntStats | undefined): string | undefined =>
  stat && (stat.isDirectory() ? 'directory' : getHardLinkId(stat))

/** Applies the steps of an `UndoPlan`. Each is atomic, and a failure costs only its own path. */
class Restorer {
  readonly failures = new Map<string, string>()
  private readonly store: ObjectStore
  private readonly workspace: string
  private readonly onProgress: () => void
  /** The identity of each path when its current version was saved. */
  private readonly identities = new Map<string, string | undefined>()
  /** The read-only directories that were made writable, with the modes to give them at the end. */
  private readonly readOnlyModes = new Map<string, number>()

  constructor(store: ObjectStore, workspace: string, onProgress: () => void) {
    this.store = store
    this.workspace = workspace
    this.onProgress = onProgress
  }

  /** Throws if the store cannot be written. An existing copy is verified, since it will be the only one. */
  async saveCurrentVersion({ path, before }: FileChange): Promise<void> {
    const absolutePath = resolve(this.workspace, path)
    const stat = before ? lstatPath(absolutePath) : undefined
    if (before && stat) {
      const isFile = stat.isFile() && before.kind !== 'directory' && before.kind !== 'symlink'
      const current = isFile
        ? await this.store.saveFile(absolutePath, stat, { kind: before.kind, gitObjectName: before.id, verify: true })
        : stat.isSymbolicLink()
          ? readSymlinkVersion(absolutePath, stat)
          : createVersion(stat.isDirectory() ? 'directory' : 'unsaved', '', stat)
      if (!isSameVersion(current, before)) this.failures.set(path, 'changed')
    }
    this.identities.set(path, getIdentity(stat))
  }

  async applySteps(steps: readonly FileChange[]): Promise<void> {
    const selectSteps = (kind: FileVersion['kind']) => steps.filter(({ after }) => after?.kind === kind)
    const run = (selected: readonly FileChange[], action: (path: string, step: FileChange) => void | Promise<void>) =>
      forEachInSlices(selected, step => this.tryStep(step, action))
    const removals = steps.filter(
      ({ before, after }) => before && (!after || isDirectory(before) !== isDirectory(after)),
    )
    await run(removals.toReversed(), (path, step) => {
      if (isDirectory(step.before)) rmdirSync(encodePath(path))
      else rmSync(encodePath(path))
      this.identities.set(step.path, undefined)
      this.readOnlyModes.delete(path)
    })
    await run(selectSteps('directory'), async (path, step) => {
      const { mode } = step.after as FileVersion
      if (isDirectory(step.before)) chmodSync(encodePath(path), mode)
      else await replaceFile(path, mode, temporaryPath => mkdirSync(encodePath(temporaryPath)))
      this.readOnlyModes.delete(path)
    })
    // Objects precede the refs that point to them.
    await run([...selectSteps('gitObject'), ...selectSteps('hardLink')], (path, { after }) =>
      this.restoreLinkedFile(path, after as FileVersion),
    )
    await run(selectSteps('symlink'), (path, { after }) =>
      replaceFile(path, undefined, temporaryPath =>
        symlinkSync(encodePath(after?.id ?? ''), encodePath(temporaryPath)),
      ),
    )
    const versions = selectSteps('content').map(step => ({ ...(step.after as FileVersion), step }))
    for await (const [{ step, mode }, content] of this.store.readContents(versions))
      await this.tryStep(step, path => {
        if (!content) throw new StepError('damaged')
        return replaceFile(path, mode, temporaryPath =>
          writeFileSync(encodePath(temporaryPath), content, { flag: 'wx', mode: 0o600 }),
        )
      })
    for (const [path, mode] of this.readOnlyModes) chmodSync(encodePath(path), mode)
  }

  private ensureWritable(directory: string): void {
    const mode = Number(lstatPath(directory)?.mode ?? 0o200) & 0o7777
    if (mode & 0o200) return
    chmodSync(encodePath(directory), mode | 0o200)
    this.readOnlyModes.set(directory, mode)
  }

  private async restoreLinkedFile(path: string, version: FileVersion): Promise<void> {
    const source = this.store.getObjectPath(version)
    if (!this.store.isLinkIntact(version)) throw new StepError('damaged')
    await replaceFile(path, version.mode, async temporaryPath => {
      if (!tryLink(source, temporaryPath)) await copyFile(source, encodePath(temporaryPath))
    })
  }

  private async tryStep(
    step: FileChange,
    action: (path: string, step: FileChange) => void | Promise<void>,
  ): Promise<void> {
    const path = resolve(this.workspace, step.path)
    if (this.failures.has(step.path)) return
    try {
      if (resolveLinkTarget(dirname(path)) !== dirname(path)) throw new StepError('symlink')
      if (getIdentity(lstatPath(path)) !== this.identities.get(step.path)) throw new StepError('changed')
      if (step.path) this.ensureWritable(dirname(path))
      await action(path, step)
    } catch (error) {
      this.failures.set(step.path, error instanceof StepError ? error.message : (getErrorCode(error) ?? String(error)))
    }
    this.onProgress()
  }
}

/** The temporary name depends only on `path`, so that the next run removes what a killed one has left. */
async function replaceFile(
  path: string,
  mode: number | undefined,
  create: (temporaryPath: string) => void | Promise<void>,
): Promise<void> {
  const temporaryPath = join(dirname(path), `.${hash('sha1', encodePath(path)).slice(0, 16)}${TEMPORARY_SUFFIX}`)
  const removeTemporary = () => rmSync(encodePath(temporaryPath), { force: true, recursive: true })
  mkdirSync(encodePath(dirname(path)), { recursive: true })
  removeTemporary()
  try {
    await create(temporaryPath)
    if (mode !== undefined) chmodSync(encodePath(temporaryPath), mode)
    // Windows does not replace a read-only file.
    if (process.platform === 'win32' && lstatPath(path)?.isFile()) chmodSync(path, 0o600)
    renameSync(encodePath(temporaryPath), encodePath(path))
  } finally {
    removeTemporary()
  }
}

/**
 * Applies `steps`, sorted by path, as the call `call`. They are in a journal, and the versions that they replace in the
 * store, before the first file is touched. So the undo can be undone, also after a kill.
 */
export async function restoreFiles(
  store: ObjectStore,
  workspace: string,
  steps: readonly FileChange[],
  call: JournalCall,
  onProgress: (doneCount: number) => void = () => {},
): Promise<RestoreFailure[]> {
  let doneCount = 0
  const restorer = new Restorer(store, workspace, () => onProgress(Math.min(++doneCount, steps.length)))
  await forEachInSlices(steps, step => restorer.saveCurrentVersion(step))
  const journal = createJournal(store, workspace)
  const at = Date.now()
  journal.close()
  appendRecords(journal.path, [
    { type: 'start', at, call },
    { type: 'changes', at, calls: [call.id], files: steps.filter(({ path }) => !restorer.failures.has(path)) },
    { type: 'end', at, id: call.id },
  ])
  await restorer.applySteps(steps)
  const failures = [...restorer.failures].map(([path, cause]) => ({ path, cause }))
  reportDamage(
    store,
    workspace,
    failures.flatMap(({ path, cause }) => (cause === 'damaged' ? path : [])),
  )
  return failures
}
