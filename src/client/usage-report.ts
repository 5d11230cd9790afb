import { decodeUsageKey, type UsageMetric, type UsageCounts, type UsageKey } from '../ipc/usage.ts'
import type { HomeClient } from './home-client.ts'

/** `preset` is an id or a predicate. */
interface UsageFilter {
  preset?: string | null | ((preset: string | null) => boolean)
  role?: string
}

const TOTAL_MEASURES = ['steps', 'requests', 'input', 'cached', 'output', 'saved'] as const

/** Aggregate queries over the usage counts of one home. */
export class UsageReport {
  readonly days: number
  private readonly byMeasure: Map<UsageMetric, (Required<UsageKey> & { count: number })[]>

  constructor({ days, counts }: UsageCounts) {
    this.days = days
    const entries = Object.entries(counts).map(([key, count]) => ({ ...decodeUsageKey(key), count }))
    this.byMeasure = Map.groupBy(entries, entry => entry.measure)
  }

  /** Sums `measure` per tool or rule name. */
  sumByName(measure: UsageMetric, { preset, role }: UsageFilter = {}): Map<string, number> {
    const matchesPreset =
      typeof preset === 'function' ? preset : (id: string | null) => preset === undefined || id === preset
    const sums = new Map<string, number>()
    for (const entry of this.byMeasure.get(measure) ?? [])
      if (matchesPreset(entry.preset) && (role === undefined || entry.role === role))
        sums.set(entry.name, (sums.get(entry.name) ?? 0) + entry.count)
    return sums
  }

  getTotal(measure: UsageMetric, filter?: UsageFilter): number {
    return this.sumByName(measure, filter)
      .values()
      .reduce((sum, count) => sum + count, 0)
  }

  getTotals(filter?: UsageFilter) {
    const [steps = 0, requests = 0, input = 0, cached = 0, output = 0, saved = 0] = TOTAL_MEASURES.map(measure =>
      this.getTotal(measure, filter),
    )
    return { steps, tokens: { input, cached, output, saved }, requests }
  }

  /** The presets whose agents have taken steps. */
  get presets(): (string | null)[] {
    return [...new Set(this.byMeasure.get('steps')?.map(entry => entry.preset))]
  }
}

/** The usage window of the TUI screens and `suggest`. */
export const RECENT_DAYS = 30

export const getRecentCutoff = (): number => Date.now() - RECENT_DAYS * 24 * 3600 * 1000

export const fetchUsage = async (client: HomeClient, since: number | undefined, refresh = true): Promise<UsageReport> =>
  new UsageReport(await client.call('usage', { since, refresh }))
