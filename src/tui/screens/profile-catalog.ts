import { formatList } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { BUILTIN_PROFILES, findBuiltinProfile } from '../../policy/builtin-profiles.ts'
import { getToolPrefix, type PresetPalette } from '../../policy/palette.ts'
import type { NamedProfile, Policy } from '../../policy/policy.ts'
import { describeTotals } from '../../formatters/scans.ts'
import type { ToolScan } from '../../policy/scan.ts'
import { getEntryRule, type RuleEntry, type Profile } from '../../policy/schema.ts'
import { buildFieldBlocks } from '../text/blocks.ts'
import type { Block } from '../text/document.ts'

export interface CatalogEntry extends NamedProfile {
  kind: 'custom' | 'builtin' | 'overridden'
  /** The name, followed by the alias if there is one. */
  label: string
}

/** Every profile that can be bound: the user's own first, and each pair of built-in names once. */
export function buildProfileCatalog(policy: Policy): CatalogEntry[] {
  const entries = new Map<string, CatalogEntry>()
  const definedNames = Object.keys(policy.rules.profiles ?? {})
  for (const name of [
    ...definedNames.filter(name => !findBuiltinProfile(name)),
    ...BUILTIN_PROFILES.map(builtin => builtin.name),
    ...definedNames,
  ]) {
    const namedProfile = policy.findProfile(name) as NamedProfile
    const builtin = findBuiltinProfile(namedProfile.name)
    const alias =
      builtin?.alias &&
      policy.findProfile(builtin.alias)?.name === namedProfile.name &&
      builtin.alias !== namedProfile.name.toLowerCase()
    const kind = !builtin ? 'custom' : namedProfile.isUserDefined ? 'overridden' : 'builtin'
    entries.set(namedProfile.name, {
      ...namedProfile,
      kind,
      label: alias ? `${namedProfile.name} (${builtin.alias})` : namedProfile.name,
    })
  }
  return [...entries.values()]
}

export function describeProfile({ mode, tools = [], onDemand = [], ask = [], allow = [], deny = [] }: Profile): string {
  const formatRules = (entries: RuleEntry[]) => formatList(entries.map(getEntryRule), 12) || t('profile.nothing')
  return (
    [
      (mode === 'allow' || tools.length > 0) &&
        t(mode === 'allow' ? 'profile.keeps' : 'profile.removes', { list: formatRules(tools) }),
      onDemand.length > 0 && t('profile.onDemand', { list: formatRules(onDemand) }),
      deny.length > 0 && t('profile.denies', { list: formatRules(deny) }),
      allow.length > 0 && t('profile.allows', { list: formatRules(allow) }),
      ask.length > 0 && t('profile.asks', { list: formatRules(ask) }),
    ]
      .filter(Boolean)
      .join('; ') || t('profile.keepsAll')
  )
}

/** The representative palette for previews that have no specific preset. */
export const findRepresentativePreset = (presets: readonly PresetPalette[]): PresetPalette | undefined =>
  presets.find(({ id }) => id === 'standard') ?? presets.find(({ tools }) => tools.length > 0)

/** The token savings of a scan, and the tools in each state. */
export function buildScanEffectBlocks({ tools, totals }: ToolScan): Block[] {
  const formatToolNames = (state: string) => {
    const names = tools
      .filter(tool => tool.state === state)
      .map(tool => tool.name)
      .sort()
    const entries = [...Map.groupBy(names, getToolPrefix)].flatMap(([prefix, members]) =>
      prefix && members.length > 3 ? `${prefix}… (${members.length})` : members,
    )
    return formatList(entries, 40)
  }
  return [
    { text: describeTotals(totals), style: 'bold' },
    ...buildFieldBlocks(
      (['off', 'on', 'onDemand'] as const).map(
        state => totals[state] > 0 && { label: t(`state.${state}`), text: formatToolNames(state) },
      ),
    ),
  ]
}

/** The palette of preset `id`, or else the representative one. */
export const getSelectedPreset = (
  presets: readonly PresetPalette[],
  id: string | null | undefined,
): PresetPalette | undefined => presets.find(preset => preset.id === id) ?? findRepresentativePreset(presets)

export const getNextPresetId = (
  presets: readonly PresetPalette[],
  current: PresetPalette | undefined,
): string | null | undefined => presets[(presets.findIndex(preset => preset === current) + 1) % presets.length]?.id
