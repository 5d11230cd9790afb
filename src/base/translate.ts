import en from '../../locale/en.json' with { type: 'json' }
import ru from '../../locale/ru.json' with { type: 'json' }
import zh from '../../locale/zh.json' with { type: 'json' }

export const LANGUAGES = ['en', 'ru', 'zh'] as const
export type Language = (typeof LANGUAGES)[number]

/** `meta` holds the name and description that DSH's plugin list reads from these files. */
export type MessageKey = Exclude<keyof typeof en, 'meta'>
export type Params = Record<string, string | number>

/** An untranslated message, which can be sent to a process with another locale. */
export interface Message {
  key: MessageKey
  params?: Params
}

/** A template with `{name}` placeholders, or one template for each plural form of `count`. */
type CatalogEntry = string | Partial<Record<Intl.LDMLPluralRule, string>>
const catalogs: Record<Language, Record<MessageKey, CatalogEntry>> = { en, ru, zh }
const pluralRules: Partial<Record<Language, Intl.PluralRules>> = {}

let language = detectLanguage()

function detectLanguage(): Language {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env
  const locale = LC_ALL || LC_MESSAGES || LANG || (process.platform === 'win32' ? navigator.language : '')
  return LANGUAGES.find(candidate => locale.toLowerCase().startsWith(candidate)) ?? 'en'
}

export function setLanguage(choice: Language | 'auto'): void {
  language = choice === 'auto' ? detectLanguage() : choice
}

export const getCurrentLanguage = (): Language => language

export const isMessageKey = (key: unknown): key is MessageKey =>
  typeof key === 'string' && key !== 'meta' && Object.hasOwn(en, key)

export function t(key: MessageKey, params: Params = {}): string {
  const entry = catalogs[language][key]
  const text = typeof entry === 'string' ? entry : selectPluralForm(entry, Number(params.count))
  return text.replace(/\{(\w+)\}/g, (placeholder, name: string) => String(params[name] ?? placeholder))
}

function selectPluralForm(forms: Exclude<CatalogEntry, string>, count: number): string {
  const rules = (pluralRules[language] ??= new Intl.PluralRules(language))
  return forms[rules.select(count)] ?? forms.other ?? forms.many ?? ''
}

export const translateMessage = (message: Message): string => t(message.key, message.params)

/** Translates the key `keyPrefix.value`. Returns an unknown `value`, such as one from another release, unchanged. */
export function translateValue(keyPrefix: string, value: string | undefined, params?: Params): string {
  const key = `${keyPrefix}.${value}`
  return isMessageKey(key) ? t(key, params) : (value ?? '')
}
