// Exempts a program's own credentials and sockets, which stay restricted for other programs.
import { escapeGlob } from '../../base/wildcard.ts'
import type { CommandOperation, Operation } from '../../calls/operations.ts'
import type { Program } from '../../calls/programs/program.ts'
import { listProgramEntries, lookUpProgram } from '../../calls/programs/table.ts'
import { getNetworkUse } from '../../calls/external-effects.ts'
import { CONFINED_TRAIT, splitCommaList } from './builtin-groups.ts'
import type { EvaluatedOperation } from './evaluate-operations.ts'
import { RuleList } from './rule-list.ts'
import type { RuleSet } from './rule-sets.ts'

/** Expands variables. Omits an entry whose variable is unset or is not a path. */
function resolveSocketPaths({ sockets }: Program): string[] {
  const variables: NodeJS.ProcessEnv = { ...process.env, UID: String(process.getuid?.()) }
  variables.XDG_RUNTIME_DIR ??= `/run/user/${variables.UID}`
  // tmux appends numbers to its path, and Docker prepends a scheme.
  const getVariableValue = (name: string) => escapeGlob(variables[name]?.replace(/^unix:\/\/|,\d+,-?\d+$/, '') || '\0')
  return splitCommaList(sockets)
    .map(path => path.replace(/\$(\w+)/g, (_, name: string) => getVariableValue(name)))
    .filter(path => /^[~/][^\0]*$/.test(path))
}

const createReadRuleList = (globs: Iterable<string>): RuleList =>
  new RuleList([...new Set(globs)].map(glob => `read(${glob})`))

let sockets: RuleSet | undefined

/** Matches the sockets that give control of the user's session or machine. */
export const getSocketRuleSet = (): RuleSet =>
  (sockets ??= {
    list: createReadRuleList(
      listProgramEntries().flatMap(({ entry }) => (entry.sockets ? resolveSocketPaths(entry) : [])),
    ),
    getRuleAt: () => ({ kind: 'socket' }),
  })

const ruleListCache = new Map<string, RuleList>()

function getAccessGlobs({ command: { programEntry, entry } }: CommandOperation): string[] {
  const usedPrograms = splitCommaList(entry?.uses ?? programEntry?.uses).flatMap(
    name => lookUpProgram(name)?.entry ?? [],
  )
  return [...(programEntry ? [programEntry] : []), ...usedPrograms].flatMap(each => [
    ...splitCommaList(each.credentials),
    ...(each.sockets ? resolveSocketPaths(each) : []),
  ])
}

const filterCommands = (operations: readonly Operation[]): CommandOperation[] =>
  operations.filter(operation => operation.kind === 'command')

/** Python programs usually run from a virtual environment rather than a system directory. */
const VIRTUALENV_EXECUTABLE = /(?:^|\/)\.?v?env[\w.-]*\/bin\/[\w.]+$/

function isKnownCommand({
  command: { programEntry, entry, words },
  readOnly,
  requiresAllowRule,
  inner,
  isStandardProgram,
}: CommandOperation): boolean {
  const [name = '', script = ''] = words.map(word => word.value)
  if (readOnly) return true
  if (entry?.interprets === 'sourced') return VIRTUALENV_EXECUTABLE.test(script) && script.endsWith('/activate')
  if (!programEntry || (entry ?? programEntry).runsProject || !(isStandardProgram || VIRTUALENV_EXECUTABLE.test(name)))
    return false
  return !entry?.interprets || !!inner || (!requiresAllowRule && entry.interprets === 'bash')
}

/** Whether every program in the line is known, so that none is an arbitrary script. */
export const isKnownCommandLine = (operations: readonly Operation[]): boolean =>
  operations.every(operation => operation.kind !== 'unknown') && filterCommands(operations).every(isKnownCommand)

/** Whether the line may get a program's credentials or sockets, so that some restricted files may be readable. */
export const needsProgramAccess = (operations: readonly Operation[]): boolean =>
  isKnownCommandLine(operations) && filterCommands(operations).some(operation => getAccessGlobs(operation).length > 0)

function getCachedRuleList(globs: string[]): RuleList {
  const key = [...new Set(globs)].sort().join('\0')
  return ruleListCache.get(key) ?? (ruleListCache.set(key, createReadRuleList(globs)).get(key) as RuleList)
}

/**
 * A program that executes arbitrary commands, such as tmux, gets access only if the user or a rule allowed it. If
 * `isConfined`, the same applies to every program that is not read-only or a fetch.
 */
export function getProgramAccess(
  evaluated: readonly EvaluatedOperation[],
  isApproved: boolean,
  isConfined: boolean,
): RuleList {
  const needsNoRule = (operation: CommandOperation) =>
    isConfined ? operation.readOnly || getNetworkUse(operation) === 'fetches' : !operation.command.entry?.takesCommands
  const allowedGlobs = evaluated.flatMap(({ operation, rule }) =>
    operation.kind === 'command' && (isApproved || (rule && rule.member !== CONFINED_TRAIT) || needsNoRule(operation))
      ? getAccessGlobs(operation)
      : [],
  )
  return getCachedRuleList(isKnownCommandLine(evaluated.map(({ operation }) => operation)) ? allowedGlobs : [])
}

/** A persistent shell's mounts cannot change, so it gets all credentials and sockets except terminal sockets. */
export const getPersistentShellAccess = (): RuleList =>
  getCachedRuleList(
    [...listProgramEntries()].flatMap(({ entry }) => [
      ...splitCommaList(entry.credentials),
      ...(entry.affectsGuard ? [] : resolveSocketPaths(entry)),
    ]),
  )
