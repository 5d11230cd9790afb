import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { stringifySafeJson } from '../base/escape.ts'
import { ignoreMissingFile } from '../base/user-facing-error.ts'
import { maskAndTruncate, maskSecretsDeep } from '../base/secrets.ts'
import type { Grant } from '../ipc/grant.ts'
import type { Card, Cause, RequestResolution, Request } from '../ipc/request.ts'
import type { Rule } from '../policy/rules/rule.ts'
import { getDecisionLogPath, parseRecord } from './audit-reader.ts'
import { appendLine, type RotationOptions } from './rotating-log.ts'

const ROTATION: RotationOptions = { maxFileBytes: 32 * 1024 * 1024, retainedBytes: 96 * 1024 * 1024 }

/** Longer arguments are truncated, so that they do not rotate other records out of the log. */
const MAX_LOGGED_ARGUMENTS_LENGTH = 64 * 1024

export interface CallFields {
  callId: string
  sessionId: string
  tool: string
  effect: Request['effect']
  summary: string
}

interface CallAuditContext {
  role: Request['role']
  preset: string | null
  assignment: string | null
  /** The title of the main agent's session. */
  session?: string
  cwd: string | null
  cwdOutside?: boolean
  /** For a subagent, the session of its main agent. */
  rootSessionId?: string
  workspace?: string
  /** The real path of each file that the call would change. */
  files?: { path: string; outside: boolean }[]
  arguments: unknown
  /** For a nested call, the start of its `run_code` program. */
  program?: string
}

export type AuditEntry =
  | ({ type: 'request'; requestId: string } & CallFields &
      CallAuditContext &
      Pick<Card, 'reason' | 'sandbox' | 'askRule' | 'offRule'>)
  | ({ type: 'answer'; requestId: string } & CallFields & RequestResolution)
  | ({ type: 'result'; requestId: string; ok: boolean } & CallFields)
  | ({ type: 'blocked'; rule?: Rule; cause?: Cause } & CallFields & CallAuditContext)
  | ({ type: 'spared'; rules: Rule[]; unsandboxed?: boolean } & CallFields & CallAuditContext)
  | ({ type: 'loss'; checkpoint: string; paths: string[]; pathCount: number } & CallFields & CallAuditContext)
  | { type: 'grant'; change: 'made' | 'expired' | 'revoked' | 'ended'; by: string; summary: string; grant: Grant }
  | ({
      type: 'agent'
      change: 'stopped' | 'paused' | 'resumed'
      by: string
      sessionId: string
      summary?: string
    } & Pick<CallAuditContext, 'role' | 'assignment' | 'session' | 'rootSessionId'>)
  | { type: 'policy'; change: 'saved' | 'applied' | 'rejected'; by: string; places?: string[]; summary?: string }

const FREE_TEXT_FIELDS = ['summary', 'arguments', 'reason', 'assignment', 'note', 'grant', 'rules']

/** Masks secrets and truncates large `arguments`. */
function sanitizeEntry(entry: AuditEntry): object {
  const json = 'arguments' in entry ? (JSON.stringify(entry.arguments) ?? '') : ''
  const isTruncated = json.length > MAX_LOGGED_ARGUMENTS_LENGTH
  const fields = Object.entries(entry).flatMap(([key, value]) =>
    isTruncated && key === 'arguments' ? [] : [[key, FREE_TEXT_FIELDS.includes(key) ? maskSecretsDeep(value) : value]],
  )
  const start = isTruncated && maskAndTruncate(json, MAX_LOGGED_ARGUMENTS_LENGTH)
  const argumentsCut = start ? { bytes: Buffer.byteLength(json), sha256: hash('sha256', json), start } : undefined
  return { ...Object.fromEntries(fields), argumentsCut }
}

/** Archives user decisions from a file about to be deleted, so that a high call volume cannot evict them. */
function archiveDecisions(path: string, text: string, rotation: RotationOptions): void {
  const lines = text.split('\n').flatMap(line => {
    const record = parseRecord(line)
    return record && record.type !== 'blocked' && record.type !== 'spared' ? { line, record } : []
  })
  const unanswered = new Set(lines.flatMap(({ record }) => (record.cause === undefined ? [] : record.requestId)))
  // A writer that was killed may have moved some of them already.
  const archivedLines = new Set(ignoreMissingFile(() => readFileSync(getDecisionLogPath(path), 'utf8'))?.split('\n'))
  const linesToArchive = lines.flatMap(({ line, record }) =>
    archivedLines.has(line) || (record.requestId && unanswered.has(record.requestId)) ? [] : line,
  )
  if (linesToArchive.length > 0) appendLine(getDecisionLogPath(path), linesToArchive.join('\n'), rotation, true)
}

/** Throws if the record cannot be written. An approval is on disk on return. */
export function writeAudit(path: string, entry: AuditEntry, host?: string, rotation = ROTATION): void {
  const line = stringifySafeJson({ v: 1, time: new Date().toISOString(), host, ...sanitizeEntry(entry) })
  const beforeDelete = (text: string) => archiveDecisions(path, text, rotation)
  appendLine(path, line, { ...rotation, beforeDelete }, entry.type === 'answer' && entry.outcome === 'allowed')
}
