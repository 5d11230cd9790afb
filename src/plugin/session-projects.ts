import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { getErrorCode, ignoreMissingFile } from '../base/user-facing-error.ts'
import { statPath } from '../base/file-stats.ts'
import { containsPath, type Paths } from '../base/paths.ts'
import { ensurePrivateDirectory } from '../base/private-directory.ts'
import { t } from '../base/translate.ts'
import { parseProjectPolicy } from '../policy/parse.ts'
import type { ProjectRules } from '../policy/rules/rule-sets.ts'
import { describeFirstProblem, readProjectFiles, type ProjectFile } from '../store/project-files.ts'
import type { HostAgent } from './dsh/host-agent.ts'

const RETENTION_MS = 90 * 24 * 3600 * 1000

type Version = Pick<ProjectFile, 'file' | 'text' | 'parsed'>

const isSameVersion = (a: Version, b: Version): boolean => a.file === b.file && a.text === b.text

/**
 * The project policy files that apply to each session. An agent can delete such a file, so a session retains every
 * version that it has seen, and persists them for when it is resumed.
 */
export class SessionProjects {
  private readonly paths: Paths
  private readonly reportError: (error: unknown) => void
  private readonly versionsBySession = new WeakMap<HostAgent, Version[]>()
  private readonly fileCache = new Map<string, ProjectFile>()

  constructor(paths: Paths, reportError: (error: unknown) => void) {
    this.paths = paths
    this.reportError = reportError
  }

  /** The project rules for `agent` and for a call in `directories`. `problem` describes a file that fails to load. */
  getProjectRules(
    agent: HostAgent,
    directories: readonly string[] = [],
  ): { projects: ProjectRules[]; problem?: string } {
    const { workspace, formerWorkspaces } = agent.directories
    const [main = agent] = agent.chain
    const searchDirectories = [main.directories.workspace, ...formerWorkspaces, ...directories]
    const current = readProjectFiles(this.paths, workspace, searchDirectories, this.fileCache)
    const versions = this.versionsBySession.get(main) ?? this.loadVersions(main)
    if (!versions) return { projects: [], problem: t('project.recordDamaged', { path: this.getRecordPath(main) }) }
    this.versionsBySession.set(main, versions)
    const newVersions = current.filter(
      each => each.parsed.policy && !versions.some(version => isSameVersion(version, each)),
    )
    versions.unshift(...newVersions)
    if (newVersions.length > 0) this.saveVersions(main, versions)
    const isApplicable = ({ file }: Version) =>
      [workspace, ...searchDirectories].some(directory => containsPath(dirname(dirname(file)), directory))
    return {
      projects: versions.filter(isApplicable).flatMap(version => {
        const { policy } = version.parsed
        const { trusted = false, awaitsTrust } = current.find(each => isSameVersion(each, version)) ?? {}
        return policy ? { file: version.file, policy, trusted, awaitsTrust } : []
      }),
      problem: describeFirstProblem(current),
    }
  }

  private getRecordPath({ id }: HostAgent): string {
    return join(this.paths.projects, `session-${encodeURIComponent(id)}.json`)
  }

  /** Returns undefined if the record is corrupt, since it may have contained any rule. */
  private loadVersions(main: HostAgent): Version[] | undefined {
    try {
      const stored = JSON.parse(
        ignoreMissingFile(() => readFileSync(this.getRecordPath(main), 'utf8')) ?? '[]',
      ) as Version[]
      const versions = stored.map(({ file, text }) => ({ file: resolve(file), text, parsed: parseProjectPolicy(text) }))
      return describeFirstProblem(versions) ? undefined : versions
    } catch (error) {
      // If a component of `paths.projects` is not a directory, no record was ever written.
      return getErrorCode(error) === 'ENOTDIR' ? [] : undefined
    }
  }

  private saveVersions(main: HostAgent, versions: readonly Version[]): void {
    const directory = this.paths.projects
    try {
      ensurePrivateDirectory(directory)
      const stored = versions.map(({ file, text }) => ({ file, text }))
      writeFileAtomic.sync(this.getRecordPath(main), JSON.stringify(stored), { mode: 0o600 })
      for (const path of readdirSync(directory).flatMap(name =>
        name.startsWith('session-') ? join(directory, name) : [],
      ))
        if (Number(statPath(path)?.mtimeMs) < Date.now() - RETENTION_MS) rmSync(path, { force: true })
    } catch (error) {
      this.reportError(error)
    }
  }
}
