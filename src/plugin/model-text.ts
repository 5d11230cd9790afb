import { CALL_TOOL, LOAD_TOOLS } from '../calls/tools.ts'
import { MAX_ARGUMENT_BYTES, MAX_PENDING_REQUESTS, type Cause, type KnownRequestResolution } from '../ipc/request.ts'
import type { Rule } from '../policy/rules/rule.ts'
import { formatToolCatalog } from '../policy/loader-schema.ts'
import { getToolPrefix, getToolProvider } from '../policy/palette.ts'
import { NOT_LOADED } from './dsh/history.ts'

// Messages for models. They are in English, like the rest of DSH's prompt, regardless of the user's language.

export const SUBAGENT_APPROVAL_PROMPT =
  'You are a delegated subagent. When the task needs an operation that requires approval, make the call and say why ' +
  'it is needed: a person is asked, and an approval covers that one call. If the person refuses, do not retry it or ' +
  'work around it; state the limitation in your reply.'

/** A small model follows this hint only if it names the servers, shows the call, and is close to the task. */
export function formatLoadableToolsHint(tools: readonly string[], isCodeMode: boolean): string {
  const servers = [...new Set(tools.filter(getToolPrefix).map(getToolProvider))].sort().slice(0, 10)
  const query = '{"query": "<the task>"}'
  return (
    `You have more tools than are listed. You can use ${[...servers, `all that ${LOAD_TOOLS} names`].join(', ')}. ` +
    'When a task needs one of them, your first step is this function call: ' +
    (isCodeMode ? `tools.${LOAD_TOOLS}(${query})` : `{"name": "${LOAD_TOOLS}", "arguments": ${query}}`)
  )
}

export const formatDelegationHint = (tools: readonly string[]): string =>
  `Your subagents have tools that you lack, so delegate work that needs them: ${formatToolCatalog(tools, 300).replaceAll('\n', '; ')}`

export const formatNewlyLoadableTools = (tools: readonly string[]): string =>
  `${LOAD_TOOLS} can now also load:\n${formatToolCatalog(tools, 1000)}`

export const formatToolDisabled = (tool: string, delegable: boolean): string =>
  `${tool} is turned off for this agent by the user's tool policy, and did not run. ` +
  (delegable
    ? 'A subagent has it: delegate this work.'
    : 'Do not retry it or work around it; say what you could not do.')

export const formatCallDenied = (tool: string, operation: string, rule: string): string =>
  `Nothing in this ${tool} call ran. The user's tool policy refuses ` +
  (operation === tool ? 'these arguments' : `this part of it: ${JSON.stringify(operation)}`) +
  ` (rule: ${rule}). ` +
  'Do not retry that part or work around it; go on without it, and say what you could not do.'

export const appendUserNote = (text: string, note: string | undefined): string =>
  note ? `${text} The user's note: ${note}` : text

export const formatOmittedResults = (count: number): string =>
  `Results in ${count} ${count === 1 ? 'file' : 'files'} are left out, because the user's tool policy restricts reading there.`

export const formatToolNotLoaded = (tool: string, needsReason: boolean): string =>
  `${tool} ${NOT_LOADED} Call ${LOAD_TOOLS}({"names":${JSON.stringify([tool])}${needsReason ? ',"reason":"…"' : ''}}) ` +
  `first, then call it again.${needsReason ? ' A person must approve each call to it.' : ''}`

const CAUSE_MESSAGES: Record<Cause, string> = {
  unattended: 'no one answered in time. Nobody refused it: no person is at the terminal',
  interrupted: 'the request was withdrawn before anyone answered',
  stopped: 'a person stopped this agent',
  paused: 'a person paused this agent, and nobody resumed it in time',
  'program-timeout':
    'the program reached its time limit while the request waited. Nobody refused it: run it again with a larger timeoutMs if it has one',
  'program-ended': 'the program ended while the request waited; await each call',
  'command-ended':
    'the command ended before anyone answered. Nobody refused it: run it again, in the background or with more time',
  'host-denied': 'the tool policy came to deny it while the request waited',
  'escalation-off': 'subagents cannot ask a person here, because subagentEscalation is off in the tool policy',
  'approvals-off': 'approval prompts are disabled in this session',
  'turned-off': 'the tool policy turned this tool off while the request waited',
  unloaded: 'the approval plugin was unloaded before anyone answered',
  'no-channel': 'there is no way to ask a person',
  unreachable: 'no terminal can reach this host to answer',
  unrecorded: 'the audit log cannot be written, and nothing is approved without a record',
  'too-large': `its arguments are over the limit of ${MAX_ARGUMENT_BYTES / 2 ** 20} MiB that a person can be shown; split the work into smaller calls`,
  'too-many': `the limit of ${MAX_PENDING_REQUESTS} waiting requests is reached`,
  ambiguous: 'the request could not be matched to exactly one call; give each call its own id',
  unasked: 'no person was asked about it',
  'not-loaded': 'the tool is not loaded',
  'unknown-tool': 'there is no such tool',
  'no-policy': 'the tool policy does not load',
  fault: 'the approval plugin failed',
}

