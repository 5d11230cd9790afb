// The caches, variables and configuration that confined programs need, from the program table.
import { join } from 'node:path'
import { maskSecrets } from '../../base/secrets.ts'
import { listProgramEntries, type NamedProgram } from '../../calls/programs/table.ts'
import type { CacheRedirects, ProcessRestrictions } from '../backend/restrictions.ts'
import { splitCommaList } from '../../policy/rules/builtin-groups.ts'
import type { PolicyRestrictedPath } from './restricted-paths.ts'
import type { ConfinementContext } from './confinement-context.ts'

let cachedPrograms: NamedProgram[] | undefined

const getConfiguredPrograms = (): NamedProgram[] =>
  (cachedPrograms ??= [...listProgramEntries()].filter(
    ({ entry }) => entry.caches ?? entry.updateCheckOptOut ?? entry.settings,
  ))

/** DSH's sandbox makes the user's caches read-only, and content written to them would later run unconfined. */
export function getCacheRedirects({ paths, executionContext }: ConfinementContext): CacheRedirects {
  const programCaches = getConfiguredPrograms().flatMap(({ name, entry }) =>
    splitCommaList(entry.caches).map(cache => ({ name, cache })),
  )
  return {
    root: paths.toolCaches,
    redirectVariables: programCaches.flatMap(({ cache }) => (cache.startsWith('$') ? cache.slice(1) : [])),
    bindMounts: programCaches.flatMap(({ name, cache }) =>
      cache.startsWith('~') ? { program: name, directory: join(executionContext.homeDirectory, cache.slice(1)) } : [],
    ),
  }
}

export const getQuietVariables = (): string[][] =>
  getConfiguredPrograms().flatMap(({ entry }) => (entry.updateCheckOptOut ? [entry.updateCheckOptOut.split('=')] : []))

/** Only files restricted by `group:secrets` get a redacted copy. A user-defined rule hides the whole file. */
export const getRedactedConfigs = (
  restrictedPaths: readonly PolicyRestrictedPath[],
  { executionContext: { homeDirectory, disk } }: ConfinementContext,
): ProcessRestrictions['redactedConfigs'] =>
  getConfiguredPrograms().flatMap(({ entry: { settings, credentials = '' } }) => {
    const path = settings && disk.real(join(homeDirectory, credentials.slice(1)))
    if (!settings || !restrictedPaths.some(each => each.path === path && each.rule.pattern === 'group:secrets'))
      return []
    const lines = (disk.readText(path ?? '') ?? '').split('\n').filter(line => !settings.secrets.test(line))
    return { variable: settings.variable, text: maskSecrets(lines.join('\n')) }
  })
