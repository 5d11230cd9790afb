// Programs that print files or system information.
import {
  defineReadOnlyProgram,
  addMetadataReads,
  addReads,
  addRecursiveReads,
  addReadThenWrites,
  ignoreOperands,
} from '../operands.ts'
import type { OperandHandler, Program, Programs, ParsedCommand } from '../program.ts'

const defineSafeProgram = (operands: OperandHandler, options = '', overrides: Program = {}) =>
  defineReadOnlyProgram(operands, options, { hasOnlySafeOptions: true, ...overrides })

/** Its options end at the first operand, after which a word with a dash is data. */
const defineTextCommand = (options = '', overrides: Program = {}) =>
  defineSafeProgram(ignoreOperands, options, { inOrder: true, freeText: true, ...overrides })

const getArgumentValues = ({ args }: ParsedCommand): string[] => args.map(word => word.value)

/** The second operand is an output file, even if it starts with a dash. */
const SINGLE_INPUT: Program = {
  inOrder: true,
  behavior: ({ commandOperands }) => commandOperands.length <= 1 && !commandOperands[0]?.splits && 'read-only',
}

/** BSD's `e` modifier and the `environ` column print the environment of each process. procps reads `-axe` as `axe`. */
const checkPsArguments: OperandHandler = (_, effects) => {
  const values = getArgumentValues(effects.command)
  const printsEnvironment = (value: string, index: number) =>
    /\benv(?:iron)?\b|^-\w*oenv/.test(value) ||
    (/^(?:-(?=\w*x))?[^\W_oOkU]*e/.test(value) && !/^(?:-?[a-zA-Z]*[oOkUC]|--sort|-u)$/.test(values[index - 1] ?? ''))
  if (values.some(printsEnvironment)) effects.addEnvironmentRead()
}

const HEAD_TAIL_OPTIONS = '-# -[qvz] -n|--lines= -c|--bytes= --quiet --silent --verbose'

