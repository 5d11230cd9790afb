// Classifies the effects of a call by whether confinement contains them.
import { containsPath } from '../base/paths.ts'
import type { CallAnalysis, Operation } from './operations.ts'
import type { NetworkUse } from './programs/program.ts'
import type { ParsedCommand } from './programs/parse-command.ts'

/** Files that git, an editor or another agent executes automatically, relative to a project root. */
export const AUTO_EXECUTED_PATHS =
  `.git/hooks .git/config .git/config.worktree .dsh .vscode/tasks.json .vscode/settings.json
  .mcp.json .claude/settings.json .claude/settings.local.json .codex/config.toml`.split(/\s+/)

export function getNetworkUse(operation: Operation): NetworkUse | undefined {
  if (operation.kind !== 'command') return undefined
  const { command } = operation
  const use = command.entry?.network ?? command.programEntry?.network
  return (typeof use === 'function' ? use(command) : use) || undefined
}

const isHelpRequest = ({ args }: ParsedCommand): boolean => args.length === 1 && args[0]?.value === '--help'

/** Whether `operation` would modify remote state with the user's credentials, or persist code that runs later. */
export function hasExternalEffect(operation: Operation): boolean {
  if (operation.kind === 'write')
    return (
      !operation.isGuessed &&
      [operation.path, operation.real].some(path => AUTO_EXECUTED_PATHS.some(name => `${path}/`.includes(`/${name}/`)))
    )
  return (
    operation.kind === 'command' &&
    !operation.readOnly &&
    !operation.isSpeculative &&
    !isHelpRequest(operation.command) &&
    (getNetworkUse(operation) === 'acts' || !!operation.command.entry?.canPersistCode?.(operation.command))
  )
}

/** Whether the real path `path` is in the call's private temp directory. */
export const isInPrivateTemp = (
  path: string | undefined,
  { hasPrivateTemp, executionContext: { workspace } }: CallAnalysis,
): boolean =>
  !!hasPrivateTemp &&
  !!path &&
  containsPath('/tmp', path) &&
  !containsPath(workspace, path) &&
  !containsPath(path, workspace)

export const isLimitedToPrivateTemp = (operation: Operation, call: CallAnalysis): boolean =>
  operation.kind === 'command' &&
  !!operation.effects?.length &&
  operation.effects.every(each => each.kind === 'write' && !each.unsettled && isInPrivateTemp(each.real, call)) &&
  (operation.destructiveEffects ?? []).every(
    each => each !== 'unknown' && 'path' in each && isInPrivateTemp(each.path, call),
  )
