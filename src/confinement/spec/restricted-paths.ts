// Computes the paths that a call's processes may not access, from the rules and the call's verdict.
import { basename, join } from 'node:path'
import { containsPath } from '../../base/paths.ts'
import { OperationCollector } from '../../calls/operation-collector.ts'
import { findRepositoryRoot } from '../../calls/git-state.ts'
import type { CallAnalysis, Operation, PathOperation, ExecutionContext } from '../../calls/operations.ts'
import { AUTO_EXECUTED_PATHS } from '../../calls/external-effects.ts'
import { SHELL_TOOLS } from '../../calls/tools.ts'
import { createWord } from '../../calls/words.ts'
import type { RestrictedPath, ProcessRestrictions } from '../backend/restrictions.ts'
import type { Rule } from '../../policy/rules/rule.ts'
import { evaluateCallOperations } from '../../policy/evaluate-policy.ts'
import { getCallDirectories } from '../../policy/call-context.ts'
import type { EvaluatedOperation } from '../../policy/rules/evaluate-operations.ts'
import { deduplicateByPath, VIRTUAL_FILESYSTEM_PATH, type CandidatePath } from './candidate-finder.ts'
import {
  isKnownCommandLine,
  getPersistentShellAccess,
  getProgramAccess,
  getSocketRuleSet,
} from '../../policy/rules/program-access.ts'
import { getGitPathStatus } from './git-path-status.ts'
import {
  getFileRestrictionRuleSets,
  hasLongLivedProcess,
  type PathExemption,
  type CallAuthorization,
  type ConfinementContext,
} from './confinement-context.ts'
import type { CandidateScan } from './candidate-scan.ts'

export interface PolicyRestrictedPath extends RestrictedPath {
  rule: Rule
  /** The user can approve access to it. */
  isApprovable: boolean
}

/** `confined`: the call is allowed only by `group:confined`. `free`: only `deny` rules are enforced. */
export type TrustLevel = 'read-only' | 'confined' | 'allowed' | 'free'

const tracksFiles = (operation: Operation | undefined): boolean =>
  operation?.kind === 'command' && !!operation.command.programEntry?.tracksFiles

/** Whether the line runs git, and no other program that could discover files itself. */
const isGitOnlyCommandLine = (operations: readonly Operation[]): boolean =>
  operations.some(tracksFiles) &&
  isKnownCommandLine(operations) &&
  operations.every(operation =>
    operation.kind === 'read'
      ? tracksFiles(operation.owner) || (operation.real && !operation.tree)
      : operation.kind !== 'command' || tracksFiles(operation) || operation.readOnly || operation.effects,
  )

/** Evaluates a read and a write of `path`. For a directory, it evaluates an arbitrary file inside. */
function evaluatePathAccess(
  path: string,
  isDirectory: boolean,
  { policy, caller, call, executionContext }: ConfinementContext,
  sampleFile?: string,
) {
  const collector = new OperationCollector(executionContext)
  const file = createWord(sampleFile ?? (isDirectory ? join(path, '\u{1}') : path))
  for (const kind of ['read', 'write'] as const) {
    const { length } = collector.operations
    collector.addPathOperations(kind, file, { workingDirectories: [executionContext.workspace] })
    collector.groupOperations(length)
  }
  const analysis: CallAnalysis = { arguments: {}, operations: collector.operations, executionContext }
  const { operations = [] } = evaluateCallOperations(policy, caller, {
    ...call,
    analysis,
    sockets: getSocketRuleSet(),
    getProtectedPaths: undefined,
    confinement: undefined,
  })
  return {
    restrictions: operations.filter(({ verdict, rule }) => verdict !== 'allow' && rule),
    analysis,
  }
}

