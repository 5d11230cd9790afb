import { formatTime } from '../base/quantities.ts'
import { t, translateValue } from '../base/translate.ts'
import type { AuditRecord } from '../ipc/audit-record.ts'
import { OUTCOMES } from '../ipc/request.ts'
import { READ_ONLY_TRAIT } from '../policy/rules/builtin-groups.ts'
import { formatLostPaths } from './changes.ts'
import { joinLabels, getAgentShortName, abbreviateId, type Tone } from './requests.ts'
import { describeRule } from './rules.ts'

/** A call with its answer and result, or a single record of another type. */
export interface AuditRow {
  /** The earliest available record of the call. */
  record: AuditRecord
  answer?: AuditRecord
  result?: AuditRecord
}

/** `abandoned`: the host exited while the request was pending. `loss`: the call destroyed the user's work. */
export const CALL_STATUSES = [...OUTCOMES, 'blocked', 'spared', 'waiting', 'abandoned', 'loss'] as const

/** Whether the host that wrote a record is still running. */
export type IsRunning = (host: string | undefined) => boolean

export function getCallStatus({ record, answer }: AuditRow, isRunning: IsRunning): string {
  if (answer) return answer.outcome ?? ''
  if (record.type === 'result') return 'allowed'
  return record.type !== 'request' ? record.type : isRunning(record.host) ? 'waiting' : 'abandoned'
}

/** The session of the main agent. It is empty for a change of the policy. */
export const getRootSessionId = ({ record }: AuditRow): string =>
  record.rootSessionId ?? record.sessionId ?? record.grant?.sessionId ?? ''

export interface FormattedAuditRow {
  time: string
  /** A short label for the outcome or change. */
  event: string
  tone: Tone
  agent: string
  tool: string
  summary: string
  /** The user, rule or cause behind the decision. */
  reason: string
}

function describeLoss({ paths, pathCount, checkpoint }: AuditRecord): string {
  const lostPaths = Array.isArray(paths) ? paths.filter(path => typeof path === 'string') : []
  return t('audit.loss', {
    paths: formatLostPaths(lostPaths, typeof pathCount === 'number' ? pathCount : 0),
    checkpoint: typeof checkpoint === 'string' ? checkpoint : '?',
  })
}

function describeDecisionReason({ record, answer, result }: AuditRow): string {
  if (record.type === 'loss') return describeLoss(record)
  const { by, cause, note } = answer ?? record
  const rules = answer ? [] : (record.rules ?? [record.rule ?? record.askRule ?? []].flat())
  // Read-only rules sort last, since they are the least informative.
  const sortedRules = rules.toSorted(
    (a, b) => Number(a.member === READ_ONLY_TRAIT) - Number(b.member === READ_ONLY_TRAIT),
  )
  const decisionSource = cause
    ? translateValue('cause', cause)
    : joinLabels(...sortedRules.map(describeRule)) || translateValue('answerer', by)
  return joinLabels(decisionSource, note, result?.ok === false && t('audit.failed'))
}

const TONES: Record<string, Tone> = {
  allowed: 'good',
  spared: 'good',
  denied: 'bad',
  blocked: 'bad',
  loss: 'bad',
  waiting: 'plain',
}

export function formatAuditRow(row: AuditRow, isRunning: IsRunning): FormattedAuditRow {
  const { time, type, tool, summary, change, places } = row.record
  const status = getCallStatus(row, isRunning)
  const common = { time: formatTime(time), agent: getAgentShortName(row.record), reason: describeDecisionReason(row) }
  if (tool === undefined) {
    const tone = change === 'rejected' ? 'bad' : 'plain'
    return {
      ...common,
      event: translateValue('change', change),
      tone,
      tool: translateValue('record', type),
      summary: joinLabels(places?.join(', '), summary),
    }
  }
  const tone = row.result?.ok === false ? 'warn' : (TONES[status] ?? 'warn')
  return {
    ...common,
    event: translateValue('outcome', status),
    tone,
    tool,
    summary: summary === '{}' ? '' : (summary ?? ''),
  }
}

/** The heading over a session's rows. */
export function describeSession(rows: readonly AuditRow[], abbreviatePath: (path: string) => string): string {
  const session = rows[0] && getRootSessionId(rows[0])
  const directory = rows.map(({ record }) => record.workspace ?? record.cwd).find(path => typeof path === 'string')
  const titledRecords = rows.flatMap(({ record }) => (record.session ? record : []))
  const { session: title } = titledRecords.reduce((a, b) => (a && a.time > b.time ? a : b), titledRecords[0]) ?? {}
  return session
    ? joinLabels(title ?? t('audit.session'), directory && abbreviatePath(directory), abbreviateId(session))
    : t('audit.noSession')
}
