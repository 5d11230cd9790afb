import stringWidth from 'string-width'

/** A character with its combining marks, or a flag emoji. Text is never split inside one. */
const CLUSTER = /\p{RI}{2}|[^][\p{M}\p{Emoji_Modifier}\uff9e\uff9f]*/uy

/** Megabytes of text have a few thousand different clusters, and measuring one is slow. */
const MAX_CACHE_SIZE = 20_000
const widthCache = new Map<string, number>()

function measureCluster(cluster: string): number {
  let cells = widthCache.get(cluster)
  if (cells === undefined) {
    if (widthCache.size >= MAX_CACHE_SIZE) widthCache.clear()
    widthCache.set(cluster, (cells = stringWidth(cluster)))
  }
  return cells
}

/** Returns the end offset and width of the longest slice of escaped `text` at `from` that fits in `cells`. */
export function fitTextToWidth(text: string, from: number, to: number, cells: number): { end: number; used: number } {
  let end = from
  let used = 0
  while (end < to) {
    const isAscii = text.charCodeAt(end) < 0x7f && !(text.charCodeAt(end + 1) >= 0x300)
    CLUSTER.lastIndex = end
    const cluster = isAscii ? undefined : CLUSTER.exec(text)?.[0]
    const width = cluster === undefined ? 1 : measureCluster(cluster)
    if (used + width > cells) break
    used += width
    end += cluster?.length ?? 1
  }
  return { end: Math.min(end, to), used }
}

/** The width of escaped `text` in terminal cells. */
export const getDisplayWidth = (text: string): number => fitTextToWidth(text, 0, text.length, Infinity).used
