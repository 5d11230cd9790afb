import MiniSearch from 'minisearch'
import { stemmer } from 'stemmer'

export const MAX_QUERY_RESULTS = 5

/** Results below this fraction of the best score are dropped, because each loaded schema costs tokens on every step. */
const MIN_SCORE_RATIO = 0.15

const STOP_WORDS = new Set(
  `a about all also am an and any are as at be been but by can could did do does for from give has have help how i if in
  into is it its know let like looking m me more mcp my need of on or our please provide s should so some tell that the
  their them there these this those to tool use want was we what when where which who will with would you your`.split(
    /\s+/,
  ),
)

interface Searchable {
  name: string
  description: string
}

const splitWords = (text: string): string[] =>
  // Chinese has no spaces, so each of its characters is a word.
  text
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, ' ')
    .toLowerCase()
    .match(/\p{Script=Han}|[^\P{L}\p{Script=Han}]+|\p{N}+/gu) ?? []

const toSearchTerm = (word: string): string | null => (STOP_WORDS.has(word) ? null : stemmer(word))

function buildIndex(tools: readonly Searchable[]): MiniSearch<Searchable> {
  // Thousands of descriptions share a few hundred words.
  const terms = new Map<string, string | null>()
  const processTerm = (word: string) => (terms.has(word) ? terms : terms.set(word, toSearchTerm(word))).get(word)
  const index = new MiniSearch<Searchable>({
    idField: 'name',
    fields: ['text'],
    extractField: ({ name, description }, field) => (field === 'name' ? name : `${name} ${description}`),
    tokenize: splitWords,
    processTerm,
  })
  index.addAll(tools)
  return index
}

const indexes = new WeakMap<readonly Searchable[], MiniSearch<Searchable>>()

/** The names of the `tools` that best match `query`, best first. The index is built on the first query. */
export function searchTools(tools: readonly Searchable[], query: string): string[] {
  const index = indexes.get(tools) ?? buildIndex(tools)
  indexes.set(tools, index)
  const results = index
    .search(query, {
      tokenize: text => [...new Set(splitWords(text))],
      processTerm: toSearchTerm,
      bm25: { k: 1.2, b: 0.75, d: 0 },
    })
    // The library multiplies by the number of terms that match, which favours long descriptions.
    .map(({ id, score, queryTerms }) => ({ name: String(id), score: score / queryTerms.length }))
    .sort((a, b) => b.score - a.score)
  const minScore = (results[0]?.score ?? 0) * MIN_SCORE_RATIO
  return results.slice(0, MAX_QUERY_RESULTS).flatMap(({ name, score }) => (score >= minScore ? name : []))
}
