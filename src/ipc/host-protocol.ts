import * as v from 'valibot'
import { AGENT_ACTIONS, agentChangeFields, agentDetailsSchema, maskSchema } from './agent.ts'
import { createGrantParamsSchema, grantSchema, grantSpecSchema } from './grant.ts'
import { answerResultSchema, answerSchema, cardSchema, resolutionSchema, idSchema, requestSchema } from './request.ts'
import { messageSchema, createOpenEnumSchema } from './rpc.ts'

/** Optional host features. Rules are enforced without them, and `status` reports the missing ones. */
const FEATURES = ['approval', 'ownSchemas'] as const
export type Feature = (typeof FEATURES)[number]

/** Represents all agents with the same preset, role and access. */
const agentStatusSchema = v.object({
  id: v.string(),
  assignment: v.nullable(v.string()),
  ...maskSchema.entries,
  count: v.optional(v.number(), 1),
  /** How it could write the home, and so answer its own requests. */
  exposure: v.array(createOpenEnumSchema(['fullAccess', 'workspace', 'tempFolder'])),
  unconfinedTools: v.array(v.string()),
})
export type AgentStatus = v.InferOutput<typeof agentStatusSchema>

export const COUNTERS = ['asked', 'allowed', 'denied', 'timed-out', 'cancelled', 'failed', 'blocked', 'loads'] as const
export type Counters = Record<(typeof COUNTERS)[number], number>

/** A call deleted or overwrote the user's work. `paths` are the first of `pathCount` files. */
const workLossSchema = v.object({
  createdAt: v.number(),
  rootSessionId: v.string(),
  /** The session's title. */
  session: v.optional(v.string()),
  workspace: v.string(),
  tool: v.string(),
  summary: v.string(),
  checkpoint: v.string(),
  paths: v.array(v.string()),
  pathCount: v.number(),
})
export type WorkLoss = v.InferOutput<typeof workLossSchema>

export const hostStatusSchema = v.object({
  pid: v.number(),
  startedAt: v.number(),
  dshVersion: v.nullable(v.string()),
  dshProfile: v.string(),
  pluginVersion: v.string(),
  socket: v.string(),
  logPath: v.string(),
  /** `stale`: the file does not load, and the last good policy is in force. `invalid`: every turn fails. */
  policy: createOpenEnumSchema(['none', 'loaded', 'stale', 'invalid']),
  escalation: v.boolean(),
  missing: v.array(createOpenEnumSchema(FEATURES)),
  oldPlugins: v.array(v.string()),
  canAuthorPresets: v.boolean(),
  counters: v.record(v.string(), v.number()),
  agents: v.array(agentStatusSchema),
  /** The initial working directories of its live sessions. */
  workspaces: v.optional(v.array(v.string())),
  grants: v.optional(v.array(grantSchema)),
  /** Which restrictions the OS enforces. `cause` says why any is unavailable. */
  confinement: v.optional(v.object({ files: v.boolean(), network: v.boolean(), cause: v.optional(v.string()) })),
  /** The latest ones, oldest first. */
  losses: v.optional(v.array(workLossSchema)),
  /** The plugin's most recent internal error. */
  fault: v.optional(v.object({ message: messageSchema, at: v.number() })),
})
export type HostStatus = v.InferOutput<typeof hostStatusSchema>

export const requestEventSchemas = [
  v.object({ type: v.literal('ended'), id: idSchema, ...resolutionSchema.entries }),
  /** An allowed call has finished. */
  v.object({ type: v.literal('ran'), id: idSchema, ok: v.boolean(), summary: v.string() }),
] as const

export const hostEventSchema = v.variant('type', [
  v.object({ type: v.literal('status'), status: hostStatusSchema }),
  v.object({ type: v.literal('asked'), request: requestSchema }),
  /** Only to a client that watches the agents. */
  v.object({ type: v.literal('agents'), ...agentChangeFields }),
  ...requestEventSchemas,
])
export type HostEvent = v.InferOutput<typeof hostEventSchema>

export const clientSchema = v.object({
  /** The client's label in the audit log. */
  by: v.pipe(v.string(), v.maxLength(200)),
  /** Whether a user is attached, so that requests stay pending. */
  attach: v.boolean(),
})
export type Client = v.InferOutput<typeof clientSchema>

/** The only method that a host accepts before the proof of write access. */
export const proofMethods = { prove: { params: clientSchema, result: v.null() } }

export const hostMethods = {
  /** A `brief` card has no diffs, which can be far larger than the call. */
  card: { params: v.object({ id: idSchema, brief: v.optional(v.boolean()) }), result: v.nullable(cardSchema) },
  answer: { params: answerSchema, result: answerResultSchema },
  /** The other waiting requests that a grant would cover. */
  previewGrant: { params: grantSpecSchema, result: v.array(idSchema) },
  /** The same for rules that are saved to the policy. Null if the request itself would still ask under them. */
  previewAlways: { params: v.omit(grantSpecSchema, ['scope']), result: v.nullable(v.array(idSchema)) },
  grant: { params: createGrantParamsSchema, result: answerResultSchema },
  revoke: { params: v.object({ id: v.string() }), result: v.boolean() },
  /** Turning it on sends every agent, and from then on their changes. */
  watchAgents: { params: v.object({ on: v.boolean() }), result: v.null() },
  agentDetails: { params: v.object({ id: v.string() }), result: v.nullable(agentDetailsSchema) },
  /** Returns how many agents it acted on: that one and its descendants. */
  controlAgent: { params: v.object({ id: v.string(), action: v.picklist(AGENT_ACTIONS) }), result: v.number() },
  /** Stops reporting the losses of `session` that an undo of `paths` has repaired. */
  clearLosses: { params: v.object({ session: v.string(), paths: v.array(v.string()) }), result: v.null() },
  /** Flushes the usage counts to disk. */
  saveUsage: { params: v.null(), result: v.null() },
  /** Saves a fresh palette. Only a plugin before 0.3.0 reads `mount`. */
  scan: { params: v.object({ mount: v.boolean() }), result: v.null() },
  copyPreset: { params: v.object({ from: v.string(), id: v.string() }), result: v.null() },
  removePreset: { params: v.object({ id: v.string() }), result: v.null() },
}
