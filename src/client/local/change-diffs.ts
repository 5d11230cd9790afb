import { structuredPatch } from 'diff'
import type { Paths } from '../../base/paths.ts'
import { maskSecrets } from '../../base/secrets.ts'
import { GitSnapshot } from '../../base/git.ts'
import { getGitDirectory, type FileChange, type FileVersion } from '../../checkpoints/file-version.ts'
import type { ChangeSelection, FileDiff } from '../../ipc/changes.ts'
import { analyzeCallMetadata } from '../../policy/call-context.ts'
import { RuleList } from '../../policy/rules/rule-list.ts'
import { mergeChanges } from './changed-files.ts'
import { readSession, selectChanges } from './session-changes.ts'

const MAX_FILE_BYTES = 2 * 1024 * 1024
/** The files of one request beyond this total get no diff. */
const MAX_TOTAL_BYTES = 32 * 1024 * 1024
const DIFF_TIMEOUT_MS = 500

function computeDiffLines(before: string, after: string): string[] {
  const splitLines = (text: string, sign: string) =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map(line => sign + line)
  const patch =
    before && after
      ? structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })
      : undefined
  const [removed, added] = patch ? [[], []] : [splitLines(before, '-'), splitLines(after, '+')]
  const wholeFile = {
    oldStart: Math.sign(removed.length),
    oldLines: removed.length,
    newStart: Math.sign(added.length),
    newLines: added.length,
    lines: [...removed, ...added],
  }
  return (patch?.hunks ?? (before === after ? [] : [wholeFile])).flatMap(
    ({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ],
  )
}

function createSecretFileCheck(paths: Paths, workspace: string): (path: string) => boolean {
  const secretRules = new RuleList(['group:secrets'])
  const context = { tool: 'read', workspace, workingDirectory: workspace, git: new GitSnapshot() }
  return path => {
    const call = {
      ...analyzeCallMetadata({ ...context, arguments: { file_path: path } }, paths),
      tool: { name: 'read' },
    }
    return call.operations.some(operation => secretRules.findRestriction(operation, call))
  }
}

/** The diff of each file that `selection` names, from before its first selected change to after its last. */
export async function buildChangeDiffs(
  paths: Paths,
  selection: ChangeSelection & { showSecrets?: boolean },
): Promise<FileDiff[]> {
  const { store, calls } = await readSession(paths, selection)
  const isSecretFile = createSecretFileCheck(paths, selection.workspace)
  let totalBytes = 0
  const findOmission = ({ path, before, after }: FileChange): FileDiff['omitted'] => {
    const size = Math.max(before?.size ?? 0, after?.size ?? 0)
    if (before?.kind === 'unsaved' || after?.kind === 'unsaved') return 'unavailable'
    if (size > MAX_FILE_BYTES || (totalBytes += size) > MAX_TOTAL_BYTES) return 'too-large'
    return !selection.showSecrets && isSecretFile(path) ? 'secret' : undefined
  }
  const changes = mergeChanges(selectChanges(calls, selection))
    .filter(
      ({ path, before, after }) =>
        !getGitDirectory(path) && [before, after].some(version => version && version.kind !== 'directory'),
    )
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map(change => ({ ...change, omitted: findOmission(change) }))
  const versions = changes.flatMap(({ before, after, omitted }) => (omitted ? [] : [before ?? [], after ?? []].flat()))
  const contents = new Map(await Array.fromAsync(store.readContents(versions.filter(({ kind }) => kind === 'content'))))
  const getText = (version: FileVersion | null) =>
    !version || version.kind === 'directory'
      ? ''
      : version.kind === 'symlink'
        ? `${version.id}\n`
        : contents.get(version)?.toString()
  return changes.map(({ path, before, after, omitted }): FileDiff => {
    const [oldText, newText] = [getText(before), getText(after)]
    if (omitted || oldText === undefined || newText === undefined)
      return { path, lines: [], omitted: omitted ?? 'unavailable' }
    if (oldText.includes('\0') || newText.includes('\0')) return { path, lines: [], omitted: 'binary' }
    const lines = computeDiffLines(oldText, newText)
    return { path, lines: selection.showSecrets ? lines : lines.map(maskSecrets) }
  })
}
