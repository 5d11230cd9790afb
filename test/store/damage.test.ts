import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from 'esbuild'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { BUNDLE_OPTIONS } from '../../scripts/bundle-options.mjs'
import { getEffectivePolicy } from '../../src/policy/effective-policy.ts'
import { readAudit } from '../../src/store/audit-reader.ts'
import { readPolicyFiles } from '../../src/store/policy-backups.ts'
import { appendUsage, readUsage } from '../../src/store/usage-files.ts'
import { CHECKOUT, runChildProcess, saveFile, useEnvironment } from '../harness/use-environment.ts'
import { getSessionProjects, WRITERS } from '../harness/writers.ts'

const DAY_MS = 24 * 3600 * 1000

// The writer runs dozens of times, and one bundle starts several times faster than its TypeScript sources.
const bundleDirectory = mkdtempSync(join(tmpdir(), 'killed-writer-'))
const writerBundle = join(bundleDirectory, 'killed-writer.mjs')
beforeAll(() =>
  build({ ...BUNDLE_OPTIONS, entryPoints: [join(CHECKOUT, 'test/harness/killed-writer.ts')], outfile: writerBundle }),
)
afterAll(() => rmSync(bundleDirectory, { recursive: true }))

const runWriter = ({ home }, writer, step) =>
  runChildProcess(process.execPath, [writerBundle, home, writer, String(step)])

/** Kills `writer` at each of its file system calls in turn, always from the same state, and calls `check` after each. */
async function killAtEveryStep(environment, writer, check) {
  const { home } = environment.paths
  const snapshot = environment.outside('home')
  cpSync(home, snapshot, { recursive: true })
  for (let step = 0; ; step++) {
    const { status, stderr } = await runWriter(environment.paths, writer, step)
    expect(stderr).toBe('')
    await check()
    if (status === 0) return expect(step).toBeGreaterThan(2)
    rmSync(home, { recursive: true })
    cpSync(snapshot, home, { recursive: true })
  }
}

const CORRUPTIONS = [() => '', text => text.slice(0, 7), text => '\0'.repeat(text.length), text => `{"${text}`]

function listAuthors({ audit }) {
  const authors = []
  for (let page = { more: true }; page.more; authors.push(...page.records.map(record => record.by)))
    page = readAudit(audit, { direction: 'newer', from: page.next })
  return authors.filter(by => by.startsWith('person'))
}

test('a writer killed during log rotation loses no user decision, and the next writer cleans up', async () => {
  const environment = await useEnvironment()
  const { paths } = environment
  const authors = ['person 1', 'person 2']
  for (const by of authors)
    appendFileSync(
      (saveFile(join(paths.guard, 'x'), ''), paths.audit),
      `${JSON.stringify({ v: 1, time: '', type: 'policy', by })}\n`,
    )
  WRITERS.audit(paths, 'x'.repeat(1e4))
  await killAtEveryStep(environment, 'audit', async () => {
    expect([...new Set(listAuthors(paths))]).toEqual(authors)
    await runWriter(paths, 'audit', -1)
    expect([listAuthors(paths), readdirSync(paths.guard).filter(name => /\.\d+$/.test(name))]).toEqual([authors, []])
  })
})

test('a truncated or corrupt backup is skipped in favour of the previous one', async () => {
  const environment = await useEnvironment()
  const { paths } = environment
  const getDenyRules = () => getEffectivePolicy(readPolicyFiles(paths)).policy?.rules.deny
  WRITERS.backups(paths, 'deny: [older]')
  await killAtEveryStep(environment, 'backups', () => expect([['older'], ['newer']]).toContainEqual(getDenyRules()))

  const [, newer] = readdirSync(paths.backups)
    .sort()
    .map(name => join(paths.backups, name))
  for (const corrupt of CORRUPTIONS) {
    writeFileSync(newer, corrupt('deny: [newer]'))
    expect(getDenyRules()).toEqual(['older'])
  }
  expect([(await environment.cli(['restore'])).status, environment.policy]).toEqual([0, 'deny: [older]'])

  for (const path of [paths.policy, ...readdirSync(paths.backups).map(name => join(paths.backups, name))])
    writeFileSync(path, '')
  expect(getEffectivePolicy(readPolicyFiles(paths)).problems).toHaveLength(1)
  expect((await environment.cli(['restore'])).status).toBe(1)
})

test("a session's record of project rules survives a killed writer, and a corrupt record is reported", async () => {
  const environment = await useEnvironment()
  const { paths } = environment
  const file = environment.inside('.dsh/guard.yaml')
  const getDenyRules = () => getSessionProjects(paths).projects.flatMap(({ policy }) => policy.rules.deny)
  saveFile(file, 'deny: [older]')
  getDenyRules()
  saveFile(file, 'deny: [newer]')
  await killAtEveryStep(environment, 'projects', () => expect(getDenyRules()).toEqual(['newer', 'older']))

  rmSync(file)
  const record = join(paths.projects, 'session-a.json')
  const text = readFileSync(record, 'utf8')
  for (const corrupt of [...CORRUPTIONS, each => each.replace('[older]', '[older'), () => 'null']) {
    writeFileSync(record, corrupt(text))
    expect(getSessionProjects(paths).problem).toContain(record)
  }
})

test('usage counts survive a killed writer, and a corrupt file does not affect other days', async () => {
  const environment = await useEnvironment()
  const { usage } = environment.paths
  for (const days of [3, 3, 4, 5]) appendUsage(usage, new Map([['a', 1]]), Date.now() - days * DAY_MS)
  const days = readdirSync(usage).map(name => join(usage, name))
  await killAtEveryStep(environment, 'usage', () => {
    expect(readUsage(usage).counts).toEqual({ a: 4 })
    WRITERS.usage(environment.paths)
    expect(days.filter(path => !readFileSync(path, 'utf8').includes('summed'))).toEqual([])
  })
  for (const corrupt of CORRUPTIONS) {
    writeFileSync(days[0], corrupt('{"v":1,"at":1,"counts":{"a":1}}'))
    expect([readUsage(usage).counts, (await environment.cli(['stats'])).status]).toEqual([{ a: 3 }, 0])
  }
})

test('the commands that read the audit log run in a 64 MB heap, even with 120,000 requests that have no result', async () => {
  const environment = await useEnvironment('ask: [bash]')
  const time = new Date().toISOString()
  const buildRecords = (id, padding) => {
    const base = { v: 1, time, requestId: `r${id}`, sessionId: `s${id % 7}`, tool: 'bash', summary: `make ${id}` }
    const request = { ...base, type: 'request', askRule: { kind: 'ask' }, arguments: { command: 'make', padding } }
    return `${JSON.stringify(request)}\n${JSON.stringify({ ...base, type: 'answer', outcome: 'allowed', by: 'a' })}\n`
  }
  const counts = [120_000, 1200]
  counts.forEach((count, kind) =>
    appendFileSync(
      environment.paths.audit,
      Array.from({ length: count }, (_, id) => buildRecords(kind * 1e6 + id, 'x'.repeat(kind * 60_000))).join(''),
    ),
  )
  const env = { NODE_OPTIONS: '--max-old-space-size=64' }
  const countRecords = async (...args) => {
    const { status, stdout } = await environment.cli(args, { env })
    return [status, stdout.match(/make \d/g)?.length]
  }
  const total = counts[0] + counts[1]
  expect(await countRecords('audit')).toEqual([0, total])
  expect(await countRecords('audit', '--json', '--outcome', 'allowed')).toEqual([0, 2 * total])
  expect((await countRecords('suggest'))[0]).toBe(0)
})
