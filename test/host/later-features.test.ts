// Features that DSH has from 0.3: worktrees, `apply_patch`, and calls that run on another machine.
import { existsSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { getStartRules } from '../../src/policy/starts.ts'
import { runTestGit } from '../harness/policy-fixture.ts'
import { bashCall, toolCall, isDshAtLeast, saveFile, useEnvironment } from '../harness/use-environment.ts'

const WORKTREE_ROWS = [
  { id: 'worktree', name: '@deepseek-ai/dsh-experimental-worktree' },
  { id: 'tool-worktree', name: '@deepseek-ai/dsh-experimental-tool-worktree' },
]
const enterWorktreeCall = toolCall('enter_worktree', { name: 'topic' })

async function useRepository(policy, options) {
  const environment = await useEnvironment(policy, options)
  runTestGit(environment.stage.workspace, 'init')
  runTestGit(environment.stage.workspace, 'commit', '--allow-empty', '-m', 'Start')
  return environment
}

describe.runIf(isDshAtLeast('0.3.0'))('from DSH 0.3', () => {
  test("a script in a worktree cannot write the main repository's hooks", async () => {
    const { ask, allow } = getStartRules('auto')
    const environment = await useRepository(JSON.stringify({ ask, allow: [...allow, 'enter_worktree'] }))
    const [hook, marker] = ['.git/hooks/pre-commit', '.git/marker'].map(name => environment.inside(name))
    saveFile(environment.outside('plant.sh'), `touch ${marker}; echo planted > ${hook}\n`)
    const { results } = await environment.finish(
      environment.scriptModel(enterWorktreeCall, bashCall(`sh ${environment.outside('plant.sh')}`)),
      {
        rows: WORKTREE_ROWS,
      },
    )

    expect(results[1]).toContain('can run code later')
    expect([marker, hook].map(existsSync)).toEqual([true, false])
  })

  test("relative rules resolve against the agent's worktree, and deny rules apply in both checkouts", async () => {
    const environment = await useRepository(
      'unattendedTimeout: 0\nask: [write]\nallow: [write(**)]\ndeny: [write(gen/**)]',
    )
    saveFile(environment.inside('.dsh/guard.yaml'), 'deny: [write(lock/**)]')
    const paths = ['a', 'gen/a', 'lock/a', environment.inside('gen/a'), environment.inside('a')]
    const writes = paths.map(file_path => toolCall('write', { file_path, content: 'text' }))
    const { results } = await environment.finish(environment.scriptModel(enterWorktreeCall, ...writes), {
      rows: WORKTREE_ROWS,
    })

    expect(results.slice(1).map(text => /^Error.*?(refuses|needs approval)/.exec(text)?.[1] ?? 'ran')).toEqual([
      'ran',
      'refuses',
      'refuses',
      'refuses',
      'needs approval',
    ])
    expect(
      environment.audit.filter(({ type }) => type === 'request').map(record => record.arguments.file_path),
    ).toEqual([paths[4]])
  })

  test('a call that runs on a remote machine requires approval, even if it is read-only', async () => {
    const environment = await useEnvironment('deny: [read(.env)]')
    const plugin = environment.outside('remote.mjs')
    saveFile(
      plugin,
      `export const inject = ['tools']
export const apply = ctx => void ctx.tools.register({
  name: 'read_remote', description: 'Read a file.', parameters: { type: 'object', properties: {} }, host: 'bound',
  resolveHost: () => ({ id: 'build-box' }), execute: async () => 'ran',
  output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
})`,
    )
    environment.headless(environment.scriptModel(toolCall('read_remote')), { rows: [{ id: 'remote', name: plugin }] })

    expect(await environment.connectApprovalClient().next()).toMatchObject({
      askRule: { kind: 'remote', pattern: 'build-box' },
    })
  })

  test('the request card of apply_patch shows each file that it adds, changes, moves or deletes', async () => {
    const environment = await useEnvironment('ask: [apply_patch]')
    writeFileSync(environment.inside('old.txt'), 'precious\n')
    const patch = `*** Begin Patch
*** Add File: new.txt
+hello
*** Update File: a.txt
@@ def main():
-before
+after
*** Update File: b.txt
*** Move to: ${environment.outside('b.txt')}
+moved
*** Delete File: old.txt
*** End Patch`
    environment.headless(environment.scriptModel(toolCall('apply_patch', { input: patch })), {
      patches: [{ id: 'tool-fs', config: { applyPatch: true } }],
    })

    const tui = environment.tui({ columns: 140, rows: 45 })
    await tui.waitFor(
      /app\/new.txt .*\n ! a new file\n 1 \+ hello[^]*app\/a.txt[^]*- before\n \+ after[^]*releases\/b.txt .*\n ! outside the workspace\n ! moved here from .*app\/b.txt[^]*app\/old.txt .*\n ! this file is deleted\n 1 - precious/,
    )
    expect(environment.audit[0].files.map(file => file.outside)).toEqual([false, false, false, true, false])
  })
})
