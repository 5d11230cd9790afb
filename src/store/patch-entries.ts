// Edits DSH's `cordis.patch.yml` files, which belong to the user: everything but the changed entries keeps its text.
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isSeq, parseDocument, stringify, type ScalarTag } from 'yaml'
import { UserFacingError } from '../base/user-facing-error.ts'
import { resolveLinkTarget } from '../base/links.ts'
import { createProblemError } from '../base/problem.ts'
import { readYamlFile, getYamlText } from '../policy/yaml/file.ts'

export interface PatchEntry {
  id?: unknown
  inject?: unknown
  insert?: { id?: unknown; config?: { id?: unknown } }[]
}

export interface PatchEdit {
  remove(entry: PatchEntry): boolean
  append?: readonly object[]
}

/** DSH's loader represents `!!js EXPRESSION` as `{ __jsExpr: EXPRESSION }`. */
const JS_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:js',
  identify: value => Object.hasOwn(Object(value), '__jsExpr'),
  resolve: __jsExpr => ({ __jsExpr }),
  stringify: ({ value }) => JSON.stringify((value as { __jsExpr: string }).__jsExpr),
}
const OPTIONS = { customTags: [JS_TAG], lineWidth: 0 }

const findLineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset) + 1

const findLineEnd = (text: string, offset: number): number => text.indexOf('\n', offset - 1) + 1 || text.length

/** Throws if `original` is not a YAML list. `path` is for that error. */
export function editPatchText(original: string, { remove, append = [] }: PatchEdit, path: string): string {
  const document = parseDocument(original, { ...OPTIONS, keepSourceTokens: true })
  const list = document.contents
  const cause = document.errors[0]?.message.split('\n', 1)[0]
  if (cause || (list && !isSeq(list)))
    throw new UserFacingError('patch.invalid', { path, cause: cause ?? 'not a list' })
  const isRemoved = ((document.toJS() ?? []) as unknown[]).map(entry => remove(Object(entry)))
  if (append.length === 0 && !isRemoved.includes(true)) return original

  const lineEnd = original.includes('\r\n') ? '\r\n' : '\n'
  const formatBlock = (indent: string) =>
    append.length > 0
      ? stringify(append, OPTIONS)
          .replace(/^(?=.)/gm, indent)
          .replaceAll('\n', lineEnd)
      : ''
  const terminateLine = (text: string) => (text === '' || text.endsWith('\n') ? text : text + lineEnd)
  if (!list) return terminateLine(original) + formatBlock('')

  if (list.srcToken?.type !== 'block-seq') {
    const [start, end] = list.range
    if (list.items.length === 0) return original.slice(0, start) + formatBlock('').trimEnd() + original.slice(end)
    const kept = list.items.flatMap(({ range }, index) => (isRemoved[index] ? [] : original.slice(range[0], range[1])))
    const items = [...kept, ...append.map(entry => stringify(entry, { ...OPTIONS, collectionStyle: 'flow' }).trim())]
    return `${original.slice(0, start)}[${items.join(', ')}]${original.slice(end)}`
  }

  const dashes = list.srcToken.items.flatMap(({ start }) => start.find(({ type }) => type === 'seq-item-ind') ?? [])
  let [text, offset] = ['', 0]
  for (const [index, { range }] of list.items.entries()) {
    const end = findLineEnd(original, range[1])
    text += original.slice(offset, isRemoved[index] ? findLineStart(original, dashes[index]?.offset ?? 0) : end)
    offset = end
  }
  // DSH does not start on a patch file that has no list.
  const block = formatBlock(' '.repeat(list.srcToken.indent)) || (isRemoved.includes(false) ? '' : `[]${lineEnd}`)
  return terminateLine(text) + block + original.slice(offset)
}

/** Applies `edit` to the file at `path`, atomically and through a symbolic link. Returns whether it changed. */
export function editPatchFile(path: string, edit: PatchEdit): boolean {
  const source = readYamlFile(path)
  if (source.kind === 'unreadable') throw createProblemError(source.problem, path)
  const text = editPatchText(getYamlText(source), edit, path)
  if (text === getYamlText(source)) return false
  mkdirSync(dirname(path), { recursive: true })
  writeFileAtomic.sync(resolveLinkTarget(path), source.kind === 'text' && source.bom ? `\ufeff${text}` : text)
  return true
}
