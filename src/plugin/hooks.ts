import { SHELL_TOOLS, RUN_CODE } from '../calls/tools.ts'
import type { AgentControl } from './agents/agent-control.ts'
import type { AgentRegistry } from './agents/agent-registry.ts'
import type { Alarms } from './agents/alarms.ts'
import type { UsageRecorder } from './agents/usage-recorder.ts'
import type { CallContextBuilder } from './evaluation/call-context-builder.ts'
import { createSearchFilter, type CallEvaluator } from './evaluation/call-evaluator.ts'
import { ToolCallRecord } from './evaluation/tool-call-record.ts'
import type { Checkpointer } from './checkpoints/checkpointer.ts'
import type { Confiner } from './confinement/confiner.ts'
import type { CallResult, Hooks } from './dsh/hooks.ts'
import type { HostAgent } from './dsh/host-agent.ts'
import type { HostCall } from './dsh/host-call.ts'
import { describeForCommand } from './filter/mask-report.ts'
import { createPromptFilter } from './filter/prompt-filter.ts'
import type { AuditLogger } from './audit-logger.ts'
import type { LivePolicy } from './live-policy.ts'
import { validateUnlistedCall, addErrorAdvice } from './call-advice.ts'
import {
  formatDelegationHint,
  formatUnknownTool,
  formatOmittedResults,
  SUBAGENT_APPROVAL_PROMPT,
} from './model-text.ts'
import type { PaletteWriter } from './palette-writer.ts'
import type { Gate } from './requests/gate.ts'
import type { RequestQueue } from './requests/request-queue.ts'
import { canSubagentAsk, syncApprovalPolicy } from './requests/subagent-approvals.ts'

interface HookDependencies {
  policy: LivePolicy
  auditLogger: AuditLogger
  agents: AgentRegistry
  contexts: CallContextBuilder
  evaluator: CallEvaluator
  gate: Gate
  queue: RequestQueue
  palette: PaletteWriter
  control: AgentControl
  alarms: Alarms
  usageRecorder: UsageRecorder
  confiner: Confiner
  checkpointer: Checkpointer
}

