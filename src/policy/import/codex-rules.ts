import { UserFacingError } from '../../base/user-facing-error.ts'
import { quoteShellWord } from '../../calls/words.ts'
import { getEntryRule, type RuleEntry, type Verdict } from '../schema.ts'
import { ImportedRules, withExceptions, withNote } from './imported-rules.ts'

/** The maximum number of rules that one pattern's alternatives may expand to. */
const MAX_ALTERNATIVES = 1000

const DECISIONS: Record<string, Verdict> = { allow: 'allow', prompt: 'ask', forbidden: 'deny', deny: 'deny' }
const PARAMETERS = {
  prefix_rule: ['pattern', 'decision', 'match', 'not_match', 'justification', 'canonical_matching'],
  network_rule: ['host', 'protocol', 'decision', 'justification'],
}
const PORTS: Record<string, string> = { http: ':80', https: ':443' }
const TOKEN = /#[^\n]*|r?(?:"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')|\w+|\S/g
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', '\n': '', '\\': '\\', '"': '"', "'": "'" }

type Literal = string | boolean | Literal[]

/** Reads the literal arguments of a Starlark call. Nothing is evaluated. */
class StarlarkArgumentParser {
  private readonly tokens: readonly string[]
  private position: number

  constructor(tokens: readonly string[], position: number) {
    this.tokens = tokens
    this.position = position
  }

  /** Returns undefined if any argument is not a literal. */
  parseArguments(parameters: readonly string[]): Map<string, Literal> | undefined {
    const values = new Map<string, Literal>()
    while (!this.consumeToken(')')) {
      const name =
        this.tokens[this.position + 1] === '=' ? this.tokens[(this.position += 2) - 2] : parameters[values.size]
      const value = this.parseLiteral(0)
      if (name === undefined || value === undefined || !this.consumeItemEnd(')')) return undefined
      values.set(name, value)
    }
    return values
  }

  private consumeToken(token: string): boolean {
    return this.tokens[this.position] === token && ++this.position > 0
  }

  private consumeItemEnd(closing: string): boolean {
    return this.consumeToken(',') || this.tokens[this.position] === closing
  }

  private parseLiteral(depth: number): Literal | undefined {
    if (depth < 4 && this.consumeToken('[')) {
      const items: Literal[] = []
      while (!this.consumeToken(']')) {
        const item = this.parseLiteral(depth + 1)
        if (item === undefined || !this.consumeItemEnd(']')) return undefined
        items.push(item)
      }
      return items
    }
    if (this.consumeToken('True')) return true
    if (this.consumeToken('False') || this.consumeToken('None')) return false
    const [, raw, , text] = /^(r?)("""|'''|"|')([^]*)\2$/.exec(this.tokens[this.position++] ?? '') ?? []
    return raw
      ? text
      : text?.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])/g, (escapeSequence, code: string) =>
          code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? escapeSequence),
        )
  }
}

/** Returns one `bash(...)` rule for each combination of the alternatives in `pattern`. */
function expandPrefixPattern(pattern: Literal | undefined): string[] {
  if (!Array.isArray(pattern) || pattern.length === 0) return []
  let commands = ['']
  for (const element of pattern) {
    const words = [element].flat()
    if (!words.every(word => typeof word === 'string') || commands.length * words.length > MAX_ALTERNATIVES) return []
    commands = commands.flatMap(prefix => words.map(word => `${prefix}${quoteShellWord(word)} `))
  }
  return commands.map(command => `bash(${command}*)`)
}

function convertRuleCall(values: ReadonlyMap<string, Literal>, verdict: Verdict): RuleEntry[] {
  const [host, note] = [values.get('host'), values.get('justification')]
  // `canonical_matching` also matches canonically equivalent Unicode.
  const listForms = (rule: string) =>
    values.get('canonical_matching') && verdict !== 'allow'
      ? [rule, rule.normalize('NFC'), rule.normalize('NFD')]
      : rule
  if (typeof host !== 'string')
    return expandPrefixPattern(values.get('pattern'))
      .flatMap(listForms)
      .map(rule => withNote(rule, note))
  const name = host.trim().replace(/:\d+$/, '')
  if (verdict !== 'allow') return [withNote(`url(${name})`, note)]
  // A `network_rule` applies only to the connections of commands, and has no wildcards.
  const rule = `url(${name}${PORTS[String(values.get('protocol'))] ?? ''})`
  return name.includes('*') ? [] : [withExceptions(withNote(rule, note), ['web_fetch', 'mcp__*'])]
}

/** Converts the literal `prefix_rule` and `network_rule` calls of a `*.rules` file. */
export function convertCodexRules(path: string, text: string, isTrusted = true): ImportedRules {
  const source = text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ')
  const matches = [...source.matchAll(TOKEN)].filter(([token]) => !token.startsWith('#'))
  const tokens = matches.map(([token]) => token)
  const imported = new ImportedRules(isTrusted)
  const hasControlFlow = /(?:^|\n)(?:if|def|for)\b/.test(source)
  let [line, lastOffset] = [1, -1]
  matches.forEach(({ 0: token, index: offset }, position) => {
    if (!/^(?:prefix|network)_rule$/i.test(token) && !(token.endsWith('_rule') && tokens[position + 1] === '(')) return
    line += source.slice(Math.max(0, lastOffset), offset).split('\n').length - 1
    lastOffset = offset
    const parameters = token === 'prefix_rule' || token === 'network_rule' ? PARAMETERS[token] : undefined
    const values =
      parameters && tokens[position + 1] === '('
        ? new StarlarkArgumentParser(tokens, position + 2).parseArguments(parameters)
        : undefined
    const decision = String(values?.get('decision') ?? 'allow')
      .trim()
      .toLowerCase()
    const verdict = values && Object.hasOwn(DECISIONS, decision) ? DECISIONS[decision] : undefined
    // An indented rule may be inside a condition or a function that never ran.
    const mayNotRun = verdict === 'allow' && hasControlFlow && offset > 0 && source[offset - 1] !== '\n'
    // An unknown parameter may narrow an allow.
    const mayBeNarrower = verdict === 'allow' && values?.keys().some(name => !parameters?.includes(name))
    const entries = values && verdict && !mayNotRun && !mayBeNarrower ? convertRuleCall(values, verdict) : []
    // An unparsable rule could have forbidden any command.
    imported.addConverted(verdict ?? 'deny', entries, `:${line}`, token, ['bash(text=*)'])
  })
  if (lastOffset < 0) throw new UserFacingError('import.noPrefixRules', { path })
  if (imported.rules.allow?.some(entry => getEntryRule(entry).startsWith('bash('))) {
    imported.addImplied('ask', ['bash'])
    imported.notes.push({ key: 'import.staysInSandbox' })
  }
  return imported
}
