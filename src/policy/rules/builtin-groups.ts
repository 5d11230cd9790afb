import { containsPath } from '../../base/paths.ts'
import { getDataLosses, isUndoableEdit } from '../../calls/data-loss.ts'
import type { Operation } from '../../calls/operations.ts'
import type { Program, Risk } from '../../calls/programs/program.ts'
import { listProgramEntries } from '../../calls/programs/table.ts'
import { isLimitedToPrivateTemp, hasExternalEffect } from '../../calls/external-effects.ts'
import type { RuleEntry } from '../schema.ts'
import { createRelatedOperationQuery, type MatchResult, type MatchContext } from './matcher.ts'

const createCommandTrait = (trait: 'readOnly' | 'runsDownload' | 'erasesData') => (operation: Operation) =>
  operation.kind === 'command' && operation[trait] ? 'yes' : 'no'

export const READ_ONLY_TRAIT = 'trait:read-only'
export const CONFINED_TRAIT = 'trait:confined'
export const LOSES_WORK_TRAIT = 'trait:loses-work'

const checkRelatedExternalEffects = createRelatedOperationQuery(group => group.some(hasExternalEffect))

/** Members of built-in groups that the rule syntax cannot express. */
export const TRAIT_MATCHERS: Record<string, (operation: Operation, call: MatchContext) => MatchResult> = {
  [READ_ONLY_TRAIT]: createCommandTrait('readOnly'),
  [CONFINED_TRAIT]: (operation, call) =>
    call.isConfined && !checkRelatedExternalEffects(operation, call).includes(true) ? 'yes' : 'no',
  'trait:outside': (operation, { executionContext: context }) =>
    operation.kind !== 'write' || operation.isGuessed
      ? 'no'
      : !operation.real
        ? 'maybe'
        : containsPath(context.workspace, operation.real)
          ? 'no'
          : 'yes',
  'trait:scratch': (operation, call) => (isLimitedToPrivateTemp(operation, call) ? 'yes' : 'no'),
  'trait:runs-download': createCommandTrait('runsDownload'),
  'trait:erases-data': createCommandTrait('erasesData'),
  'trait:undoable': (operation, call) => (isUndoableEdit(operation, call) ? 'yes' : 'no'),
  [LOSES_WORK_TRAIT]: (operation, call) => {
    const losses = getDataLosses(operation, call)
    return losses?.found.length ? 'yes' : losses?.unsure ? 'maybe' : 'no'
  },
}

/** Groups whose matches are flagged on a card, and which proposed wildcard rules must exclude. */
export const FLAGGED_GROUPS = ['group:risky', 'group:secrets']

export const splitCommaList = (list: string | undefined): string[] => list?.split(/,\s*/) ?? []

const toReadRules = (list: string | undefined): string[] => splitCommaList(list).map(glob => `read(${glob})`)

/** Builds a `bash(...)` rule for each form in the comma-separated list that `getForms` returns for a program. */
export const buildProgramRules = (getForms: (entry: Program) => string | undefined): string[] =>
  [...listProgramEntries()].flatMap(({ name, entry }) =>
    splitCommaList(getForms(entry)).map(form => `bash(${form === '*' ? name : `${name} ${form}`})`),
  )

const RISKS: readonly Risk[] = ['destroys', 'publishes', 'deploys', 'privileged', 'stops']

let riskByRule: Map<string, Risk | 'download' | undefined> | undefined

/** Maps each member of `group:risky` to its risk. `trait:loses-work` has none, since losses are reported per file. */
export const getRiskyRules = () =>
  (riskByRule ??= new Map([
    ...RISKS.flatMap(risk => buildProgramRules(entry => entry.risky?.[risk]).map(rule => [rule, risk] as const)),
    ['trait:runs-download', 'download'],
    ['trait:erases-data', 'destroys'],
    [LOSES_WORK_TRAIT, undefined],
  ]))

function buildRiskyEntries(): RuleEntry[] {
  const fileEditRules = buildProgramRules(entry => (entry.behavior === 'edits' ? entry.risky?.destroys : undefined))
  return [...getRiskyRules().keys()].map(rule =>
    fileEditRules.includes(rule) ? { rule, except: ['trait:scratch', 'trait:undoable'] } : rule,
  )
}

const buildSecretEntries = (): RuleEntry[] => [
  { rule: 'read(.env)', except: toReadRules('/**/.env/**') },
  { rule: 'read(.env.*)', except: toReadRules('/**/.env.example, /**/.env.sample, /**/.env.template, /**/.env.dist') },
  ...toReadRules(`.envrc, .dev.vars, *.pem, *.key, *.p12, *.pfx, *.keystore, id_rsa, id_dsa, id_ecdsa, id_ed25519,
    /proc/*/environ, /**/guard/audit*.jsonl`),
  ...[...new Set(listProgramEntries().flatMap(({ entry }) => toReadRules(entry.credentials)))].map(rule =>
    rule.includes('/.ssh/') ? { rule, except: toReadRules('~/.ssh/*.pub, ~/.ssh/known_hosts, ~/.ssh/config') } : rule,
  ),
  ...buildProgramRules(entry => entry.revealsSecrets),
]

/** Members are computed lazily, only for a policy that references the group. */
export const BUILTIN_GROUPS: ReadonlyMap<string, () => readonly RuleEntry[]> = new Map<
  string,
  () => readonly RuleEntry[]
>([
  ['read-only', () => [READ_ONLY_TRAIT]],
  ['confined', () => [CONFINED_TRAIT]],
  ['outside', () => ['trait:outside']],
  ['risky', buildRiskyEntries],
  ['secrets', buildSecretEntries],
])
