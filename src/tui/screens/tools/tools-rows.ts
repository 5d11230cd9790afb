import { t } from '../../../base/translate.ts'
import { getToolPrefix } from '../../../policy/palette.ts'
import { describeProblem } from '../../../base/problem.ts'
import type { ToolScan, ScannedTool } from '../../../policy/scan.ts'
import type { PolicyWarning } from '../../../policy/warnings.ts'
import { createFilterMatcher } from '../../state/list-state.ts'
import type { Block } from '../../text/document.ts'
import { buildToolBlocks } from '../tool-cells.ts'

export type ToolsRow = ScannedTool | PolicyWarning

export const isWarning = (row: ToolsRow): row is PolicyWarning => 'key' in row

export const buildToolRowDetails = (row: ToolsRow): Block[] =>
  isWarning(row) ? [{ text: describeProblem(row), style: 'warn' }] : buildToolBlocks(row)

export function buildToolsRows(
  scan: ToolScan | undefined,
  warnings: PolicyWarning[],
  filter: string,
  bySize: boolean,
): ToolsRow[] {
  const matches = createFilterMatcher(filter)
  const getSortRank = (tool: ScannedTool) => `${getToolPrefix(tool.name)} ${tool.name}`
  const tools = (scan?.tools ?? [])
    .filter(tool => matches(tool.name, tool.description, t(`state.${tool.state}`), t(`layer.${tool.layer}`)))
    .map(tool => ({ tool, order: getSortRank(tool) }))
    .sort((a, b) => (bySize && b.tool.bytes - a.tool.bytes) || (a.order < b.order ? -1 : 1))
  return [...warnings.filter(warning => matches(describeProblem(warning))), ...tools.map(({ tool }) => tool)]
}
