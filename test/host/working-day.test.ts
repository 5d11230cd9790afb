import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openApp } from '../harness/app.tsx'
import { evaluateCommands, getAgent } from '../harness/home-queries.ts'
import { runTestGit } from '../harness/policy-fixture.ts'
import {
  bashCall,
  toolCall,
  delegateCall,
  escalateCall,
  ESCALATION,
  readLines,
  saveFile,
  shareHost,
} from '../harness/use-environment.ts'
import { waitUntil } from '../harness/wait.ts'

const CAREFUL_POLICY = `${ESCALATION}ask: [group:changes, group:risky, group:secrets]\nallow: [group:read-only]\n`
const writeCall = file_path => toolCall('write', { file_path, content: 'x' })
const readNotices = path => readLines(path).map(line => JSON.parse(line))

async function startSessionInDirectory(host, directory, script) {
  await host.resume(await host.web.createSession(directory, 'standard')).start(script)
  return script
}

const useSharedHost = shareHost()

test("the TUI and the commands show a session's title and project, and list blocked sessions first", async () => {
  const environment = await useSharedHost(CAREFUL_POLICY)
  const client = environment.connectApprovalClient()
  const { host } = environment
  await (await host.session()).turn(bashCall('ls'))
  const session = await host.session()
  await session.start(
    environment.scriptModel(
      delegateCall(environment.scriptModel(bashCall('make a'), bashCall('make b'), bashCall('cc')), 'Errand'),
    ),
  )
  await client.next()
  await startSessionInDirectory(
    host,
    environment.stage.outsideDirectory,
    environment.scriptModel(escalateCall(bashCall('make c'))),
  )
  await waitUntil(() => client.requests.length === 2)
  const ui = openApp(environment)
  await ui.expectText(/2 waiting +start: careful[^]*make a +app +Task 3. › Errand\n.*! make c +releases +Task 4./)
  expect((await environment.cli(['queue', '--json'])).json[0]).toMatchObject({
    session: 'Task 3.',
    proposal: ['bash(make a *)'],
  })

  await host.web.callSessionMethod('rename', { sessionId: session.id, title: 'Ship it with API_KEY=hunter2' })
  await ui.expectText('$ make a')
  await ui.press('s')
  await ui.expectText('this subcommand')
  await ui.press('y')
  await ui.expectText(/make b +app +Ship it/)
  await ui.press('7')
  await ui.expectText(/Ship it[^]*Errand[^]*Task 4.[^]*app · Task 1./)
  for (const command of ['queue', 'agents', 'grants', 'audit'])
    expect((await environment.cli([command])).stdout).toContain('Ship it with API_KEY=REDACTED')
})

test('an agent that repeats a failing call is paused and reported, and an edit resets the count', async () => {
  const environment = await useSharedHost('version: 1')
  const noticesPath = environment.outside('notices')
  environment.setPolicy(`pauseAfterRepeats: 6\nnotify: cat >> ${noticesPath}\nask: [group:risky]`)
  const ui = environment.tui()
  const repeatFailingCall = count => Array(count).fill(bashCall('ls missing'))
  await ui.waitFor('0 running')
  const session = await environment.session()
  await session.turn(
    ...repeatFailingCall(4),
    writeCall('a'),
    ...repeatFailingCall(4),
    bashCall('touch b'),
    ...repeatFailingCall(4),
  )
  expect([ui.bells, (await getAgent(environment, session.id)).state]).toEqual([0, expect.not.stringMatching('paused')])

  const loopingScript = environment.scriptModel(...repeatFailingCall(3), bashCall('cat a'), ...repeatFailingCall(5))
  await (await environment.session()).start(environment.scriptModel(delegateCall(loopingScript, 'Run the tests')))
  await ui.waitFor(/1 paused +↻ 1 looping[^]*‖ .*Run the tests +↻6 bash ls missing[^]*» .*Run the tests: paused/)
  await expect
    .poll(() => readNotices(noticesPath))
    .toMatchObject([{ event: 'runaway', summary: 'ls missing', session: 'Task 3.' }])
  expect([ui.bells > 0, loopingScript.results.length]).toEqual([true, 6])
  await ui.press('7', 'r')
  await loopingScript.done
})

test('a grant takes at most four keys, and a rule saved for one project does not apply in another', async () => {
  const environment = await useSharedHost(CAREFUL_POLICY)
  const client = environment.connectApprovalClient()
  const { host } = environment
  const ui = openApp(environment)
  const answerWithGrant = async (expectedCard, expectedOptions, ...keys) => {
    await ui.expectText(expectedCard)
    await ui.press('s')
    await ui.expectText(expectedOptions)
    await ui.press(...keys)
  }
  saveFile(environment.inside('src/notes.md'), 'written by the user')
  const steps = [...['src/a', 'src/b', 'c', 'lib/d'].map(writeCall), bashCall('npm test'), bashCall('rm -r src')]
  await (await host.session()).start(environment.scriptModel(...steps))
  await answerWithGrant(
    /src\/a +\+1/,
    /just this +write\(.\/src\/a\)\n.*folder +write\(.\/src\/\*\*\)\n.*write\(\*\*\)/,
    's',
    'y',
  )
  await answerWithGrant(/app\/c +\+1/, /1 just this.*\n +2 all edits/, '2', 'y')
  await answerWithGrant('$ npm test', /1 just this.*\n ▸ 2 this subcommand/, '1', 'p', 'y')
  await answerWithGrant('$ rm -r src', /1 just this.*\n\n.*session.*\n.*alone\n\n/, 'escape')
  expect(ui.rules().allow.at(-1)).toEqual({
    rule: 'bash(npm test)',
    except: ['group:risky', 'group:secrets'],
    in: environment.stage.workspace,
  })

  await (await host.session()).turn(bashCall('npm test'))
  await startSessionInDirectory(host, environment.stage.outsideDirectory, environment.scriptModel(bashCall('npm test')))
  await waitUntil(() => client.requests.length === 2)
})

