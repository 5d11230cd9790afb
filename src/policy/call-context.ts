import { homedir } from 'node:os'
import { dirname } from 'node:path/posix'
import { nodeFileSystem } from '../base/disk.ts'
import { containsPath, type Paths } from '../base/paths.ts'
import { analyseCall } from '../calls/analyse-call.ts'
import type { CallAnalysis, ExecutionContext } from '../calls/operations.ts'
import { normalizeExecutionContext, CURRENT_PLATFORM } from '../calls/platform.ts'
import { REQUEST_ACCESS, RESOURCE_TOOLS } from '../calls/tools.ts'
import { UNRESOLVED } from '../calls/words.ts'
import type { CallContext } from './evaluate-policy.ts'
import { getSocketRuleSet } from './rules/program-access.ts'
import type { ToolPlan } from './tool-plan.ts'
import { createProtectedPathLookup } from './rules/self-protection.ts'
import type { ProjectRules } from './rules/rule-sets.ts'
import { toToolRef } from './scan.ts'

/** A call and its execution context: a live call in a host, or a typed or logged one in `test`. */
export interface CallMetadata extends Pick<
  ExecutionContext,
  | 'workspace'
  | 'workingDirectory'
  | 'persistent'
  | 'fileHistory'
  | 'hasCheckpoint'
  | 'git'
  | 'formerWorkspaces'
  | 'isRuntimeTainted'
  | 'privateAddress'
> {
  tool: string
  arguments: unknown
}

/** The inputs shared by all calls of one agent. */
export interface AgentCallEnvironment {
  paths: Paths
  /** Undefined for a plugin's call without an agent. */
  plan: ToolPlan | undefined
  projects: readonly ProjectRules[]
  getProtectedPaths?: CallContext['getProtectedPaths']
}

export const analyzeCallMetadata = (
  { tool, arguments: args, ...context }: CallMetadata,
  { home }: Paths,
  disk = nodeFileSystem,
): CallAnalysis =>
  analyseCall(
    tool,
    args,
    normalizeExecutionContext({
      ...context,
      platform: CURRENT_PLATFORM,
      homeDirectory: homedir(),
      dshHome: home,
      disk,
    }),
  )

/** The call's working directories, and the workspace directories in which it references a file. */
export const getCallDirectories = ({ operations, executionContext }: CallAnalysis): string[] =>
  [
    ...[
      ...new Set([
        executionContext.workingDirectory,
        ...operations.flatMap(operation => (operation.kind === 'command' ? operation.workingDirectories : [])),
      ]),
    ].flatMap(directory => (directory.includes(UNRESOLVED) ? [] : executionContext.disk.real(directory))),
    ...operations.flatMap(operation =>
      'real' in operation && operation.real && containsPath(executionContext.workspace, operation.real)
        ? operation.tree
          ? operation.real
          : dirname(operation.real)
        : [],
    ),
  ].flatMap(directory =>
    executionContext.disk.isDirectory(executionContext.platform.getVolume(directory) ?? '/')
      ? executionContext.platform.toNative(directory)
      : [],
  )

/** The only builder of the input of `evaluatePolicy`, so that hosts, `test`, replays and previews agree. */
export function createCallContext(
  { tool: name, arguments: args }: Pick<CallMetadata, 'tool' | 'arguments'>,
  { paths, plan, projects, getProtectedPaths = createProtectedPathLookup(paths, projects) }: AgentCallEnvironment,
  extraFields: Pick<
    CallContext,
    'analysis' | 'hostRequiresApproval' | 'isUnknownTool' | 'confinement' | 'remoteHost' | 'checkpointFailure'
  >,
): CallContext {
  const listedTool = plan?.tools.get(name)
  const { server } = Object(args) as { server?: unknown }
  const readsResources = RESOURCE_TOOLS.includes(name) && typeof server === 'string'
  return {
    ...extraFields,
    tool: listedTool ? toToolRef(listedTool) : { name },
    isListed: listedTool !== undefined,
    resources: readsResources ? { server, tools: plan?.getServer(server).tools.map(toToolRef) ?? [] } : undefined,
    getProtectedPaths,
    sockets: name === REQUEST_ACCESS ? getSocketRuleSet() : undefined,
  }
}
