import { truncateText } from '../base/escape.ts'
import { VERSION } from '../base/package.ts'
import { describeProblem } from '../base/problem.ts'
import { formatRelativeTime, formatList } from '../base/quantities.ts'
import { translateMessage, t, translateValue } from '../base/translate.ts'
import type { PresetPalette } from '../policy/palette.ts'
import { getKnownNames, getLikelyTypos } from '../policy/warnings.ts'
import { describeRetainedSchemas } from '../formatters/agents.ts'
import { abbreviateSessionId, formatLostPaths } from '../formatters/changes.ts'
import type { HomeInfo } from '../ipc/home-protocol.ts'
import type { AgentStatus, HostStatus, WorkLoss } from '../ipc/host-protocol.ts'
import type { HomeState } from './home-state.ts'
import { BENIGN_CONFINEMENT_CAUSES } from './recommend-start.ts'
import { isOlderVersion } from '../base/versions.ts'
import { findUnboundDefault } from '../policy/unbound-default.ts'

export interface StatusDiagnostic {
  label: string
  text: string
  /** `error` makes `status` fail. */
  level?: 'warning' | 'error'
}

export interface DiagnosticSection {
  title: string
  diagnostics: StatusDiagnostic[]
}

const createError = (label: string, text: string): StatusDiagnostic => ({ label, text, level: 'error' })
const createWarning = (label: string, text: string): StatusDiagnostic => ({ label, text, level: 'warning' })

/** Missing these only costs tokens or scan detail, and the user cannot fix it. */
const MINOR_FEATURES = ['ownSchemas']

/** A fault older than this is a warning instead of an error. */
const RECENT_FAULT_MAX_AGE_MS = 10 * 60 * 1000

const RECENT_LOSS_MAX_AGE_MS = 24 * 60 * 60 * 1000

/** Conditions under which the policy is not enforced as written. Every screen shows them. */
export function getHomeAlerts(home: HomeState): StatusDiagnostic[] {
  if (home.link.state === 'down') return [createError(t('status.link'), translateMessage(home.link.problem))]
  const label = t('status.policy')
  const { policy, problems } = home.effectivePolicy
  if (!policy) return [createError(label, t('banner.invalid', { cause: describeProblem(problems[0]) }))]
  const hasStaleHost = home.runningHosts.some(host => host.policy === 'stale' || host.policy === 'invalid')
  return [
    ...(home.usesLastGood || (hasStaleHost && policy.isEmpty) ? [createError(label, t('policy.emptied'))] : []),
    ...(home.runningHosts.some(host => host.confinement?.cause === 'not-owner')
      ? [createError(t('status.confinement'), translateValue('confinement', 'not-owner'))]
      : []),
    ...(policy.settings.enabled ? [] : [createWarning(label, t('banner.disabled'))]),
    ...(policy.settings.dryRun ? [createWarning(label, t('banner.dryRun'))] : []),
  ]
}

export const formatOldPluginAdvice = (plugin: string, dshProfile: string): string =>
  t('status.oldPluginAdvice', { plugin, dshProfile })

/** Builds the sections of `status` and the Diagnostics screen. */
export function diagnoseHome(home: HomeState, presets: readonly PresetPalette[]): DiagnosticSection[] {
  const { info } = home
  if (!info) return [{ title: home.name, diagnostics: getHomeAlerts(home) }]
  const hosts = [...home.hosts.values()].map((host): DiagnosticSection => {
    if (host.link === 'up') return buildHostSection(home, host.status, info)
    return {
      title: t('status.hostUnusable', { id: host.id }),
      diagnostics: [createError(t('status.link'), translateMessage(host.problem))],
    }
  })
  return [
    { title: t('status.homeTitle', { name: home.name }), diagnostics: getHomeDiagnostics(home, info, presets) },
    ...hosts,
  ]
}

