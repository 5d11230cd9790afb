import { getCurrentLanguage } from '../../../base/translate.ts'
import type { Card } from '../../../ipc/request.ts'
import type { PendingHomeRequest } from '../../../client/home-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import { ScrollState } from '../../state/scroll-state.ts'
import { buildCardBodyBlocks, buildRawArgumentBlocks } from './call-blocks.ts'
import { buildCardHeadBlocks, buildCardWarningBlocks } from './reason-blocks.ts'
import type { CardProps } from './card-view.tsx'

/** The selected request's card and its scroll state. */
export class OpenCard {
  readonly pending: PendingHomeRequest
  readonly card: Card
  readonly scroll = new ScrollState()
  raw = false
  /** Enter was pressed once before the end of the call was displayed. */
  hasWarned = false
  private readonly getBlocks = memoizeLast((raw: boolean, _language: string) => ({
    header: buildCardHeadBlocks(this.pending, this.card),
    warnings: buildCardWarningBlocks(this.pending.request, this.card),
    body: (raw ? buildRawArgumentBlocks : buildCardBodyBlocks)(this.card),
  }))

  constructor(pending: PendingHomeRequest, card: Card) {
    this.pending = pending
    this.card = card
  }

  get props(): CardProps {
    return { ...this.getBlocks(this.raw, getCurrentLanguage()), scroll: this.scroll.props }
  }

  toggleRaw(): void {
    this.raw = !this.raw
    this.scroll.scrollToTop()
  }
}
