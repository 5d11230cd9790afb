import { BINDINGS, COMMAND_IDS, toLatinKey, type CommandId } from './bindings.ts'
import type { Key } from './key-reader.ts'

/** The enabled commands. An error thrown by a handler is shown as a notice. */
export type Commands = Partial<Record<CommandId, ((key: Key) => unknown) | false>>

/** The command that a key runs. Of two on one key, the earlier in the table wins. */
export function findCommandForKey(commands: Commands, name: string): CommandId | undefined {
  const latin = toLatinKey(name)
  return COMMAND_IDS.find(id => commands[id] && BINDINGS[id].keys.includes(latin))
}
