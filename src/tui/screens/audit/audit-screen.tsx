import { t } from '../../../base/translate.ts'
import type { HomeUpdate } from '../../../client/home-client.ts'
import type { HomeState } from '../../../client/home-state.ts'
import type { AuditRow } from '../../../formatters/audit.ts'
import type { Commands } from '../../input/commands.ts'
import type { Size } from '../../parts/lines.tsx'
import { createViewerDialog } from '../../state/dialog.ts'
import { ListState } from '../../state/list-state.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { AuditFeed } from './audit-feed.ts'
import { AuditView, buildAuditRowBlocks } from './audit-view.tsx'

/** The audit log, with one row for each call. */
export class AuditScreen implements Screen {
  filter = ''
  private readonly shared: SharedState
  private readonly list = new ListState(
    () => this.feed.items,
    item => ('key' in item ? item.key : undefined),
    { followsTop: true },
  )
  private cachedFeed: AuditFeed | undefined

  constructor(shared: SharedState) {
    this.shared = shared
  }

  private get feed(): AuditFeed {
    const { home } = this.shared
    if (this.cachedFeed?.home === home && this.cachedFeed.filter === this.filter) return this.cachedFeed
    this.list.select(undefined)
    return (this.cachedFeed = new AuditFeed(home, this.filter))
  }

  get commands(): Commands {
    const entry = this.list.selected
    return {
      ...this.list.commands,
      'audit.details': !!entry && 'row' in entry && (() => this.openDetails(entry.row)),
    }
  }

  onEnter(): void {
    this.cachedFeed = undefined
  }

  notify(home: HomeState, update: HomeUpdate): void {
    if (home !== this.shared.home) return
    if (update.type === 'audit') this.feed.hasNewer = true
    if (update.type === 'link' && update.link.state === 'up') this.onEnter()
  }

  prepare({ height }: Size): void {
    const { feed, list, shared } = this
    if (shared.home.link.state === 'up') shared.runAction(() => feed.readNextPage(list.index + 3 * height))
  }

  render(size: Size) {
    const emptyText = this.feed.hasOlder ? t('common.loading') : this.filter ? undefined : t('audit.empty')
    return (
      <AuditView
        list={this.list.props}
        emptyText={emptyText}
        isRunning={this.shared.home.isHostRunning}
        now={Date.now()}
        {...size}
      />
    )
  }

  /** Rereads a truncated record, since the list omits large arguments. */
  private async openDetails(row: AuditRow): Promise<void> {
    const { client, isHostRunning } = this.shared.home
    const { whole, time } = row.record
    const [stored] = whole ? (await client.call('audit', { direction: 'newer', from: whole })).records : []
    const record = stored?.time === time ? stored : row.record
    this.shared.dialog = createViewerDialog(
      t('key.audit.details'),
      buildAuditRowBlocks({ ...row, record }, isHostRunning),
    )
  }
}
