import { formatTime } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import { restorePolicy, findExpansionsBetweenTexts } from '../../client/change-policy.ts'
import { findChangedPaths } from '../../policy/edit/merge.ts'
import { parsePolicyFile } from '../../policy/parse.ts'
import { getYamlText } from '../../policy/yaml/file.ts'
import { describePermissionExpansion } from '../../formatters/permission-expansions.ts'
import { UsageError, type CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printJson, printTable } from '../output.ts'

export const runRestoreCommand: CommandHandler = invocation =>
  withHome(invocation, 'files', async ({ client, policyPath }) => {
    const { operand, options } = invocation
    if (options.list) {
      const versions = (await client.call('policyVersions', null)).map(({ savedAt, source }, index, allVersions) => {
        const [rules = {}, previousRules = {}] = [source, allVersions[index + 1]?.source].map(
          versionSource => versionSource && parsePolicyFile(versionSource).policy?.rules,
        )
        return {
          version: index + 1,
          savedAt: new Date(savedAt).toISOString(),
          changed: findChangedPaths(previousRules, rules),
          text: getYamlText(source),
        }
      })
      if (options.json) printJson(versions)
      else
        await printTable(
          versions.map(({ version, savedAt, changed }) => [String(version), formatTime(savedAt), changed.join(', ')]),
        )
      return 0
    }
    if (!/^\d*$/.test(operand)) throw new UsageError('restore.noVersion', { version: operand })
    const { before, after } = await restorePolicy(client, Number(operand || 1))
    printLine(t('restore.done', { path: policyPath }))
    for (const expansion of findExpansionsBetweenTexts(before, after, []))
      printLine(t('level.warning', { text: describePermissionExpansion(expansion) }))
    return 0
  })
