import { dirname } from 'node:path'
import { deduplicateByPath, type CandidatePath } from './candidate-finder.ts'
import { computeRestrictedPaths } from './restricted-paths.ts'
import { getSocketRuleSet } from '../../policy/rules/program-access.ts'
import { getFileRestrictionRuleSets, type CallAuthorization, type ConfinementContext } from './confinement-context.ts'

/** Each restricted path is a mount, and process startup time is quadratic in the mount count. */
export const MAX_RESTRICTED_PATHS = 500
/** Past this many candidates, they are not checked one by one for an exemption. */
const MAX_CANDIDATES = 10_000
/** A directory that contains only restricted files, and at least this many, is masked as a whole. */
const MIN_SIBLINGS_TO_COLLAPSE = 20

export interface CandidateScan {
  candidates: CandidatePath[]
  /** Every candidate was found and can be masked. */
  isComplete: boolean
}

/** Finds the existing paths that file rules may match. */
export async function scanCandidatePaths(context: ConfinementContext): Promise<CandidateScan> {
  const { executionContext, finder } = context
  const ruleSets = getFileRestrictionRuleSets(context)
  const isIndexed = await finder.updateIndexes(ruleSets, executionContext)
  const matches = finder.findCandidates([...ruleSets, getSocketRuleSet()], 'rules', executionContext)
  const uniqueMatches = deduplicateByPath(matches, each => each.isAnchored)
  const candidates = [...Map.groupBy(uniqueMatches, ({ path }) => dirname(path))].flatMap(
    ([path, siblings]): CandidatePath | CandidatePath[] =>
      siblings.length >= MIN_SIBLINGS_TO_COLLAPSE && siblings.length === executionContext.disk.listNames(path).length
        ? { path, isAnchored: true, sampleFile: siblings[0]?.path }
        : siblings,
  )
  const authorization: CallAuthorization = {
    decision: { verdict: 'allow' },
    isApproved: false,
    leavesSandbox: false,
    exemptions: [],
  }
  const countRestrictedPaths = async () =>
    (await computeRestrictedPaths(context, { candidates, isComplete: true }, authorization, 'allowed')).restrictedPaths
      .length
  const isWithinLimit =
    candidates.length <= MAX_RESTRICTED_PATHS ||
    (candidates.length <= MAX_CANDIDATES && (await countRestrictedPaths()) <= MAX_RESTRICTED_PATHS)
  return { candidates, isComplete: isIndexed && isWithinLimit }
}
