// Programs that apply a pattern or a short script to files.
import { UNRESOLVED, createWord, type Word } from '../../words.ts'
import { createDescendantPatterns } from '../command-effects.ts'
import {
  skipPatternOperand,
  defineReadOnlyProgram,
  addMetadataReads,
  defaultToCurrentDirectory,
  addReads,
  addRecursiveReads,
} from '../operands.ts'
import { hasOption, getOptions, getOptionValues } from '../options.ts'
import type { EmbeddedCommand, OperandHandler, Programs, ParsedCommand } from '../program.ts'
import { isPrintOnlyAwkScript, listSedScriptFiles, usesJqEnvironment } from './scripts.ts'

export const SEARCH_OPTIONS = `-[abcHhoqvwx] -e|--regexp= -f|--file< -A|--after-context= -B|--before-context= -C|--context=
  -m|--max-count= -i|--ignore-case -n|--line-number -l|--files-with-matches -F|--fixed-strings -P --count --quiet
  --invert-match --only-matching --word-regexp --with-filename --no-filename --line-buffered --null --text`

const addSearchReads: OperandHandler = (words, effects) => addReads(skipPatternOperand(words, effects), effects)

/** Like `addSearchReads`, for a script that prints environment variables if `usesEnvironment` accepts it. */
const createScriptHandler =
  (usesEnvironment: (script: string) => boolean): OperandHandler =>
  (words, effects) => {
    if (words[0] && usesEnvironment(words[0].value)) effects.addEnvironmentRead()
    addSearchReads(words, effects)
  }

const addRecursiveSearchReads: OperandHandler = (words, effects) =>
  addRecursiveReads(defaultToCurrentDirectory(skipPatternOperand(words, effects)), effects)

/** `scriptFiles` is undefined if the script may write a file or run a command. */
function parseSedCommand(command: ParsedCommand) {
  const [inPlace] = getOptions(command, '-i')
  // BSD's `sed -i ''`
  const operands =
    inPlace && command.commandOperands[0]?.value === '' ? command.commandOperands.slice(1) : command.commandOperands
  const script = (hasOption(command, '-e', '-f') ? getOptionValues(command, '-e') : operands.slice(0, 1))
    .map(word => word.value)
    .join('\n')
  const suffix = inPlace && (inPlace.value?.value ?? '')
  return { operands, suffix, scriptFiles: script.includes(UNRESOLVED) ? undefined : listSedScriptFiles(script) }
}

/** With more directory and name pairs than this, the result of a `find` is unresolved. */
const MAX_FIND_PATTERNS = 1000

const isOperator = ({ value }: Word): boolean => /^[(),!]$/.test(value)

/** The paths that `find` may match: one pattern for each pair of a start directory and a name filter. */
function listFindPatterns(args: readonly Word[]): Word[] {
  const rest = args.filter(({ value }) => !/^-[HLPE-]$/.test(value))
  const end = rest.findIndex(word => word.value.startsWith('-') || isOperator(word))
  const globs = rest.flatMap(({ value }, index) => {
    const [before = '', test = ''] = [rest[index - 2]?.value, rest[index - 1]?.value]
    const isNameFilter =
      /^-i?(?:name|path)$/.test(test) && !/^(?:!|-not)$/.test(before) && rest[index + 1]?.value !== '-prune'
    return isNameFilter ? [test.startsWith('-i') ? value.toLowerCase() : value] : []
  })
  // With `-o`, a name does not narrow what it finds.
  const isNarrowed = globs.length > 0 && !rest.some(({ value }) => /^(?:-o|-or|,|!|-not|-i?path)$/.test(value))
  const directories = defaultToCurrentDirectory(end < 0 ? rest : rest.slice(0, end))
  if (directories.length * globs.length > MAX_FIND_PATTERNS) return [{ value: `./${UNRESOLVED}`, splits: true }]
  return directories.flatMap(directory =>
    [...globs, ...(isNarrowed ? [] : ['*'])].flatMap(glob =>
      createDescendantPatterns(directory.value.startsWith(UNRESOLVED) ? createWord('.') : directory, glob),
    ),
  )
}

