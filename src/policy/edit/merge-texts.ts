import { isDeepStrictEqual } from 'node:util'
import { applyPatch, structuredPatch } from 'diff'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { parsePolicy } from '../parse.ts'
import type { Rules } from '../schema.ts'
import { assertMergeable, mergeThreeWay } from './merge.ts'
import { rewritePolicyText } from './rewrite.ts'

/** Sorts every list, for order-insensitive comparison. */
const normalizeListOrder = (rules: Rules | undefined): unknown =>
  JSON.parse(
    JSON.stringify(rules ?? null, (_, value) =>
      Array.isArray(value) ? value.map(item => JSON.stringify(item)).sort() : value,
    ),
  )

const extractComments = (text: string): string[] => text.match(/(?<!\S)#.*/g) ?? []

/**
 * Merges the user's edit `mine` with the concurrent save `theirs`. Rules are merged structurally, and every comment
 * that either side added is preserved. Throws if that is not possible.
 */
export function mergePolicyTexts(base: string, mine: string, theirs: string): string {
  if (theirs === base) return mine
  const conflictError = new UserFacingError('edit.changedMeanwhile')
  const [baseRules, myRules, theirRules] = [base, mine, theirs].map(text => parsePolicy(text).policy?.rules)
  if (!baseRules || !myRules || !theirRules) throw conflictError
  for (const name of Object.keys({ ...myRules.profiles, ...theirRules.profiles }))
    assertMergeable(name, baseRules.profiles?.[name], myRules.profiles?.[name], theirRules.profiles?.[name])
  const merged = mergeThreeWay(baseRules, myRules, theirRules)
  // If both sides changed the same value, the result depends on the merge order.
  if (!isDeepStrictEqual(normalizeListOrder(merged), normalizeListOrder(mergeThreeWay(baseRules, theirRules, myRules))))
    throw conflictError

  const addedComments = [...extractComments(mine), ...extractComments(theirs)].filter(
    comment => !base.includes(comment),
  )
  const candidates = [
    ...[8, 3, 1].map(context => () => applyPatch(theirs, structuredPatch('', '', base, mine, '', '', { context }))),
    () => rewritePolicyText(mine, () => merged),
    () => rewritePolicyText(theirs, () => merged),
  ]
  for (const candidate of candidates) {
    const text = candidate()
    const matchesMerged =
      text && isDeepStrictEqual(normalizeListOrder(parsePolicy(text).policy?.rules), normalizeListOrder(merged))
    if (matchesMerged && addedComments.every(comment => text.includes(comment))) return text
  }
  throw conflictError
}
