import { existsSync } from 'node:fs'
import { lock } from 'proper-lockfile'
import writeFileAtomic from 'write-file-atomic'
import { describeError, UserFacingError } from '../base/user-facing-error.ts'
import { resolveLinkTarget } from '../base/links.ts'
import type { Paths } from '../base/paths.ts'
import { ensurePrivateDirectory } from '../base/private-directory.ts'
import { describeProblem } from '../base/problem.ts'
import { findChangedPaths } from '../policy/edit/merge.ts'
import { isPolicyFileLost, getEffectivePolicyText } from '../policy/effective-policy.ts'
import { parsePolicy } from '../policy/parse.ts'
import { getYamlText } from '../policy/yaml/file.ts'
import { writeAudit } from './audit-writer.ts'
import { backUpPolicy } from './back-up-policy.ts'
import { readPolicyFiles } from './policy-backups.ts'

/** The lock of a writer that was killed goes stale well before the next writer stops trying. */
const LOCK_OPTIONS = {
  realpath: false,
  stale: 5000,
  retries: { retries: 120, minTimeout: 5, maxTimeout: 100, randomize: true },
}

/** Atomically writes `text` if it is valid and the file and active policy match `expected`. Preserves symlinks. */
export async function savePolicy(
  paths: Paths,
  by: string,
  expected: { file: string; inForce: string },
  text: string,
): Promise<'saved' | 'conflict'> {
  const { policy, problems } = parsePolicy(text)
  if (!policy) throw new UserFacingError('edit.invalidResult', { cause: describeProblem(problems[0]) })
  if (policy.isEmpty) throw new UserFacingError('edit.leftEmpty')
  try {
    ensurePrivateDirectory(paths.guard)
    const target = resolveLinkTarget(paths.policy)
    const unlock = await lock(target, LOCK_OPTIONS)
    try {
      const files = readPolicyFiles(paths)
      const { source } = files
      if (source.kind === 'unreadable' && !isPolicyFileLost(source))
        throw new UserFacingError('edit.invalidFile', { cause: describeProblem(source.problem) })
      if (getYamlText(source) !== expected.file || getEffectivePolicyText(files) !== expected.inForce) return 'conflict'
      const previousPolicy = parsePolicy(expected.inForce).policy
      // Backs up the previous text first, even if no host has loaded it.
      if (expected.file.trim())
        backUpPolicy(paths, expected.file, previousPolicy && !isPolicyFileLost(source) ? 'good' : 'unloaded')
      const bom = source.kind === 'text' && source.bom ? '\ufeff' : ''
      writeFileAtomic.sync(target, bom + text, existsSync(target) ? {} : { mode: 0o600 })
      backUpPolicy(paths, text)
      auditPolicySave(paths, by, findChangedPaths(previousPolicy?.rules ?? {}, policy.rules))
      return 'saved'
    } finally {
      await unlock()
    }
  } catch (error) {
    throw error instanceof UserFacingError
      ? error
      : new UserFacingError('edit.cannotWrite', { path: paths.policy, cause: describeError(error) })
  }
}

function auditPolicySave(paths: Paths, by: string, places: string[]): void {
  try {
    writeAudit(paths.audit, { type: 'policy', change: 'saved', by, places })
  } catch (error) {
    throw new UserFacingError('edit.savedUnrecorded', { cause: describeError(error) })
  }
}
