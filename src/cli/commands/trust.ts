import { t } from '../../base/translate.ts'
import { describeProjectAllowRules } from '../../formatters/rules.ts'
import { askConfirmation, isInteractive } from '../confirm.ts'
import type { CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printJson } from '../output.ts'

function confirmTrust(file: string, rules: readonly string[]): Promise<boolean> {
  printLine(t('trust.about', { file }))
  for (const rule of rules) printLine(`  ${rule}`)
  return askConfirmation(t('trust.question'))
}

export const runTrustCommand: CommandHandler = invocation =>
  withHome(invocation, 'files', async ({ client }) => {
    const { json, revoke } = invocation.options
    const directory = invocation.operand || undefined
    if (revoke) {
      const revoked = await client.call('revokeTrust', { folder: directory })
      if (json) printJson(revoked)
      else printLine(t(revoked.wasTrusted ? 'trust.revoked' : 'trust.wasNot', { file: revoked.file }))
      return 0
    }
    const projectFile = !json && isInteractive() ? await client.call('projectFile', { folder: directory }) : undefined
    const displayedRules =
      projectFile && !projectFile.trusted ? describeProjectAllowRules(projectFile.text, projectFile.file) : []
    if (projectFile && displayedRules.length > 0 && !(await confirmTrust(projectFile.file, displayedRules))) return 1
    const trusted = await client.call('trust', { folder: directory, shown: projectFile?.text })
    if (json) printJson(trusted)
    else if (displayedRules.length > 0) printLine(t('trust.accepted'))
    else {
      printLine(t(trusted.allow.length > 0 ? 'trust.done' : 'trust.nothing', { file: trusted.file }))
      for (const rule of trusted.allow) printLine(`  ${rule}`)
    }
    return 0
  })
