import { toLatinKey } from './bindings.ts'

const ESC = '\x1b'
const PASTE_START = `${ESC}[200~`
const KEYPAD_ENTER = `${ESC}OM`
const PASTE_END = `${ESC}[201~`

/** An Esc followed by more bytes within this time starts an escape sequence. */
export const ESCAPE_WAIT_MS = 100
/** Timeout after which an incomplete paste or escape sequence is flushed, so that input resumes. */
const INCOMPLETE_INPUT_TIMEOUT_MS = 500
/** Longer than any keyboard's delay before it repeats a held key. */
const REPEAT_MS = 750
/** Minimum interval between typed keys. Faster input is an unbracketed paste split across reads. */
const TYPING_GAP_MS = 10
const MAX_PASTE_LENGTH = 64 * 1024

const SEQUENCES: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  H: 'home',
  F: 'end',
  Z: 'shift+tab',
  '1~': 'home',
  '7~': 'home',
  '4~': 'end',
  '8~': 'end',
  '3~': 'delete',
  '5~': 'pageup',
  '6~': 'pagedown',
  '<64': 'wheelup',
  '<65': 'wheeldown',
}

const CONTROLS: Record<string, string> = {
  '\r': 'enter',
  '\t': 'tab',
  '\x7f': 'backspace',
  '\b': 'backspace',
  ' ': 'space',
}

export interface Key {
  /** A character, a name such as `enter` or `ctrl+c`, or `paste`. */
  name: string
  /** The text that it inserts into a text field. */
  text: string
  /** When its first byte arrived, on `performance.now()`'s clock. */
  timestamp: number
  /** The key arrived in its own read, which indicates typing and not a paste. */
  isIsolated: boolean
  /** The same key arrived within `REPEAT_MS`, so it may be auto-repeat. */
  isRepeat: boolean
}

/**
 * Calls `callback` after `delayMs`, once buffered input has been read: after an event loop stall, timers run before
 * pending I/O. Returns a function that cancels the call.
 */
export function scheduleAfterInput(delayMs: number, callback: () => void): () => void {
  let timer = setTimeout(() => (timer = setTimeout(callback, 1)), delayMs)
  return () => clearTimeout(timer)
}

/** Turns terminal input into keys. Ink's own reader cannot tell a key press from pasted text or a split sequence. */
export class KeyReader {
  private readonly onKey: (key: Key) => void
  private readonly lastPress = new Map<string, number>()
  private pending = ''
  private pendingSince = { time: 0, isIsolated: false }
  private paste: string | undefined
  private lastTextAt = -Infinity
  private cancelTimeout: (() => void) | undefined

  constructor(onKey: (key: Key) => void) {
    this.onKey = onKey
  }

  feed(chunk: string): void {
    this.stop()
    const now = performance.now()
    const hasPending = this.pending !== ''
    const input = this.pending + chunk
    const isIsolated = !hasPending && [...chunk.slice(0, 3)].length === 1 && now - this.lastTextAt > TYPING_GAP_MS
    this.pending = ''
    if (this.paste === undefined && !input.includes(PASTE_START) && isUnbracketedPaste(input))
      this.emitPaste(input, now)
    else this.parse(input, now, isIsolated)

    if (this.pending === '' && this.paste === undefined) return
    this.pendingSince = { time: now, isIsolated }
    const timeoutMs = this.pending === ESC && this.paste === undefined ? ESCAPE_WAIT_MS : INCOMPLETE_INPUT_TIMEOUT_MS
    this.cancelTimeout = scheduleAfterInput(timeoutMs, () => this.flushPending())
  }

  stop(): void {
    this.cancelTimeout?.()
  }

  private flushPending(): void {
    const { pending, paste, pendingSince } = this
    this.pending = ''
    this.paste = undefined
    if (paste !== undefined) this.emitPaste(paste, performance.now())
    else if (pending === ESC) this.emit('escape', '', pendingSince.time, pendingSince.isIsolated)
  }

  private parse(input: string, now: number, isIsolated: boolean): void {
    const token =
      // eslint-disable-next-line no-control-regex
      /\x1b(?:\[M[^\x1b]{3}|\[\[[A-E]|\[[0-?]*\$|\[[0-?]*[ -/]*[@-~]|O\d*[@-~]|(?:\[[0-?]{0,32}|O)?$|(?=\x1b)|[^])|[^]/uy
    while (token.lastIndex < input.length) {
      if (this.paste !== undefined) {
        token.lastIndex = this.continuePaste(input, token.lastIndex, now)
        continue
      }
      const [text = ''] = token.exec(input) ?? []
      const atEnd = token.lastIndex === input.length
      if (text === PASTE_START) this.paste = ''
      else if (!text.startsWith(ESC)) this.emitCharacter(text, now, isIsolated)
      else if (atEnd && /^.(?:\[[0-?]*|O)?$/s.test(text)) this.pending = text
      else if (text === ESC) this.emit('escape', '', now, false)
      else if (text === KEYPAD_ENTER)
        this.emit('enter', '', now, input === text && now - this.lastTextAt > TYPING_GAP_MS)
      else if (text.length > 2)
        this.emit(SEQUENCES[text.slice(2).replace(/^(<\d+);.*/, '$1')] ?? 'unknown', '', now, false)
    }
  }

  /** Returns the index in `input` at which parsing resumes. */
  private continuePaste(input: string, from: number, now: number): number {
    const end = input.indexOf(PASTE_END, from)
    const lastEscape = input.lastIndexOf(ESC)
    const splitMarker = end < 0 && lastEscape >= from && PASTE_END.startsWith(input.slice(lastEscape))
    const paste = (this.paste + input.slice(from, end >= 0 ? end : splitMarker ? lastEscape : undefined)).slice(
      0,
      MAX_PASTE_LENGTH,
    )
    if (splitMarker) this.pending = input.slice(lastEscape)
    this.paste = end < 0 ? paste : undefined
    if (end < 0) return input.length
    this.emitPaste(paste, now)
    return end + PASTE_END.length
  }

  private emitPaste(text: string, now: number): void {
    this.lastTextAt = now
    if (/[\r\n]/.test(text)) this.lastPress.set('enter', now)
    this.emit('paste', text.slice(0, MAX_PASTE_LENGTH), now, false)
  }

  private emitCharacter(character: string, now: number, isIsolated: boolean): void {
    const code = character.charCodeAt(0)
    const isPrintable = code >= 32 && code !== 127
    if (isPrintable) this.lastTextAt = now
    this.emit(
      CONTROLS[character] ?? (isPrintable ? character : `ctrl+${String.fromCharCode(code + 96)}`),
      isPrintable ? character : '',
      now,
      isIsolated,
    )
  }

  private emit(name: string, text: string, timestamp: number, isIsolated: boolean): void {
    const isRepeat = timestamp - (this.lastPress.get(name) ?? -Infinity) < REPEAT_MS
    if (['enter', 'escape', 'y'].includes(toLatinKey(name))) this.lastPress.set(name, timestamp)
    this.onKey({ name, text, timestamp, isIsolated, isRepeat })
  }
}

/** Not every terminal brackets pastes. A line break and other text in one read indicate a paste. */
const isUnbracketedPaste = (input: string): boolean => /[\r\n]/.test(input) && /[^\r\n]/.test(input)
