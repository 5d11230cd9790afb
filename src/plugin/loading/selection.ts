import { expand } from 'brace-expansion'
import * as v from 'valibot'
import { findSimilarNames } from '../../base/similar-names.ts'
import { LOAD_TOOLS } from '../../calls/tools.ts'
import { getToolPrefix } from '../../policy/palette.ts'
import { isExactToolName, PatternList } from '../../policy/patterns.ts'
import { isLoadable, type ToolPlan } from '../../policy/tool-plan.ts'
import { formatToolDisabled } from '../model-text.ts'
import { MAX_QUERY_RESULTS, searchTools } from './tool-search.ts'

const MAX_PER_LOAD = 200
const MAX_TEXT_LENGTH = 2000

const textSchema = v.nullish(v.pipe(v.string(), v.maxLength(MAX_TEXT_LENGTH)))
const argumentsSchema = v.object({
  names: v.nullish(
    v.union([
      v.pipe(v.array(v.pipe(v.string(), v.maxLength(256))), v.maxLength(MAX_PER_LOAD)),
      v.pipe(
        v.string(),
        v.maxLength(MAX_TEXT_LENGTH),
        v.transform(text => [text]),
      ),
    ]),
  ),
  query: textSchema,
  reason: textSchema,
})

export interface Selection {
  names: string[]
  reason: string | undefined
  /** Messages for the model about the requested names that were not loaded. */
  notices: string[]
}

/** Resolves the `args` of a `load_tools` call to tool names. A thrown error is shown to the model. */
export function selectTools(plan: ToolPlan, args: unknown): Selection {
  const parsed = v.safeParse(argumentsSchema, args)
  const { names, query, reason } = parsed.success ? parsed.output : {}
  if (!names?.length && !query?.trim()) {
    throw new Error(
      `Give names, a list of at most ${MAX_PER_LOAD} tool names or patterns, or query, at most ${MAX_TEXT_LENGTH} characters of plain words.`,
    )
  }
  const selectedNames = new Set<string>()
  const notices: string[] = []
  const add = (found: readonly string[]) => found.forEach(name => selectedNames.add(name))

  for (const name of (names ?? []).flatMap(parseToolNames)) add(selectByName(plan, name, notices))
  if (query?.trim()) add(selectByQuery(plan, query.trim(), notices))
  if (selectedNames.size > MAX_PER_LOAD) {
    throw new Error(
      `That is ${selectedNames.size} tools, and one call loads at most ${MAX_PER_LOAD}. Nothing was loaded; name the ones you need.`,
    )
  }
  return { names: [...selectedNames], reason: reason?.trim() || undefined, notices }
}

