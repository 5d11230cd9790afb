import * as fc from 'fast-check'

export const singleQuote = text => `'${text.replaceAll("'", "'\\''")}'`
const doubleQuote = text => `"${text.replace(/["$`\\]/g, '\\$&')}"`

/** Equivalent shell encodings of `word`. */
const QUOTING_STYLES = [
  word => word,
  word => word,
  singleQuote,
  doubleQuote,
  word => `\\${word}`,
  word => `${word[0]}""${word.slice(1)}`,
  word => `$'\\x${word.charCodeAt(0).toString(16)}'${word.slice(1)}`,
  word => `${word[0]}\\\n${word.slice(1)}`,
  word => `$(echo ' ${word}')`,
  word => `\${unset_name:-${word}}`,
  word => `{${word},}`,
]

/** Prefixes that still execute the command after them. */
const PREFIXES = [
  'A=1',
  'env',
  'env -u B C=1',
  'timeout -s 9 5',
  'nice -n1',
  'command',
  'stdbuf -oL',
  'nohup',
  'xargs',
  'setsid -w',
  '2>&1',
]

/** Shell constructs that still execute the nested `line`. */
const WRAPPERS = [
  line => `true && { ${line}\n}`,
  line => `false || ( ${line}\n)`,
  line => `other a | { ${line}\n} | other b`,
  line => `{ ${line}\n} & wait`,
  line => `other "$( ${line}\n)"`,
  line => `v=$( ${line}\n)`,
  line => `: \${v:-$( ${line}\n)}`,
  line => `: $(( 1 $( ${line}\n) ))`,
  line => `cat <( ${line}\n)`,
  line => `: \`${line.replace(/[`\\$]/g, '\\$&')}\n\``,
  line => `if other; then ${line}\nfi`,
  line => `for i in a; do ${line}\ndone`,
  line => `until ${line}\ndo break; done`,
  line => `case a in (a) ${line}\n;; esac`,
  line => `[[ $( ${line}\n) ]]`,
  (line, n) => `f${n}() { ${line}\n}; f${n}`,
  line => `eval ${singleQuote(line)}`,
  line => `bash -c ${doubleQuote(line)}`,
  line => `sudo -u me bash -ec ${singleQuote(line)}`,
  line => `bash <<< ${singleQuote(line)}`,
  line => `printf '%s\\n' ${singleQuote(line)} | bash`,
  (line, n) => `bash <<'E${n}'\n${line}\nE${n}`,
  (line, n) => `cat <<E${n}\n$( ${line}\n)\nE${n}`,
  (line, n) => `s${n}=${singleQuote(line)}; eval "$s${n}"`,
  line => `(trap ${singleQuote(line)} EXIT)`,
  line => `find . -maxdepth 0 -exec bash -c ${singleQuote(line)} \\;`,
  line => `other 'a; b' # it's text\n${line}`,
]

/** Generates lines that execute `words`, in random quoting, wrappers and nesting. */
export const createShellLineArbitrary = words =>
  fc
    .tuple(
      fc.tuple(...words.map(() => fc.constantFrom(...QUOTING_STYLES))),
      fc.array(fc.constantFrom(...PREFIXES), { maxLength: 2 }),
      fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 4 }),
    )
    .map(([quotingStyles, prefixes, wrappers]) =>
      wrappers.reduce(
        (line, wrap, index) => wrap(line, index),
        [
          ...prefixes.filter((each, index) => index === 0 || !/^(?:A=|command)/.test(each)),
          ...words.map((word, index) => quotingStyles[index](word)),
        ].join(' '),
      ),
    )
