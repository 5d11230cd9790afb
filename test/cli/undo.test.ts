import { existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../harness/policy-fixture.ts'
import { connectOverSsh, HAS_SSHD } from '../harness/sshd.ts'
import { Terminal } from '../harness/terminal.ts'
import { bashCall, shareHost, useEnvironment } from '../harness/use-environment.ts'

const useShared = shareHost()

/** A workspace with two of the user's files. A session runs each of `scripts` there, from a file that no rule reads. */
async function useChangedWorkspace(...scripts) {
  const environment = await useShared('ask: [group:risky, bash(echo wait)]')
  for (const file of ['TODO.md', 'src/cart.ts']) writeFiles(environment.stage.workspace, [file], `my ${file}\n`)
  const session = await environment.session()
  scripts.forEach((script, index) => writeFileSync(environment.outside(`${index}.sh`), script))
  await session.turn(...scripts.map((_, index) => bashCall(`sh ../releases/${index}.sh`)))
  return Object.assign(environment, {
    shortId: session.id.replace('session-', '').slice(0, 8),
    runCli: (...args) => environment.cli(args, { cwd: environment.stage.workspace }),
    read: path => readFileSync(environment.inside(path), 'utf8'),
    exists: path => existsSync(environment.inside(path)),
  })
}

test('`changes` lists each call with its files, `undo` restores them, and the undo can be undone', async () => {
  const { runCli, read, exists, shortId } = await useChangedWorkspace(
    String.raw`printf '\tmore\033[2J\n' >> src/cart.ts; touch "$(printf 'a\033[2J\nb')"`,
    'rm TODO.md; mkdir node_modules; touch node_modules/a',
  )
  const { stdout } = await runCli('changes', '--diff')
  expect(stdout).toMatch(
    /Checkpoint \w{8} · .* · bash: sh \.\.\/releases\/1\.sh\n {2}deleted +TODO\.md +\(had your work/,
  )
  expect(stdout).toContain('+++ b/src/cart.ts\n@@ -1,1 +1,2 @@\n my src/cart.ts\n+\tmore\\x1b[2J\n')
  expect(stdout).toContain('a\\x1b[2J\\nb')
  expect(stdout).toContain('Not saved (dependencies or build output): node_modules')
  expect(stdout).not.toContain('\x1b')

  expect(await runCli('undo')).toMatchObject({ status: 2, stderr: expect.stringContaining('Add --yes') })
  expect((await runCli('undo', '--dry-run', '--yes')).stdout).toMatch(/recreate +TODO\.md/)
  expect(exists('TODO.md')).toBe(false)

  const undone = await runCli('undo', '--yes')
  expect([undone.status, read('TODO.md'), read('src/cart.ts')]).toEqual([0, 'my TODO.md\n', 'my src/cart.ts\n'])
  const [, undoId] = /To revert this undo: dsh-guard-tui undo (\S+)/.exec(undone.stdout)
  expect((await runCli('changes')).stdout).toMatch(new RegExp(`^Session ${shortId}[^]*${undoId} .*Undo of ${shortId}`))
  expect((await runCli('undo', '--yes')).stdout).toContain('No file will be restored.')
  expect([(await runCli('undo', undoId, '--yes')).status, exists('TODO.md')]).toEqual([0, false])
})

test('--to and --path narrow an undo, and only --force overwrites a later edit', async () => {
  const environment = await useChangedWorkspace('echo a > src/cart.ts; echo a > TODO.md', 'touch late')
  const { runCli, read, exists, shortId } = environment
  const { calls } = (await runCli('changes', '--json')).json
  await runCli('undo', '--to', calls[1].checkpoint.slice(0, 6), '--yes')
  expect([exists('late'), read('src/cart.ts')]).toEqual([false, 'a\n'])
  await environment.cli(['undo', '--path', 'cart.ts', '--yes'], { cwd: environment.inside('src') })
  expect([read('src/cart.ts'), read('TODO.md')]).toEqual(['my src/cart.ts\n', 'a\n'])

  writeFileSync(environment.inside('TODO.md'), 'edited')
  expect((await runCli('undo', '--yes')).stdout).toMatch(/skip +TODO\.md +\(modified[^]*--force/)
  expect(read('TODO.md')).toBe('edited')
  await environment.cli(['undo', shortId, '--path', 'TODO.md', '--force', '--yes'])
  expect(read('TODO.md')).toBe('my TODO.md\n')

  for (const [args, message] of [
    [['--path', 'src/car'], `did not change ${environment.inside('src/car')}`],
    [['--path', '..'], 'did not change'],
    [['--to', 'zz'], 'does not name exactly one checkpoint'],
    [['zz'], 'No session zz'],
    [['--cwd', '..'], 'Pass a session id'],
  ])
    expect(await runCli('undo', ...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) })
})

test('a long list is abbreviated by directory, and the lost file stays visible', async () => {
  const { runCli } = await useChangedWorkspace(
    'for d in a b; do mkdir -p gen/$d; (cd gen/$d; seq 500 | xargs touch); done; rm TODO.md',
    'seq 40 | xargs touch',
  )
  const { stdout } = await runCli('changes')
  expect(stdout).toMatch(/TODO\.md +\(had your work\)[^]*gen\/b\/ \(500 files\)[^]*… and 25 more/)
  expect(stdout.split('\n').length).toBeLessThan(40)
})

test('at a terminal, `undo` asks before it restores and before it pauses a working agent', async () => {
  const environment = await useChangedWorkspace('rm TODO.md')
  const client = environment.connectApprovalClient()
  const session = await environment.session()
  const script = await session.start(environment.scriptModel(bashCall('echo wait')))
  const request = await client.next()
  const answerUndo = async pauseAnswer => {
    const options = { env: environment.env, cwd: environment.stage.workspace, columns: 160 }
    const terminal = environment.keep(new Terminal(process.execPath, [environment.bin, 'undo'], options))
    await terminal.waitFor('Continue? [y/N]')
    terminal.write('y\r')
    await terminal.waitFor('Pause them? [y/N]')
    terminal.write(`${pauseAnswer}\r`)
    return terminal
  }
  expect([await (await answerUndo('n')).exited, environment.exists('TODO.md')]).toEqual([1, false])

  const terminal = await answerUndo('y')
  await terminal.waitFor('To resume it')
  expect([await terminal.exited, environment.exists('TODO.md')]).toEqual([0, true])
  const { json: agents } = await environment.runCli('agents', '--json')
  expect(agents.filter(({ state }) => state === 'paused').map(({ id }) => id)).toEqual([session.id])
  await environment.runCli('resume', /dsh-guard-tui resume (\w+)/.exec(terminal.text)[1])
  await client.deny(request)
  await script.done
  await expect.poll(() => environment.model.requests.at(-1).userTexts.join('\n')).toContain('The user reverted changes')
})

test('`status` and `audit` report a loss, and a damaged copy fails the undo', async () => {
  const environment = await useChangedWorkspace('rm TODO.md')
  const { runCli, shortId } = environment
  expect((await runCli('audit', '--outcome', 'loss')).stdout).toMatch(/lost work .*0\.sh .*your work in TODO\.md/)
  expect((await runCli('test', '--audit', '--json')).json).toHaveLength(
    environment.audit.filter(({ type }) => type === 'spared').length,
  )

  const storedFiles = globSync(join(environment.paths.checkpoints, '**'), { withFileTypes: true })
    .filter(entry => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
  for (const path of storedFiles.filter(each => readFileSync(each, 'utf8') === 'my TODO.md\n')) {
    rmSync(path)
    writeFileSync(path, 'damaged')
  }
  expect(await runCli('undo', '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/failed +TODO\.md +\(the saved copy is damaged/),
  })
  const warnings = (await runCli('status', '--json')).json.warnings.join('\n')
  expect(warnings).toContain(`damaged: ${environment.inside('TODO.md').replace(environment.stage.root, '~')}`)
  expect(warnings).toMatch(new RegExp(`deleted or overwrote TODO.md .*changes ${shortId}`))
})

test('`restore` warns when the earlier policy turns checkpoints off', async () => {
  const environment = await useEnvironment('')
  for (const value of [false, true])
    await environment.cli(['edit'], { env: { EDITOR: `echo "checkpoints: ${value}" >` } })

  expect((await environment.cli(['restore', '2'])).stdout).toContain('Checkpoints are turned off')
})

test.skipIf(!HAS_SSHD)('`changes`, `undo` and `status` work with --ssh', async () => {
  const [local, remote] = await Promise.all([useEnvironment(''), useChangedWorkspace('rm -r src TODO.md')])
  await connectOverSsh(local, remote)
  const runCli = (...args) => local.cli([...args, '--ssh', 'box'])

  expect((await runCli('changes')).stdout).toMatch(new RegExp(`No session has changed[^]*${remote.shortId}`))
  expect((await runCli('changes', '--cwd', remote.stage.workspace, '--diff')).stdout).toContain('-my TODO.md')
  expect((await runCli('status')).stdout).toContain(`changes ${remote.shortId}`)
  expect((await runCli('undo', remote.shortId, '--path', 'src/cart.ts', '--yes')).stdout).toMatch(
    /undo undo-\w+ --ssh box\n/,
  )
  expect([remote.read('src/cart.ts'), remote.exists('TODO.md')]).toEqual(['my src/cart.ts\n', false])
})

test('`uninstall` says where the checkpoints remain', async () => {
  const { runCli, paths } = await useChangedWorkspace('touch a')

  expect((await runCli('uninstall')).stdout).toContain(`The checkpoints remain in ${paths.checkpoints}`)
})
