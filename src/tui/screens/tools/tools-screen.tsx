import { t } from '../../../base/translate.ts'
import type { UsageReport } from '../../../client/usage-report.ts'
import { removePattern } from '../../../policy/edit/changes.ts'
import { rewritePolicyText } from '../../../policy/edit/rewrite.ts'
import { getEffectivePolicyText } from '../../../policy/effective-policy.ts'
import type { PresetPalette } from '../../../policy/palette.ts'
import type { Policy, Role } from '../../../policy/policy.ts'
import { scanPreset, type ToolScan } from '../../../policy/scan.ts'
import { getKnownNames, getPolicyWarnings } from '../../../policy/warnings.ts'
import type { Commands } from '../../input/commands.ts'
import type { Size } from '../../parts/lines.tsx'
import { createConfirmDialog, createViewerDialog } from '../../state/dialog.ts'
import { ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { buildTextDiffBlocks } from '../../text/blocks.ts'
import { getSelectedPreset, getNextPresetId } from '../profile-catalog.ts'
import { buildToolRowDetails, isWarning, buildToolsRows } from './tools-rows.ts'
import { ToolsView, type ToolUsage } from './tools-view.tsx'

/** The palette scan, for one preset and role. */
export class ToolsScreen implements Screen {
  filter = ''
  private role: Role = 'main'
  private bySize = false
  readonly showsRules = true
  private readonly shared: SharedState
  private readonly list = new ListState(
    () => this.getRows(this.scan, this.getWarnings(this.shared.policy, this.shared.presets), this.filter, this.bySize),
    row => (isWarning(row) ? JSON.stringify(row) : row.name),
  )
  private presetId: string | null | undefined
  private readonly getRows = memoizeLast(buildToolsRows)
  private readonly getScan = memoizeLast(
    (policy: Policy, preset: PresetPalette | undefined, role: Role) =>
      preset && scanPreset(policy.enforced, preset, role),
  )
  private readonly getUsage = memoizeLast((usage: UsageReport, preset: string | null, role: Role): ToolUsage => ({
    calls: usage.sumByName('calls', { preset, role }),
    loads: usage.sumByName('loads', { preset, role }),
  }))
  private readonly getWarnings = memoizeLast((policy: Policy, presets: PresetPalette[]) =>
    getPolicyWarnings(policy, getKnownNames(presets)),
  )

  constructor(shared: SharedState) {
    this.shared = shared
  }

  private get preset(): PresetPalette | undefined {
    return getSelectedPreset(this.shared.presets, this.presetId)
  }

  private get scan(): ToolScan | undefined {
    return this.getScan(this.shared.policy, this.preset, this.role)
  }

  get commands(): Commands {
    const { shared, list } = this
    const { presets } = shared
    const row = list.selected
    const pattern = row && isWarning(row) ? row.pattern : undefined
    return {
      ...list.commands,
      'tools.details':
        !!row && (() => (shared.dialog = createViewerDialog(t('key.tools.details'), buildToolRowDetails(row)))),
      'tools.preset': presets.length > 1 && (() => (this.presetId = getNextPresetId(presets, this.preset))),
      'tools.role': () => (this.role = this.role === 'main' ? 'subagent' : 'main'),
      'tools.sort': () => {
        this.bySize = !this.bySize
        list.select(undefined)
      },
      'tools.scan':
        shared.home.runningHosts.length > 0 && presets.some(preset => preset.custom) && (() => shared.rescan()),
      'tools.forget': pattern !== undefined && (() => this.confirmRemovePattern(pattern)),
    }
  }

  onEnter(): void {
    this.shared.rescan()
  }

  render(size: Size) {
    const { shared, preset, role, scan } = this
    const profile = preset && shared.policy.getProfile({ preset: preset.id, role })?.name
    return (
      <ToolsView
        list={this.list.props}
        subject={preset && scan && { preset: preset.id, role, profile, scan }}
        staleSince={shared.home.runningHosts.length === 0 ? preset?.savedAt : undefined}
        bySize={this.bySize}
        toolUsage={this.getUsage(shared.usage, preset?.id ?? null, role)}
        emptyText={preset?.broken ?? (scan ? undefined : t(shared.palette ? 'scan.noPalette' : 'common.loading'))}
        {...size}
      />
    )
  }

  /** The name may belong to a server that is only offline, so the change is shown first. */
  private confirmRemovePattern(pattern: string): void {
    const { shared } = this
    const change = removePattern(pattern)
    const before = getEffectivePolicyText(shared.home.files)
    const save = () => shared.save(change, t('tools.forgotten', { pattern }))
    shared.dialog = createConfirmDialog(
      t('tools.forgetTitle', { pattern }),
      buildTextDiffBlocks(before, rewritePolicyText(before, change)),
      save,
      false,
    )
  }
}
