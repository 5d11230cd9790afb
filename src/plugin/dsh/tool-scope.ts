import { CALL_TOOL } from '../../calls/tools.ts'
import type { LayeredTool } from '../../policy/scan.ts'
import { defineCallTool, formatSchema } from './call-tool.ts'
import type { Generation } from './generation.ts'
import type { PaletteReader } from './palette-reader.ts'
import type { Agent, Dispose, Execution, ToolSchema } from './services.ts'

export interface Loader {
  schema: ToolSchema
  /** The body of `load_tools`. `isNested` is true inside a program. */
  run(args: unknown, isNested: boolean): string
  /** Loads the tool that `call_tool` names, and returns its registered name. Without it there is no `call_tool`. */
  resolveTool?(name: string): string
}

/** One agent's scope in DSH's tool registry: our mask on it, and the tools that we register in it. */
export class ToolScope {
  private readonly agent: Agent
  private readonly reader: PaletteReader
  private readonly generation: Generation
  private allowed: readonly string[] | undefined
  /** Callable tools that the mask excludes until the step has captured its list. */
  private unlisted: ReadonlySet<string> = new Set()
  private inheritedNames: readonly string[] = []
  private dormantNames: readonly string[] = []
  private callTool: object | undefined
  private removeMask: Dispose | undefined
  private removeLoader: Dispose | undefined
  private removeCallTool: Dispose | undefined

  constructor(agent: Agent, reader: PaletteReader, generation: Generation) {
    this.agent = agent
    this.reader = reader
    this.generation = generation
  }

  get isCodeMode(): boolean {
    return this.generation.catalog.isCodeMode(this.agent)
  }

  /** Whether a provider has activated a dormant tool since `readPalette`. The mask lets those through for this check. */
  get hasActivatedTool(): boolean {
    return this.dormantNames.some(name => this.generation.catalog.getTool(name, this.agent))
  }

  /** The number of tools that are callable, whether or not they are listed. */
  countTools(): number {
    const visible = new Set(this.generation.catalog.listTools(this.agent).map(tool => tool.name))
    return visible.union(this.unlisted).size + Number(!!this.callTool && !this.removeCallTool)
  }

  /** The tools that the agent would have without this plugin. The mask is restored before other code runs. */
  readPalette(): LayeredTool[] {
    this.removeMask?.()
    this.removeMask = undefined
    const { palette, dormantNames } = this.reader.readPalette(this.agent, this.removeLoader !== undefined)
    this.dormantNames = dormantNames
    this.inheritedNames = palette.filter(tool => tool.layer === 'restrictable').map(tool => tool.name)
    const present = new Set(this.allowed?.length ? this.inheritedNames : [])
    this.setMask(this.allowed?.filter(name => present.has(name)))
    return palette
  }

  /** Keeps only the inherited tools in `allowed`, so that one that registers later is masked until it is evaluated. */
  setMask(allowed: readonly string[] | undefined): void {
    const { agent, unlisted, removeMask } = this
    const listed = unlisted.size > 0 ? (allowed ?? this.inheritedNames).filter(name => !unlisted.has(name)) : allowed
    this.allowed = allowed
    this.removeMask =
      listed && this.reader.applyChange(() => agent.ctx.tools.restrict({ allow: [...listed, ...this.dormantNames] }))
    removeMask?.()
  }

  /** Keeps `names` out of the list that the next step captures. */
  beginCapture(names: ReadonlySet<string>): void {
    this.setCallToolRegistered(!names.has(CALL_TOOL))
    this.setUnlisted(new Set([...names].filter(name => name !== CALL_TOOL)))
  }

  /** Makes the unlisted tools callable again, through `call_tool` or a program. */
  endCapture(): void {
    this.setUnlisted(new Set())
  }

  /** The schema of the tool `name` as one line of JSON, or an empty string while it is masked. */
  formatSchema(name: string): string {
    const tool = this.generation.catalog.getTool(name, this.agent)
    return tool ? formatSchema(tool) : ''
  }

  /** Registers `load_tools` and `call_tool`, or without `loader` removes them. */
  setLoader(loader: Loader | undefined): void {
    const { agent, generation } = this
    this.removeLoader?.()
    this.setCallToolRegistered(false)
    this.removeLoader =
      loader &&
      this.addTool(loader.schema, (args, execution) =>
        loader.run(args, generation.invoker.getTarget(execution).parentToken !== undefined),
      )
    this.callTool = loader?.resolveTool && defineCallTool(generation, agent, loader.resolveTool)
    this.setCallToolRegistered(true)
  }

  /** Registers a tool whose result is the text that `run` returns. */
  addTool(schema: ToolSchema, run: (args: unknown, execution: Execution) => string): Dispose {
    return this.register({
      ...schema,
      output: { schema: { type: 'string' }, render: (_: unknown, text: string) => [{ type: 'text', text }] },
      execute: async (args: unknown, execution: Execution) => run(args, execution),
    })
  }

  /** Removes the mask and the loader. */
  release(): void {
    this.unlisted = new Set()
    this.setMask(undefined)
    this.setLoader(undefined)
  }

  private setUnlisted(names: ReadonlySet<string>): void {
    if (names.symmetricDifference(this.unlisted).size === 0) return
    this.unlisted = names
    this.setMask(this.allowed)
  }

  private setCallToolRegistered(isRegistered: boolean): void {
    if (!isRegistered) this.removeCallTool?.()
    this.removeCallTool = isRegistered
      ? (this.removeCallTool ?? (this.callTool && this.register(this.callTool)))
      : undefined
  }

  private register(definition: object): Dispose {
    return this.reader.applyChange(() => this.agent.ctx.tools.register(definition))
  }
}
