import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t } from '../../../base/translate.ts'
import { validateNewProfileName, deleteProfile, renameProfile } from '../../../policy/edit/changes.ts'
import { DRAFT_SUBJECT, createPreviewPolicy } from '../../../policy/edit/profile-state-editor.ts'
import type { PresetPalette } from '../../../policy/palette.ts'
import type { Policy } from '../../../policy/policy.ts'
import { scanTools, getPresetTools } from '../../../policy/scan.ts'
import type { Profile } from '../../../policy/schema.ts'
import type { Commands } from '../../input/commands.ts'
import type { Size } from '../../parts/lines.tsx'
import { createConfirmDialog, createInputDialog } from '../../state/dialog.ts'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import type { Block } from '../../text/document.ts'
import {
  buildScanEffectBlocks,
  buildProfileCatalog,
  findRepresentativePreset,
  type CatalogEntry,
} from '../profile-catalog.ts'
import { openProfileSuggestions } from '../suggest-dialog.ts'
import { EditorView } from './editor-view.tsx'
import { ProfileEditor } from './profile-editor.ts'
import { ProfilesView } from './profiles-view.tsx'

/** The list of profiles, or the editor of one. */
export class ProfilesScreen implements Screen {
  private readonly shared: SharedState
  private editor: ProfileEditor | undefined
  private listFilter = ''
  private readonly getEntries = memoizeLast((policy: Policy, filter: string) =>
    buildProfileCatalog(policy).filter(({ label, profile }) =>
      createFilterMatcher(filter)(label, JSON.stringify(profile)),
    ),
  )
  private readonly list = new ListState(
    () => this.getEntries(this.shared.policy, this.listFilter),
    entry => entry.name,
  )
  private readonly getEffect = memoizeLast(
    ({ name, profile }: CatalogEntry, policy: Policy, preset: PresetPalette | undefined): Block[] =>
      preset
        ? buildScanEffectBlocks(
            scanTools(createPreviewPolicy(policy.rules, name, profile), DRAFT_SUBJECT, getPresetTools(preset, 'main')),
          )
        : [],
  )

  constructor(shared: SharedState) {
    this.shared = shared
  }

  get filter(): string {
    return this.editor?.filter ?? this.listFilter
  }

  set filter(filter: string) {
    if (this.editor) this.editor.filter = filter
    else this.listFilter = filter
  }

  get hasUnsaved(): boolean {
    return this.editor?.isChanged ?? false
  }

  get commands(): Commands {
    // A draft belongs to the home that it was opened on.
    if (this.editor) return { ...this.editor.commands, 'app.home': false, 'app.undo': false }
    const entry = this.list.selected
    const createCommands: Commands = {
      'profiles.new': () => this.promptForName(t('profiles.newTitle'), '', {}),
      'profiles.suggest': () => openProfileSuggestions(this.shared),
    }
    if (!entry) return createCommands
    return {
      ...createCommands,
      ...this.list.commands,
      'profiles.edit': () => this.openEditor(entry.name, entry.profile, entry.profile),
      'profiles.copy': () =>
        this.promptForName(t('profiles.copyTitle', { name: entry.name }), `${entry.name}-copy`, entry.profile),
      'profiles.rename': () => this.promptRename(entry),
      'profiles.delete': () => this.confirmDelete(entry),
    }
  }

  readonly showsRules = true

  onEnter(): void {
    if (this.editor) this.shared.focusHome(this.editor.home)
    this.shared.rescan()
  }

  render(size: Size) {
    if (this.editor) return <EditorView {...this.editor.props} {...size} />
    const { policy, presets } = this.shared
    const { selected } = this.list
    const effect = selected ? this.getEffect(selected, policy, findRepresentativePreset(presets)) : []
    return <ProfilesView list={this.list.props} policy={policy} effect={effect} {...size} />
  }

  private openEditor(name: string, base: Profile | undefined, draft: Profile): void {
    this.shared.home.requirePolicy()
    this.editor = new ProfileEditor(this.shared, name, base, draft, () => {
      this.editor = undefined
      this.list.select(name)
    })
  }

  private promptForName(title: string, suggestion: string, profile: Profile): void {
    this.shared.dialog = createInputDialog(title, t('profiles.nameAbout'), suggestion, name => {
      validateNewProfileName(this.shared.policy, name)
      this.openEditor(name, undefined, profile)
    })
  }

  private promptRename({ name, kind }: CatalogEntry): void {
    const { shared } = this
    if (kind !== 'custom') throw new UserFacingError('profiles.builtinRename')
    shared.dialog = createInputDialog(t('profiles.renameTitle', { name }), t('profiles.renameAbout'), name, to =>
      shared.save(renameProfile(name, to), t('profiles.renamed', { from: name, to }), shared.home, () =>
        this.list.select(to),
      ),
    )
  }

  private confirmDelete({ name, kind }: CatalogEntry): void {
    const { shared } = this
    if (kind === 'builtin') throw new UserFacingError('profiles.builtinDelete')
    const change = deleteProfile(name)
    // Throws for a bound profile before the confirmation dialog opens.
    change(shared.policy.rules)
    const [text, doneKey] =
      kind === 'custom'
        ? (['profiles.deleteText', 'profiles.deleted'] as const)
        : (['profiles.resetText', 'profiles.wasReset'] as const)
    shared.dialog = createConfirmDialog(t('key.profiles.delete'), [{ text: t(text, { name }) }], () =>
      shared.save(change, t(doneKey, { name })),
    )
  }
}
