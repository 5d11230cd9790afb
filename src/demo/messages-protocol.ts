// The Anthropic-style streaming protocol in which DSH talks to a model.

export interface WireCall {
  id: string
  name: string
  arguments: unknown
}

export interface ToolSchema {
  name: string
  description: string
  parameters: unknown
}

/** The content of one request. */
export interface Conversation {
  schemas: ToolSchema[]
  /** The effective system prompt. */
  system: string
  /** Each text that a user, a parent agent or the runtime sent. */
  userTexts: string[]
  /** The tool results of the previous step. */
  results: string[]
}

const getMessagesSinceLastReply = <M extends { role: string }>(messages: M[]): M[] =>
  messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)

type Block = { type: 'text'; text: string } | { type: 'tool_result'; content: Block[] } | { type: 'other' }

const extractTexts = (blocks: Block[]): string[] => blocks.flatMap(block => (block.type === 'text' ? block.text : []))

export function parseConversation(body: unknown): Conversation {
  const {
    messages,
    system = '',
    tools = [],
  } = body as {
    messages: { role: string; content: Block[] }[]
    system?: string
    tools?: { name: string; description: string; input_schema: unknown }[]
  }
  const getBlocks = (expectedRole: string, list = messages) =>
    list.flatMap(({ role, content }) => (role === expectedRole ? content : []))
  return {
    schemas: tools.map(({ name, description, input_schema: parameters }) => ({ name, description, parameters })),
    // On some routes a changed system prompt is appended to `messages`, and overrides `system`.
    system: extractTexts(getBlocks('system')).at(-1) ?? system,
    userTexts: extractTexts(getBlocks('user')),
    results: getBlocks('user', getMessagesSinceLastReply(messages)).flatMap(block =>
      block.type === 'tool_result' ? extractTexts(block.content).join('') : [],
    ),
  }
}

/** Serializes `reply` as server-sent events. */
export function formatReply(
  reply: string | WireCall[],
  tokens: { input: number; cached: number; output: number },
): string {
  const blocks =
    typeof reply === 'string'
      ? [{ type: 'text', text: reply }]
      : reply.map(({ id, name, arguments: input }) => ({ type: 'tool_use', id, name, input }))
  const events = [
    {
      type: 'message_start',
      message: {
        usage: {
          input_tokens: tokens.input - tokens.cached,
          cache_read_input_tokens: tokens.cached,
          output_tokens: tokens.output,
        },
      },
    },
    ...blocks.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: block },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: typeof reply === 'string' ? 'end_turn' : 'tool_use' } },
    { type: 'message_stop' },
  ]
  return events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}
