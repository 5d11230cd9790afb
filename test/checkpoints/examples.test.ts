import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { getSessionChanges } from '../../src/client/local/session-changes.ts'
import { CheckpointStage, readRestoredTree, readTree } from '../harness/checkpoint-stage.ts'

const COMMIT = 'git add -A; git commit -m next'
const INIT = `git init -b main; mkdir -p src; echo one > src/a; echo two > b; ${COMMIT}`
const DELETE_ALL = 'find . -mindepth 1 -delete'
/** The engine compares creation times with a tolerance of 20 ms. */
const ageFiles = () => sleep(50)

let stage
beforeEach(() => void (stage = new CheckpointStage()))
afterEach(() => stage[Symbol.dispose]())

const readText = path => fs.readFileSync(stage.resolvePath(path), 'utf8')

/** Asserts that undoing `action` restores the tree at `root`. */
async function expectRestored(action, root = stage.workspace) {
  const expected = readTree(root)
  await stage.runCall(action)
  expect(readTree(root)).not.toEqual(expected)
  expect(await stage.undoSession()).toMatchObject({ outcome: 'done', skipped: [], failed: [] })
  expect(readRestoredTree(root, expected)).toEqual(expected)
}

test.each([
  ['no repository', 'mkdir -p a/empty; echo a > a/b; ln -s missing link'],
  ['CRLF conversion', `${INIT}; git config core.autocrlf true; rm b; git checkout b`],
  [
    'a filter that keeps the size',
    `${INIT}; git config filter.f.clean 'tr a-z A-Z'; echo 'c filter=f' > .gitattributes; echo lower > c; ${COMMIT}`,
  ],
  ['a file that is assumed unchanged', `${INIT}; git update-index --assume-unchanged b; echo new > b`],
  ['a SHA-256 repository', `git init --object-format=sha256; echo a > a; ${COMMIT}`],
  [
    'a submodule',
    `mkdir ../lib; (cd ../lib; ${INIT}); ${INIT}; git -c protocol.file.allow=always submodule add ../lib; echo new > lib/b`,
  ],
  ['a tracked node_modules', `mkdir -p node_modules/a; echo a > node_modules/a/b; ${INIT}; echo c > node_modules/a/c`],
  [
    'names that are not UTF-8 or have a newline',
    `for name in "$(printf 'a\\377')" "$(printf 'a\\nb')"; do mkdir "$name"; echo a > "$name/$name"; done; ${INIT}`,
  ],
])('deleting everything is undone with %s', async (_title, setup) => {
  stage.runShell(setup)
  await expectRestored(DELETE_ALL)
})

test.each([
  ['deleting the workspace', 'rm -rf "$PWD"'],
  ["changing the workspace's mode", 'chmod 700 .'],
  ['`sed -i` on every file, git objects too', 'find . -type f -exec sed -i s/^/x/ {} +'],
  ['replacing a directory with a symlink', 'mv src ../moved; ln -s ../moved src'],
  ['creating a branch named `objects/a`', 'git branch objects/a'],
])('%s is undone', async (_title, script) => {
  stage.runShell(INIT)
  await expectRestored(script)
})

describe.each([
  ['a subdirectory', INIT, 'workspace/src'],
  ['a linked worktree', `${INIT}; git worktree add ../linked`, 'linked'],
  ['a separate git directory', `git init --separate-git-dir ../data; ${INIT}`, 'workspace'],
  [
    'a worktree in its bare repository',
    `${INIT}; git clone --bare . ../r.git; git -C ../r.git worktree add w`,
    'r.git/w',
  ],
])('in %s', (_title, setup, workspace) => {
  beforeEach(() => {
    stage.runShell(setup)
    stage.workspace = join(stage.root, workspace)
  })

  test('a commit is undone', async () => {
    const getState = () => stage.runShell('git fsck --no-dangling; git log; git reflog; git status --short')
    const expected = getState()
    await stage.runCall(`echo new > new; ${COMMIT}`)
    expect(await stage.undoSession()).toMatchObject({ skipped: [], failed: [] })
    expect(getState()).toBe(expected)
  })

  test("the user's later commit stays valid", async () => {
    await stage.runCall(`echo new > new; ${COMMIT}`)
    stage.runShell(`echo mine > mine; ${COMMIT}`)
    const expected = stage.runShell('git log')
    await stage.undoSession()
    expect(stage.runShell('git fsck; git log')).toBe(expected)
  })
})

