import { getErrorCode, describeError, UserFacingError } from '../base/user-facing-error.ts'
import { statPath } from '../base/file-stats.ts'
import { getHomePaths, resolveHome } from '../base/paths.ts'
import { setLanguage } from '../base/translate.ts'
import { getEffectivePolicy } from '../policy/effective-policy.ts'
import { readPolicyFiles } from '../store/policy-backups.ts'
import { COMMANDS, type CommandName } from './command-table.ts'
import { UsageError, type Invocation } from './invocation.ts'
import { printWarning } from './output.ts'

/** These would report success on a misspelt `--home`. Commands that wait or write accept a missing home. */
const COMMANDS_REQUIRING_HOME = ['check', 'audit', 'explain', 'stats', 'suggest', 'changes', 'undo']

function validateHome({ home, options, command, operand, ssh }: Invocation<CommandName>): void {
  const stats = statPath(home)
  if (stats && !stats.isDirectory()) throw new UserFacingError('error.notAFolder', { path: home })
  const readsHome = COMMANDS_REQUIRING_HOME.includes(command) && ssh.length === 0 && !(command === 'check' && operand)
  if (!stats && options.home && readsHome) throw new UserFacingError('error.noFile', { path: home })
}

/** Parsed before the other arguments, since the home's policy sets the language of usage errors. */
function parseHomeOption(args: readonly string[]): string {
  const splitArgs = args.flatMap(arg => (arg.startsWith('--home=') ? ['--home', arg.slice('--home='.length)] : arg))
  return resolveHome((splitArgs.includes('--home') && splitArgs[splitArgs.lastIndexOf('--home') + 1]) || undefined)
}

async function runCli(args: string[]): Promise<number> {
  const home = parseHomeOption(args)
  setLanguage(getEffectivePolicy(readPolicyFiles(getHomePaths(home))).policy?.settings.language ?? 'auto')
  // The TUI usually starts without arguments, so the parser is loaded lazily.
  const defaultInvocation: Invocation<CommandName> = { command: 'tui', operand: '', options: {}, home, ssh: [] }
  const invocation = args.length === 0 ? defaultInvocation : (await import('./arguments.ts')).parseCliArguments(args)
  if (!invocation) return 0
  validateHome(invocation)
  return (await COMMANDS[invocation.command].load())(invocation)
}

// A reader such as `head` may close the pipe early, and a terminal may hang up.
process.stdout.on('error', error => process.exit(getErrorCode(error) === 'EPIPE' ? 0 : 1))
try {
  process.exitCode = await runCli(process.argv.slice(2))
} catch (error) {
  printWarning(describeError(error))
  process.exitCode = error instanceof UsageError ? 2 : 1
}