/** Returns the paths that are exempt because the call's arguments name them. */
export function getPathExemptions({
  decision: { operations = [] },
  isApproved,
}: Pick<CallAuthorization, 'decision' | 'isApproved'>): PathExemption[] {
  const paths = operations.filter(
    (each): each is EvaluatedOperation & { operation: PathOperation } => 'path' in each.operation,
  )
  // `echo A=1 >> .env` needs access to the file, and cannot reveal its content.
  const onlyEdits = operations.every(({ operation }) =>
    operation.kind === 'command'
      ? operation.effects || operation.readOnly
      : operation.kind === 'read'
        ? operation.real && !operation.tree
        : operation.kind !== 'unknown',
  )
  return paths.flatMap(({ operation: { kind, real, isGuessed }, verdict }) => {
    const isUserApproved = isApproved && verdict === 'ask'
    return real && (isUserApproved || (kind === 'write' && !isGuessed && (isApproved || onlyEdits)))
      ? { kind, path: real, isUserApproved }
      : []
  })
}

/** Whether `group:secrets` matches a `.pem` file that contains no private key, such as a CA bundle. */
const isPublicCertificate = ({ path, rule }: PolicyRestrictedPath, { disk }: ExecutionContext): boolean =>
  rule.member === 'read(*.pem)' && /^(?![^]*PRIVATE KEY)[^]*-----BEGIN/.test(disk.readText(path) ?? '')

/** The guard's files are read-only, and its audit logs and checkpoints are unreadable. */
function getGuardRestrictions({ paths, call, executionContext: { disk } }: ConfinementContext): PolicyRestrictedPath[] {
  const privatePaths = disk
    .listNames(paths.guard)
    .filter(name => name.startsWith('audit') || name === basename(paths.checkpoints))
    .map(name => disk.real(join(paths.guard, name)))
  const protectedPaths = [...new Set(call.getProtectedPaths?.().map(disk.real))].filter(disk.stat)
  const outermost = protectedPaths.filter(
    path => !protectedPaths.some(other => other !== path && containsPath(other, path)),
  )
  const createRestriction = (path: string, isReadable: boolean): PolicyRestrictedPath => ({
    path,
    isDirectory: disk.isDirectory(path),
    isReadable,
    isPinned: true,
    rule: { kind: 'guard' },
    isApprovable: false,
  })
  return [
    ...outermost.map(path => createRestriction(path, true)),
    ...privatePaths.map(path => createRestriction(path, false)),
  ]
}

/** Returns the paths whose content later runs unconfined, in the workspace and each repository that the call uses. */
function getDeferredExecutionPaths({
  call: { analysis },
  executionContext: { workspace, disk },
  writableRoots = [],
}: ConfinementContext): PolicyRestrictedPath[] {
  const directories = new Set([workspace, ...(analysis ? getCallDirectories(analysis) : [])])
  const roots = new Set([
    workspace,
    ...Array.from(directories, directory => findRepositoryRoot(directory, disk) ?? workspace),
  ])
  const gitDirectoryPaths = writableRoots.flatMap(root =>
    disk.stat(join(root, 'HEAD'))
      ? AUTO_EXECUTED_PATHS.flatMap(name => (name.startsWith('.git/') ? join(root, name.slice('.git/'.length)) : []))
      : [],
  )
  return [...roots, ...writableRoots]
    .flatMap(root =>
      [...AUTO_EXECUTED_PATHS, ...(disk.isDirectory(join(root, '.git')) ? [] : ['.git'])].map(name => join(root, name)),
    )
    .concat(gitDirectoryPaths)
    .filter(disk.stat)
    .map(disk.real)
    .map(path => ({
      path,
      isDirectory: disk.isDirectory(path),
      isReadable: true,
      isPinned: false,
      rule: { kind: 'runsLater' },
      isApprovable: false,
    }))
}

