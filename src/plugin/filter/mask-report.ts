import { estimateTokens, formatList, calculatePercent } from '../../base/quantities.ts'
import { t } from '../../base/translate.ts'
import type { MaskStatus } from '../../ipc/agent.ts'
import { ToolPlan } from '../../policy/tool-plan.ts'
import type { HostAgent } from '../dsh/host-agent.ts'
import type { Mask } from './mask.ts'

const MAX_LOGGED_NAMES = 200
const MAX_REPORTED_KEPT = 20

const getProfileName = ({ policy, subject }: ToolPlan): string | null => policy.getProfile(subject)?.name ?? null

/** A one-line summary of the effect of `mask`, or its simulated effect in a dry run. Undefined if it has none. */
export function describeMask(mask: Mask): string | undefined {
  const { policy, subject, palette } = mask.plan
  const isDryRun = policy.settings.enabled && policy.settings.dryRun
  const plan = isDryRun ? ToolPlan.for(policy.enforced, subject, palette) : mask.plan
  if (plan.hiddenTools.length === 0) return undefined
  const { total, off, onDemand, before, after } = plan.totals
  const bytes = isDryRun ? before - after : mask.savedBytes
  const listNames = (state: string) => plan.hiddenTools.filter(tool => tool.state === state).map(tool => tool.name)
  return t(isDryRun ? 'log.wouldMask' : 'log.mask', {
    total,
    off,
    offNames: formatList(listNames('off'), MAX_LOGGED_NAMES),
    onDemand,
    onDemandNames: formatList(listNames('onDemand'), MAX_LOGGED_NAMES),
    loaded: mask.loaded.size,
    kept: mask.shown.size - mask.loaded.size,
    bytes,
    percent: calculatePercent(bytes, before),
    tokens: estimateTokens(bytes),
  })
}

export const formatLogPrefix = (agent: HostAgent, { plan }: Mask): string =>
  t('log.agent', {
    id: agent.id,
    role: t(`role.${agent.role}`),
    preset: plan.subject.preset ?? '-',
    profile: getProfileName(plan) ?? '-',
  })

export function getMaskStatus(mask: Mask): MaskStatus {
  const { plan, blocked, loaded, savedBytes } = mask
  const loadedOff = [...mask.shown].filter(name => plan.tools.get(name)?.state === 'off').length - blocked
  return {
    role: plan.subject.role,
    preset: plan.subject.preset,
    profile: getProfileName(plan),
    total: plan.totals.total,
    hidden: plan.totals.off - blocked - loadedOff,
    blocked,
    onDemand: plan.totals.onDemand,
    loaded: loaded.size,
    savedBytes,
    kept: mask.kept.slice(0, MAX_REPORTED_KEPT),
  }
}

/** The output of `/guard`. */
export function describeForCommand(mask: Mask, pendingCount: number): string {
  const { plan, savedBytes } = mask
  const { on, onDemand, off, total, before } = plan.totals
  const { enabled, dryRun } = plan.policy.settings
  return [
    t('slash.profile', { profile: getProfileName(plan) ?? t('common.none'), on, onDemand, off, total }),
    t('slash.saving', { tokens: estimateTokens(savedBytes), percent: calculatePercent(savedBytes, before) }),
    ...(enabled ? [] : [t('banner.disabled')]),
    ...(dryRun ? [t('banner.dryRun')] : []),
    t('queue.waiting', { count: pendingCount }),
  ].join('\n')
}
