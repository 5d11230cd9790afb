import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { PATCH_FILE } from '../../base/paths.ts'
import type { PaletteTool } from '../../policy/palette.ts'
import { editPatchFile, type PatchEntry } from '../../store/patch-entries.ts'
import { listEnabledRows } from './host-info.ts'
import type { PaletteReader } from './palette-reader.ts'
import type { DshContext, LoaderRow } from './services.ts'

const SHIPPED_IDS = ['standard', 'minimal', 'ptc', 'cordis', 'chat']

/** How long DSH gets to reload a changed patch file. */
const RELOAD_TIMEOUT_MS = 15_000

export interface PresetInfo {
  id: string
  name?: string
  description?: string
  custom: boolean
  /** A new session gets this preset unless the user chooses another. */
  isDefault: boolean
  broken?: string
}

/** The names under which `rows` register DSH's tool for delegating. */
const listDelegationTools = (rows: readonly LoaderRow[] = []): string[] =>
  rows.flatMap(({ name, disabled, config }) => {
    if (disabled === true) return []
    if (Array.isArray(config)) return listDelegationTools(config)
    return name?.endsWith('/dsh-tool-subagent') ? (config?.toolName ?? 'subagent') : []
  })

/** DSH's agent presets, each of which is a loader row. A headless DSH has none. */
export class Presets {
  /** As of the last `list()`. */
  ids: readonly string[] | undefined
  private readonly context: DshContext
  private readonly reader: PaletteReader

  constructor(context: DshContext, reader: PaletteReader) {
    this.context = context
    this.reader = reader
  }

  private get service() {
    return this.context.get('agentPresets')
  }

  get canAuthor(): boolean {
    return this.service !== undefined
  }

  /** It waits for the loader, so awaiting it while the plugin loads is a deadlock. */
  async list(): Promise<PresetInfo[]> {
    const { service } = this
    const presets = (await service?.list()) ?? []
    this.ids = presets.map(preset => preset.id)
    return presets.map(({ id, name, description, broken }) => ({
      id,
      name,
      description,
      broken,
      custom: !SHIPPED_IDS.includes(id),
      isDefault: id === service?.defaultId,
    }))
  }

  /** DSH 0.2 registers `subagent` on each agent, so until one runs, only the preset's rows show that tool. */
  listDeclaredTools(id: string | null): string[] {
    return listDelegationTools(this.findRow(id)?.config.plugins)
  }

  /** DSH keeps every preset mounted, so this starts no server. */
  async readTools(id: string): Promise<{ tools: PaletteTool[]; dormantNames: string[]; broken?: string }> {
    try {
      const lease = await this.service?.acquireScope(id)
      try {
        const tools = this.reader.listTools(lease?.key)
        const present = new Set(tools.map(tool => tool.name))
        const { known } = this.reader.catalog.listNames(lease?.key)
        return { tools, dormantNames: [...known].filter(name => !present.has(name)) }
      } finally {
        await lease?.[Symbol.asyncDispose]()
      }
    } catch (error) {
      return { tools: [], dormantNames: [], broken: describeError(error) }
    }
  }

  /** Appends a copy of the row of `sourceId` to the dsh profile's patch file. */
  async copy(sourceId: string, id: string): Promise<void> {
    const source = this.findRow(sourceId)
    if (!source) throw new UserFacingError('presets.notAPreset')
    if (this.findRow(id)) throw new UserFacingError('presets.idTaken', { id })
    // With its source's `name` or `availability`, DSH would show the copy as a duplicate, or hide it.
    const config = { ...source.config, id, name: undefined, availability: undefined }
    const row = { id: `preset-${id}`, name: source.name, config }
    editPatchFile(this.patchPaths[0], { remove: () => false, append: [{ insert: [row] }] })
    await this.waitForReload(id, true)
  }

  /** Removes the entry that inserts the preset `id`, and those that override its row. */
  async remove(id: string): Promise<void> {
    const rowId = this.findRow(id)?.id
    const insertsRow = ({ insert }: PatchEntry) => insert?.length === 1 && insert[0]?.config?.id === id
    if (!this.patchPaths.some(path => editPatchFile(path, { remove: insertsRow })))
      throw new UserFacingError('presets.notInPatch', { id, path: this.patchPaths[0] })
    for (const path of this.patchPaths) editPatchFile(path, { remove: entry => !!rowId && entry.id === rowId })
    await this.waitForReload(id, false)
  }

  private get patchPaths(): [dshProfile: string, home: string] {
    const { dir = '', home = '' } = this.context.get('profileContext') ?? {}
    return [join(dir, PATCH_FILE), join(home, PATCH_FILE)]
  }

  private findRow(id: string | null) {
    return listEnabledRows(this.context).flatMap(({ config, ...row }) =>
      row.name?.endsWith('/dsh-agent-preset') && !Array.isArray(config) && config?.id === id ? { ...row, config } : [],
    )[0]
  }

  /** The file is already changed, so after the timeout the change takes effect at DSH's next start. */
  private async waitForReload(id: string, shouldExist: boolean): Promise<void> {
    const deadline = Date.now() + RELOAD_TIMEOUT_MS
    while (Date.now() < deadline && (await this.list()).some(preset => preset.id === id) !== shouldExist)
      await sleep(100)
  }
}
