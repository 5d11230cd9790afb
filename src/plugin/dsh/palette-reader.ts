import { CALL_TOOL, LOAD_TOOLS, REQUEST_ACCESS } from '../../calls/tools.ts'
import { measureSchemaBytes, type PaletteTool } from '../../policy/palette.ts'
import { getToolLayer, type LayeredTool } from '../../policy/scan.ts'
import type { ToolCatalog } from './generation.ts'
import { SERVER_LOADER } from './history.ts'
import type { Agent, Dispose, ToolSchema } from './services.ts'

/** Agents of one preset and role have the same tools, so a few palettes serve hundreds of them. */
const MAX_SHARED_PALETTES = 16

/** Reads palettes from the tool catalog, and tracks when they become stale. */
export class PaletteReader {
  /** Incremented whenever another plugin changes a tool or a mask. */
  revision = 0
  readonly catalog: ToolCatalog
  private readonly toolsBySchema = new WeakMap<ToolSchema, PaletteTool>()
  private palettes: LayeredTool[][] = []
  private ownChangeDepth = 0

  constructor(catalog: ToolCatalog) {
    this.catalog = catalog
  }

  /** Handles `tools/change`. Returns false for an event that `applyChange` caused. */
  handleChange(): boolean {
    if (this.ownChangeDepth === 0) this.revision++
    return this.ownChangeDepth === 0
  }

  /** Runs `register` and, later, its disposer, without invalidating any palette. */
  applyChange(register: () => Dispose): Dispose {
    const dispose = this.runAsOwnChange(register)
    return () => this.runAsOwnChange(dispose)
  }

  /** The tools of a preset's scope, or without `scope`, of the global layer. */
  listTools(scope?: object): PaletteTool[] {
    return this.catalog.listTools(scope).map(schema => this.describeTool(schema))
  }

  /** The palette of an agent that has no mask of ours. Equal palettes are the same array. */
  readPalette(agent: Agent, hasLoader: boolean): { palette: LayeredTool[]; dormantNames: string[] } {
    const all = this.listTools(agent)
    const ownNames = this.listOwnNames(agent)
    const guardToolNames = [REQUEST_ACCESS, ...(hasLoader ? [LOAD_TOOLS, CALL_TOOL] : [])]
    const tools = all.filter(tool => !guardToolNames.includes(tool.name))
    const getLayer = (tool: PaletteTool) => getToolLayer(tool.name, ownNames.has(tool.name))
    const isSameTool = (known: LayeredTool, index: number) => {
      const tool = tools[index] as PaletteTool
      return (
        known.name === tool.name &&
        known.bytes === tool.bytes &&
        known.description === tool.description &&
        known.layer === getLayer(tool)
      )
    }
    const palette =
      this.palettes.find(known => known.length === tools.length && known.every(isSameTool)) ??
      tools.map(tool => ({ ...tool, layer: getLayer(tool) }))
    this.palettes = [palette, ...this.palettes.filter(known => known !== palette)].slice(0, MAX_SHARED_PALETTES)
    const present = new Set(all.map(tool => tool.name))
    return { palette, dormantNames: [...this.catalog.listNames(agent).inherited].filter(name => !present.has(name)) }
  }

  private runAsOwnChange<T>(change: () => T): T {
    this.ownChangeDepth++
    try {
      return change()
    } finally {
      this.ownChangeDepth--
    }
  }

  /** A tool that survives an empty allow list is own-layer, also where it shadows an inherited name. */
  private listOwnNames(agent: Agent): ReadonlySet<string> {
    const removeMask = this.applyChange(() => agent.ctx.tools.restrict({ allow: [] }))
    try {
      return new Set(this.catalog.listTools(agent).map(tool => tool.name))
    } finally {
      removeMask()
    }
  }

  private describeTool(schema: ToolSchema): PaletteTool {
    const known = this.toolsBySchema.get(schema)
    if (known) return known
    const { name, description = '' } = schema
    const tool: PaletteTool = { name, description, bytes: measureSchemaBytes(schema) }
    if (SERVER_LOADER.test(name) && description.startsWith('Add tools from MCP server')) tool.loadsServer = true
    this.toolsBySchema.set(schema, tool)
    return tool
  }
}
