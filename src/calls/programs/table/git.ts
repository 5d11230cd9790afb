import { join } from 'node:path/posix'
import { hasWildcard } from '../../../base/wildcard.ts'
import type { PathAccess } from '../../path-access.ts'
import { isResolvedWord, createWord, type Word } from '../../words.ts'
import { createDescendantPatterns } from '../command-effects.ts'
import {
  skipPatternOperand,
  addDiffEffects,
  createCopyHandler,
  addPossiblePaths,
  defineReadOnlyProgram,
  defaultToCurrentDirectory,
  addReads,
  ignoreOperands,
  createWriteHandler,
} from '../operands.ts'
import { hasOption, isOptionInEffect, getOptionValues } from '../options.ts'
import type { EffectRecorder, OperandHandler, Program, Programs, ParsedCommand } from '../program.ts'
import { SEARCH_OPTIONS } from './search-commands.ts'

const DIFF_OPTIONS = `-[abpRsuwWz] -U|--unified? -M|--find-renames? -C|--find-copies? -S= -G= --patch --no-patch --raw --stat? --numstat
  --shortstat --dirstat? --summary --compact-summary --name-only --name-status --check --color? --no-color --color-words?
  --color-moved? --word-diff? --no-renames --diff-filter= --diff-algorithm= --patience --histogram --minimal --binary
  --full-index --abbrev? --relative? --text --no-prefix --ignore-all-space --ignore-space-change --ignore-blank-lines
  --ignore-space-at-eol --ignore-submodules? --function-context --pickaxe-regex --pickaxe-all --no-ext-diff
  --no-textconv --exit-code --quiet --cc --output>`

const REVISION_OPTIONS = `-# -[iEFP] --max-count= --skip= --since= --after= --until= --before= --author= --committer= --grep= --all
  --all-match --invert-grep --regexp-ignore-case --branches? --tags? --remotes? --not --merges --no-merges --first-parent
  --ancestry-path --left-right --cherry-pick --full-history --simplify-by-decoration --topo-order --date-order --reverse
  --no-walk? --pretty? --format? --oneline --date= --abbrev-commit --parents`

const LOG_OPTIONS = `${DIFF_OPTIONS} ${REVISION_OPTIONS} -[cgm] -n= -L= --graph --follow --decorate? --no-decorate --source --no-notes`

const REF_OPTIONS = `-i -l|--list --contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= --color?
  --no-color --column? -d|--delete! -f|--force!`

const MESSAGE_OPTIONS = '-m|--message= -F|--file<'

/** A format can make git verify a signature, which runs another program. */
const hasNoSignatureFormat = (command: ParsedCommand): boolean =>
  !getOptionValues(command, '--format', '--pretty').some(({ value }) => /%[-+ ]?G|%\(\*?signature|\0/.test(value))

/** With an operand, `branch` and `tag` create a ref, unless an option selects listing. */
const getRefCommandBehavior: Program['behavior'] = command =>
  hasNoSignatureFormat(command) &&
  (command.commandOperands.length === 0 ||
    hasOption(command, '-l', '--contains', '--no-contains', '--merged', '--no-merged')) &&
  'read-only'

/** Operands such as `src`, `'*.ts'`, `:(top)src`, `HEAD:src/a` and `:0:src/a`. */
const createPathspecHandler =
  (details?: PathAccess): OperandHandler =>
  (words, effects) => {
    for (const word of [...words, ...getOptionValues(effects.command, '-L')]) {
      if (/^:(?:[!^]|\([^)]*exclude)/.test(word.value)) continue
      const value = word.value.replace(/^:\([^)]*\)|^:\d:|^[^:]*:\/?/, '')
      // After a colon, a path starts at the repository's root, which is usually the workspace.
      const candidatePaths =
        value === word.value || !isResolvedWord(word) ? [value] : [value, join(effects.workspace, value)]
      for (const candidatePath of value ? candidatePaths : [])
        effects.addRead({ ...word, value: candidatePath }, details)
      if (hasWildcard(value))
        for (const found of createDescendantPatterns(createWord('.'), value)) effects.addRead(found, details)
    }
  }

const defineContentQuery = (options: string, overrides: Program = {}) =>
  defineReadOnlyProgram(createPathspecHandler(), options, {
    behavior: command => hasNoSignatureFormat(command) && 'read-only',
    ...overrides,
  })

