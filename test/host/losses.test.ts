import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { encodePath } from '../../src/base/file-names.ts'
import { runTestGit, writeFiles } from '../harness/policy-fixture.ts'
import { bashCall, toolCall, delegateCall, ESCALATION, shareHost, sleep } from '../harness/use-environment.ts'

const readCall = file_path => toolCall('read', { file_path })

const useShared = shareHost()

test("a session may undo its own work unasked, and asks before it loses a person's", async () => {
  const environment = await useShared(`${ESCALATION}ask: [group:risky]`)
  const { workspace } = environment.stage
  writeFiles(workspace, ['tracked'])
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, 'commit', '-m', 'a')
  writeFiles(workspace, ['notes', 'draft'])
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
  const session = await environment.session()

  await session.turn(
    bashCall('echo a > scratch; sh -c "cp scratch copy"'),
    delegateCall(environment.scriptModel(bashCall('echo b > scratch && rm copy'))),
    readCall('tracked'),
    toolCall('write', { file_path: 'tracked', content: 'one' }),
    toolCall('write', { file_path: 'tracked', content: 'two' }),
    readCall('notes'),
    toolCall('edit', { file_path: 'notes', old_string: 'text', new_string: 'edited' }),
    bashCall('mv draft moved'),
  )
  await sleep(50)
  writeFiles(workspace, ['later'])
  await sleep(50)
  const losing = ['rm notes', 'rm moved', 'rm later', 'git checkout tracked']
  await session.turn(bashCall('rm scratch'), ...losing.map(bashCall))

  expect(environment.audit.filter(({ type }) => type === 'request').map(({ summary }) => summary)).toEqual(losing)
  expect(['scratch', 'copy'].filter(name => existsSync(environment.inside(name)))).toEqual([])
  expect(['tracked', 'notes'].map(name => readFileSync(environment.inside(name), 'utf8'))).toEqual(['two', 'edited\n'])
})

test.each(['a repository', 'a plain folder'])(
  "in %s, a person's file stays theirs when a script saves it by renaming",
  async place => {
    const environment = await useShared('ask: [group:risky]')
    const { workspace } = environment.stage
    writeFiles(workspace, ['tracked.md'])
    writeFiles(workspace, ['.gitignore'], 'ignored.md')
    writeFiles(workspace, ['format.sh'], "touch own.md; sed -i -e 's/^/ /' *.md */*.md; echo x >> own.md")
    if (place === 'a repository')
      for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a']]) runTestGit(workspace, ...args)
    const client = environment.connectApprovalClient()
    client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
    const session = await environment.session()
    await session.turn(bashCall('sh format.sh'))
    await sleep(50)
    const theirs = ['tracked.md', 'ignored.md', 'new/caf\udce9.md']
    mkdirSync(environment.inside('new'))
    for (const name of theirs) writeFileSync(encodePath(environment.inside(name)), 'mine')
    await sleep(50)

    await session.turn(...['sh format.sh', 'rm tracked.md', 'rm ignored.md', 'rm -r new', 'rm own.md'].map(bashCall))

    expect([...theirs, 'own.md'].filter(name => existsSync(encodePath(environment.inside(name))))).toEqual(theirs)
  },
)

test("work is told from a person's only while some rule asks or denies, also a project's", async () => {
  const environment = await useShared('version: 1')
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
  const session = await environment.session()
  await session.turn(bashCall('echo a > before'))
  await sleep(50)
  writeFiles(environment.stage.workspace, ['.dsh/guard.yaml'], 'ask: [group:risky]')
  await session.turn(bashCall('echo a > after'), bashCall('rm after'), bashCall('rm before'))

  expect(['before', 'after'].filter(name => existsSync(environment.inside(name)))).toEqual(['before'])
})

test('the card and the queue say what is at stake, and an approval does not outlive a change of that', async () => {
  const environment = await useShared('ask: [bash]')
  const { workspace } = environment.stage
  const files = ['src/a.ts', 'src/b.ts', 'src/c.ts']
  writeFiles(workspace, files)
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  const client = environment.connectApprovalClient()
  void environment.runScript(environment.scriptModel(bashCall('git restore src')))
  const { id, fingerprint, stakes } = await client.next()
  expect(stakes).toEqual([])

  writeFiles(workspace, files, 'changed\n')
  for (const seen of [undefined, fingerprint])
    expect(await client.call('answer', { id, allow: true, fingerprint: seen })).toBe('changed')
  const sentence = 'Discards uncommitted changes in src/a.ts and 2 more files'
  expect((await environment.cli(['queue', '--json'])).json).toMatchObject([
    { atStake: [sentence], markedAs: ['risky'] },
  ])
  await environment.tui().waitFor(`! ${sentence}`)
})

test('a file that the agent made and the user then edited belongs to the user', async () => {
  const environment = await useShared('ask: [group:risky]')
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
  const session = await environment.session()
  await session.turn(bashCall('echo draft > plan.md; echo draft > scratch.md'))
  // File times must fall outside the call, whose period has a margin of one clock tick.
  await sleep(50)
  writeFileSync(environment.inside('plan.md'), 'my additions\n', { flag: 'a' })
  await sleep(50)
  await session.turn(bashCall('rm plan.md'), bashCall('rm scratch.md'))

  expect(['plan.md', 'scratch.md'].map(name => existsSync(environment.inside(name)))).toEqual([true, false])
})