function getHomeDiagnostics(home: HomeState, info: HomeInfo, presets: readonly PresetPalette[]): StatusDiagnostic[] {
  const { policy } = home.effectivePolicy
  const state = t(
    !policy
      ? 'status.policyInvalid'
      : home.usesLastGood
        ? 'status.policyLost'
        : home.files.source.kind === 'missing'
          ? 'status.policyMissing'
          : 'status.policyValid',
  )
  const diagnostics: StatusDiagnostic[] = [
    { label: t('status.client'), text: VERSION },
    ...(home.client.remote === null ? [] : [{ label: t('status.relay'), text: info.version }]),
    { label: t('status.policy'), text: `${home.abbreviatePath(info.policy)} (${state})` },
    ...getHomeAlerts(home),
    ...(policy ? getLikelyTypos(policy, getKnownNames(presets)) : []).map(problem =>
      createWarning(t('status.policy'), describeProblem(problem)),
    ),
    { label: t('status.audit'), text: home.abbreviatePath(info.audit) },
    { label: t('status.log'), text: home.abbreviatePath(info.log) },
  ]
  const unboundPreset = policy && findUnboundDefault(policy, presets)
  if (unboundPreset)
    diagnostics.push(createError(t('status.policy'), t('status.unboundDefault', { preset: unboundPreset })))
  const isInstalled = info.isInstalledInHome || info.dshProfiles.some(({ mounted }) => mounted)
  diagnostics.push(...info.dshProfiles.flatMap(dshProfile => getDshProfileDiagnostics(home, info, dshProfile)))
  if (isInstalled && !info.isInstalledInHome)
    diagnostics.push(createWarning(t('status.dshProfile'), t('status.laterProfiles')))
  if (info.problem) diagnostics.push(createError(t('status.hosts'), translateMessage(info.problem)))
  else if (home.hosts.size === 0 && !home.isConnectingToHosts)
    diagnostics.push(
      isInstalled
        ? { label: t('status.hosts'), text: t('empty.noHost') }
        : createError(t('status.hosts'), t('empty.notInstalled')),
    )
  return diagnostics
}

function getDshProfileDiagnostics(
  home: HomeState,
  info: HomeInfo,
  dshProfile: HomeInfo['dshProfiles'][number],
): StatusDiagnostic[] {
  const { name, plugin, mounted, isRequired, problem, oldPlugins } = dshProfile
  const label = t('status.dshProfile')
  // A running host reports old plugins itself, and may have loaded this plugin through `--patch`.
  const isRunning = home.runningHosts.some(host => host.dshProfile === name)
  const oldPluginErrors = isRunning
    ? []
    : oldPlugins.map(oldPlugin => createError(t('status.oldPlugin'), formatOldPluginAdvice(oldPlugin, name)))
  if (problem)
    return [createError(label, t('status.rowProblem', { name, cause: translateMessage(problem) })), ...oldPluginErrors]
  if (!mounted && isRunning) return [createWarning(label, t('status.onlyThisHost', { name }))]
  if (!mounted) return [createError(label, t('status.notInstalledIn', { name })), ...oldPluginErrors]
  const params = { name, version: plugin ?? '?' }
  // DSH may skip an older plugin, and then runs without it.
  if (isOlderVersion(params.version, info.version))
    return [createError(label, t('status.olderVersionIn', params)), ...oldPluginErrors]
  return [
    params.version === info.version
      ? { label, text: t('status.installedIn', params) }
      : createWarning(label, t('status.otherVersionIn', params)),
    ...(isRequired === false ? [createWarning(label, t('status.notRequiredIn', params))] : []),
    ...oldPluginErrors,
  ]
}

function getConfinementDiagnostic({
  network,
  cause = network ? 'holds' : 'files',
}: NonNullable<HostStatus['confinement']>): StatusDiagnostic {
  const diagnostic = { label: t('status.confinement'), text: translateValue('confinement', cause) }
  return ['holds', 'files', ...BENIGN_CONFINEMENT_CAUSES].includes(cause)
    ? diagnostic
    : { ...diagnostic, level: 'warning' }
}

