import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t } from '../../../base/translate.ts'
import { changePolicy } from '../../../client/change-policy.ts'
import { bindProfile, setBinding, unbindProfile } from '../../../policy/edit/changes.ts'
import type { PolicyChange } from '../../../policy/edit/rewrite.ts'
import type { PresetPalette } from '../../../policy/palette.ts'
import { NO_PROFILE, Policy, ROLES, type Role } from '../../../policy/policy.ts'
import { getPresetDescription } from '../../../formatters/scans.ts'
import type { Commands } from '../../input/commands.ts'
import type { Size } from '../../parts/lines.tsx'
import { createConfirmDialog, createInputDialog, createPickerDialog, type Choice } from '../../state/dialog.ts'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { buildCell, createSpan } from '../../text/line.ts'
import { getMaxTextWidth } from '../../text/table.ts'
import { describeProfile, buildScanEffectBlocks, buildProfileCatalog } from '../profile-catalog.ts'
import { isHeading, buildPresetRows, scanPresetRow, insertPresetHeadings, type PresetRow } from './preset-rows.ts'
import { PresetsView } from './presets-view.tsx'
import { findUnboundDefault, FORMER_DEFAULT_PRESET } from '../../../policy/unbound-default.ts'

const getPresetName = ({ id }: PresetRow): string => id ?? 'default'

/** Both roles come first, since subagents make most of the steps. */
const ROLE_SETS: readonly (readonly Role[])[] = [ROLES, ['main'], ['subagent']]

const formatRoles = (roles: readonly Role[]): string => roles.map(role => t(`column.${role}`)).join(' + ')

const combineRoleChanges =
  (roles: readonly Role[], createChange: (role: Role) => PolicyChange): PolicyChange =>
  rules =>
    roles.reduce((changed, role) => createChange(role)(changed), rules)

/** The preset → profile matrix. */
export class PresetsScreen implements Screen {
  filter = ''
  /** The columns that keys act on. */
  private roles: readonly Role[] = ROLES
  readonly showsRules = true
  private readonly shared: SharedState
  private readonly list = new ListState(
    () => this.filterRows(this.getRows(this.shared.policy, this.shared.presets), this.filter),
    row => (isHeading(row) ? undefined : (row.id ?? '')),
    { followsTop: true },
  )
  private readonly getRows = memoizeLast((policy: Policy, presets: PresetPalette[]) => buildPresetRows(policy, presets))
  private readonly filterRows = memoizeLast((rows: PresetRow[], filter: string) =>
    insertPresetHeadings(
      rows.filter(row =>
        createFilterMatcher(filter)(getPresetName(row), row.id && row.palette && getPresetDescription(row.palette)),
      ),
    ),
  )

  constructor(shared: SharedState) {
    this.shared = shared
  }

  get isLoading(): boolean {
    return !this.shared.palette && this.shared.home.link.state !== 'down'
  }

  get commands(): Commands {
    const row = this.list.selected
    if (!row || isHeading(row)) return {}
    const unbound = findUnboundDefault(this.shared.policy, this.shared.presets)
    return {
      ...this.list.commands,
      'presets.bind': () => this.pickProfile(row),
      'presets.role': key =>
        (this.roles =
          ROLE_SETS.at((ROLE_SETS.indexOf(this.roles) + (key.name === 'left' ? -1 : 1)) % ROLE_SETS.length) ?? ROLES),
      'presets.bindDefault': unbound !== undefined && (() => this.bindLikeFormerDefault(unbound)),
      'presets.clear': () => this.clearBinding(row),
      'presets.copy': () => this.promptCopy(row),
      'presets.delete': () => this.confirmDelete(row),
    }
  }

  onEnter(): void {
    this.shared.rescan()
  }

  render(size: Size) {
    const { home, policy } = this.shared
    const agents = home.runningHosts.flatMap(host => host.agents)
    return (
      <PresetsView
        list={this.list.props}
        roles={this.roles}
        policy={policy}
        agents={agents}
        unboundDefault={findUnboundDefault(policy, this.shared.presets)}
        usage={this.shared.usage}
        {...size}
      />
    )
  }

  private bindLikeFormerDefault(preset: string) {
    const binding = this.shared.policy.getBinding(FORMER_DEFAULT_PRESET)
    return this.shared.save(setBinding(preset, binding), t('presets.boundDefault', { preset }))
  }

