import { VERSION } from '../base/package.ts'
import type { Paths } from '../base/paths.ts'
import type { AgentStatus, HostStatus } from '../ipc/host-protocol.ts'
import type { HostServer } from '../ipc/host-server.ts'
import type { AgentRegistry } from './agents/agent-registry.ts'
import type { LossReporter } from './checkpoints/loss-reporter.ts'
import type { Adapter } from './dsh/adapter.ts'
import { createExposureCheck, filterUnconfinedTools } from './exposure.ts'
import { getMaskStatus } from './filter/mask-report.ts'
import type { AuditLogger } from './audit-logger.ts'
import type { LivePolicy } from './live-policy.ts'
import type { Grants } from './requests/grants.ts'

/** Bounds of the interval within which changes are broadcast as one status. */
const DEBOUNCE_MS = { min: 100, max: 1000 }
/** A status queries DSH for each live agent, which is slow, so the delay is this multiple of `lastDurationMs`. */
const DEBOUNCE_FACTOR = 20

interface Dependencies {
  paths: Paths
  adapter: Adapter
  policy: LivePolicy
  auditLogger: AuditLogger
  agents: AgentRegistry
  grants: Grants
  server: HostServer
  losses: LossReporter
  getConfinementStatus(workspaces: readonly string[]): HostStatus['confinement']
}

/** Builds the `HostStatus` for a new client, and broadcasts it after a change. */
export class StatusReporter {
  private readonly deps: Dependencies
  private readonly startedAt = Date.now()
  private timer: NodeJS.Timeout | undefined
  private lastDurationMs = 0

  constructor(deps: Dependencies) {
    this.deps = deps
  }

  scheduleBroadcast(): void {
    const { server } = this.deps
    if (!server.hasClients) return
    const delayMs = Math.min(DEBOUNCE_MS.max, Math.max(DEBOUNCE_MS.min, DEBOUNCE_FACTOR * this.lastDurationMs))
    this.timer ??= setTimeout(() => {
      const startTime = performance.now()
      const status = this.getStatus()
      this.lastDurationMs = performance.now() - startTime
      this.timer = undefined
      server.broadcast({ type: 'status', status })
    }, delayMs).unref()
  }

  stop(): void {
    clearTimeout(this.timer)
  }

  getStatus(): HostStatus {
    const { adapter, auditLogger, policy, server } = this.deps
    const workspaces = [
      ...new Set(this.deps.agents.map(({ agent }) => (agent.parent ? [] : agent.directories.workspace)).flat()),
    ]
    return {
      pid: process.pid,
      startedAt: this.startedAt,
      dshVersion: adapter.dshVersion,
      dshProfile: adapter.dshProfile,
      pluginVersion: VERSION,
      socket: server.address,
      logPath: auditLogger.logPath,
      policy: policy.state,
      escalation: policy.current.settings.subagentEscalation,
      missing: adapter.missingFeatures,
      oldPlugins: adapter.oldPlugins,
      canAuthorPresets: adapter.presets.canAuthor,
      counters: auditLogger.counters,
      agents: this.getAgentStatuses(),
      workspaces,
      grants: this.deps.grants.all,
      confinement: this.deps.getConfinementStatus(workspaces),
      losses: this.deps.losses.recentLosses,
      fault: auditLogger.lastError,
    }
  }

  private getAgentStatuses(): AgentStatus[] {
    const { paths, adapter, agents } = this.deps
    const getExposure = createExposureCheck(paths)
    const all = agents.map(({ agent, tools: { mask } }) => ({ agent, mask, sandbox: agent.permissions.getSandbox() }))
    const groups = Map.groupBy(all, ({ mask: { plan, kept }, sandbox }) =>
      JSON.stringify([plan.subject, kept, sandbox?.mode, sandbox?.workspaceRoot, sandbox?.additionalWritableRoots]),
    )
    return [...groups.values()].flatMap(group =>
      group.slice(0, 1).map(({ agent: { id, assignment }, mask, sandbox }) => {
        const { tools, subject } = mask.plan
        const usable = [...tools.values()].filter(tool => tool.state !== 'off').map(tool => tool.name)
        return {
          id,
          assignment,
          ...getMaskStatus(mask),
          count: group.length,
          exposure: getExposure(sandbox),
          unconfinedTools: filterUnconfinedTools(usable, adapter.listUnconfinedTools(subject.preset)),
        }
      }),
    )
  }
}
