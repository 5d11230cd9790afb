// The common operand handlers. An entry uses one of these, or defines its own.
import { basename } from 'node:path/posix'
import type { PathAccess } from '../path-access.ts'
import { listDiffPaths } from '../patch-format.ts'
import { UNRESOLVED, createWord, type Word } from '../words.ts'
import { createDescendantPatterns, isUrl } from './command-effects.ts'
import { hasOption, isOptionInEffect, getOptionValues } from './options.ts'
import type { EffectRecorder, OperandHandler, Program } from './program.ts'

export const defineReadOnlyProgram = (operands: OperandHandler, options = '', overrides: Program = {}): Program => ({
  behavior: 'read-only',
  operands,
  options,
  ...overrides,
})

export const defaultToCurrentDirectory = (words: readonly Word[]): readonly Word[] =>
  words.length > 0 ? words : [createWord('.')]

export const hasRecursiveOption = ({ command }: EffectRecorder): boolean => hasOption(command, '-r', '-R', '-a')

/** For operands that name no files. */
export const ignoreOperands: OperandHandler = () => {}

export const addPossiblePaths: OperandHandler = (words, effects) => words.forEach(word => effects.addPossiblePath(word))

export const addReads: OperandHandler = (words, effects) => words.forEach(word => effects.addRead(word))

/** Only names and sizes are revealed, not content. */
export const addMetadataReads: OperandHandler = (words, effects) =>
  defaultToCurrentDirectory(words).forEach(word => effects.addRead(word, { isMetadataOnly: true }))

/** Also adds the descendants that match the glob of each `%` option. */
export const addRecursiveReads: OperandHandler = (words, effects) => {
  const globs = effects.command.options.flatMap(({ spec, value }) => (spec?.takes === '%' && value?.value) || [])
  for (const word of words) {
    effects.addRead(word, { tree: true })
    for (const glob of globs)
      if (!glob.startsWith('!')) for (const found of createDescendantPatterns(word, glob)) effects.addRead(found)
  }
}

/** The operands after the pattern, which is the first one unless an option gives it. */
export const skipPatternOperand = (words: readonly Word[], { command }: EffectRecorder): readonly Word[] =>
  hasOption(command, '-e', '-f', '--files') || words[0]?.splits ? words : words.slice(1)

/** The first operand is an input file, and the rest are output files. */
export const addReadThenWrites: OperandHandler = (words, effects) =>
  words.forEach((word, index) =>
    index === 0 ? effects.addRead(word) : effects.addWrite(word, { contentLoss: 'replaced' }),
  )

export const createWriteHandler =
  (contentLoss?: PathAccess['contentLoss']): OperandHandler =>
  (words, effects) =>
    words.forEach(word => effects.addWrite(word, { contentLoss, tree: hasOption(effects.command, '-r', '-R') }))

export const addUrls: OperandHandler = (words, effects) => words.forEach(word => effects.addUrl(word))

/** Handles sources followed by a target file or directory. */
export const createCopyHandler =
  (mode: 'copy' | 'move' | 'link'): OperandHandler =>
  (words, effects) => {
    const { command } = effects
    const [directory] = getOptionValues(command, '-t')
    const sources = directory ? words : words.slice(0, -1)
    const target = directory ?? words.at(-1)
    if (!target) return
    const isDirectory = !!directory || sources.length > 1 || effects.resolvePaths(target).some(effects.disk.isDirectory)
    const isIntoDirectory = !hasOption(command, '-T') && (isDirectory || target.value.endsWith('/'))
    const isRecursive = mode !== 'copy' || hasRecursiveOption(effects)
    const keepsTarget = mode === 'link' ? !hasOption(command, '-f') : isOptionInEffect(command, '-n', '-f', '-i', '-u')
    const contentLoss = keepsTarget ? undefined : 'replaced'
    if (sources.length === 0) effects.addWrite(target, { tree: isRecursive, contentLoss })
    for (const source of sources) {
      const [from] = effects.addRead(source, { tree: isRecursive && mode === 'copy' })
      // A write through a link, or a hard link, changes its source.
      if (mode !== 'copy') effects.addWrite(source, { tree: mode === 'move' })
      const value = isIntoDirectory
        ? `${target.value}/${source.splits ? UNRESOLVED : basename(source.value)}`
        : target.value
      const written = effects.addWrite(isIntoDirectory ? { value } : target, {
        tree: isRecursive,
        contentLoss,
        from: from?.real,
        isMove: mode === 'move',
      })
      if (isRecursive) effects.markReplaced(written)
    }
  }

/** Like `createCopyHandler('copy')`, but `HOST:PATH` is a remote path. */
export const addRemoteCopyEffects: OperandHandler = (words, effects) => {
  const local = words.map(word => {
    const [, host, path] = /^(?:[^/:@]*@)?([^/:]{2,}):(.*)/s.exec(word.value) ?? []
    if (host === undefined) return word
    effects.addUrl(isUrl(word) ? word : { ...word, value: `${host}/${path}` })
    return undefined
  })
  const sources = local.slice(0, -1).flatMap(word => word ?? [])
  const target = local.at(-1)
  if (!target) return sources.forEach(word => effects.addRead(word, { tree: hasRecursiveOption(effects) }))
  const inputs = words.slice(0, -1).map((word, index) => local[index] ?? createWord(word.value.replace(/^[^:]*:/, '')))
  createCopyHandler('copy')([...inputs, target], effects)
}

/** Adds a write for each file named in `diffs`, or in standard input if `diffs` is empty. Returns those files. */
export function addDiffEffects(
  diffs: readonly Word[],
  effects: EffectRecorder,
  contentLoss?: PathAccess['contentLoss'],
): Word[] {
  const { environment } = effects
  const texts = diffs
    .flatMap(word => effects.addRead(word))
    .map(({ path, real }) => real && (environment.files?.get(path) ?? effects.disk.readText(real)))
  const files = (texts.length > 0 ? texts : [environment.input])
    .flatMap(diff => (diff === undefined || diff === UNRESOLVED ? [`./${UNRESOLVED}`] : listDiffPaths(diff)))
    .map(createWord)
  for (const file of files) effects.addWrite(file, { contentLoss })
  return files
}
