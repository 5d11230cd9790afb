import type { AgentAction } from '../ipc/agent.ts'
import type { CommandHandler } from './invocation.ts'
import type { OptionName } from './option-table.ts'

export interface CliCommand {
  /** Placeholder in the help: `ID` is required, `[FILE]` is optional. */
  operand?: string
  options: readonly OptionName[]
  /** Maximum number of `--ssh` options. */
  maxRemotes: number
  /** Each command's code loads only when it runs, so that `queue --count` starts quickly. */
  load(): Promise<CommandHandler>
}

const defineControlCommand = (action: AgentAction) =>
  ({
    operand: 'ID',
    options: ['json'],
    maxRemotes: Infinity,
    load: async () => (await import('./commands/agents.ts')).createControlHandler(action),
  }) as const satisfies CliCommand

export const COMMANDS = {
  tui: { options: [], maxRemotes: Infinity, load: async () => (await import('./commands/tui.ts')).runTuiCommand },
  demo: { options: ['dsh'], maxRemotes: 0, load: async () => (await import('./commands/demo.ts')).runDemoCommand },
  install: {
    options: ['profile', 'dsh', 'no-escalation', 'start', 'lean'],
    maxRemotes: 1,
    load: async () => (await import('./commands/install.ts')).runInstallCommand,
  },
  uninstall: {
    options: ['profile', 'dsh'],
    maxRemotes: 1,
    load: async () => (await import('./commands/install.ts')).runUninstallCommand,
  },
  status: {
    options: ['json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/status.ts')).runStatusCommand,
  },
  queue: {
    options: ['watch', 'count', 'json'],
    maxRemotes: Infinity,
    load: async () => (await import('./commands/queue.ts')).runQueueCommand,
  },
  allow: {
    operand: 'ID',
    options: ['grant', 'for'],
    maxRemotes: Infinity,
    load: async () => (await import('./commands/answer.ts')).runAllowCommand,
  },
  deny: {
    operand: 'ID',
    options: ['note'],
    maxRemotes: Infinity,
    load: async () => (await import('./commands/answer.ts')).runDenyCommand,
  },
  grants: {
    options: ['json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/grants.ts')).runGrantsCommand,
  },
  revoke: {
    operand: 'ID',
    options: [],
    maxRemotes: 1,
    load: async () => (await import('./commands/grants.ts')).runRevokeCommand,
  },
  agents: {
    options: ['json'],
    maxRemotes: Infinity,
    load: async () => (await import('./commands/agents.ts')).runAgentsCommand,
  },
  stop: defineControlCommand('stop'),
  pause: defineControlCommand('pause'),
  resume: defineControlCommand('resume'),
  changes: {
    operand: '[SESSION]',
    options: ['diff', 'cwd', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/changes.ts')).runChangesCommand,
  },
  undo: {
    operand: '[SESSION]',
    options: ['to', 'path', 'dry-run', 'force', 'yes', 'cwd'],
    maxRemotes: 1,
    load: async () => (await import('./commands/undo.ts')).runUndoCommand,
  },
  stats: {
    options: ['since', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/stats.ts')).runStatsCommand,
  },
  suggest: {
    options: ['write', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/suggest.ts')).runSuggestCommand,
  },
  scan: {
    options: ['preset', 'subagent', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/scan.ts')).runScanCommand,
  },
  explain: {
    operand: 'TOOL',
    options: ['preset', 'subagent', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/explain.ts')).runExplainCommand,
  },
  test: {
    operand: '[COMMAND]',
    options: ['tool', 'args', 'calls', 'audit', 'policy', 'cwd', 'preset', 'subagent', 'confined', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/test.ts')).runTestCommand,
  },
  trust: {
    operand: '[DIR]',
    options: ['revoke', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/trust.ts')).runTrustCommand,
  },
  check: {
    operand: '[FILE]',
    options: ['catalog', 'strict', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/check.ts')).runCheckCommand,
  },
  edit: { options: [], maxRemotes: 1, load: async () => (await import('./commands/edit.ts')).runEditCommand },
  restore: {
    operand: '[VERSION]',
    options: ['list', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/restore.ts')).runRestoreCommand,
  },
  import: {
    operand: '[FILE]',
    options: ['write', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/import.ts')).runImportCommand,
  },
  audit: {
    options: ['since', 'agent', 'outcome', 'follow', 'json'],
    maxRemotes: 1,
    load: async () => (await import('./commands/audit.ts')).runAuditCommand,
  },
  relay: { options: [], maxRemotes: 0, load: async () => (await import('./commands/relay.ts')).runRelayCommand },
} as const satisfies Record<string, CliCommand>

export type CommandName = keyof typeof COMMANDS
