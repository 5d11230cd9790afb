// Containers, clusters, clouds and databases.
import { UNRESOLVED, createWord } from '../../words.ts'
import { defineReadOnlyProgram, ignoreOperands } from '../operands.ts'
import { getOptionValues } from '../options.ts'
import type { OperandHandler, Program, Programs } from '../program.ts'
import { addUploadReads } from './network.ts'

const DESTRUCTIVE_COMMAND: Program = { risky: { destroys: '*' } }
const DEPLOY_COMMAND: Program = { risky: { deploys: '*' } }
const PUBLISH_COMMAND: Program = { risky: { publishes: '*' } }
const SECRET_COMMAND: Program = { revealsSecrets: '*' }
const REMOTE_EXEC_COMMAND: Program = { takesCommands: true }

const LIST_OPTIONS = '-a|--all -q|--quiet -f|--filter= --format= --no-trunc'
const LOG_OPTIONS = '-f|--follow -n|--tail= --since= --until= -t|--timestamps'
const LIST_COMMAND = defineReadOnlyProgram(ignoreOperands, LIST_OPTIONS)
const INSPECT_COMMAND = defineReadOnlyProgram(ignoreOperands, '-f|--format=')

/** The fields of a container or an image that hold no environment variable, argument or label. */
const PUBLIC_FIELDS =
  /\.(?:Id|ID|Name|Image|Created|State|RestartCount|NetworkSettings|Mounts|Size|Os|Architecture|Repo(?:Tags|Digests)|Config\.Image|IPAddress)\b[\w.]*/g

/** Whether the Go `template` has actions, and they select only `PUBLIC_FIELDS`. */
const isPublicTemplate = (template: string): boolean =>
  template.includes('{{') && !/[.$\0]/.test(template.replace(PUBLIC_FIELDS, ''))

/** The default format is `json`, which includes `Config.Env`. Any template that could select it counts as that. */
const INSPECT_CONFIG_COMMAND: Program = {
  ...INSPECT_COMMAND,
  getImpliedOptions: scanned => [!isPublicTemplate(getOptionValues(scanned, '-f').at(-1)?.value ?? '') && '-f json'],
  revealsSecrets: '-f json',
}

const CONTAINER_SUBCOMMANDS: Programs = {
  'ps|ls|list': defineReadOnlyProgram(ignoreOperands, `${LIST_OPTIONS} -l|--latest -s|--size -n|--last=`),
  logs: defineReadOnlyProgram(ignoreOperands, LOG_OPTIONS),
  inspect: INSPECT_CONFIG_COMMAND,
  port: INSPECT_COMMAND,
  // The operands after the container go to `ps`.
  top: defineReadOnlyProgram(
    (words, effects) => words.slice(1).some(({ value }) => /e/.test(value)) && effects.addEnvironmentRead(),
  ),
  'run, exec': REMOTE_EXEC_COMMAND,
  rm: { options: '-f|--force -v|--volumes', risky: { destroys: '-v' } },
}

const SELECTOR_OPTIONS = '-l|--selector= -o|--output= --field-selector='

/** `-o go-template-file=PATH` and the other `*file` formats print the text of that file. */
const addTemplateReads: OperandHandler = (_, effects) => {
  for (const { value } of getOptionValues(effects.command, '-o')) {
    const [, format = '', path] = /^=?([^=]*)(?:=(.*))?$/s.exec(value) ?? []
    if (format.includes(UNRESOLVED)) effects.addRead(createWord(UNRESOLVED))
    else if (path && /file$/i.test(format)) effects.addRead(createWord(path))
  }
}

/** az replaces an argument `@PATH` with the text of that file, which an error message then prints. */
const addArgumentFileReads: OperandHandler = (_, effects) => addUploadReads(effects.command.words, effects)

