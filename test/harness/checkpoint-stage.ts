// A workspace and a store for the checkpoint engine, and an oracle that shares no code with it. It imports no test
// runner, so that child processes and Wine can use it.
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { getHomePaths } from '../../src/base/paths.ts'
import { WorkspaceTracker } from '../../src/checkpoints/workspace-tracker.ts'
import { undoChanges } from '../../src/client/local/undo-changes.ts'

/** Maps each path below `root` to its type, mode and content. Names are read as Latin-1, which keeps their bytes. */
export function readTree(root) {
  const tree = {}
  const visit = name => {
    const path = Buffer.concat([Buffer.from(root), Buffer.from(name, 'latin1')])
    const stat = fs.lstatSync(path)
    const content = stat.isFile() ? hash('md5', fs.readFileSync(path)) : stat.isSymbolicLink() && fs.readlinkSync(path)
    tree[name] = `${stat.mode.toString(8)} ${content || 'directory'}`
    if (stat.isDirectory()) for (const child of fs.readdirSync(path, 'latin1')) visit(`${name}/${child}`)
  }
  if (fs.existsSync(root)) visit('')
  return tree
}

/** Like `readTree`, without the git objects that were added since `expected`, which an undo leaves by design. */
export function readRestoredTree(root, expected) {
  const isAddedObject = path => !expected[path] && expected[/^(.*\.git(?:\/modules\/\w+)?\/objects)\//.exec(path)?.[1]]
  return Object.fromEntries(Object.entries(readTree(root)).filter(([path]) => !isAddedObject(path)))
}

const GIT_ENV = {
  ...process.env,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_TEMPLATE_DIR: '',
  GIT_AUTHOR_NAME: 'a',
  GIT_AUTHOR_EMAIL: 'a@example.com',
  GIT_AUTHOR_DATE: '2027-01-01T00:00:00Z',
  GIT_COMMITTER_NAME: 'a',
  GIT_COMMITTER_EMAIL: 'a@example.com',
  GIT_COMMITTER_DATE: '2027-01-01T00:00:00Z',
}

export class CheckpointStage {
  trackers = []
  callCount = 0

  constructor({ root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'checkpoints-'))), workspace, home } = {}) {
    this.root = root
    this.workspace = workspace ?? join(root, 'workspace')
    this.paths = getHomePaths(home ?? join(root, 'home'))
    fs.mkdirSync(this.workspace, { recursive: true })
  }

  resolvePath(path) {
    return join(this.workspace, path)
  }

  writeFiles(files) {
    for (const [path, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.resolvePath(path)), { recursive: true })
      fs.writeFileSync(this.resolvePath(path), text)
    }
  }

  runShell(script) {
    const env = { ...GIT_ENV, GIT_CEILING_DIRECTORIES: dirname(this.root) }
    return execFileSync('sh', ['-ec', script], { cwd: this.workspace, env, encoding: 'utf8', stdio: 'pipe' })
  }

  async openTracker(options) {
    const tracker = await WorkspaceTracker.open({
      storeRoot: this.paths.checkpoints,
      workspace: this.workspace,
      excludedDirectory: this.paths.home,
      maxCopiedBytes: 2 ** 30,
      shouldWatch: true,
      ...options,
    })
    this.trackers.push(tracker)
    return tracker
  }

  createCall(session = 'session') {
    return { id: `call-${++this.callCount}.`, session, tool: 'bash', summary: '' }
  }

  /** Runs `action`, a function or a shell script, as a call of the latest tracker. Returns the checkpoint's id. */
  async runCall(action, session) {
    const tracker = this.trackers.at(-1) ?? (await this.openTracker())
    const call = this.createCall(session)
    await tracker.beginCall(call)
    await (typeof action === 'string' ? this.runShell(action) : action())
    await tracker.endCall(call)
    return call.id
  }

  async undoSession(params) {
    const selection = { workspace: this.workspace, session: 'session', ...params }
    const { fingerprint } = await undoChanges(this.paths, selection)
    return undoChanges(this.paths, { ...selection, fingerprint })
  }

  closeTrackers() {
    for (const tracker of this.trackers.splice(0)) tracker.close()
  }

  [Symbol.dispose]() {
    this.closeTrackers()
    fs.rmSync(this.root, { recursive: true, force: true })
  }
}
