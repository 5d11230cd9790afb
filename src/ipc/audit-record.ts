import * as v from 'valibot'
import { ruleSchema } from './request.ts'

const optionalString = v.optional(v.string())

/** A log position. `file` is the inode, which rotation preserves. */
const cursorSchema = v.object({ file: v.string(), offset: v.pipe(v.number(), v.integer(), v.minValue(0)) })
export type AuditCursor = v.InferOutput<typeof cursorSchema>

/**
 * One line of the audit log. Reading is lenient, so that a log with records of a later release still opens;
 * `AuditEntry` says what this one writes.
 */
export const auditRecordSchema = v.looseObject({
  v: v.number(),
  time: v.string(),
  type: v.string(),
  requestId: optionalString,
  callId: optionalString,
  sessionId: optionalString,
  rootSessionId: optionalString,
  session: optionalString,
  host: optionalString,
  role: optionalString,
  assignment: v.nullish(v.string()),
  tool: optionalString,
  effect: optionalString,
  summary: optionalString,
  outcome: optionalString,
  by: optionalString,
  cause: optionalString,
  note: optionalString,
  ok: v.optional(v.boolean()),
  change: optionalString,
  rule: v.optional(ruleSchema),
  rules: v.optional(v.array(ruleSchema)),
  askRule: v.optional(ruleSchema),
  grant: v.optional(v.looseObject({ sessionId: optionalString })),
  places: v.optional(v.array(v.string())),
  /** Only with `brief`. `holds`: the matched filter terms. `whole`: the position of a truncated record's original. */
  holds: v.optional(v.array(v.string())),
  whole: v.optional(cursorSchema),
})
export type AuditRecord = v.InferOutput<typeof auditRecordSchema>

export const auditQuerySchema = v.object({
  direction: v.picklist(['older', 'newer']),
  /** Without one, `older` starts at the end and `newer` at the start. */
  from: v.optional(cursorSchema),
  /** Whitespace-separated terms, all of which must match. */
  filter: v.optional(v.string()),
  /** Returns every record, without large arguments, with the matched filter terms in `holds`. */
  brief: v.optional(v.boolean()),
})
export type AuditQuery = v.InferOutput<typeof auditQuerySchema>

export const auditPageSchema = v.object({
  /** In the query's direction. */
  records: v.array(auditRecordSchema),
  /** The cursors of this page and the next. Both are absent if there is no log. */
  start: v.optional(cursorSchema),
  next: v.optional(cursorSchema),
  more: v.boolean(),
  /** The number of malformed lines, such as one truncated by a crash. */
  damaged: v.number(),
})
export type AuditPage = v.InferOutput<typeof auditPageSchema>
