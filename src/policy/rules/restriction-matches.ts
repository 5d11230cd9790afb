import type { Operation } from '../../calls/operations.ts'
import { createRelatedOperationQuery, type MatchContext } from './matcher.ts'
import type { RuleSet } from './rule-sets.ts'

/** A file's name and size are not secret, so only a `deny` rule applies to reading them. */
export const readsOnlyMetadata = (operation: Operation): boolean =>
  operation.kind === 'read' && !!operation.isMetadataOnly

/** Returns the restrictions with arguments that match `operation` or another operation of the same command. */
export type RestrictionMatchLookup = (operation: Operation) => string[]

/** Each match is `yes RULE` or `maybe RULE`. A `yes` match also yields its `maybe` form. */
export function createRestrictionMatchLookup(
  call: MatchContext,
  getRuleSets: () => readonly Pick<RuleSet, 'list' | 'root'>[],
): RestrictionMatchLookup {
  let ruleSets: ReturnType<typeof getRuleSets> | undefined
  const findMatches = (operation: Operation): string[] => {
    // Any rule may match text that could not be parsed.
    if (operation.kind === 'unknown') return ['maybe anything']
    const matches = (ruleSets ??= getRuleSets()).flatMap(({ list, root }) => [
      ...list.findAllRestrictions(operation, root ? { ...call, root } : call),
    ])
    return matches.flatMap(({ match, text }) => [`${match} ${text}`, `maybe ${text}`])
  }
  const getRelatedMatches = createRelatedOperationQuery(group => [
    ...new Set(group.flatMap(operation => (readsOnlyMetadata(operation) ? [] : findMatches(operation)))),
  ])
  return operation => getRelatedMatches(operation, call).flat()
}
