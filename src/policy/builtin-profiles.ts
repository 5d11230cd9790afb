import type { Profile } from './schema.ts'

const PLUGIN_TOOLS = ['plugin_manager', 'plugin_market']
const ADMIN_TOOLS = [...PLUGIN_TOOLS, 'security_audit', 'test_drive', 'drive_report', 'create_skill', 'subagent_fork']
const WEB_TOOLS = ['web_search', 'web_fetch']
/** Tools that inspect or modify the running host. */
const HOST_INTERNAL_TOOLS = 'cordis_*'
/** Tools that schedule work, which may then run unattended. */
const SCHEDULE_TOOLS = 'schedule_*'
const CORE_TOOLS = ['read', 'write', 'edit', 'glob', 'grep', 'bash', 'pwsh', 'subagent', 'todo_write']

export interface BuiltinProfile {
  name: string
  /** The name that users of dsh-agent-tool-filter know. */
  alias?: string
  profile: Profile
}

export const BUILTIN_PROFILES: readonly BuiltinProfile[] = [
  { name: 'lazy-mcp', profile: { onDemand: ['mcp__*'] } },
  { name: 'lean', profile: { mode: 'allow', tools: CORE_TOOLS, onDemand: ['*'] } },
  { name: 'balanced', alias: 'no-admin', profile: { tools: ADMIN_TOOLS } },
  { name: 'soft', alias: 'no-web', profile: { tools: WEB_TOOLS } },
  {
    name: 'strict',
    alias: 'minimal',
    profile: { tools: [...ADMIN_TOOLS, ...WEB_TOOLS, HOST_INTERNAL_TOOLS, SCHEDULE_TOOLS] },
  },
  { name: 'focus', profile: { tools: [...WEB_TOOLS, SCHEDULE_TOOLS, 'create_skill', 'subagent_fork'] } },
  {
    name: 'no-dev-skills',
    profile: { tools: ['create_skill', 'subagent_fork', ...PLUGIN_TOOLS, HOST_INTERNAL_TOOLS] },
  },
]

export const findBuiltinProfile = (name: string): BuiltinProfile | undefined =>
  BUILTIN_PROFILES.find(builtin => builtin.name === name.toLowerCase() || builtin.alias === name.toLowerCase())

/** Tools that exist only in some installations, so that their absence is no warning. */
export const OPTIONAL_TOOLS: ReadonlySet<string> = new Set([
  ...ADMIN_TOOLS,
  ...WEB_TOOLS,
  HOST_INTERNAL_TOOLS,
  SCHEDULE_TOOLS,
  'bash',
  'pwsh',
])
