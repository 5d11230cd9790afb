// The inputs of confinement, and predicates on whether an agent's rules require it.
import type { Paths } from '../../base/paths.ts'
import type { Operation, PathOperation, ExecutionContext } from '../../calls/operations.ts'
import { SHELL_TOOLS } from '../../calls/tools.ts'
import { getApplicableProfiles } from '../../policy/tool-availability.ts'
import type { Caller, CallContext, PolicyDecision } from '../../policy/evaluate-policy.ts'
import type { Policy } from '../../policy/policy.ts'
import { CONFINED_TRAIT, LOSES_WORK_TRAIT, READ_ONLY_TRAIT } from '../../policy/rules/builtin-groups.ts'
import { getRuleSets, type RuleSet } from '../../policy/rules/rule-sets.ts'
import type { Verdict } from '../../policy/schema.ts'
import type { CandidateFinder } from './candidate-finder.ts'

/** The rules that apply to one agent. */
export interface AgentRules {
  policy: Policy
  caller: Caller
}

/** One agent's call, with everything needed to compute its restrictions. */
export interface ConfinementContext extends AgentRules {
  call: CallContext
  executionContext: ExecutionContext
  paths: Paths
  finder: CandidateFinder
  /** Writable directories besides the workspace in DSH's sandbox, such as a worktree's shared `.git`. */
  writableRoots?: readonly string[]
}

/** How a call was authorized. */
export interface CallAuthorization {
  decision: PolicyDecision
  isApproved: boolean
  leavesSandbox: boolean
  /** The paths that the user approved through `request_access`. */
  exemptions: readonly PathExemption[]
}

/** A path that a call names, and the kind of access that it gets. */
export interface PathExemption extends Pick<PathOperation, 'kind' | 'path'> {
  /** The user approved the access, so it also applies to descendants of `path`. */
  isUserApproved: boolean
}

/** Whether the call's process is reused by later calls. */
export const hasLongLivedProcess = ({ call, executionContext }: ConfinementContext): boolean =>
  !SHELL_TOOLS.includes(call.tool.name) || !!executionContext.persistent

export const isPrivileged = (operations: readonly Operation[]): boolean =>
  operations.some(operation => operation.kind === 'command' && operation.command.programEntry?.risky?.privileged)

const getAgentRuleSets = ({ policy, caller }: AgentRules, verdicts: readonly Verdict[]): RuleSet[] =>
  getApplicableProfiles(policy, caller).flatMap(namedProfile =>
    verdicts.flatMap(verdict =>
      verdict === 'deny' && !policy.isFiltering ? [] : getRuleSets(verdict, policy, namedProfile, caller.projects),
    ),
  )

export const getFileRestrictionRuleSets = (
  rules: AgentRules,
  verdicts: readonly Verdict[] = ['deny', 'ask'],
): RuleSet[] => getAgentRuleSets(rules, verdicts).filter(({ list }) => list.hasFileRules)

export const restrictsUrls = (rules: AgentRules, verdicts: readonly Verdict[] = ['deny', 'ask']): boolean =>
  getAgentRuleSets(rules, verdicts).some(({ list }) => list.hasUrlRules)

const hasTrait = (ruleSets: readonly RuleSet[], traits: readonly string[]): boolean =>
  ruleSets.some(({ list }) => list.expandedRules.some(({ text }) => traits.includes(text)))

export const allowsTrait = (rules: AgentRules, ...traits: string[]): boolean =>
  hasTrait(getAgentRuleSets(rules, ['allow']), traits)

/** Whether the rules use `group:risky` or `group:confined`, which promise that no work is lost. */
export const usesCheckpoints = (rules: AgentRules): boolean =>
  rules.policy.settings.checkpoints &&
  (allowsTrait(rules, CONFINED_TRAIT) || hasTrait(getAgentRuleSets(rules, ['deny', 'ask']), [LOSES_WORK_TRAIT]))

export const needsNetworkConfinement = (rules: AgentRules): boolean =>
  restrictsUrls(rules) || allowsTrait(rules, READ_ONLY_TRAIT, CONFINED_TRAIT)

export const needsConfinement = (rules: AgentRules): boolean =>
  rules.policy.settings.confine && (getFileRestrictionRuleSets(rules).length > 0 || needsNetworkConfinement(rules))