const defineNameQuery = (options: string) =>
  defineReadOnlyProgram(createPathspecHandler({ isMetadataOnly: true }), options)

/** The programs whose credentials git needs for remotes and signing. */
const uses = 'ssh, gh, glab, gpg, curl, secret-tool'
const FETCH_COMMAND: Program = { uses, network: 'fetches' }

const SAFE_CONFIG_KEY = /^(?:user|branch|pull|push|init|commit|color|advice)\./i

const WHOLE_TREE = [createWord(':/')]

/** With `fromCommit`, staged changes are discarded too. */
function addRestoreEffects(words: readonly Word[], effects: EffectRecorder, fromCommit: boolean): void {
  addPossiblePaths(words, effects)
  for (const word of words) effects.addWrite(word, { tree: true, isSpeculative: true })
  if (words.length > 0) effects.addGitDiscard(fromCommit ? 'uncommitted' : 'unstaged', words)
}

/** `--abort` and `--skip` reset the working tree, which discards the `kind` of changes, resolved conflicts included. */
const createAbortHandler =
  (kind: 'staged' | 'uncommitted'): OperandHandler =>
  (_, effects) => {
    if (hasOption(effects.command, '--abort', '--skip')) effects.addGitDiscard(kind, WHOLE_TREE)
  }

const APPLY_OPTIONS = '-p= -C= --directory@ --exclude= --include='

/** In reverse, a diff removes changes that may exist nowhere else. */
const addApplyEffects: OperandHandler = (words, effects) => {
  const { command } = effects
  const isDryRun =
    ['--check', '--stat', '--numstat', '--summary'].some(name => isOptionInEffect(command, name)) &&
    !hasOption(command, '--apply')
  const isReverting = hasOption(command, '-R') && !isDryRun && !isOptionInEffect(command, '--cached')
  const files = addDiffEffects(words, effects, isReverting ? 'replaced' : undefined)
  if (isReverting && files.length > 0 && hasOption(command, '--index', '-3')) effects.addGitDiscard('staged', files)
}

