import { UserFacingError } from '../../base/user-facing-error.ts'
import { formatDuration } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { describeGrant, describeGrantScope } from '../../formatters/rules.ts'
import type { CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printJson, printTable } from '../output.ts'

export const runGrantsCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const activeGrants = home.runningHosts.flatMap(host => host.grants ?? [])
    if (invocation.options.json)
      printJson(activeGrants.map(grant => ({ ...grant, expiresAt: new Date(grant.expiresAt).toISOString() })))
    else if (activeGrants.length === 0) printLine(t('grant.none'))
    else
      await printTable(
        activeGrants.map(grant => [
          grant.id,
          describeGrantScope(grant),
          t('grant.ends', { left: formatDuration(grant.expiresAt - Date.now()) }),
          `${grant.hits}×`,
          describeGrant(grant),
        ]),
      )
    return 0
  })

export const runRevokeCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async ({ client }) => {
    const id = invocation.operand.trim().toLowerCase()
    if (!(await client.call('revoke', { id }))) throw new UserFacingError('grant.unknown', { id })
    printLine(t('grant.revoked', { id }))
    return 0
  })
