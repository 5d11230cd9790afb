import * as fc from 'fast-check'
import { test } from 'vitest'
import { createUndoProperty } from '../harness/undo-property.ts'

// A run starts about 20 git processes, so this takes a tenth of `RUNS`.
test("an undo restores any checkpoint, can be undone, and keeps the user's later work", () =>
  fc.assert(createUndoProperty(true), { numRuns: Math.ceil(fc.readConfigureGlobal().numRuns / 10) }))