/** Routes each event of an agent, a step and a call to the components that handle it. */
export function createHooks({
  policy,
  auditLogger,
  agents,
  contexts,
  evaluator,
  gate,
  queue,
  palette,
  control,
  alarms,
  usageRecorder,
  confiner,
  checkpointer,
}: HookDependencies): Hooks {
  const getAgentTools = (agent: HostAgent) => agents.getOrCreate(agent).tools
  const refreshAgent = (agent: HostAgent) => {
    syncApprovalPolicy(policy.current, agent)
    getAgentTools(agent).refresh()
  }
  const syncPolicy = (agent: HostAgent) => {
    policy.reloadIfChanged()
    syncApprovalPolicy(policy.current, agent)
  }
  const beforeStep = (agent: HostAgent) => {
    getAgentTools(agent).beforeStep()
    confiner.accessRequests.updateTool(agent)
  }
  const getResultPrefix = (call: HostCall, { ok, text, startedJob }: CallResult): string | undefined => {
    const loader = call.agent && getAgentTools(call.agent).loader
    const notice = confiner.explainRestrictions(call, text)
    // The model reads only what a program prints, which need not include a nested call's text.
    const searchNotice = call.hiddenFileCount > 0 ? formatOmittedResults(call.hiddenFileCount) : undefined
    const nestedNotice = notice ?? searchNotice
    if (call.program) return void (nestedNotice && ToolCallRecord.get(call.program).notices.push(nestedNotice))
    if (loader && call.tool === RUN_CODE)
      return loader.buildResultPrefix(text, [
        ...new Set([...ToolCallRecord.get(call).notices, ...(notice ? [notice] : [])]),
      ])
    if (searchNotice) return searchNotice
    const isJob = (ok && call.fields.run_in_background === true) || (SHELL_TOOLS.includes(call.tool) && startedJob)
    return [isJob && loader?.loadJobTools(), notice].filter(Boolean).join('\n') || undefined
  }
  return {
    hasPolicy: () => (policy.reloadIfChanged(), policy.state !== 'none'),
    onAgentCreated: agent => {
      agents.add(agent)
      syncPolicy(agent)
      beforeStep(agent)
    },
    onAgentDisposed: agent => agents.remove(agent),
    onToolsChanged: () => palette.scheduleSave(),
    onApprovalPolicyChanged: () => queue.reevaluatePending(),
    refreshAgent,

    syncPolicy,
    beforeStep: agent => (beforeStep(agent), checkpointer.beforeStep(agent)),
    getUnlistedTools: (agent, route) => getAgentTools(agent).prepareRequest(route).unlisted,
    isLoaded: (agent, name) => getAgentTools(agent).mask.loaded.has(name),
    onStatusChanged: agent => agents.emit('acted', agents.getOrCreate(agent)),
    onStepEnded: (agent, tokens, called) => {
      usageRecorder.recordStep(agent, tokens)
      getAgentTools(agent).loadOnCall(called)
    },
    onUserPrompt: agent => control.clearStop(agent),
    isStopped: agent => control.isStopped(agent),
    beforeRequest: (agent, signal) => control.waitWhilePaused(agent, signal),
    checkBeforeStep: agent => contexts.getRulesError(agent),
    takeStepNotice: agent => checkpointer.takeUndoNotice(agent),
    getPromptFilter: (agent, route) => {
      const sending = getAgentTools(agent).prepareRequest(route)
      agents.emit('sending', agents.getOrCreate(agent))
      return {
        ...createPromptFilter(sending),
        delegation: canSubagentAsk(policy.current, agent) ? SUBAGENT_APPROVAL_PROMPT : undefined,
      }
    },
    getPromptSection: agent => {
      const { delegable } = getAgentTools(agent)
      return delegable.length > 0 ? formatDelegationHint(delegable) : ''
    },
    getPromptContext: agent => getAgentTools(agent).loader.loadableToolsHint,

    beforeCall: async (call, runOtherPlugins) => {
      usageRecorder.recordCallStart(call)
      const cause = await control.waitBeforeCall(call)
      if (cause) return { kind: 'deny', reason: gate.refuseCall(call, cause) }
      policy.reloadIfChanged()
      if (call.agent) refreshAgent(call.agent)
      const argumentError = call.agent && validateUnlistedCall(getAgentTools(call.agent), call)
      if (argumentError) return { kind: 'deny', reason: argumentError }
      await evaluator.resolveFetchedHost(call)
      await confiner.prepareCall(call)
      await checkpointer.prepareCall(call)
      return gate.checkBeforeApproval(call, runOtherPlugins)
    },
    handleApproval: approval => gate.handleApprovalRequest(approval),
    checkBeforeExecution: call =>
      control.hasBypassedPause(call) ? gate.refuseCall(call, 'paused') : gate.checkBeforeExecution(call),
    runCall: (call, run) => (
      alarms.handleCallStart(call),
      checkpointer.runCall(call, () => confiner.runCall(call, run))
    ),
    getSearchFilter: (call, showsText) => createSearchFilter(evaluator.evaluate(call), showsText),
    afterCall: (call, result) => {
      const feedback = gate.getFeedback(call, result)
      // A refusal of ours gets advice only where it says that the tool does not exist.
      const failure = feedback?.endsWith(formatUnknownTool(call.tool)) ? ('unknown-tool' as const) : undefined
      const reported = feedback ? { ...result, text: feedback, failure } : result
      const advised = call.agent && !result.ok ? addErrorAdvice(getAgentTools(call.agent), call, reported) : undefined
      return { replace: advised ?? feedback, prepend: getResultPrefix(call, result) }
    },
    onCallEnded: (call, result) => {
      gate.recordResult(call, result)
      alarms.handleCallEnd(call, usageRecorder.recordCallEnd(call, result.ok))
    },

    runSlashCommand: agent => {
      policy.reloadIfChanged()
      return contexts.policyError ?? describeForCommand(getAgentTools(agent).refresh(), queue.requests.length)
    },
    reportError: error => auditLogger.reportError(error),
  }
}
