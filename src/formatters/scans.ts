import { estimateTokens, formatCount, calculatePercent } from '../base/quantities.ts'
import { isMessageKey, t } from '../base/translate.ts'
import type { ToolAvailability } from '../policy/tool-availability.ts'
import type { PresetPalette } from '../policy/palette.ts'
import type { LayeredTool, ScanTotals } from '../policy/scan.ts'

export const describeToolState = ({ state, ask }: Pick<ToolAvailability, 'state' | 'ask'>): string =>
  ask ? t('state.withAsk', { state: t(`state.${state}`) }) : t(`state.${state}`)

export function describeLayers(tools: readonly LayeredTool[]): string {
  const countInLayer = (layer: string) => tools.filter(tool => tool.layer === layer).length
  const text = t('scan.layers', { restrictable: countInLayer('restrictable'), own: countInLayer('own') })
  return countInLayer('reserved') > 0 ? t('scan.andReserved', { text, reserved: countInLayer('reserved') }) : text
}

export const describeCounts = ({ on, onDemand, off }: ScanTotals): string => t('scan.counts', { on, onDemand, off })

export function describeSaving({ before, after }: ScanTotals): string {
  const [tokensBefore = '', tokensAfter = ''] = [before, after].map(bytes => formatCount(estimateTokens(bytes)))
  return before === after
    ? t('scan.noSaving', { before: tokensBefore })
    : t('scan.saving', { before: tokensBefore, after: tokensAfter, percent: calculatePercent(before - after, before) })
}

export const describeTotals = (totals: ScanTotals): string => `${describeCounts(totals)}; ${describeSaving(totals)}`

/** DSH describes its own presets in Chinese alone, or not at all. */
export function getPresetDescription({ id, custom, name, description }: PresetPalette): string {
  const key = `shipped.${id === 'ptc' ? 'code' : id}`
  return !custom && isMessageKey(key) ? t(key) : [name, description].filter(Boolean).join(': ')
}

/** `saved` as a percentage of `input + saved`. */
export const formatSavedShare = ({ input, saved }: { input: number; saved: number }): string =>
  input > 0 ? `${calculatePercent(saved, input + saved)}%` : '–'

export const describeSavedTokens = (tokens: { input: number; saved: number }): string =>
  t('stats.keptOut', { tokens: formatCount(tokens.saved), share: formatSavedShare(tokens) })
