import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { LANGUAGES, setLanguage, t } from '../../src/base/translate.ts'
import { SCREEN_KEYS } from '../../src/tui/state/screen.ts'
import { savePalette } from '../harness/palette.ts'
import { bashCall, delegateCall, escalateCall, TestEnvironment } from '../harness/use-environment.ts'

const COMMAND = 'rsync -a dist/ /srv/www/app/ && echo 完成'
const buildPolicy = language =>
  `subagentEscalation: true\nlanguage: ${language}\ndryRun: true\npresets: { standard: small }\nprofiles: { small: { tools: [web_serch] } }`

let environment
beforeAll(async () => {
  environment = await TestEnvironment.create({ policy: buildPolicy('en') })
  savePalette(environment)
  environment.headless(
    environment.scriptModel(
      delegateCall(environment.scriptModel(escalateCall(bashCall(COMMAND))), 'Publish the release'),
    ),
  )
  await environment.connectApprovalClient().next()
})
afterAll(() => environment.stop())
afterEach(() => setLanguage('auto'))

const SIZES = [
  [40, 12],
  [50, 20],
  [80, 24],
  [200, 50],
]
/** A key with a `+` prefix opens a dialog. */
const KEYS =
  '+? escape +i escape +s escape 2 +enter escape 3 enter j j space s escape 4 +enter escape 5 7 +enter escape +s escape 8 +n escape +t escape +c escape 9 +? escape 6 /'.split(
    ' ',
  )

test.each(LANGUAGES.flatMap(language => SIZES.map(size => [language, ...size])))(
  'in %s at %i×%i, a request is fully visible, and no screen truncates its tabs or footer',
  async (language, columns, rows) => {
    environment.setPolicy(buildPolicy(language))
    setLanguage(language)
    const ui = environment.tui({ columns, rows })
    onTestFinished(() => ui.stop())
    const removeWhitespace = text => text.replace(/\s/g, '')
    await expect.poll(() => removeWhitespace(ui.text)).toContain(removeWhitespace(`$ ${COMMAND}`))
    expect(removeWhitespace(ui.text)).toContain('danger-full-access')
    if (columns >= 80) expect(ui.lines[0]).toContain(`9 ${t('screen.changes').slice(0, 4)}`)
    expect(ui.text).toContain(`Enter ${t('key.queue.allow')}`)

    for (const key of KEYS) {
      await ui.press(key.replace(/^\+/, ''))
      if (key.startsWith('+')) await ui.waitFor(new RegExp(`Esc ${t('key.dialog.close')}`))
      if (key === 'escape') await ui.waitUntilGone(`Esc ${t('key.dialog.close')}`)
      const { lines, text } = ui
      const [tabs, footer] = [lines[0], lines.at(-1)]
      // Ink truncates a row that is too wide, and a body that is too tall overlaps the rows below it.
      expect(tabs + footer, text).not.toContain('…')
      expect(SCREEN_KEYS.filter(key => !tabs.includes(key))).toEqual([])
      expect(footer, text).toMatch(/^ (?:Enter|Esc|Space|←→|\S) \S/)
      expect(
        lines.slice(-5, -1).some(line => /^─+$|^ » /.test(line)),
        text,
      ).toBe(true)
      expect(text).not.toMatch(/\{\w+\}|undefined|NaN/)
    }
  },
)
