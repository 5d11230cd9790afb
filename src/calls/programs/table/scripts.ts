// Detects side effects in sed, awk and jq scripts. Unrecognized syntax counts as a side effect.
import { UNRESOLVED } from '../../words.ts'

/** Reads a sed script, in GNU's dialect. */
class SedParser {
  private readonly script: string
  private offset = 0

  constructor(script: string) {
    this.script = script
  }

  /** The files that it reads, or undefined if it may write a file or run a command. */
  parseScript(): string[] | undefined {
    const files: string[] = []
    while ((this.consume(/[\s;]*/y), this.offset < this.script.length)) {
      if (!this.parseAddress() || (this.consume(/[ \t]*,[ \t]*/y) && !this.parseAddress())) return undefined
      const [letter = ''] = this.consume(/[ \t!]*[^]?/y).slice(-1)
      if (letter === 'r' || letter === 'R') files.push(this.consume(/[^\n]*/y).trim())
      else if (!this.parseCommand(letter)) return undefined
    }
    return files
  }

  private consume(pattern: RegExp): string {
    pattern.lastIndex = this.offset
    const [text = ''] = pattern.exec(this.script) ?? []
    this.offset += text.length
    return text
  }

  private parseAddress(): boolean {
    if (this.consume(/[+~]?\d+(?:~\d+)?|\$/y)) return true
    const opening = this.consume(/\/|\\[^\n]/y)
    if (opening && !this.skipPastDelimiter(opening.slice(-1), true)) return false
    if (opening) this.consume(/[IM]*/y)
    return true
  }

  private parseCommand(letter: string): boolean {
    if (letter === '#') this.consume(/[^\n]*/y)
    else if (/[aic]/.test(letter)) this.skipPastDelimiter('\n', false)
    else if (/[:btT]/.test(letter)) this.consume(/[ \t]*[\w-]*/y)
    else if (/[lqQ]/.test(letter)) this.consume(/[ \t]*\d*/y)
    else if (letter === 's' || letter === 'y') {
      const delimiter = this.consume(/[^\n\\[]/y)
      if (!delimiter || !this.skipPastDelimiter(delimiter, letter === 's') || !this.skipPastDelimiter(delimiter, false))
        return false
      this.consume(/[gpiImM\d \t]*/y)
    } else if (!/[{}=dDgGhHnNpPxzF]/.test(letter)) return false
    return /[{#aic]/.test(letter) || /^[ \t]*(?:[;\n}#]|$)/.test(this.script.slice(this.offset, this.offset + 200))
  }

  /** Moves past the next delimiter that is not escaped. */
  private skipPastDelimiter(delimiter: string, isRegex: boolean): boolean {
    while (this.offset < this.script.length) {
      const letter = this.script.charAt(this.offset++)
      if (letter === delimiter) return true
      if (letter === '\\') this.offset++
      else if (letter === '\n') return false
      else if (letter === '[' && isRegex && !this.consume(/\^?\]?(?:\[:\w+:\]|\[(?![:.=])|[^[\]\n]){0,256}\]/y))
        return false
    }
    return false
  }
}

/** The files that a sed script reads. Undefined if it may write a file or run a command. */
export const listSedScriptFiles = (script: string): string[] | undefined => new SedParser(script).parseScript()

export function isPrintOnlyAwkScript(script: string): boolean {
  const firstPrint = script.indexOf('print')
  const redirects = firstPrint >= 0 && /[>|]/.test(script.slice(firstPrint).replaceAll('||', ''))
  return !redirects && !/system|getline|ARGV|@|\\\n/.test(script) && !script.includes(UNRESOLVED)
}

/** Whether the jq program `filter` uses `env` or `$ENV`. */
export function usesJqEnvironment(filter: string): boolean {
  // With an interpolation or a comment, quotes no longer delimit the string literals.
  const code = /\\\(|#/.test(filter) ? filter : filter.replace(/"(?:[^"\\]|\\.)*"?/gs, '""')
  return /(?<![\w.$])env\b(?!\s*:)|(?<![\w.])ENV\b/.test(code)
}
