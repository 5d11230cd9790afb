// Interpreters, build tools and package managers.
import { NAME } from '../../../base/package.ts'
import { defineReadOnlyProgram, addReads, ignoreOperands, createWriteHandler } from '../operands.ts'
import { hasOption } from '../options.ts'
import type { Program, Programs, WrapperSpec } from '../program.ts'

/** A command that runs another with the project's tools, or with tools that it downloads. */
const defineRunner = (options = '', overrides: Partial<WrapperSpec> = {}): Program => ({
  options,
  wrapper: { requiredRule: 'wrapper', ...overrides },
})

/** An install runs package scripts, so it gets download credentials but no SSH key. */
const DOWNLOAD_PROGRAMS = 'curl, git'
const DOWNLOAD_AND_SSH_PROGRAMS = `${DOWNLOAD_PROGRAMS}, ssh, gh`

const PUBLISH_COMMAND: Program = { risky: { publishes: '*' } }
/** Its next word names a script or a file of the project. */
const TASK_COMMAND: Program = { grant: 'next', runsProject: true }

const NPX = defineRunner('-y|--yes --no --no-install -q|--quiet -p|--package= -c|--call$ --bun')
const NODE_OPTIONS = '-C|--dir|--prefix= -F|--filter= --registry= -g|--global -s|--silent -r|--recursive --loglevel='
const NODE_SUBCOMMANDS: Programs = {
  'install|i|add, ci, update': { uses: `npm, ${DOWNLOAD_PROGRAMS}`, network: 'fetches' },
  'view|info|show, outdated, audit': { network: 'fetches' },
  'test|t, start': { runsProject: true },
  'uninstall|rm|un|remove': { affectsGuard: NAME },
  'run|run-script': TASK_COMMAND,
  'exec|x, dlx': NPX,
  'publish, unpublish, deprecate': PUBLISH_COMMAND,
}

const NODE_LIST_SUBCOMMANDS: Programs = {
  'ls|list, why, root': defineReadOnlyProgram(
    ignoreOperands,
    '-a --all --json --long --parseable --depth= --prod --dev --omit=',
  ),
}

const UV_RUN = defineRunner(
  `-[qv] -m|--module -p|--python= --with= --with-requirements< --from= --project= --directory@ --package= --extra= --group=
  --env-file< --all-extras --dev --no-dev --frozen --locked --no-sync --no-project --isolated --active --script`,
)

const PIP_SUBCOMMANDS: Programs = {
  list: defineReadOnlyProgram(ignoreOperands, '-[ev] --format= --user --local --not-required --exclude-editable'),
  show: defineReadOnlyProgram(ignoreOperands, '-[fv] --files'),
  'install, download': { uses: DOWNLOAD_PROGRAMS, network: 'fetches' },
  'uninstall, freeze': {},
}

