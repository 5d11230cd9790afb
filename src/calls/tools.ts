// The table of DSH's tools and the guard's own. It is outside the plugin because `test` needs it without a host.

export const RUN_CODE = 'run_code'
export const LOAD_TOOLS = 'load_tools'
export const CALL_TOOL = 'call_tool'
export const WEB_FETCH = 'web_fetch'
/** The guard's own tool, with which a model requests access to restricted files. */
export const REQUEST_ACCESS = 'request_access'
/** It installs, removes and disables the host's plugins, unless its action is one that lists them. */
export const PLUGIN_MANAGER = 'plugin_manager'
/** The tool name used in a request for a network connection. */
export const NETWORK = 'network'
export const FULL_ACCESS = 'danger-full-access'

export interface FileInput {
  input: 'file'
  pathKey: string
  /** `list` reads only names. `write` replaces the whole file. */
  access: 'list' | 'read' | 'write' | 'edit'
  /** The value of the `command` argument with which an editor only reads. */
  readCommand?: string
  /** The value with which it creates a file, and so reveals no old content. */
  createCommand?: string
}

/** `input` selects the analysis in `analyseCall`. `text` has no operations, and the default infers them from keys. */
type ToolInput =
  | FileInput
  | { input: 'shell'; isPowerShell?: true }
  | { input?: 'terminal' | 'program' | 'url' | 'patch' | 'accessRequest' | 'text' }

export type ToolEntry = ToolInput & {
  /** It modifies only the conversation and the agent's own jobs. A subagent's calls are evaluated individually. */
  readOnly?: true
  /** It starts a process that runs the model's code. A search does not: its results are filtered instead. */
  runsCode?: true
  searchesFiles?: true
  /** Its result can contain the output of a process that another call started. */
  showsProcessOutput?: true
  /** When an agent needs it in order to act or to return a result. Rules then match it only by exact name. */
  required?: 'always' | 'asSubagent' | 'inPlanMode' | 'withGoal'
  /** It waits for user input in the host's UI. */
  asksUser?: true
  /** It starts or awaits a subagent. */
  delegates?: true
  readsMcpResources?: true
}

/** A key lists tools that have the same entry. `explain group:changes` prints the read-only ones in this order. */
const TOOL_TABLE: Record<string, ToolEntry> = {
  bash: { input: 'shell', runsCode: true },
  pwsh: { input: 'shell', isPowerShell: true, runsCode: true },
  terminal_open: { runsCode: true },
  terminal_send: { input: 'terminal', showsProcessOutput: true },
  [RUN_CODE]: { input: 'program', runsCode: true, required: 'always' },
  workflow: { input: 'text', runsCode: true },

  'read, read_image': { input: 'file', pathKey: 'file_path', access: 'read', readOnly: true },
  glob: { input: 'file', pathKey: 'path', access: 'list', readOnly: true, searchesFiles: true },
  grep: { input: 'file', pathKey: 'path', access: 'read', readOnly: true, searchesFiles: true },
  write: { input: 'file', pathKey: 'file_path', access: 'write' },
  edit: { input: 'file', pathKey: 'file_path', access: 'edit' },
  str_replace_editor: { input: 'file', pathKey: 'path', access: 'edit', readCommand: 'view', createCommand: 'create' },
  apply_patch: { input: 'patch' },
  web_search: { input: 'text', readOnly: true },
  [WEB_FETCH]: { input: 'url', readOnly: true },

  [LOAD_TOOLS]: { input: 'text', required: 'always' },
  [CALL_TOOL]: { input: 'text', required: 'always' },
  [REQUEST_ACCESS]: { input: 'accessRequest', required: 'always' },
  'report, structured_output': { input: 'text', required: 'always' },
  todo_write: { input: 'text', readOnly: true },
  ask_user_question: { input: 'text', readOnly: true, asksUser: true },
  exit_plan_mode: { input: 'text', readOnly: true, asksUser: true, required: 'inPlanMode' },
  'skill, present': { readOnly: true },
  working_directory: { input: 'text', readOnly: true },
  'subagent, subagent_fork': { input: 'text', readOnly: true, delegates: true },
  send_message: { input: 'text', readOnly: true, required: 'asSubagent' },
  wait_agent: { readOnly: true, delegates: true },
  'list_agents, list_subagent_models': { readOnly: true },
  get_goal: { input: 'text', readOnly: true, required: 'withGoal' },
  update_goal: { input: 'text', required: 'withGoal' },

  'lsp, job_list': { readOnly: true },
  job_output: { readOnly: true, showsProcessOutput: true },
  job_kill: { readOnly: true },
  'terminal_list, terminal_read': { readOnly: true, showsProcessOutput: true },
  'schedule_list, schedule_view, cordis_inspect, user_terminal_list': { readOnly: true },
  'session_search, session_trace, session_event_read, session_event_search, session_event_trace': { readOnly: true },
  'read_mcp_resource, list_mcp_resources, list_mcp_resource_templates': { readOnly: true, readsMcpResources: true },
}

/** The entries of tools that `TOOL_TABLE` does not name, such as a preset's own subagent tools. */
const TOOL_PATTERNS: [RegExp, ToolEntry][] = [
  [/^terminal_\w+$/, { showsProcessOutput: true }],
  [/^(?:subagent\w*|[a-z]+_goal)$/, { input: 'text' }],
]

const entriesByName = new Map(
  Object.entries(TOOL_TABLE).flatMap(([names, entry]) => names.split(', ').map(name => [name, entry] as const)),
)

/** The entry is empty for an unknown `tool`. */
export const getToolEntry = (tool: string): ToolEntry =>
  entriesByName.get(tool) ?? TOOL_PATTERNS.find(([pattern]) => pattern.test(tool))?.[1] ?? {}

export const listToolNames = (predicate: (entry: ToolEntry) => unknown): string[] =>
  [...entriesByName].flatMap(([name, entry]) => (predicate(entry) ? name : []))

export const SHELL_TOOLS = listToolNames(({ input }) => input === 'shell')
export const FILE_TOOLS: ReadonlySet<string> = new Set(listToolNames(({ input }) => input === 'file'))
export const READ_ONLY_TOOLS = listToolNames(({ readOnly }) => readOnly)
export const RESOURCE_TOOLS = listToolNames(({ readsMcpResources }) => readsMcpResources)
export const REQUIRED_TOOLS: ReadonlySet<string> = new Set(listToolNames(({ required }) => required === 'always'))

export const runsCode = (tool: string): boolean => !!getToolEntry(tool).runsCode

/** Whether the result of `tool` can contain the output of a confined process. */
export const showsProcessOutput = (tool: string): boolean => runsCode(tool) || !!getToolEntry(tool).showsProcessOutput

/** The sandbox mode that `tool` will request from DSH, if any. */
export function getRequestedSandboxMode(tool: string, args: unknown): string | undefined {
  const { sandbox_permissions: requested } = Object(args) as Record<string, unknown>
  return tool === PLUGIN_MANAGER ? FULL_ACCESS : typeof requested === 'string' ? requested : undefined
}
