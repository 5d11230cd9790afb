import { CALL_TOOL, LOAD_TOOLS } from '../../calls/tools.ts'
import { scopePolicyToWorkspaces } from '../../policy/project-scope.ts'
import { isLoadable, ToolPlan } from '../../policy/tool-plan.ts'
import type { Policy, PolicySubject } from '../../policy/policy.ts'
import type { LayeredTool, ScannedTool } from '../../policy/scan.ts'
import { History } from '../dsh/history.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { Route } from '../dsh/prompt.ts'
import { AgentLoader } from '../loading/agent-loader.ts'
import { computeMask, type Mask } from './mask.ts'

export interface AgentToolsDependencies {
  palettes: { revision: number }
  getPolicy(): Policy
  /** The host's presets, once they are known. */
  getPresetIds(): readonly string[] | undefined
  /** Called after the agent's mask is recomputed. */
  onChange(): void
  onLoad(names: readonly string[]): void
}

/** The tools of a request that is about to be sent. */
export interface OutgoingTools {
  mask: Mask
  /** Loaded tools that the system prompt omits, so that the cached request prefix stays valid. */
  outsidePrefix: ReadonlySet<string>
  /** The tools that the tool list omits. */
  unlisted: ReadonlySet<string>
  sentAdvice: Map<string, string>
}

/** Synchronises one agent's tools with the policy, the registry and its history. */
export class AgentTools {
  readonly agent: HostAgent
  readonly loader: AgentLoader
  /** The model of the latest request. */
  model: string | undefined
  private readonly deps: AgentToolsDependencies
  private readonly history = new History()
  private palette: readonly LayeredTool[] = []
  private paletteKey: string | undefined
  private cachedMask: Mask | undefined
  private announcedDelegable: { policy: Policy; preset: string | null; tools: string[] } | undefined
  private sent: { plan: ToolPlan; advice: Map<string, string> } | undefined
  private requiredTools: readonly string[] = []

  constructor(agent: HostAgent, deps: AgentToolsDependencies) {
    this.agent = agent
    this.deps = deps
    this.loader = new AgentLoader(
      agent,
      names => {
        deps.onLoad(names)
        this.applyPlan(this.refresh().plan)
      },
      name => this.loadOnCall([name]),
    )
  }

  /** The mask as last computed. */
  get mask(): Mask {
    return this.cachedMask ?? this.refresh()
  }

  /** Recomputes the mask if the policy or the registry has changed. */
  refresh(): Mask {
    const plan = this.getPlan()
    return plan === this.cachedMask?.plan ? this.cachedMask : this.applyPlan(plan)
  }

  /** The history is read only here, so that a tool which a step listed stays callable for that whole step. */
  beforeStep(): void {
    if (this.agent.tools.hasActivatedTool) this.paletteKey = undefined
    if (this.requiredTools.length > 0 || this.getPlan().hiddenTools.length > 0)
      this.requiredTools = this.agent.requiredTools
    const plan = this.getPlan()
    const changed =
      (plan.hiddenTools.length > 0 || this.loader.isRegistered) && this.history.update(this.agent.log.listMessages())
    const reloaded = this.loader.restore(this.history.receipts)
    if (changed || reloaded || plan !== this.cachedMask?.plan) this.applyPlan(plan)
  }

  /** Loads the on-demand tools among `called`. A tool that needs the user's approval must be loaded with a reason. */
  loadOnCall(called: readonly string[]): void {
    const { plan, loaded } = this.mask
    const unloaded = called.filter(
      name => plan.loader && plan.tools.get(name)?.state === 'onDemand' && !loaded.has(name),
    )
    if (unloaded.length > 0) this.loader.loadImplicitly(unloaded)
  }

