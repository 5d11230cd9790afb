import * as v from 'valibot'
import { idSchema } from './request.ts'
import { createOpenEnumSchema } from './rpc.ts'

const SCOPES = ['agent', 'session'] as const
export type GrantScope = (typeof SCOPES)[number]

export const DEFAULT_GRANT_SECONDS = 3600
export const MAX_GRANT_SECONDS = 7 * 24 * 3600

export const grantSchema = v.object({
  id: idSchema,
  rule: v.string(),
  scope: createOpenEnumSchema(SCOPES),
  unsandboxed: v.boolean(),
  /** The only directories in which its command may run unsandboxed. */
  folders: v.optional(v.array(v.string())),
  sessionId: v.string(),
  /** That session's title. */
  session: v.optional(v.string()),
  expiresAt: v.number(),
  hits: v.number(),
})
export type Grant = v.InferOutput<typeof grantSchema>

/** `id` is the request that the grant is made from. */
export const grantSpecSchema = v.object({ id: idSchema, rules: v.array(v.string()), scope: v.picklist(SCOPES) })
export type GrantSpec = v.InferOutput<typeof grantSpecSchema>

export const createGrantParamsSchema = v.object({
  ...grantSpecSchema.entries,
  seconds: v.pipe(v.number(), v.minValue(1), v.maxValue(MAX_GRANT_SECONDS)),
  fingerprint: v.optional(v.string()),
  /** The other requests that the preview showed as covered. */
  also: v.array(idSchema),
})
export type CreateGrantParams = v.InferOutput<typeof createGrantParamsSchema>
