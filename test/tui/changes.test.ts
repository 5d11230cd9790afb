import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { openApp, useFakeClock } from '../harness/app.tsx'
import { writeFiles } from '../harness/policy-fixture.ts'
import { connectOverSsh, HAS_SSHD } from '../harness/sshd.ts'
import { bashCall, shareHost, toolCall, useEnvironment, waitUntil } from '../harness/use-environment.ts'

const AUTO = 'ask: [group:changes, group:risky]\nallow: [group:confined, group:read-only, write(**)]\n'

const useShared = shareHost()

const writeCall = (path, content) => toolCall('write', { file_path: path, content })

/** A workspace with the user's notes, and a session that runs scripts whose text the guard does not see. */
async function useWorkspace() {
  const environment = await useShared(AUTO)
  writeFiles(environment.stage.workspace, ['notes.md'], 'my own notes\n')
  const session = await environment.session()
  const createScriptCall = (script, name = 'clean.sh') => {
    writeFiles(environment.outside(''), [name], script)
    return bashCall(`bash ../releases/${name}`)
  }
  const readFile = path =>
    existsSync(environment.inside(path)) ? readFileSync(environment.inside(path), 'utf8') : null
  return { environment, session, createScriptCall, readFile }
}

/** The shared host also reports the losses of earlier tests, so this waits for a selected row. */
async function openChanges(environment, selectedRow, options = {}) {
  const tui = environment.tui({ columns: 160, rows: 45, ...options })
  await tui.waitFor('press 9')
  await tui.press('9')
  await tui.waitFor(selectedRow)
  return tui
}

test('at 80×24, a loss is announced on every screen, and 9, u and y restore the file', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  writeFiles(environment.stage.workspace, ['node_modules/a/index.js'], 'dependency\n')
  const tui = environment.tui({ columns: 80, rows: 24 })
  await tui.waitFor('No request')
  await session.turn(writeCall('earlier.txt', 'a'), createScriptCall('rm notes.md'), writeCall('later.txt', 'b'))

  const notice = 'A call deleted or overwrote notes.md'
  await tui.waitFor(notice)
  expect(tui.bells).toBeGreaterThan(0)
  await tui.press('7')
  expect(tui.lines[1]).toContain(notice)
  await tui.press('9')
  await tui.waitFor(/▸ +− ! bash .*clean\.sh.*\n +D ! notes\.md +had your work[^]*Not saved.*node_modules/)
  expect(tui.text).not.toContain(notice)
  await tui.press('enter')
  await tui.waitFor('- my own notes')
  await tui.press('escape', 'u')
  await tui.waitFor(/recreate +notes\.md/)
  await tui.answer('1 file will be restored', 'enter')
  expect([readFile('notes.md'), tui.shows('y yes')]).toEqual([null, true])
  await tui.answer('1 file will be restored', 'y')
  await tui.waitFor('Restored 1 file')
  expect(['notes.md', 'later.txt'].map(readFile)).toEqual(['my own notes\n', 'b'])
  await tui.waitFor('Undo of')
})

test('u restores one file, U the call and all later ones, and u on the session the rest', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  const script = createScriptCall('rm notes.md; echo a > by-script')
  await session.turn(writeCall('earlier.txt', 'a'), script, writeCall('later.txt', 'b'))
  const tui = await openChanges(environment, /▸.*clean\.sh[^]*- my own notes/)
  const readFiles = () => ['earlier.txt', 'notes.md', 'by-script', 'later.txt'].map(readFile)

  await tui.press('j', 'u')
  await tui.answer('Undo: notes.md', 'y')
  await tui.waitFor('Restored 1 file')
  expect(readFiles()).toEqual(['a', 'my own notes\n', 'a\n', 'b'])
  await tui.press('U')
  await tui.answer(/delete +by-script\n delete +later\.txt/, 'y')
  await tui.waitFor('Restored 2 files')
  expect(readFiles()).toEqual(['a', 'my own notes\n', null, null])
  await tui.press('\x1b[D', '\x1b[D', '\x1b[D', 'u')
  await tui.answer(/delete +earlier\.txt/, 'y')
  await tui.waitFor('Restored 1 file')
  expect(readFiles()).toEqual([null, 'my own notes\n', null, null])
})

test('a file that the user has changed since is skipped, unless the undo is forced', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  await session.turn(createScriptCall('rm notes.md'))
  const tui = await openChanges(environment, /▸.*clean\.sh/)
  await tui.press('u')
  await tui.waitFor(/recreate +notes\.md/)
  writeFileSync(environment.inside('notes.md'), 'rewritten by hand\n')

  await tui.answer('y yes', 'y')
  await tui.waitFor(/This is the new plan[^]*skip +notes\.md: modified again[^]*f force/)
  expect([readFile('notes.md'), tui.shows('y yes')]).toEqual(['rewritten by hand\n', false])
  await tui.press('f')
  await tui.answer(/Forced[^]*revert +notes\.md/, 'y')
  await tui.waitFor('Restored 1 file')
  expect(readFile('notes.md')).toBe('my own notes\n')
})

