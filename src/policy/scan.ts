import { LOAD_TOOLS, RUN_CODE } from '../calls/tools.ts'
import { resolveToolAvailability, isRequestable, type ToolAvailability, type ToolState } from './tool-availability.ts'
import { buildLoaderSchema } from './loader-schema.ts'
import { measureSchemaBytes, type PaletteTool, type PresetPalette } from './palette.ts'
import type { ToolRef } from './patterns.ts'
import type { Policy, Role, PolicySubject } from './policy.ts'

export type ToolLayer = 'restrictable' | 'own' | 'reserved'

export interface LayeredTool extends PaletteTool {
  layer: ToolLayer
}

export interface ScannedTool extends LayeredTool, ToolAvailability {
  /** Off, but a subagent may load it and ask about each call. */
  requestable: boolean
}

export interface ScanTotals extends Record<ToolState, number> {
  total: number
  /** Schema bytes of the first request, before and after filtering. */
  before: number
  after: number
}

export interface ToolScan {
  tools: ScannedTool[]
  totals: ScanTotals
}

export const toToolRef = ({ name, layer, loadsServer }: LayeredTool): ToolRef => ({
  name,
  own: layer === 'own',
  loadsServer,
})

export const getToolLayer = (name: string, own: boolean): ToolLayer =>
  name === RUN_CODE ? 'reserved' : own ? 'own' : 'restrictable'

/** The unfiltered tools of `role` in `preset`. */
export function getPresetTools(preset: PresetPalette, role: Role): LayeredTool[] {
  const tools = new Map<string, LayeredTool>()
  for (const tool of preset.tools) tools.set(tool.name, { ...tool, layer: getToolLayer(tool.name, false) })
  for (const tool of preset.own[role]) tools.set(tool.name, { ...tool, layer: getToolLayer(tool.name, true) })
  return [...tools.values()]
}

/** Applies `policy` to `palette`. The plugin's masks, the scan and all previews use this result. */
export function scanTools(policy: Policy, subject: PolicySubject, palette: readonly LayeredTool[]): ToolScan {
  const totals: ScanTotals = { total: palette.length, on: 0, onDemand: 0, off: 0, before: 0, after: 0 }
  const sendsDisabledSchemas = policy.settings.behavior === 'block'
  const tools = palette.map((tool): ScannedTool => {
    const { name, description, bytes, layer, loadsServer } = tool
    const availability = resolveToolAvailability(policy, subject, toToolRef(tool))
    const { state, rule, ask } = availability
    totals[state]++
    totals.before += bytes
    if (state === 'on' || (state === 'off' && sendsDisabledSchemas)) totals.after += bytes
    const requestable = isRequestable(policy, subject, availability)
    return { name, description, bytes, layer, loadsServer, state, rule, ask, requestable }
  })
  const loader = getLoaderSchema(policy, subject, tools)
  if (loader) totals.after += measureSchemaBytes(loader)
  return { tools, totals }
}

/** The `load_tools` schema, or undefined if nothing is loadable or `load_tools` is off. */
export function getLoaderSchema(policy: Policy, subject: PolicySubject, tools: readonly ScannedTool[]) {
  const onDemand = tools.filter(tool => tool.state === 'onDemand').map(tool => tool.name)
  const requestable = tools.filter(tool => tool.requestable).map(tool => tool.name)
  if (onDemand.length + requestable.length === 0) return undefined
  return resolveToolAvailability(policy, subject, { name: LOAD_TOOLS }).state === 'on'
    ? buildLoaderSchema(onDemand, requestable)
    : undefined
}

export const scanPreset = (policy: Policy, preset: PresetPalette, role: Role): ToolScan =>
  scanTools(policy, { preset: preset.id, role }, getPresetTools(preset, role))
