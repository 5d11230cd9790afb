import * as v from 'valibot'
import { RULE_KINDS } from '../policy/rules/rule.ts'
import { ROLES } from '../policy/policy.ts'
import { VERDICTS } from '../policy/schema.ts'
import { createOpenEnumSchema } from './rpc.ts'

export const MAX_ARGUMENT_BYTES = 8 * 1024 * 1024
export const MAX_PENDING_REQUESTS = 1000
export const MAX_NOTE_LENGTH = 4000

export const OUTCOMES = ['allowed', 'denied', 'timed-out', 'cancelled', 'failed'] as const
export type Outcome = (typeof OUTCOMES)[number]

/** Why a request was resolved, or a call denied, without a user's answer. */
export const CAUSES = [
  'unattended',
  'interrupted',
  'stopped',
  'paused',
  'program-timeout',
  'program-ended',
  'command-ended',
  'host-denied',
  'escalation-off',
  'approvals-off',
  'turned-off',
  'unloaded',
  'no-channel',
  'unreachable',
  'unrecorded',
  'too-large',
  'too-many',
  'ambiguous',
  'unasked',
  'not-loaded',
  'unknown-tool',
  'no-policy',
  'fault',
] as const
export type Cause = (typeof CAUSES)[number]

const EFFECTS = ['read', 'edit', 'command', 'other'] as const
export type Effect = (typeof EFFECTS)[number]

export const idSchema = v.pipe(v.string(), v.regex(/^[\w-]{1,64}$/))

export const ruleSchema = v.object({
  kind: createOpenEnumSchema(RULE_KINDS),
  profile: v.optional(v.string()),
  pattern: v.optional(v.string()),
  line: v.optional(v.number()),
  file: v.optional(v.string()),
  member: v.optional(v.string()),
  note: v.optional(v.string()),
  unsure: v.optional(v.boolean()),
  grant: v.optional(v.string()),
})

export const verdictSchema = createOpenEnumSchema(VERDICTS)

/** One command, path or URL of a call, and what the rules say about it. */
export const operationSchema = v.object({ text: v.string(), verdict: verdictSchema, rule: v.optional(ruleSchema) })

export const resolutionSchema = v.object({
  outcome: createOpenEnumSchema(OUTCOMES),
  /** `tui USER@MACHINE`, `cli USER@MACHINE`, `host-ui`, or `guard` when nobody answered. */
  by: v.string(),
  cause: v.optional(createOpenEnumSchema(CAUSES)),
  note: v.optional(v.string()),
})
export type RequestResolution = v.InferOutput<typeof resolutionSchema>

/** A resolution restricted to the values that this release produces. */
export interface KnownRequestResolution extends RequestResolution {
  outcome: Outcome
  cause?: Cause
}

const sandboxSchema = v.object({
  from: v.string(),
  to: v.string(),
  enforcement: v.optional(createOpenEnumSchema(['full', 'partial'])),
})

/** The list view of a pending request. Its size is independent of the arguments. */
export const requestSchema = v.object({
  id: idSchema,
  createdAt: v.number(),
  tool: v.string(),
  effect: createOpenEnumSchema(EFFECTS),
  /** The start of the command, the path or the arguments. */
  summary: v.string(),
  sessionId: v.string(),
  /** The title of the main agent's session, and its repository directory. */
  session: v.optional(v.string()),
  project: v.optional(v.string()),
  callId: v.string(),
  role: createOpenEnumSchema(ROLES),
  preset: v.nullable(v.string()),
  assignment: v.nullable(v.string()),
  /** The resolved working directory, and whether it is outside the workspace. */
  cwd: v.nullable(v.string()),
  cwdOutside: v.optional(v.boolean()),
  /** The sandbox mode that the call requests. */
  widensTo: v.optional(v.string()),
  /** Which of the groups `risky` and `secrets` match it. */
  markedAs: v.optional(v.array(v.string())),
  /** When the `run_code` program that made the call ends, or the command that opened the connection, and the request with it. */
  expiresAt: v.optional(v.number()),
})
export type Request = v.InferOutput<typeof requestSchema>

