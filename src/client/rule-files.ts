// The files in which Claude Code and Codex keep their rules on this machine.
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { nodeFileSystem } from '../base/disk.ts'

const { real, stat, listNames } = nodeFileSystem

const getUserConfigDirectories = () => ({
  claude: real(resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'))),
  codex: real(resolve(process.env.CODEX_HOME || join(homedir(), '.codex'))),
})

/** Lists the repository root down to `startDirectory`. Outside a repository, only `startDirectory`. */
function listProjectDirectories(startDirectory: string): string[] {
  const directories = []
  for (let directory = startDirectory; directory !== dirname(directory); directory = dirname(directory))
    if (directories.push(directory) && stat(join(directory, '.git'))) return directories.reverse()
  return [startDirectory]
}

/** User-level files first, then those of the project that contains the working directory. */
export function findDefaultRuleFiles(): string[] {
  const userDirectories = getUserConfigDirectories()
  const projects = listProjectDirectories(real(resolve()))
  const listConfigDirectories = (name: 'claude' | 'codex') => [
    ...new Set([userDirectories[name], ...projects.map(project => real(join(project, `.${name}`)))]),
  ]
  const settings = listConfigDirectories('claude').flatMap(directory =>
    ['settings.json', 'settings.local.json'].map(name => join(directory, name)),
  )
  const rules = listConfigDirectories('codex').flatMap(directory =>
    listNames(join(directory, 'rules')).map(name => join(directory, 'rules', name)),
  )
  return [
    ...settings.filter(path => /"(?:permissions|sandbox)"/i.test(nodeFileSystem.readText(real(path)) ?? '')),
    ...rules.filter(path => path.endsWith('.rules') && /_rule\s*\(/.test(nodeFileSystem.readText(real(path)) ?? '')),
    ...listConfigDirectories('codex')
      .map(directory => join(directory, 'config.toml'))
      .filter(stat),
  ]
}

/** Returns the project root if `path` is in a project's `.claude` or `.codex` directory. */
export function getRuleFileProject(path: string): string | undefined {
  const parentDirectory = dirname(resolve(path))
  const directory = basename(parentDirectory) === 'rules' ? dirname(parentDirectory) : parentDirectory
  const isUserConfig = Object.values(getUserConfigDirectories()).includes(real(directory))
  return !isUserConfig && /^\.(?:claude|codex)$/.test(basename(directory)) ? real(dirname(directory)) : undefined
}
