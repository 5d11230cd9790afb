import { getDisplayWidth } from '../../base/cell-width.ts'
import { t } from '../../base/translate.ts'
import type { HomeRegistry } from '../../client/home-registry.ts'
import { getScreenKey, SCREEN_NAMES, type ScreenName } from '../state/screen.ts'
import { getLineWidth, createSpan, type Line } from '../text/line.ts'

const ABBREVIATION_LENGTH = 4
/** The widths above which a name is abbreviated, in the order in which they are tried. */
const MAX_NAME_WIDTHS = [Infinity, 8, 7, 6, 5]

/** If the names exceed `width`, the longest are abbreviated, and then all are omitted. `current` keeps its name. */
export function buildTabBar(current: ScreenName, homes: HomeRegistry, width: number): { tabs: Line; status: Line } {
  const pendingCount = homes.pendingCount
  const buildTabs = (maxNameWidth: number, margin: string): Line =>
    SCREEN_NAMES.flatMap((name, index) => {
      const isCurrent = name === current
      const fullName = t(`screen.${name}`)
      const shortName = maxNameWidth > 0 ? ` ${fullName.slice(0, ABBREVIATION_LENGTH)}.` : ''
      const label = isCurrent || getDisplayWidth(fullName) <= maxNameWidth ? ` ${fullName}` : shortName
      const count = name === 'queue' && pendingCount > 0 ? ` (${pendingCount})` : ''
      return [
        createSpan(`${margin}${getScreenKey(name)}${label}`, isCurrent ? 'selected' : label ? 'plain' : 'dim'),
        createSpan(count, isCurrent ? 'selected' : 'warn'),
        createSpan(margin || index < SCREEN_NAMES.length - 1 ? ' ' : '', isCurrent && margin ? 'selected' : 'plain'),
      ]
    })

  const hostCount = homes.all.reduce((sum, home) => sum + (home.link.state === 'up' ? home.runningHosts.length : 0), 0)
  const status = [createSpan(t('frame.hosts', { count: hostCount }), hostCount > 0 ? 'dim' : 'warn')]
  const fitsWithStatus = (line: Line) => getLineWidth(line) + getLineWidth(status) + 1 < width
  const spacedTabs = buildTabs(Infinity, ' ')
  if (fitsWithStatus(spacedTabs)) return { tabs: spacedTabs, status }
  const candidates = [...MAX_NAME_WIDTHS.map(maxNameWidth => buildTabs(maxNameWidth, '')), buildTabs(0, ' ')]
  const tabs = candidates.find(line => getLineWidth(line) <= width) ?? buildTabs(0, '')
  return { tabs, status: fitsWithStatus(tabs) ? status : [] }
}
