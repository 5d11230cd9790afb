import { t } from '../../base/translate.ts'
import type { TokenCounts } from '../../ipc/agent.ts'
import type { Feature } from '../../ipc/host-protocol.ts'
import { getPresetAlias } from '../../policy/policy.ts'
import { connectCalls } from './call-pipeline.ts'
import type { Generation } from './generation.ts'
import type { Hooks } from './hooks.ts'
import { createNoticeMessage, HostAgent } from './host-agent.ts'
import { getDshProfile, listOldPlugins, listUnconfinedTools, readDshVersion } from './host-info.ts'
import { PaletteReader } from './palette-reader.ts'
import { ParentHost } from './parent-host.ts'
import { Presets } from './presets.ts'
import { ProcessSpawner } from './process-spawner.ts'
import { filterPrompt, type Route } from './prompt.ts'
import { selectGeneration } from './select-generation.ts'
import type { Agent, DshContext, DshMessage, DshUsage, PromptPart } from './services.ts'
import { ToolScope } from './tool-scope.ts'

/** Sorts after DSH's tool advice and its subagent instructions. */
const PROMPT_ORDER = 125

/** The source kinds of user-written messages. Goals, schedules, jobs, hooks and other agents have their own. */
const USER_SOURCES = ['user', 'user-question-reply']

function toTokenCounts(usage: DshUsage = {}): TokenCounts {
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage
  return { input: inputTokens + cacheReadTokens + cacheWriteTokens, cached: cacheReadTokens, output: outputTokens }
}

const listCalledTools = (message: DshMessage | undefined): string[] =>
  message?.content.flatMap(block => (block.type === 'tool-call' ? block.name : [])) ?? []

/** The plugin's interface to DSH. Only this directory uses DSH's services. */
export class Adapter {
  readonly palettes: PaletteReader
  readonly presets: Presets
  readonly dshProfile: string
  readonly dshVersion: string | null
  readonly parentHost: ParentHost
  readonly processes: ProcessSpawner
  private readonly context: DshContext
  private readonly generation: Generation
  private readonly agents = new WeakMap<Agent, HostAgent>()
  private readonly disposed = new WeakSet<Agent>()
  /** Caches `Route.appendsTools`, keyed by provider and model. */
  private readonly appendsToolsByRoute = new Map<string, boolean>()
  private hasSentHiddenSchema = false

  /** Throws if DSH lacks a method that the plugin requires. */
  constructor(context: DshContext) {
    this.context = context
    this.generation = selectGeneration(context)
    this.palettes = new PaletteReader(this.generation.catalog)
    this.presets = new Presets(context, this.palettes)
    this.processes = new ProcessSpawner(context)
    this.parentHost = new ParentHost(context)
    this.dshProfile = getDshProfile(context)
    this.dshVersion = readDshVersion(context)
  }

  get missingFeatures(): Feature[] {
    return [
      ...(this.hasSentHiddenSchema ? ['ownSchemas' as const] : []),
      ...(this.context.get('approval') ? [] : ['approval' as const]),
    ]
  }

  get oldPlugins(): string[] {
    return listOldPlugins(this.context)
  }

  listUnconfinedTools(preset: string | null): string[] {
    return listUnconfinedTools(this.context, preset)
  }

