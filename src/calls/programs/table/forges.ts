// GitHub and GitLab clients.
import { isResolvedWord } from '../../words.ts'
import { isUrl } from '../command-effects.ts'
import { defineReadOnlyProgram, ignoreOperands } from '../operands.ts'
import { hasOption, getOptionValues, type ScannedArguments } from '../options.ts'
import type { OperandHandler, Program, Programs } from '../program.ts'
import { addUploadReads } from './network.ts'
import { usesJqEnvironment } from './scripts.ts'

const FORMAT_OPTIONS = '--json= -q|--jq= -t|--template='
const LIST_OPTIONS = `${FORMAT_OPTIONS} -L|--limit=`
const FILTER_OPTIONS = `${LIST_OPTIONS} -a|--assignee= -A|--author= -l|--label= -S|--search= -s|--state= --app=`

/** `--jq` is evaluated with the environment of gh, which may hold its token. */
const checkJqFilter: OperandHandler = (_, effects) => {
  if (getOptionValues(effects.command, '-q').some(({ value }) => usesJqEnvironment(value))) effects.addEnvironmentRead()
}

const PUBLISH_COMMAND: Program = { options: '-b|--body= -t|--title= -F|--body-file<', risky: { publishes: '*' } }
const DEPLOY_COMMAND: Program = { risky: { deploys: '*' } }
const DESTRUCTIVE_COMMAND: Program = { risky: { destroys: '*' } }
const FETCH_COMMAND: Program = { network: 'fetches' }

/** GraphQL is always sent with POST, and only a mutation changes anything. */
const isGraphQlQuery = (scanned: ScannedArguments): boolean =>
  scanned.operands[0]?.value === 'graphql' &&
  !hasOption(scanned, '--input') &&
  getOptionValues(scanned, '-f', '-F').every(({ value }) => !/^[^=]*\0|^query=(?:@|[^]*(?:mutation|\0))/.test(value))

const api: Program = {
  options: `${FORMAT_OPTIONS} -X|--method= -f|--raw-field= -F|--field= -H|--header= -i|--include --paginate --slurp --silent
    --input<! --hostname:!`,
  getImpliedOptions: scanned => [
    hasOption(scanned, '-f', '-F', '--input') && !hasOption(scanned, '-X') && !isGraphQlQuery(scanned) && '-X POST',
  ],
  operands: (words, effects) => {
    checkJqFilter(words, effects)
    addUploadReads(getOptionValues(effects.command, '-F'), effects)
  },
  behavior: command =>
    getOptionValues(command, '-X').every(({ value }) => /^get$/i.test(value)) &&
    getOptionValues(command, '-F').every(({ value }) => !/^[^=]*=[@\0]/.test(value)) &&
    getOptionValues(command, '-H').every(
      word => isResolvedWord(word) && /^(?:accept|x-github-api-version):/i.test(word.value),
    ) &&
    !command.commandOperands.some(isUrl) &&
    'read-only',
  risky: { publishes: '-X POST, -X PUT, -X PATCH', destroys: '-X DELETE' },
  grant: 'exact',
}

