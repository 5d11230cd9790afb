import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import * as v from 'valibot'
import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { describeProblem, serializeProblem, type Problem } from '../../base/problem.ts'
import { t } from '../../base/translate.ts'
import { parseProjectPolicy, parsePolicyFile } from '../../policy/parse.ts'
import { getKnownNames, getProjectWarnings, getPolicyWarnings } from '../../policy/warnings.ts'
import { decodeText, readYamlFile } from '../../policy/yaml/file.ts'
import { PROJECT_FILE } from '../../store/project-files.ts'
import type { CommandHandler } from '../invocation.ts'
import { readPresets, withHome } from '../open-home.ts'
import { printLine, printJson } from '../output.ts'

const toolsSchema = v.array(
  v.union([
    v.string(),
    v.pipe(
      v.object({ name: v.string() }),
      v.transform(tool => tool.name),
    ),
  ]),
)
const catalogSchema = v.union([
  toolsSchema,
  v.pipe(
    v.object({ tools: toolsSchema }),
    v.transform(catalog => catalog.tools),
  ),
])

function readCatalog(path: string): string[] {
  try {
    return v.parse(catalogSchema, JSON.parse(decodeText(readFileSync(path))))
  } catch (error) {
    throw new UserFacingError('check.badCatalog', { path, cause: describeError(error) })
  }
}

export const runCheckCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const { operand, options } = invocation
    const file = operand || home.policyPath
    const source = operand ? readYamlFile(operand) : home.files.source
    const isProject = resolve(operand).endsWith(PROJECT_FILE)
    if (operand && source.kind === 'missing') throw new UserFacingError('error.noFile', { path: operand })

    const { policy, problems = [] } = !operand
      ? home.effectivePolicy
      : isProject && source.kind === 'text'
        ? parseProjectPolicy(source.text)
        : parsePolicyFile(source)
    const errors: Problem[] = !operand && home.usesLastGood ? [{ key: 'policy.emptied' }] : problems
    const knownNames = options.catalog
      ? { tools: readCatalog(options.catalog), presets: [] }
      : getKnownNames(await readPresets(home))
    const warnings = !policy
      ? []
      : isProject
        ? getProjectWarnings(policy, home.effectivePolicy.policy?.rules ?? {}, knownNames)
        : getPolicyWarnings(policy, knownNames)
    const ok = errors.length === 0 && !(options.strict && warnings.length > 0)

    if (options.json)
      printJson({
        ok,
        file,
        errors: errors.map(serializeProblem),
        warnings: warnings.map(serializeProblem),
        rules: policy?.rules ?? null,
      })
    else {
      for (const error of errors) printLine(t('level.error', { text: describeProblem(error, file) }))
      for (const warning of warnings) printLine(t('level.warning', { text: describeProblem(warning, file) }))
      if (policy?.isEmpty) printLine(t('check.empty', { file }))
      else if (policy && errors.length === 0)
        printLine(
          warnings.length > 0 ? t('check.withWarnings', { file, count: warnings.length }) : t('check.valid', { file }),
        )
      if (policy && !policy.isEmpty && knownNames.tools.length === 0) printLine(t('check.namesUnchecked'))
    }
    return ok ? 0 : 1
  })
