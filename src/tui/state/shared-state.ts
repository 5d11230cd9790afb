import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { t } from '../../base/translate.ts'
import {
  changePolicy,
  changePolicyText,
  saveIfConfirmed,
  createUndoEdit,
  type SavedPolicyChange,
  type PolicyTextEdit,
} from '../../client/change-policy.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'
import { fetchUsage, getRecentCutoff, UsageReport } from '../../client/usage-report.ts'
import { rewritePolicyText, type PolicyChange } from '../../policy/edit/rewrite.ts'
import { unpackPresets, type PresetPalette } from '../../policy/palette.ts'
import type { Policy } from '../../policy/policy.ts'
import type { PermissionExpansion } from '../../policy/permission-expansions.ts'
import { describePermissionExpansion } from '../../formatters/permission-expansions.ts'
import type { Block } from '../text/document.ts'
import { createSpan, type Style } from '../text/line.ts'
import { createConfirmDialog, type Dialog } from './dialog.ts'
import { HomeQueryCache } from './home-query-cache.ts'
import { AgentMonitor } from './agent-monitor.ts'
import { LossMonitor } from './loss-monitor.ts'

const NO_PRESETS: PresetPalette[] = []
const NO_USAGE = new UsageReport({ days: 0, counts: {} })

/** What the screens share: the homes, the one in focus, the open dialog and the notice. */
export class SharedState {
  readonly homes: HomeRegistry
  readonly agentMonitor: AgentMonitor
  readonly lossMonitor: LossMonitor
  dialog: Dialog | undefined
  notice: { text: string; style: Style } | undefined
  readonly requestRedraw: () => void
  private focus: string | null
  private readonly lastSaves = new WeakMap<HomeState, SavedPolicyChange>()
  private readonly palettes: HomeQueryCache<PresetPalette[]>
  private readonly usageCache: HomeQueryCache<UsageReport>

  constructor(homes: HomeRegistry, focus: string | null, requestRedraw: () => void) {
    this.homes = homes
    this.agentMonitor = new AgentMonitor(homes)
    this.agentMonitor.onAlarm(message => this.showNotice(message, 'warn'))
    this.lossMonitor = new LossMonitor(homes)
    this.focus = focus
    this.requestRedraw = requestRedraw
    this.palettes = new HomeQueryCache(homes, ['palettes'], async ({ client }) =>
      unpackPresets(await client.call('palettes', { refresh: false })),
    )
    this.usageCache = new HomeQueryCache(homes, ['usage'], ({ client }) => fetchUsage(client, getRecentCutoff(), false))
  }

  /** The home that every screen but the queue and the agents works on. */
  get home(): HomeState {
    return this.homes.all.find(({ client }) => client.remote === this.focus) ?? this.homes.local
  }

  /** With no rules while the file does not load; the screens that show rules are then not drawn. */
  get policy(): Policy {
    const ids = this.presets.map(preset => preset.id)
    return this.home.policyOrEmpty.resolvePresetAliases(ids)
  }

  /** The focused home's palettes. Undefined until they have loaded. */
  get palette(): PresetPalette[] | undefined {
    return this.palettes.getValue(this.home)
  }

  get presets(): PresetPalette[] {
    return this.palette ?? NO_PRESETS
  }

  get canUndo(): boolean {
    return this.lastSaves.has(this.home)
  }

  get usage(): UsageReport {
    return this.usageCache.getValue(this.home) ?? NO_USAGE
  }

  /** Does nothing for a cache that is still fresh. */
  loadPalettesAndUsage(): void {
    for (const cache of [this.palettes, this.usageCache]) this.runAction(() => cache.load(this.home))
  }

  /** Makes the running hosts save fresh palettes, which triggers a `palettes` update. */
  rescan(): void {
    const { home } = this
    if (home.runningHosts.length > 0) this.runAction(() => home.client.call('palettes', { refresh: true }))
  }

  focusHome({ client }: HomeState): void {
    this.focus = client.remote
  }

  focusNextHome(): void {
    const { all } = this.homes
    this.focus = all[(all.indexOf(this.home) + 1) % all.length]?.client.remote ?? null
  }

  showNotice(text: string, style: Style = 'plain'): void {
    this.notice = { text, style }
    this.requestRedraw()
  }

  /** Runs `action`, and shows an exception or rejection as a notice. */
  runAction(action: () => unknown): void {
    void (async () => {
      try {
        const result = action()
        if (!(result instanceof Promise)) return
        await result
        this.requestRedraw()
      } catch (error) {
        this.showNotice(describeError(error), 'bad')
      }
    })()
  }

  /** `onSaved` runs after the save, which may first require confirmation. */
  save(change: PolicyChange, noticeText: string, home = this.home, onSaved?: () => unknown): Promise<void> {
    return this.saveText(
      home,
      text => rewritePolicyText(text, change),
      async saved => {
        if (saved.before === saved.after) this.showNotice(t('edit.unchanged'))
        else {
          this.lastSaves.set(home, saved)
          this.showNotice(home === this.home ? t('notice.saved', { done: noticeText }) : noticeText, 'good')
        }
        await onSaved?.()
      },
    )
  }

  /** Saves without a prompt, for rules that the user has already confirmed. */
  async saveConfirmed(change: PolicyChange, noticeText: string, home: HomeState): Promise<void> {
    this.lastSaves.set(home, await changePolicy(home.client, change))
    this.showNotice(noticeText, 'good')
  }

  async undo(): Promise<void> {
    const { home } = this
    const saved = this.lastSaves.get(home)
    if (!saved) throw new UserFacingError('edit.unchanged')
    await this.saveText(home, createUndoEdit(saved), () => {
      this.lastSaves.delete(home)
      this.showNotice(t('notice.undone'), 'good')
    })
  }

  /** Writes the last good policy back into the lost file. That changes no rule in force. */
  async restore(homes: readonly HomeState[]): Promise<void> {
    for (const home of homes) await changePolicyText(home.client, text => text)
    this.showNotice(
      t('restore.done', { path: homes.map(home => home.abbreviatePath(home.policyPath)).join(', ') }),
      'good',
    )
  }

  /** A permission expansion requires `y`, since Enter is easily pressed by habit. */
  private async saveText(
    home: HomeState,
    edit: PolicyTextEdit,
    onSaved: (saved: SavedPolicyChange) => unknown,
    confirmed: PermissionExpansion[] = [],
  ): Promise<void> {
    const result = await saveIfConfirmed(home.client, edit, this.palettes.getValue(home) ?? NO_PRESETS, confirmed)
    if (!Array.isArray(result)) return void (await onSaved(result))
    const blocks = result.map((expansion): Block => ({
      text: describePermissionExpansion(expansion),
      style: 'warn',
      prefix: [createSpan('! ', 'warn')],
    }))
    this.dialog = createConfirmDialog(t('widening.title'), blocks, () => this.saveText(home, edit, onSaved, result))
  }
}
