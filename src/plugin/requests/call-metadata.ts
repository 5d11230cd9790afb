import { relative } from 'node:path'
import { truncateText } from '../../base/escape.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { containsPath } from '../../base/paths.ts'
import { REQUEST_ACCESS } from '../../calls/tools.ts'
import type { FileChange } from '../../ipc/request.ts'
import type { HostCall } from '../dsh/host-call.ts'
import { resolveEditTarget } from './file-change.ts'
import { maskAndTruncate } from '../../base/secrets.ts'

const MAX_SUMMARY_LENGTH = 200
const MAX_PATH_LENGTH = 4096
/** One program can make hundreds of logged calls. */
const MAX_LOGGED_PROGRAM_LENGTH = 4000

/** The source of the `run_code` program that made `call`, masked and then truncated to `maxLength`. */
export const getProgramSource = ({ program }: HostCall, maxLength: number): string | undefined =>
  program && maskAndTruncate(String(program.fields.code), maxLength)

/** The current target file of each edit in `call`. */
export const resolveEditTargets = (call: HostCall): FileChange[] =>
  call.presentation.edits.map(edit => resolveEditTarget(edit, path => call.resolvePath(path), call.workspace))

/** The command, paths or arguments of `call`, masked and truncated. */
export function summarizeCall(call: HostCall): string {
  const { commandKey, edits } = call.presentation
  const paths = (call.tool === REQUEST_ACCESS ? [call.fields.paths].flat() : edits.map(edit => edit.path)).join(', ')
  return maskAndTruncate(
    commandKey ? String(call.fields[commandKey]) : paths || (JSON.stringify(call.arguments) ?? ''),
    MAX_SUMMARY_LENGTH,
  )
}

/** The audit log fields for `call`, with paths resolved now. */
export function getCallMetadata(call: HostCall) {
  const { agent, workspace } = call
  const files = resolveEditTargets(call).flatMap(({ path, outside, movedFrom }) => [
    ...(movedFrom ? [movedFrom] : []),
    { path, outside },
  ])
  const paths = files.map(({ path, outside }) => (outside ? path : relative(workspace, path)))
  const cwd = resolveLinkTarget(call.directory)
  return {
    tool: truncateText(call.tool, MAX_SUMMARY_LENGTH),
    effect: call.presentation.effect,
    summary: files.length > 0 ? truncateText(paths.join(', '), MAX_SUMMARY_LENGTH) : summarizeCall(call),
    sessionId: agent?.id ?? '',
    session: agent?.title,
    callId: truncateText(call.id, MAX_SUMMARY_LENGTH),
    role: agent?.role ?? 'main',
    preset: agent?.preset ?? null,
    assignment: agent?.assignment ?? null,
    cwd: agent ? truncateText(cwd, MAX_PATH_LENGTH) : null,
    cwdOutside: containsPath(workspace, cwd) ? undefined : true,
    rootSessionId: agent?.rootId,
    workspace: agent && workspace,
    files: files.length > 0 ? files : undefined,
    arguments: call.arguments,
    program: getProgramSource(call, MAX_LOGGED_PROGRAM_LENGTH),
  }
}
