import * as fs from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test } from 'vitest'
import { listDamagedPaths } from '../../src/checkpoints/damage-reports.ts'
import { getBaselineId, readJournals } from '../../src/checkpoints/journal.ts'
import { ObjectStore } from '../../src/checkpoints/object-store.ts'
import { pruneStores } from '../../src/checkpoints/prune.ts'
import { getSessionChanges, listChangedSessions } from '../../src/client/local/session-changes.ts'
import { CheckpointStage, readTree } from '../harness/checkpoint-stage.ts'

const INIT = 'git init; echo one > one; echo two > two; git add .; git commit -m first; echo mine > mine'
const NO_LIMITS = { maxBytes: Infinity, maxAgeMs: Infinity }

let stage, store
beforeEach(() => {
  stage = new CheckpointStage()
  store = ObjectStore.forWorkspace(stage.paths.checkpoints, stage.workspace)
})
afterEach(() => stage[Symbol.dispose]())

const pruneNow = limits => pruneStores(stage.paths.checkpoints, { ...NO_LIMITS, ...limits }, 0)
const listSessionIds = async () => (await listChangedSessions(stage.paths)).map(({ session }) => session)

function damageFile(path) {
  const { size } = fs.statSync(path)
  fs.rmSync(path)
  fs.writeFileSync(path, 'x'.repeat(size))
}

test.each([
  ['mine', 'objects'],
  ['one', 'git/objects'],
])('damage to the object of `%s` in %s costs that file alone', async (path, directory) => {
  stage.runShell(INIT)
  const id = stage.runShell(`git hash-object ${path}`).trim()
  await stage.runCall('rm one two mine')
  damageFile(join(store.directory, directory, id.slice(0, 2), id.slice(2)))

  expect((await stage.undoSession()).failed).toEqual([{ path, cause: 'damaged' }])
  expect(fs.readdirSync(stage.workspace)).toEqual(['.git', 'mine', 'one', 'two'].filter(name => name !== path))
  expect(listDamagedPaths(store)).toEqual([stage.resolvePath(path)])
})

test('a damaged baseline does not let pruning remove the git objects that its journal needs', async () => {
  stage.runShell(INIT)
  const expected = readTree(stage.workspace)
  await stage.runCall('rm one')
  stage.closeTrackers()
  damageFile(store.getObjectPath({ kind: 'content', id: getBaselineId((await readJournals(store))[0]) }))
  await pruneNow()
  await stage.undoSession()
  expect(readTree(stage.workspace)).toEqual(expected)
})

test.each([{ maxAgeMs: 60_000 }, { maxBytes: 1000 }])('pruning to %j keeps what a kept journal needs', async limits => {
  stage.runShell(`${INIT}; git worktree add linked; head -c 100000 /dev/zero > obsolete`)
  const id = stage.runShell('git hash-object obsolete').trim()
  await stage.runCall('rm obsolete', 'old')
  stage.closeTrackers()
  fs.utimesSync((await readJournals(store))[0].path, 1, 1)
  const expected = readTree(stage.workspace)
  await stage.openTracker()
  await pruneNow(limits)
  await stage.runCall('find . -mindepth 1 -delete')
  stage.closeTrackers()
  await pruneNow(limits)

  expect(await listSessionIds()).toEqual(['session'])
  expect(fs.existsSync(store.getObjectPath({ kind: 'content', id }))).toBe(false)
  await stage.undoSession()
  expect(readTree(stage.workspace)).toEqual(expected)
})

test('a store of format version 1 is listed and undone', async () => {
  fs.cpSync(join(import.meta.dirname, '../fixtures/checkpoints-v1'), store.directory, { recursive: true })
  const journalPath = (await readJournals(store))[0].path
  fs.writeFileSync(journalPath, fs.readFileSync(journalPath, 'utf8').replace('/WORKSPACE', stage.workspace))
  stage.runShell('echo new > created; echo agent > notes; chmod 644 created notes')
  const { calls } = await getSessionChanges(stage.paths, { workspace: stage.workspace, session: 'session' })

  expect(await listSessionIds()).toEqual(['session'])
  expect(calls.map(({ files }) => files.map(({ status, path }) => `${status} ${path}`))).toEqual([
    ['created created', 'modified notes'],
    ['deleted .git', 'deleted link', 'deleted src/run'],
  ])
  expect(await stage.undoSession()).toMatchObject({ skipped: [], failed: [] })
  expect(stage.runShell('git fsck; git status --short; cat notes; ./link')).toBe('?? link\n?? notes\nmine\ntracked\n')
})