  /** The code-mode preset may be bound under its other name. */
  private getPresetKey({ id }: PresetRow): string | null {
    return this.shared.policy.findPresetKey(id) ?? id
  }

  /** Clears the selected roles, or the whole entry of a preset that no host has. */
  private clearBinding(row: PresetRow) {
    const { shared, roles } = this
    const preset = getPresetName(row)
    return row.kind === 'gone'
      ? shared.save(setBinding(preset, undefined), t('presets.removed', { preset }))
      : shared.save(
          combineRoleChanges(roles, role => unbindProfile(this.getPresetKey(row), role)),
          t('presets.cleared', { preset, role: formatRoles(roles) }),
        )
  }

  private pickProfile(row: PresetRow): void {
    const { shared, roles } = this
    const [role = 'main'] = roles
    const { policy, home } = shared
    const key = this.getPresetKey(row)
    const bindTo = (name: string) => combineRoleChanges(roles, each => bindProfile(key, each, name))
    const current = policy.getProfile({ preset: row.id, role })?.name ?? NO_PROFILE
    const entries = [
      { name: NO_PROFILE, label: NO_PROFILE, summary: t('profile.keepsAll') },
      ...buildProfileCatalog(policy).map(({ name, label, profile }) => ({
        name,
        label,
        summary: describeProfile(profile),
      })),
    ]
    const nameWidth =
      getMaxTextWidth(
        entries.map(entry => entry.label),
        24,
      ) + 2
    const choices = entries.map(({ name, label, summary }): Choice => ({
      key: name,
      line: () => [
        createSpan(name === current ? '● ' : '  ', 'good'),
        ...buildCell(label, nameWidth, 'bold'),
        createSpan(summary, 'dim'),
      ],
      preview: memoizeLast(() => {
        const scan = scanPresetRow(
          new Policy(bindTo(name)(policy.rules)).resolvePresetAliases(shared.presets.map(({ id }) => id)),
          row,
          role,
        )
        return scan ? buildScanEffectBlocks(scan) : [{ text: t('presets.noFigures'), style: 'dim' }]
      }),
    }))
    const params = { preset: getPresetName(row), role: formatRoles(roles) }
    shared.dialog = createPickerDialog(t('presets.pickTitle', params), choices, current, name =>
      shared.save(bindTo(name), t('presets.bound', { ...params, profile: name }), home),
    )
  }

  private requireEditable({ id, kind }: PresetRow): string {
    if (id === null || kind === 'gone' || kind === 'unscanned') throw new UserFacingError('presets.notAPreset')
    if (!this.shared.home.runningHosts.some(host => host.canAuthorPresets))
      throw new UserFacingError('presets.cannotAuthor')
    return id
  }

  private promptCopy(row: PresetRow): void {
    const { shared } = this
    const from = this.requireEditable(row)
    const { home, policy } = shared
    shared.dialog = createInputDialog(
      t('presets.copyTitle', { preset: from }),
      t('presets.copyAbout'),
      `${from}-copy`,
      async id => {
        if (!/^[a-z0-9][a-z0-9-]*$/.test(id)) throw new UserFacingError('presets.copyAbout')
        // The copy gets the binding first, so that it never has more tools than its original.
        const binding =
          policy.findPresetKey(from) === undefined || policy.findPresetKey(id) !== undefined
            ? undefined
            : policy.getBinding(from)
        if (shared.presets.some(preset => preset.id === id)) throw new UserFacingError('presets.idTaken', { id })
        const copy = async () => {
          try {
            await home.client.call('copyPreset', { from, id })
          } catch (error) {
            // No preset has this id, so removing the binding expands no permission.
            if (binding !== undefined) await changePolicy(home.client, setBinding(id, undefined))
            throw error
          }
          shared.showNotice(t('presets.copied', { from, id }), 'good')
        }
        await (binding === undefined ? copy() : shared.save(setBinding(id, binding), '', home, copy))
      },
    )
  }

  private confirmDelete(row: PresetRow): void {
    const { shared } = this
    if (row.kind === 'shipped') throw new UserFacingError('presets.isShipped')
    const id = this.requireEditable(row)
    const { home } = shared
    shared.dialog = createConfirmDialog(
      t('key.presets.delete'),
      [{ text: t('presets.deleteText', { id }) }],
      async () => {
        await home.client.call('removePreset', { id })
        shared.showNotice(t('presets.deleted', { id }), 'good')
      },
    )
  }
}
