import { getToolEntry } from '../calls/tools.ts'
import { resolveToolAvailability, resolveResourceAvailability, type ToolAvailability } from './tool-availability.ts'
import { getServerPrefix } from './palette.ts'
import type { Policy, PolicySubject } from './policy.ts'
import { getLoaderSchema, toToolRef, scanTools, type LayeredTool, type ScannedTool, type ScanTotals } from './scan.ts'

export const isLoadable = (tool: ScannedTool): boolean => tool.state === 'onDemand' || tool.requestable

const planCache = new WeakMap<Policy, WeakMap<readonly LayeredTool[], Map<string, ToolPlan>>>()

/** A policy applied to a palette, without per-agent state. Agents with equal subjects share an instance. */
export class ToolPlan {
  readonly policy: Policy
  readonly subject: PolicySubject
  readonly palette: readonly LayeredTool[]
  readonly tools: ReadonlyMap<string, ScannedTool>
  readonly totals: ScanTotals
  /** Restrictable tools that are on. */
  readonly enabledNames: readonly string[]
  /** Tools that are off or on demand. */
  readonly hiddenTools: readonly ScannedTool[]
  readonly loadable: readonly ScannedTool[]
  readonly loader: ReturnType<typeof getLoaderSchema>
  /** Tools that a main agent lacks and can reach through a subagent. */
  readonly delegable: ReadonlySet<string>
  private readonly serverCache = new Map<string, { tools: ScannedTool[]; resources: ToolAvailability }>()

  static for(policy: Policy, subject: PolicySubject, palette: readonly LayeredTool[]): ToolPlan {
    const byPalette = planCache.get(policy) ?? new WeakMap<readonly LayeredTool[], Map<string, ToolPlan>>()
    const bySubject = byPalette.get(palette) ?? new Map<string, ToolPlan>()
    planCache.set(policy, byPalette.set(palette, bySubject))
    const key = JSON.stringify(subject)
    const plan = bySubject.get(key) ?? new ToolPlan(policy, subject, palette)
    bySubject.set(key, plan)
    return plan
  }

  private constructor(policy: Policy, subject: PolicySubject, palette: readonly LayeredTool[]) {
    const { tools, totals } = scanTools(policy, subject, palette)
    this.policy = policy
    this.subject = subject
    this.palette = palette
    this.totals = totals
    this.tools = new Map(tools.map(tool => [tool.name, tool]))
    this.enabledNames = tools
      .filter(tool => tool.state === 'on' && tool.layer === 'restrictable')
      .map(tool => tool.name)
    this.hiddenTools = tools.filter(tool => tool.state !== 'on')
    this.loader = getLoaderSchema(policy, subject, this.hiddenTools)
    this.loadable = this.loader ? this.hiddenTools.filter(isLoadable) : []

    const canDelegate = subject.role === 'main' && (this.tools.get('subagent')?.state ?? 'off') !== 'off'
    const child: PolicySubject = { preset: subject.preset, role: 'subagent' }
    const isDelegable = ({ name, state, layer }: ScannedTool) =>
      state === 'off' &&
      layer === 'restrictable' &&
      getToolEntry(name).required !== 'asSubagent' &&
      resolveToolAvailability(policy, child, { name }).state !== 'off'
    this.delegable = new Set(canDelegate ? this.hiddenTools.filter(isDelegable).map(tool => tool.name) : [])
  }

  /** An MCP server's tools, and the availability of its resources. */
  getServer(name: string): { tools: readonly ScannedTool[]; resources: ToolAvailability } {
    const cached = this.serverCache.get(name)
    if (cached) return cached
    const tools = [...this.tools.values()].filter(tool => tool.name.startsWith(getServerPrefix(name)))
    const resources = resolveResourceAvailability(this.policy, this.subject, name, tools.map(toToolRef))
    const server = { tools, resources }
    // Unknown servers are not cached, since a model can invent any number of names.
    if (tools.length > 0) this.serverCache.set(name, server)
    return server
  }
}
