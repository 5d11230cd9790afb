import {
  createJSONRPCErrorResponse,
  createJSONRPCNotification,
  JSONRPCClient,
  JSONRPCErrorCode,
  JSONRPCServer,
  type JSONRPCResponse,
} from 'json-rpc-2.0'
import * as v from 'valibot'
import { describeError, UserFacingError, getErrorMessage } from '../base/user-facing-error.ts'
import { isMessageKey, type Message } from '../base/translate.ts'
import type { Channel } from './channel.ts'

// After a greeting, each line is a JSON-RPC 2.0 message, and an event is the notification `event`. The protocol only
// grows: unknown fields and events are ignored, an unknown method gets an error, and an unknown value stays text.

/** Incremented only for incompatible changes, never for additions. */
export const PROTOCOL_VERSION = 2

/** The first line from a host or a relay. Its `protocol` keeps this shape in every version. */
export const helloSchema = v.object({ protocol: v.number(), challenge: v.optional(v.string()) })

/** Accepts any string, since a later release may add values to `_known`. */
export const createOpenEnumSchema = <Known extends string>(_known: readonly Known[]) =>
  v.string() as v.GenericSchema<Known | (string & {})>

export const messageSchema = v.pipe(
  v.object({ key: v.string(), params: v.optional(v.record(v.string(), v.union([v.string(), v.number()]))) }),
  v.transform(
    // A newer peer may send message keys that this release lacks.
    ({ key, params }): Message =>
      isMessageKey(key)
        ? { key, params }
        : { key: 'error.other', params: { cause: `${key} ${JSON.stringify(params ?? {})}` } },
  ),
)

export type Methods = Record<string, { params: v.GenericSchema; result: v.GenericSchema }>
export type ParamsOf<M extends Methods, K extends keyof M> = v.InferOutput<M[K]['params']>
export type ResultOf<M extends Methods, K extends keyof M> = v.InferOutput<M[K]['result']>
export type Handlers<M extends Methods> = {
  [K in keyof M]: (params: ParamsOf<M, K>) => ResultOf<M, K> | Promise<ResultOf<M, K>>
}

const callSchema = v.object({
  jsonrpc: v.literal('2.0'),
  id: v.number(),
  method: v.string(),
  params: v.optional(v.unknown(), null),
})
const incomingSchema = v.union([
  v.object({ method: v.string(), params: v.optional(v.unknown()) }),
  v.object({
    id: v.number(),
    error: v.object({ code: v.number(), message: v.string(), data: v.optional(messageSchema) }),
  }),
  v.object({ id: v.number(), result: v.unknown() }),
])
const anyEventSchema = v.looseObject({ type: v.string() })

export const sendEvent = (channel: Channel, event: { type: string }): void =>
  channel.send(createJSONRPCNotification('event', event))

/** With `strict`, a malformed call throws before any handler runs, and gets no response. */
export function createRpcHandler<M extends Methods>(
  channel: Channel,
  methods: M,
  handlers: Handlers<M>,
  strict: boolean,
): (line: string) => Promise<void> {
  const server = new JSONRPCServer({ errorListener: () => {} })
  for (const [name, { params: schema }] of Object.entries(methods))
    server.addMethod(name, (params = null) => handlers[name]?.(v.parse(schema, params, { abortEarly: true })))
  server.mapErrorToJSONRPCErrorResponse = (id, error) => {
    const code = v.isValiError(error) ? JSONRPCErrorCode.InvalidParams : JSONRPCErrorCode.InternalError
    return createJSONRPCErrorResponse(id, code, describeError(error), getErrorMessage(error))
  }
  const handleLine = async (line: string) => {
    const reply = await server.receiveJSON(line)
    if (reply) channel.send(reply)
  }
  return line => {
    const call = strict ? v.parse(callSchema, JSON.parse(line)) : undefined
    if (call && server.hasMethod(call.method)) v.parse(methods[call.method]?.params ?? v.never(), call.params)
    return handleLine(line)
  }
}

type EventSchema<Event> = v.GenericSchema<unknown, Event> & {
  options: readonly { entries: { type: v.GenericSchema } }[]
}

/** Validates every result and event against its schema. */
export class RpcClient<M extends Methods, Event> {
  private readonly client = new JSONRPCClient<Channel>((message, channel) => channel.send(message))
  /** The result schema of each pending call, by id. */
  private readonly pendingResultSchemas = new Map<number, v.GenericSchema>()
  private readonly methods: M
  private readonly events: EventSchema<Event>
  private readonly onEvent: (event: Event) => void
  private lastId = 0
  private failure: UserFacingError | undefined

  constructor(methods: M, events: EventSchema<Event>, onEvent: (event: Event) => void) {
    this.methods = methods
    this.events = events
    this.onEvent = onEvent
  }

  async call<K extends keyof M & string>(channel: Channel, method: K, params: ParamsOf<M, K>): Promise<ResultOf<M, K>> {
    if (this.failure) throw this.failure
    const id = ++this.lastId
    this.pendingResultSchemas.set(id, this.methods[method]?.result ?? v.never())
    const { result, error } = await this.client.requestAdvanced(
      { jsonrpc: '2.0', id, method, params: params ?? undefined },
      channel,
    )
    if (!error) return result
    if (error.code === JSONRPCErrorCode.MethodNotFound) throw new UserFacingError('link.unknownMethod', { method })
    const detail = error.data as Message | undefined
    throw detail
      ? new UserFacingError(detail.key, detail.params)
      : (this.failure ?? new UserFacingError('error.other', { cause: error.message }))
  }

  /** Handles one `line` from the peer, and throws if it is malformed. */
  receive(line: string): void {
    const message = v.parse(incomingSchema, JSON.parse(line))
    if ('method' in message) return message.method === 'event' ? this.receiveEvent(message.params) : undefined
    const schema = this.pendingResultSchemas.get(message.id)
    if (!schema) return
    const reply = 'error' in message ? message : { id: message.id, result: v.parse(schema, message.result) }
    this.pendingResultSchemas.delete(message.id)
    this.client.receive({ jsonrpc: '2.0', ...reply } as JSONRPCResponse)
  }

  /** Rejects pending and future calls. None is retried. */
  rejectAllCalls(failure: UserFacingError): void {
    this.failure = failure
    this.pendingResultSchemas.clear()
    this.client.rejectAllPendingRequests(failure.message)
  }

  private receiveEvent(event: unknown): void {
    const { type } = v.parse(anyEventSchema, event)
    if (this.events.options.some(option => v.is(option.entries.type, type))) this.onEvent(v.parse(this.events, event))
  }
}
