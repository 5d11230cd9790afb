import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { KEY_TABLE_PAGE, replaceKeyTable } from '../scripts/key-table.ts'
import { COMMANDS } from '../src/cli/command-table.ts'
import { OPTIONS } from '../src/cli/option-table.ts'
import { parsePolicy } from '../src/policy/parse.ts'
import { CHECKOUT } from './harness/test-environment.ts'

const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(CHECKOUT, 'docs'))
    .filter(name => name.endsWith('.md'))
    .map(name => `docs/${name}`),
]
const readPage = page => readFileSync(join(CHECKOUT, page), 'utf8')
const listAnchors = page =>
  readPage(page)
    .match(/(?<=^#+ ).*/gm)
    .map(title =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )

test('the key table matches the bindings; `./dev docs` writes it', () => {
  const page = readFileSync(KEY_TABLE_PAGE, 'utf8')
  expect(page).toBe(replaceKeyTable(page))
  expect(page).toContain('`Enter` allow once')
})

test('every command and option is documented', () => {
  const names = [
    ...Object.keys(COMMANDS)
      .filter(name => name !== 'tui')
      .map(name => `\`${name}`),
    ...Object.keys(OPTIONS).map(name => `--${name}`),
  ]
  expect(names.filter(name => !readPage('docs/commands.md').includes(name))).toEqual([])
})

test.each(pages)('%s has valid policies and no broken links', page => {
  const text = readPage(page)
  const problems = [...text.matchAll(/```yaml\n([^]*?)```/g)].flatMap(([, yaml]) => parsePolicy(yaml).problems ?? [])
  const broken = [...text.matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, link, anchor]) => {
    const target = link ? join(dirname(page), link) : page
    return !existsSync(join(CHECKOUT, target)) || (anchor && !listAnchors(target).includes(anchor))
  })
  expect([problems, broken.map(([link]) => link)]).toEqual([[], []])
})
