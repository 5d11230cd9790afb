import { memoize } from '../../base/memoize.ts'
import type { CommandOperation, Operation } from '../../calls/operations.ts'
import { getProgramName } from '../../calls/programs/table.ts'
import { parseGroupName, PatternList, type ToolRef } from '../patterns.ts'
import { getEntryRule, type RuleEntry } from '../schema.ts'
import { BUILTIN_GROUPS, TRAIT_MATCHERS } from './builtin-groups.ts'
import { createCommandMatcher } from './command-matcher.ts'
import { createRelatedOperationQuery, type MatchResult, type RuleMatcher, type MatchContext } from './matcher.ts'
import { createPathMatcher } from './path-matcher.ts'
import { isCallRule, isFileRule, parseCallRule } from './call-rule.ts'
import { createTextMatcher } from './text-matcher.ts'
import { createArgumentMatcher, createUrlMatcher } from './value-matchers.ts'

export type GroupResolver = (name: string) => readonly string[] | undefined

/** One rule of a list, after group expansion. */
export interface ExpandedRule {
  /** The index of the originating entry. */
  index: number
  text: string
  except: readonly string[]
}

export interface RestrictionMatch extends ExpandedRule {
  match: Exclude<MatchResult, 'no'>
}

const isTrait = (text: string): boolean => Object.hasOwn(TRAIT_MATCHERS, text)

/** Expands `entry` recursively into its rules with arguments. */
export function expandRuleEntry(entry: RuleEntry, groups: GroupResolver, index = 0): ExpandedRule[] {
  const expandedRules: ExpandedRule[] = []
  const visitedGroups = new Set<string>()
  const pending: [RuleEntry, readonly string[]][] = [[entry, []]]
  for (const [each, inheritedExceptions] of pending) {
    const text = getEntryRule(each)
    const except = typeof each === 'string' ? inheritedExceptions : [...inheritedExceptions, ...(each.except ?? [])]
    const name = parseGroupName(text)
    if (name === undefined && (isCallRule(text) || isTrait(text))) expandedRules.push({ index, text, except })
    if (name === undefined || visitedGroups.has(name)) continue
    visitedGroups.add(name)
    for (const member of groups(name) ?? BUILTIN_GROUPS.get(name)?.() ?? []) pending.push([member, except])
  }
  return expandedRules
}

function createMatcher(text: string): RuleMatcher | undefined {
  const trait = isTrait(text) && TRAIT_MATCHERS[text]
  if (trait)
    return {
      kinds: ['command', 'tool', 'write'],
      matchBroadly: trait,
      matchesStrictly: (operation, call) => trait(operation, call) === 'yes',
    }
  const rule = parseCallRule(text)
  if (!('kind' in rule)) return undefined
  if (rule.kind === 'command') return createCommandMatcher(rule.words)
  if (rule.kind === 'text') return createTextMatcher(rule.pattern)
  if (rule.kind === 'url') return createUrlMatcher(rule)
  return rule.kind === 'arguments' ? createArgumentMatcher(rule) : createPathMatcher(rule.kind, rule.glob)
}

const programNameCache = new WeakMap<CommandOperation, string[]>()

/** Returns the program names under which rules for a command are indexed. Cached, as every list and grant needs them. */
function getCandidatePrograms(operation: CommandOperation): string[] {
  const cached = programNameCache.get(operation)
  if (cached) return cached
  const words = [
    ...(operation.isOpaque ? operation.command.words : []),
    ...operation.forms.flatMap(each => each.words.slice(0, 1)),
  ]
  const names = new Set([operation.command.program, ...words.map(word => getProgramName(word.value))])
  const keys = [...names]
  programNameCache.set(operation, keys)
  return keys
}

interface CompiledRule extends ExpandedRule {
  matcher: RuleMatcher
  exceptions?: RuleList
}

