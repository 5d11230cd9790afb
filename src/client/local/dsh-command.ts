import { rmSync, writeFileSync } from 'node:fs'
import { join, resolve as resolvePath } from 'node:path'
import { spawn } from 'cross-spawn'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { MIN_DSH_VERSION, NAME, REQUIRED_SERVICE } from '../../base/package.ts'
import type { Paths } from '../../base/paths.ts'
import { isOlderVersion } from '../../base/versions.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import { AGENT_LOOP_ROW } from './plugin-row.ts'

const START_TIMEOUT_MS = 90_000

/** The rows that read the command line of DSH's own apps. Without them, the apps wait and never open a port or a session. */
const APP_STARTUP_ROWS = ['web-startup', 'headless-startup', 'acp-app-startup', 'sdk-app-startup']

/** A plugin that exits once the loader has settled, with status 1 if `config.service` is set and missing. */
const PROBE_PLUGIN_SOURCE = `export const inject = ['loader']
export function apply(ctx, { service }) {
  const exit = () => {
    if (!service || ctx.get(service)) process.exit(0)
    // DSH prints the cause, and may then exit by itself.
    process.exitCode = 1
    setTimeout(() => process.exit(1), 2000)
  }
  ctx.loader.await().then(exit, exit)
}
`

interface DshExitResult {
  ok: boolean
  /** The last 4000 characters of stdout and stderr, without stack frames. */
  output: string
}

/** Runs the user's `dsh` executable with `DSH_HOME` set to `paths.home`. */
export class DshCommand {
  private readonly paths: Paths
  readonly command: string

  constructor(paths: Paths, command = 'dsh') {
    this.paths = paths
    // A relative path must survive a change of directory, since `install` stores it.
    this.command = /[\\/]/.test(command) ? resolvePath(command) : command
  }

  async readVersion(): Promise<string> {
    const { ok, output } = await this.runProcess(this.command, ['--version'], START_TIMEOUT_MS)
    if (!ok) throw new UserFacingError('install.noDsh', { dsh: this.command, cause: output })
    return /\d+\.\d+\.\d+\S*/.exec(output)?.[0] ?? output
  }

  async requireSupportedVersion(): Promise<string> {
    const version = await this.readVersion()
    if (isOlderVersion(version, MIN_DSH_VERSION))
      throw new UserFacingError('install.oldDsh', { version, minimum: MIN_DSH_VERSION })
    return version
  }

  /** Makes DSH create the standard dsh profile `name`. */
  async createProfile(name: string): Promise<void> {
    const { ok, output } = await this.runProcess(this.command, ['--profile', name, '--dump-default-config'])
    if (!ok) throw new UserFacingError('install.failed', { name, output })
  }

  async removePlugin(name: string): Promise<void> {
    const pnpm = await this.runProcess('pnpm', ['--version'])
    if (!pnpm.ok) throw new UserFacingError('install.noPnpm', { name, cause: pnpm.output })
    const { ok, output } = await this.runProcess(this.command, ['plugin', '--profile', name, 'remove', NAME])
    if (!ok) throw new UserFacingError('install.failed', { name, output })
  }

  /**
   * Loads every plugin of `dshProfile`, but not its app, and succeeds if the guard loads. `pluginFile` replaces the
   * installed plugin, and `null` disables it. An app that is not in `APP_STARTUP_ROWS` only prints its help.
   */
  async tryStart(dshProfile: string, pluginFile?: string | null): Promise<DshExitResult> {
    const [probePath = '', patchPath = ''] = ['mjs', 'yml'].map(type =>
      join(this.paths.guard, `probe-${process.pid}.${type}`),
    )
    const probeRow = {
      id: `${NAME}-probe`,
      name: probePath,
      config: { service: pluginFile === null ? '' : REQUIRED_SERVICE },
    }
    const rows = [
      ...[...APP_STARTUP_ROWS, ...(pluginFile === undefined ? [] : [NAME])].map(id => ({ id, disabled: true })),
      // This was the row's id in 0.1.0. DSH skips the patch for another package's row.
      ...(pluginFile === undefined ? [] : [{ id: 'guard', name: NAME, disabled: true }]),
      ...(pluginFile === null ? [{ id: AGENT_LOOP_ROW, inject: [] }] : []),
      { insert: [probeRow, ...(pluginFile ? [{ id: `${NAME}-candidate`, name: pluginFile }] : [])] },
    ]
    ensurePrivateDirectory(this.paths.guard)
    writeFileSync(probePath, PROBE_PLUGIN_SOURCE)
    writeFileSync(patchPath, JSON.stringify(rows))
    try {
      return await this.runProcess(
        this.command,
        ['--profile', dshProfile, '--patch', patchPath, '--help'],
        START_TIMEOUT_MS,
      )
    } finally {
      for (const file of [probePath, patchPath]) rmSync(file, { force: true })
    }
  }

  private runProcess(command: string, args: string[], timeout?: number): Promise<DshExitResult> {
    return new Promise(resolve => {
      let output = ''
      const child = spawn(command, args, {
        stdio: ['ignore', 'pipe', 'pipe'],
        env: { ...process.env, DSH_HOME: this.paths.home },
        timeout,
        killSignal: 'SIGKILL',
      })
      for (const stream of [child.stdout, child.stderr])
        stream
          ?.setEncoding('utf8')
          .on('data', text => (output = (output + text.replace(/^\s+at .*\n/gm, '')).slice(-4000)))
      child.on('error', error => resolve({ ok: false, output: error.message }))
      child.on('close', code => resolve({ ok: code === 0, output: output.trim() }))
    })
  }
}
