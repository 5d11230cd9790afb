import { NAME } from '../base/package.ts'
import type { Paths } from '../base/paths.ts'
import { describeProblem } from '../base/problem.ts'
import { setLanguage } from '../base/translate.ts'
import type { HostEvent } from '../ipc/host-protocol.ts'
import { HostServer } from '../ipc/host-server.ts'
import { findChangedPaths } from '../policy/edit/merge.ts'
import { recordMissedRequest } from '../store/missed-requests.ts'
import { StopFiles } from '../store/stop-files.ts'
import { AgentControl } from './agents/agent-control.ts'
import { AgentFeed } from './agents/agent-feed.ts'
import { AgentRegistry } from './agents/agent-registry.ts'
import { Alarms } from './agents/alarms.ts'
import { UsageRecorder } from './agents/usage-recorder.ts'
import { UsageCounter } from './agents/usage-counter.ts'
import { Checkpointer } from './checkpoints/checkpointer.ts'
import { LossReporter } from './checkpoints/loss-reporter.ts'
import { TrackerPool } from './checkpoints/tracker-pool.ts'
import { createClientService } from './client-service.ts'
import { Confiner } from './confinement/confiner.ts'
import { Adapter } from './dsh/adapter.ts'
import type { DshContext } from './dsh/hooks.ts'
import { createHooks } from './hooks.ts'
import { StatusReporter } from './host-status.ts'
import { AuditLogger } from './audit-logger.ts'
import { LivePolicy } from './live-policy.ts'
import { logMasks } from './mask-log.ts'
import { PaletteWriter } from './palette-writer.ts'
import { ConnectionGate } from './requests/connection-gate.ts'
import { Gate } from './requests/gate.ts'
import { GrantService } from './requests/grant-service.ts'
import { Grants } from './requests/grants.ts'
import { Notifier } from './requests/notifier.ts'
import { RequestQueue } from './requests/request-queue.ts'
import { SessionProjects } from './session-projects.ts'
import { ProgramRuntimes } from './confinement/program-runtimes.ts'
import { CallContextBuilder } from './evaluation/call-context-builder.ts'
import { CallEvaluator } from './evaluation/call-evaluator.ts'
import { CallExplainer } from './evaluation/call-explainer.ts'
import { ApprovalRequester } from './requests/approval-requester.ts'
import { DecisionRecorder } from './requests/decision-recorder.ts'

