import { existsSync } from 'node:fs'
import { dirname, isAbsolute, resolve } from 'node:path'
import { isMap, isSeq, type YAMLMap } from 'yaml'
import { NAME, REQUIRED_SERVICE } from '../../base/package.ts'
import type { Message } from '../../base/translate.ts'
import type { PatchFile } from '../../policy/import/patch-file.ts'
import { describeProblem } from '../../base/problem.ts'
import { getScalarText } from '../../policy/yaml/schema-reader.ts'
import { parseYamlTree } from '../../policy/yaml/tree.ts'

/** DSH exits if this row does not activate. */
export const AGENT_LOOP_ROW = 'agent-loop'

interface PluginRow {
  id: string | undefined
  name: string
  /** The file that inserts it. */
  file: string
  group: PluginRow | undefined
  /** Set while the row is disabled, by its own entry or by a later patch. */
  disabledReason?: Message
}

/** Matches the package name or the path of the plugin bundle. */
const isGuardRow = ({ id, name }: PluginRow): boolean =>
  name === NAME || (/[\\/]dist[\\/]plugin\.js$/.test(name) && (id === NAME || name.includes(NAME)))

const getMapItems = (list: unknown): YAMLMap[] => (isSeq(list) ? list.items.filter(isMap) : [])

const readField = (row: YAMLMap, key: string) => getScalarText(row.get(key, true))

/** A `!!js` expression cannot be evaluated here, so only a literal false or null `disabled` counts as enabled. */
const getDisabledReason = (row: YAMLMap, path: string): Message | undefined =>
  /^(?:false|null|~|)$/i.test(readField(row, 'disabled') ?? '') ? undefined : { key: 'row.disabled', params: { path } }

interface RowState {
  mounted: boolean
  /** The agent loop requires the plugin, so DSH does not start without it. */
  isRequired: boolean
  /** The plugin's file, where the row names one and not a package. */
  pluginFile?: string
  problem?: Message
}

/** Applies `files` in order, as DSH does, and reports whether exactly one working guard row results. */
export function findGuardRow(files: readonly PatchFile[]): RowState {
  let isRequired = false
  const rows: PluginRow[] = []
  const insertRows = (list: unknown, file: string, group: PluginRow | undefined) => {
    for (const item of getMapItems(list)) {
      const row: PluginRow = {
        id: readField(item, 'id'),
        name: readField(item, 'name') ?? '',
        file,
        group,
        disabledReason: getDisabledReason(item, file),
      }
      rows.push(row)
      insertRows(item.get('config', true), file, row)
    }
  }
  for (const { path, text } of files) {
    const tree = parseYamlTree(text)
    if (!('document' in tree))
      return {
        mounted: rows.some(isGuardRow),
        isRequired,
        problem: { key: 'error.other', params: { cause: describeProblem(tree, path) } },
      }
    for (const patch of getMapItems(tree.document.contents)) {
      const [id, name] = [readField(patch, 'id'), readField(patch, 'name')]
      const target = id === undefined ? undefined : rows.findLast(row => row.id === id)
      const inject = id === AGENT_LOOP_ROW ? patch.get('inject', true) : undefined
      if (inject) isRequired = [inject.toJSON()].flat().includes(REQUIRED_SERVICE)
      if (patch.has('insert')) insertRows(patch.get('insert', true), path, target)
      // DSH skips a patch whose `name` differs from that of the target row.
      else if (target && patch.has('disabled') && (!name || name === target.name))
        target.disabledReason = getDisabledReason(patch, path)
    }
  }

  const guardRow = rows.find(isGuardRow)
  if (!guardRow) return { mounted: false, isRequired }
  const duplicate = rows.find(
    row => row !== guardRow && (isGuardRow(row) || (row.id !== undefined && row.id === guardRow.id)),
  )
  const findDisabledReason = (row: PluginRow | undefined): Message | undefined =>
    row && (row.disabledReason ?? findDisabledReason(row.group))
  const duplicateProblem: Message | undefined = duplicate && {
    key: 'row.repeated',
    params: { path: duplicate.file, id: duplicate.id ?? NAME },
  }
  const pluginFile =
    guardRow.name === NAME || (URL.canParse(guardRow.name) && !isAbsolute(guardRow.name))
      ? undefined
      : resolve(dirname(guardRow.file), guardRow.name)
  const missingFileProblem: Message | undefined =
    pluginFile && !existsSync(pluginFile) ? { key: 'row.missingFile', params: { path: pluginFile } } : undefined
  return {
    mounted: true,
    isRequired,
    pluginFile,
    problem: duplicateProblem ?? findDisabledReason(guardRow) ?? missingFileProblem,
  }
}
