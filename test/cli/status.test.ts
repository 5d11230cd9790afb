import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { REQUIRED_SERVICE, VERSION } from '../../src/base/package.ts'
import { BIN, CHECKOUT, runChildProcess, saveFile, useEnvironment } from '../harness/use-environment.ts'
import { addPatchEntries, getPluginCopyDirectory, getPatchPath } from '../../src/client/local/installed-plugin.ts'

const GUARD_PATCH = readFileSync(join(CHECKOUT, 'cordis.patch.yml'), 'utf8')

/** Creates a home. `profiles` maps each dsh profile to its bundles, and each bundle name to its patch text. */
async function createHome(profiles, version = VERSION) {
  const environment = await useEnvironment('deny: [bash]')
  for (const [name, bundles] of Object.entries(profiles)) {
    const directory = join(environment.paths.dshProfiles, name)
    saveFile(join(directory, 'package.json'), JSON.stringify({ dsh: { profile: { bundles: Object.keys(bundles) } } }))
    for (const [bundle, patch] of Object.entries(bundles)) {
      saveFile(
        join(directory, 'node_modules', bundle, 'package.json'),
        JSON.stringify({ version, dsh: { bundle: { patch: './p.yml' } } }),
      )
      saveFile(join(directory, 'node_modules', bundle, 'p.yml'), patch)
    }
  }
  const getStatus = async () => {
    const { status: code, stdout } = await environment.cli(['status'])
    return { code, stdout, lastLine: stdout.trim().split('\n').at(-1) }
  }
  return { environment, getStatus }
}

const REQUIREMENT = JSON.stringify([{ id: 'agent-loop', inject: [REQUIRED_SERVICE] }])
const GUARD_BUNDLE = { 'dsh-guard-tui': GUARD_PATCH }

test('`status` succeeds only if every dsh profile has the plugin, and its last line counts problems and warnings', async () => {
  const installed = await createHome({ web: { other: '- insert: [{ id: guard, name: other }]' }, headless: {} })
  saveFile(
    join(getPluginCopyDirectory(installed.environment.paths), 'package.json'),
    JSON.stringify({ version: VERSION }),
  )
  addPatchEntries(installed.environment.paths, getPatchPath(installed.environment.paths))
  expect(await installed.getStatus()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('plugin.js is missing'),
  })
  saveFile(join(getPluginCopyDirectory(installed.environment.paths), 'dist/plugin.js'), '')
  expect(await installed.getStatus()).toMatchObject({ code: 0, lastLine: 'Nothing is wrong.' })
  installed.environment.setPolicy('dryRun: true')
  expect(await installed.getStatus()).toMatchObject({ code: 0, lastLine: '1 warning.' })

  expect(await (await createHome({ web: GUARD_BUNDLE, headless: {} })).getStatus()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('headless does not have the plugin'),
    lastLine: '1 problem. 2 warnings.',
  })
})

test('`status` warns about a bundle that DSH does not require, and fails for one that is older than the CLI', async () => {
  const { environment, getStatus } = await createHome({ web: GUARD_BUNDLE })
  expect(await getStatus()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('would start without the plugin'),
  })
  saveFile(getPatchPath(environment.paths, 'web'), REQUIREMENT)
  expect(await getStatus()).toMatchObject({ stdout: expect.stringContaining('created later'), lastLine: '1 warning.' })

  expect(await (await createHome({ web: GUARD_BUNDLE }, '0.2.0')).getStatus()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('web has plugin 0.2.0, which is older'),
  })
})

test.each([
  ['- { id: dsh-guard-tui, disabled: true }', 'disables'],
  ["- id: dsh-guard-tui\r\n  disabled: !!js 'process.env.CI'\r\n", 'disables'],
  ['- insert: [{ id: dsh-guard-tui, name: dsh-guard-tui }]', 'adds the row dsh-guard-tui'],
  ['- insert: [{ id: dsh-guard-tui, name: something-else }]', 'adds the row dsh-guard-tui'],
  ['- insert: [{ id: guard, name: dsh-guard-tui }]', 'adds the row guard'],
  ['- { id: dsh-guard-tui', 'not valid YAML'],
])('`status` fails for the patch %j, and names its file', async (patch, expectedMessage) => {
  const { environment, getStatus } = await createHome({ web: GUARD_BUNDLE, headless: GUARD_BUNDLE })
  for (const file of [
    join(environment.paths.dshProfiles, 'web/cordis.patch.yml'),
    join(environment.stage.home, 'cordis.patch.yml'),
  ]) {
    saveFile(file, patch)
    expect(await getStatus()).toMatchObject({ code: 1, stdout: expect.stringMatching(`${file}.*${expectedMessage}`) })
    saveFile(file, '[]')
  }
})

test('a later patch can enable the row again', async () => {
  const { environment, getStatus } = await createHome({ web: GUARD_BUNDLE, headless: GUARD_BUNDLE })
  saveFile(join(environment.paths.dshProfiles, 'web/cordis.patch.yml'), '- { id: dsh-guard-tui, disabled: true }')
  saveFile(join(environment.stage.home, 'cordis.patch.yml'), '- { id: dsh-guard-tui, disabled: false }')
  expect((await getStatus()).code).toBe(0)
})

test.each(['20.20.2', '24.22.0', '25.5.0'])(
  'on Node %s, the error names the required and the actual version',
  async version => {
    const versionOverride = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'${version}'})`
    expect(await runChildProcess(process.execPath, ['--import', versionOverride, BIN, 'status'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`needs Node >=26, but ${process.execPath} is ${version}`),
    })
  },
)
