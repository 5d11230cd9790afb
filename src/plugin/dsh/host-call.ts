import { isAbsolute, resolve, sep } from 'node:path'
import { getRequestedSandboxMode, PLUGIN_MANAGER, RUN_CODE, SHELL_TOOLS } from '../../calls/tools.ts'
import { buildPresentation, type Presentation } from './call-presentation.ts'
import type { ExecutionTarget } from './generation.ts'
import type { HostAgent } from './host-agent.ts'
import type { DshContext, Execution, Parameters, SandboxPolicy } from './services.ts'

/** The modes that each sandbox mode can be widened to. */
const WIDER_MODES: Record<string, string[]> = {
  'read-only': ['workspace-write', 'danger-full-access'],
  'workspace-write': ['danger-full-access'],
}

export interface Escalation {
  from: string
  to: string
  /** The model's reason. A tool that always leaves the sandbox has none. */
  justification?: string
}

/** DSH's tools leave `link/..` to the operating system, which follows the link first. */
function joinPath(directory: string, path: string): string {
  const joined = isAbsolute(path) ? path : `${directory}${sep}${path}`
  return joined.split(sep).includes('..') ? joined : resolve(joined)
}

/** One tool call, from `tools/pre-execute` to its result. */
export class HostCall {
  readonly id: string
  readonly tool: string
  /** The name that the model used. It differs from `tool` for a copy that runs on another machine. */
  readonly offeredName: string
  readonly arguments: unknown
  readonly signal: AbortSignal
  /** Absent when a plugin, not an agent, makes the call. */
  readonly agent: HostAgent | undefined
  /** The `run_code` call whose program made this one. */
  readonly program: HostCall | undefined
  /** When it last passed the gate. */
  startedAt = Date.now()
  /** The number of files that were omitted from its search result. */
  hiddenFileCount = 0
  /** It is a shell command that is known to be read-only. */
  isReadOnly = false
  /** DSH's identifier of this execution, which its nested calls refer to. */
  readonly token: symbol
  private readonly context: DshContext
  private readonly target: ExecutionTarget
  private cachedPresentation: Presentation | undefined

  constructor(
    context: DshContext,
    execution: Execution,
    target: ExecutionTarget,
    agent?: HostAgent,
    parent?: HostCall,
  ) {
    this.id = execution.callId
    this.tool = target.toolName
    this.offeredName = execution.name
    this.arguments = execution.arguments
    this.signal = execution.signal
    this.token = execution.token
    this.agent = agent
    this.program = parent?.tool === RUN_CODE ? parent : parent?.program
    this.context = context
    this.target = target
  }

  /** Whether DSH has a definition to dispatch the call to. */
  get isRegistered(): boolean {
    return this.target.definition !== undefined
  }

  /** The id of the machine that runs the call, or `undefined` for this one. */
  get remoteHost(): string | undefined {
    return this.target.remoteHost
  }

  /** A nested call has the mode of its program, which an approved escalation widens. */
  get sandbox(): SandboxPolicy | undefined {
    return this.agent?.permissions.getSandbox(this.program?.token)
  }

  get workspace(): string {
    return this.agent?.directories.workspace ?? process.cwd()
  }

  /** Its working directory, resolved as the tool would resolve it now. */
  get directory(): string {
    const cwd = this.agent?.directories.cwd ?? process.cwd()
    const { workdir } = this.fields
    if (typeof workdir !== 'string' || !this.hasParameter('workdir') || this.presentation.effect === 'other') return cwd
    return (isAbsolute(workdir) ? workdir : joinPath(cwd, workdir)).toWellFormed()
  }

  /** A persistent shell keeps its directory and its variables from one call to the next. */
  get isPersistentShell(): boolean {
    return SHELL_TOOLS.includes(this.tool) && !this.hasParameter('workdir') && this.isRegistered
  }

  /** Its process may serve later calls. An escalated program gets a process of its own. */
  get reusesProcess(): boolean {
    return this.tool === RUN_CODE ? !this.escalation : this.isPersistentShell
  }

  /** A path argument, made absolute as the tool would make it now. */
  resolvePath(path: string): string {
    return joinPath(this.directory, path)
  }

  /** When DSH ends the program that made this call, whether or not that is waiting for an answer. */
  get deadline(): number | undefined {
    return this.program?.timeLimit
  }

  /** When DSH ends this call's own command or program, once it runs. */
  get timeLimit(): number | undefined {
    const { context, fields } = this
    const timeoutMs = typeof fields.timeoutMs === 'number' ? fields.timeoutMs : undefined
    if (this.tool !== RUN_CODE) {
      // Where DSH has jobs, a command that exceeds its timeout continues as one.
      const description = this.parameters?.properties?.timeoutMs?.description ?? ''
      const isKilled = !fields.run_in_background && description.includes('kills')
      const limitMs = isKilled ? context.get('shell')?.resolve({ command: '', timeoutMs }).timeoutMs : undefined
      return limitMs && this.startedAt + limitMs
    }
    const limits = context.get('ptcRuntime')?.timeout
    const limitMs = limits && Math.min(timeoutMs ?? limits.defaultMs, limits.maxMs)
    return limitMs && this.startedAt + limitMs
  }

  get fields(): Record<string, unknown> {
    return typeof this.arguments === 'object' && this.arguments !== null
      ? (this.arguments as Record<string, unknown>)
      : {}
  }

  /** The wider sandbox that the tool will ask for once it starts. */
  get escalation(): Escalation | undefined {
    const to = getRequestedSandboxMode(this.tool, this.arguments)
    const { justification } = this.fields
    const alwaysEscalates = this.tool === PLUGIN_MANAGER && this.context.get('pluginManager') !== undefined
    const hasJustification = typeof justification === 'string' && this.hasParameter('sandbox_permissions')
    const requested = to && (alwaysEscalates ? { to } : hasJustification ? { to, justification } : undefined)
    const from = requested && (this.sandbox?.mode ?? '')
    return from && WIDER_MODES[from]?.includes(requested.to) ? { from, ...requested } : undefined
  }

  /** Whether an approval request with this reason is that escalation, going by the text that DSH generates for it. */
  isEscalationRequest(reason: string | undefined): boolean {
    const { escalation } = this
    if (!escalation || reason === undefined) return false
    const prefix = `escalate sandbox to ${escalation.to}: `
    return escalation.justification === undefined
      ? reason.startsWith(prefix)
      : reason === prefix + escalation.justification
  }

  get presentation(): Presentation {
    return (this.cachedPresentation ??= buildPresentation(this.target, this.arguments, this.fields))
  }

  get parameters(): Parameters | undefined {
    return this.target.definition?.parameters as Parameters | undefined
  }

  private hasParameter(name: string): boolean {
    return this.parameters?.properties?.[name] !== undefined
  }
}
