import type { ToolState } from '../tool-availability.ts'
import { isExactToolName, type ToolRef } from '../patterns.ts'
import { isCallRule } from '../rules/call-rule.ts'
import { PROFILE_LISTS, getEntryRule, type RuleEntry, type Profile, type ProfileList } from '../schema.ts'
import type { ProfileStateEditor } from './profile-state-editor.ts'

type ToolEdits<T> = ReadonlyMap<string, { tool: ToolRef; requested: T }>

const withToolEdits = <T>(edits: ToolEdits<T>, tools: readonly ToolRef[], requested: T): ToolEdits<T> =>
  new Map([...edits, ...tools.map(tool => [tool.name, { tool, requested }] as const)])

/**
 * A profile with pending edits. All edits are reapplied to `start` each time, so that a tool's intermediate state does
 * not split a wildcard.
 */
export class ProfileDraft {
  readonly profile: Profile
  private readonly start: Profile
  private readonly states: ToolEdits<ToolState>
  private readonly asks: ToolEdits<boolean>
  /** Patterns split before `start`, by edits that a list change or a mode switch has since committed. */
  private previouslySplit: readonly string[] = []
  /** The draft before a switch of mode, while nothing else has changed since. */
  private readonly beforeModeSwitch: ProfileDraft | undefined

  constructor(
    profile: Profile,
    from?: { start: Profile; states: ToolEdits<ToolState>; asks: ToolEdits<boolean> },
    otherMode?: ProfileDraft,
  ) {
    this.profile = profile
    this.start = from?.start ?? profile
    this.states = from?.states ?? new Map()
    this.asks = from?.asks ?? new Map()
    this.beforeModeSwitch = otherMode
  }

  /** The wildcards and groups that the edits expanded into their members. */
  get splitPatterns(): string[] {
    const newlySplit = PROFILE_LISTS.flatMap(list =>
      (this.start[list] ?? [])
        .map(getEntryRule)
        .filter(
          pattern =>
            !isExactToolName(pattern) &&
            !isCallRule(pattern) &&
            !this.profile[list]?.map(getEntryRule).includes(pattern),
        ),
    )
    const isRestored = (pattern: string) => PROFILE_LISTS.some(list => this.start[list]?.includes(pattern))
    return [...this.previouslySplit.filter(pattern => !isRestored(pattern)), ...newlySplit]
  }

  get canSwitchBack(): boolean {
    return this.beforeModeSwitch !== undefined
  }

  withState(editor: ProfileStateEditor, tools: readonly ToolRef[], state: ToolState): ProfileDraft {
    return this.applyEdits(editor, withToolEdits(this.states, tools, state), this.asks)
  }

  withAsk(editor: ProfileStateEditor, tools: readonly ToolRef[], ask: boolean): ProfileDraft {
    return this.applyEdits(editor, this.states, withToolEdits(this.asks, tools, ask))
  }

  withList(list: ProfileList, change: (entries: RuleEntry[]) => RuleEntry[]): ProfileDraft {
    return new ProfileDraft(
      this.removeEmptyLists({ ...this.profile, [list]: [...new Set(change(this.profile[list] ?? []))] }),
    ).setPreviouslySplit(this.splitPatterns)
  }

  withOtherMode(editor: ProfileStateEditor): ProfileDraft {
    return (
      this.beforeModeSwitch ??
      new ProfileDraft(this.removeEmptyLists(editor.withOtherMode(this.profile)), undefined, this).setPreviouslySplit(
        this.splitPatterns,
      )
    )
  }

  private applyEdits(editor: ProfileStateEditor, states: ToolEdits<ToolState>, asks: ToolEdits<boolean>): ProfileDraft {
    const { start } = this
    const getBaseAvailability = editor.createAvailabilityResolver(start)
    let profile = start
    for (const [state, edits] of Map.groupBy(states.values(), edit => edit.requested)) {
      const tools = edits.map(edit => edit.tool)
      if (tools.some(tool => getBaseAvailability(tool).state !== state))
        profile = editor.withState(profile, tools, state)
    }
    for (const [ask, edits] of Map.groupBy(asks.values(), edit => edit.requested)) {
      profile = editor.withAsk(
        profile,
        edits.map(edit => edit.tool),
        ask,
      )
    }
    return new ProfileDraft(this.removeEmptyLists(profile), { start, states, asks }).setPreviouslySplit(
      this.previouslySplit,
    )
  }

  private setPreviouslySplit(split: readonly string[]): this {
    this.previouslySplit = split
    return this
  }

  /** Omits empty lists, except those that were already empty in `start`. */
  private removeEmptyLists(profile: Profile): Profile {
    const emptyLists: string[] = PROFILE_LISTS.filter(
      list => profile[list]?.length === 0 && this.start[list]?.length !== 0,
    )
    return Object.fromEntries(Object.entries(profile).filter(([key]) => !emptyLists.includes(key)))
  }
}
