// The Linux back end, which uses bubblewrap to mount masks over restricted paths.
import { spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { getErrorCode } from '../../base/user-facing-error.ts'
import { encodePath } from '../../base/file-names.ts'
import { statPath } from '../../base/file-stats.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { containsPath } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import { buildCacheArguments, isProgramInstalled } from './cache-mounts.ts'
import type { ProxyLease } from './network/confined-network.ts'
import { buildProxyVariables, RESOLVER_SOCKETS, buildSshConfigOverride } from './network/proxy-settings.ts'
import type { UnavailableReason, ProcessRestrictions } from './restrictions.ts'

/** Otherwise root could bypass a mask with capabilities, and any user through an unconfined process's `/proc` entry. */
const UNPRIVILEGED_ARGUMENTS = ['--unshare-user', '--cap-drop', 'ALL']

/** Root needs these to use another user's files, and a user namespace would make them ineffective. */
const ROOT_ARGUMENTS = [
  '--cap-drop',
  'ALL',
  ...['DAC_OVERRIDE', 'FOWNER', 'CHOWN'].flatMap(name => ['--cap-add', `CAP_${name}`]),
]

const PROBE_TIMEOUT_MS = 10_000

/** A cheap precondition for confinement that spawns no process. */
export const isBubblewrapInstalled = (): boolean => process.platform === 'linux' && isProgramInstalled('bwrap')

const isRootInForeignDirectory = (path: string): boolean =>
  process.getuid?.() === 0 && (statPath(path)?.uid ?? 0n) !== 0n

const tryBubblewrap = (options: readonly string[]) =>
  spawnSync('bwrap', ['--dev-bind', '/', '/', ...options, 'true'], { stdio: 'ignore', timeout: PROBE_TIMEOUT_MS })

let canConfineAsRoot: boolean | undefined

/** In a container, root may lack the right to mount outside a user namespace. */
export const canConfineWorkspace = (workspace: string): boolean =>
  !isRootInForeignDirectory(workspace) || (canConfineAsRoot ??= tryBubblewrap(ROOT_ARGUMENTS).status === 0)

export function probeUnavailableReason(): UnavailableReason | undefined {
  if (process.platform !== 'linux') return 'system'
  const { status, error } = tryBubblewrap(UNPRIVILEGED_ARGUMENTS)
  return status === 0 ? undefined : getErrorCode(error) === 'ENOENT' ? 'no-bubblewrap' : 'no-namespaces'
}

/** An estimate for use without a running host, which would probe instead. */
export const getNetworkUnavailableReason = (): UnavailableReason | undefined =>
  isProgramInstalled('nsenter') ? undefined : 'no-network'

function removeMasks(directory: string): void {
  // A recursive removal lists each directory, which only root can do for this mode-0 one.
  if (existsSync(join(directory, 'folder'))) rmdirSync(join(directory, 'folder'))
  rmSync(directory, { recursive: true, force: true })
}

/** The files mounted over restricted paths. Each host process has a directory that confined processes cannot write. */
export class MaskFiles {
  private readonly directory: string

  constructor(parent: string) {
    this.directory = join(parent, String(process.pid))
  }

  /** Returns a file or directory with mode 0, so that a read fails instead of returning empty content. */
  getInaccessiblePath(isDirectory: boolean): string {
    return this.ensureCreated(isDirectory ? 'folder' : 'file', path =>
      isDirectory ? mkdirSync(path, 0) : writeFileSync(path, '', { mode: 0 }),
    )
  }

  getFileWithContent(text: string): string {
    return this.ensureCreated(hash('sha256', encodePath(text)), path =>
      writeFileSync(path, encodePath(text), { mode: 0o400 }),
    )
  }

  /** A mount outlives the removal of its source, so processes that still run stay confined. */
  removeAll(): void {
    removeMasks(this.directory)
  }

  private ensureCreated(name: string, create: (path: string) => void): string {
    const path = join(this.directory, name)
    if (existsSync(path)) return path
    const parent = dirname(this.directory)
    ensurePrivateDirectory(this.directory)
    for (const pid of readdirSync(parent)) if (!existsSync(`/proc/${pid}`)) removeMasks(join(parent, pid))
    create(path)
    return path
  }
}

/** Returns the argument at `offset` after each occurrence of `option` in `args`. */
const getOptionTargets = (args: readonly string[], option: string, offset: number): string[] =>
  args.flatMap((arg, index) => (arg === option ? (args[index + offset] ?? []) : []))

export const mountsPrivateTemp = (argv: readonly string[]): boolean =>
  getOptionTargets(argv, '--tmpfs', 1).includes('/tmp')

/** The base bubblewrap arguments for a command that DSH has not sandboxed. */
function buildBaseArguments({ isReadOnly, anchorDirectories: [workspace = '/'] }: ProcessRestrictions): string[] {
  if (!isReadOnly) return ['bwrap', '--dev-bind', '/', '/']
  const temp = [...new Set(['/tmp', tmpdir()].map(resolveLinkTarget))].flatMap(directory => [
    '--bind',
    directory,
    directory,
  ])
  return ['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', ...temp, '--ro-bind', workspace, workspace]
}

function buildEnvironmentArguments(
  { isOffline, variables = [], redactedConfigs = [] }: ProcessRestrictions,
  masks: MaskFiles,
  lease?: ProxyLease,
): string[] {
  const assignments = [
    ...variables,
    ...redactedConfigs.map(({ variable, text }) => [variable, masks.getFileWithContent(text)]),
    ...(lease ? buildProxyVariables(lease.proxy) : []),
  ]
  return [...(isOffline ? ['--unshare-net'] : []), ...assignments.flatMap(each => ['--setenv', ...each])]
}

/** Wraps `argv` to enforce `restrictions`. An existing bubblewrap invocation is extended, since it cannot nest. */
export function buildConfinedArgv(
  argv: readonly string[],
  cwd: string,
  restrictions: ProcessRestrictions,
  masks: MaskFiles,
  lease?: ProxyLease,
): string[] {
  const { isReadOnly, isOffline, anchorDirectories, replacedFiles, caches } = restrictions
  const isRoot = anchorDirectories[0] !== undefined && isRootInForeignDirectory(anchorDirectories[0])
  // Root ignores a file's mode, but cannot open a device on a `nodev` mount.
  const getMask = (isDirectory: boolean) =>
    isRoot && !isDirectory ? '/dev/null' : masks.getInaccessiblePath(isDirectory)
  const separatorIndex = basename(argv[0] ?? '') === 'bwrap' ? argv.indexOf('--') : -1
  const baseArguments =
    separatorIndex < 0
      ? buildBaseArguments(restrictions)
      : argv.slice(0, separatorIndex).map(arg => (isReadOnly && arg === '--bind' ? '--ro-bind' : arg))
  const writableMounts = [
    ...getOptionTargets(baseArguments, '--bind', 2),
    ...getOptionTargets(baseArguments, '--dev-bind', 2),
  ]
  const visibleMounts = [...writableMounts, ...getOptionTargets(baseArguments, '--ro-bind', 2)]
  const isWritable = (path: string) => writableMounts.some(directory => containsPath(directory, path))
  // A mount inside a private `/tmp` would make the path visible again.
  const isHidden = (path: string) =>
    getOptionTargets(baseArguments, '--tmpfs', 1).some(
      temp =>
        containsPath(temp, path) && !visibleMounts.some(each => containsPath(temp, each) && containsPath(each, path)),
    )

  const mounts = new Map<string, [option: string, source: string]>()
  // Bubblewrap would recreate a path that was deleted in the meantime.
  const restrictedPaths = restrictions.restrictedPaths.filter(
    ({ path, isReadable }) => !isHidden(path) && (!isReadable || isWritable(path)) && existsSync(encodePath(path)),
  )
  for (const { path, isPinned } of isReadOnly ? [] : restrictedPaths) {
    // A directory that is a mount point cannot be renamed.
    for (
      let ancestor = dirname(path);
      isPinned && isWritable(dirname(ancestor)) && !anchorDirectories.some(anchor => containsPath(ancestor, anchor));
      ancestor = dirname(ancestor)
    )
      if (!restrictedPaths.some(other => containsPath(other.path, ancestor))) mounts.set(ancestor, ['--bind', ancestor])
  }
  for (const { path, text } of [...replacedFiles, ...(lease ? buildSshConfigOverride() : [])])
    if (!isHidden(path) && existsSync(path))
      mounts.set(resolveLinkTarget(path), ['--ro-bind', masks.getFileWithContent(text)])
  for (const path of lease || isOffline ? RESOLVER_SOCKETS.filter(existsSync) : [])
    mounts.set(resolveLinkTarget(path), ['--ro-bind', getMask(false)])
  for (const { path, isDirectory, isReadable } of restrictedPaths)
    mounts.set(path, ['--ro-bind', isReadable ? path : getMask(isDirectory)])

  const maskedDirectories = restrictedPaths
    .filter(({ isDirectory, isReadable }) => isDirectory && !isReadable)
    .map(({ path }) => path)
  const mountArguments = [...mounts]
    .filter(([path]) => !maskedDirectories.some(directory => directory !== path && containsPath(directory, path)))
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, [option, source]]) => [option, source, path])
  // Without `--chdir`, bubblewrap falls back to another directory if `cwd` is inaccessible.
  const chdirArguments = maskedDirectories.some(directory => containsPath(directory, resolveLinkTarget(cwd)))
    ? ['--chdir', cwd]
    : []
  // Outside DSH's sandbox, the user's caches are already writable.
  const cacheMountArguments = separatorIndex < 0 || !caches ? [] : buildCacheArguments(caches, isWritable)
  // Builds need a writable temp directory, and `/tmp` is the only one in the sandbox.
  const temp = caches && mountsPrivateTemp(baseArguments) && !isWritable(tmpdir()) ? ['--setenv', 'TMPDIR', '/tmp'] : []
  const addedArguments = [
    ...(isRoot ? ROOT_ARGUMENTS : UNPRIVILEGED_ARGUMENTS),
    ...buildEnvironmentArguments(restrictions, masks, lease),
    ...temp,
    ...cacheMountArguments,
    ...mountArguments,
    ...chdirArguments,
  ]
  const prefixArguments = [
    ...(lease?.nsenterArgv.filter(arg => !isRoot || !arg.startsWith('--user=')) ?? []),
    ...baseArguments,
  ]
  const command = ['--', ...argv.slice(separatorIndex + 1)]
  if (addedArguments.every(arg => arg.isWellFormed())) return [...prefixArguments, ...addedArguments, ...command]
  // Node can pass only valid UTF-8 arguments, so bubblewrap reads these from a file.
  return [
    'sh',
    '-c',
    'exec "$@" 9<"$0"',
    masks.getFileWithContent(`${addedArguments.join('\0')}\0`),
    ...prefixArguments,
    '--args',
    '9',
    ...command,
  ]
}
