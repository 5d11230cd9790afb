/** Keys with the same JSON serialization share a cache entry. */
export function memoize<K, V>(compute: (key: K) => V): (key: K) => V {
  const cache = new Map<string, V>()
  return key => {
    const cacheKey = JSON.stringify(key)
    return cache.get(cacheKey) ?? (cache.set(cacheKey, compute(key)).get(cacheKey) as V)
  }
}
