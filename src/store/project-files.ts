import { hash } from 'node:crypto'
import { dirname, join } from 'node:path'
import { lstatPath } from '../base/file-stats.ts'
import { resolveLinkTarget } from '../base/links.ts'
import { containsPath, type Paths } from '../base/paths.ts'
import { describeProblem } from '../base/problem.ts'
import { mapToMainCheckout } from '../policy/project-scope.ts'
import { parseProjectPolicy, type PolicyParseResult } from '../policy/parse.ts'
import { readYamlFile, getYamlText } from '../policy/yaml/file.ts'

export const PROJECT_FILE = join('.dsh', 'guard.yaml')

export interface ProjectFile {
  file: string
  text: string
  parsed: PolicyParseResult
  trusted: boolean
  /** It has `allow` rules that the user can trust but has not yet. */
  awaitsTrust: boolean
}

function pathExists(path: string): boolean {
  try {
    return lstatPath(path) !== undefined
  } catch {
    return false
  }
}

/**
 * Each `.dsh/guard.yaml` from `startDirectory` up to the repository root, nearest first. Outside a repository, searches
 * up to `workspace`, or only `startDirectory` if that is outside `workspace`.
 */
function findAncestorProjectFiles(
  startDirectory: string,
  workspace: string,
  directoryCache: Map<string, [hasFile: boolean, isRoot: boolean]>,
): string[] {
  const matchingDirectories: string[] = []
  for (let directory = startDirectory; ; directory = dirname(directory)) {
    const [hasFile, isRoot] = directoryCache.get(directory) ?? [
      pathExists(join(directory, PROJECT_FILE)),
      pathExists(join(directory, '.git')),
    ]
    directoryCache.set(directory, [hasFile, isRoot])
    if (hasFile) matchingDirectories.push(directory)
    if (isRoot || dirname(directory) === directory)
      return matchingDirectories
        .filter(candidate => isRoot || candidate === startDirectory || containsPath(workspace, candidate))
        .map(candidate => join(candidate, PROJECT_FILE))
  }
}

/** Where the hash of a trusted project file is kept. */
export const getTrustFilePath = (paths: Paths, file: string): string =>
  join(paths.projects, `trusted-${hash('sha256', join(resolveLinkTarget(dirname(dirname(file))), '.dsh'))}`)

/** `file` and, in a worktree, its counterpart in the main checkout. Trust in either applies to identical text. */
export const getEquivalentProjectFiles = (file: string): string[] => [
  ...new Set([file, join(mapToMainCheckout(dirname(dirname(file))), PROJECT_FILE)]),
]

export const hashProjectText = (text: string): string => hash('sha256', text)

/** The project files that apply to `workspace` and `directories`. Only the one nearest to `workspace` can be trusted. */
export function readProjectFiles(
  paths: Paths,
  workspace: string,
  directories: Iterable<string> = [],
  parseCache = new Map<string, ProjectFile>(),
): ProjectFile[] {
  const directoryCache = new Map<string, [boolean, boolean]>()
  const workspaceFiles = findAncestorProjectFiles(workspace, workspace, directoryCache)
  const otherFiles = [...new Set(directories)].flatMap(directory =>
    findAncestorProjectFiles(directory, workspace, directoryCache),
  )
  return [...new Set([...workspaceFiles, ...otherFiles])].map(file => {
    const source = readYamlFile(file)
    const text = getYamlText(source)
    const cached = parseCache.get(file)
    const parsed: PolicyParseResult =
      source.kind === 'unreadable'
        ? { problems: [source.problem] }
        : cached?.text === text && cached.parsed.policy
          ? cached.parsed
          : parseProjectPolicy(text)
    const hasTrustedHash = (candidate: string) =>
      getYamlText(readYamlFile(getTrustFilePath(paths, candidate))).trim() === hashProjectText(text)
    const trusted =
      file === workspaceFiles[0] &&
      (hasTrustedHash(file) || getEquivalentProjectFiles(file).slice(1).some(hasTrustedHash))
    const awaitsTrust = file === workspaceFiles[0] && !trusted && !!parsed.policy?.rules.allow?.length
    const projectFile = { file, text, parsed, trusted, awaitsTrust }
    parseCache.set(file, projectFile)
    return projectFile
  })
}

export const describeFirstProblem = (files: readonly Pick<ProjectFile, 'file' | 'parsed'>[]): string | undefined =>
  files.flatMap(({ file, parsed }) => (parsed.problems ? describeProblem(parsed.problems[0], file) : []))[0]
