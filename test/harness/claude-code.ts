// Claude Code's verdict on a call, from its documentation of permissions, settings and the sandbox. It shares no code
// with the product.
import { relative, resolve } from 'node:path'

const escapeRegExp = text => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
const compileWildcard = (pattern, any = '[^]*') => new RegExp(`^${pattern.split('*').map(escapeRegExp).join(any)}$`)

const splitCommands = line =>
  line.split(/&&|\|\||[;|&\n]/).map(each => each.trim().replace(/^(?:timeout \d+ |time |nice |nohup |xargs )+/, ''))

function matchesCommand(spec, command) {
  const pattern = spec.replace(/:\*$/, ' *')
  return (
    compileWildcard(pattern).test(command) ||
    (pattern.endsWith(' *') && compileWildcard(pattern.slice(0, -2)).test(command))
  )
}

function matchesPath(spec, path, isAllow, { workspace, homeDirectory }) {
  const [start = ''] = /^(?:\/\/|~\/|\.?\/)?/.exec(spec)
  const glob = spec.slice(start.length)
  const relativePath = relative({ '//': '/', '~/': homeDirectory }[start] ?? workspace, resolve(workspace, path))
  const atAnyDepth = !start && (!glob.includes('/') || !isAllow)
  const source = glob.replace(
    /\*\*\/|\/\*\*$|\*|[^*]/g,
    token => ({ '**/': '(?:.*/)?', '/**': '/.+', '*': '[^/]*' })[token] ?? escapeRegExp(token),
  )
  return (
    !relativePath.startsWith('..') &&
    new RegExp(`^${atAnyDepth ? '(?:.*/)?' : ''}${source}(?:/.*)?$`).test(relativePath)
  )
}

const matchesHost = (pattern, host) =>
  pattern === '*' ||
  (pattern.startsWith('*.')
    ? host.split('.').some((_, index, all) => index > 0 && matchesHost(pattern.slice(2), all.slice(index).join('.')))
    : compileWildcard(pattern, '[^.]*').test(host))

const NEEDS_EXACT = /^(?:watch|setsid|ionice|flock) |^find .*-(?:delete|exec)|^(?:tee|touch|rm|cp|mv) .*(?:~|\.\.)\//
const READ_ONLY = /^(?:ls|cat|echo|pwd|grep|cd|git (?:status|log))\b|^find\b(?!.*-(?:delete|exec))/

/** Merges `{ settings, project, isTrusted }` files in ascending precedence: lists concatenate, and the last scalar wins. */
function mergeSettings(files) {
  const merged = { allow: [], ask: [], deny: [], mode: 'default', sandbox: {} }
  for (const { settings, project, isTrusted } of files) {
    const { allow = [], ask = [], deny = [], defaultMode, ...flags } = settings.permissions ?? {}
    // In the user's file, a single leading `/` means that file's directory.
    const anchorPath = entry => (project ? entry : entry.replace(/^(Read|Edit)\(\/(?!\/)/, '$1(~/.claude/'))
    if (isTrusted) merged.allow.push(...allow.map(anchorPath))
    merged.ask.push(...ask.map(anchorPath))
    merged.deny.push(...deny.map(anchorPath))
    if (defaultMode)
      merged.mode = project && ['auto', 'bypassPermissions'].includes(defaultMode) ? 'default' : defaultMode
    merged.blocksReads ||= flags.blockReadsOutsideWorkingDirectories
    merged.blocksWrites ||= flags.blockWritesOutsideWorkingDirectories
    Object.assign(merged.sandbox, settings.sandbox)
  }
  return merged
}

/** `call` is `[tool, subject]`, with Claude Code's tool names. The classifier of `auto` is assumed to approve. */
export function getClaudeVerdict(files, [tool, subject], context) {
  const { allow, ask, deny, mode, sandbox, blocksReads, blocksWrites } = mergeSettings(files)
  const isOutside = path => relative(context.workspace, resolve(context.workspace, path)).startsWith('..')
  const matches = (entry, text, isAllow) => {
    const [, name, spec] = /^([^(]+)(?:\((.*)\))?$/s.exec(entry)
    const isServer =
      name.startsWith('mcp__') && tool.startsWith(`${name}__`) && (!isAllow || tool.split('__').length === 3)
    const isGlob = name.includes('*') && (!isAllow || /^mcp__[^_*]+__/.test(name)) && compileWildcard(name).test(tool)
    const family = tool === 'Write' ? 'Edit' : tool
    if (spec === undefined || entry === 'Bash(*)') return name === tool || name === family || isServer || isGlob
    if (name !== family) return false
    if (tool === 'Bash') return matchesCommand(spec, text) && !(isAllow && spec.includes('*') && NEEDS_EXACT.test(text))
    if (tool === 'WebFetch') return matchesHost(spec.replace('domain:', ''), text)
    if (tool === 'Skill')
      return isAllow ? spec === text : [text, text.split(':').at(-1)].includes(spec.replace(/^skill:/, ''))
    return matchesPath(spec, text, isAllow, context)
  }
  const texts = tool === 'Bash' ? splitCommands(subject) : [subject]
  const hasMatchingRule = list => list.some(entry => [subject, ...texts].some(text => matches(entry, text, false)))
  if (hasMatchingRule(deny)) return 'deny'
  if (((blocksReads && tool === 'Read') || (blocksWrites && tool === 'Write')) && isOutside(subject)) return 'deny'
  if (hasMatchingRule(ask)) return 'ask'
  if (['auto', 'bypassPermissions'].includes(mode)) return 'allow'
  if (tool === 'Bash' && sandbox.enabled && sandbox.autoAllowBashIfSandboxed && mode !== 'plan') return 'allow'
  // A documented difference: the starter rule set `edits` also covers an MCP call that only names a file in the workspace.
  const isEdit = text =>
    tool.startsWith('mcp__') ||
    (tool === 'Write' ? !isOutside(text) : tool === 'Bash' && /^(?:rm|tee) [^~]*$/.test(text))
  const isAllowedByDefault = text =>
    (mode === 'acceptEdits' && isEdit(text)) ||
    ['Read', 'Skill'].includes(tool) ||
    (tool === 'Bash' && READ_ONLY.test(text))
  return texts.every(text => isAllowedByDefault(text) || allow.some(entry => matches(entry, text, true)))
    ? 'allow'
    : 'ask'
}
