import { RECEIPT_PREFIX } from '../dsh/history.ts'

/** The tools that an agent has loaded, each with the reason that it gave. */
export type LoadedTools = Map<string, string | undefined>

const REASON_PREFIX = 'Reason: '

/** The prefix of a result that loads tools. The history is the only record of a load, so `parseReceipts` reads it. */
export function formatReceipt(names: readonly string[], reason: string | undefined): string {
  return `${RECEIPT_PREFIX}${names.join(', ')}${reason ? `\n${REASON_PREFIX}${reason.replace(/\s+/g, ' ')}` : ''}`
}

/** A program may load several times, and so have several receipts in a row. */
export function parseReceipts(results: readonly string[]): LoadedTools {
  const loads: LoadedTools = new Map()
  for (const result of results) {
    let names: string[] = []
    for (const line of result.split('\n')) {
      if (line.startsWith(RECEIPT_PREFIX)) names = line.slice(RECEIPT_PREFIX.length).split(', ')
      else if (!line.startsWith(REASON_PREFIX)) break
      const reason = line.startsWith(REASON_PREFIX) ? line.slice(REASON_PREFIX.length) : undefined
      for (const name of names) loads.set(name, reason ?? loads.get(name))
    }
  }
  return loads
}