describe("the user's work", () => {
  test.each(['git branch mine', 'git tag mine', 'echo mine > b; git stash', 'git remote add mine /nowhere'])(
    'keeps a repository that the session created, after `%s`',
    async script => {
      await stage.runCall(INIT)
      stage.runShell(script)
      const expected = stage.runShell('git log --all; git remote')
      expect((await stage.undoSession()).skipped).toContainEqual({ path: '.git', cause: 'repository' })
      expect(stage.runShell('git fsck; git log --all; git remote')).toBe(expected)
    },
  )

  test('between two calls is where the undo stops, unless it is forced', async () => {
    stage.writeFiles({ a: 'first\n' })
    await stage.runCall('echo agent >> a')
    stage.writeFiles({ a: 'mine\n' })
    await stage.runCall('rm a')
    expect([(await stage.undoSession()).skipped, readText('a')]).toEqual([[{ path: 'a', cause: 'changed' }], 'mine\n'])
    await stage.undoSession({ force: true })
    expect(readText('a')).toBe('first\n')
  })

  describe.each([false, true])('that was never saved is not deleted (host killed: %s)', isKilled => {
    test.each([
      ['mkdir ../photos; echo mine > ../photos/a', 'mv ../photos .', 'photos/a'],
      ['mkdir node_modules; echo mine > node_modules/a', 'mv node_modules vendor', 'vendor/a'],
      ['mkdir lib; echo mine > lib/a; touch pyvenv.cfg', 'rm pyvenv.cfg; touch lib', 'lib/a'],
    ])('after `%s` and `%s`', async (setup, script, path) => {
      stage.runShell(setup)
      await ageFiles()
      if (isKilled) {
        await (await stage.openTracker()).beginCall(stage.createCall())
        stage.runShell(script)
        stage.closeTrackers()
      } else await stage.runCall(script)
      expect((await stage.undoSession()).skipped).toContainEqual({ path, cause: 'unsaved' })
      expect(readText(path)).toBe('mine\n')
    })
  })

  test('that a call moved and edited inside the workspace is moved back', async () => {
    stage.runShell(INIT)
    await ageFiles()
    await expectRestored('mv src lib; echo more >> lib/a; mv b lib/b')
  })

  test('behind a parent that became a symlink is not touched', async () => {
    stage.runShell(INIT)
    await stage.runCall('rm src/a; echo new > src/new')
    stage.runShell('mv src ../outside; ln -s ../outside src')
    const expected = readTree(join(stage.root, 'outside'))
    expect((await stage.undoSession()).failed).toEqual([{ path: 'src/a', cause: 'symlink' }])
    expect(readTree(join(stage.root, 'outside'))).toEqual(expected)
  })

  test('of another session at the same time is skipped', async () => {
    const [tracker, call] = [await stage.openTracker(), stage.createCall('other')]
    await stage.openTracker()
    await stage.runCall('echo a > alone')
    await tracker.beginCall(call)
    await stage.runCall('echo a > shared')
    expect(await stage.undoSession()).toMatchObject({ outcome: 'busy' })
    await tracker.endCall(call)
    expect((await stage.undoSession()).skipped).toEqual([{ path: 'shared', cause: 'overlap' }])
    expect(fs.readdirSync(stage.workspace)).toEqual(['shared'])
  })
})

