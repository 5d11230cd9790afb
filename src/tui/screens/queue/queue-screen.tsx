import { UserFacingError } from '../../../base/user-facing-error.ts'
import { t } from '../../../base/translate.ts'
import type { HomeUpdate } from '../../../client/home-client.ts'
import type { HomeState, PendingHomeRequest } from '../../../client/home-state.ts'
import type { AnswerResult } from '../../../ipc/request.ts'
import { describeAgent, describeResolution } from '../../../formatters/requests.ts'
import type { Commands } from '../../input/commands.ts'
import type { Key } from '../../input/key-reader.ts'
import type { Size } from '../../parts/lines.tsx'
import { createInputDialog, createViewerDialog, type Dialog } from '../../state/dialog.ts'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { confirmStopAgent, controlAgent } from '../agents/agent-actions.ts'
import { BLANK } from '../../text/document.ts'
import { StartSelector } from '../start-selector.ts'
import { confirmTrustProject } from '../trust-dialog.ts'
import { AnswerGate } from './answer-gate.ts'
import { openAnsweredDialog } from './answered-dialog.ts'
import { openGrantDialog } from './grant-dialog.ts'
import { OpenCard } from './open-card.ts'
import { confirmDenyAgent, confirmDenyMarked, confirmEscalation } from './queue-dialogs.ts'
import { buildEmptyQueueBlocks, toQueueRow } from './queue-rows.ts'
import { EmptyQueue, QueueView, SIDE_BY_SIDE } from './queue-view.tsx'
import { buildCardDetailBlocks } from './reason-blocks.ts'
import { RecentAnswers } from './recent-answers.ts'

const getRequestKey = ({ home, request }: PendingHomeRequest): string => `${home.client.remote ?? ''} ${request.id}`

/** The waiting requests of every home, and the only place where keys answer them. */
export class QueueScreen implements Screen {
  readonly isMultiHome = true
  private readonly list = new ListState(() => this.getFilteredRequests(), getRequestKey)
  private readonly recent = new RecentAnswers()
  private readonly shared: SharedState
  private readonly starts: StartSelector
  /** The selected request's card, once it has loaded. */
  private openCard: OpenCard | undefined
  private readonly getRows = memoizeLast((requests: readonly PendingHomeRequest[]) => requests.map(toQueueRow))
  private readonly gate = new AnswerGate()
  /** Pending requests, kept until resolved so that the resolution notice can name them. */
  private readonly trackedRequests = new Map<string, PendingHomeRequest>()
  private readonly sendingKeys = new Set<string>()
  private cardRequest: PendingHomeRequest | undefined
  private cachedRequests: PendingHomeRequest[] | undefined
  private filterText = ''
  private isFullScreen = false
  /** The ids of the requests that are marked for denial. */
  private readonly marked = new Set<string>()
  private inView = false
  private isWide = false
  /** The open note dialog, and the request that it is about. */
  private note: { key: string; dialog: Dialog } | undefined

  constructor(shared: SharedState) {
    this.shared = shared
    this.starts = new StartSelector(shared)
  }

  get filter(): string {
    return this.filterText
  }

  set filter(filterText: string) {
    this.filterText = filterText
    this.cachedRequests = undefined
  }

  get needsPeriodicRedraw(): boolean {
    return this.list.selected !== undefined
  }

  private get shouldOfferStarts(): boolean {
    return this.shared.homes.pendingCount === 0 && this.filterText === '' && this.starts.shouldOffer
  }

  /** The last answers are on screen, so a notice would only repeat them. */
  private get showsAnswers(): boolean {
    return this.inView && (this.list.items.length === 0 || (this.isWide && !this.isFullScreen))
  }

  /** Enabled only for a scrollable call, since mouse reporting disables the terminal's text selection. */
  get needsWheelReporting(): boolean {
    return this.inView && !!this.openCard?.scroll.hasOverflow
  }

