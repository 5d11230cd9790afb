import { isDeepStrictEqual } from 'node:util'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { parsePolicy } from '../parse.ts'
import { describeProblem } from '../../base/problem.ts'
import type { Rules } from '../schema.ts'
import { printYaml, spliceYaml } from '../yaml/splice.ts'

/** An edit, as a function of the rules that are in the file at the moment of saving. */
export type PolicyChange = (rules: Rules) => Rules

function parseRulesOrThrow(text: string, errorKey: 'edit.invalidFile' | 'edit.invalidResult'): Rules {
  const { policy, problems } = parsePolicy(text)
  if (!policy) throw new UserFacingError(errorKey, { cause: describeProblem(problems[0]) })
  return policy.rules
}

/** Applies a change to a policy's text, and leaves the rest of the text as it was. */
export function rewritePolicyText(text: string, change: PolicyChange): string {
  const before = parseRulesOrThrow(text, 'edit.invalidFile')
  // Through JSON, so that keys set to undefined are gone.
  const after = JSON.parse(JSON.stringify(change(before))) as Rules
  if (isDeepStrictEqual(before, after)) return text
  // Bytes that were not UTF-8 have become U+FFFD, and a save would make that permanent.
  if (text.includes('\ufffd')) throw new UserFacingError('policy.notUtf8')
  // A running host treats an empty file as lost, and would keep the previous rules.
  if (Object.keys(after).length === 0) after.version = 1
  const result = spliceYaml(text, before, after)
  if (isDeepStrictEqual(parsePolicy(result).policy?.rules, after)) return result
  parseRulesOrThrow(printYaml(after), 'edit.invalidResult')
  throw new UserFacingError('edit.tooTangled')
}
