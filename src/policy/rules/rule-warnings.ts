import { GitSnapshot } from '../../base/git.ts'
import { nodeFileSystem } from '../../base/disk.ts'
import type { Path, Problem } from '../../base/problem.ts'
import { OperationCollector } from '../../calls/operation-collector.ts'
import { LINUX } from '../../calls/platform.ts'
import type { CommandOperation, Operation, ExecutionContext } from '../../calls/operations.ts'
import { parseCommand } from '../../calls/programs/parse-command.ts'
import { FILE_TOOLS, SHELL_TOOLS } from '../../calls/tools.ts'
import { createWord } from '../../calls/words.ts'
import { iterateEntryLists } from '../parse.ts'
import { parseGroupName } from '../patterns.ts'
import type { Policy } from '../policy.ts'
import { getEntryProject, getEntryRule, type RuleEntry } from '../schema.ts'
import type { MatchContext } from './matcher.ts'
import { escapesWorkspace } from './path-matcher.ts'
import { isCallRule, parseCallRule, WILDCARD_MARKER, type CallRule } from './call-rule.ts'

/** Reserved words of the shell, which are never a command name. */
export const SHELL_KEYWORD =
  /^(?:if|then|elif|else|fi|for|while|until|do|done|case|esac|select|function|in|[{}!]|\[\[)$/

/** The simplest call that `rule` matches. Its workspace does not exist, so no file changes the result. */
function buildExampleCall(rule: CallRule): { operation: Operation; call: MatchContext } | undefined {
  const context: ExecutionContext = {
    workspace: '/~workspace',
    workingDirectory: '/~workspace',
    homeDirectory: '/~',
    dshHome: '/~/.dsh',
    platform: LINUX,
    disk: nodeFileSystem,
    git: new GitSnapshot(),
  }
  const collector = new OperationCollector(context)
  if (rule.kind === 'command') {
    const command = parseCommand(rule.words.filter(word => word !== WILDCARD_MARKER).map(createWord))
    collector.addOperation<CommandOperation>({
      kind: 'command',
      text: '',
      command,
      forms: [],
      workingDirectories: ['/'],
      requiresAllowRule: false,
      readOnly: false,
    })
  } else if (rule.kind === 'read' || rule.kind === 'write') {
    // `read(*.md)` is still useful where an `ask` rule overrides one of its matches.
    if (/[*?[{]/.test(rule.glob)) return undefined
    collector.addPathOperations(rule.kind, createWord(rule.glob.replace(/^~/, context.homeDirectory)), {
      workingDirectories: [context.workingDirectory],
    })
  }
  const [operation] = collector.operations
  return (
    operation && {
      operation,
      call: { tool: { name: 'bash' }, arguments: {}, operations: [operation], executionContext: context },
    }
  )
}

/** Returns the entry of the restrictions `entries` that overrides `rule`, as written in the policy. */
function findOverridingEntry(
  policy: Policy,
  entries: readonly RuleEntry[] | undefined,
  rule: CallRule,
): string | undefined {
  const example = entries && buildExampleCall(rule)
  const restriction = example && policy.getRuleList(entries).findRestriction(example.operation, example.call)
  // An exception to a rule on commands may match a longer command than the example.
  const hasException = rule.kind === 'command' && restriction?.except.some(text => !text.startsWith('trait:'))
  return restriction?.match === 'yes' && !hasException ? getEntryRule(entries?.[restriction.index] ?? '') : undefined
}

/** Returns undefined if the rule can cover any tool. */
function getCoveredTools(rule: CallRule | undefined, text: string): string[] | undefined {
  if (!rule) return parseGroupName(text) === 'read-only' ? SHELL_TOOLS : /[*:]/.test(text) ? undefined : [text]
  if (rule.kind === 'command') return SHELL_TOOLS
  if (rule.kind === 'arguments') return rule.tool.includes('*') ? undefined : [rule.tool]
  return undefined
}

function findEntryWarning(policy: Policy, path: Path, entry: RuleEntry): Problem | undefined {
  const { rules } = policy
  const text = getEntryRule(entry)
  const params = { name: text, where: path.join('.') }
  const parsed = isCallRule(text) ? parseCallRule(text) : undefined
  const rule = parsed && 'kind' in parsed ? parsed : undefined
  const list = path.at(-1)
  if (rule?.kind === 'command' && SHELL_KEYWORD.test(rule.words[0] ?? '')) return { key: 'warning.keyword', params }
  if (path[0] === 'groups' || (list !== 'allow' && list !== 'ask')) return undefined

  const duplicateRule =
    rule && (rules.deny?.includes(text) || (list === 'allow' && rules.ask?.includes(text))) ? text : undefined
  const overridingRule =
    rule &&
    (duplicateRule ??
      findOverridingEntry(policy, rules.deny, rule) ??
      (list === 'allow' ? findOverridingEntry(policy, rules.ask, rule) : undefined))
  const isToolDenied = rule && getCoveredTools(rule, text)?.every(name => policy.getRuleList(rules.deny).has({ name }))
  if (overridingRule || isToolDenied)
    return {
      key: 'warning.shadowed',
      params: { ...params, other: overridingRule ?? getCoveredTools(rule, text)?.[0] ?? '' },
    }
  if (list !== 'allow') return undefined
  if (rule?.kind === 'text') return { key: 'warning.textAllows', params }
  if (rule && 'glob' in rule && escapesWorkspace(rule.glob)) return { key: 'warning.leavesWorkspace', params }
  // These rules have an effect even without an `ask` rule.
  const affectsConfinement =
    parseGroupName(text) === 'confined' || (rule?.kind === 'url' && rules.allow?.includes('group:confined'))
  if (affectsConfinement || (typeof entry !== 'string' && entry.unsandboxed)) return undefined

  const askLists = [rules.ask, ...Object.values(rules.profiles ?? {}).map(profile => profile.ask)].map(each =>
    policy.getRuleList(each),
  )
  const tools = getCoveredTools(rule, text)
  const namesTool = (ask: (typeof askLists)[number]) =>
    tools
      ? tools.some(name => ask.has({ name }))
      : [...SHELL_TOOLS, ...FILE_TOOLS.keys()].some(name => ask.has({ name })) ||
        ask.entries.some(each => policy.getRuleList([each]).expandedRules.length === 0)
  return askLists.some(namesTool) ? undefined : { key: 'warning.allowsNothing', params }
}

/** Reports rules that can never apply, and `allow` rules that override no `ask` rule. */
export function getRuleWarnings(policy: Policy): Problem[] {
  return [...iterateEntryLists(policy.rules)].flatMap(([path, entries]) =>
    entries.flatMap((entry, index) => {
      const warning = findEntryWarning(policy.scopeToProjects([getEntryProject(entry) ?? []].flat()), path, entry)
      return warning ? { ...warning, line: policy.getLine([...path, index]) } : []
    }),
  )
}
