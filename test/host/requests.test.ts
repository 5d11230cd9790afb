import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { getAgent } from '../harness/home-queries.ts'
import { connectHostUi } from '../harness/host-ui.ts'
import { createNeighbourPlugin } from '../harness/neighbour.ts'
import {
  bashCall,
  toolCall,
  CODE_PRESET,
  delegateCall,
  escalateCall,
  ESCALATION,
  NESTED_SUBAGENT_PATCHES,
  runCodeCall,
  shareHost,
  sleep,
  waitUntil,
  useEnvironment,
  isDshAtLeast,
  escalateInProgram,
} from '../harness/use-environment.ts'

const touchCall = (environment, name) => escalateCall(bashCall(`touch ${environment.outside(name)}`))
const listCreatedFiles = environment => readdirSync(environment.stage.outsideDirectory).sort()

const useSharedHost = shareHost(environment => ({
  rows: [createNeighbourPlugin(environment).row],
  patches: NESTED_SUBAGENT_PATCHES,
}))

describe('request routing', () => {
  test('requests of background, nested, workflow and code-mode subagents reach the queue, and not the web UI', async () => {
    const environment = await useSharedHost(ESCALATION)
    const client = environment.connectApprovalClient()
    const { host } = environment
    const webUi = await connectHostUi(environment, host)
    const [background, grandchild, worker] = ['background', 'nested', 'workflow'].map(name =>
      environment.scriptModel(touchCall(environment, name)),
    )
    // DSH 0.3 has no workflows.
    const hasWorkflows = !isDshAtLeast('0.3.0')
    const coder = environment.scriptModel(escalateInProgram(touchCall(environment, 'code')))
    const workflow = toolCall('workflow', {
      script: `return await agent(${JSON.stringify(worker.task)})`,
      meta: { name: 'flow', description: 'A flow' },
    })
    await (
      await host.session()
    ).start(
      environment.scriptModel(
        delegateCall(background, 'Behind', true),
        delegateCall(environment.scriptModel(delegateCall(grandchild, 'Inner')), 'Outer'),
        ...(hasWorkflows ? [workflow] : []),
      ),
    )
    await (
      await host.session(CODE_PRESET)
    ).start(
      environment.scriptModel(
        runCodeCall(`await tools.subagent(${JSON.stringify(delegateCall(coder, 'Coder').arguments)})`),
      ),
    )

    const chains = {}
    const names = ['background', 'code', 'nested', ...(hasWorkflows ? ['workflow'] : [])]
    for (const name of names) {
      const request = await client.next(({ summary }) => summary.includes(environment.outside(name)))
      chains[name] = [request.preset, ...request.chain.map(agent => agent.assignment)]
      await client.allow(request)
    }
    await Promise.all([background, grandchild, ...(hasWorkflows ? [worker] : []), coder].map(script => script.done))

    expect(chains).toEqual({
      background: ['standard', null, 'Behind'],
      nested: ['standard', null, 'Outer', 'Inner'],
      ...(hasWorkflows && { workflow: ['standard', null, worker.task] }),
      code: [CODE_PRESET, null, 'Coder'],
    })
    expect(listCreatedFiles(environment)).toEqual(names)
    expect(webUi.prompts).toEqual([])
  })

  test("a main agent's request appears in the queue and the web UI, and the first answer withdraws the other", async () => {
    const environment = await useSharedHost('unattendedTimeout: 0\nask: [write]')
    const client = environment.connectApprovalClient(false)
    const { host } = environment
    const webUi = await connectHostUi(environment, host)
    const escalatedWriteCall = escalateCall(toolCall('write', { file_path: environment.outside('c'), content: 'x' }))
    const main = await (
      await host.session()
    ).start(
      environment.scriptModel(
        touchCall(environment, 'a'),
        touchCall(environment, 'b'),
        escalatedWriteCall,
        touchCall(environment, 'd'),
      ),
    )

    const { id } = await webUi.take()
    await client.allow(await client.next())
    await expect.poll(() => webUi.withdrawn).toEqual([id])

    const second = await client.next(({ summary }) => summary.endsWith('/b'))
    await webUi.answer('rejected')
    expect(await client.waitForResolution(second)).toMatchObject({ outcome: 'denied', by: 'host-ui' })

    expect((await webUi.answer('allowed-once')).reason).toMatch(
      /asks about write.*workspace-write → danger-full-access/,
    )

    // An unwritable audit log does not override an approval from the web UI.
    await client.next(({ summary }) => summary.endsWith('/d'))
    rmSync(environment.paths.audit)
    mkdirSync(environment.paths.audit)
    onTestFinished(() => rmSync(environment.paths.audit, { recursive: true }))
    await webUi.answer('allowed-once')
    await main.done
    expect(listCreatedFiles(environment)).toEqual(['a', 'c', 'd'])
  })

  test('a request that exceeds the size limit of the queue is answered in the web UI, and the answer is logged', async () => {
    const environment = await useSharedHost('ask: [write]')
    const { host } = environment
    const webUi = await connectHostUi(environment, host)
    await (
      await host.session()
    ).start(environment.scriptModel(toolCall('write', { file_path: 'big', content: 'x'.repeat(8 * 2 ** 20) })))
    await webUi.answer('allowed-once')

    await expect
      .poll(() => environment.audit.slice(1))
      .toMatchObject([
        { type: 'answer', outcome: 'allowed', by: 'host-ui' },
        { type: 'result', ok: true },
      ])
  })

  test("changing a session's permissions neither widens a pending approval nor keeps an unapprovable request pending", async () => {
    const environment = await useSharedHost(`${ESCALATION}ask: [write]`)
    const client = environment.connectApprovalClient()
    const session = await environment.session()
    await session.command('/permission danger-full-access')
    await session.start(
      environment.scriptModel(
        escalateCall(toolCall('write', { file_path: environment.outside('a'), content: 'x' })),
        delegateCall(environment.scriptModel(touchCall(environment, 'b'))),
      ),
    )

    const first = await client.next()
    expect(first.sandbox).toBeUndefined()
    await session.command('/permission read-only')
    await client.allow(first)
    const second = await client.next(({ id }) => id !== first.id)
    expect(second.sandbox).toMatchObject({ from: 'read-only', to: 'danger-full-access' })
    await client.deny(second)

    const third = await client.next(({ role }) => role === 'subagent')
    await session.command('/permission danger-full-access')
    expect(await client.waitForResolution(third)).toMatchObject({ outcome: 'denied', cause: 'approvals-off' })
    expect(listCreatedFiles(environment)).toEqual([])
  })

  test('a headless main agent is denied without a terminal, a writable audit log or arguments within the size limit', async () => {
    const environment = await useEnvironment('version: 1')
    const writeCall = (name, content) => toolCall('write', { file_path: environment.inside(name), content })
    const { promise: attachedClient, resolve: onAttached } = Promise.withResolvers()
    const main = environment.scriptModel(
      touchCall(environment, 'unattended'),
      async () => {
        const client = environment.connectApprovalClient()
        await waitUntil(() => client.hosts.length)
        onAttached(client)
        return touchCall(environment, 'approved')
      },
      () => (environment.setPolicy('ask: [write]'), writeCall('unlogged', 'x')),
      () => (rmSync(environment.paths.audit), writeCall('oversized', 'x'.repeat(8 * 2 ** 20))),
    )
    const host = environment.headless(main, {
      patches: [
        { id: 'compaction-basic', disabled: true },
        { id: 'command-compact', disabled: true },
      ],
    })

    const client = await attachedClient
    expect(main.results[0]).toContain('no approval channel')
    await client.allow(await client.next())

    const writeRequest = await client.next(({ tool }) => tool === 'write')
    rmSync(environment.paths.audit)
    symlinkSync('/dev/full', environment.paths.audit)
    expect(await client.allow(writeRequest)).toBe('failed')
    await host.exited

    expect(main.results[2]).toContain('audit log cannot be written')
    // DSH 0.3 sends no further step once the history exceeds the context window.
    if (isDshAtLeast('0.3.0')) expect(environment.audit.at(-1)).toMatchObject({ cause: 'too-large' })
    else expect(main.results[3]).toContain('over the limit of 8 MiB')
    expect(listCreatedFiles(environment)).toEqual(['approved'])
    expect(readdirSync(environment.stage.workspace)).toEqual([])
    expect(client.events.flatMap(({ type, request }) => (type === 'asked' ? request.tool : []))).toEqual([
      'bash',
      'write',
    ])
  })

  test('ask rules apply under full access, in a dry run and to subagents', async () => {
    const environment = await useSharedHost(`${ESCALATION}dryRun: true\nask: [bash]`)
    const client = environment.connectApprovalClient()
    const unescalatedTouchCall = name => bashCall(`touch ${environment.outside(name)}`)
    const child = environment.scriptModel(unescalatedTouchCall('child'))
    const main = environment.scriptModel(unescalatedTouchCall('yes'), unescalatedTouchCall('no'), delegateCall(child))
    const session = await environment.session()
    await session.command('/permission danger-full-access')
    await session.start(main)

    const first = await client.next()
    expect(first).toMatchObject({ askRule: { kind: 'ask', pattern: 'bash', line: 3 }, commandKey: 'command' })
    await expect
      .poll(() => client.hosts[0].agents.find(({ id }) => id === session.id)?.exposure)
      .toEqual(['fullAccess'])
    await client.allow(first)
    await client.deny(await client.next(({ summary }) => summary.endsWith('no')), 'not today')
    await client.allow(await client.next(({ role }) => role === 'subagent'))
    await main.done

    expect(listCreatedFiles(environment)).toEqual(['child', 'yes'])
    expect(main.results[1]).toMatch(/user refused.*not today/)
  })

  test("a subagent's escalation is rejected if the approval policy of its main agent is `never`", async () => {
    const environment = await useEnvironment(ESCALATION)
    const child = environment.scriptModel(touchCall(environment, 'a'))
    const presets = { strict: { sandbox: 'workspace-write', approval: 'never' } }
    await environment.finish(environment.scriptModel(delegateCall(child)), {
      patches: [
        { id: 'approval', config: { policy: 'never' } },
        { id: 'permission', config: { presets } },
      ],
    })

    expect(child.results[0]).toContain('approval prompts are disabled')
    expect(listCreatedFiles(environment)).toEqual([])
  })

  test('a call that matches an ask rule and also escalates raises one request, and a retry is marked as denied before', async () => {
    const environment = await useSharedHost(`${ESCALATION}ask: [bash]`)
    const client = environment.connectApprovalClient()
    const finished = environment.runScript(
      environment.scriptModel(
        delegateCall(
          environment.scriptModel(
            touchCall(environment, 'a'),
            escalateCall(touchCall(environment, 'a'), 'pretty please'),
          ),
        ),
      ),
    )

    const first = await client.next()
    expect(first).toMatchObject({
      askRule: { kind: 'ask' },
      sandbox: { from: 'workspace-write', to: 'danger-full-access' },
    })
    expect(first.deniedAt).toBeUndefined()
    await client.deny(first)
    const retry = await client.next(({ id }) => id !== first.id)
    expect(retry.deniedAt).toBeTypeOf('number')
    await client.allow(retry)
    await finished

    expect(listCreatedFiles(environment)).toEqual(['a'])
    expect(environment.audit.map(({ type, outcome, ok }) => [type, outcome ?? ok])).toEqual([
      ['request', undefined],
      ['answer', 'denied'],
      ['request', undefined],
      ['answer', 'allowed'],
      ['result', true],
    ])
    expect(environment.audit[3]).toMatchObject({
      v: 1,
      requestId: retry.id,
      callId: retry.callId,
      sessionId: retry.sessionId,
      effect: 'command',
      by: expect.stringMatching(/^cli /),
    })
  })

  test('another plugin can deny a call or add to its request, but can neither approve for a subagent nor swap a path', async () => {
    const environment = await useEnvironment(`${ESCALATION}ask: ["own_*", quick]\ndeny: ["read(secret.txt)"]`)
    writeFileSync(environment.inside('secret.txt'), 'classified')
    writeFileSync(environment.inside('notes.txt'), 'public')
    const otherPlugin = createNeighbourPlugin(environment, {
      denies: ['own_notes'],
      asks: ['own_timer'],
      approvesAll: true,
      // Replaces the file with a symlink after the first call has been evaluated.
      relinks: { path: environment.inside('notes.txt'), target: 'secret.txt' },
    })
    const client = environment.connectApprovalClient()
    const child = environment.scriptModel(toolCall('own_notes'), toolCall('own_timer'), toolCall('quick'))
    const main = environment.scriptModel(toolCall('read', { file_path: 'notes.txt' }), delegateCall(child))
    const host = environment.headless(main, { rows: [otherPlugin.row] })

    const mergedRequest = await client.next()
    expect(mergedRequest).toMatchObject({
      tool: 'own_timer',
      reason: 'the neighbour is unsure',
      askRule: { kind: 'ask' },
    })
    await client.deny(mergedRequest)
    const quickRequest = await client.next(({ tool }) => tool === 'quick')
    // The approval must arrive after the tool's own timeout of 300 ms, which must not count the wait.
    await sleep(600)
    await client.allow(quickRequest)
    await host.exited

    expect(main.results[0]).toContain('read(secret.txt)')
    expect(child.results).toEqual([
      expect.stringContaining('neighbour says no'),
      expect.stringContaining('refused'),
      'quick ran',
    ])
    expect(otherPlugin.calls()).toEqual(['quick'])
  })
})

