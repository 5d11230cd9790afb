import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { FileIndex } from '../../src/confinement/backend/file-index.ts'

const isTarget = name => name === 'key'
const path = fc.array(fc.constantFrom('a', 'b', 'key'), { minLength: 1, maxLength: 3 }).map(names => names.join('/'))
const CHANGES = {
  write: to => writeFileSync(to, ''),
  makeDirectory: to => mkdirSync(to),
  remove: to => rmSync(to, { recursive: true }),
  move: (to, from) => existsSync(from) && renameSync(from, to),
}
const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), path, path)

test.each([true, false])('the index matches a fresh walk after any changes; watching: %s', async watches => {
  const parent = mkdtempSync(join(tmpdir(), 'index-'))
  onTestFinished(() => rmSync(parent, { recursive: true }))
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(change, { maxLength: 6 })), async rounds => {
      const root = mkdtempSync(join(parent, 'run-'))
      const index = new FileIndex(root, Infinity, watches)
      onTestFinished(() => index.close())
      for (const changes of rounds) {
        for (const [kind, to, from] of changes) {
          try {
            mkdirSync(dirname(join(root, to)), { recursive: true })
            CHANGES[kind](join(root, to), join(root, from))
          } catch {
            // A file is in the way, or there is nothing to change.
          }
        }
        await index.update()
        const walked = readdirSync(root, { recursive: true }).filter(entry => isTarget(basename(entry)))
        expect(index.find(isTarget).toSorted()).toEqual(walked.map(entry => join(root, entry)).toSorted())
      }
    }),
  )
})
