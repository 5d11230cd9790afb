import { getApprovalDenialReason } from '../../policy/evaluate-policy.ts'
import type { Policy } from '../../policy/policy.ts'
import type { HostAgent } from '../dsh/host-agent.ts'

/** Whether `agent` is a subagent whose approval requests reach the user. */
export const canSubagentAsk = (policy: Policy, agent: HostAgent): boolean =>
  agent.role === 'subagent' && getApprovalDenialReason(policy, agent, true) === undefined

/** DSH sets every subagent to `never`, and persists `ask` with the session, so this also corrects a resumed one. */
export function syncApprovalPolicy(policy: Policy, agent: HostAgent): void {
  if (agent.role === 'subagent') agent.permissions.setApprovalPolicy(canSubagentAsk(policy, agent) ? 'ask' : 'never')
}
