import { stemmer } from 'stemmer'
import { searchTools } from '../../src/plugin/loading/tool-search.ts'
import { printRow } from '../measure.ts'
import { loadPublicData } from '../public-data.ts'

const extractStems = text =>
  (
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).map(stemmer)

/** Okapi BM25 with its usual constants, over each tool's name and description. */
function createBm25Search(tools) {
  const texts = tools.map(({ name, description }) => extractStems(`${name} ${description}`))
  const counts = texts.map(text => Map.groupBy(text, stem => stem))
  const mean = texts.flat().length / texts.length
  return query => {
    const scores = tools.map(() => 0)
    for (const stem of extractStems(query)) {
      const documentFrequency = counts.filter(each => each.has(stem)).length
      const idf = Math.log(1 + (tools.length - documentFrequency + 0.5) / (documentFrequency + 0.5))
      counts.forEach((each, index) => {
        const count = each.get(stem)?.length ?? 0
        scores[index] += (idf * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * texts[index].length) / mean))
      })
    }
    return [...tools.keys()]
      .sort((a, b) => scores[b] - scores[a])
      .slice(0, 5)
      .map(index => tools[index].name)
  }
}

export default () => {
  for (const file of ['livemcpbench.json', 'toole.json']) {
    const data = loadPublicData(file)
    if (!data) continue
    const own = new Map(
      data.tools.map(([server, name, description]) => [
        server ? `mcp__${server}__${name}` : name,
        { name, description },
      ]),
    )
    const tools = [...own].map(([name, { description }]) => ({ name, description: description ?? '' }))
    const [theirs, ours] = [createBm25Search(tools), query => searchTools(tools, query)].map(
      search =>
        (100 *
          data.queries.filter(([query, expected]) => search(query).some(name => expected.includes(own.get(name).name)))
            .length) /
        data.queries.length,
    )
    printRow(
      `${file}: a labelled tool in the top five; BM25 with stemming`,
      `${theirs.toFixed(1)}%`,
      `${ours.toFixed(1)}%`,
      `+${(ours - theirs).toFixed(1)} points`,
    )
  }
}
