// Writes the key table of docs/requests.md from the table of bindings.
import { readFileSync, writeFileSync } from 'node:fs'
import { setLanguage, t } from '../src/base/translate.ts'
import { COMMAND_IDS, getCommandContext, formatCommandKeys } from '../src/tui/input/bindings.ts'

export const KEY_TABLE_PAGE = new URL('../docs/requests.md', import.meta.url)

export function replaceKeyTable(page) {
  setLanguage('en')
  const formatKeys = id => formatCommandKeys(id).replace(/\S+/g, '`$&`')
  const rows = [...Map.groupBy(COMMAND_IDS, getCommandContext)].map(
    ([context, ids]) =>
      `| ${t(`context.${context}`)} | ${ids.map(id => `${formatKeys(id)} ${t(`key.${id}`)}`).join(' · ')} |`,
  )
  return page.replace(
    /(?<=<!-- keys -->\n)[^]*(?=<!-- \/keys -->)/,
    () => `| where | keys |\n| --- | --- |\n${rows.join('\n')}\n`,
  )
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(KEY_TABLE_PAGE, replaceKeyTable(readFileSync(KEY_TABLE_PAGE, 'utf8')))
