import { CALL_TOOL } from '../../calls/tools.ts'
import { resolveToolAvailability } from '../../policy/tool-availability.ts'
import { buildLoaderSchema } from '../../policy/loader-schema.ts'
import { measureSchemaBytes } from '../../policy/palette.ts'
import type { ToolPlan } from '../../policy/tool-plan.ts'
import { JOB_TOOLS, RECEIPT_PREFIX } from '../dsh/history.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import { formatNewlyLoadableTools, formatLoadableToolsHint } from '../model-text.ts'
import { ToolListCache, MAX_LISTED_TOOLS } from './tool-list-cache.ts'
import { parseReceipts, formatReceipt, type LoadedTools } from './receipt.ts'
import { resolveToolName, selectTools } from './selection.ts'

/** The schemas in one result. DSH moves a much longer result into a file, and its receipt with it. */
const MAX_SCHEMA_BYTES = 24_000

/** One agent's `load_tools` tool and its loaded tools. */
export class AgentLoader {
  /** The size of the `load_tools` schema, or 0 while it is not registered. */
  bytes = 0
  /** Tells the model that there are more tools, and which became loadable after the description was sent. */
  loadableToolsHint = ''
  hasCallTool = false
  readonly listCache = new ToolListCache()
  private readonly agent: HostAgent
  private readonly onLoad: (names: readonly string[]) => void
  private readonly onCall: (name: string) => void
  private loads: LoadedTools = new Map()
  /** The tools loaded since the history was last truncated, oldest first. An implicit load leaves no receipt. */
  private readonly recentLoads = new Set<string>()
  /** Implicitly loaded tools whose schema the model has not received. */
  private readonly schemaNotShown = new Set<string>()
  private receipts: readonly string[] | undefined
  private restoredReceiptCount: number | undefined
  private plan: ToolPlan | undefined
  /** The plan whose tools the description lists. */
  private describedPlan: ToolPlan | undefined
  private isFrozen = false
  private programReceipts: string[] = []
  private programSchemas: string[] = []

  constructor(agent: HostAgent, onLoad: AgentLoader['onLoad'], onCall: AgentLoader['onCall']) {
    this.agent = agent
    this.onLoad = onLoad
    this.onCall = onCall
  }

  get isRegistered(): boolean {
    return this.describedPlan !== undefined
  }

  has(tool: string): boolean {
    return this.loads.has(tool) || this.recentLoads.has(tool)
  }

  /** The least recently loaded of `names` that exceed `listCache.capacity`. */
  selectEvictedTools(names: readonly string[]): Set<string> {
    const excessCount = names.length - this.listCache.capacity
    if (excessCount <= 0) return new Set()
    const ranks = new Map([...this.loads.keys(), ...this.recentLoads].map((name, rank) => [name, rank]))
    return new Set(names.toSorted((a, b) => (ranks.get(a) ?? -1) - (ranks.get(b) ?? -1)).slice(0, excessCount))
  }

  /** Loads tools that the model has called without loading them. */
  loadImplicitly(names: readonly string[]): void {
    const newNames = names.filter(name => !this.has(name))
    for (const name of newNames) this.schemaNotShown.add(name)
    this.recordLoad(names, newNames)
  }

  isSchemaUnseen(tool: string): boolean {
    return this.schemaNotShown.has(tool)
  }

  /** Returns the schema of `tool` for the model, and marks it as shown. */
  revealSchema(tool: string): string {
    this.schemaNotShown.delete(tool)
    return this.agent.tools.formatSchema(tool)
  }

  getLoadReason(tool: string): string | undefined {
    return this.loads.get(tool)
  }

  /** Rebuilds the loaded tools from `receipts`. Returns whether they may have changed. */
  restore(receipts: readonly string[]): boolean {
    if (this.receipts === receipts && this.restoredReceiptCount === receipts.length) return false
    const hadAny = this.loads.size + this.recentLoads.size > 0
    if (this.receipts !== receipts) this.recentLoads.clear()
    this.receipts = receipts
    this.restoredReceiptCount = receipts.length
    this.loads = parseReceipts(receipts)
    return hadAny || this.loads.size > 0
  }

  /** Fixes the `load_tools` description once a request has included it, because providers cache by request prefix. */
  freeze(): void {
    this.isFrozen = this.isRegistered
  }