  connect(hooks: Hooks): void {
    const { context } = this
    const { invoker, listing } = this.generation
    const earlyCapture = listing.kind === 'captured' ? listing : undefined
    // An exception in a listener would break the emitter: another plugin's registration, or an agent's start.
    const catchError = (action: () => void): undefined => {
      try {
        action()
      } catch (error) {
        hooks.reportError(error)
      }
    }
    const getAgent = (native: Agent) =>
      this.getAgent(native, hooks, created => catchError(() => hooks.onAgentCreated(created)))
    const withAgent = (native: Agent | undefined, action: (agent: HostAgent) => void) =>
      native && !this.disposed.has(native) ? catchError(() => action(getAgent(native))) : undefined

    connectCalls(context, invoker, hooks, getAgent)

    const addAgent = async (agent: Agent) => {
      withAgent(agent, () => {})
      const selection = earlyCapture?.getModelSelection(agent)
      if (selection) await this.resolveRoute(selection.provider, selection.model)
    }
    context.on('agent/created', ({ agent }) => addAgent(agent).catch(hooks.reportError))
    context.on('agent/disposed', ({ agent }) => {
      withAgent(agent, hostAgent => hooks.onAgentDisposed(hostAgent))
      this.disposed.add(agent)
    })
    context.on('agent/status', ({ agent }) => withAgent(agent, hostAgent => hooks.onStatusChanged(hostAgent)))
    context.on('tools/change', () => catchError(() => this.palettes.handleChange() && hooks.onToolsChanged()))
    context.on('session/event', ({ header }, { type, data }) => {
      const withOwner = (action: (agent: HostAgent) => void) => withAgent(context.agents.get(header.id), action)
      if (type === 'assistant/message')
        withOwner(agent => hooks.onStepEnded(agent, toTokenCounts(data.usage), listCalledTools(data.message)))
      if (type === 'session/title') withOwner(agent => ((agent.log.title = data.title), hooks.onStatusChanged(agent)))
      // Nothing may be appended to a session from within its own event.
      if (type === 'approval/policy' && header.origin !== 'subagent')
        queueMicrotask(() => catchError(hooks.onApprovalPolicyChanged))
    })
    context.on('agent-preset/selected', id => withAgent(context.agents.get(id), agent => hooks.refreshAgent(agent)))

    // DSH has no event for the moment at which a step reads its tools. A prompt variable is evaluated just before an
    // assembly lists them. An early capture directly follows a claimed message or the end of the previous step.
    const prepareStep = (native: Agent | undefined) =>
      withAgent(native, agent => {
        hooks.beforeStep(agent)
        const selection = native && earlyCapture?.getModelSelection(native)
        if (!selection) return
        agent.tools.beginCapture(hooks.getUnlistedTools(agent, this.getRoute(selection.provider, selection.model)))
      })
    context.systemPrompt.variable('dsh_guard', ({ agent }) => {
      withAgent(agent, hostAgent => (hostAgent.tools.endCapture(), hooks.syncPolicy(hostAgent)))
      if (!earlyCapture) prepareStep(agent)
    })
    if (earlyCapture) {
      context.on('agent/inbox/claimed', ({ agent }) => (withAgent(agent, hooks.syncPolicy), prepareStep(agent)))
      context.on('tools/result', ({ agent }) => withAgent(agent, hooks.syncPolicy))
      context.on(
        'session/event',
        ({ header }, { type }) => type === 'step/end' && prepareStep(context.agents.get(header.id)),
      )
    }

    context.on('agent/inbox/inserted', ({ agent, message: { source } }) =>
      withAgent(agent, hostAgent => {
        // A subagent's first prompt comes from its parent, although its `source.kind` is `user`.
        if (USER_SOURCES.includes(source?.kind ?? 'user') && (!hostAgent.parent || source?.rpcId))
          hooks.onUserPrompt(hostAgent)
      }),
    )
    context.on(
      'agent/pre-step',
      async ({ agent, signal }, next) => {
        if (hooks.isStopped(getAgent(agent))) return { kind: 'reject' }
        // Another listener may trigger compaction, which is also a model request.
        await hooks.beforeRequest(getAgent(agent), signal)
        const denialMessage = hooks.checkBeforeStep(getAgent(agent))
        if (denialMessage !== undefined) throw new Error(denialMessage)
        // Which binding the code-mode preset has depends on the presets that exist.
        if (!this.presets.ids && getPresetAlias(getAgent(agent).preset ?? '')) await this.presets.list()
        const decision = await next()
        // This step has already claimed its messages, so an injected one would reach only the next.
        const notice = decision.kind === 'enter' && hooks.takeStepNotice(getAgent(agent))
        return notice ? { ...decision, messages: [...decision.messages, createNoticeMessage(notice)] } : decision
      },
      { prepend: true },
    )

    // Unlike `agent/pre-step`, this event also fires before a retry.
    context.on(
      'agent/request',
      async ({ agent, signal }, next) => (await hooks.beforeRequest(getAgent(agent), signal), next()),
    )

    context.inject(['jobs'], ({ jobs }) => {
      jobs.events.subscribe({ owners: 'all' }, ({ job }) =>
        withAgent(context.agents.get(job?.owner ?? ''), hooks.onStatusChanged),
      )
    })

    const createPromptPart = (name: string, text: (agent: HostAgent) => string): PromptPart => ({
      name,
      order: PROMPT_ORDER,
      // DSH reads `{{` in a prompt as a variable, and fails the turn on one that it does not know.
      text: ({ agent }) => (agent ? text(getAgent(agent)).replaceAll('{{', '{ {') : ''),
    })
    context.systemPrompt.section(createPromptPart('guard:delegate', agent => hooks.getPromptSection(agent)))
    context.systemPrompt.context(createPromptPart('guard:loadable', agent => hooks.getPromptContext(agent)))
    context.on(
      'system-prompt/assemble',
      async (_, assembleContext, next) => {
        const { agent } = assembleContext
        const assembly = await next()
        if (!agent) return assembly
        const { provider = '', model = '' } = assembly.variables
        const promptFilter = hooks.getPromptFilter(getAgent(agent), await this.resolveRoute(provider, model))
        const filteredAssembly = filterPrompt(assembly, promptFilter)
        if (listing.kind === 'assembled') return listing.omitTools(filteredAssembly, promptFilter.isUnlisted)
        listing.admitUnlisted(assembleContext, name => hooks.isLoaded(getAgent(agent), name))
        this.hasSentHiddenSchema ||= promptFilter.hiddenOwn.length > 0 && !getAgent(agent).tools.isCodeMode
        return filteredAssembly
      },
      { prepend: true },
    )

    context.inject(['commands'], ({ commands }) => {
      commands.register({
        name: 'guard',
        description: t('slash.description'),
        handler: ({ agent }) => ({ kind: 'success', text: hooks.runSlashCommand(getAgent(agent)) }),
      })
    })

    for (const agent of context.agents.list()) addAgent(agent).catch(hooks.reportError)
  }

