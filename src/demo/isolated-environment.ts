import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { NAME } from '../base/package.ts'

/** Temporary directories for a real DSH. They are outside `/tmp`, which its sandbox can write. */
export class IsolatedEnvironment {
  readonly root = realpathSync(mkdtempSync(join(process.platform === 'win32' ? homedir() : '/var/tmp', `${NAME}-`)))
  readonly home: string
  readonly workspace = this.createDirectory('app')
  /** A directory that the sandbox cannot write. */
  readonly outsideDirectory = this.createDirectory('releases')
  private readonly tempDirectory = this.createDirectory('tmp')

  constructor(homeName = 'home') {
    this.home = this.createDirectory(homeName)
  }

  /** `process.env` without the user's DSH, XDG and proxy variables, pointed at `modelUrl`. */
  getProcessEnv(modelUrl: string): NodeJS.ProcessEnv {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(?:DSH_|DEEPSEEK_|GUARD_TUI_|XDG_)|_proxy$/i.test(name),
    )
    return {
      ...Object.fromEntries(inherited),
      HOME: this.root,
      TMPDIR: this.tempDirectory,
      DSH_HOME: this.home,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_BASE_URL: modelUrl,
      DEEPSEEK_API_KEY: 'scripted',
    }
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 })
  }

  createDirectory(name: string): string {
    const path = join(this.root, name)
    mkdirSync(path, { recursive: true, mode: 0o700 })
    return path
  }
}
