/** The price of a cached input token as a fraction of a fresh one's, by DeepSeek's price list. */
const DEEPSEEK_PRICES: Record<string, number> = { 'deepseek-flash': 1 / 50, 'deepseek-v4-pro': 1 / 30 }

/** What most other providers charge. */
const OTHER_PRICE = 1 / 10

/** DSH's default model, which is assumed for counts that name none. */
const DEFAULT_MODEL = 'deepseek-flash'

const getPrice = (model: string): number =>
  (Object.hasOwn(DEEPSEEK_PRICES, model) ? DEEPSEEK_PRICES[model] : undefined) ?? OTHER_PRICE

/** The mean price of a cached token, weighted by `stepsByModel`. */
export function getCachePrice(stepsByModel: ReadonlyMap<string, number>): number {
  const stepCount = stepsByModel.values().reduce((sum, steps) => sum + steps, 0)
  if (stepCount === 0) return getPrice(DEFAULT_MODEL)
  return stepsByModel.entries().reduce((sum, [model, steps]) => sum + (getPrice(model) * steps) / stepCount, 0)
}
