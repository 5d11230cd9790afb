import { packPalette, unpackPresets, type PaletteTool, type PresetPalette } from '../policy/palette.ts'
import type { ToolPlan } from '../policy/tool-plan.ts'
import type { Role } from '../policy/policy.ts'
import { readPalette } from '../store/palette-files.ts'
import { writePalette } from '../store/write-palette.ts'
import type { Adapter } from './dsh/adapter.ts'

/** Long enough for a host to finish starting, and for an MCP server to register all of its tools. */
const DEBOUNCE_MS = 1500

type Entry = Omit<PresetPalette, 'savedAt'>

/** Saves each preset's palette, for the scan and for use while no host runs. */
export class PaletteWriter {
  private readonly directory: string
  private readonly adapter: Adapter
  private readonly reportError: (error: unknown) => void
  /** The presets whose agents have sent a request here, with the last palette of each role. */
  private readonly observedPalettes = new Map<string | null, Partial<Record<Role, ToolPlan['palette']>>>()
  private pendingSave: Promise<void> = Promise.resolve()
  private timer: NodeJS.Timeout | undefined
  private lastWrittenContent: string | undefined
  private isStopped = false

  constructor(directory: string, adapter: Adapter, reportError: (error: unknown) => void) {
    this.directory = directory
    this.adapter = adapter
    this.reportError = reportError
  }

  /** Pass the plan of a model request: a newly created agent may not have its own-layer tools yet. */
  observePlan({ subject: { preset, role }, palette }: ToolPlan): void {
    const last = this.observedPalettes.get(preset)?.[role]
    if (palette === last) return
    this.observedPalettes.set(preset, { ...this.observedPalettes.get(preset), [role]: palette })
    // A headless run can end before `DEBOUNCE_MS` elapses.
    this.scheduleSave(!last && preset === null ? 0 : DEBOUNCE_MS)
  }

  scheduleSave(delayMs = DEBOUNCE_MS): void {
    if (this.isStopped || (this.timer && delayMs > 0)) return
    clearTimeout(this.timer)
    this.timer = setTimeout(() => {
      this.timer = undefined
      this.save().catch(this.reportError)
    }, delayMs).unref()
  }

  /** With `isForced`, the file is written even if the palette is unchanged. */
  save(isForced = false): Promise<void> {
    const next = this.pendingSave.then(() => this.collectAndWrite(isForced))
    this.pendingSave = next.catch(() => {})
    return next
  }

  /** Returns a function that stops it. */
  start(): () => void {
    this.scheduleSave()
    return () => {
      this.isStopped = true
      clearTimeout(this.timer)
    }
  }

  private async collectAndWrite(isForced: boolean): Promise<void> {
    const { presets, palettes, dshProfile } = this.adapter
    const saved = readPalette(this.directory, dshProfile)
    const previous = new Map(unpackPresets(saved ? [saved] : []).map(preset => [preset.id, preset]))
    const getOwnTools = (id: string | null, role: Role) =>
      this.observedPalettes
        .get(id)
        ?.[role]?.filter(tool => tool.layer === 'own')
        .map(({ name, description, bytes }) => ({ name, description, bytes })) ??
      previous.get(id)?.own[role] ??
      []
    const getOwnToolsByRole = (id: string | null, inherited: readonly PaletteTool[]) => {
      const listOwnTools = (role: Role) => {
        const own = getOwnTools(id, role)
        const isUnseen = (name: string) => ![...inherited, ...own].some(tool => tool.name === name)
        const unseenNames = presets.listDeclaredTools(id).filter(isUnseen)
        return [...own, ...unseenNames.map(name => ({ name, description: '', bytes: 0 }))]
      }
      return { main: listOwnTools('main'), subagent: listOwnTools('subagent') }
    }

    const entries: Entry[] = []
    for (const preset of await presets.list()) {
      if (this.isStopped) return
      const { tools, dormantNames, broken } = preset.broken
        ? { ...preset, tools: previous.get(preset.id)?.tools ?? [], dormantNames: [] }
        : await presets.readTools(preset.id)
      // A preset's scope lists no dormant tool. Its agents show which of those are activated.
      const agentPalettes = Object.values(this.observedPalettes.get(preset.id) ?? {})
      const knownTools = agentPalettes.length > 0 ? agentPalettes.flat() : (previous.get(preset.id)?.tools ?? [])
      const activated = dormantNames.flatMap(name => knownTools.find(tool => tool.name === name) ?? [])
      entries.push({ ...preset, broken, tools: [...tools, ...activated], own: getOwnToolsByRole(preset.id, tools) })
    }
    if (entries.length === 0 || this.observedPalettes.has(null))
      entries.push({ id: null, tools: palettes.listTools(), own: getOwnToolsByRole(null, []) })
    // During shutdown, tools are unregistered one by one, so `entries` may be incomplete.
    if (this.isStopped) return

    const palette = packPalette(dshProfile, entries)
    const content = JSON.stringify([palette.tools, palette.presets])
    if (isForced || !saved || content !== this.lastWrittenContent) writePalette(this.directory, palette)
    this.lastWrittenContent = content
  }
}
