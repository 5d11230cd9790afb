// If an MCP tool's name matches `INVALID_CHARACTER` or exceeds `MAX_LENGTH`, DSH registers it under a sanitized name
// that ends in a hash of the original server and tool names.
const INVALID_CHARACTER = /[^\w*-]/g
const MAX_LENGTH = 64
const HASH_LENGTH = 12

/** The length to which a sanitized name is truncated before the hash is appended. */
export const STEM_LENGTH = MAX_LENGTH - HASH_LENGTH - 1

export const sanitizeMcpName = (name: string): string => name.replace(INVALID_CHARACTER, '_')

/** A renamed tool's name without its hash. Undefined for any other tool. */
export const getMcpNameStem = (name: string): string | undefined => /^(mcp__.+)_[0-9a-f]{12}$/.exec(name)?.[1]

/** DSH's possible names for a truncated `name`. There may be several, since a server name can contain `__`. */
export function getTruncatedMcpNames(name: string): string[] {
  const stem = sanitizeMcpName(name).slice(0, STEM_LENGTH)
  const { hash } = process.getBuiltinModule('node:crypto')
  return [...name.matchAll(/(?<=^mcp__.{1,32})(?=__)/gi)].map(
    ({ index }) =>
      `${stem}_${hash('sha256', `${name.slice('mcp__'.length, index)}\0${name.slice(index + 2)}`).slice(0, HASH_LENGTH)}`,
  )
}
