import { findSimilarNames } from '../base/similar-names.ts'
import type { Problem } from '../base/problem.ts'
import { createAnyTextMatcher } from '../base/wildcard-index.ts'
import { REQUIRED_TOOLS } from '../calls/tools.ts'
import { OPTIONAL_TOOLS } from './builtin-profiles.ts'
import { getMcpNameStem } from './mcp-names.ts'
import { getToolPrefix, getPaletteToolNames, type PresetPalette } from './palette.ts'
import { iteratePatternLists } from './parse.ts'
import { parseGroupName, isExactToolName, PatternList } from './patterns.ts'
import { getPresetAlias, type Policy } from './policy.ts'
import { BUILTIN_GROUPS } from './rules/builtin-groups.ts'
import { getRuleWarnings } from './rules/rule-warnings.ts'
import { isCallRule, parseCallRule } from './rules/call-rule.ts'
import type { Rules } from './schema.ts'

export interface PolicyWarning extends Problem {
  /** The pattern that matches nothing, for a warning of that kind. */
  pattern?: string
  /** The entry is a restriction, so a failure to match leaves access broader than intended. */
  restricts?: boolean
}

/** A near match costs a pass over every tool. */
const MAX_SUGGESTIONS = 100

/** The tools and presets that exist. An empty list disables the corresponding warnings. */
export interface KnownNames {
  tools: readonly string[]
  presets: readonly string[]
}

export const getKnownNames = (presets: readonly PresetPalette[]): KnownNames => ({
  tools: getPaletteToolNames(presets),
  presets: presets.flatMap(preset => preset.id ?? []),
})

/** Returns a predicate for patterns that match none of `tools`. */
export function createUnmatchedPredicate(tools: readonly string[]): (pattern: string) => boolean {
  const names = new Set([...tools, ...REQUIRED_TOOLS, ...OPTIONAL_TOOLS].map(name => name.toLowerCase()))
  const renamed = [...names].filter(name => getMcpNameStem(name) !== undefined)
  let matchesAnyName: ReturnType<typeof createAnyTextMatcher> | undefined
  return entry => {
    const rule = isCallRule(entry) ? parseCallRule(entry) : undefined
    const pattern = rule && 'tool' in rule ? rule.tool : entry
    if (tools.length === 0 || parseGroupName(pattern) !== undefined || isCallRule(pattern)) return false
    // `mcp__*` also targets servers that are added later.
    if (pattern === 'mcp__*' || names.has(pattern.toLowerCase())) return false
    if (isExactToolName(pattern) && !/^mcp__/i.test(pattern)) return true
    if ((matchesAnyName ??= createAnyTextMatcher([...names]))(pattern.toLowerCase().split('*'))) return false
    const list = renamed.length > 0 ? new PatternList([pattern]) : undefined
    return !renamed.some(name => list?.has({ name }))
  }
}

/** Bindings of presets that no host has. */
function getPresetWarnings({ rules, getLine }: Policy, knownNames: KnownNames): PolicyWarning[] {
  const presets = new Set(knownNames.presets.flatMap(id => [id.toLowerCase(), getPresetAlias(id)]))
  return Object.keys(rules.presets ?? {})
    .filter(name => presets.size > 0 && !presets.has(name.toLowerCase()))
    .map(name => ({
      key: 'warning.unknownPreset',
      params: { name },
      line: getLine(['presets', name]),
      suggestion: findSimilarNames(name, knownNames.presets)[0],
    }))
}

/** The nearest match for `pattern`. Renamed MCP tools are compared without the hash, and wildcards by prefix. */
function suggestToolName(pattern: string, tools: readonly string[]): string | undefined {
  const [literalPrefix = ''] = pattern.split('*')
  if (isExactToolName(pattern)) {
    const byStem = new Map(tools.map(name => [getMcpNameStem(name) ?? name, name]))
    return byStem.get(findSimilarNames(pattern, byStem.keys())[0] ?? '')
  }
  const [prefix] =
    pattern === `${literalPrefix}*`
      ? findSimilarNames(literalPrefix, new Set(tools.map(getToolPrefix).filter(Boolean)))
      : []
  return prefix && `${prefix}*`
}

/** Warnings for entries that are valid but probably unintended. */
export function getPolicyWarnings(policy: Policy, knownNames: KnownNames): PolicyWarning[] {
  const { rules, getLine } = policy
  const warnings: PolicyWarning[] = []

  for (const [name, profile] of Object.entries(rules.profiles ?? {})) {
    const { mode, tools = [], onDemand = [], ask = [], allow = [], deny = [] } = profile
    const line = getLine(['profiles', name])
    if (tools.length + onDemand.length > 0) continue
    if (mode === 'allow') warnings.push({ key: 'warning.keepsNothing', params: { name }, line })
    else if (ask.length + allow.length + deny.length === 0)
      warnings.push({ key: 'warning.doesNothing', params: { name }, line })
  }

  warnings.push(...getPresetWarnings(policy, knownNames), ...getRuleWarnings(policy))

  const isUnmatched = createUnmatchedPredicate(knownNames.tools)
  for (const [path, patterns] of iteratePatternLists(rules)) {
    for (const [index, pattern] of patterns.entries()) {
      if (!isUnmatched(pattern)) continue
      // A group name without the `group:` prefix is the most likely mistake.
      const groupSuggestion =
        (policy.getGroup(pattern) ?? BUILTIN_GROUPS.get(pattern.toLowerCase())) && `group:${pattern}`
      const suggestion =
        groupSuggestion ??
        (warnings.length < MAX_SUGGESTIONS
          ? suggestToolName(pattern.replace(/\s*\(.*/s, ''), knownNames.tools)
          : undefined)
      const restricts =
        !['onDemand', 'allow', 'except'].includes(String(path.at(-1))) &&
        (path.at(-1) !== 'tools' || rules.profiles?.[path[1] ?? '']?.mode !== 'allow')
      const params = { name: pattern, where: path.join('.') }
      const line = getLine([...path, index])
      warnings.push({ key: 'warning.unknownTool', params, line, suggestion, pattern, restricts })
    }
  }
  return warnings
}

/** Warnings for a project file. Its `allow` rules are also checked against `ask` and `deny` in `homeRules`. */
export function getProjectWarnings(project: Policy, homeRules: Rules, knownNames: KnownNames): PolicyWarning[] {
  const ruleSources = [
    project.rules,
    homeRules,
    ...Object.values(homeRules.profiles ?? {}).map(({ ask }) => ({ ask, deny: [] })),
  ]
  const combined = project.withChange(({ allow, groups }) => ({
    allow,
    groups: { ...homeRules.groups, ...groups },
    ask: ruleSources.flatMap(({ ask = [] }) => ask),
    deny: ruleSources.flatMap(({ deny = [] }) => deny),
  }))
  const isAllowWarning = ({ params }: PolicyWarning) => params?.where === 'allow'
  return [
    ...getPolicyWarnings(project, knownNames).filter(warning => !isAllowWarning(warning)),
    ...getPolicyWarnings(combined, knownNames).filter(isAllowWarning),
  ]
}

/** The warnings that indicate a rule probably has no effect. `status` also shows these. */
export const getLikelyTypos = (policy: Policy, knownNames: KnownNames): PolicyWarning[] =>
  getPolicyWarnings(policy, knownNames).filter(
    ({ key, restricts, suggestion }) => key === 'warning.unknownPreset' || (restricts && suggestion),
  )
