import { maskAndTruncate } from '../../base/secrets.ts'
import { joinTextBlocks, type DshMessage, type Session, type SessionEvent } from './services.ts'

const MAX_TITLE_LENGTH = 80
const MAX_LABEL_LENGTH = 200

function findFirstPromptLine(events: readonly SessionEvent[]): string | undefined {
  const { content } =
    events.find(({ type, data }) => type === 'user/message' && (data.source?.kind ?? 'user') === 'user')?.data ?? {}
  return content && joinTextBlocks(content).trim().split('\n', 1)[0]
}

/** Reads one session's event log. */
export class SessionLog {
  private readonly session: Session
  private cachedLabel: string | undefined
  private cachedTitle: string | undefined

  constructor(session: Session) {
    this.session = session
  }

  /** A subagent's label. A workflow's child has none or only a number, and gets the first line of its prompt. */
  get label(): string | undefined {
    if (this.cachedLabel !== undefined) return this.cachedLabel
    const events = this.session.snapshotEvents().slice(this.session.inheritedEventCount)
    const label = events.find(event => event.type === 'subagent/descriptor')?.data.label
    const text = label && !/ child \d+$/.test(label) ? label : findFirstPromptLine(events)
    this.cachedLabel = text && maskAndTruncate(text, MAX_LABEL_LENGTH)
    return this.cachedLabel ?? (label ? maskAndTruncate(label, MAX_LABEL_LENGTH) : undefined)
  }

  /** DSH's title for the session, or else the start of the first prompt. */
  get title(): string | undefined {
    if (this.cachedTitle !== undefined) return this.cachedTitle
    const events = this.session.snapshotEvents()
    this.title = events.findLast(({ type }) => type === 'session/title')?.data.title ?? findFirstPromptLine(events)
    return this.cachedTitle
  }

  set title(text: string | undefined) {
    this.cachedTitle = text && maskAndTruncate(text, MAX_TITLE_LENGTH)
  }

  /** The messages that the next request sends. */
  listMessages(): readonly DshMessage[] {
    return this.session.deriveMessages()
  }

  /** The names of the tools in the last request to the model. */
  listLastSentTools(): string[] {
    return this.session.requestHeader()?.tools?.map(tool => tool.name) ?? []
  }
}
