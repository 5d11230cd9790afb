import { formatCount } from '../../../base/quantities.ts'
import { t, translateValue } from '../../../base/translate.ts'
import { RECENT_DAYS } from '../../../client/usage-report.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import { Lines, type Size } from '../../parts/lines.tsx'
import { getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import type { Block } from '../../text/document.ts'
import type { Line, Style } from '../../text/line.ts'
import { fitColumn, layOutTable } from '../../text/table.ts'
import type { RuleRow } from './rule-rows.ts'

export const getVerdictStyle = (verdict: string): Style =>
  verdict === 'allow' ? 'good' : verdict === 'deny' ? 'bad' : 'warn'

export function RulesView({ list, start, width, height }: { list: ListProps<RuleRow>; start: Line } & Size) {
  const sampleRows = list.items.slice(0, 200)
  const table = layOutTable<RuleRow>(
    [
      {
        ...fitColumn(sampleRows, row => translateValue('verdict', row.verdict), 10, 10),
        style: row => getVerdictStyle(row.verdict),
      },
      fitColumn(sampleRows, row => row.text, 16, 100),
      {
        width: 6,
        value: row => `${formatCount(row.matches)}×`,
        align: 'right',
        style: row => (row.matches ? 'plain' : 'dim'),
      },
      { ...fitColumn(sampleRows, row => row.location, 12, 60), dropOrder: 1, style: () => 'dim' },
    ],
    getItemWidth(width),
  )
  const buildDetails = ({ text, location, note, matches, grant }: RuleRow): Block[] => [
    { text, style: 'bold', code: true },
    ...[location, note, !grant && t('rules.matches', { count: matches, days: RECENT_DAYS })].flatMap(each =>
      each ? { text: each } : [],
    ),
  ]
  return (
    <>
      <Lines lines={[start]} />
      <ListDetailPane
        list={list}
        line={row => table.renderRow(row)}
        details={buildDetails}
        detailHeight={3}
        width={width}
        height={height - 1}
      />
    </>
  )
}
