import type { LiveAgent } from '../../../ipc/agent.ts'
import type { Style } from '../../text/line.ts'

type StateIndicator = [symbol: string, style: Style]

export const AGENT_STATE_INDICATORS = {
  running: ['●', 'good'],
  waiting: ['?', 'warn'],
  paused: ['‖', 'accent'],
  looping: ['↻', 'bad'],
} satisfies Record<string, StateIndicator>

export const getAgentStateIndicator = ({ state, stopped }: LiveAgent): StateIndicator =>
  Object.hasOwn(AGENT_STATE_INDICATORS, state)
    ? AGENT_STATE_INDICATORS[state as keyof typeof AGENT_STATE_INDICATORS]
    : [stopped ? '■' : '○', 'dim']
