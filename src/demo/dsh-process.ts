import type { ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { spawn } from 'cross-spawn'
import { describeError, UserFacingError } from '../base/user-facing-error.ts'
import type { IsolatedEnvironment } from './isolated-environment.ts'
import { WebApi } from './web-api.ts'

/** A plugin that terminates the host when its stdin closes, so that even `kill -9` on this process leaves no orphan. */
const WATCHDOG_PLUGIN = `export function apply(ctx) {
  const stop = () => process.kill(process.pid, 'SIGTERM')
  process.stdin.on('end', stop).resume().unref()
}
`

/** The DSH that `./dev` installs in a checkout. */
export const getPinnedDsh = (checkout: string): string => join(checkout, '.toolchain/dsh/bin/dsh')

export interface DshLaunchOptions {
  /** A `dsh` command, or its `bin.js`. */
  dsh: string
  dshProfile: string
  args: readonly string[]
  /** Loader rows to mount without installing them. */
  rows: readonly object[]
  /** Patches for existing loader rows. */
  patches?: readonly object[]
  environment: NodeJS.ProcessEnv
  /** A command prefix, placed before `dsh` in the argv. */
  wrapper?: readonly string[]
}

/** A real `dsh` child process in an `IsolatedEnvironment`. */
export class DshProcess {
  readonly child: ChildProcess
  /** Resolves to the exit code. */
  readonly exited: Promise<number | null>
  output = ''
  private readonly serverUrl = Promise.withResolvers<string>()
  private apiPromise: Promise<WebApi> | undefined

  constructor(
    isolatedEnvironment: IsolatedEnvironment,
    { dsh, dshProfile, args, rows, patches = [], environment, wrapper = [] }: DshLaunchOptions,
  ) {
    const watchdogPath = join(isolatedEnvironment.root, 'watchdog.mjs')
    const patch = join(isolatedEnvironment.root, `${randomUUID()}.patch.yml`)
    writeFileSync(watchdogPath, WATCHDOG_PLUGIN)
    writeFileSync(patch, JSON.stringify([{ insert: [{ id: 'watchdog', name: watchdogPath }, ...rows] }, ...patches]))

    const [command = dsh, ...leadingArgs] = [...wrapper, ...(dsh.endsWith('.js') ? [process.execPath] : []), dsh]
    this.child = spawn(command, [...leadingArgs, '--profile', dshProfile, '--patch', patch, ...args], {
      cwd: isolatedEnvironment.workspace,
      env: environment,
    })
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', text => {
        this.output += text
        const url = /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(this.output)?.[0]
        if (url) this.serverUrl.resolve(url)
      })
    }
    this.exited = new Promise(resolve => {
      this.child.on('close', resolve).on('error', error => {
        this.output += describeError(error)
        resolve(null)
      })
    })
  }

  /** Resolves once the web host listens, and rejects if it exits first. */
  connectApi(): Promise<WebApi> {
    const rejectWithOutput = () => Promise.reject(new UserFacingError('demo.dshFailed', { output: this.output.trim() }))
    return (this.apiPromise ??= Promise.race([this.serverUrl.promise, this.exited.then(rejectWithOutput)]).then(
      WebApi.connect,
    ))
  }

  /** DSH force-exits if its shutdown takes more than five seconds. */
  async stop(): Promise<void> {
    this.child.kill('SIGTERM')
    await this.exited
  }
}

export const WEB_ARGS = ['--no-open', '--port', '0']
