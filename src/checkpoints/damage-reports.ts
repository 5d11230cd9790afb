import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { ignoreMissingFile } from '../base/user-facing-error.ts'
import type { ObjectStore } from './object-store.ts'

export const getDamageReportPath = (store: ObjectStore): string => join(store.directory, 'damaged.txt')

/** Records the `paths` whose saved version a restore found damaged, for `status`. */
export function reportDamage(store: ObjectStore, workspace: string, paths: readonly string[]): void {
  if (paths.length > 0)
    writeFileSync(getDamageReportPath(store), paths.map(path => `${resolve(workspace, path)}\0`).join(''))
}

export const listDamagedPaths = (store: ObjectStore): string[] =>
  ignoreMissingFile(() => readFileSync(getDamageReportPath(store), 'utf8'))
    ?.split('\0')
    .slice(0, -1) ?? []
