import type { TokenCounts } from '../../ipc/agent.ts'
import type { HostAgent } from './host-agent.ts'
import type { HostCall } from './host-call.ts'
import type { PromptFilter, Route } from './prompt.ts'
import type { ApprovalOutcome, Dispose, DshContext, PreDecision, SandboxPolicy, Spawned } from './services.ts'

export type { ApprovalOutcome, Dispose, DshContext, PreDecision, SandboxPolicy, Spawned }

export interface Approval {
  agent: HostAgent
  /** The in-flight calls that match the request. It is ambiguous unless there is exactly one. */
  calls: HostCall[]
  reason: string | undefined
  /** The user-facing reason, if the host provides one. */
  displayReason: string | undefined
  signal: AbortSignal | undefined
  /** Forwards the request to the host's UI, whose prompt closes when `cancelSignal` aborts. */
  askHostUi(cancelSignal?: AbortSignal): Promise<ApprovalOutcome>
}

export interface CallResult {
  ok: boolean
  text: string
  /**
   * Why DSH did not run the tool. It also reports `rejected` where nobody was asked. `unlisted`: Auto review requires
   * the tool to be in the request's list.
   */
  failure?: 'rejected' | 'unknown-tool' | 'unlisted' | 'invalid-arguments'
  /** A shell command continues as a background job. */
  startedJob: boolean
  /** The sandbox's enforcement level, if the tool reports it. */
  enforcement?: 'full' | 'partial'
}

/** The callbacks through which the adapter notifies and queries the rest of the plugin. */
export interface Hooks {
  /** Without a policy, DSH must behave as it does without this plugin. */
  hasPolicy(): boolean
  onAgentCreated(agent: HostAgent): void
  onAgentDisposed(agent: HostAgent): void
  onToolsChanged(): void
  onApprovalPolicyChanged(): void
  /** Called when the tools of `agent` may have changed. */
  refreshAgent(agent: HostAgent): void
  /** Applies the current policy file. It may append to the session, so it must not run inside a session event. */
  syncPolicy(agent: HostAgent): void
  /** Called before DSH reads the tools of `agent` for a model request. */
  beforeStep(agent: HostAgent): void
  /** The callable tools that the next request on `route` must not list. */
  getUnlistedTools(agent: HostAgent, route: Route): ReadonlySet<string>
  /** Whether the on-demand tool `name` is loaded, and so callable. */
  isLoaded(agent: HostAgent, name: string): boolean
  /** Called when `agent` starts or ends a turn or a job, or gets a new title. */
  onStatusChanged(agent: HostAgent): void
  /** Called after a model response, before DSH looks up `calledTools`. */
  onStepEnded(agent: HostAgent, tokens: TokenCounts, calledTools: readonly string[]): void
  /** Called when the user sends a message to `agent`. */
  onUserPrompt(agent: HostAgent): void
  /** Whether to drop a step, and the messages that caused it. */
  isStopped(agent: HostAgent): boolean
  /** Resolves once a request may be sent to the model. */
  beforeRequest(agent: HostAgent, signal: AbortSignal | undefined): Promise<unknown>
  /** Returns an error message if no step may run. */
  checkBeforeStep(agent: HostAgent): string | undefined
  /** Returns a text to add to the step that is about to start, once. */
  takeStepNotice(agent: HostAgent): string | undefined
  getPromptFilter(agent: HostAgent, route: Route): PromptFilter
  /** The section goes into the system prompt. The context is appended to the history whenever it changes. */
  getPromptSection(agent: HostAgent): string
  getPromptContext(agent: HostAgent): string
  beforeCall(call: HostCall, runOtherPlugins: () => Promise<PreDecision>): Promise<PreDecision>
  /** The final check, after every approval. Returns a message to deny `call`. */
  checkBeforeExecution(call: HostCall): string | undefined
  handleApproval(approval: Approval): Promise<ApprovalOutcome>
  /** Runs the tool's body. */
  runCall<T extends { isError: boolean }>(call: HostCall, run: () => Promise<T>): Promise<T>
  /** Returns a predicate for the paths to omit from a search result. */
  getSearchFilter(call: HostCall, showsText: boolean): ((path: string) => boolean) | undefined
  /** Text to replace the result with, or to put before it. */
  afterCall(call: HostCall, result: CallResult): { replace?: string; prepend?: string }
  onCallEnded(call: HostCall, result: CallResult): void
  runSlashCommand(agent: HostAgent): string
  reportError(error: unknown): void
}
