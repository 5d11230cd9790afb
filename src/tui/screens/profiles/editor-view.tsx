import { t } from '../../../base/translate.ts'
import type { PresetPalette } from '../../../policy/palette.ts'
import type { ToolScan, ScannedTool } from '../../../policy/scan.ts'
import type { Profile } from '../../../policy/schema.ts'
import { describeCounts, describeSaving } from '../../../formatters/scans.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import type { Block } from '../../text/document.ts'
import { buildCell, createSpan, type Line } from '../../text/line.ts'
import { layOutTable } from '../../text/table.ts'
import {
  buildSavingsBar,
  buildToolStateCell,
  getStateColumnWidths,
  formatTokenEstimate,
  buildToolBlocks,
} from '../tool-cells.ts'
import { getProfileListLabel, type EditorRow } from './editor-rows.ts'

type ToolsRow = EditorRow & { kind: 'provider' | 'tool' }

type IndexedScan = ToolScan & { byName: ReadonlyMap<string, ScannedTool> }

export interface EditorProps {
  name: string
  draft: Profile
  isChanged: boolean
  /** The tools under the draft, and under the profile as it was opened. */
  scan: IndexedScan
  original: IndexedScan
  preset: PresetPalette | undefined
  list: ListProps<EditorRow>
  isFiltered: boolean
}

export function EditorView({
  name,
  draft,
  isChanged,
  scan,
  original,
  preset,
  list,
  isFiltered,
  width,
  height,
}: EditorProps & Size) {
  const getRowTools = (row: ToolsRow): ScannedTool[] => row.names.flatMap(name => scan.byName.get(name) ?? [])
  const hasSameState = (a: ScannedTool, b: ScannedTool | undefined) => a.state === b?.state && !a.ask === !b.ask

  const table = layOutTable<ToolsRow>(
    [
      {
        width: 14,
        max: 40,
        value: row => {
          const changed =
            row.kind === 'tool' && getRowTools(row).some(tool => !hasSameState(tool, original.byName.get(tool.name)))
          return row.kind === 'tool'
            ? [createSpan(changed ? '* ' : '  ', 'warn'), createSpan(row.label)]
            : [createSpan(row.label, 'bold'), createSpan(` (${row.names.length})`, 'dim')]
        },
      },
      {
        ...getStateColumnWidths(),
        value: (row, cells) => {
          const [first, ...rest] = getRowTools(row)
          return first && rest.every(tool => hasSameState(tool, first))
            ? buildToolStateCell(first, cells)
            : [createSpan(`· ${t('editor.mixed')}`, 'dim')]
        },
      },
      {
        width: 5,
        align: 'right',
        dropOrder: 1,
        value: row => formatTokenEstimate(getRowTools(row).reduce((sum, tool) => sum + tool.bytes, 0)),
        style: () => 'dim',
      },
      {
        width: 16,
        max: 200,
        dropOrder: 2,
        value: row => (row.kind === 'tool' ? (getRowTools(row)[0]?.description.split('\n', 1)[0] ?? '') : ''),
        style: () => 'dim',
      },
    ],
    getItemWidth(width),
  )
  const buildLine = (row: EditorRow): Line => {
    if (row.kind === 'heading') return [createSpan(`${t(row.title)} (${row.count})`, 'accent')]
    if (row.kind !== 'pattern') return table.renderRow(row)
    return [
      ...buildCell(getProfileListLabel(draft, row.list), 11, 'dim'),
      createSpan(row.pattern),
      createSpan(row.unmatched ? `  ! ${t('editor.unmatched')}` : '', 'warn'),
    ]
  }
  const buildDetails = (row: EditorRow): Block[] => {
    const [tool] = row.kind === 'tool' ? getRowTools(row) : []
    return tool
      ? buildToolBlocks(tool)
      : [{ text: t(row.kind === 'provider' ? 'editor.providerAbout' : 'editor.patternRowAbout'), style: 'dim' }]
  }

  const title: Line = [
    createSpan(name, 'bold'),
    createSpan(isChanged ? '* ' : ' ', 'warn'),
    createSpan(t(draft.mode === 'allow' ? 'editor.modeAllow' : 'editor.modeDeny'), 'dim'),
    createSpan(preset ? ` · ${t('editor.onPreset', { preset: preset.id ?? t('presets.noPreset') })}` : '', 'dim'),
  ]
  const saving: Line = [
    ...(width >= 70 ? [...buildSavingsBar(scan.totals, 10), createSpan(' ')] : []),
    createSpan(describeSaving(scan.totals), 'bold'),
    createSpan(` · ${describeCounts(scan.totals)}`),
  ]
  return (
    <ListDetailPane
      header={[title, preset ? saving : [createSpan(t('scan.noPalette'), 'warn')]]}
      list={list}
      line={buildLine}
      isHeading={row => row.kind === 'heading'}
      emptyText={isFiltered ? undefined : t('editor.empty')}
      details={buildDetails}
      detailHeight={height < 12 ? 0 : height < 30 ? 2 : 5}
      width={width}
      height={height}
    />
  )
}
