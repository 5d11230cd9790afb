import { copyFileSync, readdirSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { UserFacingError, getErrorMessage, ignoreMissingFile } from '../../base/user-facing-error.ts'
import { NAME, getPackageRoot, VERSION } from '../../base/package.ts'
import type { Paths } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import { translateMessage, type Message } from '../../base/translate.ts'
import type { InstallResult } from '../../ipc/home-protocol.ts'
import type { HostStatus } from '../../ipc/host-protocol.ts'
import { DshCommand } from './dsh-command.ts'
import {
  describeDshProfiles,
  DESKTOP_PROFILE,
  listDshProfiles,
  isInstalledInHome,
  readManifest,
} from './dsh-profiles.ts'
import {
  addPatchEntries,
  getBundledPluginFile,
  getPatchPath,
  removePatchEntries,
  writePluginCopy,
} from './installed-plugin.ts'
import { recordVerifiedStart } from './verify-start.ts'

/** The dsh profiles that DSH creates at their first use. */
const STANDARD_PROFILES = ['web', 'headless', 'acp', 'sdk', 'sdk-minimal']

/** How long a running web host gets to load the plugin by itself. */
const RELOAD_TIMEOUT_MS = 3000

interface InstallOptions {
  /** Empty for the whole home, which includes the dsh profiles that are created later. */
  dshProfiles: string[]
  dsh?: string | undefined
}

export interface InstallerContext {
  reportProgress(message: Message): void
  /** The hosts that have the plugin at this moment. */
  listHosts(): Promise<HostStatus[]>
}

/** Installs the running copy of the plugin in a home or in some of its dsh profiles, or removes it. */
export class Installer {
  private readonly paths: Paths
  private readonly requestedProfiles: string[]
  private readonly context: InstallerContext
  private readonly dsh: DshCommand
  private readonly failures: Message[] = []

  constructor(paths: Paths, options: InstallOptions, context: InstallerContext) {
    this.paths = paths
    this.requestedProfiles = [...new Set(options.dshProfiles)]
    this.context = context
    this.dsh = new DshCommand(paths, options.dsh)
  }

  /** Throws, with nothing installed, if DSH does not start with the plugin. */
  async install(): Promise<InstallResult> {
    const { paths, requestedProfiles, context } = this
    const dshVersion = await this.dsh.requireSupportedVersion()
    const existing = listDshProfiles(paths)
    const hostsBefore = await context.listHosts()
    const targets = await this.createTargets()
    ensurePrivateDirectory(paths.guard)
    const started = await Array.fromAsync(targets, name => this.checkStart(name))

    const isUpgraded = writePluginCopy(paths)
    copyFileSync(join(getPackageRoot(), 'dist', 'policy.schema.json'), paths.schema)
    const isForHome = requestedProfiles.length === 0 || isInstalledInHome(paths)
    // New entries are added before old ones are removed, so that no dsh profile is ever without the plugin.
    const isAdded = (isForHome ? [undefined] : requestedProfiles).map(name =>
      addPatchEntries(paths, getPatchPath(paths, name)),
    )
    const affectedProfiles = isForHome ? listDshProfiles(paths) : requestedProfiles
    await this.forEachProfile(affectedProfiles, async name => {
      if (isForHome) removePatchEntries(paths, getPatchPath(paths, name))
      await this.removeBundle(name)
      const problem = describeDshProfiles(paths).find(candidate => candidate.name === name)?.problem
      if (problem) throw new UserFacingError('status.rowProblem', { name, cause: translateMessage(problem) })
    })
    this.removeUnusedCopies()
    recordVerifiedStart(
      paths,
      this.dsh.command,
      dshVersion,
      targets.filter((_, index) => started[index]),
    )

    const changed = isUpgraded || isAdded.includes(true) ? affectedProfiles : []
    const params = { version: VERSION, names: requestedProfiles.join(', ') }
    if (this.failures.length === 0)
      context.reportProgress({
        key: changed.length === 0 ? 'install.current' : isForHome ? 'install.inHome' : 'install.inProfiles',
        params,
      })
    const possiblyRunning = changed.filter(name => existing.includes(name))
    return { changed, needRestart: await this.listStaleProfiles(possiblyRunning, hostsBefore), failures: this.failures }
  }

  /** It loads no plugin, and needs `dsh` only for a bundle that was added with `dsh plugin`. */
  async uninstall(): Promise<InstallResult> {
    const { paths, requestedProfiles } = this
    const allProfiles = listDshProfiles(paths)
    this.rejectUnknownProfiles(allProfiles)
    const targets = requestedProfiles.length > 0 ? requestedProfiles : allProfiles
    const wasInHome = isInstalledInHome(paths)
    for (const name of wasInHome ? allProfiles.filter(candidate => !targets.includes(candidate)) : [])
      addPatchEntries(paths, getPatchPath(paths, name))
    const changed = new Set(removePatchEntries(paths, getPatchPath(paths)) ? targets : [])
    await this.forEachProfile(targets, async name => {
      const results = [removePatchEntries(paths, getPatchPath(paths, name)), await this.removeBundle(name)]
      if (results.includes(true)) changed.add(name)
    })
    this.removeUnusedCopies()
    const hosts = await this.context.listHosts()
    const needRestart = [...changed].filter(name => hosts.some(host => host.dshProfile === name))
    return { changed: [...changed], needRestart, failures: this.failures }
  }

  /** A dsh profile that fails does not stop the others. */
  private async forEachProfile(names: readonly string[], change: (name: string) => Promise<void>): Promise<void> {
    for (const name of names) await change(name).catch(error => this.failures.push(getErrorMessage(error)))
  }

  private rejectUnknownProfiles(knownProfiles: readonly string[]): void {
    const name = this.requestedProfiles.find(candidate => !knownProfiles.includes(candidate))
    if (name !== undefined)
      throw new UserFacingError('install.unknownProfile', { name, known: knownProfiles.join(', ') || '–' })
  }

  /** The dsh profiles to check. A fresh home gets `headless`, so that DSH is checked at all. */
  private async createTargets(): Promise<string[]> {
    const existing = listDshProfiles(this.paths)
    this.rejectUnknownProfiles([...new Set([...existing, ...STANDARD_PROFILES])])
    const startable = (this.requestedProfiles.length > 0 ? this.requestedProfiles : existing).filter(
      name => name !== DESKTOP_PROFILE,
    )
    const targets = startable.length > 0 || this.requestedProfiles.length > 0 ? startable : ['headless']
    for (const name of targets) if (!existing.includes(name)) await this.dsh.createProfile(name)
    return targets
  }

  /** Returns false if the dsh profile fails even without the plugin. The plugin is still installed in it. */
  private async checkStart(name: string): Promise<boolean> {
    this.context.reportProgress({ key: 'install.checking', params: { name } })
    const { ok, output } = await this.dsh.tryStart(name, getBundledPluginFile())
    if (ok) return true
    if ((await this.dsh.tryStart(name, null)).ok) throw new UserFacingError('install.doesNotStart', { name, output })
    this.failures.push({ key: 'install.brokenAnyway', params: { name, output } })
    return false
  }

  /** Releases before 0.3.0 were added as a bundle, which DSH skips when its version range does not match. */
  private async removeBundle(name: string): Promise<boolean> {
    if (this.getDependency(name) === undefined) return false
    if (name === DESKTOP_PROFILE) throw new UserFacingError('install.removeInApp')
    this.context.reportProgress({ key: 'install.removing', params: { name } })
    await this.dsh.removePlugin(name)
    return true
  }

  private getDependency(dshProfile: string): string | undefined {
    return readManifest(join(this.paths.dshProfiles, dshProfile)).dependencies?.[NAME]
  }

  /** Other plugins use `guard/` too, so only directories that start with `NAME` are removed. */
  private removeUnusedCopies(): void {
    const { paths } = this
    const isPatched = isInstalledInHome(paths) || describeDshProfiles(paths).some(({ isRequired }) => isRequired)
    const referencedCopies = [
      isPatched ? NAME : '',
      ...listDshProfiles(paths).map(name => basename(this.getDependency(name) ?? '')),
    ]
    for (const copy of ignoreMissingFile(() => readdirSync(paths.packages)) ?? [])
      if (copy.startsWith(NAME) && !referencedCopies.includes(copy))
        rmSync(join(paths.packages, copy), { recursive: true, force: true })
    if (!isPatched) rmSync(paths.verifiedStart, { force: true })
  }

  /** Returns the `names` whose running `dsh` may lack this version. A web host hot-loads a new plugin, but no upgrade. */
  private async listStaleProfiles(names: string[], hostsBefore: HostStatus[]): Promise<string[]> {
    const hasWebHost = (hosts: HostStatus[]) => hosts.some(host => host.dshProfile === 'web')
    if (!names.includes('web') || hasWebHost(hostsBefore)) return names
    for (const deadline = Date.now() + RELOAD_TIMEOUT_MS; Date.now() < deadline; await sleep(100))
      if (hasWebHost(await this.context.listHosts())) return names.filter(name => name !== 'web')
    return names
  }
}