  prepareRequest(route: Route): OutgoingTools {
    let mask = this.refresh()
    const { loader, history } = this
    this.model = route.model
    loader.freeze()
    const usesProgram = mask.shown.size + Number(loader.isRegistered) > 0 && this.agent.tools.isCodeMode
    const canUseCallTool = loader.hasCallTool && !this.agent.permissions.isAutoReviewed
    const delivery = usesProgram ? 'program' : route.appendsTools ? 'append' : canUseCallTool ? 'callTool' : 'list'
    // Some providers reject a history that calls a tool which is not in the list. DeepSeek's API accepts it.
    const mustBeListed = (name: string) =>
      delivery === 'callTool' &&
      (history.serverLoadedTools.has(name) || (history.calledTools.has(name) && !route.provider.startsWith('deepseek')))
    const unpinned = [...mask.shown].filter(
      name => isLoadable(mask.plan.tools.get(name) as ScannedTool) && !mustBeListed(name),
    )
    const cacheKey = JSON.stringify([route.provider, route.model, history.summary])
    const toolCount = loader.isRegistered ? this.agent.tools.countTools() : 0
    const outsidePrefix = loader.listCache.updatePrefix(delivery, cacheKey, unpinned, toolCount, () =>
      this.agent.log.listLastSentTools(),
    )
    const needsCallTool = delivery === 'callTool' || history.calledTools.has(CALL_TOOL)
    const unlisted = [
      ...(delivery === 'append' ? [] : outsidePrefix),
      ...(loader.hasCallTool && !needsCallTool ? [CALL_TOOL] : []),
    ]
    if (unlisted.includes(CALL_TOOL)) loader.listCache.capacity++
    if (mask.loaded.size > loader.listCache.capacity) mask = this.applyPlan(mask.plan)
    if (outsidePrefix.size === 0 || this.sent?.plan.policy !== mask.plan.policy)
      this.sent = { plan: mask.plan, advice: new Map() }
    return { mask, outsidePrefix, unlisted: new Set(unlisted), sentAdvice: this.sent.advice }
  }

  /** The tools that it can reach by delegating. Tools that register later do not change this list, so that the prompt stays cached. */
  get delegable(): readonly string[] {
    const { policy, subject, delegable } = this.mask.plan
    if (this.announcedDelegable?.policy !== policy || this.announcedDelegable.preset !== subject.preset)
      this.announcedDelegable = { policy, preset: subject.preset, tools: [...delegable] }
    return this.announcedDelegable.tools
  }

  private getPlan(): ToolPlan {
    const { chain, role } = this.agent
    const presets = chain.map(agent => agent.preset)
    const preset = presets.at(-1) ?? null
    const paletteKey = `${this.deps.palettes.revision} ${preset}`
    if (paletteKey !== this.paletteKey) {
      this.palette = this.agent.tools.readPalette()
      this.paletteKey = paletteKey
    }
    const policy = scopePolicyToWorkspaces(this.deps.getPolicy(), () =>
      chain.flatMap(({ directories }) => [directories.workspace, ...directories.formerWorkspaces]),
    ).resolvePresetAliases(this.deps.getPresetIds() ?? presets)
    // A subagent that was restored without its main agent may have come from any preset.
    const unknownAncestors = chain[0]?.role === 'main' ? [] : [...Object.keys(policy.rules.presets ?? {}), null]
    const inherits = [...new Set([...presets, ...unknownAncestors])].filter(id => id !== preset)
    const subject: PolicySubject = { preset, role, inherits, needs: this.requiredTools }
    return ToolPlan.for(policy, subject, this.palette)
  }

  private applyPlan(plan: ToolPlan): Mask {
    const { loader, history } = this
    const { isCodeMode } = this.agent.tools
    const followsHistory = plan.policy.settings.behavior !== 'hide' && !isCodeMode
    const { mask, allowlist } = computeMask(plan, history, loader, followsHistory)
    loader.syncRegistration(plan, followsHistory && history.calledTools.has(LOAD_TOOLS), isCodeMode)
    this.cachedMask = { ...mask, savedBytes: mask.savedBytes - loader.bytes }
    this.agent.tools.setMask(allowlist)
    this.deps.onChange()
    return this.cachedMask
  }
}