export const formatApprovalUnavailable = (tool: string, cause: Cause): string =>
  `This ${tool} call needs approval and did not run: ${CAUSE_MESSAGES[cause]}. Go on without it if you can, and say in your reply what is left undone.`

export function formatCallNotApproved(tool: string, { outcome, cause, note }: KnownRequestResolution): string {
  if (cause !== undefined || outcome !== 'denied') return formatApprovalUnavailable(tool, cause ?? 'interrupted')
  return appendUserNote(
    `The user refused this ${tool} call, and it did not run. Do not retry it or work around it.`,
    note,
  )
}

export const formatConnectionDenied = (address: string, rule: Rule | undefined): string =>
  appendUserNote(
    `The user's tool policy refuses connections to ${address} (rule: ${rule?.member ?? rule?.pattern}). Do not work around it; go on without it, and say what you could not do.`,
    rule?.note,
  )

export function formatConnectionNotApproved(address: string, { outcome, cause, note }: KnownRequestResolution): string {
  return cause !== undefined || outcome !== 'denied'
    ? `The connection to ${address} needs approval and was not made: ${CAUSE_MESSAGES[cause ?? 'interrupted']}.`
    : appendUserNote(`The user refused the connection to ${address}. Do not retry it or work around it.`, note)
}

export const formatSubagentStopped = (id: string, assignment: string | null, timedOut: boolean): string =>
  `A person ${timedOut ? 'paused, and nobody resumed,' : 'stopped'} your subagent ${id}${assignment ? ` (${JSON.stringify(assignment)})` : ''}. ` +
  'Its work is unfinished. Do not restart it or delegate that work again unless the user asks you to.'

export const appendSchema = (text: string, schema: string): string => `${text}\nIts schema: ${schema}`

export const formatToolUnlisted = (tool: string): string =>
  `${tool} did not run, because it was not in your tool list. It is now, so call it directly.`

export const formatCallToolRequired = (tool: string): string =>
  `${tool} did not run, because it is not in your tool list. Call it through ${CALL_TOOL}({"name", "arguments"}).`

export const formatShellRequired = (effect: string): string =>
  `This program did not run. The user's tool policy turns the shell off for this agent, so a program may only call tools, and ${JSON.stringify(effect)} could do more. Rewrite it without that.`

/** DSH's own message, for a call that no rule would have asked about. */
export const formatUnknownTool = (tool: string): string => `unknown tool ${JSON.stringify(tool)}`

const MAX_LISTED_PATHS = 10

const formatPaths = (paths: readonly string[]): string =>
  paths
    .slice(0, MAX_LISTED_PATHS)
    .map(path => JSON.stringify(path))
    .join(', ') + (paths.length > MAX_LISTED_PATHS ? ` and ${paths.length - MAX_LISTED_PATHS} more` : '')

export const formatLossNotice = (paths: readonly string[]): string =>
  `One of your calls deleted or overwrote the user's uncommitted work: ${formatPaths(paths)}. If that was not intended, ` +
  'tell the user, who can restore it with `dsh-guard-tui undo`. Do not recreate it yourself.'

export const formatUndoNotice = (paths: readonly string[]): string =>
  `The user reverted changes to these paths: ${formatPaths(paths)}. Read them again before you rely on them, and do ` +
  'not repeat those changes unless asked.'

export const formatCheckpointFailed = (cause: string): string =>
  `This call did not run, because the workspace's files could not be saved first: ${cause}. Call it again, and the ` +
  'user will be asked.'