/** A list of names and rules, indexed for look-up. Matches are reported as indexes into the list. */
export class RuleList {
  readonly entries: readonly RuleEntry[]
  readonly expandedRules: readonly ExpandedRule[]
  private readonly groups: GroupResolver
  private readonly names: PatternList
  /** Entries that name tools and have exceptions. */
  private readonly conditionalEntries: { index: number; names: PatternList; except: RuleList }[]
  private readonly checkRelatedRestrictions = createRelatedOperationQuery((group, call) =>
    group.some(operation => this.findRestriction(operation, call)),
  )
  /** The members of a group share its exceptions, which may be a large group too. */
  private readonly getExceptionList = memoize((except: readonly string[]) => new RuleList(except, this.groups))
  private cachedHasFileRules: boolean | undefined
  private compiledRules: Map<string, CompiledRule[]> | undefined

  constructor(entries: readonly RuleEntry[], groups: GroupResolver = () => undefined) {
    this.entries = entries
    this.groups = groups
    const getExceptions = (entry: RuleEntry) => (typeof entry === 'string' ? [] : (entry.except ?? []))
    this.names = new PatternList(
      entries.map(entry => (getExceptions(entry).length > 0 ? '' : getEntryRule(entry))),
      groups,
    )
    this.conditionalEntries = entries.flatMap((entry, index) =>
      getExceptions(entry).length > 0
        ? [
            {
              index,
              names: new PatternList([getEntryRule(entry)], groups),
              except: this.getExceptionList(getExceptions(entry)),
            },
          ]
        : [],
    )
    this.expandedRules = entries.flatMap((entry, index) => expandRuleEntry(entry, groups, index))
  }

  /** Whether any rule or exception inspects a call's arguments. */
  get hasArgumentRules(): boolean {
    return this.expandedRules.length > 0 || this.conditionalEntries.some(({ except }) => except.hasArgumentRules)
  }

  get hasReadRules(): boolean {
    return this.getRulesByKey('read').length > 0
  }

  get hasUrlRules(): boolean {
    return this.getRulesByKey('url').length > 0
  }

  get hasFileRules(): boolean {
    return (this.cachedHasFileRules ??= this.expandedRules.some(({ text }) => isFileRule(text)))
  }

  /** Returns the index of the entry that names `tool` exactly, directly or through a group. */
  findExactIndex(tool: ToolRef): number | undefined {
    return this.names.findExactIndex(tool)
  }

  /** Returns the index of the entry that matches every call to `tool`. */
  findMatchingIndex(tool: ToolRef, choosesTools = false): number | undefined {
    return (
      this.names.findMatchingIndex(tool, choosesTools) ??
      this.findConditionalEntries(tool).find(({ except }) => !except.hasArgumentRules)?.index
    )
  }

  has(tool: ToolRef): boolean {
    return this.findMatchingIndex(tool) !== undefined
  }

  /** Returns the rule that restricts `operation`, preferring a `yes` match to a `maybe`. */
  findRestriction(operation: Operation, call: MatchContext): RestrictionMatch | undefined {
    let uncertainMatch: RestrictionMatch | undefined
    for (const restriction of this.findAllRestrictions(operation, call)) {
      if (restriction.match === 'yes') return restriction
      uncertainMatch ??= restriction
    }
    return uncertainMatch
  }

  *findAllRestrictions(operation: Operation, call: MatchContext): Generator<RestrictionMatch> {
    for (const rule of this.getCandidateRules(operation)) {
      const { matcher, exceptions } = rule
      const isExcepted = (each: Operation) => !!exceptions?.exemptsOperation(each, call)
      const matchResult = operation.kind === 'unknown' ? 'maybe' : matcher.matchBroadly(operation, call, isExcepted)
      if (matchResult !== 'no' && !isExcepted(operation))
        yield { ...rule, match: operation.isSpeculative ? 'maybe' : matchResult }
    }
    for (const { index, except } of operation.requiresAllowRule ? this.findConditionalEntries(call.tool) : [])
      if (except.hasArgumentRules && !except.exemptsOperation(operation, call))
        yield { index, text: getEntryRule(this.entries[index] ?? ''), except: [], match: 'yes' }
  }

