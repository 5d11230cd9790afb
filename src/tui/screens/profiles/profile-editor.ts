import { isDeepStrictEqual } from 'node:util'
import { UserFacingError } from '../../../base/user-facing-error.ts'
import { createProblemError } from '../../../base/problem.ts'
import { t } from '../../../base/translate.ts'
import type { HomeState } from '../../../client/home-state.ts'
import { TOOL_STATES } from '../../../policy/tool-availability.ts'
import { REQUIRED_TOOLS } from '../../../calls/tools.ts'
import { saveProfile, findProfileUsages } from '../../../policy/edit/changes.ts'
import { ProfileDraft } from '../../../policy/edit/profile-draft.ts'
import { DRAFT_SUBJECT, createPreviewPolicy, ProfileStateEditor } from '../../../policy/edit/profile-state-editor.ts'
import { rewritePolicyText } from '../../../policy/edit/rewrite.ts'
import { getEffectivePolicyText } from '../../../policy/effective-policy.ts'
import { getPaletteToolNames, type PresetPalette } from '../../../policy/palette.ts'
import { validateEntry } from '../../../policy/parse.ts'
import type { Policy } from '../../../policy/policy.ts'
import { toToolRef, scanTools, getPresetTools, type ScannedTool } from '../../../policy/scan.ts'
import { PROFILE_LISTS, getEntryRule, type Profile, type ProfileList } from '../../../policy/schema.ts'
import { createUnmatchedPredicate } from '../../../policy/warnings.ts'
import { splitListItems } from '../../../policy/yaml/schema-reader.ts'
import { describeRule } from '../../../formatters/rules.ts'
import type { Commands } from '../../input/commands.ts'
import { createConfirmDialog, createInputDialog, createPickerDialog } from '../../state/dialog.ts'
import { ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { buildTextDiffBlocks } from '../../text/blocks.ts'
import { createSpan } from '../../text/line.ts'
import { getSelectedPreset, getNextPresetId } from '../profile-catalog.ts'
import { getProfileListLabel, buildPatternRows, buildEditorToolRows, type EditorRow } from './editor-rows.ts'
import type { EditorProps } from './editor-view.tsx'

/** A profile being edited. Nothing reaches the file until it is saved. */
export class ProfileEditor {
  filter = ''
  readonly name: string
  /** The home that it was opened on, and is saved to. */
  readonly home: HomeState
  readonly list = new ListState(
    () => this.getRows(),
    row => (row.kind === 'heading' ? undefined : row.key),
  )
  private readonly shared: SharedState
  /** As it was when opened; undefined for a new profile. */
  private readonly base: Profile | undefined
  private edits: ProfileDraft
  /** Rows stay in their initial sections, so that an edit does not move the selected row. */
  private readonly initialProfile: Profile
  private readonly close: () => void
  private presetId: string | null | undefined

  private readonly scanProfile = (profile: Profile, policy: Policy, preset: PresetPalette | undefined) => {
    const tools = preset
      ? [
          ...new Map(
            (['main', 'subagent'] as const)
              .flatMap(role => getPresetTools(preset, role))
              .map(tool => [tool.name, tool]),
          ).values(),
        ]
      : []
    const scan = scanTools(createPreviewPolicy(policy.rules, this.name, profile), DRAFT_SUBJECT, tools)
    return { ...scan, byName: new Map(scan.tools.map(tool => [tool.name, tool])) }
  }
  private readonly scanDraft = memoizeLast(this.scanProfile)
  private readonly scanInitial = memoizeLast(this.scanProfile)
  private readonly getToolRows = memoizeLast(buildEditorToolRows)
  private readonly getIsUnmatched = memoizeLast((presets: PresetPalette[]) =>
    createUnmatchedPredicate(getPaletteToolNames(presets)),
  )
  private readonly getAllRows = memoizeLast((draft: Profile, tools: EditorRow[], presets: PresetPalette[]) => {
    const names = new Set(this.original.tools.map(tool => tool.name.toLowerCase()))
    return [...buildPatternRows(draft, names, this.getIsUnmatched(presets), this.filter), ...tools]
  })

  constructor(shared: SharedState, name: string, base: Profile | undefined, draft: Profile, close: () => void) {
    this.shared = shared
    this.name = name
    this.base = base
    this.home = shared.home
    this.initialProfile = draft
    this.edits = new ProfileDraft(draft)
    this.close = close
    const [boundPreset] = base ? findProfileUsages(shared.policy, name) : []
    this.presetId = boundPreset
  }

  get draft(): Profile {
    return this.edits.profile
  }

  /** The preset whose tools are listed. */
  get preset(): PresetPalette | undefined {
    return getSelectedPreset(this.shared.presets, this.presetId)
  }

  get scan() {
    return this.scanDraft(this.draft, this.shared.policy, this.preset)
  }

  get original() {
    return this.scanInitial(this.initialProfile, this.shared.policy, this.preset)
  }

  get isChanged(): boolean {
    return !isDeepStrictEqual(this.draft, this.base)
  }

  get props(): EditorProps {
    const { name, draft, isChanged, scan, original, preset, filter } = this
    return { name, draft, isChanged, scan, original, preset, list: this.list.props, isFiltered: filter !== '' }
  }

  get commands(): Commands {
    const row = this.list.selected
    const tools = row && 'names' in row ? row.names : undefined
    return {
      ...this.list.commands,

      'editor.cycle': !!tools && (() => this.cycleState(tools)),
      'editor.ask': !!tools && (() => this.toggleAsk(tools)),
      'editor.remove':
        row?.kind === 'pattern' &&
        (() =>
          this.setEdits(
            this.edits.withList(row.list, list => list.filter(other => getEntryRule(other) !== row.pattern)),
          )),
      'editor.pattern': () => this.pickList(),
      'editor.mode': () => this.switchMode(),
      'editor.preset': this.shared.presets.length > 1 && (() => this.selectNextPreset()),
      'editor.save': () => this.confirmSave(),
      'editor.close': this.filter === '' && (() => this.confirmClose()),
    }
  }

  private getRows(): EditorRow[] {
    return this.getAllRows(this.draft, this.getToolRows(this.original.tools, this.filter), this.shared.presets)
  }

  private createProfileStates(): ProfileStateEditor {
    const allTools = this.shared.presets.flatMap(preset => [
      ...getPresetTools(preset, 'main'),
      ...getPresetTools(preset, 'subagent'),
    ])
    return new ProfileStateEditor(this.shared.policy.rules.groups, [
      ...new Map(allTools.map(tool => [tool.name, toToolRef(tool)])).values(),
    ])
  }

  /** The tools in `names` that the profile controls. A provider row excludes required tools. */
  private getEditableTools(names: readonly string[]): [ScannedTool, ...ScannedTool[]] {
    const tools = names.flatMap(name => this.scan.byName.get(name) ?? [])
    const [first, ...rest] = tools.filter(
      tool => tool.rule.kind !== 'deny' && (tools.length === 1 || !REQUIRED_TOOLS.has(tool.name)),
    )
    if (!first)
      throw new UserFacingError('editor.decidedElsewhere', { rule: tools[0] ? describeRule(tools[0].rule) : '' })
    return [first, ...rest]
  }

  private cycleState(names: readonly string[]): void {
    const tools = this.getEditableTools(names)
    const { state } = tools[0]
    const next = tools.every(tool => tool.state === state)
      ? (TOOL_STATES[TOOL_STATES.indexOf(state) + 1] ?? 'on')
      : 'on'
    this.setEdits(this.edits.withState(this.createProfileStates(), tools.map(toToolRef), next))
  }

  private toggleAsk(names: readonly string[]): void {
    const tools = this.getEditableTools(names).filter(tool => tool.state !== 'off')
    const toggleableTools = tools.filter(tool => tool.ask?.kind !== 'ask')
    if (tools.length === 0) throw new UserFacingError('editor.askOff')
    if (toggleableTools.length === 0 && tools[0]?.ask)
      throw new UserFacingError('editor.decidedElsewhere', { rule: describeRule(tools[0].ask) })
    this.setEdits(
      this.edits.withAsk(
        this.createProfileStates(),
        toggleableTools.map(toToolRef),
        !toggleableTools.every(tool => tool.ask),
      ),
    )
  }

  private setEdits(edits: ProfileDraft): void {
    this.edits = edits
    if (edits.splitPatterns.length > 0)
      this.shared.showNotice(t('editor.split', { patterns: edits.splitPatterns.join(', ') }), 'warn')
  }

  /** The mode inverts `tools`, so the list is rebuilt from the known tools, and other patterns are lost. */
  private switchMode(): void {
    const { shared, edits, draft } = this
    const knownNames = new Set(getPaletteToolNames(shared.presets).map(name => name.toLowerCase()))
    const lostPatterns = (draft.tools ?? []).filter(pattern => !knownNames.has(pattern.toLowerCase()))
    const applyMode = () => void (this.edits = edits.withOtherMode(this.createProfileStates()))
    if (edits.canSwitchBack) return applyMode()
    if (knownNames.size === 0) throw new UserFacingError('scan.noPalette')
    const blocks = [
      { text: t(draft.mode === 'allow' ? 'editor.toDeny' : 'editor.toAllow') },
      ...(lostPatterns.length > 0
        ? [{ text: t('editor.modeLoses', { patterns: lostPatterns.join(', ') }), style: 'warn' as const }]
        : []),
    ]
    shared.dialog = createConfirmDialog(t('editor.modeTitle'), blocks, applyMode, false)
  }

  private selectNextPreset(): void {
    const { presets } = this.shared
    this.presetId = getNextPresetId(presets, this.preset)
  }

  private pickList(): void {
    const { shared } = this
    const choices = PROFILE_LISTS.map(list => ({
      key: list,
      line: () => [createSpan(getProfileListLabel(this.draft, list))],
    }))
    shared.dialog = createPickerDialog(t('editor.listTitle'), choices, undefined, key => {
      const list = key as ProfileList
      shared.dialog = createInputDialog(getProfileListLabel(this.draft, list), t('editor.patternAbout'), '', text => {
        const patterns = splitListItems(text)
        for (const value of patterns) {
          const problem = validateEntry(shared.policy, value, list === 'tools' || list === 'onDemand')
          if (problem) throw createProblemError(problem)
        }
        this.setEdits(this.edits.withList(list, current => [...current, ...patterns]))
      })
    })
  }

  private confirmSave(): void {
    const { shared, name, home, edits } = this
    if (!this.isChanged) return this.close()
    const isDeleted = this.base !== undefined && !home.requirePolicy().findProfile(name)
    const change = saveProfile(name, isDeleted ? undefined : this.base, this.draft)
    const before = getEffectivePolicyText(home.files)
    const warnings = [
      isDeleted && t('editor.recreates', { name }),
      edits.splitPatterns.length > 0 && t('editor.split', { patterns: edits.splitPatterns.join(', ') }),
    ]
    const blocks = [
      ...warnings.flatMap(text => (text ? [{ text, style: 'warn' as const }] : [])),
      ...buildTextDiffBlocks(before, rewritePolicyText(before, change)),
    ]
    const save = () => shared.save(change, t('editor.saved', { name }), home, this.close)
    shared.dialog = createConfirmDialog(t('editor.saveTitle'), blocks, save, false)
  }

  private confirmClose(): void {
    if (!this.isChanged) return this.close()
    this.shared.dialog = createConfirmDialog(t('editor.discardTitle'), [{ text: t('editor.discardText') }], this.close)
  }
}
