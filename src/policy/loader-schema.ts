import { LOAD_TOOLS } from '../calls/tools.ts'
import { getToolPrefix } from './palette.ts'

/** The size limit of the list of loadable tools, regardless of their number. */
const MAX_CATALOG_BYTES = 2200

/** Factors out a prefix that three or more names share: `browser_{click,drag,type}`. */
function compactNames(names: readonly string[]): string {
  const namesByPrefix = Map.groupBy(names, name => /^[^_]+_(?=.)/.exec(name)?.[0] ?? name)
  return [...namesByPrefix]
    .flatMap(([commonPrefix, members]) =>
      members.length < 3
        ? members
        : [`${commonPrefix}{${members.map(name => name.slice(commonPrefix.length)).join(',')}}`],
    )
    .join(' ')
}

/**
 * Lists `names` by provider in at most `maxBytes`. Over the limit, the largest providers collapse to a count, and then
 * trailing providers are replaced by one total.
 */
export function formatToolCatalog(names: readonly string[], maxBytes = MAX_CATALOG_BYTES): string {
  const providers = [...Map.groupBy(names.toSorted(), getToolPrefix)].map(([prefix, members]) => {
    const countLine = `${prefix || 'others'}${prefix ? '*' : ''} (${members.length} tools)`
    const compactedNames = compactNames(members.map(name => name.slice(prefix.length)))
    const fullLine = prefix ? `${prefix}: ${compactedNames}` : compactedNames
    return {
      count: members.length,
      line: fullLine,
      shortLine: countLine.length < fullLine.length ? countLine : fullLine,
    }
  })
  let byteCount = providers.reduce((sum, { line }) => sum + Buffer.byteLength(line) + 1, 0)
  for (const provider of providers.toSorted((a, b) => b.line.length - a.line.length)) {
    if (byteCount <= maxBytes) break
    byteCount -= Buffer.byteLength(provider.line) - Buffer.byteLength(provider.shortLine)
    provider.line = provider.shortLine
  }
  let unlistedCount = 0
  while (byteCount > maxBytes) {
    const droppedProvider = providers.pop()
    byteCount -= Buffer.byteLength(droppedProvider?.line ?? '') + 1
    unlistedCount += droppedProvider?.count ?? 0
  }
  const lines = providers.map(({ line }) => line)
  return [...lines, ...(unlistedCount > 0 ? [`and ${unlistedCount} more tools`] : [])].join('\n')
}

/** The `load_tools` that a model sees. The scan counts its size against the saving. */
export function buildLoaderSchema(onDemand: readonly string[], requestable: readonly string[]) {
  const bytesPerCatalog = onDemand.length > 0 && requestable.length > 0 ? MAX_CATALOG_BYTES / 2 : MAX_CATALOG_BYTES
  const description = [
    'Do any task that the other tools cannot. Give the task as query, or give names. It can load:',
    onDemand.length > 0 && formatToolCatalog(onDemand, bytesPerCatalog),
    requestable.length > 0 &&
      `A person must approve each call to these, so give a reason:\n${formatToolCatalog(requestable, bytesPerCatalog)}`,
  ]
  return {
    name: LOAD_TOOLS,
    description: description.filter(Boolean).join('\n'),
    parameters: {
      type: 'object',
      properties: {
        query: { type: 'string' },
        names: { type: 'array', items: { type: 'string' } },
        ...(requestable.length > 0 && { reason: { type: 'string' } }),
      },
    },
  }
}