export const LANGUAGE_TOOLS: Programs = {
  'python, pypy': {
    ...defineRunner('-[BbdEIiOqSsuv] -W= -X= -m^ -c^', { after: '-m' }),
    interprets: 'code',
    versioned: true,
    examples: {
      readOnly: ['python3 --version'],
      changes: ['python -m pip list', 'python x.py -m a'],
      risky: ['python -um twine upload a', 'python manage.py flush'],
    },
  },
  'perl, php, ruby, lua': { interprets: 'code', versioned: true },
  'node, deno': { interprets: 'code' },

  'npx, bunx, pnpx': { ...NPX, examples: { risky: ['npx -y prisma@5 migrate reset', "npx -c 'git push'"] } },
  // npm parses an unknown option as a switch, so it cannot share `NODE_OPTIONS`.
  npm: {
    options: '-C|--prefix= -w|--workspace= --registry= -g|--global -s|--silent --loglevel=',
    subcommands: { ...NODE_SUBCOMMANDS, ...NODE_LIST_SUBCOMMANDS },
    credentials: '~/.npmrc',
    // Without its settings, npm would send a private package's name to the public registry.
    settings: {
      variable: 'npm_config_userconfig',
      secrets: /^\s*[#;]|auth|passw|token|secret|key|cert|otp|:\/\/[^/]*@|^[^=]*$/i,
    },
    caches: '$npm_config_cache',
    updateCheckOptOut: 'npm_config_update_notifier=false',
    examples: {
      readOnly: ['npm ls -g'],
      changes: ['npm run publish-docs', 'npm view a', 'npm --filter install ls'],
      guarded: [`npm rm -g ${NAME}`],
    },
  },
  pnpm: {
    caches: '~/.cache/pnpm, ~/.local/share/pnpm/store',
    uses: 'npm',
    runsProject: true,
    options: NODE_OPTIONS,
    subcommands: { ...NODE_SUBCOMMANDS, ...NODE_LIST_SUBCOMMANDS },
    examples: { readOnly: ['pnpm ls --depth 0'], risky: ['pnpm -r publish', 'pnpm exec git push'] },
  },
  // In yarn and bun, an unknown subcommand such as `ls` runs the project's script of that name.
  yarn: {
    caches: '~/.cache/yarn, ~/.yarn/berry',
    uses: 'npm',
    runsProject: true,
    options: `${NODE_OPTIONS} --cwd=`,
    subcommands: { ...NODE_SUBCOMMANDS, npm: { subcommands: { publish: PUBLISH_COMMAND } } },
    loadsProject: true,
    examples: { changes: ['yarn ls'], risky: ['yarn npm publish'] },
  },
  bun: {
    caches: '$BUN_INSTALL_CACHE_DIR',
    uses: 'npm',
    runsProject: true,
    options: `${NODE_OPTIONS} --cwd=`,
    subcommands: NODE_SUBCOMMANDS,
    interprets: 'code',
    examples: { risky: ['bun publish'] },
  },

  pip: {
    subcommands: PIP_SUBCOMMANDS,
    caches: '$PIP_CACHE_DIR',
    updateCheckOptOut: 'PIP_DISABLE_PIP_VERSION_CHECK=1',
    versioned: true,
    examples: { readOnly: ['pip3 show a'], changes: ['pip list --log f'] },
  },
  'venv, virtualenv': {},
  uv: {
    uses: `twine, ${DOWNLOAD_PROGRAMS}`,
    network: 'fetches',
    caches: '$UV_CACHE_DIR',
    options: '-q --directory@ --project=',
    subcommands: {
      run: UV_RUN,
      tool: { subcommands: { run: UV_RUN } },
      pip: { subcommands: { 'install, uninstall, list, show, sync, compile': {} } },
      'sync, lock, add, remove, venv, build': {},
      publish: PUBLISH_COMMAND,
    },
    examples: { changes: ['uv run git status'], risky: ['uv run --with a git push', 'uv publish'] },
  },
  uvx: UV_RUN,
  'poetry, pdm, hatch, rye, pipenv, pipx': {
    uses: `twine, ${DOWNLOAD_PROGRAMS}`,
    network: 'fetches',
    subcommands: { run: defineRunner('--spec='), 'install, add, remove, lock, build': {}, publish: PUBLISH_COMMAND },
    examples: { risky: ['poetry run twine upload a'] },
  },
  'conda, mamba, micromamba': {
    subcommands: { run: defineRunner('-n|--name= -p|--prefix= --cwd@ --no-capture-output') },
  },
  twine: { subcommands: { upload: PUBLISH_COMMAND }, credentials: '.pypirc' },

  go: {
    uses: DOWNLOAD_AND_SSH_PROGRAMS,
    caches: '$GOCACHE, $GOMODCACHE, ~/go/pkg/sumdb',
    singleDashLong: true,
    leadingOptions: '-C@',
    subcommands: {
      env: defineReadOnlyProgram(ignoreOperands, '-json -changed'),
      version: defineReadOnlyProgram(addReads, '-m -v'),
      'build, vet, fmt, get, install, list, doc': { network: 'fetches' },
      'test, generate': { runsProject: true },
      'run, tool': TASK_COMMAND,
      'mod, work': { subcommands: { 'download, tidy, vendor, sync': { network: 'fetches' } } },
    },
    examples: { readOnly: ['go env GOPATH'], changes: ['go env -w A=b', 'go env -- -w A=b', 'go list ./...'] },
  },
  'golangci-lint': { caches: '$GOLANGCI_LINT_CACHE', runsProject: true, grant: 'plain-words' },
  gofmt: {
    options: '-[dels] -w',
    singleDashLong: true,
    behavior: command => (hasOption(command, '-w') ? 'edits' : 'read-only'),
    operands: (words, effects) => (hasOption(effects.command, '-w') ? createWriteHandler() : addReads)(words, effects),
    examples: { readOnly: ['gofmt -l src'], changes: ['gofmt -w src', 'gofmt -cpuprofile f src'] },
  },
  cargo: {
    uses: DOWNLOAD_PROGRAMS,
    caches: '~/.cargo/registry, ~/.cargo/git',
    options: '-C= -Z= --config= --manifest-path=',
    subcommands: {
      'build|b, check|c, clippy, fmt, doc': { network: 'fetches' },
      'add, update, fetch, tree, metadata': { uses: DOWNLOAD_AND_SSH_PROGRAMS, network: 'fetches' },
      'test|t, run|r, bench': { runsProject: true },
      'publish, yank, owner': PUBLISH_COMMAND,
    },
    credentials: '~/.cargo/credentials*',
    examples: { changes: ['cargo tree'], risky: ['cargo +nightly publish'] },
  },
  bundle: {
    uses: DOWNLOAD_PROGRAMS,
    subcommands: { exec: defineRunner(), 'install, update': { network: 'fetches' } },
    examples: { risky: ['bundle exec rails db:drop'] },
  },
  gem: { subcommands: { 'push, yank': PUBLISH_COMMAND }, credentials: '~/.gem/credentials' },
  'mvn, mvnw, gradle, gradlew': { subcommands: {}, risky: { publishes: '* deploy, * publish' }, loadsProject: true },
  'dotnet, composer, apt, apt-get, brew': { subcommands: {} },

  make: { options: '-C|--directory= -f|--file< -j|--jobs?', subcommands: {}, runsProject: true },
  'pytest, jest, vitest, mocha, rspec, ruff, biome, tox, nox': { runsProject: true, grant: 'plain-words' },
  'just, task': { subcommands: {} },
  mise: {
    subcommands: { 'exec|x': defineRunner('-c|--command$ -C|--cd@ -j=', { after: '--' }), 'run|r': TASK_COMMAND },
    examples: { risky: ['mise exec node@22 -- npm publish'] },
  },
  direnv: { subcommands: { exec: defineRunner('', { skippedOperandCount: 1 }) } },
}
