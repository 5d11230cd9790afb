import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { getSyntaxSpans } from '../../src/calls/shell/outline.ts'
import { buildCommandBlocks } from '../../src/tui/screens/queue/command-blocks.ts'
import { buildHunkBlocks } from '../../src/tui/screens/queue/diff-blocks.ts'
import { Document } from '../../src/tui/text/document.ts'
import { openApp, useFakeClock } from '../harness/app.tsx'
import { bashCall, toolCall, delegateCall, escalateCall, ESCALATION, shareHost } from '../harness/use-environment.ts'
import { waitUntil } from '../harness/wait.ts'

const getStyledText = (blocks, style) =>
  new Document(blocks, 200)
    .getLines()
    .flatMap(line => line.filter(span => span.style === style && span.text.trim()).map(span => span.text))

const LONG_NAME = 'create_repository_from_a_template_of_ours'
const useShared = shareHost(environment => ({ rows: [environment.mcp('github', [LONG_NAME]).row] }))

/** Starts one subagent for each list of calls from `getScripts`, and waits until each has a pending request. */
async function startPendingRequests(policy, getScripts) {
  const environment = await useShared(ESCALATION + policy)
  const client = environment.connectApprovalClient()
  const children = getScripts(environment).map((steps, index) =>
    environment.scriptModel(
      ...steps.map((step, stepIndex) =>
        stepIndex > 0 ? step : async () => (await waitUntil(() => client.requests.length >= index), step),
      ),
    ),
  )
  const done = environment.runScript(
    environment.scriptModel(children.map((child, index) => delegateCall(child, `Errand ${index}`))),
  )
  await waitUntil(() => client.requests.length === children.length)
  return { environment, client, done, children }
}

test('a command line is highlighted according to its parsed syntax', () => {
  const command = `A=1 git log "$X y" '$(no)' $(date) > out`
  const { line } = buildCommandBlocks(command, getSyntaxSpans(command))
  expect(['bold', 'good', 'warn'].map(style => getStyledText(line, style))).toEqual([
    ['git', 'date'],
    [' y', "'$(no)'"],
    ['> out'],
  ])
})

test('highlighting and folding preserve every character of a command line', async () => {
  const fragments = [
    'cat <<E\n',
    'a\nb\nc\nd\n',
    'E\n',
    '`',
    '\\`',
    '$(',
    ')',
    '"',
    "'",
    ' ',
    'rm',
    '$x',
    ';',
    '\n',
    '<<-E',
    '>',
    '😀',
  ]
  const sortCharacters = text => [...text.replaceAll('\n', '')].sort().join('')
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 25 }), parts => {
      const command = parts.join('')
      const { line, bodies } = buildCommandBlocks(command, getSyntaxSpans(command))
      const code = [...line, ...bodies].filter(block => block.code)
      const renderedText = new Document(code, 20).getLines().flatMap(row => row.slice(1).map(span => span.text))
      expect(sortCharacters(renderedText.join(''))).toBe(sortCharacters(command))
    }),
    { numRuns: 2000 },
  )
})

test('a diff highlights changed words, and escapes control characters but not ordinary text', () => {
  const runs = [
    { sign: '-', text: 'timeout 30s; # ⚠️ 注意\u3000事项' },
    { sign: '+', text: 'timeout 90s; # ⚠️ 注意\u3000事项\nrm a\u3000b\u202e\ufe0f' },
  ]
  const blocks = buildHunkBlocks([{ oldStart: 7, newStart: 9, runs }], true)
  const rows = new Document(blocks, 80).getLines().map(line => line.map(span => span.text).join(''))
  expect(rows).toEqual([
    ' 7 - timeout 30s; # ⚠️ 注意\u3000事项',
    ' 9 + timeout 90s; # ⚠️ 注意\u3000事项',
    '10 + rm a\\u3000b\\u202e\\ufe0f',
  ])
  expect([getStyledText(blocks, 'removed'), getStyledText(blocks, 'added')[0]]).toEqual([['30s'], '90s'])
})

test('every command of a long command line fits a 50×20 screen, with its here-document folded', async () => {
  const command = `cat > notes.txt <<'END'\n${Array.from({ length: 70 }, (_, index) => `line ${index}\n`).join('')}END\nrm -rf build`
  const { environment } = await startPendingRequests('ask: [bash]', () => [[bashCall(command)], [bashCall('make all')]])
  const ui = environment.tui({ columns: 50, rows: 20 })
  await ui.waitFor(
    /▸.*! cat > notes[^]*make all[^]*\$ cat > notes.txt <<'END'\n ┊ 70 lines.*\n > END\n > rm -rf build[^]*! risky: rm -rf build/,
  )
  await ui.press('f')
  await ui.waitUntilGone('make all')
  await ui.press('G')
  await ui.waitFor(/│ line 69[^]*Why/)
})

test('the card shows the full tool name at every width, and is beside the list in a wide terminal', async () => {
  const name = `mcp__github__${LONG_NAME}`
  const { environment } = await startPendingRequests('ask: [bash, "mcp__*"]', () => [
    [toolCall(name)],
    [bashCall('make all')],
  ])
  for (const columns of [40, 60, 120]) {
    const ui = environment.tui({ columns, rows: 20 })
    await expect.poll(() => ui.text.replace(/\s/g, '')).toContain(name)
  }
  await environment.tui({ columns: 200 }).waitFor(new RegExp(`▸.*│─ ${name} · app · .*Errand 0`))
})

