import { execFileSync } from 'node:child_process'
import { appendFileSync, globSync, lstatSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { createCallId } from '../../src/checkpoints/journal.ts'
import { WorkspaceTracker } from '../../src/checkpoints/workspace-tracker.ts'
import { runTestGit, writeFiles } from '../../test/harness/policy-fixture.ts'
import { bashCall, toolCall } from '../../test/harness/test-environment.ts'
import { formatMs, formatRatio, measureDuration, measureInterleaved, printRow, withEnvironment } from '../measure.ts'
import { generateRepository, listLargeRepositories } from '../repositories.ts'

const AUTO = 'ask: [group:changes, group:risky, group:secrets]\nallow: [group:confined, group:read-only, write(**)]\n'

const printComparison = (label, [baseline, ours]) =>
  printRow(label, formatMs(baseline), formatMs(ours), `${(ours / baseline).toFixed(3)}×`)

const openTracker = ({ paths, stage }, shouldWatch = true) =>
  WorkspaceTracker.open({
    storeRoot: paths.checkpoints,
    workspace: stage.workspace,
    excludedDirectory: paths.home,
    maxCopiedBytes: 2 ** 30,
    shouldWatch,
  })

const createCall = () => ({ id: createCallId(), session: 'session-bench', tool: 'bash', summary: 'npm run format' })

/** A hard link to a git object takes no space while the repository has that object. */
const getStoreBytes = ({ paths }) =>
  globSync(join(paths.checkpoints, '**')).reduce((total, path) => {
    const stat = lstatSync(path)
    return total + (stat.isFile() && stat.nlink === 1 ? stat.size : 0)
  }, 0)

/** Compares a tracker, in this process, with a shadow repository. The workspace also has 200 untracked files. */
async function measureTracker(environment, label) {
  const { root, workspace } = environment.stage
  writeFiles(
    workspace,
    Array.from({ length: 200 }, (_, index) => `notes/${index}.md`),
  )
  const sources = runTestGit(workspace, 'ls-files', 'packages/1*.ts', 'packages/c*.ts').trim().split('\n')
  let editCount = 0
  /** Returns the size of the new versions. */
  const editThreeFiles = () =>
    [0, 1, 2].reduce(total => {
      const path = join(workspace, sources[(editCount++ * 7919) % sources.length])
      appendFileSync(path, `// ${editCount}\n`)
      return total + lstatSync(path).size
    }, 0)
  runTestGit(root, 'init', '--bare', 'shadow')
  const takeShadowSnapshot = () => {
    for (const args of [['add', '-A'], ['write-tree']])
      runTestGit(workspace, `--git-dir=${root}/shadow`, '--work-tree=.', '-c', 'core.safecrlf=false', ...args)
  }
  let tracker
  printComparison(`the first checkpoint, ${label}; a shadow git`, [
    await measureDuration(takeShadowSnapshot),
    await measureDuration(async () => (tracker = await openTracker(environment))),
  ])
  const runCall = async (edit, measure = action => action()) => {
    const call = createCall()
    await tracker.beginCall(call)
    edit()
    return measure(() => tracker.endCall(call))
  }
  const compareCheckpoints = rounds =>
    measureInterleaved(
      rounds,
      () => (editThreeFiles(), measureDuration(takeShadowSnapshot)),
      () => runCall(editThreeFiles, measureDuration),
    )
  printComparison('a checkpoint after three files changed; the same', await compareCheckpoints(15))
  let changedBytes = 0
  for (let step = 0; step < 1000; step++) await runCall(() => (changedBytes += editThreeFiles()))
  tracker.close()
  const storeBytes = getStoreBytes(environment)
  printRow(
    'the store after 1,000 steps; the new versions',
    `${(changedBytes / 1e6).toFixed(2)} MB`,
    `${(storeBytes / 1e6).toFixed(2)} MB`,
    formatRatio(storeBytes / changedBytes),
  )
  tracker = await openTracker(environment, false)
  printComparison('a checkpoint without watches, as outside Linux; a shadow git', await compareCheckpoints(3))
  tracker.close()
  runTestGit(workspace, 'checkout', '.')
  rmSync(environment.paths.checkpoints, { recursive: true })
}

/** From the turn's first request to the model until its last, in a new session. */
async function measureTurn(host, steps) {
  const { requests, results } = await (await host.session()).turn(...steps)
  if (results.some(text => /Error|exit code/.test(text))) throw new Error(results.join('\n'))
  return requests.at(-1).receivedAt - requests[0].receivedAt
}

async function measureTurns(environment) {
  writeFiles(environment.stage.workspace, ['edit.sh'], 'echo "$$ $1" >> notes/$1.md')
  const steps = ['ls', 'sh edit.sh 1', 'git log -n 1 --oneline', 'sh edit.sh 2', 'cat notes/1.md'].map(bashCall)
  const hosts = [await environment.web({ guard: false }), await environment.web()]
  printComparison("a host's first turn of five commands; stock DSH", [
    await measureTurn(hosts[0], steps),
    await measureTurn(hosts[1], steps),
  ])
  printComparison(
    'a later turn; the same',
    await measureInterleaved(11, ...hosts.map(host => () => measureTurn(host, steps))),
  )
}

async function measureInstall(environment) {
  const { root, workspace } = environment.stage
  generateRepository(workspace, 100)
  writeFiles(
    join(root, 'package'),
    Array.from({ length: 50_000 }, (_, index) => `${index % 500}/${index}.js`),
  )
  writeFiles(root, ['package/package.json'], '{ "name": "large", "version": "1.0.0" }')
  writeFiles(workspace, ['package.json'], '{}')
  execFileSync('tar', ['-C', root, '-czf', join(root, 'large.tgz'), 'package'])
  const host = await environment.web()
  const command = `npm install --offline --no-save --no-audit --no-fund ${root}/large.tgz`
  const createBenchmark = policy => () => {
    environment.setPolicy(policy)
    rmSync(join(workspace, 'node_modules'), { recursive: true, force: true })
    return measureTurn(host, [toolCall('bash', { command, description: 'Install', timeoutMs: 300_000 })])
  }
  printComparison(
    '`npm install` of 50,000 files; `checkpoints: false`',
    await measureInterleaved(1, createBenchmark(`${AUTO}checkpoints: false`), createBenchmark(AUTO)),
  )
}

async function measureCommands(environment, fileCount) {
  const { workspace } = environment.stage
  generateRepository(workspace, fileCount)
  const tracker = await openTracker(environment)
  const call = createCall()
  await tracker.beginCall(call)
  for (const path of globSync(join(workspace, 'packages/**/*.ts'))) appendFileSync(path, '// changed\n')
  printRow(
    `a checkpoint after ${fileCount} files changed`,
    '',
    formatMs(await measureDuration(() => tracker.endCall(call))),
  )
  tracker.close()
  const terminal = environment.tui({ columns: 160, rows: 45 })
  await terminal.waitFor('Changes')
  printRow(
    'the Changes screen, until it lists the call',
    '',
    formatMs(await measureDuration(() => (terminal.write('9'), terminal.waitFor(call.summary)))),
  )
  await terminal.stop()
  for (const args of [['changes'], ['changes', '--diff'], ['undo', '--yes']]) {
    const runCommand = async () => {
      const { status, stderr } = await environment.cli(args, { cwd: workspace })
      if (status !== 0) throw new Error(stderr)
    }
    printRow(`\`${args.join(' ')}\``, '', formatMs(await measureDuration(runCommand)))
  }
}

export default async () => {
  for (const [label, createRepository] of listLargeRepositories())
    await withEnvironment(AUTO, async environment => {
      createRepository(environment.stage.workspace)
      await measureTracker(environment, label)
      await measureTurns(environment)
    })
  for (const fileCount of [10, 10_000])
    await withEnvironment(AUTO, environment => measureCommands(environment, fileCount))
  await withEnvironment(AUTO, measureInstall)
}
