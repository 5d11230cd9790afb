import type { AuditCursor, AuditPage, AuditQuery } from '../ipc/audit-record.ts'
import type { HomeClient } from './home-client.ts'

/** Yields pages from the cursor `query.from` to the end of the log in `query.direction`. */
export async function* readAuditPages(client: HomeClient, query: AuditQuery): AsyncGenerator<AuditPage> {
  for (let { from } = query, hasMore = true; hasMore;) {
    const page = await client.call('audit', { ...query, from })
    yield page
    from = page.next
    hasMore = page.more
  }
}

/** Returns a cursor that precedes every record since `time`, and few older ones. */
export async function findAuditCursor(client: HomeClient, time: number): Promise<AuditCursor | undefined> {
  for await (const { records, next } of readAuditPages(client, { direction: 'older', brief: true }))
    if (records.length > 0 && records.every(record => Date.parse(record.time) < time)) return next
  return undefined
}
