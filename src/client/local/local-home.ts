import { homedir } from 'node:os'
import { VERSION } from '../../base/package.ts'
import { getHomePaths, type Paths } from '../../base/paths.ts'
import { watchPath } from '../../base/watch-path.ts'
import type { HomeEvent, HomeInfo, HomeMethods, InstallResult, Subscription } from '../../ipc/home-protocol.ts'
import type { Handlers, ParamsOf, ResultOf } from '../../ipc/rpc.ts'
import { consumeMissedCount } from '../../store/missed-requests.ts'
import { listValidBackups, readPolicyFiles } from '../../store/policy-backups.ts'
import type { HomeMethodName, HomeClient, HomeUpdate } from '../home-client.ts'
import { describeDshProfiles, listDshProfiles, isInstalledInHome, readProfilePatchFiles } from './dsh-profiles.ts'
import { HostConnectionPool } from './host-connection-pool.ts'

const PROGRESS_INTERVAL_MS = 250

/** The home on this machine. Rarely used modules are imported lazily to keep startup fast. */
export class LocalHome implements HomeClient {
  readonly remote = null
  private readonly paths: Paths
  private readonly disposers: (() => void)[] = []
  private emit: (event: HomeEvent) => void = () => {}
  private hostPool: HostConnectionPool | undefined
  private clientLabel = ''

  constructor(home: string) {
    this.paths = getHomePaths(home)
  }

  /** Also served over SSH by `serveRelay`. */
  readonly handlers: Omit<Handlers<HomeMethods>, 'open'> = {
    readPolicy: () => readPolicyFiles(this.paths),
    policyVersions: () => listValidBackups(this.paths),
    savePolicy: async ({ expected, text }) => {
      const { savePolicy } = await import('../../store/save-policy.ts')
      const result = await savePolicy(this.paths, this.clientLabel, expected, text)
      this.emitPolicy()
      return result
    },
    palettes: async ({ refresh }) => {
      // If a host fails to save its palette, the previous one is used, and its age is shown.
      if (refresh)
        await Promise.allSettled(this.hostPool?.usableClients.map(host => host.call('scan', { mount: false })) ?? [])
      return (await import('../../store/palette-files.ts')).readPalettes(this.paths.palettes)
    },
    audit: async query => (await import('../../store/audit-reader.ts')).readAudit(this.paths.audit, query),
    usage: async ({ since, refresh }) => {
      if (refresh)
        await Promise.allSettled(this.hostPool?.usableClients.map(host => host.call('saveUsage', null)) ?? [])
      return (await import('../../store/usage-files.ts')).readUsage(this.paths.usage, since)
    },
    projectFiles: async () =>
      (await import('./project-rules.ts')).listProjectFiles(
        this.paths,
        this.hostPool?.statuses.flatMap(host => host.workspaces ?? []) ?? [],
      ),
    patchFiles: () =>
      listDshProfiles(this.paths).map(dshProfile => ({
        dshProfile,
        files: readProfilePatchFiles(this.paths, dshProfile),
      })),
    tryCalls: async params => (await import('./evaluate-calls.ts')).evaluateCalls(this.paths, params),
    projectFile: async ({ folder: directory }) => {
      const { file, text, trusted } = (await import('./project-rules.ts')).requireProjectFile(this.paths, directory)
      return { file, text, trusted }
    },
    trust: async params => (await import('./project-rules.ts')).trustProject(this.paths, params),
    revokeTrust: async ({ folder: directory }) =>
      (await import('./project-rules.ts')).revokeTrust(this.paths, directory),
    checkpointStore: async () => (await import('./checkpoint-store.ts')).inspectCheckpointStore(this.paths.checkpoints),
    changedSessions: async ({ directory }) =>
      (await import('./session-changes.ts')).listChangedSessions(this.paths, directory),
    sessionChanges: async key => (await import('./session-changes.ts')).getSessionChanges(this.paths, key),
    changeDiffs: async params => (await import('./change-diffs.ts')).buildChangeDiffs(this.paths, params),
    undo: async params => {
      let reportedAt = performance.now()
      const result = await (
        await import('./undo-changes.ts')
      ).undoChanges(this.paths, params, (done, total) => {
        if (performance.now() - reportedAt < PROGRESS_INTERVAL_MS) return
        reportedAt = performance.now()
        this.emit({ type: 'progress', message: { key: 'undo.progress', params: { done, total } } })
      })
      const restored = { session: params.session, paths: result.files.map(({ path }) => path) }
      if (result.outcome === 'done')
        await Promise.allSettled(this.hostPool?.usableClients.map(host => host.call('clearLosses', restored)) ?? [])
      return result
    },
    card: params => this.hostPool?.findByRequest(params.id)?.call('card', params) ?? null,
    answer: answer => this.hostPool?.findByRequest(answer.id)?.call('answer', answer) ?? 'gone',
    previewGrant: params => this.hostPool?.findByRequest(params.id)?.call('previewGrant', params) ?? [],
    previewAlways: params => this.hostPool?.findByRequest(params.id)?.call('previewAlways', params) ?? null,
    grant: params => this.hostPool?.findByRequest(params.id)?.call('grant', params) ?? 'gone',
    revoke: params => this.hostPool?.findByGrant(params.id)?.call('revoke', params) ?? false,
    watchAgents: async ({ on }) => (await this.hostPool?.watchAgents(on), null),
    agentDetails: ({ host, id }) => this.hostPool?.findByHost(host)?.call('agentDetails', { id }) ?? null,
    controlAgent: ({ host, ...params }) => this.hostPool?.findByHost(host)?.call('controlAgent', params) ?? 0,
    copyPreset: params => this.hostPool?.requirePresetAuthor().call('copyPreset', params) ?? null,
    removePreset: params => this.hostPool?.requirePresetAuthor().call('removePreset', params) ?? null,
    verifyStarts: async () => (await import('./verify-start.ts')).verifyStarts(this.paths),
    install: params => this.runInstaller(params, 'install'),
    uninstall: params => this.runInstaller(params, 'uninstall'),
  }

