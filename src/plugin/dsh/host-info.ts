import { readFileSync } from 'node:fs'
import { RUN_CODE } from '../../calls/tools.ts'
import { identifyLegacyPlugin } from '../../policy/legacy-plugins.ts'
import type { DshContext, LoaderRow } from './services.ts'

/** For display only. */
export function readDshVersion(context: DshContext): string | null {
  try {
    const manifest = readFileSync(context.get('profileContext')?.installAnchor ?? '', 'utf8')
    return (JSON.parse(manifest) as { version?: string }).version ?? null
  } catch {
    // A DSH that is embedded in another program has no manifest.
    return null
  }
}

export const getDshProfile = (context: DshContext): string => context.get('profileContext')?.name ?? 'dsh'

export const listEnabledRows = (context: DshContext): LoaderRow[] =>
  [...(context.get('loader')?.entries() ?? [])].flatMap(({ disabled, options }) => (disabled ? [] : options))

/** DSH's own tools that act outside its sandbox. */
export const listUnconfinedTools = (context: DshContext, preset: string | null): string[] => [
  'cordis_run',
  ...(preset === 'minimal' ? ['str_replace_editor'] : []),
  ...(context.get('ptcRuntime')?.sandboxMode === undefined ? [RUN_CODE, 'workflow'] : []),
]

export const listOldPlugins = (context: DshContext): string[] =>
  listEnabledRows(context).flatMap(({ id, name }) => identifyLegacyPlugin(id, name) ?? [])
