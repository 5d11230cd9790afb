import { truncateText } from '../../../base/escape.ts'
import { t } from '../../../base/translate.ts'
import { NETWORK } from '../../../calls/tools.ts'
import type { RequestResolution, Request } from '../../../ipc/request.ts'
import type { HomeState, PendingHomeRequest } from '../../../client/home-state.ts'
import { describeAgent, describeResolution, getAgentFullName, getOutcomeTone } from '../../../formatters/requests.ts'
import type { Block } from '../../text/document.ts'
import { createSpan, type Line } from '../../text/line.ts'

const MAX_ANSWERS = 20
const MARKS = { good: '✓', bad: '✗', warn: '!', plain: '·' }

export interface AnsweredRequest {
  home: HomeState
  request: Request
  resolution: RequestResolution
  result?: { ok: boolean; summary: string }
}

function describeAnswerResult({ request, resolution, result }: AnsweredRequest): string {
  if (request.tool === NETWORK) return describeResolution(resolution)
  if (!result)
    return resolution.outcome === 'allowed'
      ? t('recent.running')
      : t('recent.notRun', { ending: describeResolution(resolution) })
  return t(result.ok ? 'recent.ran' : 'recent.failed', { output: result.summary.replace(/\s+/g, ' ') })
}

const getTone = ({ resolution, result }: AnsweredRequest) =>
  result?.ok === false ? 'warn' : getOutcomeTone(resolution.outcome)

export const buildAnsweredLine = (entry: AnsweredRequest): Line => [
  createSpan(`${MARKS[getTone(entry)]} `, getTone(entry)),
  createSpan(`${entry.request.tool}  `, 'bold'),
  createSpan(entry.request.summary),
]

export const buildAnswerResultBlocks = (entry: AnsweredRequest): Block[] => [
  { text: describeAgent(entry.request), style: 'bold' },
  { text: describeAnswerResult(entry), style: getTone(entry) },
]

/** The most recently resolved requests and their results. */
export class RecentAnswers {
  /** Newest first. */
  entries: AnsweredRequest[] = []

  recordResolution({ home, request }: PendingHomeRequest, resolution: RequestResolution): void {
    this.entries = [{ home, request, resolution }, ...this.entries].slice(0, MAX_ANSWERS)
  }

  describeResolutionById(id: string): string | undefined {
    const entry = this.entries.find(({ request }) => request.id === id)
    return entry && describeResolution(entry.resolution)
  }

  /** Returns a notice that describes `result`. */
  recordResult(id: string, result: NonNullable<AnsweredRequest['result']>): Block | undefined {
    const entry = this.entries.find(({ request }) => request.id === id)
    if (!entry) return undefined
    entry.result = result
    return { text: `${entry.request.tool}: ${describeAnswerResult(entry)}`, style: getTone(entry) }
  }

  /** Two lines for each, newest first. */
  get lines(): Line[][] {
    return this.entries.map(entry => [
      buildAnsweredLine(entry),
      [createSpan(`  ${truncateText(getAgentFullName(entry.request), 48)} · ${describeAnswerResult(entry)}`, 'dim')],
    ])
  }
}
