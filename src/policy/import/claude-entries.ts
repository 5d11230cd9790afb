// Converts one `allow`, `ask` or `deny` entry of Claude Code, as specified by its page "Configure permissions".
import { expand } from 'brace-expansion'
import { escapeGlob, matchesWildcard } from '../../base/wildcard.ts'
import { lookUpProgram, getProgramName } from '../../calls/programs/table.ts'
import { SHELL_KEYWORD } from '../rules/rule-warnings.ts'
import type { RuleEntry, Verdict } from '../schema.ts'
import { isValidRule, withExceptions, type ImportSkipReason } from './imported-rules.ts'

const EDITOR_TOOLS = ['apply_patch', 'str_replace_editor']

/** Maps a Claude Code tool to its DSH equivalents, and to related tools that could bypass a restriction on it. */
const TOOL_MAPPING: Record<string, [same: string[], alike?: string[]]> = {
  bash: [['bash'], ['terminal_open']],
  powershell: [['pwsh']],
  read: [
    ['read', 'read_image'],
    ['grep', 'glob', 'str_replace_editor'],
  ],
  edit: [['write', 'edit', ...EDITOR_TOOLS]],
  multiedit: [['edit']],
  write: [['write'], EDITOR_TOOLS],
  glob: [['glob']],
  grep: [['grep']],
  webfetch: [['web_fetch']],
  websearch: [['web_search']],
  task: [['subagent'], ['subagent_fork']],
  agent: [['subagent'], ['subagent_fork']],
  todowrite: [['todo_write']],
  skill: [['skill']],
}

/** Our path and host rules apply to every tool, while a Claude Code allow applies to one. These are excepted. */
const OTHER_TOOLS = ['bash', 'mcp__*']

/** Claude Code never allows these programs by wildcard. */
const EXACT_MATCH_PROGRAMS = ['watch', 'setsid', 'ionice', 'flock']
const FIND_ACTIONS = 'delete exec execdir ok okdir fprint fprint0 fprintf fls'
  .split(' ')
  .map(name => `bash(find -${name})`)

export interface PathAnchors {
  /** The directory that a leading `/` resolves to in the settings file. */
  root: string
  /** Whether `root` is a project root. In a worktree, `/` then resolves to that worktree. */
  isProject: boolean
}

export const mapClaudeTool = (name: string, verdict: Verdict): string[] => {
  const [equivalent = [], related = []] = (Object.hasOwn(TOOL_MAPPING, name) && TOOL_MAPPING[name]) || []
  return verdict === 'allow' ? equivalent : [...equivalent, ...related]
}

