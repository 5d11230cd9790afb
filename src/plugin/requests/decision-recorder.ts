import type { Cause } from '../../ipc/request.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import type { AuditLogger } from '../audit-logger.ts'
import type { getCallMetadata } from './call-metadata.ts'
import type { Grants } from './grants.ts'

type CallMetadata = ReturnType<typeof getCallMetadata>

/** Records the calls and connections that were decided without a request. */
export class DecisionRecorder {
  private readonly auditLogger: AuditLogger
  private readonly grants: Grants

  constructor(auditLogger: AuditLogger, grants: Grants) {
    this.auditLogger = auditLogger
    this.grants = grants
  }

  recordBlocked(metadata: CallMetadata, rule: Rule | undefined, cause: Cause | undefined): void {
    this.auditLogger.incrementCounter('blocked')
    this.auditLogger.record({ type: 'blocked', ...metadata, rule, cause })
  }

  /** Returns whether the record was written. */
  recordAutoApproved(metadata: CallMetadata, rules: readonly Rule[], unsandboxed?: boolean): boolean {
    const distinct = [...new Map(rules.map(rule => [JSON.stringify(rule), rule])).values()]
    this.grants.recordHits(distinct)
    return this.auditLogger.record({ type: 'spared', ...metadata, rules: distinct, unsandboxed })
  }
}
