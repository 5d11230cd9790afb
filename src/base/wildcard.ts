// Patterns come from users and models, so these matchers avoid the exponential backtracking of regular expressions.

/** Whether a text matches a pattern that has been split at each `*`. */
export function matchesWildcard(text: string, segments: readonly string[]): boolean {
  const first = segments[0] ?? ''
  if (segments.length === 1) return text === first
  const last = segments.at(-1) ?? ''
  if (!text.startsWith(first) || !text.endsWith(last)) return false
  let position = first.length
  for (let index = 1; index < segments.length - 1; index++) {
    const segment = segments[index] ?? ''
    const matchIndex = text.indexOf(segment, position)
    if (matchIndex < 0) return false
    position = matchIndex + segment.length
  }
  return position <= text.length - last.length
}

/** A string that matches both `a` and `b`, each split at `*`. It has `*` where neither constrains it. */
export function intersectWildcards(a: readonly string[], b: readonly string[]): string | undefined {
  if (a.length === 1) return matchesWildcard(a[0] ?? '', b) ? a[0] : undefined
  if (b.length === 1) return intersectWildcards(b, a)
  const [start = '', otherStart = ''] = [a[0] ?? '', b[0] ?? ''].sort((x, y) => y.length - x.length)
  const [end = '', otherEnd = ''] = [a.at(-1) ?? '', b.at(-1) ?? ''].sort((x, y) => y.length - x.length)
  if (!start.startsWith(otherStart) || !end.endsWith(otherEnd)) return undefined
  return [start, ...a.slice(1, -1), ...b.slice(1, -1), end].join('*')
}

/** Matches zero or more items. */
export const ANY_SEQUENCE = Symbol('any')
export type SequenceMatcher = typeof ANY_SEQUENCE | ((item: string) => boolean)

export function matchesSequence(items: readonly string[], matchers: readonly SequenceMatcher[]): boolean {
  let [position, matcherIndex, starIndex, backtrackIndex] = [0, 0, -1, 0]
  while (position < items.length) {
    const matcher = matchers[matcherIndex]
    if (matcher === ANY_SEQUENCE) [starIndex, backtrackIndex] = [matcherIndex++, position]
    else if (matcher?.(items[position] ?? '')) [position, matcherIndex] = [position + 1, matcherIndex + 1]
    else if (starIndex < 0) return false
    else [matcherIndex, position] = [starIndex + 1, ++backtrackIndex]
  }
  while (matchers[matcherIndex] === ANY_SEQUENCE) matcherIndex++
  return matcherIndex === matchers.length
}

const GLOB_TOKEN = /\\([^])|\[([!^]?)(\]?(?:\[:\w+:\]|[^\]]){0,256})\]|[^]/gu

function compileBracketExpression(negated: boolean, members: string): SequenceMatcher {
  // A named class such as `[:alpha:]` is treated as matching any character.
  if (members.includes('[:')) return () => true
  const ranges = [...members.matchAll(/\\?([^])(?:-\\?([^]))?/gu)]
  return character => negated !== ranges.some(([, from = '', to = from]) => from <= character && character <= to)
}

export const hasWildcard = (glob: string): boolean => /[*?[]/.test(glob.replace(/\\[^]/g, ''))

export const unescapeGlob = (glob: string): string => glob.replace(/\\([^])/g, '$1')

export const escapeGlob = (text: string): string => text.replace(/[*?[\]{}\\\s]/g, '\\$&')

/** Matches one path component. Supports `*`, `?` and `[a-z]`. */
export function compileNameGlob(glob: string): (name: string) => boolean {
  if (!/[?[\\]/.test(glob)) {
    const segments = glob.split('*')
    return name => matchesWildcard(name, segments)
  }
  const matchers = [...glob.matchAll(GLOB_TOKEN)].map(([token, escaped, negation, members]): SequenceMatcher => {
    if (members) return compileBracketExpression(!!negation, members)
    return token === '*' ? ANY_SEQUENCE : character => token === '?' || character === (escaped ?? token)
  })
  return name => matchesSequence(Array.from(name), matchers)
}
