import type { ReactElement } from 'react'
import type { HomeUpdate } from '../../client/home-client.ts'
import type { HomeState } from '../../client/home-state.ts'
import type { Commands } from '../input/commands.ts'
import type { Size } from '../parts/lines.tsx'

export const SCREEN_NAMES = [
  'queue',
  'presets',
  'profiles',
  'tools',
  'audit',
  'diagnostics',
  'agents',
  'rules',
  'changes',
] as const
export type ScreenName = (typeof SCREEN_NAMES)[number]

export const SCREEN_KEYS = SCREEN_NAMES.map((_, index) => String(index + 1))

export const getScreenKey = (name: ScreenName): string => String(SCREEN_NAMES.indexOf(name) + 1)

/** One screen's state. It lives outside React. */
export interface Screen {
  readonly commands: Commands
  filter: string
  /** Called before each frame of this screen, to start loading missing data. */
  prepare?(window: Size): void
  render(size: Size): ReactElement
  /** Called when the screen is selected, or the focused home changes. */
  onEnter?(): void
  notify?(home: HomeState, update: HomeUpdate): void
  /** Called after each frame; `inView` is whether this screen is unobscured. */
  onVisibility?(inView: boolean): void
  /** It shows every home, and not only the one in focus. */
  readonly isMultiHome?: boolean
  /** The screen is replaced by a placeholder while the policy is invalid. */
  readonly showsRules?: boolean
  /** The screen's data has not loaded yet. */
  readonly isLoading?: boolean
  /** The screen shows timers, so it is redrawn every second. */
  readonly needsPeriodicRedraw?: boolean
  /** The mouse wheel scrolls something on it. */
  readonly needsWheelReporting?: boolean
  /** Whether quitting would lose an edit. */
  readonly hasUnsaved?: boolean
}
