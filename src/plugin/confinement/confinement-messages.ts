// Model-facing messages about confinement.
import { basename, relative } from 'node:path'
import { containsPath } from '../../base/paths.ts'
import { REQUEST_ACCESS } from '../../calls/tools.ts'
import type { ConfinementSpec } from '../../confinement/spec/confinement-spec.ts'

/** Must stay constant, since it is part of the provider's prompt cache. */
export const REQUEST_ACCESS_SCHEMA = {
  name: REQUEST_ACCESS,
  description:
    'Some files, such as secrets, are closed to commands. If the task needs one, ask the user to open it for your next shell command.',
  parameters: {
    type: 'object',
    properties: {
      paths: { type: 'array', items: { type: 'string' } },
      reason: { type: 'string', description: 'What the command needs them for.' },
    },
    required: ['paths', 'reason'],
  },
}

export const ACCESS_GRANTED_MESSAGE = 'Your next shell command may use them. Run it now.'

export const TOO_MANY_RESTRICTED_MESSAGE =
  "This call did not run, because the user's tool policy now closes more files than can be enforced. Make it again, and the user is asked."

export const CONFINEMENT_CHANGED_MESSAGE =
  'This call did not run, because its confinement has changed meanwhile. Make it again.'

export const formatTerminationNotice = (path: string, isShell: boolean): string =>
  `${isShell ? 'Your shell' : 'A job of yours'} was ended, because ${JSON.stringify(path)} was saved after it began, and the user's tool policy closes that file to commands. ` +
  (isShell ? 'Make this call again, and a new shell runs it.' : 'Start it again if you still need it.')

const NETWORK_ERROR_PATTERN =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|could not (?:resolve|translate) host|temporary failure in name resolution|UnknownHostException/i

const CREDENTIALS_HINT = 'A program such as git or npm gets its own credentials only if its line runs no script.'

const ACCESS_ERROR_PATTERN =
  /denied|not permitted|: not found|read-only file system|resource busy|\bE(?:ACCES|ROFS|BUSY|PERM)\b|cross-device|cannot connect|error connecting/i

/** Warnings are ignored: pnpm, for example, always warns about a masked `~/.npmrc` but does not need it. */
const WARNING_LINE_PATTERN = /^\W*warn/i

/** Returns a line to append to a result whose `text` shows that confinement blocked the command. */
export function explainConfinementError(
  text: string,
  {
    restrictedPaths,
    isReadOnly,
    isOffline,
    networkMode,
    redactedConfigs,
    anchorDirectories: [workspace = ''],
  }: ConfinementSpec,
  wasConnectionDenied: boolean,
): string | undefined {
  const errorLines = ACCESS_ERROR_PATTERN.test(text)
    ? text.split('\n').filter(line => ACCESS_ERROR_PATTERN.test(line) && !WARNING_LINE_PATTERN.test(line))
    : []
  const errorText = errorLines.join('\n')
  // Some programs print the path and the error on separate lines.
  const mentionedPaths = restrictedPaths.filter(
    ({ path, rule }) =>
      errorLines.length > 0 &&
      (text.includes(path) ||
        (rule.kind !== 'guard' &&
          errorText.includes(rule.kind === 'runsLater' ? path.slice(path.lastIndexOf('/.') + 1) : basename(path)))),
  )
  const blockedPath = mentionedPaths.find(({ isApprovable }) => isApprovable) ?? mentionedPaths[0]
  if (blockedPath) {
    const { path, rule, isApprovable, isReadable } = blockedPath
    const displayPath = containsPath(workspace, path) ? relative(workspace, path) || '.' : path
    if (rule.kind === 'runsLater')
      return `${JSON.stringify(displayPath)} can run code later, so the user's tool policy lets no script write it. Run git as a command of its own, or change the file with the edit tool.`
    const reason = rule.pattern
      ? `rule: ${rule.member ?? rule.pattern}`
      : rule.kind === 'guard'
        ? "it is the guard's own"
        : "it controls the user's session"
    const nextStep = !isApprovable
      ? 'Do not work around it; go on without it, and say what you could not do.'
      : `If the task needs it, call ${REQUEST_ACCESS}(${JSON.stringify({ paths: [displayPath], reason: '…' })}) and run the command again.${containsPath(workspace, path) ? '' : ` ${CREDENTIALS_HINT}`}`
    return `The user's tool policy closes ${JSON.stringify(displayPath)} to ${isReadable ? 'writing' : 'commands'} (${reason}). ${nextStep}${rule.note ? ` The user's note: ${rule.note}` : ''}`
  }
  if (redactedConfigs?.length && /E401|ENEEDAUTH|FETCH_401/.test(text))
    return `The user's tool policy kept the registry's token from this command. ${CREDENTIALS_HINT} Run the install by itself.`
  if (isOffline && NETWORK_ERROR_PATTERN.test(text))
    return "This line ran under the user's rule group:read-only, so it had no network."
  if (networkMode && !wasConnectionDenied && NETWORK_ERROR_PATTERN.test(text))
    return `Under the user's tool policy, only programs that use $https_proxy reach other machines.${networkMode === 'listed' ? ' If this one cannot, run it again with sandbox_permissions, and the user is asked.' : ''}`
  if (isReadOnly && /read-only file system|EROFS/i.test(errorText))
    return "This line ran under the user's rule group:read-only, so it could write nothing. Make the change with a command that says so."
  return /no new privileges|sudo: .*(?:setuid|owned by uid)/.test(text)
    ? "The user's tool policy closes some files, and while it does no command can gain another user's rights. Ask the user to run this."
    : undefined
}
