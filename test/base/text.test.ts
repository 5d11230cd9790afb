import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { escapeText, stringifySafeJson } from '../../src/base/escape.ts'
import { LANGUAGES, setLanguage, t } from '../../src/base/translate.ts'
import { CHECKOUT } from '../harness/test-environment.ts'

describe('escaping', () => {
  test('escapes control and invisible characters, and preserves ordinary text', () => {
    expect(escapeText('a\u200bb\u202e\r\x1b[2K\x9b\u00a0\u{e0041}\n')).toBe(
      'a\\u200bb\\u202e\\r\\x1b[2K\\x9b\\xa0\\u{e0041}\\n',
    )
    expect(escapeText('Привет, 世界 é 🙂 हिन्दी')).toBe('Привет, 世界 é 🙂 हिन्दी')
  })

  test('leaves no unsafe character, and safe JSON round-trips', async () => {
    const units = fc.array(fc.integer({ min: 0, max: 0xffff })).map(codes => String.fromCharCode(...codes))
    await fc.assert(
      fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }), units), text => {
        expect(escapeText(text) + stringifySafeJson(text)).not.toMatch(
          /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u,
        )
        expect(JSON.parse(stringifySafeJson({ [text]: text }))).toEqual({ [text]: text })
      }),
    )
  })
})

describe('translations', () => {
  const readCatalog = language => JSON.parse(readFileSync(join(CHECKOUT, `locale/${language}.json`), 'utf8'))
  const { meta: _, ...english } = readCatalog('en')
  const getForms = entry => (typeof entry === 'string' ? [entry] : Object.values(entry))
  const getParams = text => [...new Set(text.match(/\{\w+\}/g))].sort()
  afterEach(() => (vi.unstubAllEnvs(), setLanguage('auto')))

  test.each(LANGUAGES)('%s has every key, placeholder and plural form', language => {
    const { meta, ...texts } = readCatalog(language)
    const rules = new Intl.PluralRules(language)
    const plurals = [...new Set(Array.from({ length: 200 }, (_, count) => rules.select(count)))].sort()
    expect(Object.keys(meta)).toEqual(['title', 'description'])
    expect(Object.keys(texts).sort()).toEqual(Object.keys(english).sort())
    for (const [key, entry] of Object.entries(english)) {
      for (const form of getForms(texts[key])) expect(getParams(form), key).toEqual(getParams(getForms(entry)[0]))
      if (typeof entry !== 'string' && plurals.length > 1) expect(Object.keys(texts[key]).sort(), key).toEqual(plurals)
      const isProse = /[a-z]{3} [a-z]{3}/.test(getForms(entry)[0])
      if (language !== 'en' && isProse)
        expect(getForms(texts[key])[0], key).toMatch(language === 'ru' ? /\p{Script=Cyrillic}/u : /\p{Script=Han}/u)
    }
  })

  test('every message key is used', () => {
    const files = readdirSync(join(CHECKOUT, 'src'), { recursive: true }).filter(name => /\.tsx?$/.test(name))
    const source = files.map(name => readFileSync(join(CHECKOUT, 'src', name), 'utf8')).join()
    const isUsed = key =>
      [`'${key}'`, `\`${key.split('.')[0]}.\${`, `translateValue('${key.split('.')[0]}'`].some(form =>
        source.includes(form),
      )
    expect(Object.keys(english).filter(key => !isUsed(key))).toEqual([])
  })

  test('Russian plurals, and auto follows the locale', () => {
    vi.stubEnv('LC_ALL', 'ru_RU.UTF-8')
    setLanguage('auto')
    expect([1, 2, 5, 11, 21].map(count => t('frame.hosts', { count }))).toEqual([
      '1 хост',
      '2 хоста',
      '5 хостов',
      '11 хостов',
      '21 хост',
    ])
  })
})