/** `name` is `tool` in lowercase, and `spec` is the text in parentheses. */
export function parseClaudeEntry(entry: string): { tool: string; name: string; spec: string | undefined } {
  const [, rawTool = '', body] = /^([^(]*)(?:\(([^]*)\))?$/.exec(entry) ?? []
  const tool = rawTool.normalize('NFKC').trim().replace(/\.$/, '')
  const name = tool.toLowerCase()
  const spec = body?.trim() === '*' && name !== 'read' && name !== 'edit' ? undefined : body?.trim()
  return { tool, name, spec: spec || undefined }
}

export function convertPathSpec(spec: string, verdict: Verdict, { root, isProject }: PathAnchors): string[] {
  if (spec.startsWith('//'))
    return [
      spec.slice(1),
      ...(verdict !== 'allow' && /^\/\/[a-z]\//i.test(spec) ? [spec.replace(/^\/\/(.)/, '$1:')] : []),
    ]
  const absoluteGlob = escapeGlob(root.replaceAll('\\', '/')) + spec
  if (spec.startsWith('/')) return isProject && verdict !== 'allow' ? [absoluteGlob, `.${spec}`] : [absoluteGlob]
  // In Claude Code, a restriction on a relative directory matches at any depth.
  const matchesAnyDepth = verdict !== 'allow' && !/^(?:~|\.\.?|\*\*)(?:\/|$)/.test(spec) && /\/./.test(spec)
  return [matchesAnyDepth ? `**/${spec}` : spec]
}

function convertAllowedCommand(text: string): RuleEntry[] {
  const [first = ''] = text.split(/[\s:]/, 1)
  if (/[\n$]|^__NEW_LINE|^text=/.test(text) || SHELL_KEYWORD.test(first)) return []
  if (!text.includes('*')) return [`bash(${text})`]
  const program = getProgramName(first)
  if (EXACT_MATCH_PROGRAMS.includes(program)) return []
  const canMatchProgram = (name: string) => matchesWildcard(name, program.split('*'))
  const { operands, behavior } = lookUpProgram(program)?.entry ?? {}
  const except = [
    ...EXACT_MATCH_PROGRAMS.filter(canMatchProgram).map(name => `bash(${name})`),
    ...(canMatchProgram('find') ? FIND_ACTIONS : []),
    ...(program.includes('*') || (operands && behavior !== 'read-only') ? ['group:outside'] : []),
  ]
  return [withExceptions(`bash(${text})`, except)]
}

/** A word rule also matches equivalent spellings, but only a `text=` rule can express every Claude Code pattern. */
function convertRestrictedCommand(text: string): string[] {
  const pattern = text.replace(/(?<=\S):\*$/, ' *')
  const [first = ''] = pattern.split(' ', 1)
  const isProgram = /^[\w./-]+\*?$/.test(first) && !SHELL_KEYWORD.test(first)
  const wordRules =
    isProgram && isValidRule(`bash(${pattern})`) && !/ \*.*\S|\$/.test(pattern) ? [`bash(${pattern})`] : []
  const isPlain = wordRules.length > 0 && first !== 'time' && /^[\w./-]+(?: [\w./-]+)*(?: \*)?$/.test(pattern)
  return isPlain ? wordRules : [...wordRules, `bash(text=${pattern})`]
}

/** In Claude Code, only a leading `*.` matches more than one DNS label. */
export function convertAllowedHost(host: string, otherTools: readonly string[]): RuleEntry {
  const innerWildcards = host === '*' ? [] : [...host.matchAll(/(?<!^)\*|^\*(?!\.)/g)]
  const multiLabelRules = innerWildcards.map(({ index }) => `url(${host.slice(0, index)}*.${host.slice(index)})`)
  return withExceptions(`url(${host})`, [...multiLabelRules, ...otherTools])
}

export function convertClaudeEntry(
  entry: string,
  verdict: Verdict,
  anchors: PathAnchors,
): RuleEntry[] | ImportSkipReason {
  const { tool, name, spec } = parseClaudeEntry(entry)
  const isAllow = verdict === 'allow'
  const isMcp = name.startsWith('mcp__')
  if (name === '') return []
  if (isAllow && name.includes('*') && !/^mcp__[^*]+?__/.test(name)) return 'idle'
  const isServer = isMcp && tool.split('__').length === 2 && !tool.endsWith('*')
  // A server name can contain `__`. A restriction covers every such interpretation, and an allow none.
  if (isServer && isAllow && !spec) return [withExceptions(`${tool}__*`, [`${tool}__*__*`])]
  const tools = isMcp
    ? [...(isServer ? [] : [tool]), ...(isAllow || tool.endsWith('*') ? [] : [`${tool}__*`])]
    : name === '*'
      ? ['*']
      : Object.keys(TOOL_MAPPING).flatMap(each =>
          matchesWildcard(each, name.split('*')) ? mapClaudeTool(each, verdict) : [],
        )
  const mcpPatterns =
    !isMcp && name !== '*' && name.includes('*') && /^\*|^mcp|^m?c?\*/.test(name)
      ? [`mcp__*${tool}`, ...(name.startsWith('*') ? [] : [tool])]
      : []
  if (tools.length + mcpPatterns.length === 0) return isMcp ? 'idle' : 'foreign'
  if (!spec) return [...tools, ...mcpPatterns]

  const [, key = '', value] = /^(\w+)\s*:\s*(.+)$/s.exec(spec) ?? []
  if (name === 'bash' || name === 'powershell') {
    if (key === 'run_in_background') return isAllow ? 'idle' : [`bash(${key}=${value})`]
    if (key === 'dangerouslyDisableSandbox') return isAllow ? 'idle' : ['bash(sandbox_permissions=*)']
    const text = spec.replace(/\\([()\\])/g, '$1')
    return isAllow ? convertAllowedCommand(text) : convertRestrictedCommand(text)
  }
  if (name === 'webfetch') {
    const host = key === 'domain' ? value : isAllow ? undefined : spec
    return !host
      ? 'idle'
      : isAllow
        ? /[/:]/.test(host)
          ? 'idle'
          : [convertAllowedHost(host, ['mcp__*'])]
        : [`url(${host})`]
  }
  if (name === 'skill') {
    if (isAllow) return key === 'skill' ? 'idle' : [`skill(name=${spec.replace(/(?::| )\*$/, '')})`]
    // A restriction matches a skill with or without its namespace.
    const pattern = (key === 'skill' && value ? value : spec).replace(/(?::| )\*$/, '*')
    return [pattern, `*:${pattern}`, pattern.replace(/.*:/, '')].map(each => `skill(name=${each})`)
  }
  const kind = /^(?:read|glob|grep)$/.test(name)
    ? 'read'
    : /^(?:edit|write|multiedit)$/.test(name)
      ? 'write'
      : undefined
  // Only an MCP tool has the same parameters here. A restriction on any other parameter makes its tool ask.
  if (!kind)
    return isAllow
      ? 'idle'
      : key && isMcp
        ? tools.map(each => `${each}(${key}=${value})`)
        : key || isMcp
          ? []
          : 'foreign'
  // Claude Code ignores a path on its other tools. Such an allow is skipped, and such a restriction is kept.
  if (spec.startsWith('!') || (isAllow && name !== 'read' && name !== 'edit')) return 'idle'
  const globs = convertPathSpec(spec, verdict, anchors)
  if (isAllow) return globs.map(glob => withExceptions(`${kind}(${glob})`, OTHER_TOOLS))
  const kinds = name === 'read' && verdict === 'deny' ? ['read', 'write'] : [kind]
  return globs
    .flatMap(glob => (/\{.*,/.test(glob) ? expand(glob, { max: 100 }) : glob))
    .flatMap(glob => kinds.map(each => `${each}(${glob})`))
}
