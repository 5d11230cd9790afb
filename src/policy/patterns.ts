import { PatternIndex } from '../base/wildcard-index.ts'
import { matchesWildcard, intersectWildcards } from '../base/wildcard.ts'
import { READ_ONLY_TOOLS, SHELL_TOOLS } from '../calls/tools.ts'
import { sanitizeMcpName, getTruncatedMcpNames, STEM_LENGTH, getMcpNameStem } from './mcp-names.ts'
import { isCallRule } from './rules/call-rule.ts'

export const OWN_GROUP = 'own'
/** Every tool that is not known to be read-only. */
export const CHANGES_GROUP = 'changes'

/** The properties of a tool that rules can match. */
export interface ToolRef {
  name: string
  /** Registered on the agent itself, so DSH's `restrict()` does not apply. */
  own?: boolean
  /** It is DSH's loader for one MCP server, whose other tools do not exist before it has run. */
  loadsServer?: boolean
}

export const parseGroupName = (pattern: string): string | undefined =>
  /^group:/i.test(pattern) ? pattern.slice('group:'.length).trim().toLowerCase() : undefined

export const isExactToolName = (pattern: string): boolean =>
  !pattern.includes('*') && parseGroupName(pattern) === undefined && !isCallRule(pattern)

/** The tool names in a list, with its groups expanded. Matches are reported as indexes into the list. */
export class PatternList {
  private readonly indexByName = new Map<string, number>()
  /** Keyed by sanitized name, for the MCP tools that DSH renames. */
  private readonly indexByStem = new Map<string, number>()
  private readonly wildcards: { literals: string[]; sanitizedLiterals: string[]; index: number }[] = []
  private readonly wildcardIndex: PatternIndex
  private ownGroupIndex: number | undefined
  private changesGroupIndex: number | undefined

  constructor(
    patterns: readonly string[],
    getGroup: (name: string) => readonly string[] | undefined = () => undefined,
  ) {
    const visitedGroups = new Set<string>()
    patterns.forEach((entry, index) => {
      const pending = [entry]
      for (const pattern of pending) {
        const name = parseGroupName(pattern)
        const lowercased = pattern.toLowerCase()
        if (name === OWN_GROUP) this.ownGroupIndex ??= index
        else if (name === CHANGES_GROUP && !getGroup(name)) this.changesGroupIndex ??= index
        else if (pattern === '' || isCallRule(pattern)) continue
        else if (name !== undefined) {
          if (!visitedGroups.has(name)) for (const member of getGroup(name) ?? []) pending.push(member)
          visitedGroups.add(name)
        } else if (lowercased.includes('*'))
          this.wildcards.push({
            literals: lowercased.split('*'),
            sanitizedLiterals: sanitizeMcpName(lowercased).split('*'),
            index,
          })
        else this.addName(pattern, index)
      }
    })
    this.wildcardIndex = new PatternIndex(this.wildcards.map(wildcard => wildcard.literals))
  }

  /** The entry that names this tool exactly, itself or through a group. */
  findExactIndex(tool: ToolRef): number | undefined {
    return this.indexByName.get(tool.name.toLowerCase())
  }

  /** An entry `bash` matches every shell tool, unless `isToolSelection`. */
  findMatchingIndex(tool: ToolRef, isToolSelection = false): number | undefined {
    const name = tool.name.toLowerCase()
    return (
      this.indexByName.get(name) ??
      (!isToolSelection && SHELL_TOOLS.includes(name) ? this.indexByName.get('bash') : undefined) ??
      this.wildcards[this.wildcardIndex.findFirstMatch(name)]?.index ??
      this.findRenamedIndex(name) ??
      (tool.own ? this.ownGroupIndex : undefined) ??
      (this.changesGroupIndex === undefined || READ_ONLY_TOOLS.includes(name) ? undefined : this.changesGroupIndex)
    )
  }

  has(tool: ToolRef): boolean {
    return this.findMatchingIndex(tool) !== undefined
  }

  /** Whether some entry can match a name that starts with `prefix`. */
  canMatchPrefix(prefix: string): boolean {
    const lowercased = prefix.toLowerCase()
    return (
      this.indexByName.keys().some(name => name.startsWith(lowercased)) ||
      this.wildcards.some(({ literals }) => intersectWildcards(literals, [lowercased, '']) !== undefined)
    )
  }

  private addName(name: string, index: number): void {
    const isMcp = /^mcp__/i.test(name)
    if (isMcp) this.indexByStem.set(sanitizeMcpName(name).toLowerCase(), index)
    for (const variant of [name, ...(isMcp && name.length > STEM_LENGTH ? getTruncatedMcpNames(name) : [])])
      if (!this.indexByName.has(variant.toLowerCase())) this.indexByName.set(variant.toLowerCase(), index)
  }

  private findRenamedIndex(name: string): number | undefined {
    const stem = getMcpNameStem(name)
    if (stem === undefined) return undefined
    const isTruncated = stem.length === STEM_LENGTH
    const matchesStem = (literals: string[]) =>
      matchesWildcard(stem, literals) || (isTruncated && !!literals[0]?.startsWith(stem))
    return this.indexByStem.get(stem) ?? this.wildcards.find(wildcard => matchesStem(wildcard.sanitizedLiterals))?.index
  }
}
