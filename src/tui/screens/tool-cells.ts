import { estimateTokens, formatCount } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { TOOL_STATES, type ToolAvailability } from '../../policy/tool-availability.ts'
import type { ScannedTool, ScanTotals } from '../../policy/scan.ts'
import { describeRule } from '../../formatters/rules.ts'
import { describeToolState } from '../../formatters/scans.ts'
import type { Block } from '../text/document.ts'
import { createSpan, type Line, type Style } from '../text/line.ts'
import { getMaxTextWidth } from '../text/table.ts'

const TOOL_STATE_INDICATORS: Record<ToolAvailability['state'], [symbol: string, style: Style]> = {
  on: ['●', 'good'],
  onDemand: ['◐', 'accent'],
  off: ['○', 'bad'],
}

/** A symbol and a label. In a narrow column, only the symbol shows the state of a tool that asks. */
export function buildToolStateCell(availability: Pick<ToolAvailability, 'state' | 'ask'>, width: number): Line {
  const [symbol, style] = TOOL_STATE_INDICATORS[availability.state]
  const label =
    width >= getStateColumnWidths().max
      ? describeToolState(availability)
      : t(availability.ask && availability.state !== 'off' ? 'state.asks' : `state.${availability.state}`)
  return [createSpan(`${symbol} ${label}`, style)]
}

export const getStateColumnWidths = () => ({
  width:
    getMaxTextWidth(
      [...TOOL_STATES, 'asks' as const].map(state => t(`state.${state}`)),
      20,
    ) + 2,
  max:
    getMaxTextWidth(
      TOOL_STATES.map(state => describeToolState({ state, ask: { kind: 'ask' } })),
      30,
    ) + 2,
})

export const formatTokenEstimate = (bytes: number): string => formatCount(estimateTokens(bytes))

/** A bar that shows `after` as a fraction of `before`. */
export function buildSavingsBar({ before, after }: ScanTotals, width: number): Line {
  const filled = before === 0 ? 0 : Math.min(width, Math.max(after > 0 ? 1 : 0, Math.round((width * after) / before)))
  return [
    createSpan('█'.repeat(filled), after < before ? 'good' : 'dim'),
    createSpan('░'.repeat(width - filled), 'dim'),
  ]
}

/** Why a tool is in its state, and what it is for. */
export const buildToolBlocks = (tool: ScannedTool): Block[] => [
  { text: `${tool.name}: ${t(`state.${tool.state}`)}; ${describeRule(tool.rule)}`, style: 'bold' },
  ...(tool.ask ? [{ text: t('explain.ask', { rule: describeRule(tool.ask) }) }] : []),
  ...(tool.requestable ? [{ text: t('explain.requestable') }] : []),
  ...(tool.layer === 'own' ? [{ text: t('tools.ownLayer') }] : []),
  { text: tool.description, style: 'dim' },
]