describe('a write that raises no event', () => {
  test.each([
    ['a tracked file with an outside hard link', `${INIT}; ln b ../link`, 'true'],
    ['a copied file that gets an outside hard link', 'echo two > b', 'ln b ../link'],
  ])('is saved for %s', async (_title, setup, script) => {
    stage.runShell(setup)
    await stage.openTracker()
    stage.runShell(`${script}; echo mine > ../link`)
    await expectRestored('rm b')
  })

  test.skipIf(spawnSync('python3', ['-V']).error)(
    'is saved for a copied file that is written through mmap',
    async () => {
      stage.writeFiles({ b: 'old.' })
      await ageFiles()
      await stage.openTracker()
      stage.runShell(`python3 -c "import mmap, os; mmap.mmap(os.open('b', os.O_RDWR), 0).write(b'mine')"`)
      await expectRestored('rm b')
    },
  )

  test('is saved after the event queue has overflowed', async () => {
    stage.writeFiles({ a: '', b: '', 'src/last': 'old' })
    stage.runShell(`git init; ${COMMIT}`)
    await stage.openTracker()
    const queueLength = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'))
    for (let index = 0; index <= queueLength; index++) fs.utimesSync(stage.resolvePath(index % 2 ? 'a' : 'b'), 1, 1)
    stage.writeFiles({ 'src/last': 'mine' })
    await expectRestored('rm src/last')
  })
})

describe('a file above 100 MB', () => {
  beforeEach(() => void stage.runShell('truncate -s 101M large'))

  test('survives deletion', async () => {
    const { ino } = fs.statSync(stage.resolvePath('large'))
    await stage.runCall('rm large')
    await stage.undoSession()
    expect(fs.statSync(stage.resolvePath('large'))).toMatchObject({ ino, size: 101 * 2 ** 20 })
  })

  test('is named as unsaved, and left alone after a write in place', async () => {
    await stage.runCall('echo a > large')
    expect(await stage.undoSession({ force: true })).toMatchObject({ skipped: [{ path: 'large', cause: 'unsaved' }] })
    expect(readText('large')).toBe('a\n')
  })

  test('is not deleted after a rename and a write in place', async () => {
    await stage.runCall('mv large moved; echo a >> moved')
    await stage.undoSession()
    expect(fs.readdirSync(stage.workspace)).toEqual(['moved'])
  })
})

test.skipIf(!fs.existsSync('/dev/shm'))(
  'a store on another file system has copies, but none of a large file',
  async () => {
    const home = fs.mkdtempSync('/dev/shm/checkpoints-')
    onTestFinished(() => fs.rmSync(home, { recursive: true }))
    stage = new CheckpointStage({ root: stage.root, home })
    stage.runShell(`${INIT}; git gc; echo mine > c`)
    await expectRestored(DELETE_ALL)
    await stage.runCall('truncate -s 101M large')
    const { unsaved } = await getSessionChanges(stage.paths, { workspace: stage.workspace, session: 'session' })
    expect(unsaved).toEqual([{ path: 'large', cause: 'too-large' }])
  },
)

test("a checkpoint writes nothing in the workspace, and runs none of the repository's programs", async () => {
  stage.runShell(`${INIT}; echo '* filter=f diff=f' > src/.gitattributes; touch src/a b
    printf '#!/bin/sh\\ntouch ${stage.root}/ran\\n' > ../program; chmod +x ../program; mkdir .git/hooks
    for hook in post-index-change reference-transaction post-checkout; do cp ../program .git/hooks/$hook; done
    for key in core.fsmonitor filter.f.clean filter.f.smudge filter.f.process diff.f.textconv; do
      git config $key ${stage.root}/program
    done`)
  const listTimes = () => stage.runShell("find . -printf '%p %T@\\n'")
  const expected = listTimes()
  await stage.runCall('true')
  expect(listTimes()).toBe(expected)
  await expectRestored('rm -r src b .git/index')
  expect(fs.existsSync(join(stage.root, 'ran'))).toBe(false)
})
