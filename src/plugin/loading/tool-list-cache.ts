/** OpenAI refuses a request with more tools than this. */
export const MAX_LISTED_TOOLS = 128

/** If the enabled tools leave fewer free slots than this, the provider is assumed to have no such limit. */
const MIN_CAPACITY = 16

/**
 * How a loaded tool reaches the model. `append`: the route adds it to the list and keeps its cache. `callTool`: the
 * model gets its schema as text, and uses `call_tool`. `program`: the same in code mode, where a program calls it.
 * `list`: there is no `call_tool`, or DSH requires every called tool to be listed.
 */
export type ToolDelivery = 'append' | 'callTool' | 'program' | 'list'

/** Keeps the prefix of one agent's requests stable while the provider has it cached. */
export class ToolListCache {
  delivery: ToolDelivery = 'list'
  /** The maximum number of loaded tools in a request. Beyond it, the oldest are evicted. */
  capacity = Infinity
  private prefixTools: ReadonlySet<string> = new Set()
  private cacheKey: string | undefined

  /**
   * Returns the tools in `loaded` that stay out of the next request's prefix. `cacheKey` changes when the cache is
   * invalidated anyway. `getLastSentTools` restores the prefix of a resumed session.
   */
  updatePrefix(
    delivery: ToolDelivery,
    cacheKey: string,
    loaded: readonly string[],
    toolCount: number,
    getLastSentTools: () => string[],
  ): Set<string> {
    const freeSlots = delivery === 'program' ? Infinity : Math.max(0, MAX_LISTED_TOOLS - toolCount + loaded.length)
    if (delivery === 'list') this.prefixTools = new Set(loaded)
    else if (this.cacheKey === undefined) this.prefixTools = new Set(delivery === 'callTool' ? getLastSentTools() : [])
    else if (this.cacheKey !== cacheKey) this.prefixTools = new Set(loaded.slice(0, freeSlots))
    this.cacheKey = cacheKey
    this.delivery = delivery
    this.capacity = delivery === 'append' || delivery === 'list' ? Math.max(MIN_CAPACITY, freeSlots) : Infinity
    return new Set(loaded.filter(name => !this.prefixTools.has(name)))
  }
}
