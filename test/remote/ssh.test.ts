import { appendFileSync, existsSync, readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { PROTOCOL_VERSION } from '../../src/ipc/rpc.ts'
import { connectOverSsh, HAS_SSHD } from '../harness/sshd.ts'
import { Terminal } from '../harness/terminal.ts'
import {
  bashCall,
  delegateCall,
  escalateCall,
  ESCALATION,
  shareHost,
  useEnvironment,
} from '../harness/use-environment.ts'

const isSkipped = !HAS_SSHD && !process.env.REQUIRE_SSHD
if (isSkipped) console.warn('The SSH tests are skipped: /usr/sbin/sshd is not installed.')

const [useRemoteHost, useLocalHost] = [shareHost(), shareHost()]

/** The remote home has a running host. The local home has one only if `useLocal` is `useLocalHost`. */
async function useSshEnvironments(policy = 'remotes: [box]', useLocal = useEnvironment) {
  const [local, remote] = await Promise.all([useLocal(ESCALATION + policy), useRemoteHost(ESCALATION)])
  return { local, remote, link: await connectOverSsh(local, remote) }
}
/** A subagent requests approval to create the file `name`. Resolves when its main agent has finished. */
function startRequest(environment, name) {
  const child = environment.scriptModel(escalateCall(bashCall(`touch ../releases/${name}`)))
  return environment.runScript(environment.scriptModel(delegateCall(child)))
}
const listCreatedFiles = environment => readdirSync(environment.stage.outsideDirectory)

describe.skipIf(isSkipped)('over a real sshd', () => {
  test('the queue lists local and remote requests, and the other screens act on the selected home', async () => {
    const { local, remote } = await useSshEnvironments(undefined, useLocalHost)
    const tui = local.tui({ columns: 120 })
    const done = [startRequest(remote, 'there')]
    await tui.waitFor('$ touch ../releases/there')
    done.push(startRequest(local, 'here'))
    await tui.waitFor(/Queue \(2\)[^]*box[^]*local/)
    await tui.answer('bash · box · app', 'enter')
    await tui.answer('$ touch ../releases/here', 'enter')
    await Promise.all(done)
    expect([listCreatedFiles(remote), listCreatedFiles(local)]).toEqual([['there'], ['here']])
    expect(remote.audit.find(record => record.type === 'answer').by).toMatch(/^tui .* \(ssh\)$/)

    await tui.press('2', 'H')
    await tui.waitFor(/home: box[^]*▸ standard/)
    await tui.press('enter', 'j', 'enter')
    await expect.poll(() => remote.policy).toContain('subagents: lazy-mcp')
    // A draft is saved to the home that it was opened on, even if another home has been selected since.
    await tui.press('3', 'n', 'draft', 'enter', '4', 'H', '3', 's', 'enter')
    await expect.poll(() => remote.policy).toContain('draft')
    expect(local.policy).not.toMatch(/presets|draft/)
  })

  test("the TUI never becomes the ControlMaster, so its exit cannot close the user's own sessions", async () => {
    const { local, link } = await useSshEnvironments()
    const socket = join(dirname(link.config), 'master')
    appendFileSync(link.config, ` ControlMaster auto\n ControlPath ${socket}\n`)
    const tui = local.tui()
    await tui.waitFor('No request')
    await tui.press('6', 'H')
    await tui.waitFor('Relay')

    expect(existsSync(socket)).toBe(false)
  })

  test('`ssh -t` runs the TUI on the remote, and `ssh` without `-t` prints a hint', async () => {
    const { local, remote, link } = await useSshEnvironments('')
    const done = startRequest(remote, 'x')
    const sshWithoutTty = local.keep(new Terminal(link.ssh, ['box', 'dsh-guard-tui'], { env: local.env }))
    expect(await sshWithoutTty.exited).toBe(1)
    expect(sshWithoutTty.text).toContain('ssh -t')

    await local
      .keep(new Terminal(link.ssh, ['-t', 'box', 'dsh-guard-tui'], { env: local.env }))
      .answer('$ touch', 'enter')
    await done
    expect(listCreatedFiles(remote)).toEqual(['x'])
  })

  test('the commands work with --ssh', async () => {
    const { local, remote } = await useSshEnvironments('')
    const runCli = (...args) => local.cli([...args, '--ssh', 'box'], { env: { EDITOR: 'echo "deny: [grep]" >>' } })
    const done = startRequest(remote, 'x')
    await remote.connectApprovalClient(false).next()

    expect((await runCli('edit')).status).toBe(0)
    expect(remote.policy).toBe(`${ESCALATION}deny: [grep]\n`)
    expect((await runCli('explain', 'grep', '--json')).json).toMatchObject({ state: 'off', rule: { line: 2 } })
    expect((await runCli('scan', '--json')).json.presets[0].totals.off).toBe(1)
    expect((await runCli('check', '--strict')).status).toBe(0)
    expect((await runCli('status', '--json')).json).toMatchObject({
      ok: true,
      home: remote.stage.home,
      hosts: [{ pid: remote.host.child.pid }],
    })
    expect((await runCli('install')).stderr).toContain('Put dsh on PATH')
    const [request] = (await runCli('queue', '--json')).json
    expect(request).toMatchObject({ home: 'box', tool: 'bash' })
    expect((await runCli('allow', request.id)).status).toBe(0)
    await done
    expect((await runCli('audit', '--json')).json.at(-1)).toMatchObject({ type: 'result', ok: true })
  })

  test('a grant is created, listed and revoked with --ssh', async () => {
    const { local, remote } = await useSshEnvironments('')
    remote.setPolicy('ask: [bash]')
    const runCli = (...args) => local.cli([...args, '--ssh', 'box'])
    const client = remote.connectApprovalClient()
    const script = await (
      await remote.session()
    ).start(remote.scriptModel(bashCall('git tag a'), bashCall('git tag b')))
    await runCli('allow', (await client.next()).id, '--grant', 'bash(git tag *)')
    await script.done
    const [grant] = (await runCli('grants', '--json')).json
    expect([grant.hits, (await runCli('revoke', grant.id)).status, (await runCli('grants', '--json')).json]).toEqual([
      1,
      0,
      [],
    ])
  })

  test('the Agents screen and the agent commands work on a remote home', async () => {
    const { local, remote } = await useSshEnvironments()
    const countRequests = async () => (await local.cli(['stats', '--json', '--ssh', 'box'])).json.requests
    const initialRequestCount = await countRequests()
    const tui = local.tui({ columns: 120 })
    void startRequest(remote, 'x')
    await tui.answer('$ touch', '7', 0)
    await tui.waitFor(/box · Host[^]*└ Errand +\? waiting/)
    const child = (await local.cli(['agents', '--json'])).json.find(({ state }) => state === 'waiting')
    expect((await local.cli(['stop', child.id])).status).toBe(0)
    await tui.waitUntilGone('? waiting')
    expect([listCreatedFiles(remote), await countRequests()]).toEqual([[], initialRequestCount + 1])
  })

  test.each(['sshPid', 'relayPid'])(
    'the connection is re-established after the process of %s is killed',
    async pidGetter => {
      const { local, remote, link } = await useSshEnvironments()
      const done = startRequest(remote, 'x')
      const tui = local.tui()
      await tui.waitFor('$ touch')
      process.kill(link[pidGetter](), 'SIGKILL')

      await tui.waitFor('link down')
      await expect.poll(() => tui.raw).toContain('The link to box is lost')
      await tui.waitUntilGone('link down')
      await tui.answer('$ touch', 'enter')
      await done
      expect([listCreatedFiles(remote), tui.bells]).toEqual([['x'], 1])
    },
  )

  test('a stalled connection does not block local requests, is detected, and its answer is never replayed', async () => {
    const { local, remote, link } = await useSshEnvironments(undefined, useLocalHost)
    const done = startRequest(remote, 'there')
    const tui = local.tui()
    await tui.waitFor('$ touch ../releases/there')
    const suspendedPid = link.sshPid()
    process.kill(suspendedPid, 'SIGSTOP')
    await tui.answer('$ touch ../releases/there', 'enter')

    const localDone = startRequest(local, 'here')
    await tui.answer('Queue (2)', 'j', 0)
    await tui.answer('$ touch ../releases/here', 'enter')
    await localDone
    expect(listCreatedFiles(local)).toEqual(['here'])

    await expect.poll(() => link.sshPid()).not.toBe(suspendedPid)
    await tui.waitUntilGone('link down')
    // A replayed approval would reach the host before this denial, which uses the same connection.
    await tui.answer('$ touch ../releases/there', 'escape')
    await done
    expect(remote.audit.filter(record => record.type === 'answer')).toMatchObject([{ outcome: 'denied' }])
    expect(listCreatedFiles(remote)).toEqual([])
  })

  test('a relay whose client is suspended stops counting as attached', async () => {
    const { local, remote, link } = await useSshEnvironments()
    const done = startRequest(remote, 'x')
    await local.tui().waitFor('$ touch')
    const [tui, ssh] = [local.running.at(-1).pty.pid, link.sshPid()]
    onTestFinished(() => process.kill(ssh, 'SIGKILL'))
    for (const pid of [tui, ssh]) process.kill(pid, 'SIGSTOP')
    remote.setPolicy(`${ESCALATION}unattendedTimeout: 0`)

    await done
    expect(remote.audit.at(-1)).toMatchObject({ outcome: 'timed-out' })
  })

  test('host key and passphrase prompts appear before the TUI starts, and again when L is pressed', async () => {
    const { local, remote, link } = await useSshEnvironments('')
    void startRequest(remote, 'x')
    await remote.connectApprovalClient(false).next()
    const tui = local.tui({ args: ['--ssh', 'stranger', '--ssh', 'locked'] })
    await tui.waitFor('continue connecting')
    expect(tui.xterm.buffer.active.type).toBe('normal')
    tui.write('yes\r')
    await tui.waitFor('Enter passphrase')
    tui.write('open sesame\r')
    await tui.waitFor('2 hosts')

    process.kill(link.sshPid(), 'SIGKILL')
    await tui.answer('locked wants a login', 'L', 0)
    await tui.waitFor(/Enter passphrase.*:\s*$/)
    tui.write('open sesame\r')
    await tui.waitFor('2 hosts')
  })

  test('reports a remote that lacks the command, is too old or sends malformed data, and escapes its output', async () => {
    const buildPrintCommand = (...lines) =>
      JSON.stringify(`printf '%s\\n' ${lines.map(line => `'${line}'`).join(' ')}; cat >/dev/null; :`)
    const buildGreeting = protocol => `dsh-guard-tui relay {"protocol":${protocol}}`
    const { local } = await useSshEnvironments(`remotes:
  - { host: missing, command: no-such-command }
  - { host: old, command: ${buildPrintCommand(buildGreeting(0))} }
  - { host: malformed, command: ${buildPrintCommand(buildGreeting(PROTOCOL_VERSION), '{"method":"event","params":{"type":"asked","host":"1","request":{"id":5}}}')} }
  - { host: escapes, command: "printf '\\\\033]0;x\\\\007' >&2; exit 3; :" }`)
    const { status, stdout, stderr } = await local.cli(['queue', '--count'])

    expect([status, stdout]).toEqual([1, '0\n'])
    expect(stderr).toMatch(
      /missing cannot run.*`command:`[^]*on old is too old[^]*malformed sent something[^]*escapes cannot be reached: \\x1b\]0;x\\x07/,
    )
  })
})

