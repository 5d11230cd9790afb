import {
  chownSync,
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { BIN, useEnvironment } from '../harness/use-environment.ts'

async function useHome() {
  const environment = await useEnvironment('deny: [bash(rm *)]')
  delete environment.env.NODE_COMPILE_CACHE
  const getVerdict = async () => (await environment.cli(['test', 'rm x'])).stdout.split('\n')[0]
  return { environment, getVerdict }
}

test('the compile cache is private, written once, and regenerated when it is corrupt', async () => {
  const { environment, getVerdict } = await useHome()
  expect(await getVerdict()).toBe('deny')
  const files = globSync(join(environment.paths.cache, '*/*'))
  expect(files).toHaveLength(1)
  const [file] = files
  const [original, { mtimeMs, mode }] = [readFileSync(file), statSync(file)]
  expect([statSync(environment.paths.cache).mode & 0o777, mode & 0o777]).toEqual([0o700, 0o600])
  expect(await getVerdict()).toBe('deny')
  expect(statSync(file).mtimeMs).toBe(mtimeMs)

  for (const corrupt of [Buffer.alloc(0), original.subarray(0, 5000), Buffer.from(original).fill(255, 5000)]) {
    writeFileSync(file, corrupt)
    expect(await getVerdict()).toBe('deny')
    expect(readFileSync(file).equals(corrupt)).toBe(false)
  }
})

test('an upgrade to a bundle of the same length does not run the cached code', async () => {
  const { environment } = await useHome()
  const copy = join(environment.stage.root, 'dist')
  cpSync(dirname(BIN), copy, { recursive: true })
  environment.bin = join(copy, 'bin.cjs')
  expect((await environment.cli(['queue'])).stdout).toContain('No request')
  writeFileSync(
    join(copy, 'main.js'),
    readFileSync(join(copy, 'main.js'), 'utf8').replaceAll('No request', 'No entries'),
  )
  expect((await environment.cli(['queue'])).stdout).toContain('No entries')
})

test('a missing home is not created, and nothing is cached in the temp directory', async () => {
  const { environment } = await useHome()
  const [home, tempDirectory] = ['missing-home', 'empty-temp'].map(name => join(environment.stage.root, name))
  mkdirSync(tempDirectory)
  Object.assign(environment.env, { DSH_HOME: home, TMPDIR: tempDirectory })
  expect((await environment.cli(['--help'])).stdout).toContain('Usage')
  expect([existsSync(home), existsSync(environment.paths.cache), readdirSync(tempDirectory)]).toEqual([
    false,
    false,
    [],
  ])
})

test('a command runs when the cache directory cannot be created', async () => {
  const { environment, getVerdict } = await useHome()
  writeFileSync(environment.paths.cache, '')
  expect(await getVerdict()).toBe('deny')
})

test.runIf(process.getuid() === 0)("root writes no compile cache in another user's home", async () => {
  const { environment, getVerdict } = await useHome()
  chownSync(environment.paths.guard, 1234, 1234)
  expect([await getVerdict(), existsSync(environment.paths.cache)]).toEqual(['deny', false])
})
