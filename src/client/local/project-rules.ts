import { existsSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { isDirectory } from '../../base/file-stats.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { expandTilde, type Paths } from '../../base/paths.ts'
import { ensurePrivateDirectory } from '../../base/private-directory.ts'
import type { HomeMethods } from '../../ipc/home-protocol.ts'
import type { ParamsOf, ResultOf } from '../../ipc/rpc.ts'
import { requirePolicy } from '../../policy/parse.ts'
import { getEntryRule } from '../../policy/schema.ts'
import { readYamlFile, getYamlText } from '../../policy/yaml/file.ts'
import {
  hashProjectText,
  PROJECT_FILE,
  readProjectFiles,
  getTrustFilePath,
  getEquivalentProjectFiles,
  type ProjectFile,
} from '../../store/project-files.ts'

export function resolveExistingDirectory(requestedPath: string | undefined): string {
  const directory = resolveLinkTarget(expandTilde(requestedPath ?? '.'))
  if (!isDirectory(directory)) throw new UserFacingError('test.noFolder', { path: directory })
  return directory
}

/** Returns the only project file that can be trusted for `requestedPath`. */
export function requireProjectFile(paths: Paths, requestedPath: string | undefined): ProjectFile {
  const directory = resolveExistingDirectory(requestedPath)
  const [projectFile] = readProjectFiles(paths, directory)
  if (!projectFile) throw new UserFacingError('trust.noFile', { path: directory })
  return projectFile
}

/** Trusts the project file's current `allow` rules. Throws if `shown` is set and differs from the file's text. */
export function trustProject(
  paths: Paths,
  { folder: directory, shown }: ParamsOf<HomeMethods, 'trust'>,
): ResultOf<HomeMethods, 'trust'> {
  const { file, text, parsed } = requireProjectFile(paths, directory)
  if (text !== (shown ?? text)) throw new UserFacingError('trust.changed', { file })
  const { allow = [] } = requirePolicy(parsed, file).rules
  // Trust recorded for the main checkout applies to every worktree, and is revoked for all at once.
  const trustedFile =
    getEquivalentProjectFiles(file).findLast(candidate => getYamlText(readYamlFile(candidate)) === text) ?? file
  ensurePrivateDirectory(paths.projects)
  writeFileAtomic.sync(getTrustFilePath(paths, trustedFile), `${hashProjectText(text)}\n`, { mode: 0o600 })
  return { file, allow: allow.map(getEntryRule) }
}

/** Also works for a deleted project file, which would otherwise be trusted again if restored. */
export function revokeTrust(paths: Paths, requestedPath: string | undefined): ResultOf<HomeMethods, 'revokeTrust'> {
  const directory = resolveExistingDirectory(requestedPath)
  const file = readProjectFiles(paths, directory)[0]?.file ?? join(directory, PROJECT_FILE)
  const records = getEquivalentProjectFiles(file)
    .map(candidate => getTrustFilePath(paths, candidate))
    .filter(record => existsSync(record))
  for (const record of records) rmSync(record)
  return { file, wasTrusted: records.length > 0 }
}

export function listProjectFiles(paths: Paths, workspaces: readonly string[]): ResultOf<HomeMethods, 'projectFiles'> {
  const projectFiles = [resolveLinkTarget(resolve()), ...workspaces].flatMap(directory =>
    readProjectFiles(paths, directory),
  )
  return [
    ...new Map(
      projectFiles.map(({ file, text, trusted, awaitsTrust }) => [file, { file, text, trusted, awaitsTrust }]),
    ).values(),
  ]
}
