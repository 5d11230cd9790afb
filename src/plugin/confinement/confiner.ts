import type { Paths } from '../../base/paths.ts'
import { RETAINED_VARIABLES } from '../../calls/analyse-call.ts'
import { getShellEquivalent } from '../../calls/operations.ts'
import { REQUEST_ACCESS, showsProcessOutput, SHELL_TOOLS, runsCode, RUN_CODE } from '../../calls/tools.ts'
import { buildConfinedArgv, MaskFiles } from '../../confinement/backend/bubblewrap.ts'
import { ConfinedNetwork } from '../../confinement/backend/network/confined-network.ts'
import type { ConfinementSpec } from '../../confinement/spec/confinement-spec.ts'
import { evaluatePolicy } from '../../policy/evaluate-policy.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { ProcessSpawner, SpawnRewriter } from '../dsh/process-spawner.ts'
import type { CallContextBuilder } from '../evaluation/call-context-builder.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import { AccessRequests } from './access-requests.ts'
import { ConfinementPlanner } from './confinement-planner.ts'
import { LongLivedProcesses } from './long-lived-processes.ts'
import { explainConfinementError } from './confinement-messages.ts'
import { ProxyLeases, type OriginAuthorizer } from './proxy-leases.ts'
import type { ProgramRuntimes } from './program-runtimes.ts'
import { ConfinementProbe } from './confinement-probe.ts'

export interface ConfinerDependencies {
  paths: Paths
  processes: ProcessSpawner
  runtimes: ProgramRuntimes
  contexts: CallContextBuilder
  admitConnection: OriginAuthorizer
  onStatusChange(): void
}

/** Runs each process of a call under the restrictions that the planner has worked out for that call. */
export class Confiner {
  readonly planner: ConfinementPlanner
  readonly accessRequests: AccessRequests
  private readonly deps: ConfinerDependencies
  private readonly masks: MaskFiles
  private readonly probe: ConfinementProbe
  private readonly network = new ConfinedNetwork()
  private readonly leases: ProxyLeases
  private readonly longRunning = new LongLivedProcesses()
  private readonly latestSpecs = new WeakMap<HostAgent, ConfinementSpec | undefined>()

  constructor(deps: ConfinerDependencies) {
    const { paths, processes, contexts } = deps
    this.deps = deps
    this.masks = new MaskFiles(paths.masks)
    this.probe = new ConfinementProbe(processes, this.masks, this.network, deps.onStatusChange)
    this.leases = new ProxyLeases(this.network, deps.admitConnection)
    this.accessRequests = new AccessRequests(contexts, this.probe)
    this.planner = new ConfinementPlanner({
      paths,
      probe: this.probe,
      contexts,
      runsPrograms: () => processes.runsPrograms,
      takeOpenedPaths: agent => this.accessRequests.takeOpenedPaths(agent),
    })
  }

  /** Call this before `call` is evaluated. */
  async prepareCall(call: HostCall): Promise<void> {
    const { runtimes, contexts } = this.deps
    if (await this.planner.prepareGuarantees(call)) this.network.refreshHostServices()
    if (call.tool !== RUN_CODE || !call.agent || !runtimes.isTainted(call.agent)) return
    // If only an earlier program's variables keep this one from being auto-approved, it gets a fresh runtime.
    const { policy, caller, context } = contexts.build(call)
    if (getShellEquivalent(context.analysis) !== RETAINED_VARIABLES) return
    if (evaluatePolicy(policy, caller, context).verdict === 'allow') return
    await runtimes.reset(call.agent)
    ToolCallRecord.get(call).invalidateAnalysis()
  }

  /** `runTool` runs the tool's body. */
  async runCall<T extends { isError: boolean }>(call: HostCall, runTool: () => Promise<T>): Promise<T> {
    const { runtimes } = this.deps
    const { agent } = call
    if (call.tool === REQUEST_ACCESS) this.accessRequests.openPaths(call)
    const spec = await this.planner.buildSpec(call)
    if (agent && runsCode(call.tool)) this.latestSpecs.set(agent, spec)
    if (call.tool !== RUN_CODE || !agent || !call.reusesProcess) return this.runConfined(call, spec, runTool)
    const { analysis } = ToolCallRecord.get(call).evaluation?.context ?? {}
    if (!analysis) runtimes.forget(agent)
    const onSpawn = analysis && (await runtimes.prepare(agent, spec, getShellEquivalent(analysis) !== undefined))
    try {
      return await this.runConfined(call, spec, runTool, onSpawn)
    } finally {
      // An approval covers one program, and not what a later one could do with its variables.
      if (ToolCallRecord.get(call).isApproved && runtimes.isTainted(agent)) await runtimes.reset(agent)
    }
  }

  /** The lines that tell the model which restrictions a process ran into, going by its `output`. */
  explainRestrictions({ agent, tool }: HostCall, output: string): string | undefined {
    const spec = agent && this.latestSpecs.get(agent)
    if (!spec || !agent || !showsProcessOutput(tool)) return undefined
    const refusals = this.leases.takeDenials(agent)
    const notice = explainConfinementError(output, spec, refusals.length > 0)
    if (notice?.includes(REQUEST_ACCESS)) this.accessRequests.markReferred(agent)
    return [...this.longRunning.takeNotices(agent), ...refusals, ...(notice ? [notice] : [])].join('\n') || undefined
  }

  close(agents: readonly HostAgent[]): Promise<void> {
    for (const agent of agents) this.accessRequests.removeTool(agent)
    this.planner.close()
    this.masks.removeAll()
    return this.network.close()
  }

  /** `onSpawn` is called for each process, and its result when that process exits. */
  private async runConfined<T extends { isError: boolean }>(
    call: HostCall,
    spec: ConfinementSpec | undefined,
    runTool: () => Promise<T>,
    onSpawn?: () => () => void,
  ): Promise<T> {
    const { processes, runtimes } = this.deps
    if (!spec) return processes.runWithRewriter(onSpawn && (argv => ({ argv, onExit: onSpawn() })), runTool)
    if (spec.networkMode) await this.network.start()
    if (call.isPersistentShell) await this.longRunning.terminateStaleShell(call, spec.restrictedPaths)
    const callEnd = new AbortController()
    const launcher = this.leases.beginCall(call, spec)
    let wasWrapped = false
    const rewrite: SpawnRewriter = (argv, cwd) => {
      // A job may start after its call has ended. Any later process is DSH's own, and only shares the async context.
      if (callEnd.signal.aborted && (wasWrapped || !call.fields.run_in_background)) return { argv }
      wasWrapped = true
      // An idle runtime that has run no code with effects reads nothing, and is checked before its next program.
      const isAtRisk = () => !onSpawn || (!!call.agent && runtimes.isTainted(call.agent))
      const started = this.longRunning.createSpawnHandler(call, spec.restrictedPaths, callEnd.signal, isAtRisk)
      const { argv: confinedArgv, onExit: ended } = launcher.start(lease =>
        buildConfinedArgv(argv, cwd, spec, this.masks, lease),
      )
      const onExit = onSpawn?.()
      return { argv: confinedArgv, started, onExit: () => (ended?.(), onExit?.()) }
    }
    const result = await processes
      .runWithRewriter(rewrite, runTool)
      .finally(() => (callEnd.abort(), launcher.callEnded()))
    const hasSpawned =
      SHELL_TOOLS.includes(call.tool) && !call.isPersistentShell && !call.fields.run_in_background && !result.isError
    if (hasSpawned && !wasWrapped) this.probe.recordResult('files', 'unreached')
    return result
  }
}
