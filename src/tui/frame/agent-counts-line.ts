import { t } from '../../base/translate.ts'
import { AGENT_STATE_INDICATORS } from '../screens/agents/state-indicators.ts'
import { getLineWidth, createSpan, type Line } from '../text/line.ts'

type State = keyof typeof AGENT_STATE_INDICATORS

/** Agent counts by state, and the active `start`. Labels are omitted if `width` is too small. */
export function buildAgentCountsLine(counts: Record<State, number>, start: string | undefined, width: number): Line {
  const buildLine = (withLabels: boolean): Line =>
    [
      ...(Object.entries(counts) as [State, number][]).flatMap(([state, count]) => {
        const [symbol, style] = AGENT_STATE_INDICATORS[state]
        const text = withLabels ? `${symbol} ${t(`fleet.${state}`, { total: count })}` : `${symbol}${count}`
        return count > 0 ? createSpan(text, style) : state === 'running' ? createSpan(text, 'dim') : []
      }),
      ...(start ? [createSpan(withLabels ? t('fleet.start', { start }) : start, 'dim')] : []),
    ].flatMap((item, index) => (index > 0 ? [createSpan(withLabels ? '  ' : ' '), item] : item))
  return [buildLine(true), buildLine(false)].find(each => getLineWidth(each) <= width) ?? []
}
