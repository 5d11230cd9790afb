import { t } from '../../../base/translate.ts'
import { findProfileUsages } from '../../../policy/edit/changes.ts'
import type { Policy } from '../../../policy/policy.ts'
import { ListDetailPane } from '../../parts/list-detail-pane.tsx'
import type { Size } from '../../parts/lines.tsx'
import { alignWithItems, getItemWidth, type ListProps } from '../../parts/list-pane.tsx'
import type { Block } from '../../text/document.ts'
import { layOutTable, getMaxTextWidth } from '../../text/table.ts'
import { describeProfile, type CatalogEntry } from '../profile-catalog.ts'

interface ProfilesViewProps extends Size {
  list: ListProps<CatalogEntry>
  policy: Policy
  /** What the selected profile would do to a typical preset. */
  effect: readonly Block[]
}

export function ProfilesView({ list, policy, effect, width, height }: ProfilesViewProps) {
  const { items } = list
  const formatKind = (entry: CatalogEntry) => t(`profiles.${entry.kind}`)
  const formatUsages = (entry: CatalogEntry) => findProfileUsages(policy, entry.name).join(', ')
  const table = layOutTable<CatalogEntry>(
    [
      {
        title: t('column.profile'),
        width: 14,
        max: getMaxTextWidth(
          items.map(entry => entry.label),
          30,
        ),
        value: entry => entry.label,
        style: () => 'bold',
      },
      {
        title: t('column.kind'),
        width: getMaxTextWidth(items.map(formatKind), 14),
        dropOrder: 2,
        value: formatKind,
        style: entry => (entry.kind === 'overridden' ? 'warn' : 'dim'),
      },
      {
        title: t('column.boundTo'),
        width: 10,
        max: getMaxTextWidth(items.map(formatUsages), 30),
        dropOrder: 1,
        value: formatUsages,
        style: () => 'accent',
      },
      { title: t('column.rules'), width: 20, max: 200, dropOrder: 3, value: entry => describeProfile(entry.profile) },
    ],
    getItemWidth(width),
  )
  return (
    <ListDetailPane
      header={[alignWithItems(table.header)]}
      list={list}
      line={table.renderRow}
      details={entry => [{ text: describeProfile(entry.profile) }, ...effect]}
      detailHeight={Math.max(2, Math.min(10, height - items.length - 2))}
      width={width}
      height={height}
    />
  )
}
