// Shells, and programs that run the command which follows their own arguments.
import { UNRESOLVED, createWord, type Word } from '../../words.ts'
import { ignoreOperands } from '../operands.ts'
import { hasOption, getOptions, type ScannedArguments } from '../options.ts'
import type { Program, Programs, WrapperSpec } from '../program.ts'

const defineTransparentWrapper = (options = '', overrides: Partial<WrapperSpec> = {}): Program => ({
  options,
  wrapper: { requiredRule: 'command', ...overrides },
})

const defineExplicitWrapper = (options = '', overrides: Partial<WrapperSpec> = {}): Program => ({
  options,
  wrapper: { requiredRule: 'both', ...overrides },
})

const markPrivileged = (wrapper: Program): Program => ({ ...wrapper, risky: { privileged: '*' } })

function expandXargsCommands(
  words: readonly Word[],
  scanned: ScannedArguments,
  stdin: string | undefined,
): Iterable<Word[]> {
  const [replace] = getOptions(scanned, '-I', '-i')
  const placeholder = replace && (replace.value?.value ?? '{}')
  const input = hasOption(scanned, '-a', '-d', '-E') ? undefined : stdin?.trim()
  const lines = input?.split(/\s*\n\s*/) ?? []
  // A search prints partly resolved paths.
  const isFound = lines.length > 0 && lines.every(line => line.includes(`/${UNRESOLVED}/`) && line.search(/[\0\s]/) > 0)
  const isInputResolved = input !== undefined && !hasOption(scanned, '-0') && !/['"\\\0]/.test(input)
  const items = isInputResolved
    ? (placeholder ? lines : input.split(/\s+/)).map(createWord)
    : [...(isFound ? lines : []), UNRESOLVED].map(value => ({
        value,
        found: true,
        splits: !placeholder && value === UNRESOLVED,
      }))
  if (placeholder) {
    const substituteItem = (word: Word, { value, found }: Word) => ({
      ...word,
      value: word.value.replaceAll(placeholder, () => value),
      found,
    })
    return items
      .values()
      .map(item => words.map(word => (word.value.includes(placeholder) ? substituteItem(word, item) : word)))
  }
  // In batches, any item can come first.
  const startIndexes = hasOption(scanned, '-n', '-L', '-s') ? items.keys() : [0].values()
  return startIndexes.map(index => [...words, ...items.slice(index)])
}

export const WRAPPERS: Programs = {
  'bash, sh, dash': { interprets: 'bash' },
  'ash, zsh, ksh, mksh, fish': { interprets: 'shell' },
  'source, .': { interprets: 'sourced' },
  'pwsh, powershell': { interprets: 'powershell' },

  timeout: defineTransparentWrapper('-s|--signal= -k|--kill-after= --foreground --preserve-status -v', {
    skippedOperandCount: 1,
  }),
  time: defineTransparentWrapper('-p -v|--verbose -f|--format= -o|--output>! -a', { inShell: true }),
  nice: defineTransparentWrapper('-n|--adjustment='),
  stdbuf: defineTransparentWrapper('-i= -o= -e='),
  nohup: defineTransparentWrapper(),
  command: {
    ...defineTransparentWrapper('-p -v -V', { inShell: true }),
    inOrder: true,
    hasOnlySafeOptions: true,
    operands: ignoreOperands,
    behavior: command => hasOption(command, '-v', '-V') && 'read-only',
    examples: { readOnly: ['command -v make "$X"'], changes: ['command make -v'] },
  },
  builtin: defineTransparentWrapper('', { inShell: true }),
  // With no command it only redirects.
  exec: { ...defineTransparentWrapper('-a=! -c! -l!'), isTransient: true },
  env: defineTransparentWrapper('-i|--ignore-environment! -u|--unset=! -C|--chdir@ -S|--split-string$! -0 -v', {
    acceptsAssignments: true,
  }),
  xargs: defineTransparentWrapper(
    `-0|--null -r|--no-run-if-empty -t|--verbose -n|--max-args= -L= -P|--max-procs= -s= -d|--delimiter= -E= -I=
    -i|--replace? -a|--arg-file<`,
    { expandCommands: expandXargsCommands },
  ),

  sudo: markPrivileged(
    defineExplicitWrapper(
      `-u|--user= -g|--group= -h|--host= -p|--prompt= -C= -T= -U= -r= -t= -D|--chdir@ -[EHnSbkAP] --preserve-env?
      -i|--login -s|--shell`,
      { acceptsAssignments: true },
    ),
  ),
  doas: markPrivileged(defineExplicitWrapper('-u= -n')),
  pkexec: markPrivileged(defineExplicitWrapper('--user=')),
  su: markPrivileged(defineExplicitWrapper('-c|--command$ -s|--shell= -l|--login -m -p', { skippedOperandCount: 1 })),
  runuser: defineExplicitWrapper('-u|--user= -c|--command$ -l'),
  chroot: defineExplicitWrapper('--userspec=', { skippedOperandCount: 1 }),
  flock: defineExplicitWrapper('-c|--command$ -[nxs] -w= -E=', { skippedOperandCount: 1 }),
  script: defineExplicitWrapper('-c|--command$ -[qef]', { skippedOperandCount: 1 }),
  setsid: defineExplicitWrapper('-[fw]'),
  ionice: defineExplicitWrapper('-c= -n= -t'),
  taskset: defineExplicitWrapper('-[ca]', { skippedOperandCount: 1 }),
  strace: defineExplicitWrapper('-[fc] -e= -s= -o>'),
  caffeinate: defineExplicitWrapper('-[ids] -t='),
  'unbuffer, busybox': defineExplicitWrapper(),
  watch: defineExplicitWrapper('-n|--interval= -d? -[tge]', { joinsWords: true }),
  'parallel, concurrently, hyperfine': { takesCommands: true },
}