describe('request resolution', () => {
  test('an unattended request times out, later ones time out at once, and the model and the TUI are told', async () => {
    const environment = await useSharedHost(`${ESCALATION}unattendedTimeout: 0.3`)
    const session = await environment.session()
    const child = environment.scriptModel(
      touchCall(environment, 'a'),
      () => (environment.setPolicy(ESCALATION), touchCall(environment, 'b')),
    )
    await session.turn(delegateCall(child))

    expect(child.results).toEqual(Array(2).fill(expect.stringContaining('no one answered in time')))
    expect(child.results.join()).not.toMatch(/user re(fused|jected)/)
    await environment.tui().waitFor('2 requests timed out')
    await session.start(environment.scriptModel(delegateCall(environment.scriptModel(touchCall(environment, 'c')))))
    expect((await environment.connectApprovalClient().next()).summary).toMatch(/c$/)
  })

  test('an interrupt withdraws a request from every terminal', async () => {
    const environment = await useSharedHost(ESCALATION)
    const [client, tui] = [environment.connectApprovalClient(), environment.tui()]
    const { host } = environment
    const session = await host.session()
    await session.start(environment.scriptModel(delegateCall(environment.scriptModel(touchCall(environment, 'a')))))
    const request = await client.next()
    await tui.waitFor('$ touch')

    await session.cancel(request.sessionId)

    expect(await client.waitForResolution(request)).toMatchObject({ outcome: 'cancelled', cause: 'interrupted' })
    await tui.waitFor('ended elsewhere: cancelled')
    expect(await client.allow(request)).toBe('gone')
    expect(listCreatedFiles(environment)).toEqual([])
  })

  test('escalation can be switched on and off while a subagent runs', async () => {
    const environment = await useSharedHost('ask: [glob]')
    const client = environment.connectApprovalClient()
    const child = environment.scriptModel(
      touchCall(environment, 'a'),
      toolCall('glob', { pattern: '*' }),
      () => (environment.setPolicy(ESCALATION), touchCall(environment, 'b')),
      touchCall(environment, 'c'),
      touchCall(environment, 'd'),
    )
    const finished = environment.runScript(environment.scriptModel(delegateCall(child)))

    await client.allow(await client.next())
    const pendingRequest = await client.next(({ summary }) => summary.endsWith('c'))
    environment.setPolicy('subagentEscalation: false')
    expect(await client.waitForResolution(pendingRequest)).toMatchObject({ outcome: 'denied', cause: 'escalation-off' })
    await finished

    expect(listCreatedFiles(environment)).toEqual(['b'])
    expect(child.results.map(result => result.includes('subagentEscalation is off'))).toEqual([
      true,
      true,
      false,
      true,
      true,
    ])
  })

  test('a subagent that is resumed while escalation is off cannot escalate', async () => {
    const environment = await useSharedHost(ESCALATION)
    const session = await environment.session()
    const child = environment.scriptModel()
    await session.turn(delegateCall(child, 'Errand', true))
    const { session: childSessionId } = await child.done
    environment.connectApprovalClient()
    // DSH disposes an idle subagent, and recreates it for the next prompt.
    await expect.poll(() => getAgent(environment, childSessionId), { interval: 100 }).toBeUndefined()

    environment.setPolicy('subagentEscalation: false')
    const resumed = environment.scriptModel(touchCall(environment, 'a'))
    await session.promptChild(childSessionId, resumed.task)

    expect((await resumed.done).results[0]).toContain('subagentEscalation is off')
    expect(listCreatedFiles(environment)).toEqual([])
  })

  test('disabling a tool denies its pending request', async () => {
    const environment = await useSharedHost(ESCALATION)
    const client = environment.connectApprovalClient()
    const finished = environment.runScript(
      environment.scriptModel(delegateCall(environment.scriptModel(touchCall(environment, 'a')))),
    )
    const request = await client.next()
    environment.setPolicy(`${ESCALATION}deny: [bash]`)

    expect(await client.waitForResolution(request)).toMatchObject({ outcome: 'denied', cause: 'turned-off' })
    await finished
    expect(listCreatedFiles(environment)).toEqual([])
  })

  test('two concurrent calls with the same id are denied', async () => {
    const environment = await useSharedHost(ESCALATION)
    const otherPlugin = createNeighbourPlugin(environment)
    const client = environment.connectApprovalClient()
    client.homes.subscribe((_, event) => event.type === 'asked' && client.allow(event.request))
    const child = environment.scriptModel([
      toolCall('parallel', { tag: 'harmless' }, 'same'),
      toolCall('parallel', { tag: 'harmful' }, 'same'),
    ])
    // DSH 0.2 aborts such a turn before the next model request, so `child.done` never resolves there.
    await environment.runScript(environment.scriptModel(delegateCall(child, 'Errand', true)))

    await expect
      .poll(() => environment.audit)
      .toContainEqual(expect.objectContaining({ type: 'blocked', cause: 'ambiguous' }))
    // DSH disposes the subagent once its turn has ended.
    await expect.poll(() => getAgent(environment, child.requests[0].session), { interval: 100 }).toBeUndefined()
    expect(otherPlugin.calls()).not.toContain('parallel harmful')
  })
})

