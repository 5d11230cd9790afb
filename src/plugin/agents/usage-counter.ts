import { getRuleUsageName, encodeUsageKey, type UsageMetric } from '../../ipc/usage.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import type { PolicySubject } from '../../policy/policy.ts'
import { appendUsage, compactUsage } from '../../store/usage-files.ts'

/** A killed host loses at most this interval of counts. */
const FLUSH_INTERVAL_MS = 5000

const COMPACTION_INTERVAL_MS = 6 * 3600 * 1000

/** Buffers usage counts in memory, and flushes them between steps. It never receives a call's arguments. */
export class UsageCounter {
  private readonly directory: string
  private readonly tryWrite: (write: () => void) => boolean
  private readonly counts = new Map<string, number>()
  private timer: NodeJS.Timeout | undefined
  private compactedAt = 0

  constructor(directory: string, tryWrite: UsageCounter['tryWrite']) {
    this.directory = directory
    this.tryWrite = tryWrite
  }

  add({ preset, role }: PolicySubject, measure: UsageMetric, name?: string, amount = 1): void {
    if (!amount) return
    const key = encodeUsageKey({ measure, preset, role, name })
    this.counts.set(key, (this.counts.get(key) ?? 0) + amount)
    this.timer ??= setTimeout(() => this.flush(), FLUSH_INTERVAL_MS).unref()
  }

  /** Counts one match for each distinct pattern rule in `rules`, excluding grants. */
  countRuleMatches(subject: PolicySubject, rules: readonly (Rule | undefined)[]): void {
    const ruleNames = rules.flatMap(rule =>
      rule?.pattern !== undefined && rule.kind !== 'grant' ? getRuleUsageName(rule) : [],
    )
    for (const name of new Set(ruleNames)) this.add(subject, 'matches', name)
  }

  /** If the write fails, the counts are kept for the next flush. */
  flush(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    if (this.counts.size === 0 || !this.tryWrite(() => appendUsage(this.directory, this.counts))) return
    this.counts.clear()
    if (Date.now() - this.compactedAt < COMPACTION_INTERVAL_MS) return
    this.compactedAt = Date.now()
    this.tryWrite(() => compactUsage(this.directory))
  }
}
