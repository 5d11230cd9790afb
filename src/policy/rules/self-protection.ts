import { join } from 'node:path'
import { resolve } from 'node:path/posix'
import { getSymlinkChain } from '../../base/links.ts'
import { NAME } from '../../base/package.ts'
import { containsPath, type Paths } from '../../base/paths.ts'
import type { CommandOperation, Operation, PathOperation, ExecutionContext } from '../../calls/operations.ts'
import { fromNativePath } from '../../calls/platform.ts'
import { getCommandBehavior } from '../../calls/programs/command-behavior.ts'
import { parseCommand, type ParsedCommand } from '../../calls/programs/parse-command.ts'
import { lookUpProgram, getProgramName } from '../../calls/programs/table.ts'
import { PLUGIN_MANAGER } from '../../calls/tools.ts'
import { UNRESOLVED } from '../../calls/words.ts'
import { buildProgramRules } from './builtin-groups.ts'
import type { MatchContext } from './matcher.ts'
import { RuleList } from './rule-list.ts'

let protectedCommandRules: RuleList | undefined

/** Matches a project file in any workspace. */
const PROJECT_FILE_PATTERN = /[\\/]\.dsh[\\/]guard\.yaml$/i
/** Used when only the suffix of a path is resolved. */
const PROTECTED_PATH_SUFFIX = /[\\/](?:guard[\\/]policy\.yaml|cordis\.patch\.yml)$/i

function writesProtectedPath(
  { path, real, tree, found, fold }: PathOperation,
  getProtectedPaths: () => readonly string[],
  { platform }: ExecutionContext,
): boolean {
  if (PROJECT_FILE_PATTERN.test(path) || PROJECT_FILE_PATTERN.test(real ?? '') || (tree && /[\\/]\.dsh$/i.test(path)))
    return true
  if (real === undefined && PROTECTED_PATH_SUFFIX.test(path)) return true
  const directory = path.slice(0, path.lastIndexOf('/', path.indexOf(UNRESOLVED)) + 1)
  const paths = real === undefined ? (directory ? [resolve(directory)] : []) : [path, real]
  const includesDescendants = real === undefined ? found && /[\\/]\.dsh[\\/]$/.test(directory) : tree
  const protectedPaths = getProtectedPaths().map(protectedPath => fold(fromNativePath(platform, protectedPath)))
  return paths
    .map(fold)
    .some(each =>
      protectedPaths.some(
        protectedPath =>
          containsPath(protectedPath, each) || (includesDescendants && containsPath(each, protectedPath)),
      ),
    )
}

/** Lazily lists the guard's files and the files that load the plugin, with every path in their symlink chains. */
export function createProtectedPathLookup(
  paths: Paths,
  projects: readonly { file: string }[],
): () => readonly string[] {
  const { guard, backups, policy, dshProfiles, home } = paths
  const configuredPaths = [
    guard,
    backups,
    policy,
    dshProfiles,
    join(home, 'cordis.patch.yml'),
    ...projects.map(({ file }) => file),
  ]
  let cachedPaths: string[] | undefined
  return () => (cachedPaths ??= configuredPaths.flatMap(path => [path, ...getSymlinkChain(path)]))
}

const isProtectedMutation = (command: ParsedCommand): boolean =>
  command.programEntry?.affectsGuard === 'changes' && getCommandBehavior(command) !== 'read-only'

function runsProtectedCommand(operation: CommandOperation, call: MatchContext): boolean {
  const { command, isOpaque } = operation
  const { words } = command
  // `ssh box dsh-guard-tui allow`, but not `git clone example.com/dsh-guard-tui folder`.
  const nestedIndex = isOpaque
    ? words.findIndex(
        ({ value }, index) => index > 0 && lookUpProgram(getProgramName(value))?.entry.affectsGuard === 'changes',
      )
    : -1
  const nestedCommand = nestedIndex > 0 ? parseCommand(words.slice(nestedIndex)) : undefined
  if (
    isProtectedMutation(command) ||
    (nestedCommand?.entry && nestedCommand.subcommand.length > 0 && isProtectedMutation(nestedCommand))
  )
    return true
  protectedCommandRules ??= new RuleList(
    buildProgramRules(({ affectsGuard }) => (affectsGuard === 'changes' ? undefined : affectsGuard)),
  )
  // `npm $X` could remove any package, but is not treated as removing this one.
  return protectedCommandRules
    .findAllRestrictions(operation, call)
    .some(({ text }) => !text.includes(NAME) || operation.text.includes(NAME))
}

/** Whether `operation` would modify the guard or answer a request on the user's behalf. */
export function modifiesGuard(
  operation: Operation,
  call: MatchContext,
  getProtectedPaths: () => readonly string[],
): boolean {
  if (operation.kind === 'write') return writesProtectedPath(operation, getProtectedPaths, call.executionContext)
  if (operation.kind === 'command') return runsProtectedCommand(operation, call)
  const { action } = Object(call.arguments) as { action?: unknown }
  return operation.kind === 'tool' && call.tool.name === PLUGIN_MANAGER && !String(action).startsWith('list_')
}

/** Whether `operation` reads the checkpoint store, which holds copies of secrets. */
export function readsCheckpoints(operation: Operation, { executionContext: { dshHome, disk } }: MatchContext): boolean {
  if (operation.kind !== 'read' || !/checkpoints/i.test(`${operation.path} ${operation.real}`)) return false
  const store = `${dshHome}/guard/checkpoints`
  const { fold, path, real = path } = operation
  return [store, disk.real(store)].some(each => containsPath(fold(each), fold(real)))
}