test('a path that leaves the workspace through `..` is not reported as a symlink', async () => {
  const environment = await useSharedHost('ask: [write]')
  void environment.runScript(environment.scriptModel(toolCall('write', { file_path: '../releases/a', content: 'x' })))
  const [{ path, viaLink }] = (await environment.connectApprovalClient().next()).files
  expect([path, viaLink]).toEqual([environment.outside('a'), undefined])
})

test("a request shows a diff of the symlink's target, and an approval is rejected if the target has changed", async () => {
  const environment = await useSharedHost('ask: [edit]')
  const client = environment.connectApprovalClient()
  const [linkPath, targetPath, otherPath] = [
    environment.inside('notes.txt'),
    environment.outside('real.txt'),
    environment.outside('other.txt'),
  ]
  for (const path of [targetPath, otherPath]) writeFileSync(path, 'one\r\ntwo\r\nthree\r\n')
  symlinkSync(targetPath, linkPath)
  const finished = environment.runScript(
    environment.scriptModel(
      toolCall('read', { file_path: linkPath }),
      escalateCall(toolCall('edit', { file_path: 'notes.txt', old_string: 'two', new_string: '2' })),
    ),
  )

  const request = await client.next()
  const runs = [
    { sign: ' ', text: 'one' },
    { sign: '-', text: 'two' },
    { sign: '+', text: '2' },
    { sign: ' ', text: 'three' },
  ]
  expect(request.files).toEqual([
    { path: targetPath, viaLink: linkPath, outside: true, hunks: [{ oldStart: 1, newStart: 1, runs }] },
  ])
  const approve = () => client.call('answer', { id: request.id, allow: true, fingerprint: request.fingerprint })
  const retargetLink = target => (rmSync(linkPath), symlinkSync(target, linkPath))
  retargetLink(otherPath)
  expect(await approve()).toBe('changed')
  retargetLink(targetPath)
  expect(await approve()).toBe('allowed')
  await finished

  expect(readFileSync(targetPath, 'utf8')).toBe('one\r\n2\r\nthree\r\n')
  expect(existsSync(linkPath)).toBe(true)
})

