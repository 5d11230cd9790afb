import { spawnSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { build } from 'esbuild'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { BUNDLE_OPTIONS } from '../../scripts/bundle-options.mjs'
import { listChangedSessions } from '../../src/client/local/session-changes.ts'
import { CheckpointStage, readRestoredTree, readTree } from '../harness/checkpoint-stage.ts'

const SETUP = `mkdir private fixed; echo a > private/a; echo b > fixed/b; echo c > c; git init -b main; git add c
  git commit -m first; ln -s c link; chmod 700 private; chmod 555 fixed`
const SCRIPT = `rm -r private c link; echo file > private; mkdir c; echo new > c/new; chmod 755 fixed; rm fixed/b
  git commit --allow-empty -m second; rm -r .git/logs`

const bundleDirectory = fs.mkdtempSync(join(tmpdir(), 'killed-checkpointer-'))
const bundlePath = join(bundleDirectory, 'main.mjs')
beforeAll(() =>
  build({
    ...BUNDLE_OPTIONS,
    entryPoints: [join(import.meta.dirname, '../harness/killed-checkpointer.ts')],
    outfile: bundlePath,
  }),
)
afterAll(() => fs.rmSync(bundleDirectory, { recursive: true }))

/** Returns whether the child was killed, which it is unless it makes at most `step` mutations. */
function runChild(stage, action, step, { script = SCRIPT, uid = '' } = {}) {
  const { signal, stderr } = spawnSync(process.execPath, [bundlePath, stage.root, action, step, uid], {
    env: { ...process.env, SCRIPT: script },
    encoding: 'utf8',
  })
  expect(stderr).toBe('')
  return signal === 'SIGKILL'
}

async function expectUndone(stage, expected, label) {
  expect(await stage.undoSession(), label).toMatchObject({ outcome: 'done', skipped: [], failed: [] })
  expect(readRestoredTree(stage.workspace, expected), label).toEqual(expected)
}

function createStage(options) {
  const stage = new CheckpointStage(options)
  onTestFinished(() => (stage.runShell('chmod -R u+w .'), stage[Symbol.dispose]()))
  return stage
}

/** Kills `action` at each of its steps, always from the present state of `stage`, and awaits `verify` after each. */
async function killAtEachStep(stage, action, verify) {
  const backup = join(createStage().root, 'backup')
  stage.runShell(`cp -a ${stage.root} ${backup}`)
  let step = 0
  for (; runChild(stage, action, step); step++) {
    await verify(`step ${step}`)
    stage.runShell(`cd ${stage.root}; chmod -R u+w .; rm -rf ./*; cp -a ${backup}/. .`)
  }
  expect(step).toBeGreaterThan(20)
}

test('after a kill at any step of saving, whatever the call changed can be undone', async () => {
  const stage = createStage()
  stage.runShell(SETUP)
  const expected = readTree(stage.workspace)
  await killAtEachStep(stage, 'call', async label => {
    // A kill before the call leaves a store that the next host must be able to use.
    if (!fs.existsSync(stage.resolvePath('c/new'))) await stage.runCall(SCRIPT)
    stage.closeTrackers()
    await expectUndone(stage, expected, label)
  })
})

test('after a kill at any step of restoring, a second undo finishes it, and both can be undone', async () => {
  const stage = createStage()
  stage.runShell(SETUP)
  const expected = readTree(stage.workspace)
  await stage.runCall(SCRIPT)
  stage.closeTrackers()
  const changedTree = readTree(stage.workspace)
  await killAtEachStep(stage, 'undo', async label => {
    await expectUndone(stage, expected, label)
    for (const { session, undoes } of await listChangedSessions(stage.paths))
      if (undoes) await stage.undoSession({ session })
    expect(readTree(stage.workspace), label).toEqual(changedTree)
  })
})

test('a user other than root gets files back in read-only directories, which keep their modes', () => {
  const stage = createStage()
  stage.runShell('mkdir -p kept gone/inner; echo a > kept/a; echo b > gone/inner/b; chmod 555 kept gone gone/inner')
  const uid = process.getuid() === 0 ? '65534' : ''
  if (uid) stage.runShell(`chown -R ${uid} ..`)
  const expected = readTree(stage.workspace)
  const script = 'echo new > kept/a; chmod -R u+w gone; rm -r gone; mkdir new; touch new/a; chmod 555 new'
  for (const action of ['call', 'undo']) runChild(stage, action, -1, { script, uid })
  expect(readTree(stage.workspace)).toEqual(expected)
})

/** A stage whose directory `name` is a tmpfs of 1 MB. Skips the test where none can be mounted. */
function createSmallDiskStage(name, skip) {
  const stage = createStage()
  const directory = join(stage.root, 'disk')
  fs.mkdirSync(directory)
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', directory]).status !== 0) skip()
  const diskStage = new CheckpointStage({ root: stage.root, [name]: join(directory, name) })
  onTestFinished(() => (diskStage.closeTrackers(), void spawnSync('umount', [directory])))
  const fillerPath = join(directory, 'filler')
  return Object.assign(diskStage, {
    fillDisk: () => expect(() => fs.writeFileSync(fillerPath, Buffer.alloc(2 ** 21))).toThrow('ENOSPC'),
    freeDisk: () => fs.rmSync(fillerPath),
  })
}

test('while the store is full, no call starts and no undo touches a file, and afterwards the undo works', async ({
  skip,
}) => {
  const stage = createSmallDiskStage('home', skip)
  stage.runShell(SETUP)
  const expected = readTree(stage.workspace)
  await stage.runCall('echo first > first')
  await expect(stage.runCall(() => (stage.runShell(SCRIPT), stage.fillDisk()))).rejects.toThrow('ENOSPC')
  const changedTree = readTree(stage.workspace)
  await expect(stage.openTracker()).rejects.toThrow('ENOSPC')
  await expect(stage.undoSession()).rejects.toThrow('ENOSPC')
  expect(readTree(stage.workspace)).toEqual(changedTree)
  stage.freeDisk()
  await expectUndone(stage, expected)
})

test('an undo on a full workspace leaves no partial file, and a second one finishes it', async ({ skip }) => {
  const stage = createSmallDiskStage('workspace', skip)
  stage.runShell(`${SETUP}; head -c 200000 /dev/urandom > data`)
  const expected = readTree(stage.workspace)
  await stage.runCall(`${SCRIPT}; echo short > data`)
  stage.fillDisk()
  expect((await stage.undoSession()).failed).toContainEqual({ path: 'data', cause: 'ENOSPC' })
  expect(stage.runShell("cat data; find . -name '*.dsh-guard-undo'")).toBe('short\n')
  stage.freeDisk()
  await expectUndone(stage, expected)
})
