import type { CallAnalysis, Operation } from '../../calls/operations.ts'
import type { ToolRef } from '../patterns.ts'

/** `maybe`: static analysis cannot decide. */
export type MatchResult = 'yes' | 'maybe' | 'no'

export interface MatchContext extends CallAnalysis {
  tool: ToolRef
  /** The root directory of the project whose file defines the rule. */
  root?: string
  /** Both file and network confinement are enforced for the call. */
  isConfined?: boolean
}

/** A compiled rule with arguments. */
export interface RuleMatcher {
  kinds: readonly Exclude<Operation['kind'], 'unknown'>[]
  /** Set if the rule can match only one program. */
  program?: string
  /** The PowerShell equivalent of `program`. */
  getCmdlet?(): string
  /** For `deny` and `ask`: matches every common equivalent form. `isExcepted` filters files found in a directory. */
  matchBroadly(operation: Operation, call: MatchContext, isExcepted: (operation: Operation) => boolean): MatchResult
  /** For `allow`, grants and `except`: true only for a definite match. */
  matchesStrictly(operation: Operation, call: MatchContext): boolean
}

export const getWeakestMatch = (...matches: MatchResult[]): MatchResult =>
  matches.includes('no') ? 'no' : matches.includes('maybe') ? 'maybe' : 'yes'

export function getStrongestMatch<T>(items: Iterable<T>, match: (item: T) => MatchResult): MatchResult {
  let bestMatch: MatchResult = 'no'
  for (const item of items) {
    const candidate = match(item)
    if (candidate === 'yes') return candidate
    if (candidate === 'maybe') bestMatch = candidate
  }
  return bestMatch
}

const operationGroupCache = new WeakMap<readonly Operation[], Map<object | undefined, Operation[]>>()

/**
 * Applies `inspectGroup` to the operations of the same simple command, and to those that belong to no command, such as
 * a loop's input, which relate to every command. Each group's result is cached for the call.
 */
export function createRelatedOperationQuery<T>(inspectGroup: (group: readonly Operation[], call: MatchContext) => T) {
  const resultCache = new WeakMap<readonly Operation[], T>()
  return ({ commandGroup }: Operation, call: MatchContext): T[] => {
    const operationsByUnit =
      operationGroupCache.get(call.operations) ?? Map.groupBy(call.operations, operation => operation.commandGroup)
    operationGroupCache.set(call.operations, operationsByUnit)
    return [...new Set([commandGroup, undefined])].flatMap(candidate => {
      const group = operationsByUnit.get(candidate)
      if (group && !resultCache.has(group)) resultCache.set(group, inspectGroup(group, call))
      return group ? [resultCache.get(group) as T] : []
    })
  }
}
