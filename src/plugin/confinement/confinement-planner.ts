import { appendFile } from 'node:fs/promises'
import type { Paths } from '../../base/paths.ts'
import { FULL_ACCESS, runsCode, RUN_CODE } from '../../calls/tools.ts'
import { canConfineWorkspace } from '../../confinement/backend/bubblewrap.ts'
import type { HostStatus } from '../../ipc/host-protocol.ts'
import { getConfinementGuarantees } from '../../confinement/spec/guarantees.ts'
import { CandidateFinder } from '../../confinement/spec/candidate-finder.ts'
import { buildConfinementSpec, type ConfinementSpec } from '../../confinement/spec/confinement-spec.ts'
import {
  allowsTrait,
  hasLongLivedProcess,
  needsConfinement,
  needsNetworkConfinement,
  type PathExemption,
  type ConfinementContext,
} from '../../confinement/spec/confinement-context.ts'
import { MAX_RESTRICTED_PATHS, scanCandidatePaths } from '../../confinement/spec/candidate-scan.ts'
import { evaluatePolicy, createDefaultCaller } from '../../policy/evaluate-policy.ts'
import type { Policy } from '../../policy/policy.ts'
import { CONFINED_TRAIT } from '../../policy/rules/builtin-groups.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { CallContextBuilder } from '../evaluation/call-context-builder.ts'
import { ToolCallRecord } from '../evaluation/tool-call-record.ts'
import { CONFINEMENT_CHANGED_MESSAGE, TOO_MANY_RESTRICTED_MESSAGE } from './confinement-messages.ts'
import type { ConfinementProbe } from './confinement-probe.ts'

/** The file index of a workspace in which nothing has run for this long is released. */
const IDLE_MS = 10 * 60_000

interface Dependencies {
  paths: Paths
  probe: ConfinementProbe
  contexts: CallContextBuilder
  /** Whether `run_code` runs in a process of its own. */
  runsPrograms(): boolean
  /** Removes and returns the paths that the user has opened for the next command of `agent`. */
  takeOpenedPaths(agent: HostAgent): PathExemption[]
}

/** Works out what can be enforced for a call, and then the restrictions of its processes. */
export class ConfinementPlanner {
  private readonly deps: Dependencies
  private readonly finder = new CandidateFinder(true)
  /** Whether each agent's last call could close every restricted file. Without an entry, the files are scanned first. */
  private readonly wasComplete = new WeakMap<HostAgent, boolean>()
  private idleTimer: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  /** Starts the probe if `policy` needs confinement. */
  getStatus(policy: Policy, workspaces: readonly string[]): NonNullable<HostStatus['confinement']> {
    const { probe } = this.deps
    const rules = { policy, caller: createDefaultCaller() }
    if (!policy.settings.confine) return { files: false, network: false, cause: 'off' }
    const isNeeded = needsConfinement(rules)
    const target = needsNetworkConfinement(rules) ? 'network' : 'files'
    if (isNeeded) void probe.ensureProbed(target)
    const { files, network } = probe.results
    if (isNeeded && !files?.cause && !workspaces.every(canConfineWorkspace))
      return { files: false, network: false, cause: 'not-owner' }
    const pending = probe.results[target] ? undefined : isNeeded ? 'unproven' : 'unneeded'
    return {
      files: probe.isAvailable('files'),
      network: probe.isAvailable('network'),
      cause: files?.cause ?? network?.cause ?? pending,
    }
  }

  /** Stores the guarantees that the evaluation of `call` may rely on. Returns whether the call will be confined. */
  async prepareGuarantees(call: HostCall): Promise<boolean> {
    const context = await this.buildContext(call)
    if (!context || !call.agent) return false
    this.storeGuarantees(
      call,
      context,
      this.wasComplete.get(call.agent) ?? (await scanCandidatePaths(context)).isComplete,
    )
    return true
  }

