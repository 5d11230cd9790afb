// Matches of the built-in groups `risky` and `secrets` in a call, whether or not the policy uses them.
import { relative } from 'node:path/posix'
import { truncateText } from '../../base/escape.ts'
import { containsPath } from '../../base/paths.ts'
import { getDataLosses } from '../../calls/data-loss.ts'
import { FLAGGED_GROUPS, getRiskyRules } from './builtin-groups.ts'
import { readsOnlyMetadata } from './restriction-matches.ts'
import type { MatchContext } from './matcher.ts'
import { RuleList } from './rule-list.ts'

let flaggedLists: RuleList[] | undefined

const getFlaggedLists = (): RuleList[] => (flaggedLists ??= FLAGGED_GROUPS.map(group => new RuleList([group])))

export function getFlaggedGroupMatches(call: MatchContext): { group: string; text: string }[] {
  return getFlaggedLists().flatMap((list, index) => {
    const texts = call.operations
      .filter(operation => !readsOnlyMetadata(operation) && list.findRestriction(operation, call)?.match === 'yes')
      .map(operation => truncateText(operation.text, 200))
    return [...new Set(texts)]
      .slice(0, 5)
      .map(text => ({ group: FLAGGED_GROUPS[index]?.slice('group:'.length) ?? '', text }))
  })
}

/** Either a kind of data loss, with its first `path` and the count of `more` files, or why a command is risky. */
export interface CallRisk {
  kind: string
  path?: string
  more?: number
}

export function getCallRisks(call: MatchContext): CallRisk[] {
  const { workspace, platform } = call.executionContext
  const lossReports = call.operations.flatMap(operation => getDataLosses(operation, call) ?? [])
  const lossesByKind = Map.groupBy(
    lossReports.flatMap(({ found }) => found),
    loss => loss.how,
  )
  const losses = [...lossesByKind].map(([kind, found]): CallRisk => {
    const [path = '', ...otherPaths] = [...new Set(found.map(loss => loss.path))].sort()
    return {
      kind,
      path: platform.toNative(containsPath(workspace, path) ? relative(workspace, path) : path),
      more: otherPaths.length,
    }
  })
  const [riskyList] = getFlaggedLists()
  const reasons = call.operations.flatMap(operation =>
    [...(riskyList?.findAllRestrictions(operation, call) ?? [])].flatMap(({ match, text }) => {
      const kind = match === 'yes' ? getRiskyRules().get(text) : undefined
      // Destructive effects that were analysed are already reported per file.
      return kind && !(kind === 'destroys' && operation.destructiveEffects) ? kind : []
    }),
  )
  return [
    ...losses,
    ...[...new Set(reasons), ...(lossReports.some(each => each.unsure) ? ['unsure'] : [])].map(kind => ({ kind })),
  ]
}
