import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { describeError, ignoreMissingFile } from '../base/user-facing-error.ts'
import type { Paths } from '../base/paths.ts'
import { isPolicyFileLost, type PolicyFiles } from '../policy/effective-policy.ts'
import { parsePolicyFile } from '../policy/parse.ts'
import { readYamlFile, type YamlFile } from '../policy/yaml/file.ts'

/** `good`: a version that loaded. `unloaded`: text that a save replaced, and that never was in force. */
export type BackupKind = 'good' | 'unloaded'

/** Newest first. A name starts with a monotonic number, even if the clock goes backwards. */
export const listBackupNames = (paths: Paths, kind: BackupKind): string[] =>
  (ignoreMissingFile(() => readdirSync(paths.backups)) ?? [])
    .filter(name => new RegExp(`^\\d{13}-\\d+\\.${kind}\\.yaml$`).test(name))
    .sort()
    .reverse()

function* readBackups(paths: Paths): Generator<{ savedAt: number; source: YamlFile }> {
  for (const name of listBackupNames(paths, 'good'))
    yield { savedAt: Number.parseInt(name), source: readYamlFile(join(paths.backups, name)) }
}

const isValidBackup = ({ source }: { source: YamlFile }): boolean => parsePolicyFile(source).policy?.isEmpty === false

/** Newest first. Skips corrupted backups. */
export const listValidBackups = (paths: Paths) => [...readBackups(paths).filter(isValidBackup)]

function readLastValidBackup(paths: Paths): YamlFile {
  try {
    const backup = readBackups(paths).find(isValidBackup)
    if (backup) return backup.source
    if (listBackupNames(paths, 'good').length > 0)
      return { kind: 'unreadable', problem: { key: 'policy.backupsDamaged' } }
    // Reading a nonexistent entry distinguishes an empty directory from a dangling symlink.
    return readYamlFile(join(paths.backups, 'none'))
  } catch (error) {
    return { kind: 'unreadable', problem: { key: 'policy.unreadable', params: { cause: describeError(error) } } }
  }
}

export function readPolicyFiles(paths: Paths): PolicyFiles {
  const source = readYamlFile(paths.policy)
  return isPolicyFileLost(source) ? { source, lastGood: readLastValidBackup(paths) } : { source }
}
