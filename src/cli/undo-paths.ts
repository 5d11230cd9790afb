import { posix, win32 } from 'node:path'
import { resolveLinkTarget } from '../base/links.ts'
import { UserFacingError } from '../base/user-facing-error.ts'
import type { HomeState } from '../client/home-state.ts'
import { abbreviateSessionId } from '../formatters/changes.ts'
import type { ChangedSession } from '../ipc/changes.ts'
import { formatCommand } from './format-command.ts'
import type { Invocation } from './invocation.ts'

/** Converts each `--path` to a path relative to the workspace. Throws if `selected` changed nothing at or below it. */
export async function resolveUndoPaths(
  { client }: HomeState,
  invocation: Invocation,
  selected: ChangedSession,
): Promise<string[] | undefined> {
  const { path: requestedPaths, cwd } = invocation.options
  if (!requestedPaths) return undefined
  const { workspace, isCurrent } = selected
  // A remote machine can have another operating system.
  const { resolve, relative, sep } = workspace.startsWith('/') ? posix : win32
  const workingDirectory = client.remote === null ? resolveLinkTarget(resolve(cwd ?? '.')) : cwd
  const baseDirectory = resolve(workspace, (isCurrent && workingDirectory) || '.')
  const { calls } = await client.call('sessionChanges', selected)
  const changedPaths = calls.flatMap(({ files }) => files.map(({ path }) => path))
  return requestedPaths.map(requestedPath => {
    const absolutePath = resolve(baseDirectory, requestedPath)
    const path = relative(workspace, absolutePath).replaceAll(sep, '/') || '.'
    if (path === '.' || changedPaths.some(changedPath => `${changedPath}/`.startsWith(`${path}/`))) return path
    const session = abbreviateSessionId(selected.session)
    const command = formatCommand(invocation, 'changes', session)
    throw new UserFacingError('undo.unchangedPath', { session, path: absolutePath, command })
  })
}
