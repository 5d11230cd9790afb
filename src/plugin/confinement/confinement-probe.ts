import { quoteShellWord } from '../../calls/words.ts'
import {
  buildConfinedArgv,
  mountsPrivateTemp,
  probeUnavailableReason,
  isBubblewrapInstalled,
  type MaskFiles,
} from '../../confinement/backend/bubblewrap.ts'
import type { ConfinedNetwork, ProxyLease } from '../../confinement/backend/network/confined-network.ts'
import { TUNNEL_SCRIPT } from '../../confinement/backend/network/proxy-settings.ts'
import type { RestrictedPath, UnavailableReason, ProcessRestrictions } from '../../confinement/backend/restrictions.ts'
import type { ProcessSpawner } from '../dsh/process-spawner.ts'

/** `unreached`: DSH spawns commands in a way that the plugin cannot intercept. */
export type ProbeFailureReason = UnavailableReason | 'unreached'

export type ConfinementFeature = 'files' | 'network'

/** Tests whether this host's commands can be confined. Probes run only once a policy needs them. */
export class ConfinementProbe {
  /** A feature is absent until its probe has finished. */
  readonly results: Partial<Record<ConfinementFeature, { cause?: ProbeFailureReason }>> = {}
  /** DSH's sandbox gives each command an empty `/tmp`. */
  hasPrivateTemp = false
  private readonly probes: Partial<Record<ConfinementFeature, Promise<void>>> = {}
  private readonly processes: ProcessSpawner
  private readonly masks: MaskFiles
  private readonly network: ConfinedNetwork
  private readonly onChange: () => void
  private estimatedAvailability: boolean | undefined

  constructor(processes: ProcessSpawner, masks: MaskFiles, network: ConfinedNetwork, onChange: () => void) {
    this.processes = processes
    this.masks = masks
    this.network = network
    this.onChange = onChange
  }

  isAvailable(feature: ConfinementFeature): boolean {
    return !!this.results[feature] && !this.results[feature].cause && !this.results.files?.cause
  }

  /** The result of the `files` probe, or an estimate until it finishes, for synchronous callers. */
  get isLikelyAvailable(): boolean {
    return this.results.files ? this.isAvailable('files') : (this.estimatedAvailability ??= isBubblewrapInstalled())
  }

  /** Runs each probe at most once. The `network` probe includes the `files` probe. */
  ensureProbed(feature: ConfinementFeature): Promise<void> {
    const runProbe = () => (feature === 'files' ? this.probeFiles() : this.probeNetwork())
    return (this.probes[feature] ??= runProbe().then(cause => this.recordResult(feature, cause)))
  }

  recordResult(feature: ConfinementFeature, cause: ProbeFailureReason | undefined): void {
    this.results[feature] = { cause }
    this.onChange()
  }

  /** Runs `script` confined in DSH's shell, and returns its output. */
  private runConfinedScript(
    script: string,
    restrictedPaths: RestrictedPath[],
    lease?: ProxyLease,
  ): Promise<string | undefined> {
    const restrictions: ProcessRestrictions = {
      isReadOnly: false,
      anchorDirectories: [],
      restrictedPaths,
      replacedFiles: [],
    }
    return this.processes
      .runShellCommand(script, (argv, cwd) => {
        this.hasPrivateTemp = mountsPrivateTemp(argv)
        return { argv: buildConfinedArgv(argv, cwd, restrictions, this.masks, lease) }
      })
      .catch(() => '')
  }

  private async probeFiles(): Promise<ProbeFailureReason | undefined> {
    if (!isBubblewrapInstalled()) return probeUnavailableReason() ?? 'no-bubblewrap'
    let path: string
    try {
      path = this.masks.getFileWithContent('open')
    } catch {
      return 'no-masks'
    }
    const restrictedPaths: RestrictedPath[] = [{ path, isDirectory: false, isReadable: false, isPinned: false }]
    const output = await this.runConfinedScript(`cat ${quoteShellWord(path)} || echo closed`, restrictedPaths)
    if (output?.trim() === 'closed') return undefined
    return probeUnavailableReason() ?? (output === undefined ? undefined : 'unreached')
  }

  private async probeNetwork(): Promise<ProbeFailureReason | undefined> {
    await this.ensureProbed('files')
    if (!this.isAvailable('files')) return this.results.files?.cause
    try {
      await this.network.start()
    } catch {
      return 'no-network'
    }
    const lease = this.network.issueLease(async () => 'closed')
    // Only a wrapped process has this `https_proxy` value, so an unwrapped one opens no connection.
    const script = `[[ $https_proxy == *${lease.proxy.host}:* ]] && bash -c ${quoteShellWord(TUNNEL_SCRIPT)} probe.invalid 1 2>&1`
    const output = await this.runConfinedScript(script, [], lease).finally(lease.release)
    return output === undefined || output.trim() === 'closed' ? undefined : 'no-network'
  }
}