const DESTRUCTIVE_SQL = /\b(?:drop|truncate)\s+[\w"`]|\bdelete\s+from\b/i

export const SERVICE_PROGRAMS: Programs = {
  'docker, podman': {
    network: 'acts',
    leadingOptions: '-H|--host:! -c|--context=! --config=! -l|--log-level=',
    hasDashedAliases: true,
    credentials: '~/.docker/config.json',
    sockets: `$DOCKER_HOST, /run/docker.sock, /run/podman, $XDG_RUNTIME_DIR/docker.sock, $XDG_RUNTIME_DIR/podman,
      ~/.docker/run, ~/.docker/desktop`,
    subcommands: {
      ...CONTAINER_SUBCOMMANDS,
      images: LIST_COMMAND,
      'save, export': { options: '-o|--output>' },
      'version, info': INSPECT_COMMAND,
      'build, pull, start, stop, restart': {},
      push: PUBLISH_COMMAND,
      container: { subcommands: { ...CONTAINER_SUBCOMMANDS, prune: DESTRUCTIVE_COMMAND } },
      image: { subcommands: { 'ls|list': LIST_COMMAND, inspect: INSPECT_CONFIG_COMMAND, push: PUBLISH_COMMAND } },
      network: { subcommands: { 'ls|list': LIST_COMMAND, inspect: INSPECT_COMMAND } },
      volume: {
        subcommands: { 'ls|list': LIST_COMMAND, inspect: INSPECT_COMMAND, 'rm|remove, prune': DESTRUCTIVE_COMMAND },
      },
      system: { subcommands: { df: defineReadOnlyProgram(ignoreOperands, '-v'), prune: DESTRUCTIVE_COMMAND } },
      buildx: { subcommands: { 'build, bake': { risky: { publishes: '--push' } } } },
      compose: {
        leadingOptions: '-f|--file< -p|--project-name= --profile= --env-file< --project-directory=',
        subcommands: {
          'ps, ls': defineReadOnlyProgram(ignoreOperands, '-a|--all -q|--quiet --format= --services --status='),
          logs: defineReadOnlyProgram(ignoreOperands, `${LOG_OPTIONS} --no-color --no-log-prefix`),
          'up, build, pull, start, stop, restart': {},
          'config|convert': SECRET_COMMAND,
          'run, exec': REMOTE_EXEC_COMMAND,
          'down, rm': { options: '-v|--volumes|--volume', risky: { destroys: '-v' } },
          push: PUBLISH_COMMAND,
        },
      },
    },
    examples: {
      secret: [
        'docker inspect a',
        'docker image inspect a',
        "docker container inspect -f '{{json .Config}}' a",
        "docker inspect -f '{{.Id}}' -f '{{.}}' a",
        'docker top a eww',
        'docker compose config',
      ],
      readOnly: [
        'docker ps -a',
        "docker inspect -f '{{.State.Status}}' a",
        'docker top a',
        'docker compose -f a.yml logs --tail 9 db',
      ],
      changes: ['docker compose up -d db', 'docker compose down', 'docker -H box ps'],
      external: ['docker run a', 'uv run docker build .'],
      risky: ['docker compose down -v', 'docker-compose -p a down --volumes', 'docker volume remove a'],
    },
  },
  'kubectl, oc': {
    network: 'acts',
    options: '-n|--namespace= --context= --cluster= -A|--all-namespaces --kubeconfig<! -s|--server:!',
    credentials: '~/.kube/config',
    uses: 'aws, gcloud, az',
    subcommands: {
      get: defineReadOnlyProgram(
        addTemplateReads,
        `${SELECTOR_OPTIONS} -w|--watch --show-labels --no-headers --sort-by= --template=! --raw=!`,
        {
          ignoresCase: true,
          revealsSecrets: '*secret* -o *, *secret* --template *, --raw *secret*',
        },
      ),
      // It prints the token of a service account's secret.
      describe: defineReadOnlyProgram(ignoreOperands, '-l|--selector=', {
        ignoresCase: true,
        revealsSecrets: '*secret*',
      }),
      'top, events, explain, version, api-resources': defineReadOnlyProgram(
        addTemplateReads,
        `${SELECTOR_OPTIONS} --client`,
      ),
      logs: defineReadOnlyProgram(
        ignoreOperands,
        '-f|--follow -p|--previous -c|--container= -l|--selector= --tail= --since= --all-containers',
      ),
      config: {
        subcommands: {
          'current-context, get-contexts': defineReadOnlyProgram(ignoreOperands),
          view: { revealsSecrets: '--raw, --flatten' },
        },
      },
      rollout: {
        subcommands: { 'status, history': defineReadOnlyProgram(ignoreOperands), 'restart, undo': DEPLOY_COMMAND },
      },
      'exec, run, debug': REMOTE_EXEC_COMMAND,
      'apply, create, replace, patch, edit, set, scale, drain, cordon': DEPLOY_COMMAND,
      delete: DESTRUCTIVE_COMMAND,
    },
    examples: {
      readOnly: ['kubectl -n a get pods -o wide', 'kubectl get secrets'],
      changes: ['kubectl get pods --kubeconfig a'],
      risky: ['kubectl scale deploy/a --replicas=0'],
      secret: [
        'kubectl get secret a -o yaml',
        'kubectl get Secret a -o yaml',
        'kubectl get pods,SECRETS -ojson',
        'kubectl describe secret a',
        'kubectl get pods -o go-template-file=.env',
        'kubectl events -o=jsonpath-file=.env',
      ],
    },
  },
  helm: {
    network: 'acts',
    uses: 'kubectl, aws, gcloud, az',
    options: '-n|--namespace= --kube-context= --kubeconfig<! -A|--all-namespaces',
    subcommands: {
      'list|ls, history': defineReadOnlyProgram(ignoreOperands, '-o|--output='),
      // These formats print the whole release, with its values and manifests.
      status: defineReadOnlyProgram(ignoreOperands, '-o|--output=', { revealsSecrets: '-o *json, -o *yaml' }),
      get: { revealsSecrets: 'all, values, manifest, hooks' },
      'install, upgrade, rollback': DEPLOY_COMMAND,
      'uninstall|delete|del|un': DESTRUCTIVE_COMMAND,
    },
    examples: {
      readOnly: ['helm ls -A -o json', 'helm status a'],
      secret: ['helm status a -o json', 'helm status a -o=yaml', 'helm get values a'],
      risky: ['helm delete a'],
    },
  },
  'terraform, tofu, terragrunt': {
    network: 'acts',
    singleDashLong: true,
    subcommands: { 'init, plan, validate, fmt': {}, apply: DEPLOY_COMMAND, destroy: DESTRUCTIVE_COMMAND },
    risky: { destroys: 'state rm, workspace delete' },
    revealsSecrets: 'output -json, output -raw, show -json, state pull',
    uses: 'kubectl, aws, gcloud, az, git, ssh',
    credentials: '~/.terraform.d/credentials*',
    examples: {
      changes: ['terraform plan'],
      secret: ['terraform output -raw a'],
      risky: ['terraform -chdir=a destroy'],
    },
  },
  'pulumi, cdk': {
    network: 'acts',
    uses: 'kubectl, aws, gcloud, az',
    subcommands: { 'up, deploy': DEPLOY_COMMAND, destroy: DESTRUCTIVE_COMMAND },
  },

  aws: {
    network: 'acts',
    options: '--profile= --region= --output= --query= --no-cli-pager --endpoint-url:!',
    credentials: '~/.aws/credentials, ~/.aws/sso/**',
    subcommands: {
      s3: {
        subcommands: {
          ls: defineReadOnlyProgram(ignoreOperands, '--recursive --human-readable --summarize'),
          'rm, rb, mv': DESTRUCTIVE_COMMAND,
        },
      },
      sts: { subcommands: { 'get-caller-identity': defineReadOnlyProgram(ignoreOperands) } },
    },
    risky: {
      destroys: '* delete-*, * terminate-*, s3 sync --delete',
      deploys: '* create-*, * update-*, * put-*, * deploy',
    },
    revealsSecrets: `configure get, configure export-credentials, * *get-secret-value, * --with-decryption, * get-*password,
      * get-*token, * get-*credentials, sts assume-role*`,
    examples: {
      readOnly: ['aws s3 ls s3://a'],
      changes: ['aws ec2 describe-instances'],
      risky: ['aws --region a ec2 terminate-instances'],
      secret: ['aws secretsmanager get-secret-value', 'aws eks get-token', 'aws sso get-role-credentials'],
    },
  },
  gcloud: {
    network: 'acts',
    options: '--project= --format=',
    credentials: '~/.config/gcloud/**, ~/AppData/Roaming/gcloud/**',
    subcommands: { 'config, auth, projects': { subcommands: { list: defineReadOnlyProgram(ignoreOperands) } } },
    risky: { destroys: '* delete, storage rm', deploys: '* deploy, * create, * update' },
    revealsSecrets: '* print-*-token, secrets versions access',
    examples: {
      readOnly: ['gcloud config list'],
      risky: ['gcloud compute instances delete list'],
      secret: ['gcloud auth print-access-token'],
    },
  },
  az: {
    network: 'acts',
    options: '--subscription= -o|--output= --query=',
    credentials: '~/.azure/**',
    subcommands: { 'account, group': { subcommands: { list: defineReadOnlyProgram(addArgumentFileReads) } } },
    risky: { destroys: '* delete, * purge', deploys: '* create, * update, * deploy' },
    revealsSecrets: 'account get-access-token, keyvault secret show, * keys list, * credential show',
    examples: {
      readOnly: ['az group list -o table'],
      secret: ['az group list --query @.env', 'az account list --query=@.env', 'az acr credential show'],
      risky: ['az group delete -n a'],
    },
  },
  'fly, flyctl, vercel, netlify, wrangler, firebase, heroku': {
    network: 'acts',
    subcommands: {},
    risky: { deploys: 'deploy, --prod', destroys: '* *destroy, * *delete' },
    examples: { risky: ['fly apps destroy a', 'wrangler deploy'] },
  },
  vault: { network: 'acts', subcommands: {}, revealsSecrets: 'read, kv get', credentials: '.vault-token' },

  psql: {
    network: 'acts',
    options: '-h|--host: -c|--command= -f|--file< -o|--output> -d|--dbname= -U|--username= -p|--port=',
    erasePattern: DESTRUCTIVE_SQL,
    credentials: '.pgpass',
    sockets: '/run/postgresql/.s.PGSQL.*',
    examples: { changes: ["psql -c 'select 1'"], risky: ["psql -c 'DROP TABLE a'", "psql <<< 'truncate a'"] },
  },
  'mysql, mariadb': {
    network: 'acts',
    options: '-h|--host: -e|--execute= -u|--user= -P|--port= -p?',
    erasePattern: DESTRUCTIVE_SQL,
    credentials: '.my.cnf',
    sockets: '/run/mysqld/mysqld.sock',
  },
  'sqlite3, duckdb, mysqladmin': { erasePattern: DESTRUCTIVE_SQL },
  dropdb: { ...DESTRUCTIVE_COMMAND, uses: 'psql' },
  pg_dump: { network: 'acts', uses: 'psql', options: '-f|--file>' },
  createdb: { network: 'acts', uses: 'psql' },
  pg_restore: { uses: 'psql', network: 'acts', options: '-h|--host: -c|--clean', risky: { destroys: '-c' } },
  'redis-cli, valkey-cli': {
    network: 'acts',
    options: '-h: -u: -p= -n= -a=',
    erasePattern: /\bflush(?:all|db)\b/i,
    examples: { changes: ['redis-cli get a'], risky: ['redis-cli flushall', 'echo FLUSHDB | redis-cli'] },
  },
  'mongosh, mongo': {
    network: 'acts',
    options: '--host: --eval=',
    erasePattern: /\.(?:drop|dropDatabase|deleteMany)\s*\(/,
  },
  prisma: {
    subcommands: {},
    loadsProject: true,
    risky: { destroys: 'migrate reset, db push --force-reset, db push --accept-data-loss' },
  },
  'rails, rake': {
    subcommands: {},
    loadsProject: true,
    risky: { destroys: '* db:drop*, * db:reset, * db:purge*, * db:migrate:reset, * db:schema:load' },
  },
  artisan: {
    subcommands: { 'migrate:fresh, migrate:refresh, migrate:reset, db:wipe': DESTRUCTIVE_COMMAND },
    loadsProject: true,
    examples: { changes: ['php artisan migrate'], risky: ['php artisan migrate:fresh'] },
  },
  'manage.py, django-admin': { subcommands: { 'flush, reset_db': DESTRUCTIVE_COMMAND }, loadsProject: true },
  supabase: { network: 'acts', subcommands: {}, risky: { destroys: 'db reset', deploys: 'db push' } },
  alembic: { subcommands: { downgrade: DESTRUCTIVE_COMMAND }, loadsProject: true },
  security: { subcommands: { 'find-generic-password, find-internet-password, dump-keychain': SECRET_COMMAND } },
}
