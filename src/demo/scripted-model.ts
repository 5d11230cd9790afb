import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { estimateTokens } from '../base/quantities.ts'
import { formatReply, parseConversation, type Conversation } from './messages-protocol.ts'

export interface ToolCall {
  name: string
  arguments: unknown
  id?: string
}

/** One step's request, exactly as a provider would get it. */
export interface ModelRequest extends Conversation {
  task: string | undefined
  session: string
  raw: string
  body: { messages: unknown[]; tools?: unknown[]; max_tokens?: number }
  tools: string[]
  receivedAt: number
}

export type Reply = string | ToolCall | ToolCall[]
export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>)

/** DSH also asks the model for a session's title, in at most this many tokens. */
const MAX_TITLE_TOKENS = 4096

/** A mock model server on loopback. Each session runs the script whose `task` equals its prompt. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = []
  /** Set it to false for long runs, where `requests` would exhaust memory. */
  keepsRequests = true
  /** The reply to a compaction request. */
  summary = 'Nothing of note.'
  private readonly scripts = new Map<string, readonly Step[]>()
  private readonly sessions = new Map<string, { task: string; next: number }>()
  /** The input tokens of each session's last request, which simulate a provider's prompt cache. */
  private readonly lastInputTokens = new Map<string, number>()
  private readonly server = createServer(
    (request, response) => void this.handleRequest(request, response).catch(error => response.destroy(error)),
  )
  private callCount = 0

  /** Returns the base URL. */
  async listen(): Promise<string> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  /** Returns the task, to be used as a prompt. */
  addScript(task: string, steps: readonly Step[]): string {
    this.scripts.set(task, steps)
    return task
  }

  close(): void {
    this.server.close().closeAllConnections()
  }

  private async handleRequest(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const raw = await readText(incoming)
    const receivedAt = performance.now()
    const body = JSON.parse(raw) as ModelRequest['body']
    const session = String(incoming.headers['x-deepseek-harness-session-id'])
    let reply: Reply
    if (incoming.headers['x-deepseek-harness-compact']) reply = this.summary
    else if ((body.max_tokens ?? Infinity) <= MAX_TITLE_TOKENS)
      reply = this.scripts.keys().find(task => raw.includes(task)) ?? 'Scripted session'
    else reply = await this.runNextStep({ ...parseConversation(body), session, raw, body, receivedAt })

    const assignCallId = (call: ToolCall) => ({ ...call, id: call.id ?? `call_${++this.callCount}` })
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const input = estimateTokens(raw.length)
    const tokens = {
      input,
      cached: Math.min(input, this.lastInputTokens.get(session) ?? 0),
      output: estimateTokens(JSON.stringify(reply).length),
    }
    if (body.tools) this.lastInputTokens.set(session, input)
    response.end(formatReply(typeof reply === 'string' ? reply : [reply].flat().map(assignCallId), tokens))
  }

  private async runNextStep(received: Omit<ModelRequest, 'task' | 'tools'>): Promise<Reply> {
    const { session, userTexts, schemas } = received
    const prompt = userTexts.findLast(text => this.scripts.has(text))
    if (prompt !== undefined && prompt !== this.sessions.get(session)?.task)
      this.sessions.set(session, { task: prompt, next: 0 })
    const cursor = this.sessions.get(session)
    const request: ModelRequest = { ...received, task: cursor?.task, tools: schemas.map(tool => tool.name) }
    if (this.keepsRequests) this.requests.push(request)
    const step = (cursor && this.scripts.get(cursor.task)?.[cursor.next++]) ?? 'Done.'
    return typeof step === 'function' ? step(request) : step
  }
}