/** Creates the plugin's components, and connects them to DSH and to each other. */
export function startGuard(context: DshContext, paths: Paths): void {
  const adapter = new Adapter(context)
  const policy = new LivePolicy(paths)
  const getPolicy = () => policy.current
  const getTimeoutSeconds = () => policy.current.settings.unattendedTimeout
  const reportError = (error: unknown) => auditLogger.reportError(error)
  const server = new HostServer(paths.run, reportError)
  const broadcast = (event: HostEvent) => server.broadcast(event)
  const auditLogger: AuditLogger = new AuditLogger(paths, server.id, () => status.scheduleBroadcast())
  const agents = new AgentRegistry(
    { palettes: adapter.palettes, getPolicy, getPresetIds: () => adapter.presets.ids },
    reportError,
  )
  const grants: Grants = new Grants(auditLogger, () => status.scheduleBroadcast())
  const losses: LossReporter = new LossReporter(auditLogger, () => (status.scheduleBroadcast(), notifier.notifyIfDue()))
  const status: StatusReporter = new StatusReporter({
    paths,
    adapter,
    policy,
    auditLogger,
    agents,
    grants,
    server,
    losses,
    getConfinementStatus: workspaces => confiner.planner.getStatus(policy.current, workspaces),
  })
  const usage = new UsageCounter(paths.usage, write => auditLogger.tryWrite(write))
  const palette = new PaletteWriter(paths.palettes, adapter, reportError)
  const runtimes = new ProgramRuntimes()
  const contexts = new CallContextBuilder({
    policy,
    agents,
    projects: new SessionProjects(paths, reportError),
    grants,
    runtimes,
  })
  const evaluator = new CallEvaluator(contexts)
  const explainer = new CallExplainer(contexts, policy, agents)
  const recorder = new DecisionRecorder(auditLogger, grants)
  const queue: RequestQueue = new RequestQueue({
    record: entry => auditLogger.record(entry),
    incrementCounter: counter => auditLogger.incrementCounter(counter),
    broadcast: event => {
      broadcast(event)
      if (event.type === 'asked') notifier.notifyIfDue()
    },
    isReachable: () => server.ensureListening(),
    getTimeoutSeconds,
    onChange: agent => agents.emit('acted', agents.getOrCreate(agent)),
    onUnattendedTimeout: () => auditLogger.tryWrite(() => recordMissedRequest(paths)),
  })
  const notifier: Notifier = new Notifier({
    getCommand: () => policy.current.rules.notify,
    listPending: () => [...alarms.notices, ...losses.recentLosses, ...queue.requests],
    isAttended: () => queue.isAttended,
    reportError,
  })
  const requester = new ApprovalRequester({ queue, usage, evaluator, explainer, getPolicy })
  const gate = new Gate({
    evaluator,
    explainer,
    requester,
    recorder,
    auditLogger,
    usage,
    getPolicy,
    broadcast,
  })
  const control = new AgentControl({
    agents,
    auditLogger,
    queue,
    getTimeoutSeconds,
    stopFiles: new StopFiles(paths.stopped),
  })
  const alarms = new Alarms({
    control,
    getRepeatLimit: () => policy.current.settings.pauseAfterRepeats,
    onAlarm: agent => (agents.emit('acted', agents.getOrCreate(agent)), notifier.notifyIfDue()),
  })
  const feed = new AgentFeed({ agents, control, alarms, queue, grants })
  const usageRecorder = new UsageRecorder(agents, usage)
  const connections = new ConnectionGate({
    queue,
    auditLogger,
    recorder,
    usage,
    getRules: call => contexts.getConnectionRules(call),
    waitUntilResumed: (agent, signal) => control.waitWhilePaused(agent, signal),
  })
  const confiner: Confiner = new Confiner({
    paths,
    processes: adapter.processes,
    runtimes,
    contexts,
    admitConnection: (origin, target, name) => connections.admitConnection(origin, target, name),
    onStatusChange: () => status.scheduleBroadcast(),
  })
  const pool = new TrackerPool(paths, () => policy.current.settings, reportError)
  const checkpointer = new Checkpointer({ paths, pool, contexts, losses, reportError })
  const hooks = createHooks({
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
  })

  setLanguage(policy.current.settings.language)
  logMasks(agents, auditLogger)
  agents.on('changed', () => status.scheduleBroadcast())
  agents.on('removed', () => status.scheduleBroadcast())
  agents.on('removed', ({ agent }) => grants.release(agent))
  agents.on('removed', ({ agent }) => alarms.clearStaleAlarm(agent, true))
  agents.on('acted', ({ agent }) => alarms.clearStaleAlarm(agent))
  agents.on('loaded', () => auditLogger.incrementCounter('loads'))
  agents.on('sending', ({ tools }) => palette.observePlan(tools.mask.plan))

  // Effects are disposed in reverse order, so clients learn how each request ended before the socket closes.
  const registerEffect = (name: string, start: () => () => void) => context.effect(start, `${NAME}: ${name}`)
  registerEffect('mark for child hosts', () => adapter.parentHost.markChildren())
  registerEffect('usage counts', () => () => usage.flush())
  registerEffect('status timer', () => () => status.stop())
  registerEffect('agent feed', () => () => feed.stop())
  registerEffect('socket', () =>
    server.start(
      createClientService({
        queue,
        grantService: new GrantService(queue, grants),
        palette,
        presets: adapter.presets,
        status,
        feed,
        control,
        usage,
        losses,
      }),
    ),
  )
  registerEffect('masks', () => () => agents.map(({ agent }) => agent.tools.release()))
  registerEffect(
    "subagents' approval policies",
    () => () => agents.map(({ agent }) => agent.role === 'subagent' && agent.permissions.setApprovalPolicy('never')),
  )
  registerEffect('confinement', () => () => confiner.close(agents.map(({ agent }) => agent)))
  registerEffect('checkpoints', () => () => checkpointer.close())
  registerEffect('notify timer', () => () => notifier.stop())
  registerEffect('grants', () => () => grants.release())
  registerEffect('waiting requests', () => () => queue.close())
  registerEffect('pauses', () => () => control.close())
  registerEffect('palette timer', () => palette.start())
  registerEffect('policy watch', () =>
    policy.watch({
      onError: reportError,
      onApplied: (before, after) => {
        setLanguage(after.settings.language)
        const changedPaths = findChangedPaths(before.rules, after.rules)
        if (changedPaths.length > 0)
          auditLogger.record({ type: 'policy', change: 'applied', by: adapter.dshProfile, places: changedPaths })
        agents.map(({ agent }) => hooks.refreshAgent(agent))
        queue.reevaluatePending()
        status.scheduleBroadcast()
      },
      onRejected: problem => {
        const summary = describeProblem(problem, paths.policy)
        auditLogger.log(summary)
        auditLogger.record({ type: 'policy', change: 'rejected', by: adapter.dshProfile, summary })
        status.scheduleBroadcast()
      },
    }),
  )
  adapter.connect(hooks)
}
