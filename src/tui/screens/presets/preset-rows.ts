import type { MessageKey } from '../../../base/translate.ts'
import type { PresetPalette } from '../../../policy/palette.ts'
import { ROLES, type Policy, type Role } from '../../../policy/policy.ts'
import { scanPreset, type ToolScan } from '../../../policy/scan.ts'
import { findRepresentativePreset } from '../profile-catalog.ts'

export interface PresetRow {
  /** Null for the default row. */
  id: string | null
  /** `gone`: it has a binding, and no host has it. `unscanned`: no host with presets has run yet. */
  kind: 'shipped' | 'custom' | 'gone' | 'unscanned' | 'default'
  /** The palette to scan. The default row may use another preset's. */
  palette: PresetPalette | undefined
  scans: Record<Role, ToolScan> | undefined
}

export type MatrixRow = PresetRow | { heading: MessageKey }

export const isHeading = (row: MatrixRow): row is { heading: MessageKey } => 'heading' in row

/** Scans the row's tools under `policy`, as if filtering were enabled. */
export const scanPresetRow = (
  policy: Policy,
  { id, palette }: Pick<PresetRow, 'id' | 'palette'>,
  role: Role,
): ToolScan | undefined => palette && scanPreset(policy.enforced, { ...palette, id }, role)

export function buildPresetRows(policy: Policy, presets: readonly PresetPalette[]): PresetRow[] {
  const createRow = (id: string | null, kind: PresetRow['kind'], palette?: PresetPalette): PresetRow => {
    const scans = palette && Object.fromEntries(ROLES.map(role => [role, scanPresetRow(policy, { id, palette }, role)]))
    return { id, kind, palette, scans: scans as PresetRow['scans'] }
  }
  const namedPresets = presets.filter(({ id }) => id !== null)
  const unknownIds = Object.keys(policy.rules.presets ?? {}).filter(
    key => !namedPresets.some(({ id }) => policy.findPresetKey(id) === key),
  )
  return [
    ...namedPresets.filter(preset => !preset.custom).map(preset => createRow(preset.id, 'shipped', preset)),
    ...namedPresets.filter(preset => preset.custom).map(preset => createRow(preset.id, 'custom', preset)),
    ...unknownIds.map(id => createRow(id, namedPresets.length > 0 ? 'gone' : 'unscanned')),
    createRow(null, 'default', presets.find(({ id }) => id === null) ?? findRepresentativePreset(presets)),
  ]
}

export const insertPresetHeadings = (rows: readonly PresetRow[]): MatrixRow[] =>
  [...Map.groupBy(rows, row => row.kind)].flatMap(([kind, members]): MatrixRow[] => [
    { heading: `presets.${kind}` },
    ...members,
  ])
