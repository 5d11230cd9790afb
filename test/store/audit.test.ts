import { appendFileSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { appendLine } from '../../src/store/rotating-log.ts'
import { readAudit } from '../../src/store/audit-reader.ts'
import { writeAudit } from '../../src/store/audit-writer.ts'
import {
  CHECKOUT,
  getFixturePath,
  readLines,
  runChildProcess,
  saveFile,
  useEnvironment,
} from '../harness/use-environment.ts'

const formatRecord = (by, padding = 0) =>
  JSON.stringify({ v: 1, time: '2027-01-01T00:00:00Z', type: 'policy', by: String(by), summary: 'x'.repeat(padding) })

function readAll(path, direction, filter) {
  const all = { names: [], damaged: 0 }
  for (let page = { more: true }; page.more;) {
    page = readAudit(path, { direction, from: page.next, filter })
    all.names.push(...page.records.map(record => record.by))
    all.damaged += page.damaged
  }
  return all
}

test('four processes that write and rotate concurrently lose no record', async () => {
  const { paths } = await useEnvironment()
  const writer = `import { appendLine } from ${JSON.stringify(join(CHECKOUT, 'src/store/rotating-log.ts'))}
    for (let n = 0; n < 1000; n++) appendLine(process.argv[1], ${JSON.stringify(formatRecord('NAME', 100))}.replace('NAME', process.argv[2] + n), { fileBytes: 20000, keptBytes: 1e9 })`
  await Promise.all(
    [...'abcd'].map(name =>
      runChildProcess(process.execPath, ['--input-type=module', '-e', writer, paths.audit, name]),
    ),
  )

  const { names, damaged } = readAll(paths.audit, 'newer')
  expect([new Set(names).size, names.length, damaged]).toEqual([4000, 4000, 0])
  expect(readAll(paths.audit, 'older').names).toEqual(names.toReversed())
})

test('rotation bounds the log size, and keeps the newest records', async () => {
  const { paths } = await useEnvironment()
  for (let n = 0; n < 2000; n++) appendLine(paths.audit, formatRecord(n), { maxFileBytes: 5000, retainedBytes: 15_000 })

  const sizes = readdirSync(paths.guard).map(name => statSync(join(paths.guard, name)).size)
  expect(sizes.reduce((a, b) => a + b)).toBeLessThan(26_000)
  const { names } = readAll(paths.audit, 'older')
  expect(names).toEqual(names.map((_, index) => String(1999 - index)))
})

test('a partial line from a crash affects no other record, in either direction and for any line length', async () => {
  const { paths } = await useEnvironment()
  mkdirSync(paths.guard)
  appendFileSync(paths.audit, `${formatRecord(0, 300_000)}\n${formatRecord(1)}\n${formatRecord('cut').slice(0, 30)}`)
  expect(readAll(paths.audit, 'older')).toEqual({ names: ['1', '0'], damaged: 0 })
  writeAudit(paths.audit, { type: 'policy', change: 'saved', by: '2' })

  expect(readAll(paths.audit, 'newer')).toEqual({ names: ['0', '1', '2'], damaged: 1 })
  expect(readAll(paths.audit, 'older', 'SAVED').names).toEqual(['2'])
})

test('a cursor follows its file through a rotation', async () => {
  const { paths } = await useEnvironment()
  const append = name => appendLine(paths.audit, formatRecord(name), { maxFileBytes: 100, retainedBytes: 1e6 })
  append('a')
  let page = readAudit(paths.audit, { direction: 'newer' })
  ;['b', 'c', 'd'].forEach(append)

  const names = []
  do {
    page = readAudit(paths.audit, { direction: 'newer', from: page.next })
    names.push(...page.records.map(record => record.by))
  } while (page.more)
  expect(names).toEqual(['b', 'c', 'd'])
})

test('large arguments are logged as a prefix, a size and a digest', async () => {
  const environment = await useEnvironment()
  writeAudit(environment.paths.audit, { type: 'blocked', arguments: { content: 'x'.repeat(1e6) } })
  expect(environment.audit[0].argumentsCut).toEqual({
    bytes: 1e6 + 14,
    sha256: expect.stringMatching(/^\w{64}$/),
    start: expect.stringMatching(/^\{"content":"x+…$/),
  })
})

test('every record of a log in format 1 is read', async () => {
  const environment = await useEnvironment()
  const stored = readLines(getFixturePath('audit-v1.jsonl'))
  saveFile(environment.paths.audit, `${stored.join('\n')}\n`)

  expect((await environment.cli(['audit', '--json'])).json).toEqual(stored.map(record => JSON.parse(record)))
  expect((await environment.cli(['audit'])).stdout).toMatch(
    /saved +policy.*\nSession · .srv.app · s1\n.*allowed +Install it +bash +make install +← tui user@box\n.*blocked +main agent +ralph.*line 3\)\n$/,
  )
})

test('rotation keeps user decisions, however many other records follow', async () => {
  const { paths } = await useEnvironment()
  const write = entry => writeAudit(paths.audit, entry, 'host', { maxFileBytes: 20_000, retainedBytes: 40_000 })
  const writeAnsweredRequest = (requestId, resolution) => {
    write({ type: 'request', requestId, arguments: { type: 'blocked' } })
    write({ type: 'answer', requestId, ...resolution })
  }
  writeAnsweredRequest('kept', { outcome: 'allowed', by: 'a person' })
  for (let index = 0; index < 300; index++) {
    write({ type: index % 2 ? 'blocked' : 'spared', arguments: 'x'.repeat(2000) })
    writeAnsweredRequest(`unanswered${index}`, { outcome: 'timed-out', by: 'guard', cause: 'unattended' })
  }
  expect(readAudit(paths.audit, { direction: 'newer' }).records.slice(0, 2)).toMatchObject([
    { type: 'request', requestId: 'kept' },
    { by: 'a person' },
  ])
  expect(readdirSync(paths.guard).reduce((sum, name) => sum + statSync(join(paths.guard, name)).size, 0)).toBeLessThan(
    90_000,
  )
})

test('a brief page omits large arguments, and has a cursor to the full record', async () => {
  const { paths } = await useEnvironment()
  for (const word of ['один', 'два']) writeAudit(paths.audit, { type: 'blocked', arguments: word + 'x'.repeat(50_000) })
  const { records } = readAudit(paths.audit, { direction: 'older', brief: true, filter: 'два' })
  expect([JSON.stringify(records).length < 1000, records.map(record => record.holds)]).toEqual([true, [['два'], []]])
  expect(readAudit(paths.audit, { direction: 'newer', from: records[0].whole }).records[0].arguments).toMatch(/^два/)
})

test('`audit` filters by time, agent and outcome, and shows a request that ended with its host', async () => {
  const environment = await useEnvironment()
  saveFile(
    environment.paths.audit,
    `${readLines(getFixturePath('audit-v1.jsonl')).join('\n').replaceAll('2027-', '2026-')}\n`,
  )
  writeAudit(
    environment.paths.audit,
    { type: 'request', requestId: 'r', tool: 'bash', summary: 'make', sessionId: 's2' },
    '1-a',
  )
  const listRecordTypes = async (...args) =>
    (await environment.cli(['audit', '--json', ...args])).json.map(record => record.type)

  expect(await listRecordTypes('--agent', 'INSTALL')).toEqual(['request', 'answer', 'result'])
  expect(await listRecordTypes('--outcome', 'blocked')).toEqual(['blocked'])
  expect(await listRecordTypes('--since', '2h')).toEqual(['request'])
  expect((await environment.cli(['audit', '--outcome', 'abandoned'])).stdout).toMatch(
    /^Session · s2\n.*ended with its host +bash +make\n$/,
  )
  for (const args of [
    ['--since', 'night'],
    ['--outcome', 'refused'],
  ])
    expect(await environment.cli(['audit', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(args[1]),
    })
})
