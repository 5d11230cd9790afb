import type { ReactElement } from 'react'
import { t } from '../../base/translate.ts'
import { getHomeAlerts } from '../../client/diagnose.ts'
import { detectStart } from '../../policy/starts.ts'
import type { Commands } from '../input/commands.ts'
import { Excerpt, getTextWidth, type Size } from '../parts/lines.tsx'
import { describeLostFiles } from '../state/loss-monitor.ts'
import { getScreenKey, type Screen, type ScreenName } from '../state/screen.ts'
import type { SharedState } from '../state/shared-state.ts'
import type { TextField } from '../state/text-field.ts'
import { buildExcerpt, type Block } from '../text/document.ts'
import { getLineWidth, createSpan, truncateLine, type Line } from '../text/line.ts'
import { renderDialog } from './dialog-view.tsx'
import { buildAgentCountsLine } from './agent-counts-line.ts'
import { buildFooter } from './footer.ts'
import { getBodyHeight, Frame, type FrameProps } from './frame.tsx'
import { buildTabBar } from './tab-bar.ts'

export interface FrameState {
  shared: SharedState
  name: ScreenName
  screen: Screen
  size: Size
  filterField: TextField | undefined
  placeholder: Block[] | undefined
  isSending: boolean
  commands: Commands
}

/** Shows the alerts of every home if `screen.isMultiHome`, otherwise of the focused home. */
function buildBanner({ shared, screen, size }: FrameState): Line[] {
  const { all } = shared.homes
  const blocks = (screen.isMultiHome ? all : [shared.home]).flatMap(home =>
    getHomeAlerts(home).map(({ text, level }): Block => {
      const style = level === 'error' ? 'bad' : 'warn'
      return {
        text: all.length > 1 && home.link.state !== 'down' ? `${home.name}: ${text}` : text,
        style,
        prefix: [createSpan('! ', style)],
      }
    }),
  )
  return buildExcerpt(blocks, getTextWidth(size.width), size.height < 20 ? 1 : 3)
}

/** One row for the latest unseen loss of any home. The file names are truncated first, so the key stays visible. */
function buildLossBanner({ shared: { lossMonitor, homes }, size }: FrameState): Line[] {
  const [latest, ...earlier] = lossMonitor.unseen
  if (!latest) return []
  const hint = [
    createSpan(earlier.length > 0 ? ` (+${earlier.length})` : '', 'bad'),
    createSpan(` · ${t('changesScreen.lossKey', { key: getScreenKey('changes') })}`, 'accent'),
  ]
  const text = `! ${homes.all.length > 1 ? `${latest.home.name}: ` : ''}${describeLostFiles(latest.loss)}`
  return [[...truncateLine([createSpan(text, 'bad')], getTextWidth(size.width) - getLineWidth(hint)), ...hint]]
}

function buildTitle({ shared, screen, filterField, size }: FrameState): Line {
  if (shared.dialog) return [createSpan(shared.dialog.title, 'bold')]
  const filter = filterField?.renderLine(size.width - 8) ?? (screen.filter && [createSpan(screen.filter, 'accent')])
  return filter ? [createSpan('/', 'accent'), ...filter] : []
}

/** Turns the state into the elements of one frame, whose props are plain values. */
export function composeFrame(state: FrameState): ReactElement {
  const { shared, name, screen, size, filterField } = state
  const { dialog, home, homes } = shared
  // While sending, a success notice would prompt key presses that the dialog still captures.
  const notice = state.isSending ? { text: t('hint.oneMoment'), style: 'dim' as const } : shared.notice
  const showsHomeName = !screen.isMultiHome && homes.all.length > 1 && !filterField
  const title = buildTitle(state)
  const homeName = showsHomeName ? [createSpan(`  ${t('frame.home', { name: home.name })}`, 'accent')] : []
  const { rules } = home.effectivePolicy.policy ?? {}
  const start = rules && (detectStart(rules) ?? t('common.none'))
  const availableWidth = size.width - getLineWidth(title) - getLineWidth(homeName) - (title.length > 0 ? 7 : 4)
  const frame: FrameProps = {
    ...size,
    ...buildTabBar(name, homes, size.width),
    banner: [...buildLossBanner(state), ...buildBanner(state)],
    title,
    counts: [...buildAgentCountsLine(shared.agentMonitor.counts, start, availableWidth), ...homeName],
    notice: buildExcerpt(
      notice ? [{ ...notice, prefix: [createSpan('» ', notice.style)] }] : [],
      getTextWidth(size.width),
      size.height < 20 ? 2 : 4,
    ),
    footer: buildFooter(state.commands, size.width),
  }
  const body = { width: size.width, height: getBodyHeight(frame) }
  return (
    <Frame {...frame}>
      {dialog ? (
        renderDialog(dialog, body)
      ) : state.placeholder ? (
        <Excerpt blocks={state.placeholder} {...body} />
      ) : (
        screen.render(body)
      )}
    </Frame>
  )
}

export const composeTooSmall = (text: string, size: Size): ReactElement => <Excerpt blocks={[{ text }]} {...size} />
