// Derives grants, persistent `allow` rules and suggestions from an approved call.
import { dirname, relative, resolve } from 'node:path/posix'
import { isLocalOrPrivateHost, normalizeHost, getUrlPort } from '../../base/addresses.ts'
import { containsPath } from '../../base/paths.ts'
import { hasSecret } from '../../base/secrets.ts'
import { escapeGlob } from '../../base/wildcard.ts'
import type { CommandOperation, Operation, ExecutionContext } from '../../calls/operations.ts'
import { isResolvedWord, quoteShellWord, type Word } from '../../calls/words.ts'
import type { Rule } from './rule.ts'
import type { Rules } from '../schema.ts'
import { FLAGGED_GROUPS } from './builtin-groups.ts'
import { getRealWorkingDirectories, type EvaluatedOperation, type CallWithRestrictions } from './evaluate-operations.ts'
import { RuleList } from './rule-list.ts'
import type { RuleSet } from './rule-sets.ts'
import { MAX_RULE_LENGTH } from './call-rule.ts'

/** Ordered from narrowest to broadest. */
const GRANT_BREADTHS = ['call', 'usual', 'folder', 'workspace'] as const
type GrantBreadth = (typeof GRANT_BREADTHS)[number]

/** Maximum number of plain words treated as the subcommand of an unknown program. */
const MAX_SUBCOMMAND_WORDS = 3

/** These arguments make a command harmless, so its approval must not extend to the command without them. */
const DRY_RUN_ARGUMENT = /^(?:-h|--help|--version|--dry-?run\b.*|--check|help)$/

/** Returns how many trailing words a wildcard may replace, or undefined if the rule must be exact. */
function countWildcardWords({ command, inner }: CommandOperation, context: ExecutionContext): number | undefined {
  const { programEntry, entry, args, subcommand } = command
  if (inner) return countWildcardWords(inner, context)
  if (args.some(word => DRY_RUN_ARGUMENT.test(word.value))) return undefined
  const isOperand = (word: Word | undefined) => !!word && !word.value.startsWith('-')
  const isPlainWord = ({ value }: Word) =>
    /^[a-z][\w:-]*$/i.test(value) && !context.disk.stat(resolve(context.workingDirectory, value))
  const countArgumentsAfterSubcommand = (startIndex: number) => {
    const words = args.slice(startIndex, startIndex + MAX_SUBCOMMAND_WORDS)
    const endIndex = words.findIndex(word => !isPlainWord(word))
    return args.length - startIndex - (endIndex < 0 ? words.length : endIndex)
  }
  if (entry?.interprets && subcommand.length === 0)
    return isOperand(args[0]) ? countArgumentsAfterSubcommand(1) : undefined
  if (entry?.grant === 'exact' || entry?.wrapper || entry?.takesCommands) return undefined
  if (entry?.grant === 'next') return isOperand(args[0]) ? args.length - 1 : undefined
  if (!programEntry || entry?.grant === 'plain-words') return countArgumentsAfterSubcommand(0)
  if (subcommand.length === 0 || (entry?.subcommands && !entry.operands)) return undefined
  if (!entry) return countArgumentsAfterSubcommand(0)
  // If the program has risky forms, keep the first option, which selects the form, as in `git checkout -b`.
  return entry.risky && args[0] && !isOperand(args[0]) ? args.length - 1 : args.length
}

function buildCommandRules(operation: CommandOperation, context: ExecutionContext, isExact: boolean): string[] {
  const { words, entry, leadingOptions } = operation.command
  const wildcardWordCount = isExact ? undefined : countWildcardWords(operation, context)
  // Prefer a spelling that omits harmless options before the subcommand.
  const spelling =
    wildcardWordCount !== undefined && leadingOptions.length > 0
      ? operation.forms.find(
          (each, index) => index > 0 && each.literalWordCount === 1 && each.words.length < words.length,
        )
      : undefined
  const spellingWords = (spelling ?? operation.forms[0])?.words ?? []
  const literalWords = spellingWords.slice(0, spellingWords.length - (wildcardWordCount ?? 0))
  // An interpreter without arguments executes arbitrary input.
  const isBareInterpreter = words.length === 1 && (entry?.interprets || entry?.wrapper || entry?.erasePattern)
  if (words.length === 0 || isBareInterpreter || !literalWords.every(isResolvedWord)) return []
  const prefixLength = (operation.forms[0]?.words.length ?? 0) - words.length
  const texts = literalWords.map(({ value }, index) =>
    /^\w+=/.test(value) && (index < prefixLength || operation.command.program === 'export')
      ? value.replace(/=[^]*/, '=*')
      : quoteShellWord(value),
  )
  return [`bash(${[...texts, ...(wildcardWordCount === undefined ? [] : ['*'])].join(' ')})`]
}

/** Includes the port for a local or private host, where each port is a separate service. */
export function buildHostRule(url: URL): string {
  const host = normalizeHost(url.hostname)
  return `url(${isLocalOrPrivateHost(host) ? `${host}:${getUrlPort(url)}` : host})`
}

