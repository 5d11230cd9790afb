import { formatList } from '../base/quantities.ts'
import { t } from '../base/translate.ts'
import type { PermissionExpansion } from '../policy/permission-expansions.ts'

export function describePermissionExpansion(expansion: PermissionExpansion): string {
  if (!('subjects' in expansion)) return t(`widening.${expansion.kind}`)
  const agents = [...Map.groupBy(expansion.subjects, subject => subject.role)].map(([role, subjects]) =>
    t('widening.agents', {
      role: t(`column.${role}`),
      presets: subjects.map(({ preset }) => preset ?? 'default').join(', '),
    }),
  )
  const tools = expansion.tools.map(name => (name === '*' ? t('widening.anyOther') : name))
  return t(`widening.${expansion.kind}`, { tools: formatList(tools, 40), agents: agents.join('; ') })
}
