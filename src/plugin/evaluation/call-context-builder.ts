import { lookup } from 'node:dns/promises'
import { isLocalOrPrivateHost, parseHost } from '../../base/addresses.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { describeProblem } from '../../base/problem.ts'
import { t } from '../../base/translate.ts'
import type { CallAnalysis } from '../../calls/operations.ts'
import type { AgentRules } from '../../confinement/spec/confinement-context.ts'
import { createDefaultCaller, type Caller, type CallContext } from '../../policy/evaluate-policy.ts'
import { analyzeCallMetadata, getCallDirectories, createCallContext } from '../../policy/call-context.ts'
import type { AgentRegistry } from '../agents/agent-registry.ts'
import type { ProgramRuntimes } from '../confinement/program-runtimes.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { LivePolicy } from '../live-policy.ts'
import type { Grants } from '../requests/grants.ts'
import type { SessionProjects } from '../session-projects.ts'
import { ToolCallRecord } from './tool-call-record.ts'

export type HostApproval = CallContext['hostRequiresApproval']

interface Dependencies {
  policy: LivePolicy
  agents: AgentRegistry
  projects: SessionProjects
  grants: Grants
  runtimes: ProgramRuntimes
}

/** Collects the inputs of a live call's evaluation: the rules in force, the calling agent, and what the call would do. */
export class CallContextBuilder {
  private readonly deps: Dependencies

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  /** Why no call may run, if no policy has ever loaded in this process. */
  get policyError(): string | undefined {
    const { state, problem, paths } = this.deps.policy
    return state === 'invalid' && problem
      ? t('policy.stopsTurns', { cause: describeProblem(problem, paths.policy) })
      : undefined
  }

  /** Why `agent` may take no step: the policy, or a project file that applies to `directories`, does not load. */
  getRulesError(agent: HostAgent | undefined, directories?: readonly string[]): string | undefined {
    const cause = agent && this.deps.projects.getProjectRules(agent, directories).problem
    return this.policyError ?? (cause && t('project.stopsTurns', { cause }))
  }

  /** The rules that apply to every call of `agent`. */
  getAgentRules(agent: HostAgent): AgentRules {
    const { policy, subject } = this.deps.agents.getOrCreate(agent).tools.mask.plan
    return {
      policy,
      caller: { ...createDefaultCaller(subject), projects: this.deps.projects.getProjectRules(agent).projects },
    }
  }

  /** The current rules on the connections of a running call. Undefined once its agent is disposed. */
  getConnectionRules(call: HostCall) {
    if (!call.agent || this.deps.agents.findById(call.agent.id)?.agent !== call.agent) return undefined
    this.deps.policy.reloadIfChanged()
    const { executionContext } = this.getAnalysis(call)
    const { policy, caller } = this.getRules(call, false)
    return caller && { policy, caller, executionContext }
  }

  /** `policy` is undefined if the policy or a project file does not load. */
  build(call: HostCall, hostRequiresApproval: HostApproval = false) {
    const { policy, caller, projects, plan } = this.getRules(call, hostRequiresApproval)
    const hasRules = policy && (!policy.isEmpty || projects.length > 0 || hostRequiresApproval === 'escalation')
    const context = createCallContext(
      call,
      { paths: this.deps.policy.paths, plan, projects },
      {
        hostRequiresApproval,
        confinement: ToolCallRecord.get(call).guarantees,
        checkpointFailure: ToolCallRecord.get(call).checkpoint?.failure,
        remoteHost: call.remoteHost,
        // DSH 0.2 scans all of its tools for each lookup.
        isUnknownTool: !plan?.tools.has(call.tool) && !call.isRegistered,
        analysis: hasRules ? this.getAnalysis(call) : undefined,
      },
    )
    return { policy, caller, context }
  }

  /** The directories whose project files apply. With no policy, a call is not analysed only to find them. */
  listDirectories(call: HostCall): string[] {
    const hasRules = !this.deps.policy.current.isEmpty || ToolCallRecord.get(call).analysis
    return hasRules ? getCallDirectories(this.getAnalysis(call)) : [resolveLinkTarget(call.directory)]
  }

  getAnalysis(call: HostCall): CallAnalysis {
    const { agent } = call
    const record = ToolCallRecord.get(call)
    return (record.analysis ??= analyzeCallMetadata(
      {
        tool: call.tool,
        arguments: call.arguments,
        workspace: call.workspace,
        formerWorkspaces: agent?.directories.formerWorkspaces,
        workingDirectory: call.directory,
        persistent: call.isPersistentShell,
        isRuntimeTainted: agent && this.deps.runtimes.isTainted(agent),
        git: record.git,
        privateAddress: record.privateAddress,
        fileHistory: record.checkpoint?.fileHistory,
        hasCheckpoint: record.checkpoint?.isAvailable,
      },
      this.deps.policy.paths,
    ))
  }

  /** Records whether `hostname`, which `call` fetches, resolves to a local or private address. */
  async resolveHostname(call: HostCall, hostname: string): Promise<void> {
    const addresses = await lookup(hostname, { all: true }).catch(() => [])
    const record = ToolCallRecord.get(call)
    record.privateAddress = addresses.flatMap(({ address }) => parseHost(address) ?? []).find(isLocalOrPrivateHost)
    record.invalidateAnalysis()
  }

  private getRules(call: HostCall, hostRequiresApproval: HostApproval) {
    const { agents, grants, policy: livePolicy } = this.deps
    const { agent } = call
    const mask = agent && agents.getOrCreate(agent).tools.refresh()
    const { projects = [], problem = this.policyError } = agent
      ? this.deps.projects.getProjectRules(agent, this.listDirectories(call))
      : {}
    const caller: Caller | undefined = agent &&
      mask && {
        ...mask.plan.subject,
        // Reading `approvalsOn` scans the session's log.
        approvalsOn: !!hostRequiresApproval && agent.approvalsOn,
        canLoad: mask.plan.loader !== undefined,
        hasLoaded: (tool: string) => mask.loaded.has(tool),
        projects,
        grants: grants.getRuleSets(agent),
      }
    const policy = problem === undefined ? (mask?.plan.policy ?? livePolicy.current) : undefined
    return { policy, caller, projects, plan: mask?.plan }
  }
}
