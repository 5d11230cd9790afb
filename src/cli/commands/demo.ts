import { t } from '../../base/translate.ts'
import { Demo } from '../../demo/demo.ts'
import type { CommandHandler } from '../invocation.ts'
import { printLine, printTable } from '../output.ts'
import { requireTerminal, runTuiCommand } from './tui.ts'

export const runDemoCommand: CommandHandler = async invocation => {
  requireTerminal()
  printLine(t('demo.starting'))
  const demoEnvironment = new Demo()
  // The TUI handles these signals itself. Before it starts, they must not skip the `finally` block.
  const interrupted = Promise.withResolvers<false>()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupted.resolve(false))
  try {
    if (!(await Promise.race([demoEnvironment.start(invocation.options.dsh).then(() => true), interrupted.promise])))
      return 1
    const exitCode = await runTuiCommand({ ...invocation, home: demoEnvironment.home })
    printLine(t('demo.outcome'))
    await printTable(demoEnvironment.getOutcomes(), '  ')
    printLine(t('demo.next'))
    return exitCode
  } finally {
    await demoEnvironment.stop()
  }
}
