import { translateMessage, t } from '../base/translate.ts'
import type { HomeState } from './home-state.ts'

/** Returns the condition that prevents requests from reaching the queue of `home`, if any. */
export function getEmptyQueueReason(
  home: HomeState,
): 'connecting' | 'down' | 'notInstalled' | 'noHost' | 'unusable' | 'escalationOff' | undefined {
  if (home.link.state !== 'up') return home.link.state
  if (home.info?.problem || (home.hosts.size > 0 && home.runningHosts.length === 0)) return 'unusable'
  if (home.hosts.size === 0 && home.isConnectingToHosts) return 'connecting'
  if (home.hosts.size === 0)
    return home.info?.isInstalledInHome || home.info?.dshProfiles.some(({ mounted }) => mounted)
      ? 'noHost'
      : 'notInstalled'
  return home.runningHosts.some(host => host.escalation) ? undefined : 'escalationOff'
}

/** Connection errors that may hide some requests of `home`. */
export function getConnectionProblems(home: HomeState): string[] {
  if (home.link.state === 'down') return [translateMessage(home.link.problem)]
  if (home.link.state === 'connecting') return [t('link.noGreeting', { destination: home.name })]
  const problems = [
    home.info?.problem,
    ...[...home.hosts.values()].map(host => (host.link === 'unusable' ? host.problem : undefined)),
  ]
  return [...new Set(problems.flatMap(problem => (problem ? translateMessage(problem) : [])))]
}
