// Converts the rules and a call's verdict into the restrictions on its processes.
import { normalizeHost } from '../../base/addresses.ts'
import { getNetworkUse } from '../../calls/external-effects.ts'
import type { ProcessRestrictions } from '../backend/restrictions.ts'
import type { NetworkMode } from '../../policy/evaluate-connection.ts'
import { CONFINED_TRAIT, READ_ONLY_TRAIT } from '../../policy/rules/builtin-groups.ts'
import { computeRestrictedPaths, type PolicyRestrictedPath, type TrustLevel } from './restricted-paths.ts'
import { getCacheRedirects, getQuietVariables, getRedactedConfigs } from './program-environment.ts'
import {
  allowsTrait,
  isPrivileged,
  hasLongLivedProcess,
  restrictsUrls,
  type CallAuthorization,
  type ConfinementContext,
} from './confinement-context.ts'
import type { CandidateScan } from './candidate-scan.ts'
import { RUN_CODE } from '../../calls/tools.ts'

export interface ConfinementSpec extends ProcessRestrictions {
  restrictedPaths: PolicyRestrictedPath[]
  /** Absent if connections do not use the proxy. */
  networkMode?: NetworkMode
  /** Maps each host in the command line to whether the user approved it. */
  namedHosts: Map<string, boolean>
}

function getTrustLevel(
  context: ConfinementContext,
  { decision, isApproved, leavesSandbox }: CallAuthorization,
): TrustLevel {
  const { operations = [] } = decision
  const isLongLived = hasLongLivedProcess(context)
  // `sudo` fails under any confinement, so approving it lifts every restriction except `deny` rules.
  if (!isLongLived && (leavesSandbox || (isApproved && isPrivileged(operations.map(({ operation }) => operation)))))
    return 'free'
  if (isApproved || decision.verdict !== 'allow') return 'allowed'
  // A program that only calls tools shares its process with later ones, which may run under `group:confined`.
  const sharesProcess =
    context.call.tool.name === RUN_CODE &&
    context.call.confinement?.isConfined &&
    allowsTrait(context, CONFINED_TRAIT) &&
    !decision.autoApprovedBy
  if (sharesProcess || operations.some(({ rule }) => rule?.member === CONFINED_TRAIT)) return 'confined'
  return !isLongLived && decision.autoApprovedBy?.every(({ member }) => member === READ_ONLY_TRAIT)
    ? 'read-only'
    : 'allowed'
}

function getNetworkMode(context: ConfinementContext, trustLevel: TrustLevel): NetworkMode | undefined {
  if (trustLevel === 'confined') return 'listed'
  if (trustLevel === 'free') return restrictsUrls(context, ['deny']) ? 'undenied' : undefined
  return restrictsUrls(context) ? 'unrestricted' : undefined
}

/** Returns undefined if there is nothing to enforce. */
export async function buildConfinementSpec(
  context: ConfinementContext,
  scan: CandidateScan,
  authorization: CallAuthorization,
): Promise<ConfinementSpec | undefined> {
  const { call, executionContext } = context
  const { operations = [] } = authorization.decision
  const trustLevel = getTrustLevel(context, authorization)
  const isReadOnly = trustLevel === 'read-only'
  const isOffline =
    !!call.confinement?.network && isReadOnly && !operations.some(({ operation }) => getNetworkUse(operation))
  const networkMode = call.confinement?.network && !isOffline ? getNetworkMode(context, trustLevel) : undefined
  const fileRestrictions = await computeRestrictedPaths(context, scan, authorization, trustLevel)
  if (fileRestrictions.restrictedPaths.length === 0 && !isReadOnly && !networkMode) return undefined
  const namedHosts = operations.flatMap(({ operation, verdict }) =>
    operation.kind === 'url' && operation.url
      ? [[normalizeHost(operation.url.hostname), verdict === 'ask'] as const]
      : [],
  )
  return {
    ...fileRestrictions,
    isReadOnly,
    isOffline,
    networkMode,
    namedHosts: new Map(namedHosts),
    anchorDirectories: [executionContext.workspace, executionContext.homeDirectory],
    variables: networkMode === 'listed' ? getQuietVariables() : [],
    redactedConfigs: getRedactedConfigs(fileRestrictions.restrictedPaths, context),
    caches: !isReadOnly && allowsTrait(context, CONFINED_TRAIT) ? getCacheRedirects(context) : undefined,
  }
}
