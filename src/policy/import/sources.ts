// Reads the files of Claude Code and Codex, and determines the scope and trust of each.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { parse } from 'jsonc-parser'
import { findProjectRoot } from '../project-scope.ts'
import { readRequiredText } from '../yaml/file.ts'
import { parseToml } from './codex-config.ts'
import { FieldReader } from './field-reader.ts'

export type ImportFormat = 'claude' | 'codexRules' | 'codexConfig'

const getCodexConfigPath = (): string => resolve(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml')

export function detectFormat(path: string, text: string): ImportFormat | undefined {
  if (/\.toml$/i.test(path)) return 'codexConfig'
  if (/\.rules$/i.test(path) || /^\s*(?:prefix|network)_rule\s*\(/m.test(text)) return 'codexRules'
  return /\.jsonc?$/i.test(path) || /^\s*\{[^]*"(?:permissions|sandbox)"/.test(text) ? 'claude' : undefined
}

/** Whether the agent that owns `format` has recorded the user's trust in `project`. */
export function isTrustedByAgent(format: ImportFormat, project: string): boolean {
  const isClaude = format === 'claude'
  const path = isClaude ? join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json') : getCodexConfigPath()
  if (!existsSync(path)) return false
  const state: unknown = isClaude ? parse(readFileSync(path, 'utf8')) : parseToml(path, readRequiredText(path))
  const records = new Map(
    new FieldReader(state).getTable('projects').entries.map(([key, value]) => [resolve(key), value]),
  )
  const record = new FieldReader(records.get(project) ?? records.get(findProjectRoot(project)))
  return isClaude ? record.getValue('hasTrustDialogAccepted') === true : record.getValue('trust_level') === 'trusted'
}
