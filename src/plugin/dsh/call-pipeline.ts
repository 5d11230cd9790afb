import { getCurrentLanguage } from '../../base/translate.ts'
import { CALL_TOOL, getToolEntry } from '../../calls/tools.ts'
import type { ToolInvoker } from './generation.ts'
import type { CallResult, Hooks } from './hooks.ts'
import type { HostAgent } from './host-agent.ts'
import { HostCall } from './host-call.ts'
import { omitHiddenFiles } from './search-results.ts'
import {
  joinTextBlocks,
  type Agent,
  type DshContext,
  type Events,
  type Execution,
  type ExecutionResult,
} from './services.ts'

/** DSH has a code for an unknown tool. The other failures are recognisable only by their text. */
function classifyFailure(code: string | undefined, text: string): CallResult['failure'] {
  if (code === 'UNKNOWN_TOOL') return 'unknown-tool'
  if (text.startsWith('Error: the user rejected')) return 'rejected'
  if (/^Error: Auto review of tool .* (?:schema|PTC call) is missing/.test(text)) return 'unlisted'
  return /invalid|required|-32602/i.test(text) ? 'invalid-arguments' : undefined
}

/** The fields of a shell tool's result value that the plugin reads. */
type ShellValue = { kind?: unknown; exitCode?: number | null; sandbox?: { enforcement?: string } }

function toCallResult({ isError, content, value, error }: ExecutionResult): CallResult {
  const { kind, exitCode = 0, sandbox } = (value ?? {}) as ShellValue
  const enforcement =
    sandbox?.enforcement === 'full' || sandbox?.enforcement === 'partial' ? sandbox.enforcement : undefined
  // DSH's file tools wrap their output in tags.
  const text = joinTextBlocks(content).replace(/^<path>.*<\/path>\n<type>\w+<\/type>\n<content>\n|\n<\/content>$/g, '')
  const failure = isError ? classifyFailure(error?.info?.code, text) : undefined
  const startedJob = kind === 'background' || kind === 'promoted'
  return { ok: !isError && exitCode === 0, text, failure, startedJob, enforcement }
}

/** Connects `hooks` to DSH's tool pipeline. A hook that throws before execution fails that call. */
export function connectCalls(
  context: DshContext,
  invoker: ToolInvoker,
  hooks: Hooks,
  getAgent: (native: Agent) => HostAgent,
): void {
  const calls = new WeakMap<Execution, HostCall>()
  const callsByToken = new Map<symbol | undefined, HostCall>()
  const inFlight = new WeakMap<Agent, Set<HostCall>>()

  const getCall = (execution: Execution): HostCall => {
    let call = calls.get(execution)
    if (call) return call
    const { agent, token } = execution
    const target = invoker.getTarget(execution)
    call = new HostCall(context, execution, target, agent && getAgent(agent), callsByToken.get(target.parentToken))
    calls.set(execution, call)
    callsByToken.set(token, call)
    if (agent) inFlight.set(agent, (inFlight.get(agent) ?? new Set<HostCall>()).add(call))
    return call
  }

  const handleApprovalRequest: Events['approval/request'] = async (request, next) => {
    const { agent, callId, toolName, reason, displayReason, signal } = request
    const callsWithId = [...(inFlight.get(agent) ?? [])].filter(
      call => call.id === callId && (call.tool !== CALL_TOOL || toolName === CALL_TOOL),
    )
    const outcome = await hooks.handleApproval({
      agent: getAgent(agent),
      // The request carries no arguments, and a model can give two calls one id.
      calls: callsWithId.some(call => [call.tool, call.offeredName].includes(toolName)) ? callsWithId : [],
      reason,
      displayReason: displayReason?.[getCurrentLanguage()] ?? displayReason?.en,
      signal,
      askHostUi: async cancelSignal => {
        if (cancelSignal)
          Reflect.set(request, 'signal', AbortSignal.any(signal ? [signal, cancelSignal] : [cancelSignal]))
        return next()
      },
    })
    // A program's timeout starts only after the approval.
    for (const call of callsWithId) call.startedAt = Date.now()
    return outcome
  }

  // A UI consumes every request that reaches it, and a plugin that loads later may prepend its own listener.
  const prependListener = () => context.on('approval/request', handleApprovalRequest, { prepend: true })
  let stopListening = prependListener()

  context.on(
    'tools/pre-execute',
    (execution, next) => {
      stopListening()
      stopListening = prependListener()
      return hooks.beforeCall(getCall(execution), next)
    },
    { prepend: true },
  )

  context.tools.guard(execution => {
    const call = getCall(execution)
    call.startedAt = Date.now()
    return hooks.checkBeforeExecution(call)
  })

  // Filters here and not in `tools/post-execute`, because DSH saves a long result to a file that the model can read.
  context.on('tools/execute', async (execution, next) => {
    const call = getCall(execution)
    const result = await hooks.runCall(call, next)
    const entry = getToolEntry(call.tool)
    if (result.isError || entry.input !== 'file' || !entry.searchesFiles) return result
    const isHidden = hooks.getSearchFilter(call, entry.access === 'read')
    const { value, hiddenCount = 0 } = isHidden ? omitHiddenFiles(result.value, isHidden) : {}
    call.hiddenFileCount = hiddenCount
    return hiddenCount > 0 ? { ...result, value } : result
  })

  context.on(
    'tools/post-execute',
    async (execution, result, next) => {
      const decision = await next()
      const { replace, prepend } = hooks.afterCall(getCall(execution), toCallResult(result))
      if (replace !== undefined) {
        return {
          kind: 'block',
          feedback: [{ type: 'text', text: replace }],
          additionalContexts: decision.additionalContexts,
        }
      }
      if (prepend === undefined || decision.kind !== 'accept' || 'value' in decision) return decision
      return { ...decision, content: [{ type: 'text', text: `${prepend}\n` }, ...(decision.content ?? result.content)] }
    },
    { prepend: true },
  )

  context.on('tools/result', (execution, result) => {
    const call = calls.get(execution)
    if (!call) return
    callsByToken.delete(execution.token)
    if (execution.agent) inFlight.get(execution.agent)?.delete(call)
    hooks.onCallEnded(call, toCallResult(result))
  })
}
