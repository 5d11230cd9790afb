import { serveRelay } from '../../client/ssh/relay.ts'
import type { CommandHandler } from '../invocation.ts'

export const runRelayCommand: CommandHandler = async ({ home }) => {
  await serveRelay(home, process.stdin, process.stdout)
  // Output buffered for a dead connection would keep the process alive.
  process.exit(0)
}
