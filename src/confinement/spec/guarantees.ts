import { hasExternalEffect } from '../../calls/external-effects.ts'
import { SHELL_TOOLS, RUN_CODE } from '../../calls/tools.ts'
import {
  evaluatePolicy,
  type ConfinementGuarantees,
  type CallContext,
  type PolicyDecision,
} from '../../policy/evaluate-policy.ts'
import { CONFINED_TRAIT } from '../../policy/rules/builtin-groups.ts'
import { needsProgramAccess } from '../../policy/rules/program-access.ts'
import { allowsTrait, isPrivileged, type AgentRules, type ConfinementContext } from './confinement-context.ts'

/** What the host can enforce for a call whose file access it confines. */
export interface ConfinementCapabilities {
  /** Every restricted path was found and can be masked. */
  isComplete: boolean
  networkUnavailableReason?: string
  /** DSH's sandbox is enabled for the session. */
  isSandboxed: boolean
  /** The sandbox gives each command an empty `/tmp`. */
  hasPrivateTemp: boolean
  /** The call requests a less restrictive sandbox mode. */
  requestsEscalation: boolean
  /** The code of `run_code` runs in a process of its own. */
  confinesPrograms: boolean
}

/** Returns the guarantees that `evaluatePolicy` may rely on for the call. */
export function getConfinementGuarantees(
  context: ConfinementContext,
  capabilities: ConfinementCapabilities,
): ConfinementGuarantees {
  const { call, executionContext } = context
  const { isComplete, networkUnavailableReason, isSandboxed, requestsEscalation } = capabilities
  const { operations = [] } = call.analysis ?? {}
  const isShell = SHELL_TOOLS.includes(call.tool.name)
  const staysConfined = isShell && !requestsEscalation && !executionContext.persistent && !isPrivileged(operations)
  const unconfinedReason =
    networkUnavailableReason ?? (!isSandboxed ? 'full-access' : executionContext.persistent ? 'persistent' : undefined)
  return {
    exceedsPathLimit: !isComplete,
    network: !networkUnavailableReason,
    blocksRestrictedFiles: isComplete && staysConfined && !needsProgramAccess(operations),
    filtersConnections: !networkUnavailableReason && staysConfined,
    isConfined:
      isComplete &&
      !unconfinedReason &&
      (isShell ? !requestsEscalation : call.tool.name === RUN_CODE && capabilities.confinesPrograms),
    unconfinedReason,
    hasPrivateTemp:
      capabilities.hasPrivateTemp && staysConfined && !unconfinedReason && allowsTrait(context, CONFINED_TRAIT),
  }
}

/** Returns why `group:confined` did not auto-approve `call`, unless a rule with arguments is the cause. */
export function getUnconfinedReason(
  rules: AgentRules,
  call: CallContext,
  decision: PolicyDecision,
): string | undefined {
  const { unconfinedReason, isConfined } = call.confinement ?? {}
  if (decision.verdict !== 'ask' || !allowsTrait(rules, CONFINED_TRAIT)) return undefined
  const { askRule, operations = [] } = decision
  if (isConfined)
    return !askRule?.member && operations.some(({ operation }) => hasExternalEffect(operation))
      ? 'reaches-out'
      : undefined
  const confinement: ConfinementGuarantees = { ...call.confinement, isConfined: true }
  return unconfinedReason && evaluatePolicy(rules.policy, rules.caller, { ...call, confinement }).verdict === 'allow'
    ? unconfinedReason
    : undefined
}
