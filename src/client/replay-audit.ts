import type { DryRunResult, DryRunCall } from '../ipc/home-protocol.ts'
import { readAuditPages } from './audit-pages.ts'
import type { HomeClient } from './home-client.ts'
import type { AuditRecord } from '../ipc/audit-record.ts'

export interface ReplayedCall extends DryRunResult {
  record: AuditRecord
  /** The verdict when the call was made. */
  was: string
}

const VERDICT_BY_RECORD_TYPE: Record<string, string> = { request: 'ask', blocked: 'deny', spared: 'allow' }

const asOptionalString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)

export const convertRecordToCall = (record: AuditRecord): DryRunCall => ({
  tool: record.tool ?? '',
  arguments: record.arguments,
  cwd: asOptionalString(record.cwd),
  workspace: asOptionalString(record.workspace),
  preset: asOptionalString(record.preset),
  role: record.role === 'subagent' ? 'subagent' : 'main',
})

/** Whether rules decided the call, and `record` has its complete arguments. */
const isReplayable = (record: AuditRecord): boolean =>
  Object.hasOwn(VERDICT_BY_RECORD_TYPE, record.type) &&
  record.arguments !== undefined &&
  (record.type === 'request' ? !!(record.askRule ?? record.offRule ?? record.sandbox) : record.cause === undefined)

/** Re-evaluates the logged calls against `params.policy`, one page at a time. */
export async function* replayAudit(
  client: HomeClient,
  params: { policy: string; confined?: boolean },
  direction: 'older' | 'newer',
) {
  for await (const page of readAuditPages(client, { direction })) {
    const records = page.records.filter(isReplayable)
    const results =
      records.length > 0 ? await client.call('tryCalls', { ...params, calls: records.map(convertRecordToCall) }) : []
    yield results.map((result, index): ReplayedCall => {
      const record = records[index] as AuditRecord
      // Grants are not part of the policy, whose own verdict was `ask`.
      const wasGranted = record.rules?.some(({ kind }) => kind === 'grant')
      return { ...result, record, was: wasGranted ? 'ask' : (VERDICT_BY_RECORD_TYPE[record.type] ?? '') }
    })
  }
}
