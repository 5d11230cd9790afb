import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { getSessionChanges, listChangedSessions } from '../../src/client/local/session-changes.ts'
import { runTestGit, writeFiles } from '../harness/policy-fixture.ts'
import {
  bashCall,
  CODE_PRESET,
  delegateCall,
  ESCALATION,
  runCodeCall,
  shareHost,
  toolCall,
  waitUntil,
  wrapInProgram,
} from '../harness/use-environment.ts'

const AUTO = `${ESCALATION}ask: [group:changes, group:risky, group:secrets]\nallow: [group:confined, group:read-only, write(**)]\n`

const useShared = shareHost()

/** A repository with an unpushed commit, and a modified, an untracked and an ignored file. Every request is denied. */
async function useRepository(policy = AUTO) {
  const environment = await useShared(policy)
  const { workspace } = environment.stage
  writeFiles(workspace, ['src/clean', 'src/modified'], 'committed\n')
  writeFiles(workspace, ['.gitignore'], 'data.db\ndist\nnode_modules\n')
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a']]) runTestGit(workspace, ...args)
  for (const file of ['src/modified', 'TODO.md', 'data.db']) writeFiles(workspace, [file], `my ${file}\n`)
  const client = environment.connectApprovalClient()
  client.homes.subscribe((_, event) => event.type === 'asked' && client.deny(event.request))
  const findSession = async () =>
    (await listChangedSessions(environment.paths, workspace)).find(({ isCurrent, undoes }) => isCurrent && !undoes)
  return Object.assign(environment, {
    client,
    findSession,
    listCalls: async () => (await getSessionChanges(environment.paths, await findSession())).calls,
    listAudit: type => environment.audit.filter(record => record.type === type),
    read: path => readFileSync(environment.inside(path), 'utf8'),
    undo: async (params = {}) => {
      const selection = { ...(await findSession()), ...params }
      const { fingerprint } = await client.call('undo', selection)
      return client.call('undo', { ...selection, fingerprint })
    },
  })
}

const getMessageText = request => request.userTexts.join('\n')

test.each([
  ['rm -rf src TODO.md data.db', ['TODO.md', 'data.db', 'src/modified']],
  ['shopt -s dotglob; rm -rf "./$UNSET"/*', ['TODO.md', 'data.db', 'src/modified']],
  ['git reset --hard; git clean -fd', ['TODO.md', 'src/modified']],
])('a script that runs `%s` is announced, and undone', async (script, lostPaths) => {
  const environment = await useRepository()
  writeFiles(environment.outside(''), ['clean.sh'], script)
  const getState = () =>
    ['log', 'status --short --ignored', 'diff', 'fsck'].map(line =>
      runTestGit(environment.stage.workspace, ...line.split(' ')),
    )
  const before = getState()
  const session = await environment.session()
  const turn = await session.turn(bashCall(`bash ${environment.outside('clean.sh')}`))

  expect(existsSync(environment.inside('TODO.md'))).toBe(false)
  expect(environment.listAudit('loss')).toMatchObject([{ paths: expect.arrayContaining(lostPaths) }])
  expect(getMessageText(turn.requests.at(-1))).toContain("overwrote the user's uncommitted work")
  await expect.poll(() => environment.client.hosts[0].losses.at(-1)?.rootSessionId).toBe(session.id)
  expect(await environment.undo()).toMatchObject({ outcome: 'done', skipped: [], failed: [] })
  expect([getState(), environment.read('data.db')]).toEqual([before, 'my data.db\n'])
  await expect.poll(() => environment.client.hosts[0].losses.at(-1)?.rootSessionId).not.toBe(session.id)
  expect(getMessageText((await session.turn()).requests.at(-1))).toContain('The user reverted changes')
})

test('each change is attributed to the call and the agent that made it, also in code mode', async () => {
  const environment = await useRepository()
  const child = environment.scriptModel(wrapInProgram(bashCall('echo a > by-child')))
  await (
    await environment.session(CODE_PRESET)
  ).turn(
    wrapInProgram(toolCall('write', { file_path: 'new/by-tool', content: 'a' })),
    runCodeCall(`(await import('node:fs')).rmSync('TODO.md')`),
    wrapInProgram(delegateCall(child, 'Helper')),
  )

  expect(
    (await environment.listCalls()).map(({ tool, agent, files }) => [
      tool,
      agent,
      files.map(({ path, status }) => `${status} ${path}`),
    ]),
  ).toEqual([
    ['write', undefined, ['created new/by-tool']],
    ['run_code', undefined, ['deleted TODO.md']],
    ['bash', 'Helper', ['created by-child']],
  ])
})

