import { addAbortListener } from 'node:events'
import { nodeFileSystem } from '../../base/disk.ts'
import { watchPath } from '../../base/watch-path.ts'
import type { PolicyRestrictedPath } from '../../confinement/spec/restricted-paths.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { HostCall } from '../dsh/host-call.ts'
import type { Spawned } from '../dsh/hooks.ts'
import { formatTerminationNotice } from './confinement-messages.ts'

/** Maps each masked path to the identity of its file when the process started. */
type MaskedFileIdentities = ReadonlyMap<string, string | undefined>

export function getFileIdentity(path: string): string | undefined {
  const stat = nodeFileSystem.stat(path)
  return stat && `${stat.ino} ${stat.birthtimeNs}`
}

const getUnreadablePaths = (restrictedPaths: readonly PolicyRestrictedPath[]): string[] =>
  restrictedPaths.flatMap(({ path, rule, isReadable }) => (rule.pattern && !isReadable ? path : []))

/**
 * Terminates a job or shell once it could read a restricted file. A mask is bound to the inode, not the path, so an
 * editor's atomic rename removes it, and a running process cannot be given a new mount.
 */
export class LongLivedProcesses {
  private readonly shells = new WeakMap<
    HostAgent,
    { maskedFiles: MaskedFileIdentities; terminateForPath(path: string): Promise<unknown> }
  >()
  private readonly pendingNotices = new WeakMap<HostAgent, string[]>()

  /** Call before a spawn. A process still running when `callEnd` aborts is watched, and terminated only if `isAtRisk`. */
  createSpawnHandler(
    { agent, isPersistentShell }: HostCall,
    restrictedPaths: readonly PolicyRestrictedPath[],
    callEnd: AbortSignal,
    isAtRisk: () => boolean,
  ) {
    const maskedFiles: MaskedFileIdentities = new Map(
      getUnreadablePaths(restrictedPaths).map(path => [path, getFileIdentity(path)]),
    )
    return (spawned: Spawned): void => {
      if (!agent) return
      let watchDisposers: (() => void)[] = []
      let isFinished = false
      const stopWatching = () => ((isFinished = true), watchDisposers.splice(0).forEach(stop => stop()))
      const done = spawned.done.then(stopWatching, stopWatching)
      const terminateForPath = async (path: string) => {
        if (isFinished) return done
        stopWatching()
        this.pendingNotices.set(agent, [
          ...(this.pendingNotices.get(agent) ?? []),
          formatTerminationNotice(path, isPersistentShell),
        ])
        await Promise.allSettled([spawned.terminate(), done])
      }
      const checkMask = (path: string) =>
        [undefined, maskedFiles.get(path)].includes(getFileIdentity(path)) || !isAtRisk() || void terminateForPath(path)
      if (isPersistentShell) this.shells.set(agent, { maskedFiles, terminateForPath })
      addAbortListener(callEnd, () => {
        if (isFinished) return
        watchDisposers = Array.from(maskedFiles.keys(), path => watchPath(path, () => checkMask(path), 0))
        maskedFiles.keys().forEach(checkMask)
      })
    }
  }

  /** Terminates a persistent shell that lacks a mask for one of `restrictedPaths`. Call before reusing the shell. */
  async terminateStaleShell({ agent }: HostCall, restrictedPaths: readonly PolicyRestrictedPath[]): Promise<void> {
    const shell = agent && this.shells.get(agent)
    const unmaskedPath =
      shell && getUnreadablePaths(restrictedPaths).find(path => shell.maskedFiles.get(path) !== getFileIdentity(path))
    if (unmaskedPath) await shell.terminateForPath(unmaskedPath)
  }

  /** Returns and clears the termination notices that the model has not received. */
  takeNotices(agent: HostAgent): string[] {
    return this.pendingNotices.get(agent)?.splice(0) ?? []
  }
}