  /** A route that `resolveRoute` has not seen is assumed not to append tools. */
  private getRoute(provider: string, model: string): Route {
    return { provider, model, appendsTools: this.appendsToolsByRoute.get(`${provider} ${model}`) ?? false }
  }

  private async resolveRoute(provider: string, model: string): Promise<Route> {
    const key = `${provider} ${model}`
    if (!this.appendsToolsByRoute.has(key)) {
      // A route that cannot be resolved fails the step later, with DSH's own error.
      const info = await this.context
        .get('llm')
        ?.resolveModelInfo(provider, model)
        .catch(() => undefined)
      if (info) this.appendsToolsByRoute.set(key, info.toolUpdate !== undefined)
    }
    return this.getRoute(provider, model)
  }

  private getAgent(native: Agent, hooks: Hooks, onCreated: (agent: HostAgent) => void): HostAgent {
    const hostAgent = this.agents.get(native)
    if (hostAgent) return hostAgent
    const { origin, parentSession = '' } = native.session.header
    const parent = origin === 'subagent' ? this.context.agents.get(parentSession) : undefined
    const isDelegate = hooks.hasPolicy() && this.parentHost.exists
    const agent = new HostAgent(
      this.context,
      native,
      new ToolScope(native, this.palettes, this.generation),
      parent && this.getAgent(parent, hooks, onCreated),
      isDelegate,
    )
    this.agents.set(native, agent)
    onCreated(agent)
    return agent
  }
}
