import { truncateText } from '../../base/escape.ts'
import type { Problem } from '../../base/problem.ts'
import type { MessageKey } from '../../base/translate.ts'
import { FILE_TOOLS } from '../../calls/tools.ts'

export const MAX_RULE_LENGTH = 4096

/** Represents a wildcard `*`, as opposed to a literal one, in a word of a command rule. */
export const WILDCARD_MARKER = '\u{1}'

/** A parsed rule with arguments. */
export type CallRule =
  | { kind: 'command'; words: string[] }
  | { kind: 'text'; pattern: string }
  | { kind: 'read' | 'write'; glob: string }
  | { kind: 'url'; host: string; port: string; path: string }
  | { kind: 'arguments'; tool: string; tests: [key: string, glob: string][] }

export const isCallRule = (text: string): boolean => !/^group:/i.test(text) && /^[^\s(,]+\s*\(/.test(text)

const SHELL_NAMES = ['bash', 'shell', 'pwsh', 'powershell']
/** The arguments of the shell tools, other than the command. */
const SHELL_ARGUMENT = /^(?:workdir|description|timeoutMs|run_in_background|sandbox_permissions|justification)=/
const KEY_PREFIX = /^[\w.-]+\s*=/

class RuleSyntaxError extends Error {
  readonly key: MessageKey
  readonly suggestion: string | undefined

  constructor(key: MessageKey, suggestion?: string) {
    super(key)
    this.key = key
    this.suggestion = suggestion
  }
}

export function parseCallRule(text: string): CallRule | Problem {
  try {
    return parseOrThrow(text)
  } catch (error) {
    if (!(error instanceof RuleSyntaxError)) throw error
    return {
      key: error.key,
      params: { value: truncateText(text, 80), max: MAX_RULE_LENGTH },
      suggestion: error.suggestion,
    }
  }
}

function parseOrThrow(text: string): CallRule {
  if (text.length > MAX_RULE_LENGTH) throw new RuleSyntaxError('syntax.tooLong')
  const parenthesisIndex = text.indexOf('(')
  const tool = text.slice(0, parenthesisIndex).trim()
  const name = tool.toLowerCase()
  if (!text.endsWith(')')) throw new RuleSyntaxError('syntax.unclosed', text.includes(')') ? undefined : `${text})`)
  const body = text.slice(parenthesisIndex + 1, -1).trim()
  if (body === '')
    throw new RuleSyntaxError('syntax.empty', ['read', 'write', 'url'].includes(name) ? `${name}(**)` : tool)
  if (!/^(?:[\w.*-]+|mcp__\S+)$/.test(tool) || body.includes(WILDCARD_MARKER) || body.includes('\0'))
    throw new RuleSyntaxError('policy.badPattern')

  if (SHELL_NAMES.includes(name) && /^text=./s.test(body)) return { kind: 'text', pattern: body.slice('text='.length) }
  if (SHELL_NAMES.includes(name) && !SHELL_ARGUMENT.test(body)) return parseCommandRule(name, body)
  if (name === 'url') return parseUrlRule(body)
  if (['read', 'write', 'edit'].includes(name)) return parsePathRule(name === 'read' ? 'read' : 'write', body)
  if (/^web_?fetch$/.test(name) && !KEY_PREFIX.test(body))
    throw new RuleSyntaxError('syntax.needsKeys', `url(${body.replace(/^domain:/, '')})`)
  if (!KEY_PREFIX.test(body))
    throw new RuleSyntaxError('syntax.needsKeys', FILE_TOOLS.has(name) ? `read(${body})` : undefined)
  const tests = body.split(/,\s*(?=[\w.-]+\s*=)/).map((test): [string, string] => {
    const value = test.slice(test.indexOf('=') + 1).trim()
    return [test.slice(0, test.indexOf('=')).trim(), value.replace(/^(["'])(.*)\1$/s, '$2')]
  })
  return { kind: 'arguments', tool, tests }
}

const COMMAND_TOKEN =
  /(?<space>\s+)|'(?<single>[^']*)'|"(?<double>(?:\\[^]|[^"\\])*)"|\\(?<escaped>[^\w.])|(?<operator>[|;&<>`]|\$\()|[^]/gu

function parseCommandRule(name: string, body: string): CallRule {
  if (/^command\s*=/.test(body))
    throw new RuleSyntaxError('syntax.noKey', `${name}(${body.replace(/^command\s*=\s*/, '')})`)
  const words: (string | undefined)[] = [undefined]
  for (const { 0: token, index, groups = {} } of body.replace(/(?<=\S):\*$/, ' *').matchAll(COMMAND_TOKEN)) {
    const { space, single, double, escaped, operator } = groups
    if (operator)
      throw new RuleSyntaxError('syntax.oneCommand', index > 0 ? `${name}(${body.slice(0, index).trim()})` : undefined)
    if (token === '"' || token === "'") throw new RuleSyntaxError('syntax.openQuote')
    const text =
      single ??
      escaped ??
      (double ?? token).replace(
        /\\(["\\*$])|\*/g,
        (_, escapedCharacter?: string) => escapedCharacter ?? WILDCARD_MARKER,
      )
    words.push(space ? undefined : (words.pop() ?? '') + text)
  }
  const parsedWords = words.filter(word => word !== undefined)
  return { kind: 'command', words: parsedWords.map(word => word.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~')) }
}

function parsePathRule(kind: 'read' | 'write', body: string): CallRule {
  const unquoted = body.replace(/^(["'])(.*)\1$/s, '$2')
  const formatSuggestion = (glob: string) => `${kind}(${glob})`
  if (/^(?:file_)?path\s*=/.test(unquoted))
    throw new RuleSyntaxError('syntax.noKey', formatSuggestion(unquoted.replace(/^\w+\s*=\s*/, '')))
  if (unquoted.startsWith('!')) throw new RuleSyntaxError('syntax.negation')
  if (/(?<!\\)\{[^{}]*,[^{}]*\}|(?<!\\),\s/.test(unquoted))
    throw new RuleSyntaxError(
      'syntax.oneGlob',
      formatSuggestion(unquoted.replace(/\{([^{},]*),[^{}]*\}/g, '$1').split(/,\s/, 1)[0] ?? ''),
    )
  const glob = unquoted.replace(/^\$(?:HOME|\{HOME\})(?=\/|$)/, '~')
  if (/^(?:\$[{A-Z]|\$env:|%\w+%)/.test(glob)) throw new RuleSyntaxError('syntax.variable')
  // A backslash is a Windows separator before a letter, or before `*` in a glob that has no `/`.
  return { kind, glob: /\\[\p{L}\w.]|^[^/]*\\(?:\*[^/]*)?$/u.test(glob) ? glob.replaceAll('\\', '/') : glob }
}

function parseUrlRule(body: string): CallRule {
  const withoutScheme = body.replace(/^domain:|^[a-z*]+:\/\//i, '')
  const [, rawHost = '', port = '', urlPath = ''] =
    /^(\[[^\]]*\]|[^/:]*)(?::(\d+|\*))?(\/.*)?$/.exec(withoutScheme) ?? []
  const host = URL.parse(`https://${rawHost.replace(/\*+/g, '*')}`)?.hostname.replace(/\.$/, '')
  if (!host || /[?#@\s,]/.test(rawHost) || /[?#]/.test(urlPath)) throw new RuleSyntaxError('syntax.badUrl')
  return { kind: 'url', host, port: port === '*' ? '' : port, path: urlPath }
}

export const isFileRule = (text: string): boolean => /^(?:read|write|edit)\s*\(/i.test(text)
