import * as v from 'valibot'
import { ROLES } from '../policy/policy.ts'
import { grantSchema } from './grant.ts'
import { createOpenEnumSchema } from './rpc.ts'

const tokensSchema = v.object({ input: v.number(), cached: v.number(), output: v.number() })

/** The provider's own counts. `input` includes `cached`. */
export type TokenCounts = v.InferOutput<typeof tokensSchema>

const callSchema = v.object({ tool: v.string(), summary: v.string(), since: v.number() })

/** `steps` and `tokens` count from when this host loaded the agent. */
const agentSchema = v.object({
  id: v.string(),
  parent: v.nullable(v.string()),
  role: createOpenEnumSchema(ROLES),
  preset: v.nullable(v.string()),
  assignment: v.nullable(v.string()),
  /** Only a main agent has these. */
  workspace: v.optional(v.string()),
  title: v.optional(v.string()),
  state: createOpenEnumSchema(['running', 'waiting', 'paused', 'idle']),
  /** Needs user attention: it asked a question in the host's UI, or was paused for repeating a call. */
  alarm: v.optional(createOpenEnumSchema(['question', 'runaway'])),
  /** Its request is also open in the host's own UI, where it waits with no time limit. */
  hasPrompt: v.optional(v.boolean()),
  /** Only the user can resume it. */
  stopped: v.optional(v.boolean()),
  /** Its background jobs that still run. */
  jobs: v.optional(v.array(v.object({ id: v.string(), summary: v.string(), since: v.number() }))),
  steps: v.number(),
  call: v.nullable(callSchema),
  tokens: tokensSchema,
  /** A call that recently failed or was denied more than once. */
  repeats: v.optional(v.object({ tool: v.string(), summary: v.string(), count: v.number() })),
})
export type LiveAgent = v.InferOutput<typeof agentSchema>

/** An agent's tool counts under its mask. */
export const maskSchema = v.object({
  role: createOpenEnumSchema(ROLES),
  preset: v.nullable(v.string()),
  profile: v.nullable(v.string()),
  total: v.number(),
  /** Disabled tools: `hidden` ones have no schema in the request, and `blocked` ones keep theirs. */
  hidden: v.number(),
  blocked: v.number(),
  onDemand: v.number(),
  loaded: v.number(),
  savedBytes: v.number(),
  /** Why `auto` kept a schema. */
  kept: v.array(v.object({ tool: v.string(), because: createOpenEnumSchema(['history', 'summary']) })),
})
export type MaskStatus = v.InferOutput<typeof maskSchema>

export const agentDetailsSchema = v.object({
  mask: maskSchema,
  loadedTools: v.array(v.string()),
  grants: v.array(grantSchema),
  /** Newest first. */
  calls: v.array(v.object({ ...callSchema.entries, ok: v.boolean() })),
  /** The source of the program that made its latest nested call. */
  program: v.optional(v.string()),
})
export type AgentDetails = v.InferOutput<typeof agentDetailsSchema>

export const AGENT_ACTIONS = ['stop', 'pause', 'resume'] as const
export type AgentAction = (typeof AGENT_ACTIONS)[number]

/** With `all`, `changed` has every agent of the host. */
export const agentChangeFields = { all: v.boolean(), changed: v.array(agentSchema), gone: v.array(v.string()) }
