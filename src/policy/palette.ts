import * as v from 'valibot'

const tool = v.object({
  name: v.string(),
  description: v.string(),
  bytes: v.number(),
  loadsServer: v.optional(v.boolean()),
})
const indexes = v.array(v.number())

const preset = v.object({
  /** Null stands for agents with no preset. */
  id: v.nullable(v.string()),
  name: v.optional(v.string()),
  description: v.optional(v.string()),
  custom: v.optional(v.boolean()),
  /** New sessions get this preset. */
  isDefault: v.optional(v.boolean()),
  /** Why the preset's tools are not known. */
  broken: v.optional(v.string()),
  /** Indexes into the palette's `tools`, since presets share most of theirs. */
  tools: indexes,
  /** Own-layer tools exist only on an agent, so these are the ones last seen on a live one. */
  own: v.object({ main: indexes, subagent: indexes }),
})

/** The unfiltered tools of one dsh profile's agents. */
export const paletteSchema = v.object({
  version: v.literal(1),
  savedAt: v.number(),
  dshProfile: v.string(),
  tools: v.array(tool),
  presets: v.array(preset),
})

export type Palette = v.InferOutput<typeof paletteSchema>
export type PaletteTool = v.InferOutput<typeof tool>

export interface PresetPalette extends Omit<v.InferOutput<typeof preset>, 'tools' | 'own'> {
  savedAt: number
  tools: PaletteTool[]
  own: { main: PaletteTool[]; subagent: PaletteTool[] }
}

/** The presets of all `palettes`. For a duplicate id, the latest `savedAt` wins. */
export function unpackPresets(palettes: readonly Palette[]): PresetPalette[] {
  const presets = new Map<string | null, PresetPalette>()
  for (const { tools, savedAt, presets: saved } of palettes.toSorted((a, b) => a.savedAt - b.savedAt)) {
    const resolveTools = (list: number[]) => list.flatMap(index => tools[index] ?? [])
    for (const entry of saved) {
      const own = { main: resolveTools(entry.own.main), subagent: resolveTools(entry.own.subagent) }
      presets.set(entry.id, { ...entry, savedAt, tools: resolveTools(entry.tools), own })
    }
  }
  return [...presets.values()].sort((a, b) => Number(a.id === null) - Number(b.id === null))
}

export function packPalette(dshProfile: string, presets: readonly Omit<PresetPalette, 'savedAt'>[]): Palette {
  const indexByTool = new Map<PaletteTool, number>()
  const toIndexes = (list: PaletteTool[]) =>
    list.map(entry => indexByTool.get(entry) ?? indexByTool.set(entry, indexByTool.size).size - 1)
  const packed = presets.map(({ id, name, description, custom, isDefault, broken, tools, own }) => ({
    id,
    name,
    description,
    custom,
    isDefault,
    broken,
    tools: toIndexes(tools),
    own: { main: toIndexes(own.main), subagent: toIndexes(own.subagent) },
  }))
  return { version: 1, savedAt: Date.now(), dshProfile, tools: [...indexByTool.keys()], presets: packed }
}

/** Every tool name that some agent could have. */
export function getPaletteToolNames(presets: readonly PresetPalette[]): string[] {
  const allTools = presets.flatMap(({ tools, own }) => [...tools, ...own.main, ...own.subagent])
  return [...new Set(allTools.map(entry => entry.name))]
}

const BUILT_IN_PROVIDER = 'dsh'

/** `mcp__github__` for an MCP tool, `desktop__` for a plugin's, and nothing for DSH's own. For display only. */
export const getToolPrefix = (name: string): string => /^(?:mcp__)?.+?__(?=.)/.exec(name)?.[0] ?? ''

/** How the name of every tool of an MCP server begins. */
export const getServerPrefix = (server: string): string => `mcp__${server}__`

export const getToolProvider = (name: string): string =>
  getToolPrefix(name).replace(/^mcp__(?=.)|__$/g, '') || BUILT_IN_PROVIDER

type ToolSchema = { name: string; description: string; parameters: unknown }

/** The bytes that a tool adds to a chat-completions request. */
export const measureSchemaBytes = ({ name, description, parameters }: ToolSchema): number =>
  Buffer.byteLength(JSON.stringify({ type: 'function', function: { name, description, parameters } })) + 1