test('a working agent is paused before the restore, and its new changes appear while the screen is open', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  const [firstReply, secondReply] = [Promise.withResolvers(), Promise.withResolvers()]
  await session.start(
    environment.scriptModel(
      createScriptCall('rm notes.md'),
      () => firstReply.promise,
      () => secondReply.promise,
    ),
  )
  await waitUntil(() => environment.audit.some(({ type }) => type === 'loss'))
  const tui = await openChanges(environment, /▸.*clean\.sh/)
  firstReply.resolve(writeCall('meanwhile.txt', 'a'))
  await tui.waitFor(/A meanwhile\.txt[^]*▸.*clean\.sh/)

  await tui.press('u')
  await tui.answer('will be paused first', 'y')
  await tui.waitFor(/Restored 1 file.*stay paused/)
  expect(readFile('notes.md')).toBe('my own notes\n')
  secondReply.resolve(writeCall('after-resume.txt', 'a'))
  await tui.press('7')
  await tui.moveTo('paused')
  expect(readFile('after-resume.txt')).toBeNull()
  await tui.press('r')
  await expect.poll(() => readFile('after-resume.txt')).toBe('a')
})

test('a file that changed beside a background job is marked as uncertain, and is skipped', async () => {
  const { environment, session, createScriptCall } = await useWorkspace()
  const { arguments: jobArguments } = createScriptCall('until [ -e by-user ]; do sleep 0.1; done', 'job.sh')
  await session.turn(createScriptCall('rm notes.md'), toolCall('bash', { ...jobArguments, run_in_background: true }))
  const tui = await openChanges(environment, /▸.*clean\.sh/)
  writeFileSync(environment.inside('by-user'), 'a')

  await tui.waitFor('A ? by-user')
  await tui.moveTo('by-user')
  await tui.waitFor('may not be from this session')
  await tui.press('u')
  await tui.waitFor(/skip +by-user: changed while a background job ran/)
})

test('a secret file has a diff only on request, and a file name stays text', async () => {
  const { environment, session, createScriptCall } = await useWorkspace()
  writeFiles(environment.stage.workspace, ['.env'], 'API_KEY=dummy-value\n')
  await session.turn(createScriptCall(String.raw`rm .env; echo a > $'two\nlines\e[2J'`))
  const tui = await openChanges(environment, 'the file contains secrets')

  expect(tui.raw).not.toContain('dummy-value')
  expect(tui.text).toMatch(/A two\S+lines\S+\[2J/)
  await tui.press('v')
  await tui.waitFor('- API_KEY=dummy-value')
  await tui.press('j')
  await tui.waitFor('the file contains secrets')
  await tui.press('k', 'u')
  await tui.waitFor(/delete +two\S+lines/)
})

test('a y that is too early, pasted or held restores nothing, and a closed screen reads nothing', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  const ui = openApp(environment)
  const callSpy = vi.spyOn(ui.home.client, 'call')
  const listReads = () => callSpy.mock.calls.filter(([method]) => /change/i.test(method))
  await session.turn(createScriptCall('rm notes.md'))
  await ui.expectText(/overwrote notes\.md/)
  expect(listReads()).toEqual([])

  await ui.press('9')
  await ui.expectText(/▸.*clean\.sh/)
  const clock = useFakeClock()
  ui.pressNow('u')
  await clock.waitForText(ui, 'y yes')
  for (const bytes of [...Array(30).fill('y'), 'yy', '\x1b[200~y\x1b[201~']) {
    await clock.advance(30)
    ui.write(bytes)
  }
  await clock.advance(1000)
  await clock.waitForText(ui, 'Ignored')
  expect(callSpy.mock.calls.filter(([, params]) => params?.fingerprint)).toEqual([])
  expect(readFile('notes.md')).toBeNull()
})

test.skipIf(!HAS_SSHD)('a loss on a remote home selects that home, and is restored there', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  const local = await useEnvironment('remotes: [box]')
  await connectOverSsh(local, environment)
  await session.turn(createScriptCall('rm notes.md'))
  const tui = await openChanges(local, /home: box[^]*▸.*clean\.sh[^]*- my own notes/)

  await tui.press('u')
  await tui.answer(/recreate +notes\.md/, 'y')
  await tui.waitFor('Restored 1 file')
  expect(readFile('notes.md')).toBe('my own notes\n')
})

test('a call with 10,000 files starts collapsed, and can be browsed, filtered and undone', async () => {
  const { environment, session, createScriptCall, readFile } = await useWorkspace()
  await session.turn(createScriptCall('rm notes.md; mkdir many; cd many; seq 10001 19999 | xargs touch'))
  const tui = await openChanges(environment, /▸ +\+ ! bash.*10000 files[^]*- my own notes/)
  await tui.press('space')
  await tui.waitFor('Files not shown: 9980')

  await tui.press('right', 'pageDown')
  await tui.waitFor(/▸ +A many\/100\d\d/)
  await tui.press('/', '19999', 'enter')
  await tui.waitFor(/clean\.sh.*\n.*A many\/19999/)
  await tui.moveTo('clean.sh')
  await tui.press('u')
  await tui.answer('10000 files will be restored', 'y')
  await tui.waitFor('Restored 10000 files')
  expect([readFile('notes.md'), existsSync(environment.inside('many'))]).toEqual(['my own notes\n', false])
  expect(tui.raw).toContain('Restoring')
})

test.each([
  ['checkpointMaxSize', '500MB', 'a size above zero'],
  ['checkpointMaxAge', '12h', 'a duration above zero'],
])('Diagnostics edits %s as text, and rejects a value with no unit', async (setting, value, error) => {
  const ui = openApp(await useEnvironment(AUTO))
  await ui.press('6')
  await ui.moveTo(setting)
  await ui.press('enter', 'ctrl+u', '5', 'enter')
  await ui.expectText(error)
  await ui.press('ctrl+u', ...value, 'enter')
  await expect.poll(() => ui.rules()[setting]).toBe(value)
})
