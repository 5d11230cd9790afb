import { setTimeout as sleep } from 'node:timers/promises'
import { describeError } from '../../../base/user-facing-error.ts'
import type { HomeState } from '../../../client/home-state.ts'
import type { ChangedFile, FileDiff } from '../../../ipc/changes.ts'
import { getRowSelection, sortLostFirst, type ChangeRow } from './change-rows.ts'

const MAX_DIFF_FILES = 20
/** Each read parses the workspace's journals, so the rows that a moving cursor passes are not read. */
const DEBOUNCE_MS = 60

export interface RowDiffs {
  diffs: FileDiff[]
  /** The files beyond `MAX_DIFF_FILES`. */
  omittedCount: number
  error?: string
}

export interface DiffRequest {
  home: HomeState
  row: ChangeRow
  showSecrets: boolean
}

function listDiffPaths({ changes, call, file }: ChangeRow): string[] {
  const files: ChangedFile[] = file ? [file] : (call?.files ?? changes?.calls.flatMap(({ files }) => files) ?? [])
  const regularFiles = files.filter(({ type }) => type === 'file' || type === 'symlink')
  return [...new Set(sortLostFirst(regularFiles).map(({ path }) => path))]
}

const isSameTarget = (a: DiffRequest, b: DiffRequest): boolean =>
  a.home === b.home && a.row.key === b.row.key && a.showSecrets === b.showSecrets

/** Reads the diffs of the selected row, one read at a time. */
export class DiffLoader {
  private loaded: { request: DiffRequest; result: RowDiffs } | undefined
  private latestRequest: DiffRequest | undefined
  private isLoading = false

  /** While a row that has changed is read again, this returns its previous diffs. */
  getResult(request: DiffRequest): RowDiffs | undefined {
    return this.loaded && isSameTarget(this.loaded.request, request) ? this.loaded.result : undefined
  }

  /** Returns undefined when there is nothing to wait for. */
  load(request: DiffRequest): Promise<void> | undefined {
    this.latestRequest = request
    const { home, row } = request
    const isFresh = this.getResult(request) && this.loaded?.request.row.changes === row.changes
    if (isFresh || this.isLoading || !row.changes || home.link.state !== 'up') return undefined
    this.isLoading = true
    return this.readDiffs(request).finally(() => (this.isLoading = false))
  }

  private async readDiffs(request: DiffRequest): Promise<void> {
    await sleep(DEBOUNCE_MS)
    if (!this.latestRequest || !isSameTarget(this.latestRequest, request)) return
    const { home, row, showSecrets } = request
    const allPaths = listDiffPaths(row)
    const paths = allPaths.slice(0, MAX_DIFF_FILES)
    const result: RowDiffs = { diffs: [], omittedCount: allPaths.length - paths.length }
    try {
      const diffs = await home.client.call('changeDiffs', { ...getRowSelection(row), paths, showSecrets })
      result.diffs = diffs.sort((a, b) => paths.indexOf(a.path) - paths.indexOf(b.path))
    } catch (error) {
      result.error = describeError(error)
    }
    this.loaded = { request, result }
  }
}
