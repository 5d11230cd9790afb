import { findSimilarNames } from '../base/similar-names.ts'
import { createProblemError, type Path, type Problem } from '../base/problem.ts'
import { BUILTIN_PROFILES } from './builtin-profiles.ts'
import { CHANGES_GROUP, parseGroupName, OWN_GROUP } from './patterns.ts'
import { getBoundProfileName, EMPTY_POLICY, NO_PROFILE, Policy, ROLES } from './policy.ts'
import { BUILTIN_GROUPS } from './rules/builtin-groups.ts'
import { isCallRule, parseCallRule } from './rules/call-rule.ts'
import {
  TOOL_PATTERN,
  policySchema,
  PROFILE_LISTS,
  projectSchema,
  getEntryRule,
  VERDICTS,
  type Binding,
  type RuleEntry,
  type Rules,
} from './schema.ts'
import { YamlSchemaReader, toPathKey } from './yaml/schema-reader.ts'
import type { YamlFile } from './yaml/file.ts'
import { parseYamlTree } from './yaml/tree.ts'

export type PolicyParseResult =
  { policy: Policy; problems?: undefined } | { policy?: undefined; problems: [Problem, ...Problem[]] }

/** Limits the output, and the cost of one nearest-match search per problem. */
const MAX_PROBLEMS = 50

export function parsePolicyFile(source: YamlFile): PolicyParseResult {
  if (source.kind === 'missing') return { policy: EMPTY_POLICY }
  return source.kind === 'text' ? parsePolicy(source.text) : { problems: [source.problem] }
}

let lastParse: { text: string; parsed: PolicyParseResult } | undefined

/** Caches the last result, since a command parses the same `text` for its language, remotes and rules. */
export function parsePolicy(text: string): PolicyParseResult {
  if (lastParse?.text !== text) lastParse = { text, parsed: parseText(text) }
  return lastParse.parsed
}

/** Returns `policy`, or throws a `UserFacingError` for the first of `problems`. */
export function requirePolicy({ policy, problems }: PolicyParseResult, file?: string): Policy {
  if (!policy) throw createProblemError(problems[0], file)
  return policy
}

export const parseProjectPolicy = (text: string): PolicyParseResult => parseText(text, projectSchema)

function parseText(text: string, schema: typeof policySchema | typeof projectSchema = policySchema): PolicyParseResult {
  const tree = parseYamlTree(text)
  if (!('document' in tree)) return { problems: [tree] }
  const reader = new YamlSchemaReader(tree)
  const { lines } = reader
  const policy = new Policy(reader.read(schema, tree.document.contents) ?? {}, path => lines.get(toPathKey(path)))
  const allProblems =
    reader.problems.length > 0
      ? reader.problems.values().map(({ path: _, ...problem }) => problem)
      : findBrokenReferences(policy)
  const [first, ...rest] = allProblems.take(MAX_PROBLEMS)
  return first ? { problems: [first, ...rest] } : { policy }
}

/** Yields each list of patterns and rules with its key path. */
export function* iterateEntryLists(rules: Rules): Generator<[Path, RuleEntry[]]> {
  for (const [name, profile] of Object.entries(rules.profiles ?? {})) {
    for (const list of PROFILE_LISTS) yield [['profiles', name, list], profile[list] ?? []]
  }
  for (const [name, members] of Object.entries(rules.groups ?? {})) yield [['groups', name], members]
  for (const list of VERDICTS.toReversed()) yield [[list], rules[list] ?? []]
}

/** Like `iterateEntryLists`, but yields rule strings and includes the `except` lists. */
export function* iteratePatternLists(rules: Rules): Generator<[Path, string[]]> {
  for (const [path, entries] of iterateEntryLists(rules)) {
    yield [path, entries.map(getEntryRule)]
    for (const [index, entry] of entries.entries())
      if (typeof entry !== 'string' && entry.except) yield [[...path, index, 'except'], entry.except]
  }
}

/** Yields each binding with its key path. */
export function* iterateBindings(rules: Rules): Generator<[Path, Binding]> {
  for (const [preset, binding] of Object.entries(rules.presets ?? {})) yield [['presets', preset], binding]
  if (rules.default !== undefined) yield [['default'], rules.default]
}

function* findBrokenReferences(policy: Policy): Generator<Problem> {
  const { rules, getLine } = policy
  const profiles = Object.keys(rules.profiles ?? {})
  const groups = Object.keys(rules.groups ?? {})

  for (const [section, names, reserved] of [
    ['profiles', profiles, NO_PROFILE],
    ['groups', groups, OWN_GROUP],
  ] as const) {
    const name = names.find(candidate => candidate.toLowerCase() === reserved)
    if (name) yield { key: 'policy.reservedName', params: { name }, line: getLine([section, name]) }
  }

  const builtins = BUILTIN_PROFILES.flatMap(({ name, alias }) => (alias ? [name, alias] : [name]))
  for (const [path, binding] of iterateBindings(rules)) {
    for (const role of ROLES) {
      const name = getBoundProfileName(binding, role)
      if (name === undefined || policy.findProfile(name)) continue
      const line = getLine([...path, role === 'main' ? 'main' : 'subagents']) ?? getLine(path)
      const [suggestion] = findSimilarNames(name, [...profiles, ...builtins, NO_PROFILE])
      yield { key: 'policy.unknownProfile', params: { name }, line, suggestion }
    }
  }

  for (const [path, patterns] of iteratePatternLists(rules)) {
    const namesOnly = path[0] === 'profiles' && ['tools', 'onDemand'].includes(String(path[2]))
    for (const [index, pattern] of patterns.entries()) {
      const problem = validateEntry(policy, pattern, namesOnly)
      if (problem) yield { ...problem, line: getLine([...path, index]) }
    }
  }
}

/** Returns the problem with `pattern`, if any. `namesOnly` rejects call rules, for `tools` and `onDemand`. */
export function validateEntry(policy: Policy, pattern: string, namesOnly: boolean): Problem | undefined {
  const name = parseGroupName(pattern)
  const groups = [OWN_GROUP, CHANGES_GROUP, ...BUILTIN_GROUPS.keys()]
  if (name !== undefined && !groups.includes(name) && !policy.getGroup(name)) {
    const [suggestion] = findSimilarNames(name, [...Object.keys(policy.rules.groups ?? {}), ...groups])
    return { key: 'policy.unknownGroup', params: { name }, suggestion }
  }
  if (name === undefined && !isCallRule(pattern))
    return TOOL_PATTERN.test(pattern) ? undefined : { key: 'policy.badPattern', params: { value: pattern } }
  if (namesOnly && policy.getRuleList([pattern]).hasArgumentRules)
    return { key: 'syntax.namesOnly', params: { value: pattern } }
  const rule = name === undefined ? parseCallRule(pattern) : undefined
  return rule && 'key' in rule ? rule : undefined
}
