import { isSafeOption } from './options.ts'
import type { CommandBehavior, ParsedCommand } from './program.ts'

/** Returns undefined if the behavior is unknown. An unlisted option could have any effect. */
export function getCommandBehavior(command: ParsedCommand): CommandBehavior | undefined {
  const { programEntry, entry, options, mayHaveMoreOptions, words } = command
  if (programEntry && !programEntry.loadsProject && words.length === 2 && words[1]?.value === '--version')
    return 'read-only'
  if (!entry?.behavior || (mayHaveMoreOptions && !entry.hasOnlySafeOptions)) return undefined
  if (!options.every(option => (entry.hasOnlySafeOptions ? option.spec : isSafeOption(option)))) return undefined
  const behavior = typeof entry.behavior === 'function' ? entry.behavior(command) : entry.behavior
  return behavior && options.every(({ spec }) => spec?.takes !== '>') ? behavior : undefined
}
