import type { WorkLoss } from '../../ipc/host-protocol.ts'
import type { AuditLogger } from '../audit-logger.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import { formatLossNotice } from '../model-text.ts'
import type { getCallMetadata } from '../requests/call-metadata.ts'

const MAX_LISTED_PATHS = 20
const MAX_RECENT_LOSSES = 20

export type CallMetadata = ReturnType<typeof getCallMetadata>

/** Announces that a call deleted or overwrote the user's work: to the model, the audit log, clients and `notify`. */
export class LossReporter {
  /** Oldest first. */
  recentLosses: (WorkLoss & { event: 'loss' })[] = []
  private readonly auditLogger: AuditLogger
  private readonly onChange: () => void

  constructor(auditLogger: AuditLogger, onChange: () => void) {
    this.auditLogger = auditLogger
    this.onChange = onChange
  }

  report(agent: HostAgent, metadata: CallMetadata, checkpoint: string, lostPaths: readonly string[]): void {
    if (lostPaths.length === 0) return
    const loss = { checkpoint, paths: lostPaths.slice(0, MAX_LISTED_PATHS), pathCount: lostPaths.length }
    const { session, tool, summary, workspace = '', sessionId, rootSessionId = sessionId } = metadata
    this.auditLogger.record({ type: 'loss', ...metadata, ...loss })
    this.recentLosses.push({
      event: 'loss',
      createdAt: Date.now(),
      rootSessionId,
      session,
      workspace,
      tool,
      summary,
      ...loss,
    })
    this.recentLosses.splice(0, this.recentLosses.length - MAX_RECENT_LOSSES)
    this.onChange()
    agent.injectNotice(formatLossNotice(lostPaths))
  }

  /** Removes `restoredPaths` from the losses of `session`, and each loss that then lists no path. */
  clearRestored(session: string, restoredPaths: readonly string[]): void {
    const restored = new Set(restoredPaths)
    for (const loss of this.recentLosses.filter(({ rootSessionId }) => rootSessionId === session)) {
      const paths = loss.paths.filter(path => !restored.has(path))
      Object.assign(loss, { paths, pathCount: loss.pathCount - loss.paths.length + paths.length })
    }
    this.recentLosses = this.recentLosses.filter(({ paths }) => paths.length > 0)
    this.onChange()
  }
}
