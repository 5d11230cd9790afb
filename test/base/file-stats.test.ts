import { relative } from 'node:path'
import * as fc from 'fast-check'
import { containsPath } from '../../src/base/paths.ts'
import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { CHECKOUT, runChildProcess, useEnvironment } from '../harness/use-environment.ts'

const buildImportExpression = path => `(await import('${CHECKOUT}/src/${path}'))`

test.each([
  [
    'watching',
    `const { watchPath } = ${buildImportExpression('base/watch-path.ts')}, access = path => watchPath(path, () => {})`,
  ],
  ['reading a policy', `const access = ${buildImportExpression('policy/yaml/file.ts')}.readYamlFile`],
  [
    'reading the target of a write',
    `const access = ${buildImportExpression('plugin/requests/file-change.ts')}.readTarget`,
  ],
])("after %s on a pipe, the process's module loader resolves links", async (_, setupCode) => {
  const environment = await useEnvironment()
  mkdirSync(environment.outside('real'))
  symlinkSync('real', environment.outside('link'))
  for (const name of ['warm.js', 'module.js']) writeFileSync(environment.outside(`real/${name}`), '')
  execFileSync('mkfifo', [environment.outside('pipe')])
  const script = `${setupCode}
    const require = (await import('node:module')).createRequire(process.cwd() + '/')
    require.resolve('./real/warm.js')
    access(process.cwd() + '/pipe')
    console.log(require.resolve('./link/module.js'))`

  const { stdout } = await runChildProcess(process.execPath, ['--input-type=module', '-e', script], {
    cwd: environment.stage.outsideDirectory,
  })
  expect(stdout).toBe(environment.outside('real/module.js\n'))
})

test('containsPath is true exactly when the relative path does not start with `..`', async () => {
  const path = fc.array(fc.constantFrom('a', 'ab', '.a', '..a', '.', '..', '')).map(parts => `/${parts.join('/')}`)
  await fc.assert(
    fc.property(path, path, (directory, inner) => {
      for (const each of [inner, directory + inner, directory + inner.slice(1)])
        expect(containsPath(directory, each)).toBe(relative(directory, each).split('/')[0] !== '..')
    }),
  )
})