test("removing the session's own files or generated directories needs no approval, and removing the user's work does", async () => {
  const environment = await useRepository()
  writeFiles(environment.stage.workspace, [
    'dist/bundle.js',
    'node_modules/a/index.js',
    'lib/__pycache__/a.pyc',
    'build/notes.md',
  ])
  const allowed = [
    'mkdir -p scratch/a && echo a > scratch/a/b',
    'rm -rf scratch',
    'rm -rf dist node_modules lib/__pycache__',
  ]
  const asked = ['rm -rf src', 'rm -rf build', 'rm data.db', 'rm -rf .git', 'rm -rf .']
  await (await environment.session()).turn(...[...allowed, ...asked].map(bashCall))

  expect(environment.listAudit('request').map(({ summary }) => summary)).toEqual(asked)
  expect([
    environment.listAudit('loss'),
    ['scratch', 'dist', 'node_modules'].filter(name => existsSync(environment.inside(name))),
  ]).toEqual([[], []])
  expect(await environment.undo()).toMatchObject({
    files: [{ path: 'dist/bundle.js' }],
    skipped: [
      { path: 'lib/__pycache__', cause: 'unsaved' },
      { path: 'node_modules', cause: 'unsaved' },
    ],
  })
})

test("an ordinary edit, a move or a stash of the user's work is not announced as a loss", async () => {
  const environment = await useRepository('ask: [group:risky]')
  const commands = [
    'echo more >> data.db',
    'mv TODO.md DONE.md',
    'git -c user.name=a -c user.email=a@example.com stash',
    'rm src/clean',
  ]
  await (await environment.session()).turn(...commands.map(bashCall))

  expect([(await environment.listCalls()).length, environment.listAudit('loss')]).toEqual([4, []])
})

test("what a job deletes can be undone, and the user's edits beside it are not reverted", async () => {
  const environment = await useRepository()
  const signalPath = environment.outside('go')
  writeFiles(environment.outside(''), ['job.sh'], `until [ -e ${signalPath} ]; do sleep 0.02; done; rm TODO.md`)
  const job = toolCall('bash', {
    command: `sh ${environment.outside('job.sh')}`,
    description: 'Run a job',
    run_in_background: true,
  })
  await (await environment.session()).turn(job)
  writeFileSync(environment.inside('data.db'), 'edited meanwhile')
  writeFileSync(signalPath, '')
  await waitUntil(() => environment.listAudit('loss').length > 0)

  expect(environment.listAudit('loss')).toMatchObject([{ paths: ['TODO.md'] }])
  expect(await environment.undo()).toMatchObject({ skipped: [{ path: 'data.db', cause: 'background' }] })
  expect(['TODO.md', 'data.db'].map(environment.read)).toEqual(['my TODO.md\n', 'edited meanwhile'])
})

test('no agent can read the store, and deleting it costs only the earlier checkpoints', async () => {
  const environment = await useRepository()
  const { checkpoints } = environment.paths
  writeFiles(environment.stage.workspace, ['read.sh'], `grep -r TODO ${checkpoints}`)
  const session = await environment.session()
  const { results } = await session.turn(
    bashCall('sh read.sh'),
    toolCall('grep', { pattern: 'TODO', path: checkpoints }),
  )
  expect(results).toEqual([expect.stringMatching(/Permission denied/), expect.stringContaining('guard/checkpoints)')])

  rmSync(checkpoints, { recursive: true })
  writeFiles(environment.stage.workspace, ['clean.sh'], 'rm TODO.md')
  await session.turn(bashCall('sh clean.sh'))
  await environment.undo()
  expect(environment.read('TODO.md')).toBe('my TODO.md\n')
})

test('where no checkpoint can be taken, code asks once for each session, and the card says why', async () => {
  const environment = await useShared(AUTO)
  const client = environment.connectApprovalClient()
  const session = environment.host.resume(await environment.host.web.createSession(environment.env.HOME, 'standard'))
  const turn = session.turn(bashCall('ls'), bashCall('sh -c "exit 1" || make a'), bashCall('make b'))
  const request = await client.next()
  expect(request).toMatchObject({
    summary: expect.stringContaining('make a'),
    askRule: { kind: 'unsaved', pattern: expect.stringContaining('home directory') },
  })
  await client.allow(request)
  await turn

  expect(environment.audit.filter(({ type }) => type === 'request')).toHaveLength(1)
})

test.each([`${AUTO}checkpoints: false`, 'deny: [web_fetch]'])('nothing is recorded under %j', async policy => {
  const environment = await useRepository(policy)
  await (await environment.session()).turn(bashCall('touch new'))

  expect([existsSync(environment.inside('new')), await environment.findSession()]).toEqual([true, undefined])
})
