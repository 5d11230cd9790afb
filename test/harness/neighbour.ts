import { join } from 'node:path'
import { getFixturePath, readLines } from './test-environment.ts'

export function createNeighbourPlugin(environment, config) {
  const log = join(environment.stage.root, 'neighbour.calls')
  return {
    row: { id: 'neighbour', name: getFixturePath('neighbour-plugin.mjs'), config: { log, ...config } },
    calls: () => readLines(log),
  }
}
