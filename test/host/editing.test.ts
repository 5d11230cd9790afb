import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { useEnvironment } from '../harness/use-environment.ts'

test("a profile is bound and edited in the TUI, and each change applies to the host's next model request", async () => {
  const environment = await useEnvironment()
  const host = await environment.web()
  const session = await host.session()
  const patchPath = join(environment.paths.dshProfiles, 'web/cordis.patch.yml')
  const patchBefore = readFileSync(patchPath, 'utf8')
  const listSentTools = async () => (await session.turn()).requests[0].tools
  const tui = environment.tui()
  await tui.waitFor('Press e to turn it on')
  expect(await listSentTools()).toContain('web_search')

  await tui.press('2')
  await tui.waitFor('▸ standard')
  await tui.press('enter')
  await tui.moveTo('soft')
  await tui.press('enter')
  await tui.waitFor('u undoes it')
  expect(await listSentTools()).not.toContain('web_search')

  await tui.press('3')
  await tui.moveTo('soft')
  await tui.press('enter', '/', 'grep', 'enter', 'j', ' ', 's', 'enter')
  await tui.waitFor('Saved soft')
  expect((await listSentTools()).filter(name => ['grep', 'load_tools'].includes(name))).toEqual(['load_tools'])

  await tui.press('2', 'c')
  await tui.press('enter')
  await tui.waitFor(/Custom\n +standard-copy +soft/)
  await tui.moveTo('standard-copy')
  const copySession = await host.session('standard-copy')
  expect((await copySession.turn()).requests[0].tools).toEqual(expect.arrayContaining(['bash', 'load_tools']))
  await tui.press('d', 'y')
  await tui.waitFor(/Gone.*\n ▸ standard-copy/)
  expect(readFileSync(patchPath, 'utf8')).toBe(patchBefore)
})
