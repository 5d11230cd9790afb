import { t } from '../../../base/translate.ts'
import { diagnoseHome } from '../../../client/diagnose.ts'
import { DEFAULT_SETTINGS, type Settings } from '../../../policy/schema.ts'
import type { Commands } from '../../input/commands.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { getItemWidth } from '../../parts/list-pane.tsx'
import { createFilterMatcher, ListState } from '../../state/list-state.ts'
import { memoizeLast } from '../../state/memoize-last.ts'
import type { Screen } from '../../state/screen.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { buildFieldBlocks } from '../../text/blocks.ts'
import { Document, type Block } from '../../text/document.ts'
import { buildCell, createSpan, type Line } from '../../text/line.ts'
import { changeSetting, SETTING_NAMES } from './settings.ts'

/** A heading has no key. */
interface Row {
  key?: string
  line: Line
  setting?: keyof Settings
}

const createHeadingRow = (text: string): Row => ({ line: [createSpan(text, 'accent')] })

/** The settings, and the diagnostics that `status` prints. */
export class DiagnosticsScreen implements Screen {
  filter = ''
  private readonly shared: SharedState
  private width = 80
  /** Incremented on every update to invalidate the memoized rows. */
  private revision = 0
  private readonly getRows = memoizeLast((filter: string, width: number, _revision: number, _presets: unknown) =>
    this.buildRows(filter, width),
  )
  private readonly list = new ListState(
    () => this.getRows(this.filter, this.width, this.revision, this.shared.presets),
    row => row.key,
  )

  constructor(shared: SharedState) {
    this.shared = shared
  }

  get commands(): Commands {
    const setting = this.list.selected?.setting
    return { ...this.list.commands, 'diagnostics.change': !!setting && (() => changeSetting(this.shared, setting)) }
  }

  onEnter(): void {
    this.revision++
  }

  notify(): void {
    this.revision++
  }

  prepare({ width }: Size): void {
    this.width = getItemWidth(width)
    this.shared.loadPalettesAndUsage()
  }

  render({ width, height }: Size) {
    const { behavior } = this.shared.policy.settings
    const buildDetails = ({ setting }: Row): Block[] =>
      !setting
        ? []
        : [
            {
              text: setting === 'behavior' ? t(`behavior.${behavior}`) : t(`setting.${setting}`),
              style: setting === 'behavior' && behavior === 'hide' ? 'warn' : 'plain',
            },
          ]
    return (
      <ListDetailPane
        list={this.list.props}
        line={row => row.line}
        isHeading={row => row.key === undefined}
        details={buildDetails}
        detailHeight={2}
        width={width}
        height={height}
      />
    )
  }

  private buildRows(filter: string, width: number): Row[] {
    const { home, policy } = this.shared
    const matches = createFilterMatcher(filter)
    const settings = SETTING_NAMES.filter(name => home.effectivePolicy.policy && matches(name)).map((setting): Row => {
      const value = policy.settings[setting]
      const line = [
        ...buildCell(setting, 20),
        ...buildCell(String(value), 8, value === DEFAULT_SETTINGS[setting] ? 'plain' : 'accent'),
      ]
      return { key: setting, setting, line: width > 100 ? [...line, createSpan(t(`setting.${setting}`), 'dim')] : line }
    })
    const sections = diagnoseHome(home, this.shared.presets).flatMap(({ title, diagnostics }) => {
      const fields = diagnostics
        .filter(entry => matches(title, entry.label, entry.text))
        .map(({ label, text, level }) => ({
          label,
          text: level ? `! ${text}` : text,
          style: level === 'error' ? ('bad' as const) : level && ('warn' as const),
        }))
      // In a narrow pane, a label column would leave too little width for the text.
      const blocks =
        width < 50
          ? fields.map(({ label, text, style }) => ({
              text: label ? `${label}: ${text}` : text,
              style,
              prefix: [createSpan('· ', 'dim')],
            }))
          : buildFieldBlocks(fields)
      const lines = new Document(blocks, width).getLines()
      return lines.length > 0
        ? [createHeadingRow(title), ...lines.map((line, index): Row => ({ key: `${title} ${index}`, line }))]
        : []
    })
    return [...(settings.length > 0 ? [createHeadingRow(t('diagnostics.settings')), ...settings] : []), ...sections]
  }
}
