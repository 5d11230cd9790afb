import { t, translateValue } from '../../base/translate.ts'
import type { DryRunResult } from '../../ipc/home-protocol.ts'
import type { HomeState } from '../../client/home-state.ts'
import { describeRule } from '../../formatters/rules.ts'
import { printLine, printTable } from '../output.ts'

/** Prints the file and network restrictions that the OS enforces on a call's processes. */
export async function printConfinement(home: HomeState, confinement: DryRunResult['confinement']): Promise<void> {
  if (!confinement) return
  printLine(t(confinement.isReadOnly ? 'confinement.readOnly' : 'confinement.title'))
  if (confinement.network) printLine(`  ${translateValue('network', confinement.network)}`)
  const rows = [...Map.groupBy(confinement.closed, ({ isReadable, rule }) => `${isReadable} ${describeRule(rule)}`)]
  await printTable(
    rows.flatMap(([, paths]) =>
      paths.map(({ path, isReadable, rule }, index) => [
        t(isReadable ? 'confinement.readable' : 'confinement.closed'),
        home.abbreviatePath(path) +
          (index === 0 ? `  ← ${rule.kind === 'guard' ? t('confinement.guard') : describeRule(rule)}` : ''),
      ]),
    ),
    '  ',
  )
}