const fileChangeSchema = v.object({
  /** Absolute, with links resolved. */
  path: v.string(),
  /** The path in the call's arguments, if it contains a symlink. */
  viaLink: v.optional(v.string()),
  outside: v.boolean(),
  /** The source of a moved file. */
  movedFrom: v.optional(v.object({ path: v.string(), outside: v.boolean() })),
  /** Set if the hunks are not a plain diff against the existing file. */
  caveat: v.optional(createOpenEnumSchema(['new', 'deleted', 'patch', 'unreadable', 'noMatch', 'manyMatches', 'same'])),
  /** Changes to the whole file that the hunks do not show. */
  sideEffects: v.optional(v.array(createOpenEnumSchema(['dropsBom', 'toLf', 'toCrlf']))),
  /** Runs of lines, each without its sign. */
  hunks: v.array(
    v.object({
      oldStart: v.number(),
      newStart: v.number(),
      runs: v.array(v.object({ sign: createOpenEnumSchema([' ', '+', '-', '\\']), text: v.string() })),
    }),
  ),
})
export type FileChange = v.InferOutput<typeof fileChangeSchema>

/** The request details that the user needs in order to answer. */
export const cardSchema = v.object({
  arguments: v.unknown(),
  reason: v.nullable(v.string()),
  /** The agents from the main agent to the requester. */
  chain: v.array(v.object({ role: createOpenEnumSchema(ROLES), assignment: v.nullable(v.string()) })),
  sandbox: v.optional(sandboxSchema),
  /** The `ask` rule that raised it. */
  askRule: v.optional(ruleSchema),
  /** The rule by which this subagent lacks the tool. */
  offRule: v.optional(ruleSchema),
  parts: v.optional(v.array(operationSchema)),
  marks: v.optional(v.array(v.object({ group: createOpenEnumSchema(['risky', 'secrets']), text: v.string() }))),
  /** Destructive effects: each has a `kind`, and for file loss the first `path` and the count of `more` files. */
  stakes: v.optional(
    v.array(v.object({ kind: v.string(), path: v.optional(v.string()), more: v.optional(v.number()) })),
  ),
  /** Rules that would cover it, for a grant. */
  proposals: v.optional(v.array(v.string())),
  /** Sets of rules for a grant, from narrow to wide. Not all need cover it. */
  choices: v.optional(v.array(v.object({ reach: v.string(), rules: v.array(v.string()) }))),
  /** The project file that would auto-approve the call if the user trusted it. */
  untrusted: v.optional(v.string()),
  /** Why `group:confined` does not cover it, where the policy allows that group. */
  unconfined: v.optional(v.string()),
  /** For a nested call: the source of the `run_code` program that made it. */
  program: v.optional(v.string()),
  /** For a connection: the command that opened it. */
  openedBy: v.optional(v.string()),
  /** When the same call was last denied, if recently. */
  deniedAt: v.optional(v.number()),
  /** The current working directory. `unknown`: the command runs in a persistent shell with its own. */
  folder: v.optional(v.object({ path: v.string(), outside: v.boolean(), unknown: v.boolean() })),
  /** The argument that is a command line. */
  commandKey: v.optional(v.string()),
  /** Its syntax, for highlighting. */
  outline: v.optional(v.array(v.object({ from: v.number(), to: v.number(), kind: v.string() }))),
  files: v.array(fileChangeSchema),
  /** The arguments that the fields above show. All others are listed. */
  shownKeys: v.array(v.string()),
  /** Identifies the displayed file state. An approval with a stale fingerprint is rejected. */
  fingerprint: v.string(),
})
export type Card = v.InferOutput<typeof cardSchema>

export const answerSchema = v.object({
  id: idSchema,
  allow: v.boolean(),
  note: v.optional(v.pipe(v.string(), v.maxLength(MAX_NOTE_LENGTH))),
  fingerprint: v.optional(v.string()),
})
export type Answer = v.InferOutput<typeof answerSchema>

/** `gone`: the request was already resolved. `changed`: it is still pending, but its card is stale. */
export const answerResultSchema = createOpenEnumSchema([...OUTCOMES, 'gone', 'changed'])
export type AnswerResult = v.InferOutput<typeof answerResultSchema>
