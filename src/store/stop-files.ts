import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ensurePrivateDirectory } from '../base/private-directory.ts'

/** One marker file per stopped main agent, since its schedules would otherwise resume it in the next host. */
export class StopFiles {
  private readonly directory: string

  constructor(directory: string) {
    this.directory = directory
  }

  has(id: string): boolean {
    return existsSync(this.getMarkerPath(id))
  }

  add(id: string): void {
    ensurePrivateDirectory(this.directory)
    writeFileSync(this.getMarkerPath(id), '', { mode: 0o600 })
  }

  delete(id: string): void {
    rmSync(this.getMarkerPath(id), { force: true })
  }

  private getMarkerPath(id: string): string {
    return join(this.directory, `session-${encodeURIComponent(id)}`)
  }
}
