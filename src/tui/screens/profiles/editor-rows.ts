import { t, type MessageKey } from '../../../base/translate.ts'
import { getToolPrefix, getToolProvider } from '../../../policy/palette.ts'
import { isExactToolName } from '../../../policy/patterns.ts'
import type { ScannedTool } from '../../../policy/scan.ts'
import { PROFILE_LISTS, getEntryRule, type Profile, type ProfileList } from '../../../policy/schema.ts'
import { createFilterMatcher } from '../../state/list-state.ts'

export type EditorRow =
  | { kind: 'heading'; title: MessageKey; count: number }
  | { kind: 'pattern'; key: string; list: ProfileList; pattern: string; unmatched: boolean }
  /** `names` are the tools that a key on this row acts on. */
  | { kind: 'provider' | 'tool'; key: string; label: string; names: string[] }

/** The entries without a tool row: wildcards, groups, and names that are not in `palette`. */
export function buildPatternRows(
  profile: Profile,
  palette: ReadonlySet<string>,
  isUnmatched: (pattern: string) => boolean,
  filter: string,
): EditorRow[] {
  const matches = createFilterMatcher(filter)
  const rows = PROFILE_LISTS.flatMap(list =>
    (profile[list] ?? [])
      .map(getEntryRule)
      .filter(
        pattern =>
          (list === 'allow' || list === 'deny' || !isExactToolName(pattern) || !palette.has(pattern.toLowerCase())) &&
          matches(pattern),
      )
      .map((pattern): EditorRow => ({
        kind: 'pattern',
        key: `pattern ${list} ${pattern}`,
        list,
        pattern,
        unmatched: isUnmatched(pattern),
      })),
  )
  return rows.length > 0 ? [{ kind: 'heading', title: 'editor.patterns', count: rows.length }, ...rows] : []
}

const SECTIONS = ['editor.enabled', 'editor.filtered', 'editor.own'] as const

const getSection = (tool: ScannedTool): MessageKey =>
  tool.layer === 'own' ? 'editor.own' : tool.state === 'on' ? 'editor.enabled' : 'editor.filtered'

/** The palette in three sections, each grouped by provider. */
export function buildEditorToolRows(tools: readonly ScannedTool[], filter: string): EditorRow[] {
  const matches = createFilterMatcher(filter)
  const matchingTools = tools
    .filter(tool => matches(tool.name))
    .sort((a, b) => (`${getToolPrefix(a.name)} ${a.name}` < `${getToolPrefix(b.name)} ${b.name}` ? -1 : 1))
  const sections = Map.groupBy(matchingTools, getSection)
  return SECTIONS.flatMap((title): EditorRow[] => {
    const members = sections.get(title) ?? []
    const providers = [...Map.groupBy(members, tool => getToolProvider(tool.name))].flatMap(
      ([label, providerTools]): EditorRow[] => [
        { kind: 'provider', key: `provider ${title} ${label}`, label, names: providerTools.map(tool => tool.name) },
        ...providerTools.map(({ name }): EditorRow => ({
          kind: 'tool',
          key: `tool ${name}`,
          label: name.slice(getToolPrefix(name).length),
          names: [name],
        })),
      ],
    )
    return members.length > 0 ? [{ kind: 'heading', title, count: members.length }, ...providers] : []
  })
}

export const getProfileListLabel = ({ mode }: Profile, list: ProfileList): string =>
  list === 'tools'
    ? t(mode === 'allow' ? 'editor.listKeep' : 'editor.listRemove')
    : t(list === 'onDemand' ? 'state.onDemand' : `verdict.${list}`)
