import { escapeText } from '../base/escape.ts'
import { t, translateValue } from '../base/translate.ts'
import type { AuditRecord } from '../ipc/audit-record.ts'
import type { Card, Request } from '../ipc/request.ts'

interface AgentNameFields {
  role?: string
  assignment?: string | null
  session?: string
}

export const getAgentShortName = ({ role, assignment }: AgentNameFields): string =>
  assignment ?? translateValue('role', role)

/** "Fix the totals › Run the tests". */
export const getAgentFullName = (agent: AgentNameFields): string =>
  agent.session
    ? [agent.session, ...(agent.role === 'main' ? [] : [getAgentShortName(agent)])].join(' › ')
    : getAgentShortName(agent)

/** The base name of a POSIX or Windows `path`. */
export const getProjectName = (path = ''): string => path.split(/[\\/]/).findLast(Boolean) ?? ''

export const joinLabels = (...texts: (string | false | null | undefined)[]): string => texts.filter(Boolean).join(' · ')

/** "shop · Fix the totals › Run the tests". */
export const describeAgent = (agent: AgentNameFields & { project?: string }): string =>
  joinLabels(getProjectName(agent.project), getAgentFullName(agent))

/** "denied by tui ann@box: not now", or "timed out: nobody was attached". */
export function describeResolution({
  outcome,
  by,
  cause,
  note,
}: Pick<AuditRecord, 'outcome' | 'by' | 'cause' | 'note'>): string {
  const outcomeText = translateValue('outcome', outcome)
  if (cause !== undefined) return `${outcomeText}: ${translateValue('cause', cause)}`
  const text = t('outcome.by', { outcome: outcomeText, by: translateValue('answerer', by) })
  return note ? `${text}: ${note}` : text
}

export type Tone = 'good' | 'bad' | 'warn' | 'plain'

export const getOutcomeTone = (outcome: string | undefined): Tone =>
  outcome === 'allowed' ? 'good' : outcome === 'denied' ? 'bad' : 'warn'

/** Labels shown beside the summary in a request list. */
export const getRequestFlags = ({ widensTo, cwdOutside, cwd, markedAs = [] }: Request): string[] => [
  ...markedAs.map(group => translateValue('mark', group)),
  ...(widensTo === undefined ? [] : [widensTo]),
  ...(cwdOutside ? [t('queue.inFolder', { path: cwd ?? '' })] : []),
]

/** "Discards uncommitted changes in src/a.ts and 2 more files". */
export const describeDestructiveEffects = ({ stakes = [] }: Pick<Card, 'stakes'>): string[] =>
  stakes.map(({ kind, path = '', more = 0 }) =>
    translateValue('stake', kind, { files: more > 0 ? t('stake.files', { path, count: more }) : path }),
  )

export const stripSessionPrefix = (id: string): string => id.replace(/^session-/, '')

/** The prefix of `id` that lists show and commands accept. */
export const abbreviateId = (id: string): string => stripSessionPrefix(id).slice(0, 8)

/** Escapes newlines, so that `summary` cannot spoof another list item. */
export const describeCall = ({ tool, summary }: { tool?: string; summary?: string }): string =>
  escapeText(`${tool}  ${summary}`)
