import { createSeededRandom } from '../test/harness/wait.ts'

const VERBS = 'get list create update delete search export import merge archive'.split(' ')
const NOUNS = 'order invoice ticket customer report channel cluster volume record project'.split(' ')

/** Tools of about 1 kB each, the mean of the real servers'. */
export function generateSyntheticTools(count) {
  const random = createSeededRandom(count)
  const generateWords = length =>
    Array.from({ length }, () => random.pick([...VERBS, ...NOUNS, 'the', 'of', 'with'])).join(' ')
  return Array.from({ length: count }, (_, index) => ({
    name: `${VERBS[index % 10]}_${NOUNS[Math.floor(index / 10) % 10]}_${index}`,
    description: `${generateWords(30)}.`,
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(
        NOUNS.slice(0, 6).map(noun => [noun, { type: 'string', description: generateWords(11) }]),
      ),
    },
  }))
}