  async open(subscription: Subscription, onUpdate: (update: HomeUpdate) => void): Promise<void> {
    const served = this.serve(subscription, onUpdate)
    // A local connection cannot fail, and one host's slow handshake must not delay the others.
    onUpdate({ type: 'link', link: { state: 'up' } })
    await served
    onUpdate({ type: 'hostsConnected' })
  }

  async serve(subscription: Subscription, emit: (event: HomeEvent) => void): Promise<void> {
    const { paths } = this
    this.emit = emit
    this.clientLabel = subscription.by
    if (subscription.scope !== 'files') this.hostPool = new HostConnectionPool(paths.run, subscription, emit)
    const connected = this.hostPool?.start()
    if (subscription.scope === 'live') {
      this.disposers.push(
        watchPath(paths.policy, () => this.emitPolicy()),
        watchPath(paths.run, () => this.emitInfo()),
        watchPath(paths.palettes, () => emit({ type: 'palettes' })),
        watchPath(paths.usage, () => emit({ type: 'usage' })),
        watchPath(paths.audit, () => emit({ type: 'audit' })),
      )
    }
    this.emitInfo()
    this.emitPolicy()
    await connected
    if (!subscription.attach) return
    // More requests can be missed while this terminal is stalled.
    this.disposers.push(watchPath(paths.missed, () => this.emitMissed()))
    this.emitMissed()
  }

  async call<K extends HomeMethodName>(method: K, params: ParamsOf<HomeMethods, K>): Promise<ResultOf<HomeMethods, K>> {
    const handler = this.handlers[method] as (params: unknown) => ResultOf<HomeMethods, K>
    return handler(params)
  }

  close(): void {
    this.hostPool?.close()
    for (const dispose of this.disposers) dispose()
  }

  private emitPolicy(): void {
    this.emit({ type: 'policy', ...readPolicyFiles(this.paths) })
  }

  private emitMissed(): void {
    const count = consumeMissedCount(this.paths)
    if (count > 0) this.emit({ type: 'missed', count })
  }

  private emitInfo(): void {
    const { home, policy, audit, log, checkpoints } = this.paths
    const dshProfiles = describeDshProfiles(this.paths)
    const info: HomeInfo = {
      version: VERSION,
      home,
      userFolder: homedir(),
      policy,
      audit,
      log,
      checkpoints,
      dshProfiles,
      isInstalledInHome: isInstalledInHome(this.paths),
      problem: this.hostPool?.problem,
    }
    this.emit({ type: 'info', info })
  }

  private async runInstaller(
    params: ParamsOf<HomeMethods, 'install'>,
    action: 'install' | 'uninstall',
  ): Promise<InstallResult> {
    const { Installer } = await import('./installer.ts')
    const installer = new Installer(this.paths, params, {
      reportProgress: message => this.emit({ type: 'progress', message }),
      listHosts: async () => {
        await this.hostPool?.discoverHosts()
        return this.hostPool?.statuses ?? []
      },
    })
    const result = await installer[action]()
    this.emitInfo()
    return result
  }
}
