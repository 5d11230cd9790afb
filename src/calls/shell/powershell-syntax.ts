// Parses the subset of PowerShell that can be analysed soundly: commands and side-effect-free expressions.
import { UNRESOLVED } from '../words.ts'

/** `UNRESOLVED` replaces text that is computed at run time. */
export interface Argument {
  /** More than one for `a, b`. */
  items: string[]
  /** It has no quotes, so it can be a parameter's name. */
  isBare?: boolean
  isBlock?: boolean
  /** A list with no space in it, which a program gets as one word. */
  isTight?: boolean
}

export interface Invocation {
  text: string
  args: Argument[]
  /** The previous pipeline stage. */
  after?: Invocation | 'value'
  /** It is inside braces, so it may run any number of times. */
  isNested: boolean
}

export type Statement =
  | Invocation
  | { operator: string; target: string }
  /** An assignment to a variable of the environment, as `NAME=VALUE`. */
  | { exported: string }

/** PowerShell treats typographic quotes and dashes as ASCII ones, and several other characters as spaces. */
const SPECIAL_CHARACTERS = String.raw`\u0085\u2013-\u2015\u2018-\u201e\0`
const SPACE = /(?:[ \t]|`\r?\n|<#[^]*?#>|#[^\r\n]*)+/y
const BARE_WORD = new RegExp(String.raw`[^\s'"\`$(){},;|&<>${SPECIAL_CHARACTERS}]+`, 'y')
const SINGLE_QUOTED = /'((?:[^'\u2018-\u201b\0]|'')*)'(?!')/y
const VARIABLE = /\$(?:((?:env:)?\w+|\?)(?![\w:?])|\{((?:env:)?\w+)\})/iy
const REDIRECT = /[1-6*]?>>?(?:&1|[ \t]*\$null\b)?/iy
const ARGUMENT_END = /(?=[ \t\r\n,;|&)}]|`\r?\n|$)/y
const STAGE_END = /(?=[\r\n;|)}]|&&|$)/y
const KEYWORD =
  /(?:function|filter|workflow|configuration|param|using|trap|class|enum|switch|data|begin|process|end|clean|dynamicparam|\.|cd[.\\]\S*|\w:)(?![^\s({;|&])/iy

/** PowerShell ends these words sooner than their next space, or gives them a meaning of their own. */
const UNUSUAL_WORD = /[@\]`]|--%|\.[$'"`]|-[a-z][\w-]*[.[`]|\$[\w:]+=/iy

const OPERATOR =
  /-[ci]?(?:eq|ne|[gl][te]|(?:not)?(?:like|match|contains|in)|replace|split)\b|-(?:join|and|or|not|is|f)\b|\.\.|[+-](?![-+=a-z])|[*/%,!](?!=)/iy
const TYPE = /\[(?:int|long|double|string|bool|array|pscustomobject|ordered)\]|\[math\]::\w+/iy
const METHOD =
  /^(?:trim(?:start|end)?|split|contains|(?:starts|ends)with|substring|indexof|to(?:string|lower|upper)|pad\w+)$/i
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' }

class UnsupportedSyntaxError extends Error {}

class PowerShellParser {
  readonly statements: Statement[] = []
  private readonly text: string
  private readonly getVariable: (name: string) => string
  private offset = 0
  private braceDepth = 0

  constructor(text: string, getVariable: (name: string) => string) {
    this.text = text
    this.getVariable = getVariable
  }

  /** Parses items up to `closer`, or to the end of the text. */
  parseList(closer?: RegExp, parseItem = () => void this.parseStatement()): void {
    for (this.skipWhitespace(/[\r\n;]/y); !this.consume(closer ?? /$/y); this.skipWhitespace(/[\r\n;]/y)) parseItem()
  }

  private consume(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.offset
    const match = pattern.exec(this.text) ?? undefined
    if (match) this.offset = pattern.lastIndex
    return match
  }

  private expectToken(pattern: RegExp): RegExpExecArray {
    const match = this.consume(pattern)
    if (!match) throw new UnsupportedSyntaxError()
    return match
  }

  private skipWhitespace(extraPattern?: RegExp): void {
    while (this.consume(SPACE) ?? (extraPattern && this.consume(extraPattern)));
  }

  /** Returns the statement's value if it is a plain string, and otherwise `UNRESOLVED`. */
  private parseStatement(): string {
    if (this.consume(/(?:if|while|for)\s*(?=\()|(?:try|do)\s*(?=\{)/iy)) return this.parseGroups()
    if (this.consume(/foreach\s*\(\s*\$(?!ps)\w+\s+in\s/iy)) return (this.parseList(/\)/y), this.parseGroups())
    if (this.consume(/(?:return|throw|exit|break|continue)(?![^\s;}])/iy)) return UNRESOLVED
    const [, isExported, name = ''] = this.consume(/\$(env:)?(?!ps)(\w+)[ \t]*(?:[-+]?=\s*|\+\+|--)/iy) ?? []
    if (name) {
      const isWhole = !/[-+]=?\s*$/.test(this.text.slice(Math.max(0, this.offset - 9), this.offset))
      const value = this.consume(STAGE_END) ? '' : this.parseStatement()
      if (isExported) this.statements.push({ exported: `${name.toUpperCase()}=${isWhole ? value : UNRESOLVED}` })
      return UNRESOLVED
    }
    let [stage, value]: [Invocation['after'], string] = [undefined, UNRESOLVED]
    for (;;) {
      const isValue: boolean =
        !stage && !!this.consume(/(?=[$'"(@[{!,]|-(?:not|join)\s|-?\d[\d.]*(?:[kmg]b)?(?![^\s,;|)}*/+]))/iy)
      value = isValue ? this.parseExpression() : UNRESOLVED
      stage = isValue ? 'value' : this.parseInvocation(stage)
      const [operator] = this.consume(/&&|\|\|?/y) ?? []
      if (!operator) return value
      if (operator !== '|') stage = undefined
      this.skipWhitespace(/[\r\n]/y)
    }
  }

  private parseGroups(): string {
    for (this.skipWhitespace(/[\r\n]/y); this.consume(/(?=[({])/y); this.skipWhitespace()) this.parseGroup()
    return this.consume(/\s*(?:elseif|else|catch|finally|until)\s*(?=[({])/iy) ? this.parseGroups() : UNRESOLVED
  }

  private parseGroup(): boolean {
    const [opener] = this.consume(/[$@]?\(|@?\{/y) ?? []
    if (opener === '@{')
      this.parseList(/\}/y, () => (this.expectToken(/(?:\w+|'\w*'|"[\w ()]*")[ \t]*=\s*/y), void this.parseStatement()))
    else if (opener === '{') {
      this.braceDepth++
      this.parseList(/\}/y)
      this.braceDepth--
    } else if (opener) this.parseList(/\)/y)
    return !!opener
  }

  private parseExpression(isIndex = false): string {
    const values = []
    for (this.skipWhitespace(); !this.consume(isIndex ? /\]/y : STAGE_END); this.skipWhitespace()) {
      if (this.consume(OPERATOR)) values.push((this.skipWhitespace(/[\r\n]/y), UNRESOLVED))
      else if (isIndex || !this.parseRedirect())
        values.push(
          this.consume(TYPE) ? UNRESOLVED : (this.consume(/\d+(?:\.\d+)?(?:[kmg]b)?\b/iy)?.[0] ?? this.parseValue()),
        )
    }
    return values.length === 1 ? (values[0] ?? UNRESOLVED) : UNRESOLVED
  }

  /** A string, variable or group, with any member accesses. Only string methods may be called. */
  private parseValue(): string {
    let value = this.parseGroup()
      ? UNRESOLVED
      : (this.parseHereString() ?? this.parseQuoted() ?? this.parseSubstitution())
    for (let member; (member = this.consume(/\.(\w+)([({])?|\[|\??\.(?=[$'"(])|::/y)); value = UNRESOLVED) {
      const [sign, name, isCall] = member
      if (sign === '[') this.parseExpression(true)
      else if (!name || (isCall && (isCall === '{' || !METHOD.test(name)))) throw new UnsupportedSyntaxError()
      else if (isCall) this.parseList(/\)/y)
    }
    return value
  }

  private parseSubstitution(): string {
    if (this.consume(/\$\(/y)) return (this.parseList(/\)/y), UNRESOLVED)
    const [, name, inBraces] = this.expectToken(VARIABLE)
    return this.getVariable((name ?? inBraces ?? '').toLowerCase())
  }

  private parseEscape(): string | undefined {
    const [, letter] = this.consume(/`([^\r\n])/y) ?? []
    return letter && (ESCAPES[letter] ?? (/[0abefuv]/.test(letter) ? UNRESOLVED : letter))
  }

  private parseInterpolated(plain: RegExp, end: RegExp): string {
    let text = ''
    while (!this.consume(end))
      text += this.consume(plain)?.[0].replace(/^""$/, '"') ?? this.parseEscape() ?? this.parseSubstitution()
    return text
  }

  private parseQuoted(): string | undefined {
    if (this.consume(/"/y)) return this.parseInterpolated(/[^"`$\u201c-\u201e\0]+|""|\$(?=[\s"])/y, /"(?!")/y)
    return this.consume(SINGLE_QUOTED)?.[1]?.replaceAll("''", "'")
  }

  private parseHereString(): string | undefined {
    const [, quote] = this.consume(/@(['"])[ \t]*(?=\r?\n)/y) ?? []
    if (!quote) return undefined
    const plain =
      quote === '"' ? /[^`$\r\n\0]+|\$(?=\s)|[\r\n](?![\u201c-\u201e]@)/y : /[^\r\n\0]+|[\r\n](?![\u2018-\u201b]@)/y
    return this.parseInterpolated(plain, quote === '"' ? /(?:\r\n?|\n)"@/y : /(?:\r\n?|\n)'@/y).replace(/^\r?\n/, '')
  }

  private parseWord(): string {
    if (this.consume(/(?=['"({]|[$@]\(|@[{'"]|\$[\w:]+[.[])/y)) return this.parseValue()
    if (this.consume(UNUSUAL_WORD)) throw new UnsupportedSyntaxError()
    let text = ''
    do text += this.consume(BARE_WORD)?.[0] ?? this.parseQuoted() ?? this.parseEscape() ?? this.parseSubstitution()
    while (!this.consume(ARGUMENT_END))
    return text
  }

  private parseArgument(): Argument {
    const start = this.offset
    const items = [this.parseWord()]
    for (
      let end = this.offset;
      this.skipWhitespace(), this.consume(/,/y) ?? void (this.offset = end);
      end = this.offset
    )
      items.push((this.skipWhitespace(/[\r\n]/y), this.parseWord()))
    this.expectToken(ARGUMENT_END)
    const sourceText = this.text.slice(start, this.offset)
    return {
      items,
      isBare: sourceText.startsWith('-'),
      isBlock: sourceText.startsWith('{'),
      isTight: !/\s,|,\s/.test(sourceText),
    }
  }

  private parseRedirect(): boolean {
    const [sourceText] = this.consume(REDIRECT) ?? []
    if (sourceText?.endsWith('>'))
      this.statements.push({
        operator: sourceText.replace(/^[^>]/, ''),
        target: (this.skipWhitespace(), this.parseWord()),
      })
    return !!sourceText
  }

  private parseInvocation(after: Invocation['after']): Invocation {
    const start = this.offset
    if (this.consume(KEYWORD)) throw new UnsupportedSyntaxError()
    const isCalled = this.consume(/&[ \t]*/y)
    const [sign] = this.consume(/[%?](?=\{)|(?:foreach|where)(?:-object)?(?=\{)/iy) ?? []
    if (!isCalled && !sign && this.consume(/(?=['"$(@{>[+-]|[\d*]>)/y)) throw new UnsupportedSyntaxError()
    const args: Argument[] = [{ items: [sign ?? this.parseWord()] }]
    const invocation = { text: '', args, after, isNested: this.braceDepth > 0 }
    try {
      for (this.skipWhitespace(); !this.consume(STAGE_END); this.skipWhitespace())
        if (!this.parseRedirect()) args.push(this.parseArgument())
    } finally {
      // A partly parsed invocation may be enough for a denial.
      this.statements.push(Object.assign(invocation, { text: this.text.slice(start, this.offset).trim() }))
    }
    return invocation
  }
}

/** Returns the statements in execution order. `isWhole` is false if parsing stopped at unsupported syntax. */
export function parsePowerShell(text: string, getVariable: (name: string) => string = () => UNRESOLVED) {
  const parser = new PowerShellParser(text, getVariable)
  try {
    parser.parseList()
    return { statements: parser.statements, isWhole: true }
  } catch (error) {
    if (!(error instanceof UnsupportedSyntaxError)) throw error
    return { statements: parser.statements, isWhole: false }
  }
}
