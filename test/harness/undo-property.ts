// The property that an undo gives back an earlier tree, over random file and git operations.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import * as fc from 'fast-check'
import { CheckpointStage, readRestoredTree, readTree } from './checkpoint-stage.ts'

const INITIAL_FILES = { a: 'a\n', 'd/a': 'd/a\n', 'd/e/a': 'd/e/a\n', b: 'b\n', '.gitignore': 'ignored\n' }
const PATHS = ['a', 'A', 'b', 'd', 'D', 'd/a', 'd/e', 'd/e/a', 'n', 'n/a', 'ignored', 'é 文']
const GIT_COMMANDS = [
  'git add -A',
  'git add -A; git commit -m next',
  'git stash -u',
  'git stash pop',
  'git branch objects/topic',
  'git checkout -b other',
  'git checkout -f main',
  'git reset --hard',
  'git reset --hard HEAD~',
  'git clean -fdx',
  'git reflog expire --expire=now --all; git gc --prune=now',
  'rm -rf .git',
  'git init -b main',
]

const removePath = path => fs.rmSync(path, { recursive: true, force: true })
const clearPath = path => (removePath(path), fs.mkdirSync(dirname(path), { recursive: true }), path)

const FILE_OPERATIONS = {
  write: (path, _, number) => fs.writeFileSync(path, `${number}\n`),
  append: (path, _, number) => fs.appendFileSync(path, `${number}\r\n`),
  remove: removePath,
  rename: (path, target) => fs.renameSync(path, target),
  replaceWithFile: (path, _, number) => fs.writeFileSync(clearPath(path), 'x'.repeat(number)),
  replaceWithDirectory: path => fs.mkdirSync(clearPath(path)),
  replaceWithSymlink: (path, target) => fs.symlinkSync(target, clearPath(path)),
  changeMode: (path, _, number) =>
    fs.chmodSync(path, (fs.statSync(path).isDirectory() ? [0o700, 0o775] : [0o444, 0o755])[number % 2]),
}

function applyOperations(stage, operations) {
  for (const operation of operations)
    try {
      if (typeof operation === 'string') stage.runShell(operation)
      else FILE_OPERATIONS[operation[0]](stage.resolvePath(operation[1]), stage.resolvePath(operation[2]), operation[3])
    } catch {
      // A random operation need not apply to the tree, as with a command that an agent runs.
    }
}

/** Without `isPosix`, it uses neither git nor symbolic links. */
function createScenarios(isPosix) {
  const names = Object.keys(FILE_OPERATIONS).filter(name => isPosix || name !== 'replaceWithSymlink')
  const path = fc.constantFrom(...PATHS)
  const fileOperation = fc.tuple(fc.constantFrom(...names), path, path, fc.nat(9))
  const operation = isPosix ? fc.oneof(fileOperation, fileOperation, fc.constantFrom(...GIT_COMMANDS)) : fileOperation
  const call = fc.record({
    operations: fc.array(operation, { minLength: 1, maxLength: 5 }),
    userOperations: fc.array(operation, { maxLength: 2 }),
    isNewHost: fc.boolean(),
  })
  return fc.record({
    hasRepository: isPosix ? fc.constantFrom(true, true, false) : fc.constant(false),
    shouldWatch: fc.boolean(),
    calls: fc.array(call, { minLength: 1, maxLength: 4 }),
    checkpointIndex: fc.nat(3),
    laterPaths: fc.array(path, { maxLength: 3 }),
  })
}

/** Runs the calls, with the user's operations before each up to the checkpoint. Returns what an undo must restore. */
async function runScenario(stage, { hasRepository, shouldWatch, calls, checkpointIndex }) {
  stage.writeFiles(INITIAL_FILES)
  if (hasRepository) stage.runShell('git init -b main; git add .; git commit -m first')
  stage.writeFiles({ b: 'modified\n', ignored: 'data\n' })
  let checkpoint
  for (const [index, { operations, userOperations, isNewHost }] of calls.entries()) {
    if (!checkpoint) applyOperations(stage, userOperations)
    if (isNewHost) stage.closeTrackers()
    if (stage.trackers.length === 0) await stage.openTracker({ shouldWatch })
    const isCheckpoint = index === checkpointIndex % calls.length
    const expected = isCheckpoint && readTree(stage.workspace)
    // Only a call that changes a file has a checkpoint.
    const to = await stage.runCall(() => (applyOperations(stage, operations), stage.writeFiles({ log: `${index}` })))
    if (isCheckpoint) checkpoint = { to, expected }
  }
  return checkpoint
}

function isRepositoryValid(stage) {
  try {
    return stage.runShell('git fsck') !== undefined
  } catch {
    return false
  }
}

export const createUndoProperty = isPosix =>
  fc.asyncProperty(createScenarios(isPosix), async scenario => {
    using stage = new CheckpointStage()
    const { to, expected } = await runScenario(stage, scenario)
    const assertUndone = async (params, expectedTree) => {
      const { outcome, skipped, failed, undoSession } = await stage.undoSession(params)
      assert.deepEqual({ outcome, skipped, failed }, { outcome: 'done', skipped: [], failed: [] })
      assert.deepEqual(readRestoredTree(stage.workspace, expectedTree), expectedTree)
      return undoSession
    }
    const finalTree = readTree(stage.workspace)
    const session = await assertUndone({ to }, expected)
    if (expected['/.git/HEAD']) assert.ok(isRepositoryValid(stage), '`git fsck` failed after the undo')
    await assertUndone({ session }, finalTree)

    const beforeUser = readTree(stage.workspace)
    applyOperations(
      stage,
      scenario.laterPaths.map(path => ['append', path, path, 'later work']),
    )
    const userFiles = Object.entries(readTree(stage.workspace)).filter(([path, state]) => state !== beforeUser[path])
    await stage.runCall(() => stage.writeFiles({ log: 'last' }))
    await stage.undoSession({ to })
    const tree = readTree(stage.workspace)
    assert.deepEqual(
      userFiles.map(([path]) => [path, tree[path]]),
      userFiles,
    )
  })
