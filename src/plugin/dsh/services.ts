// The members of DSH's services that every supported generation has. No DSH package is imported. The members that
// differ between generations are declared in generations/, beside the code that calls them.

export type Dispose = () => unknown

export type Block = { type: 'text'; text: string } | { type: 'tool-call'; id: string; name: string } | { type: 'other' }

export interface DshMessage {
  role: string
  content: Block[]
  source?: { kind?: string; plugin?: string; compactionId?: string; rpcId?: string }
  toolCallId?: string
}

type StepDecision = { kind: 'reject' } | { kind: 'enter'; messages: DshMessage[] }

/** `inputTokens` excludes cache reads and cache writes. */
export type DshUsage = Partial<Record<'inputTokens' | 'outputTokens' | 'cacheReadTokens' | 'cacheWriteTokens', number>>

export interface SessionEvent {
  type: string
  data: {
    label?: string
    title?: string
    usage?: DshUsage
    message?: DshMessage
  } & Partial<DshMessage>
}

export interface Session {
  header: { id: string; cwd?: string; origin?: string; parentSession?: string }
  /** The number of events that a fork copied from its parent. */
  inheritedEventCount: number
  snapshotEvents(): readonly SessionEvent[]
  deriveMessages(): DshMessage[]
  requestHeader(): { tools?: { name: string }[] } | undefined
  append(type: string, data: object): unknown
}

export interface ModelSelection {
  provider: string
  model: string
}

export interface Agent {
  session: Session
  ctx: { tools: Tools }
  status: string
  cancel(cause: { kind: 'user' }): void
  /** Adds a message to its next step, and does not wake it. */
  inject(message: object): void
}

export interface CallView {
  card: string
  kind?: string
  title?: string
  rawInput?: unknown
  diffs?: { path: string; oldText: string | null; newText: string }[]
}

export interface ToolSchema {
  name: string
  description: string
  parameters: unknown
}

/** The top of a tool's JSON Schema. */
export interface Parameters {
  properties?: Record<string, { description?: string }>
  required?: string[]
  additionalProperties?: unknown
}

export interface ToolDefinition extends ToolSchema {
  presentCall?(args: unknown): CallView | undefined
  isConcurrencySafe?(args: unknown): boolean
}

export interface Tools {
  register(definition: object): Dispose
  restrict(mask: { allow: string[] }): Dispose
  guard(guard: (execution: Execution) => string | undefined): Dispose
}

/** A generation's `ToolInvoker` reads the remaining members. */
export interface Execution {
  callId: string
  name: string
  arguments: unknown
  agent?: Agent
  token: symbol
  signal: AbortSignal
}

/** The execution as a tool's body receives it. */
export interface RunContext extends Execution {
  deferContext(context: unknown): void
  concludeTurn(): void
}

export interface ExecutionResult {
  isError: boolean
  content: Block[]
  value?: unknown
  error?: { info?: { code: string } }
  additionalContexts?: readonly unknown[]
  concludesTurn?: boolean
}

export type PreDecision = { kind: 'allow' } | { kind: 'deny'; reason: string } | { kind: 'ask'; reason?: string }

export type PostDecision =
  | { kind: 'accept'; content?: Block[]; value?: unknown; additionalContexts?: unknown[] }
  | { kind: 'block'; feedback: Block[]; additionalContexts?: unknown[] }

export type ApprovalOutcome = 'allowed-once' | 'rejected' | 'cancelled' | 'unavailable'

export interface ApprovalRequest {
  agent: Agent
  toolName: string
  callId?: string
  reason?: string
  displayReason?: Record<string, string | undefined>
  signal?: AbortSignal
}

export interface Assembly {
  sections: { name: string; text: string }[]
  contexts: { name: string; text: string }[]
  variables: Record<string, string | undefined>
}

export interface PromptPart {
  name: string
  order: number
  text: (context: { agent?: Agent }) => string
}

export interface Preset {
  id: string
  name?: string
  description?: string
  broken?: string
}

export interface SandboxPolicy {
  mode: string
  workspaceRoot: string
  additionalWritableRoots?: readonly string[]
}

export interface LoaderRow {
  id?: string
  name?: string
  disabled?: unknown
  inject?: unknown
  /** A group's config is its rows. */
  config?: LoaderRow[] | { id?: string; plugins?: LoaderRow[]; toolName?: string }
}

export interface SpawnSpec {
  argv: readonly string[]
  cwd: string
}

export interface Spawned {
  done: Promise<unknown>
  terminate(): unknown
}

/** The services of which a preset may have its own instance. */
export type PresetServiceName = 'planMode' | 'goals' | 'jobs' | 'terminals'

