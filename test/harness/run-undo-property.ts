// Checks the undo property with what Wine supports. Usage: SEED RUNS
import assert from 'node:assert/strict'
import { renameSync } from 'node:fs'
import * as fc from 'fast-check'
import { CheckpointStage, readTree } from './checkpoint-stage.ts'
import { createUndoProperty } from './undo-property.ts'

const [seed, numRuns] = process.argv.slice(2).map(Number)
await fc.assert(createUndoProperty(false), { seed, numRuns, endOnFailure: true })

// On a file system that ignores case, the old name still resolves after such a rename.
using stage = new CheckpointStage()
stage.writeFiles({ readme: 'a', 'src/a': 'b' })
const expected = readTree(stage.workspace)
await stage.runCall(() => {
  // Wine ignores a direct rename that changes only the case.
  for (const name of ['readme', 'src']) {
    renameSync(stage.resolvePath(name), stage.resolvePath('temporary'))
    renameSync(stage.resolvePath('temporary'), stage.resolvePath(name.toUpperCase()))
  }
})
await stage.undoSession()
assert.deepEqual(readTree(stage.workspace), expected)
console.log('passed')