/** Parses the formats that models send: a delimited list, JSON, or a line of the `load_tools` catalog. */
function parseToolNames(text: string): string[] {
  let prefix = ''
  const entries = text.replace(/\(\d+ tools\)/g, '').match(/(?:\{[^{}]*\}|[^\s,，、;"'[\]{}])+/g) ?? []
  return entries.flatMap(entry => {
    if (entry.endsWith('__:')) return ((prefix = entry.slice(0, -1)), entries.length === 1 ? `${prefix}*` : [])
    const names = expand(entry.replace('__:', '__').replace(/\s/g, ''), { max: MAX_PER_LOAD })
    return names.map(name => (name.startsWith('mcp__') ? name : prefix + name))
  })
}

function selectByName(plan: ToolPlan, name: string, notices: string[]): string[] {
  const list = new PatternList([name], group => plan.policy.getGroup(group))
  const exact = plan.tools.get(name)
  const matches = exact
    ? [exact]
    : [...plan.tools.values()].filter(tool => list.has({ name: tool.name, own: tool.layer === 'own' }))
  const unprefixedMatches =
    matches.length === 0
      ? plan.loadable.filter(tool => list.has({ name: tool.name.slice(getToolPrefix(tool.name).length) }))
      : []
  const found = (
    unprefixedMatches.length === 1 || !isExactToolName(name) ? [...matches, ...unprefixedMatches] : matches
  ).filter(isLoadable)
  if (found.length > 0) return found.map(tool => tool.name)

  const [first] = matches
  if (first?.state === 'on') notices.push(`${name} is already available.`)
  else if (first) notices.push(formatToolDisabled(name, plan.delegable.has(first.name)))
  else notices.push(`No tool matches ${name}. ${formatSuggestions(plan, name)}`)
  return []
}

/** Suggests tools for an unknown `name`. */
export function formatSuggestions(plan: ToolPlan, name: string): string {
  const usable = [...plan.tools.values()].flatMap(tool => (tool.state === 'on' || isLoadable(tool) ? tool.name : []))
  const candidates = new Set([...findSimilarNames(name, usable, 3), ...searchTools(plan.loadable, name)])
  const suggestions = [...candidates].slice(0, MAX_QUERY_RESULTS)
  return suggestions.length > 0
    ? `Near matches: ${suggestions.join(', ')}.`
    : `Try ${LOAD_TOOLS} with a query in plain words.`
}

/** The catalog omits prefixes, so an unprefixed `name` resolves if exactly one provider has it. */
export function resolveToolName(plan: ToolPlan, name: string): string {
  const found = plan.tools.has(name) ? [] : plan.loadable.filter(tool => tool.name === getToolPrefix(tool.name) + name)
  return (found.length === 1 && found[0]?.name) || name
}

function selectByQuery(plan: ToolPlan, query: string, notices: string[]): string[] {
  const lowercaseQuery = query.toLowerCase()
  if (plan.tools.has(query) || plan.tools.has(lowercaseQuery)) return selectByName(plan, query, notices)
  // An exact name always wins over the ranking. A plain word such as "skill" counts only as the whole query.
  const words = parseToolNames(query)
  const identifiers = new Set(
    words.flatMap(word => (/[_-]|[a-z][A-Z]/.test(word) ? word.toLowerCase().replace(/[.:?!]$/, '') : [])),
  )
  const isNamedIn = (name: string, candidates: ReadonlySet<string>) =>
    candidates.has(name.toLowerCase()) || candidates.has(name.slice(getToolPrefix(name).length).toLowerCase())
  const loadable = plan.loadable.map(tool => tool.name)
  const lowercaseWords = new Set(words.map(word => word.toLowerCase()))
  const listed = loadable.filter(name => isNamedIn(name, lowercaseWords))
  if (listed.length >= lowercaseWords.size && lowercaseWords.size > 0) return listed
  const named = loadable.filter(name => isNamedIn(name, identifiers))
  const unmatchedNames = [...identifiers].filter(
    word => word.includes('_') && !named.some(name => isNamedIn(name, new Set([word]))),
  )
  if (named.length > 0 && unmatchedNames.length > 0)
    notices.push(`No tool that can be loaded is named: ${unmatchedNames.join(', ')}.`)
  const ranked = named.length >= MAX_QUERY_RESULTS ? [] : searchTools(plan.loadable, query)
  const found = [...new Set([...named, ...ranked])].slice(0, Math.max(MAX_QUERY_RESULTS, named.length))
  const hasNonLatinLetters = (text: string) => /[^\P{L}\p{Script=Latin}]/u.test(text)
  const countNonLatinTools = () => plan.loadable.filter(tool => hasNonLatinLetters(tool.description)).length
  if (hasNonLatinLetters(query) && countNonLatinTools() * 2 < loadable.length)
    notices.push('Most tools are described in English, so search in English.')
  if (found.length === 0) {
    const suggestions = findSimilarNames(query, loadable, 3)
    notices.push(
      `No tool fits that query. ${suggestions.length > 0 ? `Near matches: ${suggestions.join(', ')}.` : 'Try other words, or a name from the list.'}`,
    )
  }
  return found
}
