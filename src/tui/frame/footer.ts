import { t } from '../../base/translate.ts'
import { BINDINGS, COMMAND_IDS, formatKey, type CommandId } from '../input/bindings.ts'
import type { Commands } from '../input/commands.ts'
import { getLineWidth, createSpan, type Line } from '../text/line.ts'

function buildKeyHint(id: CommandId): Line {
  const [first = '', second] = BINDINGS[id].keys
  return [
    createSpan(' '),
    createSpan(second === 'right' ? '←→' : formatKey(first), 'accent'),
    createSpan(` ${t(`key.${id}`)} `),
  ]
}

const RECOVERY_COMMANDS: CommandId[] = ['app.help', 'app.unfilter', 'app.login', 'app.restore']

/** The enabled keys that fit in `width`. The first has priority, then `RECOVERY_COMMANDS`. */
export function buildFooter(commands: Commands, width: number): Line {
  const ids = COMMAND_IDS.filter(id => commands[id] && BINDINGS[id].footer)
  const visibleIds = new Set<CommandId>()
  let usedWidth = -1
  for (const id of new Set([...ids.slice(0, 1), ...ids.filter(other => RECOVERY_COMMANDS.includes(other)), ...ids])) {
    const hintWidth = getLineWidth(buildKeyHint(id))
    if (usedWidth + hintWidth > width) continue
    usedWidth += hintWidth
    visibleIds.add(id)
  }
  const line = ids.filter(id => visibleIds.has(id)).flatMap(buildKeyHint)
  return line.length > 0 ? line.with(-1, createSpan(line.at(-1)?.text.trimEnd() ?? '')) : line
}
