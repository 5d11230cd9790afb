import { formatCount, formatList, calculatePercent } from '../base/quantities.ts'
import { t, translateValue } from '../base/translate.ts'
import type { AgentAction, LiveAgent, MaskStatus, TokenCounts } from '../ipc/agent.ts'
import { joinLabels, getProjectName } from './requests.ts'

export const formatCacheHitRate = ({ input, cached }: TokenCounts): string =>
  input > 0 ? `${calculatePercent(cached, input)}%` : ''

export const describeTokens = (tokens: TokenCounts): string =>
  t('stats.tokens', {
    input: formatCount(tokens.input),
    cached: formatCacheHitRate(tokens) || '–',
    output: formatCount(tokens.output),
  })

/** The current call, prefixed with the repeat count and background job count. */
export function describeActivity({ call, repeats, jobs = [] }: LiveAgent): string {
  const displayedCall = call ?? repeats
  const jobsLabel = jobs.length > 0 && `[${t('agents.jobs', { count: jobs.length })}]`
  return [
    repeats && `↻${repeats.count}`,
    jobsLabel,
    displayedCall?.tool,
    displayedCall?.summary !== '{}' && (displayedCall ?? jobs[0])?.summary,
  ]
    .filter(Boolean)
    .join(' ')
}

export const describeAgentState = ({ state, stopped }: LiveAgent): string =>
  translateValue('agentState', stopped && state === 'idle' ? 'stopped' : state)

/** The assignment of a subagent, or the project and title of a main agent. */
export const getAgentLabel = (agent: LiveAgent): string =>
  agent.assignment ?? (joinLabels(getProjectName(agent.workspace), agent.title) || translateValue('role', agent.role))

export const describeControl = (action: AgentAction, count: number): string => t(`did.${action}`, { count })

/** Why `auto` retained the schemas of disabled tools. */
export const describeRetainedSchemas = (kept: MaskStatus['kept']): string[] =>
  [...Map.groupBy(kept, entry => entry.because)].map(([because, entries]) =>
    translateValue('kept', because, { tools: formatList([...new Set(entries.map(entry => entry.tool))], 20) }),
  )