function buildHostSection(home: HomeState, host: HostStatus, info: HomeInfo): DiagnosticSection {
  const { dshProfile, pid, pluginVersion } = host
  const versions = t('status.hostVersions', {
    dsh: host.dshVersion ?? '?',
    plugin: pluginVersion,
    started: formatRelativeTime(host.startedAt),
  })
  const policy = { label: t('status.policy'), text: translateValue('hostPolicy', host.policy) }
  const diagnostics: StatusDiagnostic[] = [
    { label: t('status.versions'), text: versions },
    ...(pluginVersion === info.version
      ? []
      : [createWarning(t('status.versions'), t('status.restartHost', { version: info.version }))]),
    { label: t('status.socket'), text: home.abbreviatePath(host.socket) },
    ...(host.logPath === info.log ? [] : [{ label: t('status.log'), text: home.abbreviatePath(host.logPath) }]),
    host.policy === 'stale' || host.policy === 'invalid' ? { ...policy, level: 'error' } : policy,
    ...(host.confinement ? [getConfinementDiagnostic(host.confinement)] : []),
    ...host.missing.map((feature): StatusDiagnostic => ({
      label: t('status.missing'),
      text: translateValue('feature', feature),
      // A dsh profile such as sdk-minimal has no approval service by design. Rules are enforced without it.
      level: feature === 'approval' ? undefined : MINOR_FEATURES.includes(feature) ? 'warning' : 'error',
    })),
    ...host.oldPlugins.map(plugin => createError(t('status.oldPlugin'), formatOldPluginAdvice(plugin, dshProfile))),
    ...(host.fault ? [getFaultDiagnostic(host.fault)] : []),
    ...(host.losses ?? [])
      .filter(({ createdAt }) => Date.now() - createdAt < RECENT_LOSS_MAX_AGE_MS)
      .map(getLossDiagnostic),
    {
      label: t('status.counters'),
      text: t('status.counts', { ...host.counters, timedOut: host.counters['timed-out'] ?? 0 }),
    },
    ...getAgentDiagnostics(host.agents),
  ]
  return { title: t('status.hostTitle', { dshProfile, pid }), diagnostics }
}

function getFaultDiagnostic({ message, at: time }: NonNullable<HostStatus['fault']>): StatusDiagnostic {
  return (Date.now() - time < RECENT_FAULT_MAX_AGE_MS ? createError : createWarning)(
    t('status.fault'),
    `${translateMessage(message)} (${formatRelativeTime(time)})`,
  )
}

function getLossDiagnostic({ tool, summary, paths, pathCount, createdAt, rootSessionId }: WorkLoss): StatusDiagnostic {
  return createWarning(
    t('status.loss'),
    t('status.lossText', {
      call: `\`${truncateText(`${tool}: ${summary}`, 60)}\``,
      paths: formatLostPaths(paths, pathCount),
      age: formatRelativeTime(createdAt),
      session: abbreviateSessionId(rootSessionId),
    }),
  )
}

/** Reports each exposure of the home once, with the number of agents that have it. */
function getAgentDiagnostics(agentGroups: readonly AgentStatus[]): StatusDiagnostic[] {
  const countAgents = (groups: readonly AgentStatus[]) => groups.reduce((sum, { count }) => sum + count, 0)
  const tools = [...new Set(agentGroups.flatMap(group => group.unconfinedTools))]
  const exposures = [...new Set(agentGroups.flatMap(group => group.exposure))].map(exposure => ({
    way: translateValue('exposure', exposure),
    count: countAgents(agentGroups.filter(group => group.exposure.includes(exposure))),
  }))
  const count = countAgents(agentGroups.filter(group => group.unconfinedTools.length > 0))
  if (count > 0) exposures.push({ way: t('exposure.tools', { tools: formatList(tools, 8) }), count })
  return [
    { label: t('screen.agents'), text: t('status.agentCount', { count: countAgents(agentGroups) }) },
    ...describeRetainedSchemas(agentGroups.flatMap(group => group.kept)).map(text => ({ label: '', text })),
    ...exposures.map(params => createWarning('', t('exposure.couldWrite', params))),
  ]
}
