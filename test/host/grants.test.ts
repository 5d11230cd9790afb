import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { runCommand } from '../harness/run-command.ts'
import {
  bashCall,
  delegateCall,
  escalateCall,
  ESCALATION,
  readLines,
  shareHost,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const useShared = shareHost()

test('a grant applies to its own session only, until it is revoked or expires', async () => {
  const environment = await useShared(`${ESCALATION}ask: [bash]`)
  const client = environment.connectApprovalClient()
  const { host } = environment
  const [grantedSession, otherSession] = [await host.session(), await host.session()]
  /** Makes a call that must ask. Answers it with `allow ...options`, or denies it if there are no `options`. */
  const answerCall = async (session, ...options) => {
    const script = await session.start(environment.scriptModel(bashCall('git tag -l a')))
    const request = await client.next()
    const output =
      options.length > 0 ? await environment.cli(['allow', request.id, ...options]) : await client.deny(request)
    if (output.status) await client.deny(request)
    await script.done
    return { request, output }
  }
  const listGrants = async () => (await runCommand(environment, ['grants', '--json'])).json

  expect((await answerCall(grantedSession, '--grant', 'bash(ls *)')).output.stderr).toContain('do not cover')
  const { request } = await answerCall(grantedSession, '--grant', 'bash(git tag *)')
  expect(request.proposals).toEqual(['bash(git tag *)'])
  const child = environment.scriptModel(bashCall('git tag -l b'))
  await grantedSession.turn(delegateCall(child))
  await answerCall(otherSession)
  const [grant] = await listGrants()
  expect(grant).toMatchObject({ rule: 'bash(git tag *)', scope: 'session', hits: 1 })

  await environment.cli(['revoke', grant.id])
  await answerCall(grantedSession, '--grant', 'bash(git *)', '--for', '1s')
  await waitUntil(() => environment.audit.some(({ change }) => change === 'expired'))
  expect(await listGrants()).toEqual([])
  await answerCall(grantedSession)
  expect(
    environment.audit.flatMap(({ type, change }) => (type === 'grant' ? change : type === 'spared' ? type : [])),
  ).toEqual(['made', 'spared', 'revoked', 'made', 'expired'])
})

test('in the TUI, s proposes the exact command for an escalation, and only y grants it', async () => {
  const environment = await useShared(ESCALATION)
  const [first, second] = [environment.outside('a'), environment.outside('b')]
  const tui = environment.tui()
  const removeCall = escalateCall(bashCall(`rm -rf ${first}`))
  const main = environment.scriptModel(removeCall, removeCall, escalateCall(bashCall(`touch ${second}`)))
  const done = environment.runScript(main)
  await tui.answer('risky', 's', 100)
  await tui.answer('outside the sandbox, unasked', 'y', 100)
  await tui.answer('$ touch', 'escape')
  await done
  expect([environment.audit.filter(({ type }) => type === 'request').length, existsSync(second)]).toEqual([2, false])
})

test('the scope "always" is offered only if the saved rule would take effect', async () => {
  const environment = await useShared('ask: [bash, "bash(git push:*)"]')
  const tui = environment.tui()
  const done = environment.runScript(
    environment.scriptModel(bashCall('git push nowhere'), bashCall('git init'), bashCall('git init -q')),
  )
  const cycleScopes = async cardText => {
    await tui.answer(cardText, 's')
    await tui.answer('▸ h', 'tab', 0)
    await tui.answer('▸ a', 'tab', 0)
    await tui.waitUntilGone('▸ a')
  }
  await cycleScopes('$ git push')
  expect([tui.shows('▸ h'), tui.shows('always')]).toEqual([true, false])
  await tui.answer('git push', 'y')
  expect((await runCommand(environment, ['grants'])).stdout).toMatch(/ends in (?:5\d|1h)/)

  await cycleScopes('$ git init')
  await tui.answer('▸ p', 'tab', 0)
  await tui.answer('▸ A', 'y', 0)
  await done
  expect(parse(environment.policy).allow).toEqual([
    { rule: 'bash(git init *)', except: ['group:risky', 'group:secrets'] },
  ])
  expect(environment.audit.filter(({ type }) => type === 'request')).toHaveLength(2)
})

test('the notify command runs for a request with no client attached, and an unknown tool creates no request', async () => {
  const environment = await useShared('version: 1')
  const notificationPath = environment.outside('notice')
  environment.setPolicy(`ask: [bash]\nnotify: cat > ${notificationPath}`)
  const main = environment.scriptModel({ name: 'Bash', arguments: {} }, bashCall('echo $(id)'))
  await (await environment.session()).start(main)
  await waitUntil(() => readLines(notificationPath).length > 0)
  expect(JSON.parse(readLines(notificationPath)[0])).toMatchObject({ tool: 'bash', summary: 'echo $(id)', waiting: 1 })
  expect(main.results[0]).toContain('unknown tool')
})

test('timed-out requests are reported once, even after their host has exited', async () => {
  const environment = await useEnvironment('ask: [bash]\nunattendedTimeout: 0')
  await environment.finish(environment.scriptModel(bashCall('make a'), bashCall('make b')))
  const client = environment.connectApprovalClient()
  expect(await waitUntil(() => client.events.find(event => event.type === 'missed'))).toMatchObject({ count: 2 })
  expect(existsSync(environment.paths.missed)).toBe(false)
})