  /** Undefined if there is nothing to enforce. Throws if the guarantees behind an auto-approval no longer hold. */
  async buildSpec(call: HostCall): Promise<ConfinementSpec | undefined> {
    const { guarantees, isApproved } = ToolCallRecord.get(call)
    const context = await this.buildContext(call)
    if (!context || !call.agent) {
      if (
        !(guarantees?.blocksRestrictedFiles || guarantees?.filtersConnections || guarantees?.isConfined) ||
        isApproved
      )
        return undefined
      throw new Error(CONFINEMENT_CHANGED_MESSAGE)
    }
    const scan = await scanCandidatePaths(context)
    // The session may have been given full access since the evaluation.
    this.storeGuarantees(call, context, true)
    const decision = evaluatePolicy(context.policy, context.caller, context.call)
    if (decision.verdict !== 'allow' && !isApproved) throw new Error(CONFINEMENT_CHANGED_MESSAGE)
    const opened = hasLongLivedProcess(context) ? [] : this.deps.takeOpenedPaths(call.agent)
    const leavesSandbox = call.escalation?.to === FULL_ACCESS
    const spec = await buildConfinementSpec(context, scan, { decision, isApproved, leavesSandbox, exemptions: opened })
    // A directory with an exception in it expands to more paths than the scan counted.
    const overflow = spec?.restrictedPaths.splice(2 * MAX_RESTRICTED_PATHS) ?? []
    if (scan.isComplete) this.wasComplete.set(call.agent, overflow.length === 0)
    else this.wasComplete.delete(call.agent)
    if (!this.wasComplete.get(call.agent) && !isApproved) throw new Error(TOO_MANY_RESTRICTED_MESSAGE)
    return spec
  }

  close(): void {
    clearTimeout(this.idleTimer)
    this.finder.releaseIndexes()
  }

  /** Undefined if the processes of `call` are not confined. */
  private async buildContext(call: HostCall): Promise<ConfinementContext | undefined> {
    const { finder } = this
    const { paths, probe, contexts } = this.deps
    if (!call.agent || !runsCode(call.tool) || call.remoteHost !== undefined) return undefined
    const { policy, caller, context: callContext } = contexts.build(call)
    const { executionContext } = callContext.analysis ?? {}
    if (!policy || !caller || !executionContext) return undefined
    const rules = { policy, caller }
    const isNeeded = needsConfinement(rules)
    if (isNeeded) await probe.ensureProbed(needsNetworkConfinement(rules) ? 'network' : 'files')
    const gap = isNeeded
      ? (probe.results.files?.cause ?? (!canConfineWorkspace(executionContext.workspace) && 'not-owner'))
      : 'off'
    if (gap)
      return void (ToolCallRecord.get(call).guarantees = allowsTrait(rules, CONFINED_TRAIT)
        ? { unconfinedReason: gap }
        : undefined)
    // A path that starts to exist is a new restriction, which would cost a program runtime its variables.
    if (call.tool === RUN_CODE) await appendFile(paths.audit, '', { mode: 0o600 }).catch(() => {})
    finder.releaseIndexes(Date.now() - IDLE_MS)
    this.idleTimer = this.idleTimer?.refresh() ?? setTimeout(() => finder.releaseIndexes(), IDLE_MS).unref()
    const writableRoots = call.sandbox?.additionalWritableRoots
    return { policy, caller, call: callContext, executionContext, paths, finder, writableRoots }
  }

  private storeGuarantees(call: HostCall, context: ConfinementContext, isComplete: boolean): void {
    const { probe, runsPrograms } = this.deps
    const { network = { cause: 'unproven' } } = probe.results
    const { mode = FULL_ACCESS, additionalWritableRoots = [] } = call.sandbox ?? {}
    context.call.confinement = ToolCallRecord.get(call).guarantees = getConfinementGuarantees(context, {
      isComplete,
      networkUnavailableReason: network.cause,
      isSandboxed: mode !== FULL_ACCESS,
      hasPrivateTemp: probe.hasPrivateTemp && additionalWritableRoots.length === 0,
      requestsEscalation: !!call.escalation,
      confinesPrograms: call.tool === RUN_CODE && runsPrograms(),
    })
  }
}
