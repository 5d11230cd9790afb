import { randomBytes } from 'node:crypto'
import type { Grant, GrantScope } from '../../ipc/grant.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import { createGrantRuleSet } from '../../policy/rules/rule-proposals.ts'
import type { CallWithRestrictions } from '../../policy/rules/evaluate-operations.ts'
import type { RuleSet } from '../../policy/rules/rule-sets.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { AuditLogger } from '../audit-logger.ts'

interface GrantEntry {
  grant: Grant
  /** The grantee, or for a session grant, the main agent. */
  owner: HostAgent
  ruleSet: RuleSet
  timer: NodeJS.Timeout
}

export const getGrantOwner = (agent: HostAgent, scope: GrantScope): HostAgent =>
  scope === 'agent' ? agent : (agent.chain[0] ?? agent)

export const isInGrantScope = (agent: HostAgent, owner: HostAgent, scope: string): boolean =>
  scope === 'agent' ? agent === owner : agent.chain[0] === owner

/** The active grants of one host. They are kept in memory, so they end when the plugin unloads. */
export class Grants {
  private readonly entries = new Map<string, GrantEntry>()
  private readonly auditLogger: AuditLogger
  private readonly onChange: () => void

  constructor(auditLogger: AuditLogger, onChange: () => void) {
    this.auditLogger = auditLogger
    this.onChange = onChange
  }

  get all(): Grant[] {
    return [...this.entries.values()].map(({ grant }) => grant)
  }

  listForAgent(agent: HostAgent): Grant[] {
    return this.getActiveEntries(agent).map(({ grant }) => grant)
  }

  getRuleSets(agent: HostAgent): RuleSet[] {
    return this.getActiveEntries(agent).map(({ ruleSet }) => ruleSet)
  }

  /** Adds no grant if its audit record cannot be written. */
  add(
    agent: HostAgent,
    call: CallWithRestrictions,
    terms: { rule: string; scope: GrantScope; seconds: number; unsandboxed: boolean },
    by: string,
  ): void {
    const { rule, scope, seconds, unsandboxed } = terms
    const owner = getGrantOwner(agent, scope)
    const id = randomBytes(4).toString('hex')
    const ruleSet = createGrantRuleSet(call, rule, unsandboxed, id)
    const grant = {
      id,
      rule,
      scope,
      unsandboxed,
      folders: ruleSet.constraints?.directories,
      sessionId: owner.id,
      session: owner.title,
      expiresAt: Date.now() + seconds * 1000,
      hits: 0,
    }
    if (!this.auditLogger.record({ type: 'grant', change: 'made', by, summary: rule, grant })) return
    const timer = setTimeout(() => this.endGrant(id, 'expired', 'guard'), seconds * 1000).unref()
    this.entries.set(id, { grant, owner, ruleSet, timer })
    this.onChange()
  }

  recordHits(rules: readonly Rule[]): void {
    for (const { grant = '' } of rules) {
      const entry = this.entries.get(grant)
      if (entry) entry.grant.hits++
      if (entry) this.onChange()
    }
  }

  /** Returns whether there was such a grant. */
  endGrant(id: string, change: 'expired' | 'revoked' | 'ended', by: string): boolean {
    const entry = this.entries.get(id)
    if (!entry) return false
    this.entries.delete(id)
    clearTimeout(entry.timer)
    this.auditLogger.record({ type: 'grant', change, by, summary: entry.grant.rule, grant: entry.grant })
    this.onChange()
    return true
  }

  /** Ends the grants that `agent` owns, or without `agent`, all grants. */
  release(agent?: HostAgent): void {
    for (const [id, { owner }] of this.entries) if (!agent || owner === agent) this.endGrant(id, 'ended', 'guard')
  }

  /** A timer can fire late, so `expiresAt` is checked here too. */
  private getActiveEntries(agent: HostAgent): GrantEntry[] {
    const now = Date.now()
    return [...this.entries.values()].filter(
      ({ grant, owner }) => grant.expiresAt > now && isInGrantScope(agent, owner, grant.scope),
    )
  }
}