  get commands(): Commands {
    const { openCard, shared } = this
    const pending = this.list.selected
    const { entries } = this.recent
    const common: Commands = { 'queue.answered': entries.length > 0 && (() => openAnsweredDialog(shared, entries)) }
    if (!pending) {
      const disabledHomes = shared.homes.all.filter(
        home => home.link.state === 'up' && home.effectivePolicy.policy?.settings.subagentEscalation === false,
      )
      return {
        ...common,
        'queue.escalate': disabledHomes.length > 0 && (() => confirmEscalation(shared, disabledHomes)),
        'queue.start':
          this.shouldOfferStarts && (() => this.starts.openPicker(change => shared.save(change, t('rules.saved')))),
      }
    }
    const { untrusted, fingerprint } = openCard?.card ?? {}
    const deny = (each: PendingHomeRequest) => this.answer(each, { allow: false })
    const requester = { ...pending, id: pending.request.sessionId, name: describeAgent(pending.request) }
    return {
      ...common,
      ...this.list.arrowCommands,
      ...openCard?.scroll.commands,
      'queue.allow': key => this.handleAnswerKey(key, pending, true),
      // Esc clears a filter, as it does on every other screen.
      'queue.deny': this.filterText === '' && (key => this.handleAnswerKey(key, pending, false)),
      'queue.grant':
        !!openCard &&
        (key =>
          key.isIsolated &&
          openGrantDialog({ shared, pending, card: openCard.card, answer: send => this.sendAnswer(pending, send) })),
      'queue.trust':
        untrusted !== undefined &&
        (() =>
          confirmTrustProject(shared, pending.home, untrusted, () =>
            this.answer(pending, { allow: true, fingerprint }),
          )),
      'queue.details':
        !!openCard &&
        (() =>
          (shared.dialog = createViewerDialog(t('key.queue.details'), buildCardDetailBlocks(pending, openCard.card)))),
      'queue.note': () => this.promptForNote(pending),
      'queue.raw': () => openCard?.toggleRaw(),
      'queue.full': () => (this.isFullScreen = !this.isFullScreen),
      'queue.mark': () => this.toggleMark(pending),
      'queue.denyMarked': this.marked.size > 0 && (() => confirmDenyMarked(shared, this.marked, deny)),
      'queue.pause': () => controlAgent(shared, requester, 'pause'),
      'queue.stop': () => confirmStopAgent(shared, requester),
      'queue.denyAgent': () => confirmDenyAgent(shared, pending, deny),
    }
  }

  /** Fetches the card of whatever is selected. */
  prepare({ width }: Size): void {
    this.isWide = width >= SIDE_BY_SIDE.width
    const pending = this.list.selected
    if (this.shouldOfferStarts) this.starts.prepare()
    if (this.openCard?.pending !== pending) this.openCard = undefined
    if (this.cardRequest !== pending) this.cardRequest = undefined
    if (!pending || this.openCard || this.cardRequest || !pending.home.isAnswerable(pending)) return
    this.cardRequest = pending
    this.shared.runAction(async () => {
      const card = await pending.home.client.call('card', { id: pending.request.id })
      if (card && this.cardRequest === pending) this.openCard = new OpenCard(pending, card)
    })
  }

  render(size: Size) {
    const { homes, agentMonitor } = this.shared
    const list = { ...this.list.props, items: this.getRows(this.list.items) }
    const selected = list.items[list.index]
    const common = { ...size, recent: this.recent.lines }
    if (!selected)
      return (
        <EmptyQueue
          blocks={[
            ...buildEmptyQueueBlocks(homes, this.filterText !== ''),
            ...(this.shouldOfferStarts ? [BLANK, ...this.starts.offer] : []),
          ]}
          agents={agentMonitor.agents}
          {...common}
        />
      )
    const { openCard } = this
    return (
      <QueueView
        list={list}
        selected={selected}
        card={openCard?.props}
        raw={openCard?.raw ?? false}
        full={this.isFullScreen}
        marked={new Set(this.marked)}
        now={Date.now()}
        {...common}
      />
    )
  }

  onVisibility(inView: boolean): void {
    this.inView = inView
    this.gate.setVisibleCard(inView ? this.openCard : undefined)
  }