const addCheckoutEffects: OperandHandler = (words, effects) => {
  const { command } = effects
  if (hasOption(command, '-f')) effects.addGitDiscard('uncommitted', WHOLE_TREE)
  if (hasOption(command, '-b', '-B', '--orphan')) return
  const separatorIndex = command.args.findIndex(word => word.value === '--')
  const mayBePath = (word: Word) =>
    !isResolvedWord(word) || /^:|[*?[]/.test(word.value) || effects.resolvePaths(word).some(effects.disk.stat)
  const paths =
    separatorIndex >= 0
      ? command.args.slice(separatorIndex + 1)
      : words.filter((word, index) => index > 0 || mayBePath(word))
  // Makes a rule on `git checkout -- *` also match without `--`.
  if (separatorIndex < 0 && paths.length > 0) command.options.push({ name: '--', typed: '--', implied: true })
  // `--patch` takes the hunks to discard from its input.
  addRestoreEffects(
    hasOption(command, '-p') && paths.length === 0 ? WHOLE_TREE : paths,
    effects,
    paths.length < words.length,
  )
}

const subcommands: Programs = {
  status: defineNameQuery(
    '-[bsvz] --short --branch --porcelain? --long -u|--untracked-files? --ignored? --show-stash --no-renames',
  ),
  diff: defineContentQuery(`${DIFF_OPTIONS} --cached|--staged --no-index --merge-base --ours --theirs --base`),
  'log, show, whatchanged': defineContentQuery(LOG_OPTIONS),
  'diff-tree, diff-index, diff-files': defineContentQuery(
    `${DIFF_OPTIONS} -[rmc] --cached --root --no-commit-id --pretty? --format?`,
  ),
  shortlog: defineContentQuery(`${REVISION_OPTIONS} -n|--numbered -s|--summary -e|--email -c --output>`),
  'blame, annotate': defineContentQuery(
    '-[beflnpstw] -L= -M? -C? --porcelain --line-porcelain --show-email --date= --since= --abbrev? --contents<',
  ),
  'cat-file': defineContentQuery('-[epst] --batch? --batch-check?'),
  grep: defineReadOnlyProgram(
    (words, effects) => createPathspecHandler()(skipPatternOperand(words, effects), effects),
    `${SEARCH_OPTIONS} -# -[EGILpWrz] --name-only --cached --untracked --heading --break --color? --no-color --full-name --and --or
    --not --all-match --extended-regexp --perl-regexp -O|--open-files-in-pager?!`,
  ),
  'ls-files': defineNameQuery(
    `-[cdimostuvz] --cached --deleted --ignored --modified --others --stage --unmerged --directory --exclude-standard
    --error-unmatch --full-name --eol`,
  ),
  'ls-tree': defineNameQuery('-[dlrtz] --long --name-only --full-name --full-tree --abbrev?'),
  'check-ignore': defineNameQuery('-[nqv] --verbose --no-index'),
  'rev-list': defineContentQuery(`${REVISION_OPTIONS} -n= --count --objects`, { operands: ignoreOperands }),
  'rev-parse': defineReadOnlyProgram(
    ignoreOperands,
    `-q --quiet --verify --short? --abbrev-ref? --symbolic --symbolic-full-name --show-toplevel --show-prefix --show-cdup
    --git-dir --git-common-dir --absolute-git-dir --git-path= --is-inside-work-tree --is-bare-repository --all`,
    { hasOnlySafeOptions: true },
  ),
  'merge-base': defineReadOnlyProgram(ignoreOperands, '-a --all --is-ancestor --fork-point --octopus', {
    hasOnlySafeOptions: true,
  }),
  describe: defineReadOnlyProgram(
    ignoreOperands,
    '--all --tags --always --long --contains --exact-match --dirty? --abbrev? --match= --first-parent',
  ),
  'show-ref': defineReadOnlyProgram(ignoreOperands, '-[dqs] --head --heads --tags --verify --quiet --hash?'),
  'for-each-ref': defineContentQuery('--count= --sort= --format= --contains= --merged= --no-merged= --points-at=', {
    operands: ignoreOperands,
  }),
  'name-rev': defineReadOnlyProgram(ignoreOperands, '--name-only --tags'),
  'count-objects': defineReadOnlyProgram(ignoreOperands, '-[vH]'),
  cherry: defineReadOnlyProgram(ignoreOperands, '-v'),
  version: defineReadOnlyProgram(ignoreOperands),
  'symbolic-ref': defineReadOnlyProgram(ignoreOperands, '-q --quiet --short', {
    behavior: ({ commandOperands }) => commandOperands.length === 1 && 'read-only',
    grant: 'exact',
  }),
  branch: defineReadOnlyProgram(
    ignoreOperands,
    `${REF_OPTIONS} -a|--all -r|--remotes -v|--verbose --show-current -D!`,
    {
      behavior: getRefCommandBehavior,
      getImpliedOptions: scanned => [
        hasOption(scanned, '-D') && '-d -f',
        hasOption(scanned, '-d') && hasOption(scanned, '-f') && '-D',
      ],
      risky: { destroys: '-d -f' },
    },
  ),
  tag: defineReadOnlyProgram(ignoreOperands, `${REF_OPTIONS} -n? -m|--message=!`, {
    behavior: getRefCommandBehavior,
    uses: 'ssh, gpg',
    network: 'fetches',
  }),
  config: defineReadOnlyProgram(
    ignoreOperands,
    `-z --get|--get-all|--get-regexp -l|--list --global --local --system --worktree --show-origin --show-scope --name-only
    --bool --int --type= --default= -f|--file<`,
    {
      // git parses an option after the key as the value to set.
      inOrder: true,
      behavior: ({ commandOperands: [first, second], options }) =>
        (hasOption({ options }, '--get', '-l') ||
          /^(?:get|list)$/.test(first?.value ?? '') ||
          (!second && !first?.splits && /^\w[\w-]*\./.test(first?.value ?? ''))) &&
        'read-only',
      canPersistCode: ({ commandOperands }) =>
        !commandOperands.slice(0, 1).some(({ value }) => SAFE_CONFIG_KEY.test(value)),
      grant: 'exact',
    },
  ),
  remote: {
    ...defineReadOnlyProgram(ignoreOperands, '-v|--verbose', {
      behavior: ({ commandOperands }) => commandOperands.length === 0 && 'read-only',
    }),
    subcommands: {
      'get-url': defineReadOnlyProgram(ignoreOperands, '--push --all'),
      'add, remove|rm, rename, set-url, prune, update, show': FETCH_COMMAND,
    },
    grant: 'next',
  },
  reflog: {
    ...defineContentQuery(LOG_OPTIONS, {
      behavior: command => command.commandOperands.length === 0 && hasNoSignatureFormat(command) && 'read-only',
    }),
    subcommands: { show: defineContentQuery(''), 'expire, delete, drop': { risky: { destroys: '*' } } },
  },
  stash: {
    operands: addPossiblePaths,
    leadingOptions: '-m|--message=!',
    subcommands: {
      list: defineContentQuery(LOG_OPTIONS),
      show: defineContentQuery(`${DIFF_OPTIONS} --include-untracked`),
      'push|save, pop, apply': { operands: addPossiblePaths, options: MESSAGE_OPTIONS },
      'drop, clear': { operands: ignoreOperands, risky: { destroys: '*' } },
    },
  },
  worktree: {
    subcommands: {
      list: defineReadOnlyProgram(ignoreOperands, '-[vz] --porcelain'),
      'add, prune': {},
      remove: {
        options: '-f|--force',
        risky: { destroys: '-f' },
        // Without `--force` it refuses if there are other changes, but still deletes ignored files.
        operands: (words, effects) => {
          addPossiblePaths(words, effects)
          const discardKinds = hasOption(effects.command, '-f')
            ? (['uncommitted', 'others'] as const)
            : (['ignored'] as const)
          for (const { value } of words) for (const each of discardKinds) effects.addGitDiscard(each, WHOLE_TREE, value)
        },
      },
    },
  },

  add: { operands: addReads, options: '-f|--force -A|--all' },
  commit: {
    ...FETCH_COMMAND,
    operands: addReads,
    options: `${MESSAGE_OPTIONS} -a|--all -n|--no-verify --amend --author= -C= -c=`,
  },
  merge: { ...FETCH_COMMAND, operands: createAbortHandler('staged'), options: `${MESSAGE_OPTIONS} --abort` },
  'cherry-pick, revert': { ...FETCH_COMMAND, operands: createAbortHandler('staged'), options: '--abort --skip' },
  'fetch, pull': { ...FETCH_COMMAND, operands: ignoreOperands },
  archive: { options: '-o|--output>' },
  'format-patch': { options: '--output>' },
  'clone, ls-remote': FETCH_COMMAND,
  lfs: { uses, subcommands: { 'fetch, pull': FETCH_COMMAND, push: { uses, network: 'acts' } } },
  rebase: {
    ...FETCH_COMMAND,
    operands: createAbortHandler('uncommitted'),
    options: '-x|--exec$ -i|--interactive --abort --skip',
  },
  push: {
    uses,
    network: 'acts',
    operands: ignoreOperands,
    options: '-f|--force -d|--delete -u|--set-upstream -n|--dry-run -o|--push-option= --repo= --receive-pack|--exec$!',
    getImpliedOptions: ({ operands }) => [
      operands.some(({ value }) => value.startsWith('+')) && '-f',
      operands.some(({ value }) => value.startsWith(':')) && '-d',
    ],
    risky: { publishes: '*' },
  },
  apply: {
    operands: addApplyEffects,
    options: `${APPLY_OPTIONS} -R|--reverse -3|--3way --index --cached --check --stat --numstat --summary --apply`,
  },
  am: {
    options: `${APPLY_OPTIONS} --abort --skip`,
    operands: (words, effects) =>
      hasOption(effects.command, '--abort', '--skip')
        ? effects.addGitDiscard('staged', WHOLE_TREE)
        : addDiffEffects(words, effects),
  },
  mv: { operands: createCopyHandler('move'), options: '-f|--force' },
  rm: {
    options: '-r -f|--force --cached',
    operands: (words, effects) => {
      if (isOptionInEffect(effects.command, '--cached')) return addPossiblePaths(words, effects)
      const found = words.flatMap(({ value }) =>
        hasWildcard(value) ? createDescendantPatterns(createWord('.'), value) : [],
      )
      createWriteHandler()([...words, ...found], effects)
      if (hasOption(effects.command, '-f')) effects.addGitDiscard('uncommitted', words)
    },
  },
  checkout: {
    operands: addCheckoutEffects,
    options: '-- -f|--force -p|--patch -b= -B= --orphan= --pathspec-from-file<',
    getImpliedOptions: scanned => [hasOption(scanned, '--pathspec-from-file') && '-f'],
    risky: { destroys: '-f, .' },
  },
  switch: {
    operands: (_, effects) => hasOption(effects.command, '-f') && effects.addGitDiscard('uncommitted', WHOLE_TREE),
    options: '-f|--force|--discard-changes -c|--create= -C|--force-create=',
    risky: { destroys: '-f' },
  },
  restore: {
    options: '-p|--patch -S|--staged -W|--worktree -s|--source= --pathspec-from-file<',
    operands: (words, effects) => {
      const hasFlag = (name: string) => hasOption(effects.command, name)
      const isWholeTree = hasFlag('--pathspec-from-file') || (hasFlag('-p') && words.length === 0)
      if (isOptionInEffect(effects.command, '-S') && !hasFlag('-W')) addPossiblePaths(words, effects)
      else addRestoreEffects(isWholeTree ? WHOLE_TREE : words, effects, hasFlag('-S') || hasFlag('-s'))
    },
    risky: { destroys: '.' },
  },
  reset: {
    options: '--hard --merge',
    operands: (words, effects) => {
      addPossiblePaths(words, effects)
      if (hasOption(effects.command, '--hard')) effects.addGitDiscard('uncommitted', WHOLE_TREE)
      else if (hasOption(effects.command, '--merge')) effects.addGitDiscard('staged', WHOLE_TREE)
    },
    risky: { destroys: '--hard' },
  },
  clean: {
    options: '-[dqxX] -f|--force -n|--dry-run -e|--exclude=',
    behavior: command => hasOption(command, '-n') && 'read-only',
    operands: (words, effects) => {
      const hasFlag = (name: string) => hasOption(effects.command, name)
      if (isOptionInEffect(effects.command, '-n')) return
      addPossiblePaths(words, effects)
      effects.addGitDiscard(
        hasFlag('-x') ? 'others' : hasFlag('-X') ? 'ignored' : 'untracked',
        defaultToCurrentDirectory(words),
      )
    },
    risky: { destroys: '-f' },
  },
  'filter-branch, filter-repo': { risky: { destroys: '*' }, takesCommands: true },
  'update-ref': { risky: { destroys: '-d' } },
  'checkout-index': { options: '-f|--force', risky: { destroys: '-f' } },
  'read-tree': { risky: { destroys: '--reset -u' } },
  'send-email': { risky: { publishes: '*' } },
  submodule: {
    takesCommands: true,
    subcommands: {
      foreach: { takesCommands: true },
      'update, deinit': { ...FETCH_COMMAND, options: '-f|--force', risky: { destroys: '-f' } },
    },
  },
  'bisect, difftool': { takesCommands: true },
  credential: { revealsSecrets: 'fill' },
}

export const GIT: Programs = {
  git: {
    leadingOptions: `-C@ -P|--no-pager --no-optional-locks --literal-pathspecs -c=! --config-env=! --git-dir=! --work-tree=!
      --namespace=! --exec-path?!`,
    subcommands,
    hasDashedAliases: true,
    tracksFiles: true,
    canRedefineCommands: ({ leadingOptions }) =>
      leadingOptions.some(({ value }) => /^(?:alias\.|[^=]*\0)/i.test(value?.value ?? '')),
    credentials: '.git-credentials',
    examples: {
      readOnly: [
        'git -C sub --no-pager log --oneline -5 -- b',
        'git diff --stat HEAD~1',
        'git shortlog -sn HEAD',
        'git branch -a --merged main',
        'git stash list',
        'git config user.name',
        'git clean -n',
        'git status .env',
      ],
      changes: [
        'git shortlog -sn --output=out HEAD',
        'git log --ext-diff',
        "git log --format='%G?'",
        'git -p log',
        'git -c a=b status',
        'git grep -O a',
        'git branch x',
        'git branch -d x',
        'git config user.name --global',
        'git config edit',
        'git stash',
        'git checkout -b fix',
        'git restore --staged src',
      ],
      risky: [
        'git push',
        'git branch -D x',
        'git reset HEAD~ --hard',
        'git clean -xdf',
        'git checkout .',
        'git switch -f main',
        'git worktree remove --force ../wt',
      ],
      external: ['git config core.hooksPath a', 'git config --add alias.a b', 'git lfs push origin'],
      secret: ['git blame -n .env', 'git show :0:.env', 'git log -L1,5:.env', "git log -p -- '*.env'"],
    },
  },
}
