import { truncateText } from '../../base/escape.ts'
import type { Operation } from '../../calls/operations.ts'
import { UNRESOLVED } from '../../calls/words.ts'
import type { Rule } from './rule.ts'
import type { ConfinementGuarantees } from '../evaluate-policy.ts'
import type { RuleEntry, Verdict } from '../schema.ts'
import { readsOnlyMetadata, type RestrictionMatchLookup } from './restriction-matches.ts'
import { modifiesGuard, readsCheckpoints } from './self-protection.ts'
import type { MatchContext } from './matcher.ts'
import type { GrantConstraints, RuleSet } from './rule-sets.ts'

const MAX_DISPLAY_LENGTH = 500

export interface EvaluatedOperation {
  operation: Operation
  verdict: Verdict
  rule?: Rule
}

export interface CallWithRestrictions extends MatchContext {
  getRestrictionMatches: RestrictionMatchLookup
}

/** The rules that apply to the operations of one agent's call. */
export interface OperationRules extends Record<Verdict | 'grants', readonly RuleSet[]> {
  /** The `ask` rule that names the tool. */
  askByName?: Rule
  /** Returns the guard's own paths. Absent while no policy is active. */
  getProtectedPaths?: () => readonly string[]
  guarantees?: ConfinementGuarantees
}

export const formatOperationText = ({ kind, text }: Operation): string =>
  truncateText(kind === 'read' || kind === 'write' || kind === 'url' ? `${kind} ${text}` : text, MAX_DISPLAY_LENGTH)

function findRestrictingRule(ruleSets: readonly RuleSet[], operation: Operation, call: MatchContext): Rule | undefined {
  let uncertainRule: Rule | undefined
  for (const { list, root, getRuleAt } of ruleSets) {
    const expandedRule = list.findRestriction(operation, root ? { ...call, root } : call)
    if (expandedRule?.match === 'yes') return getRuleAt(expandedRule.index, expandedRule.text)
    if (expandedRule) uncertainRule ??= { ...getRuleAt(expandedRule.index, expandedRule.text), unsure: true }
  }
  return uncertainRule
}

/** Returns the directories in which a command may run, with symlinks resolved. */
export const getRealWorkingDirectories = (
  operation: Operation,
  { executionContext: context }: MatchContext,
): string[] =>
  operation.kind === 'command'
    ? operation.workingDirectories.map(directory =>
        directory.includes(UNRESOLVED) ? UNRESOLVED : context.platform.toNative(context.disk.real(directory)),
      )
    : []

const satisfiesConstraints = (
  { acceptedMatches, directories }: GrantConstraints,
  operation: Operation,
  call: CallWithRestrictions,
): boolean =>
  call.getRestrictionMatches(operation).every(match => acceptedMatches.has(match)) &&
  (!directories ||
    getRealWorkingDirectories(operation, call).every(
      directory => directory !== UNRESOLVED && directories.includes(directory),
    ))

/** Returns the rule that covers `operation` or, if each of its effects is covered, the first effect's rule. */
export function findCoveringRule(
  ruleSets: readonly RuleSet[],
  operation: Operation,
  call: CallWithRestrictions,
  isEligible?: (entry: RuleEntry) => boolean,
): Rule | undefined {
  for (const { list, getRuleAt, constraints } of ruleSets) {
    const expandedRule = list.findCovering(operation, call, isEligible)
    if (expandedRule && (!constraints || satisfiesConstraints(constraints, operation, call)))
      return getRuleAt(expandedRule.index, expandedRule.text)
  }
  const rules = ('effects' in operation ? (operation.effects ?? []) : []).map(effect =>
    findCoveringRule(ruleSets, effect, call, isEligible),
  )
  return rules.every(Boolean) ? rules[0] : undefined
}

/** `group:confined` is tried last, since it permits less than any other matching rule or grant. */
const findConfinedRule = ({ allow, guarantees }: OperationRules, operation: Operation, call: CallWithRestrictions) =>
  guarantees?.isConfined && findCoveringRule(allow, operation, { ...call, isConfined: true })

/** The precedence table of docs/rules.md. Each row is a verdict, and the rule that gives it if one matches. */
function* listVerdictsByPrecedence(
  rules: OperationRules,
  operation: Operation,
  call: CallWithRestrictions,
): Generator<[Verdict, Rule | false | undefined]> {
  const { askByName, getProtectedPaths, guarantees = {} } = rules
  const denyRule = findRestrictingRule(rules.deny, operation, call)
  yield ['deny', !denyRule?.unsure && denyRule]
  yield [
    'deny',
    getProtectedPaths &&
      readsCheckpoints(operation, call) && { kind: 'guard', pattern: 'read($DSH_HOME/guard/checkpoints)' },
  ]
  yield ['ask', getProtectedPaths && modifiesGuard(operation, call, getProtectedPaths) && { kind: 'guard' }]

  const askRule = readsOnlyMetadata(operation) ? undefined : findRestrictingRule(rules.ask, operation, call)
  // Confinement blocks restricted files and hosts at run time, so an uncertain match needs no prompt.
  const isEnforcedAtRuntime =
    !operation.isSpeculative &&
    (operation.kind === 'read'
      ? guarantees.blocksRestrictedFiles
      : operation.kind === 'url' && guarantees.filtersConnections)
  const promptRule = askRule && !askRule.unsure ? askRule : !isEnforcedAtRuntime && (denyRule ?? askRule)
  yield ['allow', promptRule && findCoveringRule(rules.grants, operation, call)]
  yield ['ask', promptRule]

  if (!operation.requiresAllowRule && operation.kind !== 'command') return
  yield ['allow', findCoveringRule(rules.allow, operation, call)]
  yield ['allow', askByName && findCoveringRule(rules.grants, operation, call)]
  if (!operation.requiresAllowRule) return
  yield ['allow', findConfinedRule(rules, operation, call)]
  yield ['ask', askByName]
}

/** Assigns each operation the first verdict that applies. */
export function evaluateOperations(rules: OperationRules, call: CallWithRestrictions): EvaluatedOperation[] {
  const { askByName } = rules
  const evaluated = call.operations.map((operation): EvaluatedOperation => {
    for (const [verdict, rule] of listVerdictsByPrecedence(rules, operation, call))
      if (rule) return { operation, verdict, rule }
    return { operation, verdict: 'allow' }
  })
  // A line such as `cd x` has no operation that needs a rule, but `askByName` still applies to it.
  const [firstEvaluated] = evaluated
  if (askByName && firstEvaluated?.operation.kind === 'tool' && evaluated.every(({ rule }) => !rule)) {
    const coveringRule = findConfinedRule(rules, firstEvaluated.operation, call)
    evaluated[0] = {
      operation: firstEvaluated.operation,
      verdict: coveringRule ? 'allow' : 'ask',
      rule: coveringRule || askByName,
    }
  }
  return evaluated
}

const isUnsandboxed = (entry: RuleEntry): boolean => typeof entry !== 'string' && entry.unsandboxed === true

/** Returns the rules that let `call` leave the sandbox without a prompt. Each mutating operation needs one. */
export function findUnsandboxedRules(ruleSets: readonly RuleSet[], call: CallWithRestrictions): Rule[] | undefined {
  const requiredOperations = call.operations.filter(operation => operation.requiresAllowRule)
  const rules = requiredOperations.map(operation => findCoveringRule(ruleSets, operation, call, isUnsandboxed))
  const isFullyCovered = requiredOperations.every(
    (operation, index) => rules[index] || ('readOnly' in operation && operation.readOnly),
  )
  return isFullyCovered && rules.some(Boolean) ? rules.filter(rule => !!rule) : undefined
}