test("the card of an edit shows line numbers, totals, and DSH's changes to the BOM and line endings", async () => {
  const { environment, client, done } = await startPendingRequests('ask: [edit]', environment => {
    writeFileSync(environment.inside('a.txt'), '\ufeffone\r\ntwo\r\nthree\n')
    return [
      [
        toolCall('read', { file_path: 'a.txt' }),
        toolCall('edit', { file_path: 'a.txt', old_string: 'two', new_string: '2\n2b' }),
      ],
    ]
  })
  await openApp(environment).expectText(
    /a.txt +\+2 −1\n.*byte-order mark\n.*every LF line end to CRLF\n 1 +one\n 2 - two\n 2 \+ 2\n 3 \+ 2b\n 4 +three/,
  )
  await client.allow(client.requests[0])
  await done
  expect(readFileSync(environment.inside('a.txt'), 'utf8')).toBe('one\r\n2\r\n2b\r\nthree\r\n')
})

test('marked requests are denied together, and an answered call can be opened', async () => {
  const { environment, client } = await startPendingRequests('ask: [bash]', () =>
    ['a', 'b', 'c'].map(tag => [bashCall(`make ${tag}`)]),
  )
  const ui = openApp(environment)
  await ui.expectText('$ make a')
  await ui.press('m', 'j', 'm', 'X', 'enter')
  await ui.expectText(/Deny all 2 marked requests\?\n ✗ bash +make a\n ✗ bash +make c/)
  await ui.press('y')
  await expect.poll(() => client.requests.map(request => request.summary)).toEqual(['make b'])
  await ui.expectText('» Denied all 2 requests.')
  await ui.press('o')
  await ui.expectText(/✗ bash +make c[^]*Task 4. › Errand 2\n not run; denied/)
  await ui.press('enter')
  await ui.expectText(/› Errand 2[^]*command: make c/)

  // Enter in this dialog must not answer the pending request, even after the minimum display time.
  const [clock, callSpy] = [useFakeClock(), vi.spyOn(ui.home.client, 'call')]
  await clock.advance(400)
  ui.pressNow('enter')
  await clock.advance(1000)
  expect(callSpy).not.toHaveBeenCalledWith('answer', expect.anything())
  expect(client.requests).toHaveLength(1)
})

test('a dialog that waits for a stalled host shows progress, sends once, and does not block later dialogs', async () => {
  const { environment, client } = await startPendingRequests('ask: [bash]', () =>
    ['a', 'b'].map(tag => [bashCall(`make ${tag}`)]),
  )
  const ui = openApp(environment)
  await ui.expectText('$ make a')
  await ui.press('m', 'X')
  environment.host.child.kill('SIGSTOP')
  onTestFinished(() => environment.host.child.kill('SIGCONT'))
  await ui.press('y')
  await ui.expectText(/Deny the 1 marked request[^]*» One moment…/)
  for (const key of ['y', 'escape']) ui.pressNow(key)
  await ui.press('n', 'enter')
  await ui.expectText(/This denies bash: make b[^]*» One moment…/)

  environment.host.child.kill('SIGCONT')
  await expect.poll(() => client.requests).toEqual([])
  await ui.expectText('No request is waiting')
  expect(ui.text()).not.toContain('ended elsewhere')
})

test('a host with a slow handshake is not reported as absent', async () => {
  const environment = await useShared(ESCALATION)
  environment.host.child.kill('SIGSTOP')
  onTestFinished(() => environment.host.child.kill('SIGCONT'))
  const ui = openApp(environment)
  const frames = []
  await waitUntil(() => frames.push(ui.text()) && ui.text().includes('does not respond'))
  expect(frames.join()).not.toMatch(/No host is running|No dsh profile has/)

  environment.host.child.kill('SIGCONT')
  await ui.expectText('A new one rings the bell')
})

test('`queue` shows an escalation, and `allow` rejects a request whose path now resolves to another file', async () => {
  const { environment, client, done } = await startPendingRequests('', environment => {
    mkdirSync(environment.inside('docs'))
    return [[escalateCall(toolCall('write', { file_path: 'docs/a.txt', content: 'x' }))]]
  })
  const [{ id }] = client.requests
  expect((await environment.cli(['queue'])).stdout).toContain('[danger-full-access] docs/a.txt')
  rmSync(environment.inside('docs'), { recursive: true })
  symlinkSync(environment.stage.outsideDirectory, environment.inside('docs'))

  expect(await environment.cli(['allow', id])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(environment.outside('a.txt')),
  })
  expect((await environment.cli(['queue'])).stdout).toContain(environment.outside('a.txt'))
  expect((await environment.cli(['allow', id])).status).toBe(0)
  await done
  expect(readFileSync(environment.outside('a.txt'), 'utf8')).toBe('x')
})

test('`queue --json` lists 24 writes over one 7 MB file', async () => {
  const environment = await useShared('ask: [write]')
  const client = environment.connectApprovalClient()
  writeFileSync(environment.inside('big'), 'a line of text\n'.repeat(480_000))
  const { host } = environment
  for (let index = 0; index < 24; index++)
    await (
      await host.session()
    ).start(environment.scriptModel(toolCall('write', { file_path: 'big', content: `new ${index}` })))
  await waitUntil(() => client.requests.length === 24)
  expect(
    new Set((await environment.cli(['queue', '--json'])).json.map(request => request.arguments.content)).size,
  ).toBe(24)
})
