import { LOAD_TOOLS, RUN_CODE } from '../../calls/tools.ts'
import { joinTextBlocks, type Block, type DshMessage } from './services.ts'

const isSummary = ({ source }: DshMessage): boolean =>
  source?.compactionId !== undefined || (source?.plugin ?? source?.kind ?? '').startsWith('compact')

/** An incremental index of tool calls and loads in the messages that are sent to the model. */
export class History {
  /** Tools that an assistant message calls. */
  calledTools = new Set<string>()
  /** The subset of `calledTools` with a result other than the `NOT_LOADED` error. */
  usedTools = new Set<string>()
  /** Tools that an MCP server's own loader has given the agent. */
  serverLoadedTools = new Set<string>()
  /** The words of compaction summaries. */
  summaryWords = new Set<string>()
  /** The text of the latest compaction summary. */
  summary = ''
  /** The first text of each result that can record a load. */
  receipts: string[] = []
  private messages: readonly DshMessage[] = []
  /** Maps the id of each call whose result is still unread to its tool name. */
  private pendingCalls = new Map<string, string>()

  /** Returns whether any public field may have changed. */
  update(messages: readonly DshMessage[]): boolean {
    const isAppendOnly = this.messages.every((message, index) => message === messages[index])
    const countEntries = () =>
      this.calledTools.size +
      this.usedTools.size +
      this.serverLoadedTools.size +
      this.summaryWords.size +
      this.receipts.length
    const before = countEntries()
    if (!isAppendOnly) {
      this.calledTools = new Set()
      this.summaryWords = new Set()
      this.receipts = []
      this.usedTools = new Set()
      this.serverLoadedTools = new Set()
      this.pendingCalls = new Map()
    }
    for (const message of messages.slice(isAppendOnly ? this.messages.length : 0)) this.readMessage(message)
    this.messages = messages
    return !isAppendOnly || countEntries() !== before
  }

  private readMessage(message: DshMessage): void {
    if (isSummary(message)) {
      // DSH 0.3 appends an excerpt of the recent history, which is not part of the summary.
      this.summary = joinTextBlocks(message.content).split('</compacted-summary>', 1)[0] ?? ''
      for (const [word] of this.summary.matchAll(/\w(?:[\w.-]*\w)?/g)) this.summaryWords.add(word)
    }
    if (message.toolCallId !== undefined) this.readResult(message.toolCallId, message.content)
    for (const block of message.content) {
      if (block.type !== 'tool-call') continue
      this.calledTools.add(block.name)
      this.pendingCalls.set(block.id, block.name)
    }
  }

  private readResult(callId: string, [first]: readonly Block[]): void {
    const tool = this.pendingCalls.get(callId)
    if (tool === undefined) return
    this.pendingCalls.delete(callId)
    const text = first?.type === 'text' ? first.text : ''
    if (!text.startsWith(`Error: ${tool} ${NOT_LOADED}`)) this.usedTools.add(tool)
    const [, server] = SERVER_LOADER.exec(tool) ?? []
    for (const [name] of server && /^(?:Already l|L)oaded: /.test(text) ? text.matchAll(/mcp__[\w-]+/g) : [])
      if (name.startsWith(server ?? '')) this.serverLoadedTools.add(name)
    const prefix =
      tool === LOAD_TOOLS || tool === RUN_CODE ? RECEIPT_PREFIX : `${RECEIPT_PREFIX}${JOB_TOOLS.join(', ')}\n`
    if (text.startsWith(prefix)) this.receipts.push(prefix === RECEIPT_PREFIX ? text : prefix)
  }
}

/** With `toolLoading: on-demand`, DSH gives an MCP server a loader of its own. */
export const SERVER_LOADER = /^(mcp__.+__)load_tools$/

/** The prefix of a load's result. Stored sessions contain it, so it must not change. */
export const RECEIPT_PREFIX = 'Loaded tools: '

/** Follows the tool name in the result of a call to an unloaded tool. Stored sessions contain this too. */
export const NOT_LOADED = 'is not loaded, and did not run.'

/** The tools that starting a background job loads. Stored sessions contain this list, so it must not change. */
export const JOB_TOOLS = ['job_output', 'job_kill']