export interface Services {
  subprocess: object
  shell: {
    resolve(request: { command: string; timeoutMs?: number }): { timeoutMs?: number }
    execute(spec: unknown): Promise<{ result(): Promise<{ stdout: { text: string } }> }>
  }
  tools: Tools
  llm: { resolveModelInfo(provider: string, model: string): Promise<{ toolUpdate?: string }> }
  agents: { list(): Agent[]; get(id: string): Agent | undefined }
  systemPrompt: {
    section(part: PromptPart): Dispose
    context(part: PromptPart): Dispose
    variable(name: string, provider: (context: { agent?: Agent }) => undefined): Dispose
  }
  approval: { overrideOf(session: Session): string | undefined; config: { policy?: string } }
  permissionPresets: { current(session: Session): string | undefined }
  /** With `parent`, the token of a program, it resolves the mode of that program's nested calls. */
  sandboxPolicy: { resolve(request: { session: Session; parent?: symbol }): SandboxPolicy }
  workingDirectory: { get(session: Session): string }
  /** The runtime of `run_code`. `sandboxMode` and `timeout` are undefined for a provider that has neither. */
  ptcRuntime: {
    sandboxMode: string | undefined
    timeout: { defaultMs: number; maxMs: number } | undefined
    /** Terminates the process that retains the variables of `owner`, if there is one. */
    release(owner: Agent): Promise<void>
  }
  planMode: { get(agent: Agent): { active: boolean; pending?: boolean } }
  goals: { get(agent: Agent): { phase: string } | undefined }
  jobs: {
    list(ownerId?: string): { id: string; label: string; status: string; startedAt: number }[]
    kill(id: string, ownerId: string, reason: string): unknown
    events: { subscribe(filter: { owners: 'all' }, listener: (event: { job?: { owner?: string } }) => void): Dispose }
  }
  terminals: {
    list(owner: Agent): { sessionId: string }[]
    kill(owner: Agent, id: string, reason: string): Promise<unknown>
  }
  pluginManager: object
  /** `installAnchor` is the path of DSH's `package.json`, and `dir` the dsh profile's directory. */
  profileContext: { name: string; dir: string; home: string; installAnchor: string }
  agentPresets: {
    defaultId: string | undefined
    list(): Promise<Preset[]>
    composedPreset(agentContext: unknown): string | undefined
    serviceFor<K extends PresetServiceName>(agent: Agent, name: K): Services[K] | undefined
    acquireScope(id: string): Promise<{ key: object } & AsyncDisposable>
  }
  commands: {
    register(command: {
      name: string
      description: string
      handler(invocation: { agent: Agent }): { kind: 'success'; text: string }
    }): Dispose
  }
  loader: { entries(): Iterable<{ disabled?: boolean; options: LoaderRow }> }
}

export interface Events {
  'agent/created'(payload: { agent: Agent }): Promise<void>
  'agent/disposed'(payload: { agent: Agent }): void
  'agent/inbox/claimed'(payload: { agent: Agent }): void
  'agent/inbox/inserted'(payload: { agent: Agent; message: DshMessage }): void
  'agent/status'(payload: { agent: Agent }): void
  'agent/pre-step'(
    payload: { agent: Agent; signal?: AbortSignal },
    next: () => Promise<StepDecision>,
  ): Promise<StepDecision>
  'agent/request'(payload: { agent: Agent; signal?: AbortSignal }, next: () => Promise<unknown>): Promise<unknown>
  'agent-preset/selected'(sessionId: string): void
  'session/event'(session: Session, event: SessionEvent): void
  'tools/change'(): void
  'tools/pre-execute'(execution: Execution, next: () => Promise<PreDecision>): Promise<PreDecision>
  'tools/execute'(execution: Execution, next: () => Promise<ExecutionResult>): Promise<ExecutionResult>
  'tools/post-execute'(
    execution: Execution,
    result: ExecutionResult,
    next: () => Promise<PostDecision>,
  ): Promise<PostDecision>
  'tools/result'(execution: Execution, result: ExecutionResult): void
  'approval/request'(request: ApprovalRequest, next: () => Promise<ApprovalOutcome>): Promise<ApprovalOutcome>
  'system-prompt/assemble'(
    assembly: Assembly,
    context: { agent?: Agent },
    next: () => Promise<Assembly>,
  ): Promise<Assembly>
}

/** A Cordis context, as DSH fills it. */
export interface DshContext extends Pick<Services, 'tools' | 'agents' | 'systemPrompt'> {
  provide(name: string, service: object): Dispose
  /** Runs `start` now, and its disposer when the plugin is unloaded. Disposers run in reverse order. */
  effect(start: () => Dispose, label: string): unknown
  get<K extends keyof Services>(name: K): Services[K] | undefined
  on<K extends keyof Events>(name: K, listener: Events[K], options?: { prepend: boolean }): Dispose
  inject<K extends keyof Services>(
    names: [K],
    use: (context: Pick<Services, K> & Pick<DshContext, 'effect'>) => unknown,
  ): unknown
}

export const joinTextBlocks = (blocks: readonly Block[]): string =>
  blocks.flatMap(block => (block.type === 'text' ? block.text : [])).join('\n')
