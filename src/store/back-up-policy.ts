import { rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { Paths } from '../base/paths.ts'
import { ensurePrivateDirectory } from '../base/private-directory.ts'
import { readYamlFile, getYamlText } from '../policy/yaml/file.ts'
import { listBackupNames, type BackupKind } from './policy-backups.ts'

const MAX_BACKUP_COUNT = 10

/** Does nothing if `text` equals the newest backup of `kind`. */
export function backUpPolicy(paths: Paths, text: string, kind: BackupKind = 'good'): void {
  const names = listBackupNames(paths, kind)
  const [newest = '0'] = names
  if (getYamlText(readYamlFile(join(paths.backups, newest))) === text) return
  ensurePrivateDirectory(paths.backups)
  const sequenceNumber = Math.max(Date.now(), Number.parseInt(newest) + 1)
  writeFileAtomic.sync(join(paths.backups, `${sequenceNumber}-${process.pid}.${kind}.yaml`), text, { mode: 0o600 })
  for (const expiredName of names.slice(MAX_BACKUP_COUNT - 1)) rmSync(join(paths.backups, expiredName), { force: true })
}
