// These also go into the policy's JSON Schema, which has no flags for a pattern.
export const DURATION = /^(\d+(?:\.\d+)?)\s*([smhdwSMHDW])$/
export const BYTE_SIZE = /^(\d+(?:\.\d+)?)\s*([kmgtKMGT])([iI])?[bB]?$/

const SECONDS_PER_UNIT: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 7 * 86_400 }

/** Parses a `duration` such as `30m` or `1.5h`. Returns NaN if it is invalid. */
export function parseDurationSeconds(duration: string): number {
  const [, count, unit = ''] = DURATION.exec(duration.trim()) ?? []
  return Number(count) * (SECONDS_PER_UNIT[unit.toLowerCase()] ?? NaN)
}

/** Parses a `size` such as `2GiB` or `500 MB` into bytes. Returns NaN if it is invalid. */
export function parseByteSize(size: string): number {
  const [, count, prefix = '', binaryMarker] = BYTE_SIZE.exec(size.trim()) ?? []
  return Number(count) * (binaryMarker ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1)
}
