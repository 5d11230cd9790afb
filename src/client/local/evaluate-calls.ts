import { resolve } from 'node:path'
import { parseHost } from '../../base/addresses.ts'
import { nodeFileSystem } from '../../base/disk.ts'
import { GitSnapshot } from '../../base/git.ts'
import type { Paths } from '../../base/paths.ts'
import { memoize } from '../../base/memoize.ts'
import type { CallAnalysis, ExecutionContext } from '../../calls/operations.ts'
import { CURRENT_PLATFORM } from '../../calls/platform.ts'
import { FULL_ACCESS, NETWORK, getRequestedSandboxMode, SHELL_TOOLS, runsCode } from '../../calls/tools.ts'
import {
  canConfineWorkspace,
  getNetworkUnavailableReason,
  probeUnavailableReason,
} from '../../confinement/backend/bubblewrap.ts'
import type { HomeMethods, DryRunResult } from '../../ipc/home-protocol.ts'
import type { ParamsOf } from '../../ipc/rpc.ts'
import { CandidateFinder } from '../../confinement/spec/candidate-finder.ts'
import { getConfinementGuarantees } from '../../confinement/spec/guarantees.ts'
import { buildConfinementSpec } from '../../confinement/spec/confinement-spec.ts'
import {
  needsConfinement,
  usesCheckpoints,
  type ConfinementContext,
} from '../../confinement/spec/confinement-context.ts'
import { scanCandidatePaths } from '../../confinement/spec/candidate-scan.ts'
import { analyzeConnection, evaluateConnection } from '../../policy/evaluate-connection.ts'
import { scopePolicyToWorkspaces } from '../../policy/project-scope.ts'
import { evaluatePolicy, createDefaultCaller, attachRestrictionMatches } from '../../policy/evaluate-policy.ts'
import { analyzeCallMetadata, getCallDirectories, createCallContext } from '../../policy/call-context.ts'
import { unpackPresets } from '../../policy/palette.ts'
import { requirePolicy, parsePolicy } from '../../policy/parse.ts'
import { ToolPlan } from '../../policy/tool-plan.ts'
import type { PolicySubject } from '../../policy/policy.ts'
import { proposeRules } from '../../policy/rules/rule-proposals.ts'
import { createProtectedPathLookup } from '../../policy/rules/self-protection.ts'
import { buildOperationReports } from '../../policy/rules/operation-reports.ts'
import { getPresetTools } from '../../policy/scan.ts'
import { readPalettes } from '../../store/palette-files.ts'
import { describeFirstProblem, readProjectFiles, type ProjectFile } from '../../store/project-files.ts'
import { resolveExistingDirectory } from './project-rules.ts'

const getUnavailableReason = memoize((feature: 'files' | 'network') => ({
  cause: feature === 'files' ? probeUnavailableReason() : getNetworkUnavailableReason(),
}))

/** Returns undefined unless `tool` is `NETWORK` and `args.host` is a string. */
function analyzeNetworkCall(tool: string, args: unknown, context: ExecutionContext): CallAnalysis | undefined {
  const { host, port } = Object(args) as Record<string, unknown>
  const isNetworkCall = tool === NETWORK && typeof host === 'string'
  return isNetworkCall
    ? analyzeConnection({ host: parseHost(host) ?? host, port: Number(port ?? 443) }, context)
    : undefined
}