export const FORGES: Programs = {
  gh: {
    options: '-R|--repo=',
    credentials: '~/.config/gh/hosts.yml, ~/AppData/Roaming/GitHub CLI/hosts.yml',
    uses: 'git, ssh, secret-tool',
    updateCheckOptOut: 'GH_NO_UPDATE_NOTIFIER=1',
    network: 'acts',
    subcommands: {
      api,
      pr: {
        subcommands: {
          view: defineReadOnlyProgram(checkJqFilter, `${FORMAT_OPTIONS} -c|--comments`),
          'list|ls': defineReadOnlyProgram(checkJqFilter, `${FILTER_OPTIONS} -B|--base= -H|--head= -d|--draft`),
          status: defineReadOnlyProgram(checkJqFilter, FORMAT_OPTIONS),
          diff: defineReadOnlyProgram(ignoreOperands, '--name-only --patch --color='),
          checks: defineReadOnlyProgram(
            checkJqFilter,
            `${FORMAT_OPTIONS} --required --watch --fail-fast -i|--interval=`,
          ),
          checkout: FETCH_COMMAND,
          'create|new, merge, close, reopen, comment, review, ready, edit': PUBLISH_COMMAND,
        },
      },
      issue: {
        subcommands: {
          view: defineReadOnlyProgram(checkJqFilter, `${FORMAT_OPTIONS} -c|--comments`),
          'list|ls': defineReadOnlyProgram(checkJqFilter, `${FILTER_OPTIONS} -m|--milestone= --mention=`),
          status: defineReadOnlyProgram(checkJqFilter, FORMAT_OPTIONS),
          'create|new, close, reopen, comment, edit, transfer': PUBLISH_COMMAND,
          delete: DESTRUCTIVE_COMMAND,
        },
      },
      run: {
        subcommands: {
          'list|ls': defineReadOnlyProgram(
            checkJqFilter,
            `${LIST_OPTIONS} -b|--branch= -w|--workflow= -u|--user= -s|--status= -c|--commit= -e|--event=`,
          ),
          view: defineReadOnlyProgram(
            checkJqFilter,
            `${FORMAT_OPTIONS} --log --log-failed --exit-status -j|--job= -v|--verbose`,
          ),
          watch: defineReadOnlyProgram(ignoreOperands, '--exit-status -i|--interval='),
          download: FETCH_COMMAND,
          'cancel, rerun': DEPLOY_COMMAND,
          delete: DESTRUCTIVE_COMMAND,
        },
      },
      workflow: {
        subcommands: {
          'list|ls': defineReadOnlyProgram(checkJqFilter, `${LIST_OPTIONS} -a|--all`),
          'run, enable, disable': DEPLOY_COMMAND,
        },
      },
      release: {
        subcommands: {
          view: defineReadOnlyProgram(checkJqFilter, FORMAT_OPTIONS),
          'list|ls': defineReadOnlyProgram(checkJqFilter, `${LIST_OPTIONS} --exclude-drafts --exclude-pre-releases`),
          download: FETCH_COMMAND,
          'create|new, edit, upload': PUBLISH_COMMAND,
          'delete, delete-asset': DESTRUCTIVE_COMMAND,
        },
      },
      repo: {
        subcommands: {
          view: defineReadOnlyProgram(checkJqFilter, `${FORMAT_OPTIONS} -b|--branch=`),
          'list|ls': defineReadOnlyProgram(checkJqFilter, LIST_OPTIONS),
          clone: FETCH_COMMAND,
          'create|new, edit, fork, rename, archive': PUBLISH_COMMAND,
          delete: DESTRUCTIVE_COMMAND,
        },
      },
      label: {
        subcommands: { 'list|ls': defineReadOnlyProgram(checkJqFilter, LIST_OPTIONS), delete: DESTRUCTIVE_COMMAND },
      },
      gist: { subcommands: { 'create|new, edit': PUBLISH_COMMAND, delete: DESTRUCTIVE_COMMAND } },
      'secret, variable': { subcommands: { set: DEPLOY_COMMAND, 'delete|remove': DESTRUCTIVE_COMMAND } },
      search: {
        subcommands: {
          'code, commits, issues, prs, repos': defineReadOnlyProgram(
            checkJqFilter,
            `${LIST_OPTIONS} --owner= --author= --state=`,
          ),
        },
      },
      auth: {
        subcommands: {
          status: defineReadOnlyProgram(ignoreOperands, '-t|--show-token!', { revealsSecrets: '-t' }),
          token: { revealsSecrets: '*' },
        },
      },
    },
    examples: {
      readOnly: [
        'gh pr view 1 --json title -q .title',
        'gh -R a/b run list',
        'gh api repos/a/b --paginate',
        'gh api -X GET search/issues -f q=a',
        "gh api graphql -f query='{ viewer { login } }'",
      ],
      changes: [
        'gh pr view 1 --web',
        'gh pr checkout 1',
        'gh api https://example.com/a',
        "gh api a -H 'X-HTTP-Method-Override: DELETE'",
      ],
      risky: [
        'gh pr merge 1 --admin',
        'gh api -X DELETE repos/a/b',
        'gh api repos/a/b/issues -f title=a',
        "gh api graphql -f query='mutation { a }'",
        'gh api graphql -F query=@a',
      ],
      external: ['gh label create a', 'gh extension install a/b'],
      secret: ['gh auth token', 'gh auth status -t', 'gh api user -q env', "gh pr list --json id --jq '$ENV.GH_TOKEN'"],
    },
  },
  glab: {
    options: '-R|--repo=',
    credentials: '~/.config/glab-cli/config.yml',
    uses: 'git, ssh',
    network: 'acts',
    subcommands: {
      'mr, issue, release, repo': {
        subcommands: {
          'create|new, merge, close, note|comment, approve': PUBLISH_COMMAND,
          delete: DESTRUCTIVE_COMMAND,
        },
      },
    },
    examples: { risky: ['glab mr merge 1'] },
  },
}
