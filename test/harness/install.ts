import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { DSH, getDshVersion, runChildProcess, useEnvironment } from './use-environment.ts'

export async function runSuccessfully(command, args, options) {
  const result = await runChildProcess(command, args, options)
  expect(result.status, result.stdout + result.stderr).toBe(0)
  return result.stdout
}

/**
 * `install` and `status` start DSH once to verify that it loads the plugin, which takes seconds. With these variables,
 * the `dsh` of `useEnvironmentWithDsh` reports success for that trial start without running it.
 */
export const stubTrialStart = () => ({ STUB_DSH_VERSION: getDshVersion() })

const DSH_WRAPPER = `#!/bin/sh
[ -z "$STUB_DSH_VERSION" ] || case "$*" in --version | *--help) exec echo "$STUB_DSH_VERSION" ;; esac
exec ${DSH} "$@"
`

/** A test environment with `dsh` on its PATH. */
export async function useEnvironmentWithDsh() {
  const environment = await useEnvironment()
  const prefix = join(environment.stage.root, 'prefix')
  mkdirSync(join(prefix, 'bin'), { recursive: true })
  writeFileSync(join(prefix, 'bin/dsh'), DSH_WRAPPER, { mode: 0o755 })
  environment.env.PATH = `${prefix}/bin:${environment.env.PATH}`
  return environment
}
