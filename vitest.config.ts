import { join } from 'node:path'
import { defineConfig } from 'vitest/config'

/** Tests that start no host and run no comparison with an external program. */
const QUICK = [
  'test/docs.test.ts',
  'test/{base,policy}/*.test.ts',
  'test/checkpoints/{properties,examples,store}.test.ts',
  'test/cli/compiled-code.test.ts',
  'test/rules/{confined,files,grants,losses,patches,program-effects,programs,systems,verdicts,warnings}.test.ts',
  'test/store/{audit,patch-entries,usage}.test.ts',
  'test/tui/{key-reader.test.ts,parts.test.tsx}',
  'test/faults/{grant-model,queue-model,pause-timeout}.test.ts',
]

/** Random operation sequences on real hosts, the fuzzers, and kills and full disks. */
const FAULTS = ['test/faults/{chaos,fuzz}.test.ts', 'test/checkpoints/faults.test.ts']

const ALL = 'test/**/*.test.{ts,tsx}'

export default defineConfig({
  test: {
    env: { LC_ALL: 'C.UTF-8', NO_COLOR: '', NODE_COMPILE_CACHE: join(import.meta.dirname, '.toolchain/compile-cache') },
    setupFiles: ['test/harness/setup.ts'],
    // A test often waits for its host, so this many keep two cores busy.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    projects: [
      { name: 'quick', include: QUICK },
      { name: 'host', include: [ALL], exclude: ['test/windows/**', ...QUICK, ...FAULTS] },
      { name: 'faults', include: FAULTS },
    ].map(test => ({ extends: true, test })),
  },
})
