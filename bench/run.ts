// Runs the named suites, or all, and prints a Markdown table for each. docs/performance.md gives the methods.
import { cpus, totalmem } from 'node:os'

const SUITES = [
  'tokens',
  'bill',
  'search',
  'live',
  'rules',
  'confinement',
  'checkpoints',
  'network',
  'ui',
  'commands',
  'host',
  'latency',
  'scale',
  'features',
  'faults',
]
const requested = process.argv.length > 2 ? process.argv.slice(2) : SUITES
const unknown = requested.find(name => !SUITES.includes(name))
if (unknown) {
  console.error(`There is no suite "${unknown}". Choose from: ${SUITES.join(', ')}.`)
  process.exit(2)
}

process.env.LC_ALL = 'C.UTF-8'
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`,
)
for (const name of requested) {
  console.log(`\n## ${name}\n\n| | baseline | ours | |\n| --- | --- | --- | --- |`)
  await (await import(`./suites/${name}.ts`)).default()
}
