// Detects passwords, tokens and keys by their label or format. Every quantifier here is bounded or anchored,
// which prevents catastrophic backtracking.
import { truncateText } from './escape.ts'

/** A shell parses it as one literal word, so a logged command can still be evaluated. */
const MASK = 'REDACTED'

const SECRET_NAME = String.raw`(?:token|secret|passw(?:or)?d|passphrase|(?<=[a-z\d])[_-](?:pass|pwd|key)|(?:api|access|secret|private)key|auth|credentials?)`
/** Excludes variables, substitutions and wildcards, which are not literal secrets. */
const UNQUOTED_VALUE = String.raw`(?![$*{(<-]|(?:true|false|none|null)\b)[^\s"'\\;&|,)}\x60]+`
const QUOTED_VALUE = String.raw`(?<=')[^'\n]{1,4096}(?=')|(?<=")(?!\$)[^"\\\n\x60]{1,4096}(?=\\?")`
const QUOTE = String.raw`(?:\\?["'])?`

/** Prefixes that precede a secret. */
const LABELS = [
  String.raw`\bbearer `,
  String.raw`\b(?:authorization|cookie|x-[\w-]{0,30}${SECRET_NAME}|api-key|private-token)${QUOTE}: ?${QUOTE}(?:(?:bearer|basic|token) )?(?!(?:bearer|basic|token) )`,
  String.raw`${SECRET_NAME}=${QUOTE}`,
  String.raw`${SECRET_NAME}${QUOTE} ?[=:] ?\\?["']`,
  String.raw`${SECRET_NAME}: (?=[\w+/-]{0,99}\d)`,
  String.raw`\s--?(?:[\w-]{0,30}${SECRET_NAME}) ${QUOTE}`,
  String.raw`\s(?:-u|--user)[ =]?${QUOTE}[\w.@-]{1,99}:(?!\d+\b)`,
  // An INI file or `aws configure set`. In source code, a call or a member access follows instead.
  String.raw`${SECRET_NAME} = (?=[\w+/=-]{6,4096}(?:$|[\s"'\\]))`,
  String.raw`\bset [\w.]{0,60}${SECRET_NAME} ${QUOTE}`,
  // These programs take a password in a short option, which means something else to most others.
  String.raw`\b(?:login|sshpass|mongo(?:sh|dump|restore)?)\b[^\n;|&]{0,200}? -p ?${QUOTE}`,
  String.raw`\b(?:redis|valkey)-cli\b[^\n;|&]{0,200}? -a ?${QUOTE}`,
  String.raw`\b(?:mysql|mariadb)[\w-]{0,9}\b[^\n;|&]{0,200}? -p(?! )${QUOTE}`,
  // An attached `-p` value counts as a password only after a user name option.
  String.raw`\s(?:-u|--user)[ =]?[\w.-]{1,99}(?: \S{1,99}){0,4}? -p${QUOTE}`,
]

const LABELLED_SECRET = new RegExp(`(${LABELS.join('|')})(?:${QUOTED_VALUE}|${UNQUOTED_VALUE})`, 'gi')

/** A password may itself contain `:` and `@`, so it extends to the authority's last `@`. */
const URL_CREDENTIAL = /(:\/\/[^\s/:@]{0,200}:|https?:\/\/(?![^\s/:@]{0,200}:))(?!\$)[^\s/"']{1,500}(?=@)/g

const TOKEN_FORMATS = new RegExp(
  [
    String.raw`(?<=-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[^-]{16,}`,
    String.raw`\b(?:sk|[sr]k_(?:live|test)|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi)[-_](?=[\w-]{0,200}[\dA-Z])[\w-]{12,}`,
    String.raw`\b(?:AKIA|ASIA)[A-Z\d]{12,}|\bAIza[\w-]{20,}|\beyJ[\w-]{8,999}\.[\w.-]{8,}`,
    // A long random string. A commit hash has no capitals, and an identifier rarely has several separate digits.
    String.raw`(?<![A-Za-z\d])(?=[a-z\d]{0,99}[A-Z])(?=(?:[A-Za-z]{1,99}\d|\d{1,9}[A-Za-z]){4})[A-Za-z\d]{24,}`,
  ].join('|'),
  'g',
)

export const maskSecrets = (text: string): string =>
  text.replace(TOKEN_FORMATS, MASK).replace(URL_CREDENTIAL, `$1${MASK}`).replace(LABELLED_SECRET, `$1${MASK}`)

/** No pattern above needs more context than this. */
const MAX_SECRET_LENGTH = 8192

/** Masks before it truncates, since the start of a secret is not recognisable without its end. */
export function maskAndTruncate(text: string, maxLength: number): string {
  const prefix = text.slice(0, maxLength + MAX_SECRET_LENGTH)
  return truncateText(maskSecrets(prefix), maxLength)
}

export const hasSecret = (text: string): boolean => maskSecrets(text) !== text

const SECRET_KEY = new RegExp(`(?:${SECRET_NAME}|^authorization|^cookie)$`, 'i')

/** Copies `data`, masking the secrets in each string and the whole value of a key such as `password`. */
export const maskSecretsDeep = <T>(data: T): T =>
  JSON.parse(
    JSON.stringify([data], (key, value: unknown) =>
      typeof value !== 'string' ? value : SECRET_KEY.test(key) && value ? MASK : maskSecrets(value),
    ),
  )[0] ?? undefined
