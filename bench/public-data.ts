import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { CHECKOUT } from '../test/harness/test-environment.ts'
import { printRow } from './measure.ts'

/** A file of public data from the directory `BENCH_DATA`. Prints a notice if it is missing. */
export function loadPublicData(name) {
  const path = join(process.env.BENCH_DATA ?? join(CHECKOUT, '../shared/data'), name)
  if (!existsSync(path)) return void printRow(`skipped: set BENCH_DATA to a directory that has ${name}`)
  if (!name.endsWith('.jsonl.gz')) return JSON.parse(readFileSync(path, 'utf8'))
  return gunzipSync(readFileSync(path))
    .toString()
    .trim()
    .split('\n')
    .map(line => JSON.parse(line))
}
