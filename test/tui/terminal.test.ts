import { readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import { openApp, useFakeClock } from '../harness/app.tsx'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import { Terminal } from '../harness/terminal.ts'
import {
  bashCall,
  BIN,
  toolCall,
  delegateCall,
  escalateCall,
  ESCALATION,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const NO_COMPACTION = [
  { id: 'compaction-basic', disabled: true },
  { id: 'command-compact', disabled: true },
]

const useShared = shareHost(environment => ({ patches: NO_COMPACTION, rows: [createNeighbourPlugin(environment).row] }))

/** Starts one subagent for each call, and waits until all have requested approval in order. `calls` may be a count. */
async function startPendingRequests(calls, { label = 'Errand', beforeRequests } = {}) {
  const environment = await useShared(ESCALATION)
  const client = environment.connectApprovalClient(false)
  await beforeRequests?.(environment)
  const callList =
    typeof calls === 'number'
      ? Array.from({ length: calls }, (_, index) => bashCall(`echo call-${index}`))
      : calls(environment)
  const countRequests = () => client.events.filter(event => event.type === 'asked').length
  const children = callList.map((each, index) =>
    environment.scriptModel(async () => (await waitUntil(() => countRequests() >= index), escalateCall(each))),
  )
  const done = environment.runScript(environment.scriptModel(children.map(child => delegateCall(child, label))))
  await waitUntil(() => client.requests.length === callList.length)
  const listAnswers = () =>
    environment.audit.filter(record => record.type === 'answer').map(({ outcome, summary }) => `${outcome} ${summary}`)
  return { environment, client, done, children, listAnswers }
}

/** Like `startPendingRequests`, with a TUI in a pty that is running before the requests submitRequest. */
async function openTuiWithRequests(calls, { label, ...terminalOptions } = {}) {
  let tui
  const beforeRequests = environment => (tui = environment.tui(terminalOptions)).waitFor('No request')
  return { ...(await startPendingRequests(calls, { label, beforeRequests })), tui }
}

/** The app in this process, showing the first of `requestCount` requests since time 0 of a fake clock. */
async function openAppWithFakeClock(requestCount) {
  const pending = await startPendingRequests(requestCount)
  const clock = useFakeClock()
  const ui = openApp(pending.environment)
  const waitForText = expected => clock.waitForText(ui, expected)
  await waitForText('$ echo call-0')
  const callSpy = vi.spyOn(ui.home.client, 'call')
  return {
    ...pending,
    waitForText,
    /** Advances the clock by `delayMs`, then delivers `bytes` as one read. */
    async writeAfter(delayMs, bytes) {
      await clock.advance(delayMs)
      ui.write(bytes)
    },
    /** Runs the timers that delay a key's effect, then counts the answers that the app has sent. */
    async countSentAnswers() {
      await clock.advance(1000)
      return callSpy.mock.calls.filter(([method]) => method === 'answer').length
    },
  }
}

describe('key timing, on a fake clock', () => {
  test('Enter 20 ms after a request appears is ignored, with a hint', async () => {
    const { environment, writeAfter, waitForText, countSentAnswers } = await openAppWithFakeClock(1)
    await writeAfter(20, '\r')

    await waitForText('Ignored')
    expect(await countSentAnswers()).toBe(0)
    expect(environment.audit.map(record => record.type)).toEqual(['request'])
  })

  test('holding Enter approves only the first of five requests', async () => {
    const { writeAfter, waitForText, countSentAnswers, listAnswers } = await openAppWithFakeClock(5)
    await writeAfter(400, '\r')
    await waitForText('$ echo call-1')
    await writeAfter(450, '\r')
    for (let repeat = 0; repeat < 30; repeat++) await writeAfter(30, '\r')

    await waitForText('Ignored')
    expect(await countSentAnswers()).toBe(1)
    expect(listAnswers()).toEqual(['allowed echo call-0'])
  })

  test('pastes, split arrow keys, and keys in dialogs, filters and other screens answer no request', async () => {
    const { writeAfter, waitForText, countSentAnswers, listAnswers } = await openAppWithFakeClock(2)
    for (const paste of ['\x1b[200~one\rtwo\r\x1b[201~', 'Dy\rq\r', '\x1b[200~no end\r']) {
      await writeAfter(900, paste)
      await waitForText('Ignored: pasted')
    }
    await writeAfter(900, 'j')
    await waitForText('$ echo call-1')
    await writeAfter(900, '\x1b')
    await writeAfter(50, '[A')
    await waitForText('$ echo call-0')

    for (const [key, expected] of [
      ['?', 'Keys: Queue'],
      ['D', 'Deny the 1 waiting'],
      ['5', 'Enter details'],
    ]) {
      await writeAfter(900, key)
      await waitForText(expected)
      for (const bytes of ['\r', '\x1b', '1']) await writeAfter(900, bytes)
    }
    for (const bytes of ['/', 'echo']) await writeAfter(900, bytes)
    await waitForText('Enter OK')
    await writeAfter(900, '\r')
    await waitForText('Esc clear the filter')
    await writeAfter(900, '\x1b')
    expect([await countSentAnswers(), listAnswers()]).toEqual([0, []])

    await waitForText('$ echo call-0')
    await writeAfter(900, '\r')
    await expect.poll(listAnswers).toEqual(['allowed echo call-0'])
  })

  test('after another client answers the visible request, Enter is ignored during the lockout', async () => {
    const { client, writeAfter, waitForText, countSentAnswers, listAnswers } = await openAppWithFakeClock(2)
    await client.deny(client.requests[0])
    await waitForText('ended elsewhere: denied by cli')
    await waitForText('$ echo call-1')
    await writeAfter(500, '\r')

    await waitForText('Ignored')
    expect([await countSentAnswers(), listAnswers()]).toEqual([0, ['denied echo call-0']])
  })
})

describe('answering in a pty', () => {
  test('a paste is ignored, and eight presses of Enter, each after the minimum display time, approve eight requests', async () => {
    const { tui, listAnswers } = await openTuiWithRequests(8)
    await tui.answer('$ echo call-0', '\x1b[200~one\rtwo\r\x1b[201~')
    await tui.waitFor('Ignored: pasted')
    expect(listAnswers()).toEqual([])

    for (let index = 0; index < 8; index++) await tui.answer(`$ echo call-${index}`, 'enter')
    await expect.poll(listAnswers).toEqual(Array.from({ length: 8 }, (_, index) => `allowed echo call-${index}`))
  })

  test('a new request rings the bell and updates the count, without changing the selection or the screen', async () => {
    const { environment, tui, listAnswers } = await openTuiWithRequests(1)
    await tui.waitFor('$ echo call-0')
    const submitRequest = text =>
      void environment.runScript(
        environment.scriptModel(delegateCall(environment.scriptModel(escalateCall(bashCall(`echo ${text}`))))),
      )
    submitRequest('late')
    await tui.answer('Queue (2)', 'enter', 400)
    await expect.poll(listAnswers).toEqual(['allowed echo call-0'])

    await tui.press('6')
    submitRequest('later')
    await tui.waitFor(/Queue \(2\)[^]*Settings/)
    await expect.poll(() => [tui.bells, tui.title]).toEqual([3, '(2) dsh-guard-tui'])
  })

  test('n denies with a note, on a Russian layout too', async () => {
    const { tui, children } = await openTuiWithRequests(1)
    await tui.answer('$ echo call-0', 'т', 0)
    await tui.press('не ', 'сейчас', 'enter')

    expect((await children[0].done).results[0]).toContain("The user's note: не сейчас")
    await tui.press('й')
    expect(await tui.exited).toBe(0)
  })

  test('the note dialog reports that another client has resolved its request', async () => {
    const { client, tui, listAnswers } = await openTuiWithRequests(2)
    await tui.answer('$ echo call-0', 'n', 0)
    await client.allow(client.requests[0])
    await tui.answer('ended elsewhere: allowed', 'too late', 0)
    await tui.press('enter')

    await tui.waitFor(/echo call-1[^]*ended elsewhere: allowed/)
    expect(listAnswers()).toEqual(['allowed echo call-0'])
  })

  test('D denies all requests of one agent after confirmation, and leaves those of other agents', async () => {
    const environment = await useShared(ESCALATION)
    const [client, tui] = [environment.connectApprovalClient(), environment.tui()]
    const busyAgent = environment.scriptModel(['a', 'b', 'c'].map(tag => toolCall('parallel', { tag })))
    const otherAgent = environment.scriptModel(
      async () => (await waitUntil(() => client.requests.length === 3), toolCall('parallel', { tag: 'other' })),
    )
    void environment.runScript(
      environment.scriptModel([delegateCall(busyAgent, 'Busy'), delegateCall(otherAgent, 'Other')]),
    )
    await tui.answer('Queue (4)', 'D', 0)
    await tui.answer(/Deny all 3 waiting requests of app · .* › Busy/, 'y', 0)

    expect((await busyAgent.done).results).toEqual(Array(3).fill(expect.stringContaining('refused')))
    await expect.poll(() => client.requests.map(request => request.assignment)).toEqual(['Other'])
  })
})

describe('the request card', () => {
  test('padding and control characters cannot hide part of a command, and the call runs unchanged', async () => {
    const controlText = 'a\u200bb\u202ec\rd\x1b[2Ke'
    const { environment, tui, done } = await openTuiWithRequests(
      ({ stage }) => [bashCall(`printf %s '${controlText}' > ${stage.outsideDirectory}/x;${' '.repeat(300)}echo TAIL`)],
      { label: `Tidy ${controlText}`, columns: 80, rows: 24 },
    )
    const escapedText = 'a\\u200bb\\u202ec\\rd\\x1b[2Ke'
    await tui.waitFor('TAIL')
    expect(tui.text).toContain(`› Tidy ${escapedText}`)
    expect(tui.text).toContain(`$ printf %s '${escapedText}'`)
    await tui.press('a')
    await tui.waitFor('"sandbox_permissions": "danger-full-access"')
    expect(tui.raw).not.toMatch(/[\u200b\u202e]/)
    for (const args of [['queue'], ['queue', '--json'], ['audit'], ['status']])
      expect((await environment.cli(args)).stdout.replaceAll('\n', '')).not.toMatch(/\p{C}/u)

    await tui.press('end')
    await tui.answer('raw arguments', 'enter')
    await done
    expect(readFileSync(environment.outside('x'), 'utf8')).toBe(controlText)
  })

  test('a 5,000-line diff scrolls between header and footer, and Enter needs confirmation if lines are unseen', async () => {
    const buildLines = word => Array.from({ length: 2500 }, (_, index) => `${word} ${index}\n`).join('')
    const write = environment => (
      writeFileSync(environment.outside('big'), buildLines('old')),
      [toolCall('write', { file_path: environment.outside('big'), content: buildLines('new') })]
    )
    const { tui, listAnswers } = await openTuiWithRequests(write, { columns: 80, rows: 24 })
    await tui.waitFor(/outside the workspace[^]*- old 0[^]*↓ 49\d\d more lines/)
    await tui.press('pageDown', ' ')
    expect(tui.text).toMatch(/- old [23]\d[^]*workspace-write → danger-full-access[^]*Enter allow once/)
    expect(tui.xterm.modes.mouseTrackingMode).toBe('vt200')
    await tui.press('g', '\x1b[<65;10;10M')
    await tui.waitFor('↑ 3 ')

    await tui.answer('more lines', 'enter')
    await tui.waitFor('lines unseen')
    expect(listAnswers()).toEqual([])
    await tui.answer('lines unseen', 'enter')
    await expect.poll(listAnswers).toEqual([expect.stringMatching(/^allowed/)])
  })

  test('arguments of 5 MB can be scrolled to the end', async () => {
    const content = `FIRST${'0123456789'.repeat(500_000)}\nLAST`
    const { environment, tui, done } = await openTuiWithRequests(({ stage }) => [
      toolCall('write', { file_path: `${stage.outsideDirectory}/big`, content }),
    ])
    await tui.waitFor(/\+ FIRST[^]*↓ 5\d{4} more lines/)
    await tui.press('G')
    await tui.answer('+ LAST', 'enter')

    await done
    expect(readFileSync(environment.outside('big'), 'utf8') === content).toBe(true)
  })

  test('Chinese text rewraps by cell width on resize, and leaves no stale cells in a 12-row terminal', async () => {
    const text = '一二三四五六七八九十'.repeat(6)
    const { environment, tui } = await openTuiWithRequests(() => [bashCall(`echo ${text}`)], { columns: 80, rows: 24 })
    await tui.waitFor('$ echo 一')
    tui.resize(40, 24)
    await expect.poll(() => tui.lines.slice(3).join('').replace(/\s/g, '')).toContain(`$echo${text}`)
    tui.resize(40, 12)

    const referenceTui = environment.tui({ columns: 40, rows: 12 })
    await referenceTui.waitFor(/\$ echo 一[^]*! Leaves the sandbox[^]*danger-full-access/)
    const getTextWithoutTimer = terminal => terminal.text.replace(/\d:\d\d/, '')
    await expect
      .poll(() => getTextWithoutTimer(tui) === getTextWithoutTimer(referenceTui) || getTextWithoutTimer(tui))
      .toBe(true)

    const outputOffset = referenceTui.raw.length
    await referenceTui.press(' ', '2', '6', 'j', '1')
    expect(['[2J', '[3J', '[J'].filter(erase => referenceTui.raw.slice(outputOffset).includes(`\x1b${erase}`))).toEqual(
      [],
    )
    expect(referenceTui.xterm.buffer.active.type).toBe('alternate')
  })
})

describe('the terminal', () => {
  test('is required: piped stdin prints a short error and answers no request', async () => {
    const { environment, listAnswers } = await startPendingRequests(1)
    expect(await environment.cli([], { input: '\r\r\r' })).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^[^\n]*ssh -t[^\n]*queue[^\n]*\n$/),
    })
    expect(listAnswers()).toEqual([])
  })

  test('is restored after Ctrl+C, SIGTERM, SIGHUP and an exception, and requests stay pending', async () => {
    const { environment, client } = await startPendingRequests(1)
    const preloadScript = environment.inside('throw-on-signal.cjs')
    writeFileSync(
      preloadScript,
      "process.on('SIGUSR2', () => { throw new Error('boom') }); require('fs').writeFileSync(__filename + '.pid', String(process.pid))",
    )
    for (const [trigger, status] of [
      ['\x03', 0],
      ['SIGTERM', 143],
      ['SIGHUP', 129],
      ['SIGUSR2', 1],
    ]) {
      const script = `echo before; "$0" -r "$1" "$2"; echo "status $?"; stty -a | grep -o -- '-\\?icanon'`
      const shell = environment.keep(
        new Terminal('sh', ['-c', script, process.execPath, preloadScript, BIN], {
          env: { ...environment.env, CI: 'true' },
        }),
      )
      await shell.waitFor('$ echo call-0')
      if (trigger.startsWith('SIG')) process.kill(Number(readFileSync(`${preloadScript}.pid`, 'utf8')), trigger)
      else shell.write(trigger)
      await shell.exited

      const messages = ['local: 1 request waits. .*denied after 10:00[^]*\n', 'dsh-guard-tui: boom\n'][status] ?? ''
      expect(shell.text.trim()).toMatch(new RegExp(`^before\n${messages}status ${status}\nicanon$`))
      expect(shell.xterm.modes.bracketedPasteMode).toBe(false)
      expect(shell.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThan(shell.raw.lastIndexOf('\x1b[?25l'))
    }
    expect(client.requests).toHaveLength(1)
  })

  test('is redrawn by `fg` after Ctrl+Z, SIGTSTP or SIGSTOP', async () => {
    const environment = await useEnvironment(ESCALATION)
    const shell = environment.keep(
      new Terminal('bash', ['--norc', '-i'], { env: { ...environment.env, PS1: 'ready$ ' } }),
    )
    shell.write(`sh -c 'echo $$ > ${environment.inside('pid')}; exec "$0" "$1"' '${process.execPath}' '${BIN}'\r`)
    for (const trigger of ['\x1a', 'SIGTSTP', 'SIGSTOP']) {
      await shell.waitFor('No request is waiting')
      const outputOffset = shell.raw.length
      if (trigger.startsWith('SIG')) process.kill(Number(readFileSync(environment.inside('pid'), 'utf8')), trigger)
      else shell.write(trigger)
      await waitUntil(() => shell.raw.slice(outputOffset).includes('ready$'))
      if (trigger !== 'SIGSTOP') await waitUntil(() => shell.xterm.buffer.active.type === 'normal')
      shell.write('fg\r')
      await waitUntil(
        () => shell.shows('No request is waiting') && !shell.shows('ready$'),
        () => shell.text,
      )
      await shell.answer('No request is waiting', '6', 0)
      await shell.answer('Settings', '1', 0)
    }
  })

  test('returns to the TUI after Ctrl+C at a login prompt', async () => {
    const environment = await useEnvironment(ESCALATION)
    const ssh = `#!/bin/sh\ncase "$*" in *BatchMode*) echo 'Permission denied (password).' >&2; exit 255;; esac\n[ -e "$0.seen" ] || { : > "$0.seen"; echo 'Permission denied (password).' >&2; exit 255; }\necho Password: > /dev/tty; exec sleep 60\n`
    writeFileSync(environment.inside('ssh'), ssh, { mode: 0o755 })
    const tui = environment.tui({
      args: ['--ssh', 'box'],
      env: { PATH: `${environment.stage.workspace}:${environment.env.PATH}` },
    })
    await tui.answer('L log in', 'L', 0)
    await tui.waitFor('Password:')
    tui.write('\x03')
    await tui.answer('No request is waiting', 'q', 100)
    expect(await tui.exited).toBe(0)
  })

  test('does not block other clients while suspended, and stops counting as attached', async () => {
    const { environment, client, tui, children } = await openTuiWithRequests(2)
    await tui.waitFor('Queue (2)')
    environment.setPolicy(`${ESCALATION}unattendedTimeout: 0`)
    tui.pty.kill('SIGSTOP')

    expect(await client.allow(client.requests[0])).toBe('allowed')
    expect((await children[0].done).results).toEqual(['call-0\n'])
    expect((await children[1].done).results[0]).toContain('no one answered')
  })
})
