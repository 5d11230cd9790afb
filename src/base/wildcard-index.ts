import { matchesWildcard } from './wildcard.ts'

// A text can match a pattern only if it contains all of the pattern's trigrams. Indexing by trigram avoids
// comparing every pattern with every text.

const TRIGRAM_LENGTH = 3

function* generateTrigrams(segments: readonly string[]): Generator<string> {
  for (const segment of segments)
    for (let offset = 0; offset + TRIGRAM_LENGTH <= segment.length; offset++)
      yield segment.slice(offset, offset + TRIGRAM_LENGTH)
}

function appendToBucket<T>(buckets: Map<string, T[]>, key: string, item: T): void {
  const bucket = buckets.get(key)
  if (bucket) bucket.push(item)
  else buckets.set(key, [item])
}

/** Finds the first pattern that a text matches. Each pattern is split at `*`. */
export class PatternIndex {
  private readonly patterns: readonly (readonly string[])[]
  /** Pattern indexes, keyed by the pattern's rarest trigram, or by `''` if it has none. */
  private readonly byTrigram = new Map<string, number[]>()

  constructor(patterns: PatternIndex['patterns']) {
    this.patterns = patterns
    const counts = new Map<string, number>()
    for (const segments of patterns)
      for (const trigram of generateTrigrams(segments)) counts.set(trigram, (counts.get(trigram) ?? 0) + 1)
    const getCount = (trigram: string) => counts.get(trigram) ?? Infinity
    patterns.forEach((segments, index) => {
      const rarest = generateTrigrams(segments).reduce(
        (best, trigram) => (getCount(trigram) < getCount(best) ? trigram : best),
        '',
      )
      appendToBucket(this.byTrigram, rarest, index)
    })
  }

  /** Returns the pattern's index, or -1. */
  findFirstMatch(text: string): number {
    let best = Infinity
    for (const trigram of this.byTrigram.size > 0 ? ['', ...generateTrigrams([text])] : [])
      best = Math.min(
        best,
        this.byTrigram
          .get(trigram)
          ?.find(index => index >= best || matchesWildcard(text, this.patterns[index] ?? [])) ?? best,
      )
    return best === Infinity ? -1 : best
  }
}

/** Returns a predicate: whether any of `texts` matches a pattern. */
export function createAnyTextMatcher(texts: readonly string[]): (segments: readonly string[]) => boolean {
  const byTrigram = new Map<string, string[]>()
  for (const text of texts)
    for (const trigram of new Set(generateTrigrams([text]))) appendToBucket(byTrigram, trigram, text)
  return segments =>
    generateTrigrams(segments)
      .map((trigram): readonly string[] => byTrigram.get(trigram) ?? [])
      .reduce((fewest, candidates) => (candidates.length < fewest.length ? candidates : fewest), texts)
      .some(text => matchesWildcard(text, segments))
}
