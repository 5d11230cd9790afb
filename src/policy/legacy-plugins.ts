export const TOOL_FILTER = 'agent-tool-filter'
export const TOOL_GUARD = 'preset-tool-guard'

/** The row ids of the two plugins that we replace. Their packages are `dsh-` and the id. */
const LEGACY_PLUGINS = [TOOL_FILTER, TOOL_GUARD] as const
export type LegacyPlugin = (typeof LEGACY_PLUGINS)[number]

/** Recognises a row by its usual id, or by its package under any id. */
export const identifyLegacyPlugin = (id = '', name = ''): LegacyPlugin | undefined =>
  LEGACY_PLUGINS.find(plugin => id.toLowerCase() === plugin || name.toLowerCase().endsWith(`dsh-${plugin}`))