function splitFindActions(words: readonly Word[]): { own: Word[]; actions: Iterable<EmbeddedCommand> } {
  const own: Word[] = []
  const templates: EmbeddedCommand[] = []
  let currentAction: Word[] | undefined
  words.forEach((word, index) => {
    const { value } = word
    if (currentAction && (value === ';' || (value === '+' && words[index - 1]?.value === '{}')))
      currentAction = undefined
    else if (currentAction) currentAction.push(word)
    else if (/^-(?:exec|ok)(?:dir)?$/.test(value))
      templates.push({ words: (currentAction = []), moves: value.endsWith('dir') })
    else own.push(word)
  })
  const substitutePath = (word: Word, { value }: Word): Word =>
    word.value.includes('{}') ? { value: word.value.replaceAll('{}', () => value), found: true } : word
  const found = templates.length > 0 ? listFindPatterns(own.slice(1)) : []
  const actions = templates
    .values()
    .flatMap(action =>
      found.values().map(file => ({ ...action, words: action.words.map(word => substitutePath(word, file)) })),
    )
  return { own, actions }
}

export const SEARCH_PROGRAMS: Programs = {
  'grep, egrep, fgrep': defineReadOnlyProgram(
    (words, effects) =>
      (hasOption(effects.command, '-r', '-d') ? addRecursiveSearchReads : addSearchReads)(words, effects),
    `${SEARCH_OPTIONS} -# -[EGILsTUyZz] -r|-R|--recursive -d|--directories= -D= --include% --exclude= --exclude-dir= --exclude-from<
    --color|--colour? --binary-files= --extended-regexp --perl-regexp --files-without-match --no-messages
    --no-group-separator`,
    {
      // ugrep, which some systems install as `grep`, has `--filter`. It is not listed, so it asks where it is typed.
      hasOnlySafeOptions: true,
      examples: {
        readOnly: ['grep -rn -A3 a src --include="*.ts"', 'ls | xargs grep -e --flag'],
        secret: ["grep -rn KEY --include='.env*' .", 'grep -r secret ~/.aws', 'grep KEY .dev.vars'],
      },
    },
  ),
  rg: defineReadOnlyProgram(
    addRecursiveSearchReads,
    `${SEARCH_OPTIONS} -[0INLpSsUu] -g|--glob% --iglob% -t|--type= -T|--type-not= -r|--replace= -d|--max-depth= -M|--max-columns=
    -j= --color= --sort= --files --hidden --no-ignore --no-ignore-vcs --heading --no-heading --json --smart-case
    --multiline --multiline-dotall --pcre2 --count-matches --files-without-match --column --stats --trim --vimgrep
    --follow --no-messages --no-line-number --type-list --pre=! --hostname-bin=!`,
    {
      examples: {
        readOnly: ["rg -n -t ts -g '!dist' a"],
        changes: ['rg --pre x a', 'rg -z a'],
        secret: ["rg -g '*.pem' a"],
      },
    },
  ),
  'fd|fdfind': defineReadOnlyProgram(
    (words, effects) => addMetadataReads(words.slice(1), effects),
    `-[01aFgiLpsu] -H|--hidden -I|--no-ignore --glob -e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -S|--size=
    --max-results= --changed-within=`,
    { takesCommands: true, examples: { readOnly: ['fd -H -e ts a'], changes: ['fd -x make', 'fd -l'] } },
  ),
  find: defineReadOnlyProgram(
    (words, effects) => {
      addMetadataReads(
        words.filter(word => !isOperator(word)),
        effects,
      )
      if (!hasOption(effects.command, '-delete')) return
      for (const found of listFindPatterns(effects.command.args)) effects.addWrite(found, { contentLoss: 'deleted' })
    },
    `-[HLPEao] -and -or -not -true -false -print -print0 -ls -prune -quit -depth -empty -xdev -mount -follow -daystart
    -executable -readable -writable -nouser -nogroup -name= -iname= -path= -ipath= -wholename= -regex= -iregex= -lname=
    -type= -xtype= -maxdepth= -mindepth= -size= -perm= -user= -group= -mtime= -mmin= -ctime= -cmin= -atime= -amin=
    -newer= -newermt= -printf= -regextype= -links= -inum= -samefile= -delete! -fprint> -fprint0> -fprintf> -fls>`,
    {
      singleDashLong: true,
      splitEmbeddedCommands: splitFindActions,
      getOutput: ({ args, options }) =>
        options.some(({ name }) => /printf$|ls$/.test(name))
          ? undefined
          : listFindPatterns(args)
              .map(word => `${word.value}\n`)
              .join(''),
      risky: { destroys: '-delete' },
      examples: {
        readOnly: ["find . -name '*.ts' -not -path './a/*' -mtime -1", 'find . -type f -exec grep -l a {} +'],
        changes: ['find . -fprint a', 'find . -exec touch {} +'],
        risky: ['find -- src -delete', 'find . -exec rm {} +'],
        secret: ["find . -name '.env*' -exec cat {} +", "find . -iname '*.PEM' | xargs cat"],
      },
    },
  ),
  jq: defineReadOnlyProgram(
    createScriptHandler(usesJqEnvironment),
    `-[aCjMS] --exit-status|-e -c|--compact-output -n|--null-input -r|--raw-output -R|--raw-input -s|--slurp --sort-keys --tab
    --indent= --arg== --argjson== --slurpfile=< --rawfile=< -f|--from-file<`,
    {
      hasOnlySafeOptions: true,
      // A program file or a module may print the environment, and `import` reads any JSON file.
      behavior: command =>
        !hasOption(command, '-f') &&
        !/(?<![\w."])(?:import|include)\s*["#]/.test(command.commandOperands[0]?.value ?? '') &&
        'read-only',
      examples: {
        readOnly: ['jq -r --arg a b .a f', `jq '{env: .env} | select(.a == "env")' "$F"`, 'jq -e .env f'],
        changes: ['jq -f a', `jq -n 'import "a" as $a; $a'`],
        secret: ['jq -n --rawfile a .env .', 'jq -n env', "jq -n '$ENV.A'", String.raw`jq -n '"\(1)" + env.A + ""'`],
      },
    },
  ),
  'awk, gawk, mawk': defineReadOnlyProgram(
    createScriptHandler(script => /ENVIRON|SYMTAB/.test(script)),
    '-F= -v= -f|--file<!',
    {
      inOrder: true,
      // gawk opens a path under /inet as a network connection.
      behavior: ({ commandOperands: [script, ...files] }) =>
        !!script &&
        isPrintOnlyAwkScript(script.value) &&
        !files.some(({ value }) => value.startsWith('/inet')) &&
        'read-only',
      examples: {
        readOnly: ["awk -F: 'NR>5 || $2 {print $1}' a"],
        secret: [`awk 'BEGIN{print ENVIRON["A"]}'`],
        changes: [`awk '{print > "f"}' a`, `awk 'BEGIN{system("ls")}'`, 'awk -f s a', 'awk -i inplace 1 a', 'awk "$X"'],
      },
    },
  ),
  sed: {
    options:
      '-n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -z|--null-data -u -e|--expression= -f|--file<! -i|--in-place?',
    behavior: command => {
      const { scriptFiles, suffix } = parseSedCommand(command)
      return !!scriptFiles && (suffix === undefined ? 'read-only' : !/[*/\0]/.test(suffix) && 'edits')
    },
    operands: (_, effects) => {
      const { operands, scriptFiles = [], suffix } = parseSedCommand(effects.command)
      const files = skipPatternOperand(operands, effects)
      addReads([...scriptFiles.map(createWord), ...files], effects)
      for (const end of suffix === undefined ? [] : new Set(['', suffix]))
        for (const file of files) effects.addWrite({ ...file, value: file.value + end })
    },
    examples: {
      readOnly: ["sed -n '1,5p;9,+2p' a"],
      changes: ['sed -ni p a', "sed 'w f' a", "sed 's/a/b/e' a", 'sed -f s a', 'sed -I x p a'],
    },
  },
}
