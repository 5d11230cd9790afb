import { isBuildOutputName } from '../base/generated-directories.ts'
import { getGitDirectory, type FileChange, type FileVersion } from './file-version.ts'
import type { ObjectStore } from './object-store.ts'
import type { SessionOwnership } from './session-ownership.ts'

/** Larger files are compared by size alone. */
const MAX_COMPARED_BYTES = 1024 * 1024

/** The fraction of the words of `before` that `after` still has. An edit or a formatter keeps most of them. */
async function getKeptFraction(store: ObjectStore, before: FileVersion, after: FileVersion | null): Promise<number> {
  const sizeRatio = Math.min(1, (after?.size ?? 0) / before.size)
  if (!after || sizeRatio < 0.5 || Math.max(before.size, after.size) > MAX_COMPARED_BYTES) return sizeRatio
  const listWords = async (version: FileVersion) =>
    new Set(String((await store.readContent(version)) ?? '').match(/[\p{L}\p{N}]+/gu))
  const oldWords = await listWords(before)
  return oldWords.size === 0 ? 1 : oldWords.intersection(await listWords(after)).size / oldWords.size
}

/** The paths among `changes` whose content was the user's, is now gone, and cannot be restored by git. */
export async function findLostWork(
  store: ObjectStore,
  changes: readonly FileChange[],
  ownership: SessionOwnership,
): Promise<string[]> {
  const remainingIds = new Set(changes.map(({ after }) => after?.id))
  const repositories: string[] = []
  const files: { path: string; beforeId: string; afterId: string; keptFraction: number }[] = []
  for (const { path, before, after } of changes) {
    // A file without a copy is one that git has.
    const isUserContent =
      before?.size &&
      !remainingIds.has(before.id) &&
      !(after ? ownership.hasWritten(path, before) : ownership.hasCreated(path, before)) &&
      !path.split('/').slice(0, -1).some(isBuildOutputName) &&
      (before.kind === 'hardLink' || (before.kind === 'content' && store.retain(before)))
    if (!isUserContent) continue
    const gitDirectory = getGitDirectory(path)
    if (gitDirectory && !after && path === `${gitDirectory}/HEAD`) repositories.push(gitDirectory)
    const keptFraction = gitDirectory ? 1 : await getKeptFraction(store, before, after)
    const afterId = after?.kind === 'content' ? after.id : ''
    if (keptFraction < 1) files.push({ path, beforeId: before.id, afterId, keptFraction })
  }
  const gitBlobs = await store.gitPool.getBlobSizes(files.flatMap(({ beforeId, afterId }) => [beforeId, afterId]))
  // A file that is reset to a version from git has lost its uncommitted changes, however few.
  const lostFiles = files.filter(
    ({ beforeId, afterId, keptFraction }) => !gitBlobs.has(beforeId) && (keptFraction < 0.5 || gitBlobs.has(afterId)),
  )
  return [...repositories, ...lostFiles.map(({ path }) => path)]
}
