import { scheduleAfterInput, type Key } from '../../input/key-reader.ts'

/** Minimum time that a card must be visible before a key can answer it. */
export const MIN_DISPLAY_MS = 300
/** Lockout after the visible request is resolved elsewhere, so that a late key cannot answer the next. */
const REPLACEMENT_LOCKOUT_MS = 1500

/** Presses closer together than this are treated as auto-repeat. */
const REPEAT_GAP_MS = 150
/** A link can stall in the middle of a held key's repeats. */
const AFTER_HELD_MS = 400

export type KeyRejectionReason = 'paste' | 'held' | 'replaced' | 'tooSoon'

/** Accepts Enter or Esc only if it is a deliberate key press for the visible card. */
export class AnswerGate {
  private visibleCard: object | undefined
  private shownAt = Infinity
  private lockedUntil = -Infinity
  private last: { key: Key; held: boolean } | undefined

  /** `card` is undefined while no answerable card is visible. */
  setVisibleCard(card: object | undefined): void {
    if (card === this.visibleCard) return
    this.visibleCard = card
    this.shownAt = card ? performance.now() : Infinity
  }

  /** Call when the visible request is resolved elsewhere. */
  startLockout(): void {
    this.lockedUntil = performance.now() + REPLACEMENT_LOCKOUT_MS
  }

  /**
   * Returns why `key` must not answer `card`, if so. A repeated press may be the first auto-repeat of a held key, so it
   * is accepted only if no other follows within `REPEAT_GAP_MS`.
   */
  async getRejectionReason(key: Key, card: object | undefined): Promise<KeyRejectionReason | undefined> {
    const { last } = this
    const held =
      key.isRepeat && !!last && key.timestamp - last.key.timestamp < (last.held ? AFTER_HELD_MS : REPEAT_GAP_MS)
    this.last = { key, held }
    if (held) return 'held'
    if (!key.isIsolated) return 'paste'
    if (key.isRepeat) await new Promise<void>(resolve => scheduleAfterInput(REPEAT_GAP_MS, resolve))
    if (this.last.key !== key) return 'held'
    if (key.timestamp < this.lockedUntil) return 'replaced'
    return card !== this.visibleCard || key.timestamp - this.shownAt < MIN_DISPLAY_MS ? 'tooSoon' : undefined
  }
}
