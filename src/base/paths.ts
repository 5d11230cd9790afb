import { homedir } from 'node:os'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'

/** The name of the patch file in a home and in each dsh profile. */
export const PATCH_FILE = 'cordis.patch.yml'

export type Paths = ReturnType<typeof getHomePaths>

/** Expands a leading `~` as DSH does, and resolves `path`. */
export const expandTilde = (path: string): string => resolve(path.replace(/^~(?=$|[\\/])/, homedir))

/** Same precedence as DSH: `explicitHome`, `$DSH_HOME`, `~/.dsh`. */
export function resolveHome(explicitHome?: string): string {
  const fromEnvironment = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : undefined
  return expandTilde(explicitHome ?? fromEnvironment ?? '~/.dsh')
}

export function getHomePaths(home: string) {
  const guard = join(home, 'guard')
  return {
    home,
    guard,
    policy: join(guard, 'policy.yaml'),
    schema: join(guard, 'policy.schema.json'),
    audit: join(guard, 'audit.jsonl'),
    // Outside `guard`, so that backups survive deletion of that directory.
    backups: join(home, 'guard-backups'),
    // Outside `guard`, since confined commands write here.
    toolCaches: join(home, 'guard-caches'),
    checkpoints: join(guard, 'checkpoints'),
    missed: join(guard, 'missed'),
    stopped: join(guard, 'stopped'),
    masks: join(guard, 'masks'),
    usage: join(guard, 'usage'),
    run: join(guard, 'run'),
    palettes: join(guard, 'palettes'),
    packages: join(guard, 'packages'),
    verifiedStart: join(guard, 'verified-start.json'),
    projects: join(guard, 'projects'),
    cache: join(guard, 'cache'),
    log: join(home, 'logs', 'guard.log'),
    dshProfiles: join(home, 'profiles'),
  }
}

/** An absolute path with no empty, `.` or `..` part. */
const isNormalizedAbsolute = (path: string): boolean => path.startsWith('/') && !/\/\.{0,2}(?:\/|$)/.test(path)

export function containsPath(directory: string, path: string): boolean {
  // Fast path: policy evaluation calls this many times per path, and `relative` is slow.
  if (isNormalizedAbsolute(directory) && isNormalizedAbsolute(path))
    return path === directory || path.startsWith(`${directory}/`)
  const relativePath = relative(directory, path)
  return relativePath !== '..' && !relativePath.startsWith(`..${sep}`) && !isAbsolute(relativePath)
}
