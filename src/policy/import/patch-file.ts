import * as v from 'valibot'
import { isMap, isSeq, type Node, type YAMLMap } from 'yaml'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { createProblemError, type Problem } from '../../base/problem.ts'
import { identifyLegacyPlugin, TOOL_FILTER, TOOL_GUARD, type LegacyPlugin } from '../legacy-plugins.ts'
import { BEHAVIORS, LANGUAGE_CHOICES, MODES } from '../schema.ts'
import { YamlSchemaReader, normalizeKey, isBlankNode, getScalarText } from '../yaml/schema-reader.ts'
import { parseYamlTree } from '../yaml/tree.ts'

const optionalBoolean = v.optional(v.boolean())
const names = v.optional(v.array(v.string()))

const configSchemas = {
  [TOOL_FILTER]: v.strictObject({
    enabled: optionalBoolean,
    behavior: v.optional(v.picklist(BEHAVIORS)),
    language: v.optional(v.picklist(LANGUAGE_CHOICES)),
    debugLog: optionalBoolean,
    subagentEscalation: optionalBoolean,
    presets: v.optional(v.record(v.string(), v.string())),
    profiles: v.optional(v.record(v.string(), v.strictObject({ mode: v.optional(v.picklist(MODES)), tools: names }))),
  }),
  [TOOL_GUARD]: v.strictObject({
    allowlists: v.optional(v.record(v.string(), v.array(v.string()))),
    deny: names,
    denyPrefixes: names,
    groups: v.optional(v.record(v.string(), v.strictObject({ names, prefix: v.optional(v.string()) }))),
    disableGroups: names,
    dryRun: optionalBoolean,
    skipUncomposed: optionalBoolean,
    report: optionalBoolean,
    reportFile: v.optional(v.string()),
  }),
}

export type FilterConfig = v.InferOutput<(typeof configSchemas)[typeof TOOL_FILTER]>
export type GuardConfig = v.InferOutput<(typeof configSchemas)[typeof TOOL_GUARD]>

/** Settings that remove tools. If one is invalid, an import could re-enable those tools. */
const RULE_SETTINGS = ['presets', 'profiles', 'allowlists', 'deny', 'denyPrefixes', 'groups', 'disableGroups']

export interface PatchFile {
  path: string
  text: string
}

export interface LegacySettings<Config> {
  file: string
  config: Config | undefined
  /** The row has `disabled: true`. */
  disabled: boolean
  /** Invalid settings that do not remove tools. */
  skipped: Problem[]
  /** Invalid settings that remove tools. */
  lost: Problem[]
}

export interface LegacyPatches {
  [TOOL_FILTER]?: LegacySettings<FilterConfig>
  [TOOL_GUARD]?: LegacySettings<GuardConfig>
}

const getField = (row: YAMLMap, key: string): Node | null | undefined =>
  row.items.find(pair => normalizeKey(getScalarText(pair.key) ?? '') === key)?.value as Node | null | undefined

/** The two plugins' settings after these patch files, which DSH applies in this order. */
export function readPatches(files: readonly PatchFile[]): LegacyPatches {
  const patches: Record<string, LegacySettings<unknown>> = {}
  const rowsById = new Map<string, { plugin: LegacyPlugin; name?: string }>()
  for (const { path, text } of files) {
    const tree = parseYamlTree(text)
    if (!('document' in tree)) throw createProblemError(tree, path)
    const { contents } = tree.document
    if (!isSeq(contents) && !isBlankNode(contents)) throw new UserFacingError('import.notAList', { path })

    for (const row of iterateRows(contents)) {
      const id = getScalarText(getField(row, 'id'))?.toLowerCase() ?? ''
      const name = getScalarText(getField(row, 'name'))
      const target = rowsById.get(id)
      const plugin = target?.plugin ?? identifyLegacyPlugin(id, name)
      if (!plugin) continue
      const settings = (patches[plugin] ??= { file: path, config: undefined, disabled: false, skipped: [], lost: [] })
      // DSH skips a patch that names another package than its row has.
      if (
        isSeq(contents) &&
        contents.items.includes(row as never) &&
        name &&
        (target?.name ? name !== target.name : identifyLegacyPlugin('', name) !== plugin)
      ) {
        settings.skipped.push({ key: 'import.otherName', params: { name }, line: tree.getLineAt(row.range?.[0] ?? 0) })
        continue
      }
      if (id) rowsById.set(id, { plugin, name: name ?? target?.name })
      const disabled = getField(row, 'disabled')
      if (disabled) settings.disabled = new YamlSchemaReader(tree).read(v.boolean(), disabled) ?? false
      const config = getField(row, 'config')
      if (config === undefined) continue

      const reader = new YamlSchemaReader(tree)
      Object.assign(settings, {
        file: path,
        config: reader.read(configSchemas[plugin], config) ?? {},
        skipped: [],
        lost: [],
      })
      for (const { path: problemPath, ...problem } of reader.problems) {
        const isRule =
          problem.key !== 'policy.unknownKey' &&
          (problemPath.length === 0 || RULE_SETTINGS.includes(String(problemPath[0])))
        settings[isRule ? 'lost' : 'skipped'].push(problem)
      }
    }
  }
  return patches
}

/** Top-level rows, those inside `insert`, and those inside a group's `config`. */
function* iterateRows(list: unknown): Generator<YAMLMap> {
  if (!isSeq(list)) return
  for (const row of list.items) {
    if (!isMap(row)) continue
    yield row
    yield* iterateRows(getField(row, 'insert'))
    yield* iterateRows(getField(row, 'config'))
  }
}
