import { t } from '../base/translate.ts'
import type { AgentRegistry, TrackedAgent } from './agents/agent-registry.ts'
import { formatLogPrefix, describeMask } from './filter/mask-report.ts'
import type { AuditLogger } from './audit-logger.ts'

/** Writes a line to `guard.log` whenever an agent's tools change, and for each step when debugging is on. */
export function logMasks(agents: AgentRegistry, auditLogger: AuditLogger): void {
  const logged = new WeakMap<TrackedAgent, string>()
  agents.on('changed', tracked => {
    const { mask } = tracked.tools
    const effect = describeMask(mask)
    if (effect === undefined && !logged.has(tracked)) return
    const line = `${formatLogPrefix(tracked.agent, mask)}: ${effect ?? t('log.unmasked')}`
    if (line !== logged.get(tracked)) auditLogger.log(line)
    logged.set(tracked, line)
  })
  agents.on('sending', ({ agent, tools: { mask } }) => {
    if (!auditLogger.forcesDebug && !mask.plan.policy.settings.debugLog) return
    const { total, on } = mask.plan.totals
    const step = t('log.step', { sent: on + mask.shown.size, total, bytes: mask.savedBytes })
    auditLogger.log(`${formatLogPrefix(agent, mask)}: ${step}`)
  })
}
