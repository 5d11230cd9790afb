import { createProblemError } from '../../base/problem.ts'
import { t } from '../../base/translate.ts'
import { listProgramEntries } from '../../calls/programs/table.ts'
import { READ_ONLY_TOOLS } from '../../calls/tools.ts'
import { validateEntry } from '../../policy/parse.ts'
import { CHANGES_GROUP, type OWN_GROUP } from '../../policy/patterns.ts'
import type { Policy } from '../../policy/policy.ts'
import { BUILTIN_GROUPS } from '../../policy/rules/builtin-groups.ts'
import { describeEntry } from '../../formatters/rules.ts'
import { printLine, printJson } from '../output.ts'

function getBuiltinGroupMembers(name: string): string[] {
  if (name === CHANGES_GROUP) return READ_ONLY_TOOLS
  if (name === 'read-only')
    return [...listProgramEntries()].flatMap(({ name, entry: { behavior } }) =>
      behavior && behavior !== 'edits' ? `bash(${name} *)` : [],
    )
  return (BUILTIN_GROUPS.get(name)?.() ?? []).map(describeEntry)
}

export function explainGroup(policy: Policy, name: string, json: boolean | undefined): number {
  const problem = validateEntry(policy, `group:${name}`, false)
  if (problem) throw createProblemError(problem)
  const userDefinedMembers = policy.getGroup(name)
  const members = userDefinedMembers ?? getBuiltinGroupMembers(name)
  const isInverse = !userDefinedMembers && name === CHANGES_GROUP
  if (json) printJson({ group: name, builtin: !userDefinedMembers, [isInverse ? 'allBut' : 'members']: members })
  else {
    printLine(
      t(
        userDefinedMembers
          ? 'group.written'
          : `group.${name as 'read-only' | 'confined' | 'outside' | 'risky' | 'secrets' | typeof CHANGES_GROUP | typeof OWN_GROUP}`,
      ),
    )
    for (const member of members) printLine(`  ${member}`)
  }
  return 0
}