/** Evaluates `params.calls` as a host of this home would in a new session, without running them. */
export function evaluateCalls(paths: Paths, params: ParamsOf<HomeMethods, 'tryCalls'>): Promise<DryRunResult[]> {
  const basePolicy = requirePolicy(parsePolicy(params.policy))
  const presets = unpackPresets(readPalettes(paths.palettes))
  const presetIds = presets.flatMap(({ id }) => id ?? [])
  const workingDirectory = resolveExistingDirectory(params.cwd)
  const getPlan = memoize(([subject, workspace]: [PolicySubject, string]) => {
    const matchingPresets = presets.filter(({ id }) => id === subject.preset)
    const tools = (matchingPresets.length > 0 ? matchingPresets : presets).flatMap(preset =>
      getPresetTools(preset, subject.role),
    )
    return ToolPlan.for(
      scopePolicyToWorkspaces(basePolicy, () => [workspace]).resolvePresetAliases(
        presetIds.length > 0 ? presetIds : [subject.preset],
      ),
      subject,
      tools,
    )
  })
  const parsed = new Map<string, ProjectFile>()
  const loadProjectContext = memoize(([workspace = workingDirectory, ...directories]: string[]) => {
    const files = readProjectFiles(paths, workspace, directories, parsed)
    const projects = files.flatMap(({ parsed: { policy }, ...file }) => (policy ? { ...file, policy } : []))
    return {
      projects,
      getProtectedPaths: createProtectedPathLookup(paths, projects),
      problem: describeFirstProblem(files),
    }
  })

  const canConfineIn = memoize(
    (workspace: string) => params.confined || (!getUnavailableReason('files').cause && canConfineWorkspace(workspace)),
  )
  const finder = new CandidateFinder(false)
  // Safe to memoize, since no call is executed. Most calls resolve the same few paths.
  const { real, isDirectory, ignoresCase } = nodeFileSystem
  const disk = {
    ...nodeFileSystem,
    real: memoize(real),
    isDirectory: memoize(isDirectory),
    ignoresCase: memoize(ignoresCase),
  }

  const git = new GitSnapshot()

  const evaluateCall = async (call: (typeof params.calls)[number]): Promise<DryRunResult> => {
    const tool = call.typed ? CURRENT_PLATFORM.shell : call.tool
    const { arguments: args, preset = null, role = 'main' } = call
    const workspace = call.workspace ?? call.cwd ?? workingDirectory
    const plan = getPlan([{ preset, role }, basePolicy.projects.length > 0 ? workspace : ''])
    const { workdir } = (SHELL_TOOLS.includes(tool) ? Object(args) : {}) as Record<string, unknown>
    const directory = call.cwd ?? resolve(workingDirectory, typeof workdir === 'string' ? workdir : '')
    // The shell of DSH's `minimal` preset is the persistent one.
    const persistent = preset === 'minimal' && SHELL_TOOLS.includes(tool)
    const { projects: workspaceProjects } = loadProjectContext([workspace])
    const hasCheckpoint = usesCheckpoints({
      policy: plan.policy,
      caller: { ...createDefaultCaller(plan.subject), projects: workspaceProjects },
    })
    const analysis = analyzeCallMetadata(
      { tool, arguments: args, workspace, workingDirectory: directory, persistent, git, hasCheckpoint },
      paths,
      disk,
    )
    const { projects, getProtectedPaths, problem } = loadProjectContext([
      workspace,
      ...new Set(getCallDirectories(analysis)),
    ])
    const hostRequiresApproval = getRequestedSandboxMode(tool, args) === FULL_ACCESS && 'escalation'
    const callContext = createCallContext(
      { tool, arguments: args },
      { paths, plan, projects, getProtectedPaths },
      { analysis, hostRequiresApproval },
    )
    const caller = { ...createDefaultCaller(plan.subject), projects }
    const confinementContext: ConfinementContext = {
      policy: plan.policy,
      caller,
      call: callContext,
      executionContext: analysis.executionContext,
      paths,
      finder,
    }
    const isConfined =
      runsCode(tool) && needsConfinement(confinementContext) && canConfineIn(analysis.executionContext.workspace)
    const scan = isConfined && params.confine ? await scanCandidatePaths(confinementContext) : undefined
    if (isConfined)
      callContext.confinement = getConfinementGuarantees(confinementContext, {
        isComplete: scan?.isComplete ?? true,
        networkUnavailableReason: params.confined ? undefined : getUnavailableReason('network').cause,
        isSandboxed: true,
        hasPrivateTemp: true,
        requestsEscalation: !!getRequestedSandboxMode(tool, args),
        confinesPrograms: true,
      })
    const policy = problem ? undefined : plan.policy
    const connection = analyzeNetworkCall(tool, args, analysis.executionContext)
    const decision = connection
      ? evaluateConnection(policy, caller, connection, 'listed')
      : evaluatePolicy(policy, caller, callContext)
    const { verdict, operations = [] } = decision
    const shouldPropose = params.propose && verdict === 'ask'
    const authorization = {
      decision,
      isApproved: verdict === 'ask',
      leavesSandbox: !!hostRequiresApproval,
      exemptions: [],
    }
    const confinement =
      scan && verdict !== 'deny' ? await buildConfinementSpec(confinementContext, scan, authorization) : undefined
    return {
      verdict,
      confinement: confinement && {
        isReadOnly: confinement.isReadOnly,
        closed: confinement.restrictedPaths,
        network: confinement.isOffline ? 'none' : confinement.networkMode,
      },
      cause: verdict === 'deny' ? decision.denialReason : undefined,
      problem,
      parts: buildOperationReports(tool, decision),
      proposals: shouldPropose
        ? proposeRules(
            operations,
            attachRestrictionMatches(plan.policy, caller, callContext.tool, connection ?? analysis),
            false,
          )
        : undefined,
    }
  }
  return Array.fromAsync(params.calls, call => git.resolve(() => evaluateCall(call)))
}
