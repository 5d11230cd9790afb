import { hash } from 'node:crypto'
import type { HostCall } from '../dsh/host-call.ts'

const TTL_MS = 10 * 60 * 1000
const MAX_ENTRIES = 1000

/** Excluded from the key, because a model that retries a call tends to rephrase them. */
const FREE_TEXT_FIELDS = ['justification', 'description']

function getCallKey(call: HostCall): string {
  const fields = Object.entries(call.fields).filter(([key]) => !FREE_TEXT_FIELDS.includes(key))
  return hash('sha256', JSON.stringify([call.tool, call.directory, fields.sort(([a], [b]) => (a < b ? -1 : 1))]))
}

/** The calls of any agent that the user denied within `TTL_MS`. */
export class RecentDenials {
  private readonly times = new Map<string, number>()

  add(call: HostCall): void {
    const key = getCallKey(call)
    this.times.delete(key)
    this.times.set(key, Date.now())
    if (this.times.size > MAX_ENTRIES) this.times.delete(this.times.keys().next().value ?? '')
  }

  getDenialTime(call: HostCall): number | undefined {
    const time = this.times.size > 0 ? this.times.get(getCallKey(call)) : undefined
    return time !== undefined && Date.now() - time < TTL_MS ? time : undefined
  }
}
