import type { ExecutionContext } from '../operations.ts'
import { UNRESOLVED } from '../words.ts'

/** Assignments that only affect a program's reporting, and that an `allow` rule therefore ignores. */
export const SAFE_ASSIGNMENT =
  /^(?:(?:CI|DEBUG|VERBOSE|NODE_ENV|LANG|LC_[A-Z]+|TZ|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|PYTHONHASHSEED)=[\w.,:*+/-]*|(?:GIT_|GH_)?PAGER=(?:cat)?|IFS=[^\0]*)$/

/** Variables that the shell or later programs act on, even if the line does not export them. */
export const SENSITIVE_VARIABLE =
  /^(?:BASH|LD_|DYLD_|GIT_|GH_|GO[A-Z]|DOCKER_|KUBE|AWS_|PIP_|NODE_|PYTHON|PERL|RUBY|XDG_|DSH_|SSH_|NPM_|npm_|PS\d|LESS)|(?:PATH|HOME|PAGER|EDITOR|OPTS|OPTIONS|FLAGS|IGNORE|_CONFIG|_COMMAND|PROXY|proxy)$|^(?:IFS|ENV|SHELL|VISUAL|TMPDIR|PWD|OLDPWD|POSIXLY_CORRECT)$/

/** A variable's value counts as known only if the script has exactly one site that could assign it. */
export class ShellVariables {
  private readonly text: string | undefined
  private readonly executionContext: ExecutionContext
  private readonly values = new Map<string, string>()
  private readonly assigned: string[] = []
  private counts: Map<string, number> | undefined

  /** Without `text`, no value is known. */
  constructor(text: string | undefined, executionContext: ExecutionContext) {
    this.text = text
    this.executionContext = executionContext
  }

  get mayRedirectCd(): boolean {
    return this.countAssignments('CDPATH') > 0
  }

  get(name: string, directories: readonly string[] = []): string {
    const inherited = {
      HOME: this.executionContext.homeDirectory,
      DSH_HOME: this.executionContext.dshHome,
      PWD: directories.length === 1 && directories[0],
    }
    if (Object.hasOwn(inherited, name) && this.countAssignments(name) === 0)
      return inherited[name as keyof typeof inherited] || UNRESOLVED
    return this.values.get(name) ?? UNRESOLVED
  }

  set(name: string, value: string): void {
    const isSpecial = /^(?:_|BASH\w*|RANDOM|SECONDS|LINENO|REPLY|(?:OLD)?PWD|OPT(?:ARG|IND))$/.test(name)
    if (this.text === undefined || isSpecial || this.countAssignments(name) !== 1 || this.countAssignments('IFS') > 0)
      return
    this.values.set(name, value)
    this.assigned.push(name)
  }

  /** Runs `callback`, which models conditional or subshell code, and then discards its assignments. */
  withRollback<T>(callback: () => T): T {
    const { length } = this.assigned
    const result = callback()
    for (const name of this.assigned.splice(length)) this.values.delete(name)
    return result
  }

  /** Counts the sites that could assign `name`: before `=` or a subscript, in a loop header, or in `{name}>`. */
  private countAssignments(name: string): number {
    if (!this.counts) {
      this.counts = new Map()
      const assignmentPattern =
        /(?<![\w$])(\w+)(?=\s?(?:[-+*/%&|^:]|<<|>>)?=|\[|\+\+|--|\}[<>])|(?:\bfor\s+|\bcoproc\s+|\+\+|--)(\w+)/g
      for (const [, before, after] of (this.text ?? '').replace(/\\\n|['"\\]/g, '').matchAll(assignmentPattern)) {
        const found = before ?? after ?? ''
        this.counts.set(found, (this.counts.get(found) ?? 0) + 1)
      }
    }
    return this.counts.get(name) ?? 0
  }
}
