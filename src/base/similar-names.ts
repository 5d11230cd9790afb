import { distance } from 'fastest-levenshtein'

/** Detects transpositions, which count as edit distance 1. */
const sortCharacters = (name: string): string => [...name].sort().join('')

/** Returns at most `maxCount` of the `candidates` closest to `name`, best first. */
export function findSimilarNames(name: string, candidates: Iterable<string>, maxCount = 1): string[] {
  const requested = name.toLowerCase()
  const maxDistance = Math.min(4, Math.max(requested.length > 2 ? 2 : 1, Math.floor(requested.length / 3)))
  const matches: [string, number][] = []
  for (const candidate of candidates) {
    const lowerCandidate = candidate.toLowerCase()
    // A missing `mcp__server__` prefix counts as edit distance 1.
    if (lowerCandidate.endsWith(`__${requested}`)) matches.push([candidate, 1])
    else if (Math.abs(lowerCandidate.length - requested.length) <= maxDistance) {
      const editDistance = distance(requested, lowerCandidate)
      matches.push([
        candidate,
        editDistance === 2 && sortCharacters(lowerCandidate) === sortCharacters(requested) ? 1 : editDistance,
      ])
    }
  }
  return matches
    .filter(([, editDistance]) => editDistance <= maxDistance)
    .sort((a, b) => a[1] - b[1])
    .slice(0, maxCount)
    .map(([candidate]) => candidate)
}
