import { getStartRules, type Start } from '../policy/starts.ts'
import type { HomeState } from './home-state.ts'
import { createShellCall } from './evaluate-in-batches.ts'

/** Causes of inactive confinement that do not imply that the host is unable to confine. */
export const BENIGN_CONFINEMENT_CAUSES = ['off', 'unneeded', 'unproven']

/** Returns `auto` if its rules would allow a build without a prompt, and otherwise `edits`. */
export async function recommendStart({ client, runningHosts, effectivePolicy }: HomeState): Promise<Start> {
  const causes = runningHosts.flatMap(host => host.confinement?.cause ?? [])
  if (
    effectivePolicy.policy?.settings.confine === false ||
    causes.some(cause => !BENIGN_CONFINEMENT_CAUSES.includes(cause))
  )
    return 'edits'
  const params = {
    policy: JSON.stringify(getStartRules('auto')),
    calls: [createShellCall('make')],
  }
  // A remote on an earlier release rejects a group that the `auto` rules use.
  const [result] = await client.call('tryCalls', params).catch(() => [])
  return result?.verdict === 'allow' ? 'auto' : 'edits'
}
