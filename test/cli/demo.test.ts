import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { DSH, waitUntil, useEnvironment } from '../harness/use-environment.ts'

const isAlive = pid => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

test('the demo shows the result of each answer, restores the deleted notes, and leaves no files or processes behind', async () => {
  const environment = await useEnvironment()
  const tui = environment.tui({ args: ['demo', '--dsh', DSH], columns: 140 })
  await tui.answer(/Queue \(5\)[^]*Why|Queue \(5\)[^]*Says/, 'i', 0)
  await tui.waitFor('Where')
  const [, pid, root] = /Host (\d+).* · (\S+)\/app /.exec(tui.text)
  await tui.press('escape')
  await tui.waitUntilGone('Where')

  await tui.moveTo('Publish the release')
  await tui.answer('$ cp app.tgz', 'enter')
  await tui.waitFor('allowed, and it ran: published')
  await tui.moveTo('Check the staging service')
  await tui.answer(/localhost:\d+\n This command waits to connect/, 's', 100)
  await tui.answer('url(localhost:', 'y', 100)
  await waitUntil(() => existsSync(`${root}/app/db.txt`) && tui.shows('Queue (3)'))
  await tui.moveTo('Free some disk space')
  await tui.answer(/\$ rm -rfv[^]*! (?:Deletes|risky|Destroys)/, 'escape')
  await tui.waitFor('Denied: bash rm')
  await waitUntil(() => tui.shows('Queue (2)'))

  await tui.waitFor(/my-notes\.md.* 9 /)
  expect(existsSync(`${root}/docs/my-notes.md`)).toBe(false)
  await tui.press('9')
  await tui.waitFor(/▸.*sh cleanup\.sh/)
  await tui.answer('- # Ideas for 1.5', 'u', 0)
  await tui.answer('y yes', 'y')
  await tui.waitFor('» Restored')
  expect(readFileSync(`${root}/docs/my-notes.md`, 'utf8')).toContain('# Ideas for 1.5')
  tui.write('q')

  expect(await tui.exited).toBe(0)
  expect(tui.text).toMatch(
    /Publish the release +done[^]*Run the tests +done +browser passed[^]*Report the settings +no trace +The user's tool policy closes ".env"[^]*service +done[^]*Free some disk space +no trace[^]*temporary files +undone/,
  )
  expect([existsSync(root), isAlive(Number(pid)), readdirSync(environment.stage.home)]).toEqual([false, false, []])
})