  /** With `isCalledInHistory`, `load_tools` stays registered even with nothing to load: strict providers require it. */
  syncRegistration(plan: ToolPlan, isCalledInHistory: boolean, isCodeMode: boolean): void {
    const shouldRegister = plan.loader !== undefined || isCalledInHistory
    if (plan === this.plan && shouldRegister === this.isRegistered) return
    this.plan = plan
    if (!shouldRegister || !this.isFrozen) {
      const schema = shouldRegister ? (plan.loader ?? buildLoaderSchema([], [])) : undefined
      const isOn = resolveToolAvailability(plan.policy, plan.subject, { name: CALL_TOOL }).state === 'on'
      this.hasCallTool = shouldRegister && isOn && !isCodeMode && !plan.tools.has(CALL_TOOL)
      this.agent.tools.setLoader(
        schema && {
          schema,
          run: (args, isNested) => this.runLoadTools(args, isNested),
          resolveTool: this.hasCallTool ? name => this.resolveAndLoadTool(name) : undefined,
        },
      )
      this.describedPlan = schema && plan
      this.bytes = schema ? measureSchemaBytes(schema) : 0
      this.isFrozen = false
    }
    const listed = new Set(this.describedPlan?.loadable.map(tool => tool.name))
    const added = plan.loadable.map(tool => tool.name).filter(name => !listed.has(name))
    const offered = this.describedPlan?.loadable.flatMap(tool => (tool.state === 'onDemand' ? tool.name : [])) ?? []
    this.loadableToolsHint = [
      offered.length > 0 && formatLoadableToolsHint(offered, isCodeMode),
      added.length > 0 && formatNewlyLoadableTools(added),
    ]
      .filter(Boolean)
      .join('\n')
  }

  /**
   * The prefix for a program's result, which is all that the history stores of it: load receipts, schemas and
   * `notices`. It also prevents `output` from being parsed as a receipt.
   */
  buildResultPrefix(output: string, notices: readonly string[]): string | undefined {
    const lines = [...this.programReceipts.splice(0), ...this.programSchemas.splice(0), ...notices]
    return lines.length > 0 || output.startsWith(RECEIPT_PREFIX) ? [...lines, 'Output:'].join('\n') : undefined
  }

  /** Returns the prefix for the result of a call that started a background job. */
  loadJobTools(): string | undefined {
    const canLoad = JOB_TOOLS.every(name => this.plan?.tools.get(name)?.state === 'onDemand') && this.isRegistered
    if (!canLoad || JOB_TOOLS.every(name => this.has(name))) return undefined
    return this.load(JOB_TOOLS, undefined, false).join('\n')
  }

  /** Resolves the name passed to `call_tool`, and loads that tool. */
  private resolveAndLoadTool(requestedName: string): string {
    const name = resolveToolName(this.plan as ToolPlan, requestedName)
    this.onCall(name)
    return name
  }

  private runLoadTools(args: unknown, isNested: boolean): string {
    const { names, reason, notices } = selectTools(this.plan as ToolPlan, args)
    if (new Set([...this.loads.keys(), ...names]).size > this.listCache.capacity)
      notices.push(
        `A request holds ${MAX_LISTED_TOOLS} tools, so those loaded first leave the list. Load one again to use it.`,
      )
    return [...(names.length > 0 ? this.load(names, reason, isNested) : ['Nothing was loaded.']), ...notices].join('\n')
  }

  private recordLoad(names: readonly string[], newNames: readonly string[]): void {
    for (const name of names) this.recentLoads.delete(name)
    for (const name of names) this.recentLoads.add(name)
    this.onLoad(newNames)
  }

  private load(names: readonly string[], reason: string | undefined, isNested: boolean): string[] {
    const { delivery } = this.listCache
    const receipt = formatReceipt(names, reason)
    const newNames = names.filter(name => !this.has(name))
    for (const name of names) this.loads.set(name, reason ?? this.loads.get(name))
    this.restoredReceiptCount = undefined
    this.recordLoad(names, newNames)
    const schemas = delivery === 'callTool' || delivery === 'program' ? this.formatSchemas(names) : []
    if (isNested) {
      this.programReceipts.push(receipt)
      this.programSchemas.push(...(schemas.length > 0 ? ['Call each as tools.NAME(arguments):', ...schemas] : []))
    }
    const approvalRequired = names.filter(name => this.plan?.tools.get(name)?.requestable)
    const usageHint =
      delivery === 'callTool'
        ? `Call each through ${CALL_TOOL}({"name", "arguments"}):`
        : 'They are available from your next step.'
    return [
      receipt,
      ...(isNested ? ['They are available from your next program.'] : [usageHint, ...schemas]),
      ...(approvalRequired.length > 0 ? [`A person must approve each call to: ${approvalRequired.join(', ')}.`] : []),
    ]
  }

  private formatSchemas(names: readonly string[]): string[] {
    let bytes = 0
    const lines = names.map(name => this.revealSchema(name))
    const shown = lines.filter((line, index) => (bytes += Buffer.byteLength(line)) <= MAX_SCHEMA_BYTES || index === 0)
    return shown.length < lines.length
      ? [...shown, 'To see the schema of another of them, load it again by name.']
      : shown
  }
}
