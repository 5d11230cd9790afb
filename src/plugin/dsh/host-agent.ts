import { randomUUID } from 'node:crypto'
import { truncateText } from '../../base/escape.ts'
import { NAME } from '../../base/package.ts'
import { listToolNames } from '../../calls/tools.ts'
import type { Role } from '../../policy/policy.ts'
import { AgentDirectories } from './agent-directories.ts'
import { AgentJobs, type GetService } from './agent-jobs.ts'
import { AgentPermissions } from './agent-permissions.ts'
import type { Agent, DshContext } from './services.ts'
import { SessionLog } from './session-log.ts'
import type { ToolScope } from './tool-scope.ts'

export const createNoticeMessage = (text: string) => ({
  id: randomUUID(),
  role: 'user' as const,
  content: [{ type: 'text' as const, text }],
  source: { kind: NAME, form: 'notice', summary: truncateText(text, 100) },
})

/** One live agent: its identity, its position in the delegation tree, and its lifecycle. */
export class HostAgent {
  readonly id: string
  readonly role: Role
  /** The agent that delegated to this one. The reference outlives that agent's disposal. */
  readonly parent: HostAgent | undefined
  /** Another `dsh` started this process in order to delegate to it. */
  readonly isDelegate: boolean
  readonly tools: ToolScope
  readonly log: SessionLog
  readonly jobs: AgentJobs
  readonly directories: AgentDirectories
  readonly permissions: AgentPermissions
  private readonly native: Agent
  private readonly context: DshContext

  constructor(
    context: DshContext,
    native: Agent,
    tools: ToolScope,
    parent: HostAgent | undefined,
    isDelegate: boolean,
  ) {
    const { header } = native.session
    this.context = context
    this.native = native
    this.tools = tools
    this.log = new SessionLog(native.session)
    this.jobs = new AgentJobs(native, this.getService)
    this.directories = new AgentDirectories(context, native.session)
    this.permissions = new AgentPermissions(context, native.session)
    this.parent = parent
    this.id = header.id
    // A background subagent is a root, and a user's fork has a parent session: only `origin` tells them apart.
    this.isDelegate = isDelegate && header.origin !== 'subagent'
    this.role = header.origin === 'subagent' || isDelegate ? 'subagent' : 'main'
  }

  /** The session header goes stale when the preset is switched. */
  get preset(): string | null {
    return this.context.get('agentPresets')?.composedPreset(this.native.ctx) ?? null
  }

  /** The tools that it needs in order to leave plan mode or to finish a goal, while it is in one of those. */
  get requiredTools(): string[] {
    const { context, native } = this
    const plan = this.getService('planMode')?.get(native)
    const goals = context.agents.get(this.id) && this.getService('goals')
    const isPlanning = plan?.pending ?? plan?.active
    const hasGoal = goals?.get(native)?.phase === 'active'
    return listToolNames(({ required }) =>
      required === 'inPlanMode' ? isPlanning : required === 'withGoal' && hasGoal,
    )
  }

  /** From the main agent down to this one. */
  get chain(): HostAgent[] {
    return [...(this.parent?.chain ?? []), this]
  }

  get isRunning(): boolean {
    return this.native.status === 'running'
  }

  /** Cancels its turn, drops its queued messages, and kills its jobs and terminals. */
  stop(): Promise<void> {
    this.native.cancel({ kind: 'user' })
    return this.jobs.killAll('a person stopped the agent')
  }

  /** Adds `text` to the agent's next step, without waking it. */
  injectNotice(text: string): void {
    this.native.inject(createNoticeMessage(text))
  }

  get assignment(): string | null {
    return (this.role === 'subagent' && this.log.label) || null
  }

  /** For a subagent, the session of its main agent. */
  get rootId(): string | undefined {
    return this.parent && this.chain[0]?.id
  }

  /** The title of its main agent's session. */
  get title(): string | undefined {
    return this.parent ? this.parent.title : this.log.title
  }

  /** Whether DSH's own requests can reach the user. The main agent's approval policy decides that. */
  get approvalsOn(): boolean {
    const [root] = this.chain
    return !!root?.isDelegate || (root?.role === 'main' && root.permissions.approvalPolicy === 'ask')
  }

  /** Terminates the process that retains its programs' variables. DSH tells the model before the next step. */
  async resetProgramRuntime(): Promise<void> {
    await this.context.get('ptcRuntime')?.release(this.native)
  }

  private readonly getService: GetService = name =>
    this.context.get('agentPresets')?.serviceFor(this.native, name) ?? this.context.get(name)
}
