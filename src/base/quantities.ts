import { t } from './translate.ts'

/** Bytes of schema JSON per token in DeepSeek's tokenizer. `./dev bench tokens` measures the error. */
const BYTES_PER_TOKEN = 4.3

export const estimateTokens = (bytes: number): number => Math.round(bytes / BYTES_PER_TOKEN)

export const calculatePercent = (part: number, total: number): number =>
  total === 0 ? 0 : Math.round((100 * part) / total)

/** Formats `count` in at most five characters. */
export function formatCount(count: number): string {
  if (Math.abs(count) < 1000) return String(count)
  const [unit, suffix] =
    Math.abs(count) < 999_500 ? [1e3, 'k'] : Math.abs(count) < 999_500_000 ? [1e6, 'M'] : [1e9, 'G']
  return `${(count / unit).toFixed(Math.abs(count) < 99.95 * unit ? 1 : 0)}${suffix}`
}

const padTwoDigits = (value: number): string => String(value).padStart(2, '0')

// Created on first use, since loading ICU data takes about 20 ms.
let durationFormat: Intl.DurationFormat | undefined
let dateTimeFormat: Intl.DateTimeFormat | undefined

/** `0:42`, or `3h05` past the hour. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  const minutes = Math.floor(seconds / 60)
  if (minutes < 60) {
    durationFormat ??= new Intl.DurationFormat('en', { minutes: 'numeric', seconds: '2-digit' })
    return durationFormat.format({ minutes, seconds: seconds % 60 })
  }
  return t('unit.hoursMinutes', { hours: Math.floor(minutes / 60), minutes: padTwoDigits(minutes % 60) })
}

export function formatRelativeTime(time: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - time) / 1000))
  if (seconds < 2) return t('ago.now')
  if (seconds < 90) return t('ago.seconds', { count: seconds })
  if (seconds < 90 * 60) return t('ago.minutes', { count: Math.round(seconds / 60) })
  if (seconds < 36 * 3600) return t('ago.hours', { count: Math.round(seconds / 3600) })
  return t('ago.days', { count: Math.round(seconds / 86400) })
}

/** Local time as `2027-01-02 15:04:05`. */
export function formatTime(time: number | string): string {
  const date = new Date(time)
  // `time` can come from a corrupted audit record, and `Intl` throws on an invalid date.
  if (Number.isNaN(date.getTime())) return 'NaN-NaN-NaN NaN:NaN:NaN'
  // The `sv-SE` locale uses ISO 8601 field order and a 24-hour clock.
  dateTimeFormat ??= new Intl.DateTimeFormat('sv-SE', { dateStyle: 'short', timeStyle: 'medium' })
  return dateTimeFormat.format(date)
}

/** Joins the first `maxCount` of `items`, and appends the count of the rest. */
export function formatList(items: readonly string[], maxCount: number): string {
  const shown = items.slice(0, maxCount).join(', ')
  return items.length > maxCount ? t('unit.andMore', { list: shown, count: items.length - maxCount }) : shown
}
