import { statPath } from '../base/file-stats.ts'
import type { Paths } from '../base/paths.ts'
import type { Problem } from '../base/problem.ts'
import { watchPath } from '../base/watch-path.ts'
import type { HostStatus } from '../ipc/host-protocol.ts'
import {
  isPolicyFileLost,
  getEffectivePolicy,
  getFallbackPolicyText,
  getEffectivePolicyText,
} from '../policy/effective-policy.ts'
import { EMPTY_POLICY, type Policy } from '../policy/policy.ts'
import { backUpPolicy } from '../store/back-up-policy.ts'
import { readPolicyFiles } from '../store/policy-backups.ts'

export interface PolicyListener {
  onApplied(before: Policy, after: Policy): void
  onRejected(problem: Problem): void
  onError(error: unknown): void
}

/** A host's active policy. A missing, emptied or invalid file never replaces it. */
export class LivePolicy {
  current = EMPTY_POLICY
  state: HostStatus['policy'] = 'invalid'
  problem: Problem | undefined
  readonly paths: Paths
  /** The text of `current`. */
  private text = ''
  private listener: PolicyListener | undefined
  private fileSignature: string | undefined
  private serializedFiles: string | undefined

  constructor(paths: Paths) {
    this.paths = paths
    this.reloadIfChanged()
  }

  /** Returns a function that ends the watch. */
  watch(listener: PolicyListener): () => void {
    this.listener = listener
    if (this.problem) listener.onRejected(this.problem)
    this.saveBackup()
    return watchPath(this.paths.policy, () => this.reloadIfChanged(true))
  }

  /** Costs one `stat` while the file is unchanged, so it runs before every step and call: a watch can lag or fail. */
  reloadIfChanged(force = false): void {
    const fileSignature = this.readFileSignature()
    if (fileSignature === this.fileSignature && !force) return
    const files = readPolicyFiles(this.paths)
    const { policy, problems } = getEffectivePolicy(files)
    // A read error can be transient, such as EMFILE, so an unreadable file's signature is not cached.
    this.fileSignature = [files.source, files.lastGood].some(source => source?.kind === 'unreadable')
      ? undefined
      : fileSignature
    const serializedFiles = JSON.stringify(files)
    if (serializedFiles === this.serializedFiles) return
    this.serializedFiles = serializedFiles

    const isFileLost = isPolicyFileLost(files.source)
    const hasRules = Object.keys(this.current.rules).some(key => key !== 'version')
    // Deleting a file that has never loaded does not clear the `invalid` state.
    const isStillInvalid =
      this.state === 'invalid' && this.problem !== undefined && getFallbackPolicyText(files) === undefined
    if (!policy || (isFileLost && (hasRules || isStillInvalid))) {
      // The backups may have been deleted with the file.
      if (isFileLost && files.lastGood?.kind === 'missing') this.saveBackup()
      return this.reject(problems?.[0] ?? { key: 'policy.emptied' })
    }
    const before = this.current
    this.current = policy
    this.text = getEffectivePolicyText(files)
    this.problem = undefined
    this.state = policy.isEmpty ? 'none' : 'loaded'
    if (!isFileLost) this.saveBackup()
    this.listener?.onApplied(before, policy)
    if (isFileLost && !policy.isEmpty) this.reject({ key: 'policy.emptied' })
  }

  private reject(problem: Problem): void {
    this.problem = problem
    if (this.state !== 'invalid') this.state = 'stale'
    this.listener?.onRejected(problem)
  }

  /** Saves the active policy text as a fallback for the next host. */
  private saveBackup(): void {
    if (!this.listener || this.current.isEmpty) return
    try {
      backUpPolicy(this.paths, this.text)
    } catch (error) {
      this.listener.onError(error)
    }
  }

  private readFileSignature(): string {
    try {
      const stats = statPath(this.paths.policy)
      return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : 'missing'
    } catch (error) {
      return String(error)
    }
  }
}
