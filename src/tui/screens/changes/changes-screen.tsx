import { t } from '../../../base/translate.ts'
import type { HomeUpdate } from '../../../client/home-client.ts'
import type { HomeState } from '../../../client/home-state.ts'
import { getSessionTitle } from '../../../formatters/changes.ts'
import { describeCall } from '../../../formatters/requests.ts'
import type { ChangeSelection } from '../../../ipc/changes.ts'
import type { WorkLoss } from '../../../ipc/host-protocol.ts'
import { toLatinKey } from '../../input/bindings.ts'
import type { Commands } from '../../input/commands.ts'
import type { Key } from '../../input/key-reader.ts'
import type { Size } from '../../parts/lines.tsx'
import { ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import { ScrollState } from '../../state/scroll-state.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { buildDiffBlocks, buildSummaryBlocks } from './change-blocks.ts'
import { ChangeFeed, getSessionKey } from './change-feed.ts'
import { buildChangeRows, getCallKey, getRowSelection, type ChangeRow } from './change-rows.ts'
import { ChangesView, SIDE_BY_SIDE_WIDTH } from './changes-view.tsx'
import { DiffLoader, type DiffRequest, type RowDiffs } from './diff-loader.ts'
import { UndoController } from './undo-controller.ts'

/** The sessions that changed files, their calls and the files of each, with a diff and undo. */
export class ChangesScreen implements Screen {
  filter = ''
  /** Each frame starts the reads that are due, so a closed screen reads nothing. */
  readonly needsPeriodicRedraw = true
  private readonly shared: SharedState
  private readonly undo: UndoController
  private readonly diffLoader = new DiffLoader()
  private readonly diffScroll = new ScrollState()
  private cachedFeed: ChangeFeed | undefined
  /** By row key. It is replaced on each change, to invalidate the memoized rows. */
  private expansions: ReadonlyMap<string, boolean> = new Map()
  /** The loss whose call is selected once it has loaded. */
  private pendingLoss: WorkLoss | undefined
  private selectedKey: string | undefined
  private showsSecrets = false
  private isDiffMaximized = false
  private isWide = false
  private isInView = false
  private readonly getRows = memoizeLast(
    (feed: ChangeFeed, expansions: ReadonlyMap<string, boolean>, filter: string, _revision: number) =>
      buildChangeRows(feed, expansions, filter),
  )
  private readonly getSummary = memoizeLast((row: ChangeRow) => buildSummaryBlocks(row, this.shared.home))
  private readonly getPreview = memoizeLast((row: ChangeRow, diffs: RowDiffs | undefined) => [
    ...this.getSummary(row),
    ...buildDiffBlocks(row, diffs),
  ])
  private readonly list = new ListState(
    () => this.getRows(this.feed, this.expansions, this.filter, this.feed.revision),
    row => row.key,
  )

  constructor(shared: SharedState) {
    this.shared = shared
    this.undo = new UndoController(shared, { isInView: () => this.isInView, onRestored: () => this.feed.invalidate() })
  }

  get isLoading(): boolean {
    return this.shared.home.link.state === 'up' && (!this.feed.sessions || !!this.pendingLoss)
  }

  get needsWheelReporting(): boolean {
    return this.isDiffVisible && this.diffScroll.hasOverflow
  }

  get commands(): Commands {
    const row = this.list.selected
    if (!row) return { 'app.undo': false }
    const { isDiffMaximized } = this
    const createUndoCommand = (params: ChangeSelection, title: string) =>
      !this.undo.status && (() => this.undo.showPlan({ home: this.shared.home, params, title }))
    const hasSecrets = this.showsSecrets || !!this.getDiffs(row)?.diffs.some(({ omitted }) => omitted === 'secret')
    const { workspace, session } = row.session
    const name = row.file?.path ?? (row.call ? describeCall(row.call) : getSessionTitle(row.session))
    return {
      ...this.navigationCommands,
      'changes.restore': createUndoCommand(getRowSelection(row), t('undoDialog.title', { name })),
      'changes.rewind':
        !!row.call &&
        createUndoCommand(
          { workspace, session, to: row.call.checkpoint },
          t('undoDialog.rewindTitle', { name: describeCall(row.call) }),
        ),
      'changes.reveal': this.isDiffVisible && hasSecrets && (() => (this.showsSecrets = !this.showsSecrets)),
      'changes.diff': !isDiffMaximized && (() => (this.isDiffMaximized = true)),
      'changes.close': isDiffMaximized && (() => (this.isDiffMaximized = false)),
      'changes.fold': !isDiffMaximized && (key => this.foldRow(row, key.name === 'right')),
      // `u` must not undo a policy edit here, even while a restore is running.
      'app.undo': false,
    }
  }

  /** Side by side, Space and `b` page a diff that overflows, as its hint says, and the other keys move in the tree. */
  private get navigationCommands(): Commands {
    const [listCommands, diffCommands] = [this.list.commands, this.diffScroll.commands]
    if (this.isDiffMaximized)
      return { ...diffCommands, 'list.up': diffCommands['page.lineUp'], 'list.down': diffCommands['page.lineDown'] }
    if (!this.isWide || !this.diffScroll.hasOverflow) return listCommands
    const createPageCommand = (id: 'page.up' | 'page.down') => (key: Key) => {
      const run = (['space', 'b'].includes(toLatinKey(key.name)) ? diffCommands : listCommands)[id]
      return run && run(key)
    }
    return {
      ...diffCommands,
      ...listCommands,
      'page.up': createPageCommand('page.up'),
      'page.down': createPageCommand('page.down'),
    }
  }

  private get isDiffVisible(): boolean {
    return this.isWide || this.isDiffMaximized
  }

  private get feed(): ChangeFeed {
    const { home } = this.shared
    if (this.cachedFeed?.home !== home) this.cachedFeed = new ChangeFeed(home)
    return this.cachedFeed
  }

  onEnter(): void {
    const [unseen] = this.shared.lossMonitor.unseen
    this.isDiffMaximized = this.showsSecrets = false
    this.pendingLoss = unseen?.loss
    if (unseen) {
      this.shared.focusHome(unseen.home)
      this.filter = ''
      this.setExpanded(getSessionKey({ ...unseen.loss, session: unseen.loss.rootSessionId }), true)
      // A disconnected home must not take the focus again on each `H`.
      if (unseen.home.link.state !== 'up') this.shared.lossMonitor.markSeen(entry => entry === unseen)
    }
    this.feed.invalidate()
  }

  notify(home: HomeState, update: HomeUpdate): void {
    this.undo.notify(home, update)
    if (home !== this.shared.home) return
    if (update.type === 'link') this.feed.invalidate()
    if (['agents', 'audit', 'host', 'hostGone'].includes(update.type)) this.feed.hasActivity = true
  }

  onVisibility(inView: boolean): void {
    // No other screen can be selected while a dialog is open.
    this.isInView = inView || (this.isInView && !!this.shared.dialog)
  }

  prepare({ width }: Size): void {
    const { feed, shared, list } = this
    this.isWide = width >= SIDE_BY_SIDE_WIDTH
    const [latestSession] = feed.sessions ?? []
    if (latestSession && !this.expansions.has(getSessionKey(latestSession)))
      this.setExpanded(getSessionKey(latestSession), true)
    shared.runAction(() =>
      feed.loadNext(session => {
        const key = getSessionKey(session)
        return !!this.filter || !!this.expansions.get(key) || key === list.selected?.key
      }),
    )
    if (this.pendingLoss && feed.isSettled) this.selectLoss(this.pendingLoss)

    const row = list.selected
    if (row?.key !== this.selectedKey) {
      this.selectedKey = row?.key
      this.showsSecrets = false
      this.diffScroll.scrollToTop()
    }
    if (!row || this.pendingLoss) return
    if (row.call) shared.lossMonitor.markSeen(({ loss }) => loss.checkpoint === row.call?.checkpoint)
    if (this.isDiffVisible) shared.runAction(() => this.diffLoader.load(this.createDiffRequest(row)))
  }

  render(size: Size) {
    const row = this.list.selected
    const preview = !row ? [] : this.isDiffVisible ? this.getPreview(row, this.getDiffs(row)) : this.getSummary(row)
    return (
      <ChangesView
        list={this.list.props}
        preview={preview}
        scroll={this.diffScroll.props}
        isDiffMaximized={this.isDiffMaximized}
        status={this.undo.status}
        emptyText={this.filter || !this.feed.sessions ? undefined : t('changesScreen.empty')}
        now={Date.now()}
        {...size}
      />
    )
  }

  private createDiffRequest(row: ChangeRow): DiffRequest {
    return { home: this.shared.home, row, showSecrets: this.showsSecrets }
  }

  private getDiffs(row: ChangeRow): RowDiffs | undefined {
    return this.diffLoader.getResult(this.createDiffRequest(row))
  }

  /** The session's other losses count as seen too, since their calls are marked in the same tree. */
  private selectLoss({ workspace, rootSessionId, checkpoint }: WorkLoss): void {
    this.pendingLoss = undefined
    this.list.select(getCallKey({ workspace, session: rootSessionId }, checkpoint))
    this.shared.lossMonitor.markSeen(({ loss }) => loss.rootSessionId === rootSessionId && loss.workspace === workspace)
  }

  private foldRow(row: ChangeRow, shouldExpand: boolean): void {
    if (!shouldExpand && !row.isExpanded && row.parentKey) this.list.select(row.parentKey)
    else if (!row.file) this.setExpanded(row.key, shouldExpand)
  }

  private setExpanded(key: string, isExpanded: boolean): void {
    this.expansions = new Map(this.expansions).set(key, isExpanded)
  }
}