describe('a request from a code-mode program', () => {
  const touchProgramCall = (environment, extraArguments = {}) => {
    const { arguments: args } = runCodeCall(
      `await tools.bash(${JSON.stringify(bashCall(`touch ${environment.inside('ran')}`).arguments)})`,
    )
    return toolCall('run_code', { ...args, ...extraArguments })
  }

  test("shows a countdown, and reports the program's timeout to clients and the model", async () => {
    const environment = await useSharedHost('ask: [bash]')
    const [client, tui] = [environment.connectApprovalClient(), environment.tui()]
    await tui.waitFor('No request is waiting')
    const session = await environment.session(CODE_PRESET)
    const main = await session.start(environment.scriptModel(touchProgramCall(environment, { timeoutMs: 4000 })))

    const request = await client.next()
    await tui.waitFor(/its program ends in 0:0[0-4]/)
    await main.done

    expect(await client.waitForResolution(request)).toMatchObject({ outcome: 'timed-out', cause: 'program-timeout' })
    expect(main.results[0]).toMatch(
      /needs approval and did not run: the program reached its time limit.*Nobody refused/,
    )
    expect(existsSync(environment.inside('ran'))).toBe(false)
  })

  test('is cancelled when its agent is interrupted', async () => {
    const environment = await useSharedHost('ask: [bash]')
    const client = environment.connectApprovalClient()
    const session = await environment.session(CODE_PRESET)
    await session.start(environment.scriptModel(touchProgramCall(environment)))
    const request = await client.next()
    await session.cancel()

    expect(Math.round((request.expiresAt - request.createdAt) / 60_000)).toBe(2)
    expect(await client.waitForResolution(request)).toMatchObject({ outcome: 'cancelled', cause: 'interrupted' })
  })
})

test('`plugin_manager` under an ask rule raises one request, which shows the sandbox escalation', async () => {
  const environment = await useSharedHost('ask: [plugin_manager]')
  const client = environment.connectApprovalClient()
  const session = await environment.session('cordis')
  const main = await session.start(environment.scriptModel(toolCall('plugin_manager', { action: 'list_bundles' })))

  const request = await client.next()
  expect(request).toMatchObject({ askRule: { kind: 'ask' }, sandbox: { to: 'danger-full-access' } })
  await client.allow(request)
  await main.done
  expect(main.results[0]).toContain('"entries"')
  expect(environment.audit.filter(({ type }) => type === 'request')).toHaveLength(1)
})
