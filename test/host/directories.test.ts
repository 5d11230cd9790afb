import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import {
  bashCall,
  toolCall,
  delegateCall,
  escalateCall,
  ESCALATION,
  shareHost,
  isDshAtLeast,
} from '../harness/use-environment.ts'

const writeCall = (path, content = 'new\n') => escalateCall(toolCall('write', { file_path: path, content }))

const useShared = shareHost()

test('the request card shows the resolved path when `..` follows a symlink', async () => {
  const environment = await useShared(ESCALATION)
  mkdirSync(environment.outside('deep'))
  symlinkSync(environment.outside('deep'), environment.inside('link'))
  const client = environment.connectApprovalClient()
  const done = environment.runScript(
    environment.scriptModel(delegateCall(environment.scriptModel(writeCall('link/../notes.txt')))),
  )

  const request = await client.next()
  await client.allow(request)
  await done

  const [{ path, outside }] = request.files
  expect(readFileSync(path, 'utf8')).toBe('new\n')
  expect([path, outside]).toEqual([environment.outside('notes.txt'), true])
})

test('a workdir that is a symlink out of the workspace is resolved on the request card and in the audit log', async () => {
  const environment = await useShared('ask: [bash]')
  symlinkSync(environment.stage.outsideDirectory, environment.inside('build'))
  const [client, tui] = [environment.connectApprovalClient(), environment.tui({ columns: 200 })]
  const main = environment.scriptModel(toolCall('bash', { command: 'pwd -P', description: 'Look', workdir: 'build' }))
  const done = environment.runScript(main)

  const request = await client.next()
  await tui.waitFor(`It runs in ${environment.stage.outsideDirectory}, outside the workspace.`)
  await client.allow(request)
  await done

  expect(main.results).toEqual([`${environment.stage.outsideDirectory}\n`])
  expect(environment.audit[0]).toMatchObject({
    type: 'request',
    cwd: environment.stage.outsideDirectory,
    cwdOutside: true,
  })
})

test('the working directory of a persistent shell is reported as unknown', async () => {
  const environment = await useShared('ask: [bash]')
  const client = environment.connectApprovalClient()
  await (await environment.session('minimal')).start(environment.scriptModel(toolCall('bash', { command: 'ls' })))

  expect((await client.next()).folder).toMatchObject({ unknown: true })
})

// DSH 0.3 has neither `working_directory` nor a subagent's `cwd`.
describe.skipIf(isDshAtLeast('0.3.0'))('an agent with a changed working directory', () => {
  const DIRECTORY_CHANGES = {
    'subagent({ cwd })': (environment, steps) => {
      const delegation = delegateCall(environment.scriptModel(...steps))
      return [{ ...delegation, arguments: { ...delegation.arguments, cwd: '../releases' } }]
    },
    'working_directory({ cd })': (environment, steps) => [
      delegateCall(environment.scriptModel(toolCall('working_directory', { cd: '../releases' }), ...steps)),
    ],
  }

  test.each(Object.keys(DIRECTORY_CHANGES))(
    'after %s, the request card shows the new directory, and approval writes the file shown',
    async method => {
      const environment = await useShared(ESCALATION)
      writeFileSync(environment.inside('notes.txt'), 'inside\n')
      writeFileSync(environment.outside('notes.txt'), 'outside\n')
      const tui = environment.tui({ columns: 200 })
      const steps = [
        toolCall('read', { file_path: 'notes.txt' }),
        writeCall('notes.txt'),
        escalateCall(bashCall('rm -rf build')),
      ]
      const done = environment.runScript(environment.scriptModel(...DIRECTORY_CHANGES[method](environment, steps)))

      await tui.waitFor(/releases\/notes.txt .*\n.* ! outside the workspace\n.* - outside\n.* \+ new/)
      await tui.answer('+ new', 'enter')
      await tui.answer(`It runs in ${environment.stage.outsideDirectory}, outside the workspace.`, 'escape')
      await done

      expect(
        [environment.inside('notes.txt'), environment.outside('notes.txt')].map(path => readFileSync(path, 'utf8')),
      ).toEqual(['inside\n', 'new\n'])
      expect(environment.audit.filter(({ type }) => type === 'request')).toMatchObject([
        {
          summary: environment.outside('notes.txt'),
          files: [{ path: environment.outside('notes.txt'), outside: true }],
        },
        { summary: 'rm -rf build', cwd: environment.stage.outsideDirectory, cwdOutside: true },
      ])
    },
  )

  test('falls back to the workspace when the directory is deleted, and an approval for the old one is rejected', async () => {
    const environment = await useShared('ask: [bash]')
    mkdirSync(environment.inside('scratch'))
    const client = environment.connectApprovalClient()
    const done = environment.runScript(
      environment.scriptModel(toolCall('working_directory', { cd: 'scratch' }), bashCall('touch here')),
    )

    const { id, fingerprint, folder: directory } = await client.next()
    rmSync(environment.inside('scratch'), { recursive: true })
    expect(await client.call('answer', { id, allow: true, fingerprint })).toBe('changed')
    const updatedRequest = await client.next()
    await client.allow(updatedRequest)
    await done

    expect([directory.path, updatedRequest.folder.path]).toEqual([
      environment.inside('scratch'),
      environment.stage.workspace,
    ])
    expect(existsSync(environment.inside('here'))).toBe(true)
  })
})
