import { getPathExemptions } from '../../confinement/spec/restricted-paths.ts'
import { getFileRestrictionRuleSets, type PathExemption } from '../../confinement/spec/confinement-context.ts'
import type { Dispose } from '../dsh/hooks.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { CallContextBuilder } from '../evaluation/call-context-builder.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import { ACCESS_GRANTED_MESSAGE, REQUEST_ACCESS_SCHEMA } from './confinement-messages.ts'
import type { ConfinementProbe } from './confinement-probe.ts'

interface AgentAccess {
  /** The paths that the user has opened for the agent's next command. */
  openedPaths: PathExemption[]
  /** A result has told the agent to call `request_access`. */
  wasReferred?: boolean
  removeTool?: Dispose
}

/** The `request_access` tool, through which a model asks the user to open closed files. */
export class AccessRequests {
  private readonly contexts: CallContextBuilder
  private readonly probe: ConfinementProbe
  private readonly agents = new WeakMap<HostAgent, AgentAccess>()

  constructor(contexts: CallContextBuilder, probe: ConfinementProbe) {
    this.contexts = contexts
    this.probe = probe
  }

  /** Call this before a step. `agent` has the tool while an `ask` rule closes files, or once it was referred to it. */
  updateTool(agent: HostAgent): void {
    const access = this.getAccess(agent)
    const rules = this.contexts.getAgentRules(agent)
    const isNeeded =
      rules.policy.settings.confine &&
      (access.wasReferred || getFileRestrictionRuleSets(rules, ['ask']).length > 0) &&
      this.probe.isLikelyAvailable
    if (!isNeeded) access.removeTool?.()
    access.removeTool = isNeeded
      ? (access.removeTool ?? agent.tools.addTool(REQUEST_ACCESS_SCHEMA, () => ACCESS_GRANTED_MESSAGE))
      : undefined
  }

  removeTool(agent: HostAgent): void {
    this.agents.get(agent)?.removeTool?.()
  }

  markReferred(agent: HostAgent): void {
    this.getAccess(agent).wasReferred = true
  }

  /** Opens the paths of the `request_access` call `call` that the user approved. */
  openPaths(call: HostCall): void {
    const { evaluation, isApproved } = ToolCallRecord.get(call)
    const named = evaluation ? getPathExemptions({ decision: evaluation.decision, isApproved }) : []
    if (call.agent) this.getAccess(call.agent).openedPaths.push(...named.filter(({ isUserApproved }) => isUserApproved))
  }

  takeOpenedPaths(agent: HostAgent): PathExemption[] {
    return this.getAccess(agent).openedPaths.splice(0)
  }

  private getAccess(agent: HostAgent): AgentAccess {
    const access = this.agents.get(agent) ?? { openedPaths: [] }
    this.agents.set(agent, access)
    return access
  }
}