  /** Returns the rule that covers `operation`, among the entries that `isEligible` accepts. */
  findCovering(
    operation: Operation,
    call: MatchContext,
    isEligible: (entry: RuleEntry) => boolean = () => true,
  ): ExpandedRule | undefined {
    const isEligibleRule = ({ index }: { index: number }) => isEligible(this.entries[index] ?? '')
    const nameMatch = [
      ...[this.names.findMatchingIndex(call.tool)].flatMap(index => (index === undefined ? [] : [{ index }])),
      ...this.findConditionalEntries(call.tool).filter(({ except }) => !except.restrictsAnyRelated(operation, call)),
    ].find(isEligibleRule)
    if (nameMatch)
      return { index: nameMatch.index, text: getEntryRule(this.entries[nameMatch.index] ?? ''), except: [] }
    const candidateRules = [
      ...this.getCandidateRules(operation),
      ...(operation.kind === 'tool' ? [] : this.getRulesByKey('tool')),
    ]
    return candidateRules.find(
      rule =>
        isEligibleRule(rule) &&
        rule.matcher.matchesStrictly(operation, call) &&
        !rule.exceptions?.restrictsAnyRelated(operation, call),
    )
  }

  /** Evaluates this list as the exceptions of an `allow` rule. They reduce access, so they match broadly. */
  restrictsAnyRelated(operation: Operation, call: MatchContext): boolean {
    return this.has(call.tool) || this.checkRelatedRestrictions(operation, call).includes(true)
  }

  /** Evaluates this list as the exceptions of a `deny` or `ask` rule, which match strictly. */
  exemptsOperation(operation: Operation, call: MatchContext): boolean {
    const isCovered = (each: Operation) => !!this.findCovering(each, call)
    const effects = 'effects' in operation ? (operation.effects ?? []) : []
    return (
      isCovered(operation) ||
      ('owner' in operation && !!operation.owner && isCovered(operation.owner)) ||
      (effects.length > 0 && effects.every(isCovered))
    )
  }

  private findConditionalEntries(tool: ToolRef) {
    return this.conditionalEntries.filter(({ names, except }) => names.has(tool) && !except.has(tool))
  }

  private getRulesByKey(key: string): CompiledRule[] {
    this.compiledRules ??= this.compileRules()
    return this.compiledRules.get(key) ?? []
  }

  private getCandidateRules(operation: Operation): CompiledRule[] {
    if (operation.kind === 'unknown') return this.getRulesByKey('unknown')
    if (operation.kind !== 'command') return this.getRulesByKey(operation.kind)
    const programs = getCandidatePrograms(operation)
    if (!operation.isPowerShell)
      return [...programs.flatMap(name => this.getRulesByKey(`program ${name}`)), ...this.getRulesByKey('command')]
    return this.getRulesByKey('any command').filter(
      ({ matcher }) =>
        !matcher.program || programs.includes(matcher.program) || programs.includes(matcher.getCmdlet?.() ?? ''),
    )
  }

  private compileRules(): Map<string, CompiledRule[]> {
    const rulesByKey = new Map<string, CompiledRule[]>()
    for (const expandedRule of this.expandedRules) {
      const matcher = createMatcher(expandedRule.text)
      if (!matcher) continue
      const { kinds, program } = matcher
      const rule = {
        ...expandedRule,
        matcher,
        exceptions: expandedRule.except.length > 0 ? this.getExceptionList(expandedRule.except) : undefined,
      }
      const keys = [
        ...(program === undefined ? kinds : [`program ${program}`]),
        kinds.includes('command') && 'any command',
        kinds.some(kind => kind !== 'tool') && 'unknown',
      ]
      for (const key of keys) if (key) (rulesByKey.get(key) ?? rulesByKey.set(key, []).get(key))?.push(rule)
    }
    return rulesByKey
  }
}
