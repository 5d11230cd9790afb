import { t } from '../../../base/translate.ts'
import { createSpan, type Line } from '../../text/line.ts'

/** A heading and as many two-line `answers` as fit in `maxRows`. */
export function buildRecentAnswerLines(answers: readonly Line[][], maxRows: number): Line[] {
  const lines = answers.slice(0, Math.max(0, Math.floor((maxRows - 2) / 2))).flat()
  return lines.length > 0 ? [[], [createSpan(t('recent.title'), 'dim')], ...lines] : []
}