test('an SSH destination is never interpreted as an option or as shell code', async () => {
  const environment = await useEnvironment()
  const markerFile = environment.outside('mark')
  for (const host of [`-oProxyCommand=touch ${markerFile}`, `box;touch ${markerFile}`, `$(touch ${markerFile})`]) {
    expect(await environment.cli(['status', `--ssh=${host}`])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not an ssh destination'),
    })
  }
  expect(existsSync(markerFile)).toBe(false)
})

test('the relay sends JSON-RPC replies, including for malformed messages and after stdin has closed', async () => {
  const environment = await useEnvironment('version: 1')
  const input = [
    { jsonrpc: '2.0', method: 'readPolicy' },
    { jsonrpc: '2.0', id: 'a', method: 'audit', params: { direction: 'newer' } },
    { jsonrpc: '2.0', id: 'b', method: 'answer', params: { id: 'x', allow: 'yes' } },
    { jsonrpc: '2.0', id: 'c', method: 'nothing' },
    { id: 'd' },
    [{ jsonrpc: '2.0', id: 'e', method: 'policyVersions' }],
    7,
  ]
  const { stdout } = await environment.cli(['relay'], {
    input: `${input.map(each => JSON.stringify(each)).join('\n')}\n{\n`,
  })
  const replies = stdout.split('\n').flatMap(line => (/^[[{]/.test(line) ? JSON.parse(line) : []))
  expect(replies.map(({ id, error }) => `${id} ${error?.code ?? 'ok'}`).sort()).toEqual([
    'a ok',
    'b -32602',
    'c -32601',
    'd -32600',
    'e ok',
    'null -32600',
    'null -32700',
  ])
})
