import type { HomeUpdate } from '../../client/home-client.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'

interface Entry<T> {
  value?: T
  stale: boolean
  loading: boolean
}

/** A per-home value that is fetched on demand, and again after invalidation. */
export class HomeQueryCache<T> {
  private readonly fetch: (home: HomeState) => Promise<T>
  private readonly entries = new WeakMap<HomeState, Entry<T>>()

  /** `invalidatedBy` lists the update types that mark the value stale. */
  constructor(homes: HomeRegistry, invalidatedBy: readonly HomeUpdate['type'][], fetch: HomeQueryCache<T>['fetch']) {
    this.fetch = fetch
    homes.subscribe((home, { type }) => (type === 'link' || invalidatedBy.includes(type)) && this.invalidate(home))
  }

  /** Undefined until the first fetch completes. */
  getValue(home: HomeState): T | undefined {
    return this.entries.get(home)?.value
  }

  invalidate(home: HomeState): void {
    const entry = this.entries.get(home)
    if (entry) entry.stale = true
  }

  /** Returns undefined when there is nothing to wait for. */
  load(home: HomeState): Promise<unknown> | undefined {
    const entry = this.entries.get(home) ?? { stale: true, loading: false }
    this.entries.set(home, entry)
    if (!entry.stale || entry.loading || home.link.state !== 'up') return undefined
    Object.assign(entry, { stale: false, loading: true })
    return this.fetch(home)
      .then(value => (entry.value = value))
      .finally(() => (entry.loading = false))
  }
}
