// The rule behind a decision, as shown to users and written to the audit log.

export const RULE_KINDS = [
  'disabled',
  'dryRun',
  'plumbing',
  'deny',
  'noProfile',
  'kept',
  'removed',
  'onDemand',
  'notKept',
  'notRemoved',
  'ask',
  'profileAsk',
  'profileDeny',
  'allow',
  'profileAllow',
  'projectAllow',
  'projectAsk',
  'projectDeny',
  'guard',
  'socket',
  'unconfined',
  'unsaved',
  'host',
  'remote',
  'runsLater',
  'grant',
] as const

export interface Rule {
  kind: (typeof RULE_KINDS)[number]
  profile?: string
  pattern?: string
  line?: number
  /** The project file that defines the rule. */
  file?: string
  /** The member that matched, if `pattern` is a group. */
  member?: string
  note?: string
  /** The id of a grant. */
  grant?: string
  /** The match is possible but not certain. */
  unsure?: boolean
}
