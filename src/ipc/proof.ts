import { hash } from 'node:crypto'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { isOwnedByCurrentUser, lstatPath } from '../base/file-stats.ts'
import { secureRunDirectory } from './endpoint.ts'

// A sandboxed command can read any secret and connect to any socket, but cannot write to `runDirectory`. The hash
// includes `host`, so that an impostor cannot relay a real host's challenge to a client.
const getProofPath = (runDirectory: string, host: string, challenge: string): string =>
  join(runDirectory, `${hash('sha256', `${host}\0${challenge}`)}.proof`)

export interface AccessProof {
  /** Deletion also requires write access, so it authenticates the host. */
  isConsumed(): boolean
  /** Removes it, in case the host never does. */
  remove(): void
}

export function createAccessProof(runDirectory: string, host: string, challenge: string): AccessProof {
  const path = getProofPath(runDirectory, host, challenge)
  writeFileSync(path, '', { flag: 'wx', mode: 0o600 })
  return { isConsumed: () => !lstatPath(path), remove: () => rmSync(path, { force: true }) }
}

/** Deletes the proof file, so that it cannot be replayed. */
export function consumeAccessProof(runDirectory: string, host: string, challenge: string): boolean {
  secureRunDirectory(runDirectory)
  const path = getProofPath(runDirectory, host, challenge)
  const stats = lstatPath(path)
  if (!stats?.isFile() || !isOwnedByCurrentUser(stats)) return false
  rmSync(path)
  return true
}