test('a request offers to trust the project rules that allow it, and the trust covers git worktrees until revoked', async () => {
  const environment = await useSharedHost(CAREFUL_POLICY)
  const { workspace, root } = environment.stage
  const [rulesPath, worktree] = [environment.inside('.dsh/guard.yaml'), join(root, 'tree')]
  saveFile(rulesPath, 'allow: [bash(make test)]')
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'a'], ['worktree', 'add', worktree]])
    runTestGit(workspace, ...args)
  const getVerdictInDirectory = async cwd => (await evaluateCommands(environment, ['make test'], cwd))[0].verdict
  expect((await environment.cli(['check', rulesPath, '--strict'])).status).toBe(0)
  const script = await (
    await environment.session()
  ).start(environment.scriptModel(bashCall('make test'), bashCall('make test')))
  const ui = openApp(environment)
  await ui.expectText('own rules would allow it')
  expect((await environment.cli(['status'])).stdout).toContain(`${rulesPath} do not apply yet`)

  await ui.press('t')
  await ui.expectText('✓ bash(make test)')
  const displayedText = readFileSync(rulesPath, 'utf8')
  saveFile(rulesPath, 'allow: [bash]')
  await ui.press('y')
  await ui.expectText('has changed since it was shown')
  saveFile(rulesPath, displayedText)
  await ui.press('y')
  await script.done
  expect(await getVerdictInDirectory(worktree)).toBe('allow')
  await environment.cli(['trust', '--revoke', worktree])
  expect([await getVerdictInDirectory(worktree), await getVerdictInDirectory(workspace)]).toEqual(['ask', 'ask'])

  for (const [answer, verdict] of [
    ['n', 'ask'],
    ['y', 'allow'],
  ]) {
    const terminal = environment.tui({ args: ['trust', worktree] })
    await terminal.waitFor(/bash\(make test\)\nTrust it/)
    await terminal.press(answer, 'enter')
    await terminal.exited
    expect(await getVerdictInDirectory(workspace)).toBe(verdict)
  }
})

test('at 80×24 a request shows no detail twice, and the audit log groups repeats and lists every matching rule', async () => {
  const environment = await useSharedHost('ask: [group:changes, group:risky]\nallow: [group:read-only, bash(make)]')
  const body = Array.from({ length: 9 }, (_, index) => `- point ${index}`).join('\n')
  const multilineCommand = `gh pr create --title Totals --body "$(cat <<'EOF'\n${body}\nEOF\n)"`
  const longCommand = 'ls --all --human-readable --recursive .'
  const steps = [longCommand, longCommand, longCommand, 'sleep 0; make', multilineCommand].map(bashCall)
  await (await environment.session()).start(environment.scriptModel(...steps))
  const ui = environment.tui({ columns: 80, rows: 24 })
  await ui.waitFor(/point 8[^]*Why +the policy asks about risky calls\n/)
  expect([ui.text.match(/gh pr/g).length, ui.text.match(/Task 1/g).length]).toEqual([1, 1])
  await ui.press('i')
  await ui.waitFor(/\(line 1\)[^]*Id +\w{10}/)
  await ui.press('escape')
  await ui.waitFor('$ gh pr')
  await ui.press('5')
  await ui.waitFor(`×3 ${longCommand}`)
  expect((await environment.cli(['audit'])).stdout).toMatch(/sleep 0; make +← .*bash\(make\).*group:read-only/)
})

// This test is last because a host runs `notify` at most once in ten seconds.
test("a question in DSH's web UI counts as waiting, and quitting the TUI mentions a prompt that is open there", async () => {
  const environment = await useSharedHost('version: 1')
  const noticesPath = environment.outside('notices')
  environment.setPolicy(`notify: cat >> ${noticesPath}\nask: [bash]`)
  const session = await environment.session()
  await session.start(
    environment.scriptModel(toolCall('ask_user_question', { questions: [{ id: 'a', question: 'Which?' }] })),
  )
  await expect
    .poll(() => readNotices(noticesPath))
    .toMatchObject([{ event: 'question', session: 'Task 1.', waiting: 0 }])
  expect(await getAgent(environment, session.id)).toMatchObject({ state: 'waiting', title: 'Task 1.' })
  const ui = environment.tui()
  await ui.waitFor(/\? +app · Task 1. +has a question/)
  await session.cancel()
  await ui.waitUntilGone('1 waiting')

  await session.start(environment.scriptModel(bashCall('make')))
  await ui.waitFor(/1 waiting[^]*\$ make/)
  await ui.press('q')
  await ui.waitFor('dsh asks too')
})
