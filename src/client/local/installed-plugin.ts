// `install` writes one copy of the plugin to the home, and two patch entries that load and require it.
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { ignoreMissingFile } from '../../base/user-facing-error.ts'
import { lstatPath } from '../../base/file-stats.ts'
import { NAME, getPackageRoot, REQUIRED_SERVICE, VERSION } from '../../base/package.ts'
import { PATCH_FILE, type Paths } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import { editPatchFile, type PatchEntry } from '../../store/patch-entries.ts'
import { AGENT_LOOP_ROW } from './plugin-row.ts'

const PLUGIN_FILE = 'dist/plugin.js'
const COPIED_FILES = ['dist/licenses.txt', 'LICENSE', 'locale/en.json', 'locale/ru.json', 'locale/zh.json', PLUGIN_FILE]

/** The path is the same for every version, so an upgrade does not make a running DSH restart its agent loop. */
export const getPluginCopyDirectory = (paths: Paths): string => join(paths.packages, NAME)

export const getBundledPluginFile = (): string => join(getPackageRoot(), PLUGIN_FILE)

/** Without `dshProfile`, the home's own patch file, which applies to every dsh profile. */
export const getPatchPath = (paths: Paths, dshProfile?: string): string =>
  join(dshProfile === undefined ? paths.home : join(paths.dshProfiles, dshProfile), PATCH_FILE)

/** Copies the running package's plugin into the home, where no agent can write. Returns whether a file changed. */
export function writePluginCopy(paths: Paths): boolean {
  // No `engines.dsh`: DSH would skip the plugin without the plugin's own explanation.
  const manifest = { name: NAME, version: VERSION, type: 'module' }
  const files = COPIED_FILES.map(file => [file, readFileSync(join(getPackageRoot(), file))] as const)
  ensurePrivateDirectory(paths.guard)
  let hasChanged = false
  for (const [file, content] of [...files, ['package.json', Buffer.from(JSON.stringify(manifest))] as const]) {
    const path = join(getPluginCopyDirectory(paths), file)
    if (ignoreMissingFile(() => readFileSync(path))?.equals(content)) continue
    mkdirSync(dirname(path), { recursive: true })
    writeFileAtomic.sync(path, content)
    hasChanged = true
  }
  return hasChanged
}

const isGuardEntry = ({ id, inject, insert }: PatchEntry): boolean =>
  (insert?.length === 1 && insert[0]?.id === NAME) ||
  (id === AGENT_LOOP_ROW && [inject].flat().includes(REQUIRED_SERVICE))

/** Returns whether the file changed. */
export function addPatchEntries(paths: Paths, patchPath: string): boolean {
  // DSH resolves the name against the patch file, so the home can be moved.
  const name = `./${relative(dirname(patchPath), join(getPluginCopyDirectory(paths), PLUGIN_FILE)).replaceAll(sep, '/')}`
  const append = [{ insert: [{ id: NAME, name }] }, { id: AGENT_LOOP_ROW, inject: [REQUIRED_SERVICE] }]
  return editPatchFile(patchPath, { remove: isGuardEntry, append })
}

/** Returns whether the file changed. */
export function removePatchEntries(paths: Paths, patchPath: string): boolean {
  const hasChanged = editPatchFile(patchPath, { remove: isGuardEntry })
  const isRemovable = hasChanged && patchPath === getPatchPath(paths) && !lstatPath(patchPath)?.isSymbolicLink()
  if (isRemovable && readFileSync(patchPath, 'utf8').trim() === '[]') rmSync(patchPath)
  return hasChanged
}
