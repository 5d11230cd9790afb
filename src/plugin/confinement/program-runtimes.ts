import type { ConfinementSpec } from '../../confinement/spec/confinement-spec.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import { getFileIdentity } from './long-lived-processes.ts'

interface RuntimeProcess {
  /** The restrictions that the process was started with. */
  fingerprint: string
  /** A program with effects of its own has run in it, so a variable may hold a module such as `node:fs`. */
  isTainted: boolean
}

function getFingerprint(spec: ConfinementSpec | undefined): string {
  if (!spec) return ''
  // A mount is lost when its file is replaced.
  const restrictedPaths = spec.restrictedPaths.map(({ path, isReadable }) => [
    path,
    isReadable || getFileIdentity(path),
  ])
  return JSON.stringify({ ...spec, restrictedPaths, namedHosts: undefined } satisfies {
    [Key in keyof ConfinementSpec]?: unknown
  })
}

/**
 * From DSH 0.3, one process runs all of an agent's `run_code` programs and retains their variables. Its mounts cannot
 * change, so it is replaced when a program could otherwise use stale permissions.
 */
export class ProgramRuntimes {
  private readonly processes = new WeakMap<HostAgent, RuntimeProcess>()

  isTainted(agent: HostAgent): boolean {
    return this.processes.get(agent)?.isTainted ?? false
  }

  /**
   * Call before a program runs. A program without `hasOwnEffects` is not affected by its process's restrictions, and
   * keeps the variables. Returns a callback for the start of a process, which returns one for its exit.
   */
  async prepare(
    agent: HostAgent,
    spec: ConfinementSpec | undefined,
    hasOwnEffects: boolean,
  ): Promise<() => () => void> {
    const fingerprint = getFingerprint(spec)
    const current = this.processes.get(agent)
    // An unknown process may have started before the plugin was loaded.
    if (!current || (hasOwnEffects && current.fingerprint !== fingerprint)) await this.reset(agent)
    else current.isTainted ||= hasOwnEffects
    return () => {
      const runtimeProcess = { fingerprint, isTainted: hasOwnEffects }
      this.processes.set(agent, runtimeProcess)
      return () => this.processes.get(agent) === runtimeProcess && this.processes.delete(agent)
    }
  }

  async reset(agent: HostAgent): Promise<void> {
    await agent.resetProgramRuntime()
    this.processes.delete(agent)
  }

  /** Call when a program runs while no rule applies, so that the process is not trusted once one does. */
  forget(agent: HostAgent): void {
    this.processes.delete(agent)
  }
}