export async function computeRestrictedPaths(
  context: ConfinementContext,
  { candidates }: CandidateScan,
  authorization: CallAuthorization,
  trustLevel: TrustLevel,
): Promise<{ restrictedPaths: PolicyRestrictedPath[]; replacedFiles: ProcessRestrictions['replacedFiles'] }> {
  const { policy, caller, call, executionContext, finder } = context
  const { isApproved } = authorization
  const isLongLived = hasLongLivedProcess(context)
  const { operations: evaluated = [] } = authorization.decision
  const operations = evaluated.map(({ operation }) => operation)
  const enforcesOnlyDeny = trustLevel === 'free'
  const isShell = [...SHELL_TOOLS, 'terminal_open'].includes(call.tool.name)
  const programAccess =
    isLongLived && isShell
      ? getPersistentShellAccess()
      : getProgramAccess(evaluated, isApproved, trustLevel === 'confined')
  const exemptions = isLongLived ? [] : [...getPathExemptions(authorization), ...authorization.exemptions]
  const exemptPaths = [
    ...exemptions,
    ...finder.findCandidates(getFileRestrictionRuleSets(context), 'exceptions', executionContext),
    ...finder.findCandidates([...(caller.grants ?? []), { list: programAccess }], 'rules', executionContext),
  ].map(({ path }) => path)

  const resolveCandidate = ({ path: candidatePath, isAnchored, sampleFile }: CandidatePath): PolicyRestrictedPath[] => {
    const path = executionContext.disk.real(candidatePath)
    const isDirectory = executionContext.disk.isDirectory(path)
    if (VIRTUAL_FILESYSTEM_PATH.test(path) || !executionContext.disk.stat(path)) return []
    const containsExemptPath =
      isDirectory &&
      exemptPaths.some(exemptPath =>
        [candidatePath, path].some(each => exemptPath !== each && containsPath(each, exemptPath)),
      )
    const { restrictions, analysis } = evaluatePathAccess(candidatePath, isDirectory, context, sampleFile)
    if (containsExemptPath && restrictions.length > 0)
      return executionContext.disk
        .listNames(path)
        .flatMap(name =>
          join(path, name) === '/tmp' ? [] : resolveCandidate({ path: join(candidatePath, name), isAnchored }),
        )
    // An approved `write` on a directory does not lift `read` restrictions on the files below it.
    const isExempt = ({ kind }: Operation) =>
      enforcesOnlyDeny ||
      exemptions.some(
        each =>
          (each.path === path && !isDirectory) ||
          (each.isUserApproved && containsPath(each.path, path) && (each.kind === 'read' || kind === 'write')),
      ) ||
      analysis.operations.some(operation => programAccess.findRestriction(operation, { ...analysis, tool: call.tool }))
    const remainingRestrictions = restrictions.filter(
      ({ verdict, operation }) => verdict === 'deny' || !isExempt(operation),
    )
    const { operation, verdict, rule } = remainingRestrictions[0] ?? {}
    return rule
      ? [
          {
            path,
            isDirectory,
            isReadable: operation?.kind === 'write',
            isPinned: isAnchored,
            rule,
            isApprovable: verdict === 'ask',
          },
        ]
      : []
  }
  const matchedPaths = deduplicateByPath(candidates.flatMap(resolveCandidate), each => each.isPinned)

  const runsGit = !isLongLived && isGitOnlyCommandLine(operations)
  const gitStatus = await getGitPathStatus(
    matchedPaths.filter(each => runsGit || !each.isReadable).map(({ path }) => path),
    executionContext,
    runsGit,
  )
  const isBuiltIn = ({ rule }: PolicyRestrictedPath) => rule.pattern === 'group:secrets' && !policy.getGroup('secrets')
  const ruleRestrictedPaths = matchedPaths.filter(
    each =>
      !((runsGit || isBuiltIn(each)) && gitStatus.unmodifiedPaths.has(each.path)) &&
      !(isBuiltIn(each) && isPublicCertificate(each, executionContext)),
  )
  const isGuardChangeApproved = isApproved && !isLongLived && evaluated.some(({ rule }) => rule?.kind === 'guard')
  const restrictedPaths = [
    ...(enforcesOnlyDeny || isGuardChangeApproved ? [] : getGuardRestrictions(context)),
    ...(trustLevel === 'confined' && !runsGit ? getDeferredExecutionPaths(context) : []),
    ...ruleRestrictedPaths.sort((a, b) => Number(a.isApprovable) - Number(b.isApprovable)),
  ]
  return {
    restrictedPaths,
    replacedFiles: gitStatus.buildExcludeOverride(
      ruleRestrictedPaths.filter(each => !each.isReadable).map(({ path }) => path),
    ),
  }
}
