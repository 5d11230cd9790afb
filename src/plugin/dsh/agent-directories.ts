import { isDirectory } from '../../base/file-stats.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import type { DshContext, Session } from './services.ts'

/** One agent's workspace and working directory. */
export class AgentDirectories {
  private readonly context: DshContext
  private readonly session: Session
  /** The workspace's path has no symbolic link. A link can be retargeted, so it is resolved on each access. */
  private hasNoSymlink = false
  private cachedLocation: { workspace: string; cwd: string | undefined } | undefined
  /** Every workspace that it has had, oldest first. */
  private readonly workspaces = new Set<string>()

  constructor(context: DshContext, session: Session) {
    this.context = context
    this.session = session
  }

  /** The real path of the sandbox's root, which moves when the agent enters a worktree. */
  get workspace(): string {
    return this.location.workspace
  }

  /** Cached for one microtask, since querying DSH is slow and one evaluation needs it many times. */
  private get location() {
    if (this.cachedLocation) return this.cachedLocation
    queueMicrotask(() => (this.cachedLocation = undefined))
    const cwd = this.context.get('workingDirectory')?.get(this.session)
    return (this.cachedLocation = { cwd, workspace: this.findWorkspace(cwd) })
  }

  private findWorkspace(cwd: string | undefined): string {
    const initialDirectory = this.session.header.cwd ?? process.cwd()
    const hasMoved = (cwd ?? initialDirectory) !== initialDirectory
    if (this.hasNoSymlink && !hasMoved) return initialDirectory
    const sandbox = this.context.get('sandboxPolicy')?.resolve({ session: this.session })
    const real = sandbox?.workspaceRoot ?? resolveLinkTarget(initialDirectory)
    this.hasNoSymlink = real === initialDirectory
    this.workspaces.add(real)
    return real
  }

  /** Its earlier workspaces, including the one in which its session was started. */
  get formerWorkspaces(): string[] {
    const { workspace, workspaces } = this
    const { cwd = workspace } = this.session.header
    const initialWorkspace = cwd === workspace ? cwd : resolveLinkTarget(cwd)
    return [...new Set([initialWorkspace, ...workspaces])].filter(each => each !== workspace)
  }

  /** The base of relative paths. It falls back to the workspace when the working directory has been removed. */
  get cwd(): string {
    const { cwd, workspace } = this.location
    return cwd !== undefined && isDirectory(cwd) ? cwd : workspace
  }
}
