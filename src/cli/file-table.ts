import { t } from '../base/translate.ts'
import { printTable } from './output.ts'

export interface FileRow {
  label: string
  path: string
  note: string
}

/** The limit for the files that have the same label and note. */
const MAX_GROUP_ROWS = 15

/** Groups `paths` by their prefix at the first depth at which they differ. */
function groupByDirectory(paths: readonly string[], depth = 1): Map<string, string[]> {
  const groups = Map.groupBy(paths, path => path.split(/(?<=\/)/, depth).join(''))
  return groups.size === 1 && !paths.every(path => groups.has(path)) ? groupByDirectory(paths, depth + 1) : groups
}

/** Replaces the files of each directory with their count, and keeps the `MAX_GROUP_ROWS` largest. */
function abbreviateGroup(rows: FileRow[]): FileRow[] {
  const [first] = rows
  if (!first || rows.length <= MAX_GROUP_ROWS) return rows
  const directories = [...groupByDirectory(rows.map(({ path }) => path))].sort(([, a], [, b]) => b.length - a.length)
  const labels = directories
    .slice(0, MAX_GROUP_ROWS)
    .flatMap(([directory, paths]) =>
      paths.length > 1 ? `${directory} (${t('changes.files', { count: paths.length })})` : paths,
    )
  const omittedCount = directories.slice(MAX_GROUP_ROWS).flatMap(([, paths]) => paths).length
  if (omittedCount > 0) labels.push(t('changes.more', { count: omittedCount }))
  return labels.map(path => ({ ...first, path }))
}

/**
 * Returns whether it abbreviated `rows`. Those with another label or note are abbreviated separately, so that a lost
 * file stays visible among thousands of generated ones.
 */
export async function printFileTable(rows: readonly FileRow[], canAbbreviate = true): Promise<boolean> {
  const groups = [...Map.groupBy(rows, ({ label, note }) => `${label} ${note}`).values()]
  const isAbbreviated = canAbbreviate && groups.some(group => group.length > MAX_GROUP_ROWS)
  const visibleRows = isAbbreviated ? groups.flatMap(abbreviateGroup) : rows
  await printTable(
    visibleRows.map(({ label, path, note }) => (note ? [label, path, `(${note})`] : [label, path])),
    '  ',
  )
  return isAbbreviated
}
