import { foldCase } from '../base/letter-case.ts'
import type { FileChange } from './file-version.ts'
import type { JournalCall, JournalRecord } from './journal.ts'

/** A write also creates the directories above its file, and can spell their names in another case than the disk. */
const isNamedPath = (path: string, namedPath: string): boolean =>
  foldCase(`${namedPath}/`).startsWith(foldCase(`${path}/`))

/** The calls among `runningCalls` that may have changed `path`. The first group that is not empty counts. */
function findResponsibleCalls(path: string, runningCalls: readonly JournalCall[]): JournalCall[] {
  const unrestrictedCalls = runningCalls.filter(({ paths }) => !paths)
  const groups = [
    runningCalls.filter(({ paths }) => paths?.some(named => isNamedPath(path, named))),
    unrestrictedCalls.filter(
      ({ id, isBackground }) => !isBackground && !unrestrictedCalls.some(({ parent }) => parent === id),
    ),
    unrestrictedCalls,
  ]
  return groups.find(calls => calls.length > 0) ?? []
}

/** Groups `changes` by the calls that may have made them. */
export function attributeChanges(changes: readonly FileChange[], runningCalls: readonly JournalCall[], at: number) {
  const groups = Map.groupBy(changes, ({ path }) =>
    findResponsibleCalls(path, runningCalls)
      .map(({ id }) => id)
      .join(' '),
  )
  return [...groups].map(
    ([ids, files]) => ({ type: 'changes', at, calls: ids ? ids.split(' ') : [], files }) satisfies JournalRecord,
  )
}
