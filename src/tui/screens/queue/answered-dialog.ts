import { t } from '../../../base/translate.ts'
import { readAuditPages } from '../../../client/audit-pages.ts'
import { createPickerDialog, createViewerDialog, type Choice } from '../../state/dialog.ts'
import type { SharedState } from '../../state/shared-state.ts'
import { BLANK, type Block } from '../../text/document.ts'
import { buildAuditRecordBlocks } from '../audit/audit-view.tsx'
import { buildAnsweredLine, buildAnswerResultBlocks, type AnsweredRequest } from './recent-answers.ts'

/** Searches the audit log backwards, since a recently resolved request is near its end. */
async function fetchLoggedCallBlocks({ home, request }: AnsweredRequest): Promise<Block[]> {
  for await (const { records } of readAuditPages(home.client, { direction: 'older', filter: request.id })) {
    const record = records.find(({ type, requestId }) => type === 'request' && requestId === request.id)
    if (record) return buildAuditRecordBlocks(record)
  }
  return [{ text: request.summary, code: true }]
}

/** Lists the last answers, and opens the one that is chosen. */
export function openAnsweredDialog(shared: SharedState, entries: readonly AnsweredRequest[]): void {
  const choices = entries.map((entry, index): Choice => ({
    key: String(index),
    line: () => buildAnsweredLine(entry),
    preview: () => buildAnswerResultBlocks(entry),
  }))
  shared.dialog = createPickerDialog(t('recent.title'), choices, undefined, async key => {
    const entry = entries[Number(key)]
    if (entry)
      shared.dialog = createViewerDialog(entry.request.tool, [
        ...buildAnswerResultBlocks(entry),
        BLANK,
        ...(await fetchLoggedCallBlocks(entry)),
      ])
  })
}