export const READ_ONLY_PROGRAMS: Programs = {
  'true, false, :, exit, return, break, continue, shift': defineTextCommand('', {
    isTransient: true,
    examples: { readOnly: ['exit 1', 'exit $?', 'return -1', ': "${A:-b}"'] },
  }),
  // `-p NAME` assigns a variable, and an unknown word could be that option.
  wait: defineReadOnlyProgram(ignoreOperands, '-[fn]', {
    isTransient: true,
    builtin: true,
    examples: { readOnly: ['wait', 'wait -n 1'], changes: ['sleep 0 & wait -n -p PATH; ls', 'wait "$X"'] },
  }),
  'test, [': defineTextCommand('-[abcdefgGhkLnNoOprsStuwxz]', {
    singleDashLong: true,
    isTransient: true,
    builtin: true,
    behavior: command => !getArgumentValues(command).some(value => /^-[vR]$/.test(value)) && 'read-only',
    examples: { readOnly: ['[ -f a -a ! -d "$X" ]', '[ "$X" -eq -1 ]'], changes: ['test -v a', '[ ! -v a ]'] },
  }),
  echo: defineTextCommand('-[neE]', {
    examples: { readOnly: ['echo -n a', 'echo "--- a ---"', 'echo "-> $X"', 'echo use --force'] },
    getOutput: command => {
      const line = getArgumentValues(command).join(' ')
      return /^-|\\/.test(line) ? undefined : `${line}\n`
    },
  }),
  printf: defineTextCommand('', {
    builtin: true,
    // Both `-v NAME` and `%n` set a variable.
    behavior: ({ args }) => {
      const [format, next] = args[0]?.value === '--' ? args.slice(1) : args
      const setsVariable = /%[^a-km-zA-K%]*[hjlqtzL]*n|\0/.test(format?.value.replaceAll('%%', '') ?? '')
      return !/^(?:-v|-?\0)/.test(args[0]?.value ?? '') && !format?.splits && !(next && setsVariable) && 'read-only'
    },
    getOutput: command => {
      const [format = '', ...rest] = getArgumentValues(command)
      if (format === '%s\\n') return rest.map(value => `${value}\n`).join('')
      return /^-|%|\\[^n]|\0/.test(format) ? undefined : format.replaceAll('\\n', '\n')
    },
    examples: {
      readOnly: [String.raw`printf '%-9s\n' "$X"`, 'printf "100%%n" a'],
      changes: ['printf -v PATH .', "printf '%n' PATH", "printf -- 'a%5ln' PATH", 'printf "a$F" PATH'],
    },
  }),
  pwd: defineSafeProgram(ignoreOperands, '-[LP]', {
    getOutput: ({ args }, { workingDirectories: directories }) =>
      args[0] || directories[1] ? undefined : directories[0],
  }),
  'sleep, expr, whoami, groups': defineTextCommand('', { examples: { readOnly: ['sleep 1', 'expr -1 + "$X"'] } }),
  // On macOS it runs its operands as a command.
  arch: defineReadOnlyProgram(ignoreOperands, '', {
    behavior: ({ commandOperands }) => commandOperands.length === 0 && 'read-only',
    wrapper: { requiredRule: 'both' },
    examples: { readOnly: ['arch'], changes: ['arch make'], risky: ['arch -arm64 rm -rf src'] },
  }),
  seq: defineSafeProgram(ignoreOperands, '-# -w -f= -s='),
  id: defineSafeProgram(ignoreOperands, '-[ugGnr]'),
  uname: defineSafeProgram(ignoreOperands, '-[amnoprsv] --all'),
  nproc: defineSafeProgram(ignoreOperands, '--all'),
  uptime: defineSafeProgram(ignoreOperands, '-[ps]'),
  free: defineSafeProgram(ignoreOperands, '-[bkmghtw]'),
  df: defineSafeProgram(ignoreOperands, '-[ahHiklmPT] --total'),
  ps: defineSafeProgram(
    checkPsArguments,
    '-[aAdefFHjlLmrTuwx] -o= -O= -p|--pid= -U= -C= --ppid= --sort= --forest --no-headers',
    {
      examples: {
        readOnly: ['ps aux', 'ps -ef', 'ps -eo pid,etime', 'ps axo user', 'ps -C node', 'ps -u dev', 'ps -p "$P"'],
        secret: ['ps e', 'ps auxeww', 'ps -auxe', 'ps -p 1 eww', 'ps -o pid,environ'],
      },
    },
  ),
  pgrep: defineSafeProgram(ignoreOperands, '-[acfilnovx] -u= -U= -P='),
  basename: defineSafeProgram(ignoreOperands, '-a -s='),
  dirname: defineSafeProgram(ignoreOperands),
  'realpath, readlink': defineSafeProgram(ignoreOperands, '-[efmnqsLP] --relative-to='),
  tr: defineSafeProgram(ignoreOperands, '-[cCdst]', { inOrder: true }),
  'which, whereis, getconf': defineSafeProgram(ignoreOperands, '-[abs]'),
  type: defineSafeProgram(ignoreOperands, '-[afptP]'),
  hostname: defineReadOnlyProgram(ignoreOperands, '-[sfiId]', {
    network: 'fetches',
    behavior: ({ commandOperands }) => commandOperands.length === 0 && 'read-only',
    examples: { readOnly: ['hostname -s'], changes: ['hostname x', 'hostname -F f'] },
  }),
  date: defineReadOnlyProgram(
    ignoreOperands,
    '-[ujR] --utc -d|--date= -r|--reference= -v= -I|--iso-8601? --rfc-3339= -f|--file<!',
    {
      // Any other operand sets the clock.
      behavior: ({ commandOperands }) => commandOperands.every(word => word.value.startsWith('+')) && 'read-only',
      examples: { readOnly: ['date -u +%s', "date -d '-1 day'"], changes: ['date -s now', 'date 0101'] },
    },
  ),

  cat: defineSafeProgram(addReads, '-[AbeEnstTuv] --number --show-all', {
    getOutput: ({ args }, { input }) => (args.length === 0 ? input : undefined),
    examples: { readOnly: ['cat -n a', 'cat $F', '/usr/bin/cat a'], changes: ['cat --odd a', './cat a', 'cat a > b'] },
  }),
  'tac, rev, zcat, cksum': defineSafeProgram(addReads),
  head: defineSafeProgram(addReads, HEAD_TAIL_OPTIONS),
  tail: defineSafeProgram(addReads, `${HEAD_TAIL_OPTIONS} -[Fr] -f|--follow?`),
  wc: defineSafeProgram(addReads, '-[L] -c|--bytes -m|--chars -l|--lines -w|--words'),
  nl: defineSafeProgram(addReads, '-p -b= -d= -f= -h= -i= -l= -n= -s= -v= -w='),
  cut: defineSafeProgram(
    addReads,
    '-[nsz] -b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= --complement --output-delimiter=',
  ),
  paste: defineSafeProgram(addReads, '-s -d='),
  column: defineSafeProgram(addReads, '-[tx] -c= -s='),
  comm: defineSafeProgram(addReads, '-[123i]'),
  cmp: defineSafeProgram(addReads, '-[bls] -i= -n= --silent --quiet'),
  join: defineSafeProgram(addReads, '-i -a= -e= -j= -o= -t= -v= -1= -2='),
  'fold, fmt': defineSafeProgram(addReads, '-# -s -w='),
  'expand, unexpand': defineSafeProgram(addReads, '-[ai] -t='),
  od: defineSafeProgram(addReads, '-[abcdfilosvx] -A= -j= -N= -t= -w?'),
  hexdump: defineSafeProgram(addReads, '-[bcCdovx] -e= -n= -s='),
  'md5sum, sha1sum, sha256sum, sha512sum': defineSafeProgram(addReads, '-[bt] -c|--check --tag --quiet --status'),
  shasum: defineSafeProgram(addReads, '-[bct] -a='),
  // `@FILE` takes arguments from that file, and the error messages print them.
  strings: defineReadOnlyProgram(
    (words, effects) => words.forEach(word => effects.addRead({ ...word, value: word.value.replace(/^@/, '') })),
    '-# -[af] -n= -t= -e=',
    { examples: { secret: ['strings @.env'] } },
  ),
  base64: defineReadOnlyProgram(addReads, '-[Di] -d|--decode -w|--wrap= -o|--output>'),
  file: defineReadOnlyProgram(addReads, '-[bhiIkLNs] --brief --mime --mime-type --mime-encoding -f|--files-from<', {
    examples: { readOnly: ['file -b a'], changes: ['file -C -m a', 'file -z a'] },
  }),
  diff: defineReadOnlyProgram(
    addRecursiveReads,
    `-[aBbcdEeiNnpqrsTtuwyZ] -U= -C= -W|--width= -x|--exclude= -I= --label= --unified? --context? --color? --brief
    --recursive --new-file --side-by-side --suppress-common-lines --ignore-all-space --ignore-space-change
    --ignore-blank-lines --strip-trailing-cr --from-file< --to-file<`,
    { examples: { readOnly: ['diff -ru a b'], changes: ['diff -l a b'] } },
  ),
  sort: defineReadOnlyProgram(
    addReads,
    `-[bcCdfghiMmRsVz] -n|--numeric-sort -r|--reverse -u|--unique --version-sort --human-numeric-sort -k|--key=
    -t|--field-separator= -S= -o|--output> -T|--temporary-directory=! --compress-program=!`,
    {
      examples: {
        readOnly: ['sort -t: -k2 -rn a'],
        changes: ['sort -uof a', 'sort --out=f a', 'sort --compress-program=x a', 'sort -k -o f', 'sort $F'],
      },
    },
  ),
  uniq: defineReadOnlyProgram(addReadThenWrites, '-[Dz] -c|--count -d|--repeated -i -u|--unique -f= -s= -w=', {
    ...SINGLE_INPUT,
    examples: { readOnly: ['uniq -c a'], changes: ['uniq a b', 'uniq a -c'] },
  }),
  xxd: defineReadOnlyProgram(addReadThenWrites, '-[abeipru] -ps -l= -s= -c= -g=', {
    ...SINGLE_INPUT,
    singleDashLong: true,
    examples: { readOnly: ['xxd -l 16 a'], changes: ['xxd a b', 'xxd -r -ps a src/x'] },
  }),

  ls: defineSafeProgram(
    addMetadataReads,
    `-[1aABbCcdFfGgHhIikLlmnOopQqRrSsTtUuvwXx] --all --almost-all --color? --classify? --directory --full-time --recursive
    --group-directories-first --human-readable --reverse --hide= --ignore= --sort= --time= --time-style=`,
    { examples: { readOnly: ['ls -la .env'] } },
  ),
  stat: defineSafeProgram(addMetadataReads, '-[Lftx] -c|--format= --printf='),
  du: defineSafeProgram(
    addMetadataReads,
    '-[abcHhkLmsx] -d|--max-depth= --exclude= --apparent-size --summarize --human-readable',
  ),
  // It takes each value from the next word, even in the middle of `-Lo`.
  tree: defineReadOnlyProgram(
    addMetadataReads,
    '-[aCdDfFhinpsu] -L= -I= -P= -o> --dirsfirst --noreport --prune --gitignore --du --charset=',
    {
      singleDashLong: true,
      examples: { readOnly: ['tree -a -L 2 src'], changes: ['tree -o f', 'tree -Lo 1 out', 'tree -R -L 1'] },
    },
  ),
}
