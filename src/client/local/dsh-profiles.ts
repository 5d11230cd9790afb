import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ignoreMissingFile } from '../../base/user-facing-error.ts'
import { NAME } from '../../base/package.ts'
import { PATCH_FILE, type Paths } from '../../base/paths.ts'
import type { HomeInfo } from '../../ipc/home-protocol.ts'
import { readPatches, type PatchFile } from '../../policy/import/patch-file.ts'
import { identifyLegacyPlugin } from '../../policy/legacy-plugins.ts'
import { readYamlFile, readRequiredText, getYamlText } from '../../policy/yaml/file.ts'
import { findGuardRow } from './plugin-row.ts'

/** The dsh profile of DSH's Desktop app, which only that app may change. */
export const DESKTOP_PROFILE = 'desktop'

interface Manifest {
  version?: string
  dependencies?: Record<string, string>
  dsh?: { profile?: { bundles?: string[] }; bundle?: { patch?: string | string[] } }
}

/** Returns `{}` for a missing or invalid manifest, which DSH itself reports at startup. */
export function readManifest(directory: string): Manifest {
  try {
    return JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8')) as Manifest
  } catch {
    return {}
  }
}

export const listDshProfiles = (paths: Paths): string[] =>
  (ignoreMissingFile(() => readdirSync(paths.dshProfiles)) ?? []).filter(name =>
    existsSync(join(paths.dshProfiles, name, 'package.json')),
  )

/** DSH applies the home's own patch file after that of the dsh profile. */
const listPatchPaths = (paths: Paths, dshProfile: string): string[] =>
  [join(paths.dshProfiles, dshProfile, PATCH_FILE), join(paths.home, PATCH_FILE)].filter(existsSync)

export const readProfilePatchFiles = (paths: Paths, dshProfile: string): PatchFile[] =>
  listPatchPaths(paths, dshProfile).map(path => ({ path, text: readRequiredText(path) }))

const readPatchFiles = (files: readonly string[]): PatchFile[] =>
  files.map(path => ({ path, text: getYamlText(readYamlFile(path)) }))

/** Patch files of a dsh profile's added `bundles`. DSH's built-in bundles are elsewhere, and have no guard row. */
const listBundlePatchPaths = (directory: string, bundles: readonly string[]): string[] =>
  bundles.flatMap(bundle => {
    const root = join(directory, 'node_modules', bundle)
    return [readManifest(root).dsh?.bundle?.patch ?? []].flat().map(file => join(root, file))
  })

function findOldPlugins(patches: readonly PatchFile[], bundles: readonly string[]): string[] {
  const files = patches.filter(({ text }) => /-tool-(?:filter|guard)/i.test(text))
  const mounted = new Set<string>(bundles.flatMap(bundle => identifyLegacyPlugin('', bundle) ?? []))
  try {
    for (const [plugin, { disabled }] of Object.entries(readPatches(files)))
      mounted[disabled ? 'delete' : 'add'](plugin)
  } catch {
    // The `import` command reports the parse error.
  }
  return [...mounted]
}

export function describeDshProfiles(paths: Paths): HomeInfo['dshProfiles'] {
  return listDshProfiles(paths).map(name => {
    const directory = join(paths.dshProfiles, name)
    const bundles = readManifest(directory).dsh?.profile?.bundles ?? []
    const patches = readPatchFiles(listPatchPaths(paths, name))
    // YAML parsing dominates startup time, so files that cannot affect the guard's row are skipped.
    const { pluginFile, ...row } = findGuardRow(
      [...readPatchFiles(listBundlePatchPaths(directory, bundles)), ...patches].filter(({ text }) =>
        /guard|agent-loop/.test(text),
      ),
    )
    const root = bundles.includes(NAME)
      ? join(directory, 'node_modules', NAME)
      : pluginFile && join(pluginFile, '../..')
    return {
      name,
      plugin: (root && readManifest(root).version) || null,
      ...row,
      oldPlugins: findOldPlugins(patches, bundles),
    }
  })
}

/** Whether the home's patch file loads the plugin, which also covers dsh profiles created later. */
export const isInstalledInHome = (paths: Paths): boolean =>
  findGuardRow(readPatchFiles([join(paths.home, PATCH_FILE)])).mounted
