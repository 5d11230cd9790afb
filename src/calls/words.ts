/** The placeholder for text that is known only at run time. No real argument can contain NUL. */
export const UNRESOLVED = '\0'

/** One argument, as a program would get it. */
export interface Word {
  value: string
  /** The glob that it came from, or its spelling with `~`. */
  typed?: string
  /** It contains an unresolved expansion that may split into any number of words. */
  splits?: boolean
  /** A path that a program such as `find` discovers by traversal. */
  found?: boolean
}

export const createWord = (value: string): Word => ({ value })

export const isResolvedWord = (word: Word): boolean => !word.value.includes(UNRESOLVED)

export const canBeOption = (word: Word): boolean =>
  !isResolvedWord(word) && (!!word.splits || word.value.startsWith(UNRESOLVED) || word.value.startsWith('-'))

export const formatUnresolved = (text: string): string => text.replaceAll(UNRESOLVED, '…')

export const quoteShellWord = (text: string): string =>
  /^[\p{L}\p{N}_@%+=:,./~…-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`

export const formatCommandLine = (words: readonly Word[]): string =>
  words.map(word => quoteShellWord(formatUnresolved(word.value))).join(' ')