  notify(home: HomeState, update: HomeUpdate): void {
    this.cachedRequests = undefined
    if (update.type === 'asked') {
      const pending = home.requests.get(update.request.id) as PendingHomeRequest
      this.trackedRequests.set(getRequestKey(pending), pending)
    } else if (update.type === 'missed') this.shared.showNotice(t('queue.missed', update), 'warn')
    else if (update.type === 'ran') {
      const resultNotice = this.recent.recordResult(update.id, update)
      if (resultNotice && !this.showsAnswers && (!this.shared.notice || this.shared.notice.style === 'good'))
        this.shared.showNotice(resultNotice.text, resultNotice.style)
    }
    if (!['ended', 'hostGone', 'link', 'policy'].includes(update.type)) return

    const { all } = this.shared.homes
    for (const [key, pending] of this.trackedRequests) {
      if (all.includes(pending.home) && pending.home.requests.has(pending.request.id)) continue
      this.trackedRequests.delete(key)
      this.marked.delete(pending.request.id)
      const resolution = update.type === 'ended' ? update : undefined
      if (resolution) this.recent.recordResolution(pending, resolution)
      if (this.sendingKeys.has(key)) continue
      const resolutionText = resolution ? describeResolution(resolution) : t('queue.gone')
      const visible = this.openCard?.pending ?? this.cardRequest
      if (visible && getRequestKey(visible) === key) this.handleExternalResolution(resolutionText)
      // The dialog stays open, or the rest of the typed note would run commands.
      if (this.note?.key === key)
        Object.assign(this.note.dialog, {
          about: [{ text: t('queue.endedElsewhere', { how: resolutionText }), style: 'warn' }],
          run: () => this.handleExternalResolution(resolutionText, true),
        })
    }
  }

  private getFilteredRequests(): PendingHomeRequest[] {
    const matches = createFilterMatcher(this.filterText)
    return (this.cachedRequests ??= this.shared.homes.requests.filter(({ home, request }) =>
      matches(request.tool, request.summary, describeAgent(request), request.preset, request.cwd, home.name),
    ))
  }

  private handleExternalResolution(resolutionText: string, shouldNotify = this.inView): void {
    this.gate.startLockout()
    if (shouldNotify) this.shared.showNotice(t('queue.endedElsewhere', { how: resolutionText }), 'warn')
  }

  private async handleAnswerKey(key: Key, pending: PendingHomeRequest, allow: boolean): Promise<void> {
    const { shared } = this
    const open = this.openCard?.pending === pending ? this.openCard : undefined
    this.requireLive(pending)
    const rejectionReason =
      (await this.gate.getRejectionReason(key, open)) ?? (this.sendingKeys.has(getRequestKey(pending)) && 'sending')
    if (rejectionReason || !open) return shared.showNotice(t(`hint.${rejectionReason || 'tooSoon'}`), 'warn')
    if (allow && !open.scroll.hasShownEnd && !open.hasWarned) {
      open.hasWarned = true
      return shared.showNotice(t('hint.unseen', { count: open.scroll.below }), 'warn')
    }
    await this.answer(pending, { allow, fingerprint: open.card.fingerprint })
  }

  private requireLive({ home, request }: PendingHomeRequest): void {
    const current = home.requests.get(request.id)
    if (current && !home.isAnswerable(current)) throw new UserFacingError('hint.linkDown', { name: home.name })
  }

  private answer(
    pending: PendingHomeRequest,
    answer: { allow: boolean; note?: string; fingerprint?: string },
  ): Promise<AnswerResult> {
    return this.sendAnswer(pending, () => pending.home.client.call('answer', { id: pending.request.id, ...answer }))
  }

  private async sendAnswer(pending: PendingHomeRequest, answer: () => Promise<AnswerResult>): Promise<AnswerResult> {
    const { id, tool, summary } = pending.request
    const key = getRequestKey(pending)
    this.requireLive(pending)
    this.sendingKeys.add(key)
    const result = await answer().finally(() => this.sendingKeys.delete(key))
    if (result === 'allowed' || result === 'denied') {
      if (!this.shared.notice && !this.showsAnswers)
        this.shared.showNotice(
          t(result === 'allowed' ? 'queue.allowed' : 'queue.denied', { tool, summary }),
          result === 'allowed' ? 'good' : 'plain',
        )
    } else if (result === 'changed') {
      this.openCard = this.cardRequest = undefined
      this.gate.startLockout()
      this.shared.showNotice(t('queue.changed'), 'warn')
    } else if (result === 'gone')
      this.handleExternalResolution(this.recent.describeResolutionById(id) ?? t('queue.gone'), true)
    else this.shared.showNotice(t('queue.notRecorded'), 'bad')
    return result
  }

  private promptForNote(pending: PendingHomeRequest): void {
    const { tool, summary } = pending.request
    this.shared.dialog = createInputDialog(t('key.queue.note'), t('queue.noteAbout', { tool, summary }), '', note =>
      this.answer(pending, { allow: false, note }),
    )
    this.note = { key: getRequestKey(pending), dialog: this.shared.dialog }
  }

  private toggleMark({ request: { id } }: PendingHomeRequest): void {
    if (!this.marked.delete(id)) this.marked.add(id)
    this.list.move(1)
  }
}
