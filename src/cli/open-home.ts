import { UserFacingError } from '../base/user-facing-error.ts'
import { getHomePaths } from '../base/paths.ts'
import { formatRelativeTime } from '../base/quantities.ts'
import { t } from '../base/translate.ts'
import type { HomeUpdate } from '../client/home-client.ts'
import type { Subscription } from '../ipc/home-protocol.ts'
import { HomeState } from '../client/home-state.ts'
import { HomeRegistry, resolveRemote, createSubscription, type HomeSelection } from '../client/home-registry.ts'
import { LocalHome } from '../client/local/local-home.ts'
import { SshHome } from '../client/ssh/ssh-home.ts'
import { getEffectivePolicy } from '../policy/effective-policy.ts'
import { unpackPresets, type PresetPalette } from '../policy/palette.ts'
import type { Policy } from '../policy/policy.ts'
import { readPolicyFiles } from '../store/policy-backups.ts'
import { printWarning } from './output.ts'

/** After this timeout, a multi-home command continues without the remotes that have not connected. */
export const REMOTE_CONNECT_TIMEOUT_MS = 5000

export const printLoginNotice = (home: HomeState): void => printWarning(t('link.loggingIn', { destination: home.name }))

/** Runs `callback` on the first `--ssh` destination, or on the local home if there is none. */
export async function withHome(
  { home, ssh: [destination] }: HomeSelection,
  scope: Subscription['scope'],
  callback: (home: HomeState) => Promise<number>,
  onUpdate?: (update: HomeUpdate) => void,
): Promise<number> {
  const remote =
    destination && resolveRemote(getEffectivePolicy(readPolicyFiles(getHomePaths(home))).policy, destination)
  const state = new HomeState(remote ? new SshHome(remote) : new LocalHome(home))
  const getFailedLink = () => (state.link.state === 'down' ? state.link : undefined)
  try {
    await state.client.open(createSubscription('cli', scope), update => {
      state.applyUpdate(update)
      onUpdate?.(update)
    })
    if (getFailedLink()?.needsLogin && process.stdin.isTTY) await state.client.login?.()
    const problem = getFailedLink()?.problem
    if (problem) throw new UserFacingError(problem.key, problem.params)
    return await callback(state)
  } finally {
    state.client.close()
  }
}

/** Runs `callback` on the local home, its policy's `remotes` and every `--ssh` destination. */
export async function withHomes(
  selection: HomeSelection,
  subscription: Subscription,
  callback: (homes: HomeRegistry) => Promise<number>,
): Promise<number> {
  const homes = new HomeRegistry(selection, subscription)
  try {
    return await callback(homes)
  } finally {
    homes.close()
  }
}

/** Running hosts refresh their palettes first. Other presets come from the saved palettes. */
export const readPresets = async ({ client }: HomeState): Promise<PresetPalette[]> =>
  unpackPresets(await client.call('palettes', { refresh: true }))

export const describePreset = (preset: PresetPalette): string =>
  t('scan.heading', { preset: preset.id ?? t('presets.noPreset'), age: formatRelativeTime(preset.savedAt) })

/** Throws if `id` is in neither `presets` nor `policy`, unless no preset is known at all. */
export function requirePreset(id: string, presets: readonly PresetPalette[], policy: Policy | undefined): void {
  const knownIds = presets.flatMap(preset => preset.id ?? [])
  if (knownIds.length > 0 && !knownIds.includes(id.toLowerCase()) && policy?.findPresetKey(id) === undefined)
    throw new UserFacingError('scan.unknownPreset', { id, known: knownIds.join(', ') })
}

/** Connects to every home, waiting at most `REMOTE_CONNECT_TIMEOUT_MS` for the remotes. */
export async function openAllHomes(homes: HomeRegistry): Promise<void> {
  homes.open()
  await Promise.all([
    homes.waitUntilOpen(homes.local),
    homes.logInToRemotes(REMOTE_CONNECT_TIMEOUT_MS, printLoginNotice),
  ])
}

/** File watchers and connections do not keep the event loop alive. */
export const keepProcessAlive = (): void => void setInterval(() => {}, 2 ** 31 - 1)
