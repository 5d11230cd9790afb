// Only DSH can tell whether it loads the plugin. A trial start takes seconds, so a success is cached.
import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { ignoreMissingFile } from '../../base/user-facing-error.ts'
import type { Paths } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import type { Message } from '../../base/translate.ts'
import { DshCommand } from './dsh-command.ts'
import { describeDshProfiles, DESKTOP_PROFILE } from './dsh-profiles.ts'
import { getPluginCopyDirectory, getPatchPath } from './installed-plugin.ts'

interface VerifiedStarts {
  /** The `dsh` executable that `install` used. */
  dsh?: string
  /** For each dsh profile, the fingerprint of its last successful start. */
  fingerprints?: Record<string, string>
}

function readVerifiedStarts(paths: Paths): VerifiedStarts {
  try {
    return Object(JSON.parse(readFileSync(paths.verifiedStart, 'utf8')))
  } catch {
    // A missing or damaged cache costs one trial start.
    return {}
  }
}

function getFingerprint(paths: Paths, dshVersion: string, dshProfile: string): string {
  const files = [
    join(getPluginCopyDirectory(paths), 'dist/plugin.js'),
    join(paths.dshProfiles, dshProfile, 'package.json'),
    getPatchPath(paths, dshProfile),
    getPatchPath(paths),
  ]
  return hash(
    'sha256',
    [dshVersion, ...files.map(file => ignoreMissingFile(() => readFileSync(file, 'utf8')))].join('\0'),
  )
}

export function recordVerifiedStart(
  paths: Paths,
  dsh: string,
  dshVersion: string,
  dshProfiles: readonly string[],
): void {
  const fingerprints = { ...readVerifiedStarts(paths).fingerprints }
  for (const name of dshProfiles) fingerprints[name] = getFingerprint(paths, dshVersion, name)
  ensurePrivateDirectory(paths.guard)
  writeFileAtomic.sync(paths.verifiedStart, JSON.stringify({ dsh, fingerprints }))
}

/** Returns a problem for each dsh profile whose patch files are correct, and in which DSH does not load the plugin. */
export async function verifyStarts(paths: Paths): Promise<Message[]> {
  const profiles = describeDshProfiles(paths).filter(
    ({ name, mounted, problem }) => mounted && !problem && name !== DESKTOP_PROFILE,
  )
  const { dsh: command, fingerprints = {} } = readVerifiedStarts(paths)
  const dsh = new DshCommand(paths, command)
  const version = profiles.length > 0 ? await dsh.readVersion().catch(() => undefined) : undefined
  if (version === undefined) return []
  const problems: Message[] = []
  for (const { name } of profiles) {
    if (fingerprints[name] === getFingerprint(paths, version, name)) continue
    const { ok, output } = await dsh.tryStart(name)
    if (ok) recordVerifiedStart(paths, dsh.command, version, [name])
    else problems.push({ key: 'status.notLoaded', params: { name, version, output } })
  }
  return problems
}
