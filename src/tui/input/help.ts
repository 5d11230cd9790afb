import { t } from '../../base/translate.ts'
import { BLANK, type Block } from '../text/document.ts'
import { buildCell } from '../text/line.ts'
import { getMaxTextWidth } from '../text/table.ts'
import { COMMAND_IDS, getCommandContext, formatCommandKeys } from './bindings.ts'

/** The keys of a screen, and those that work everywhere. */
export function buildHelpBlocks(screen: string): Block[] {
  const contexts = [screen, ...(screen === 'profiles' ? ['editor'] : []), 'list', 'page', 'app']
  const ids = COMMAND_IDS.filter(id => contexts.includes(getCommandContext(id)))
  const width = getMaxTextWidth(ids.map(formatCommandKeys), 20) + 2
  return [...Map.groupBy(ids, getCommandContext)].flatMap(([context, members], index): Block[] => [
    ...(index > 0 ? [BLANK] : []),
    { text: t(`context.${context}`), style: 'bold' },
    ...members.map(id => ({ text: t(`key.${id}`), prefix: buildCell(formatCommandKeys(id), width, 'accent') })),
  ])
}