function buildOperationRules(operation: Operation, context: ExecutionContext, breadth: GrantBreadth): string[] {
  const isExact = breadth === 'call'
  switch (operation.kind) {
    case 'command':
      return buildCommandRules(operation, context, isExact)
    case 'tool':
      return operation.effects?.length
        ? operation.effects.flatMap(effect => buildOperationRules(effect, context, breadth))
        : isExact
          ? []
          : [operation.text]
    case 'url':
      return operation.url ? [buildHostRule(operation.url)] : []
    case 'unknown':
      return []
    default: {
      const { real, path, kind } = operation
      const isInWorkspace = containsPath(context.workspace, path) && !context.persistent
      const toGlob = (each: string) =>
        escapeGlob(isInWorkspace ? `./${relative(context.workspace, each)}` : each.replace(/^\/(?=\w:)/, ''))
      const directory = dirname(path)
      // Outside the workspace, never propose a top-level directory or one that contains the workspace or home.
      const isBroad = isInWorkspace
        ? directory === context.workspace
        : containsPath(directory, context.workspace) ||
          containsPath(directory, context.homeDirectory) ||
          dirname(directory) === '/'
      const glob =
        breadth === 'workspace' && isInWorkspace && kind === 'write'
          ? '**'
          : isExact || breadth === 'usual' || isBroad || path === context.workspace
            ? toGlob(path)
            : `${toGlob(directory)}/**`
      return real === path ? [`${kind}(${glob})`] : []
    }
  }
}

/**
 * Proposes the narrowest useful rule for each operation that needs approval, or the exact command if `leavesSandbox`.
 * Rules that contain a secret are omitted.
 */
export function proposeRules(
  operations: readonly EvaluatedOperation[],
  call: CallWithRestrictions,
  leavesSandbox: boolean,
  breadth: GrantBreadth = 'usual',
): string[] {
  const rules = operations.flatMap(({ operation, verdict, rule }) => {
    const needsRule =
      verdict === 'ask' ||
      (leavesSandbox && operation.requiresAllowRule && !('readOnly' in operation && operation.readOnly))
    if (!needsRule || rule?.kind === 'guard') return []
    // A command that is risky or matches a restriction with arguments gets an exact rule.
    const matchesRestriction =
      operation.kind === 'command' && call.getRestrictionMatches(operation).some(each => each.startsWith('yes'))
    return buildOperationRules(operation, call.executionContext, leavesSandbox || matchesRestriction ? 'call' : breadth)
  })
  return [...new Set(rules)].filter(rule => rule.length <= MAX_RULE_LENGTH && !hasSecret(rule))
}

/** Returns the choices from narrowest to broadest. A call that matches a restriction gets none beyond `usual`. */
export function proposeGrantChoices(
  operations: readonly EvaluatedOperation[],
  call: CallWithRestrictions,
  leavesSandbox: boolean,
) {
  const isUnrestricted = call.operations.every(operation => call.getRestrictionMatches(operation).length === 0)
  const choices = GRANT_BREADTHS.slice(0, isUnrestricted ? undefined : 2).map(breadth => ({
    reach: breadth,
    rules: proposeRules(operations, call, leavesSandbox, breadth),
  }))
  return choices.filter(({ rules }, index) => rules.length > 0 && rules.join() !== choices[index - 1]?.rules.join())
}

/** A closure created in `createGrantRuleSet` would retain `call` for the lifetime of the grant. */
const createRuleGetter = (rule: Rule) => () => rule

/** Creates a grant for `rule`, constrained by the operations of `call` that the rule covers. */
export function createGrantRuleSet(
  call: CallWithRestrictions,
  rule: string,
  unsandboxed: boolean,
  id?: string,
): RuleSet {
  const list = new RuleList([{ rule, unsandboxed }])
  const coveredOperations = call.operations.filter(operation => list.findCovering(operation, call))
  const acceptedMatches = new Set(coveredOperations.flatMap(operation => call.getRestrictionMatches(operation)))
  const directories = unsandboxed
    ? [...new Set(coveredOperations.flatMap(operation => getRealWorkingDirectories(operation, call)))]
    : undefined
  return {
    list,
    constraints: { acceptedMatches, directories },
    getRuleAt: createRuleGetter({ kind: 'grant', pattern: rule, grant: id }),
  }
}

/** Appends `addedRules` to `allow`. They have no `GrantConstraints`, so they exclude `FLAGGED_GROUPS`. */
export const withPersistentRules =
  (addedRules: readonly string[], project?: string) =>
  (rules: Rules): Rules =>
    addedRules.length === 0
      ? rules
      : {
          ...rules,
          allow: [
            ...(rules.allow ?? []),
            ...addedRules.map(rule => ({ rule, except: [...FLAGGED_GROUPS], ...(project && { in: project }) })),
          ],
        }
