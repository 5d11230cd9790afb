// What a home reports about the files that sessions changed, and how it is told to restore them.
import * as v from 'valibot'
import { createOpenEnumSchema } from './rpc.ts'

const optionalString = v.optional(v.string())
const optionalBoolean = v.optional(v.boolean())

/** One session can work in several workspaces. */
export const sessionKeySchema = v.object({ workspace: v.string(), session: v.string() })
export type SessionKey = v.InferOutput<typeof sessionKeySchema>

export const changedSessionSchema = v.object({
  ...sessionKeySchema.entries,
  title: optionalString,
  /** For an undo, which is recorded as a session of its own, the session whose changes it reverted. */
  undoes: optionalString,
  /** Its workspace contains the directory that was asked about. */
  isCurrent: v.boolean(),
  changedAt: v.number(),
  callCount: v.number(),
  fileCount: v.number(),
  /** The user's files that it deleted or overwrote. */
  lostCount: v.number(),
})
export type ChangedSession = v.InferOutput<typeof changedSessionSchema>

/** One entry of type `repository` stands for all the files in a git directory. */
const changedFileSchema = v.object({
  path: v.string(),
  type: createOpenEnumSchema(['file', 'symlink', 'directory', 'repository']),
  status: createOpenEnumSchema(['created', 'modified', 'deleted']),
  isLost: optionalBoolean,
  isUnsaved: optionalBoolean,
  uncertainty: v.optional(createOpenEnumSchema(['background', 'overlap'])),
})
export type ChangedFile = v.InferOutput<typeof changedFileSchema>

const changedCallSchema = v.object({
  /** The id of the checkpoint before this call. */
  checkpoint: v.string(),
  at: v.number(),
  tool: v.string(),
  summary: v.string(),
  /** A subagent's assignment. */
  agent: optionalString,
  isBackground: optionalBoolean,
  isInterrupted: optionalBoolean,
  files: v.array(changedFileSchema),
})
export type ChangedCall = v.InferOutput<typeof changedCallSchema>

/** `linked`: it is saved as a hard link, which survives its deletion but not its being overwritten. */
const unsavedPathSchema = v.object({
  path: v.string(),
  cause: createOpenEnumSchema(['regenerable', 'too-large', 'unreadable', 'linked']),
})
export type UnsavedPath = v.InferOutput<typeof unsavedPathSchema>

export const sessionChangesSchema = v.object({
  /** Oldest first. */
  calls: v.array(changedCallSchema),
  unsaved: v.array(unsavedPathSchema),
})
export type SessionChanges = v.InferOutput<typeof sessionChangesSchema>

/** Selects among a session's changes: those of the call `call`, or from the checkpoint `to` on, at or below `paths`. */
export const changeSelectionSchema = v.object({
  ...sessionKeySchema.entries,
  call: optionalString,
  to: optionalString,
  /** Relative to the workspace, with `/` separators. */
  paths: v.optional(v.array(v.string())),
})
export type ChangeSelection = v.InferOutput<typeof changeSelectionSchema>

export const fileDiffSchema = v.object({
  path: v.string(),
  /** The lines of a unified diff, from the first `@@` on. Secrets are masked. */
  lines: v.array(v.string()),
  /** Why there are no lines. */
  omitted: v.optional(createOpenEnumSchema(['binary', 'too-large', 'unavailable', 'secret'])),
})
export type FileDiff = v.InferOutput<typeof fileDiffSchema>

export const undoParamsSchema = v.object({
  ...changeSelectionSchema.entries,
  force: optionalBoolean,
  /** The `fingerprint` of the plan that the user saw. Without one, the undo is only planned. */
  fingerprint: optionalString,
  /** Other sessions that are told which files were restored. */
  notify: v.optional(v.array(v.string())),
})
export type UndoParams = v.InferOutput<typeof undoParamsSchema>

export const undoResultSchema = v.object({
  /** `changed`: the plan is no longer the one that was shown. `busy`: a call still runs in the workspace. */
  outcome: createOpenEnumSchema(['planned', 'done', 'changed', 'busy']),
  fingerprint: v.string(),
  /** What the undo does to each path: `created` brings back a deleted one. */
  files: v.array(changedFileSchema),
  skipped: v.array(
    v.object({
      path: v.string(),
      cause: createOpenEnumSchema(['changed', 'repository', 'unsaved', 'background', 'overlap', 'not-empty']),
    }),
  ),
  /** `cause` is `damaged`, `symlink`, or the code of a system error. */
  failed: v.array(v.object({ path: v.string(), cause: v.string() })),
  unsaved: v.array(unsavedPathSchema),
  /** The session as which this undo is recorded, and by which it can be undone. */
  undoSession: optionalString,
})
export type UndoResult = v.InferOutput<typeof undoResultSchema>
