// Files in the `HOME` of a shared host. Each is removed when the current test finishes.
import { chmodSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { saveFile } from './test-environment.ts'

/** Returns the file's absolute path. */
export function saveHomeFile(environment, name, text) {
  const path = join(environment.stage.root, name)
  saveFile(path, text)
  onTestFinished(() => rmSync(path, { force: true }))
  return path
}

/** The `PATH` with which a host finds the programs of `installStubProgram` first. */
export const getStubSearchPath = environment => `${join(environment.stage.root, 'stubs')}:${process.env.PATH}`

export function installStubProgram(environment, name, script) {
  chmodSync(saveHomeFile(environment, join('stubs', name), `#!/bin/bash\n${script}`), 0o755)
}
