import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { runSuccessfully, stubTrialStart, useEnvironmentWithDsh } from '../harness/install.ts'
import { Terminal } from '../harness/terminal.ts'
import {
  bashCall,
  toolCall,
  CHECKOUT,
  delegateCall,
  escalateCall,
  ESCALATION,
  runChildProcess,
  saveFile,
  waitUntil,
  useEnvironment,
} from '../harness/use-environment.ts'

const getInstalledPlugin = environment => join(environment.paths.packages, 'dsh-guard-tui/dist/plugin.js')

const THROWING_PLUGIN = "export function apply() { throw new Error('it clashes') }"

const SLOW = { timeout: 600_000 }

/** An environment with `dsh` on its PATH, and an npm prefix for a global install. */
async function useInstallEnvironment() {
  const environment = await useEnvironmentWithDsh()
  const prefix = join(environment.stage.root, 'prefix')
  const command = join(prefix, 'bin/dsh-guard-tui')
  return {
    environment,
    prefix,
    command,
    installGlobally: source => runNpm(environment.stage.root, 'install', '--global', '--prefix', prefix, source),
    runGuard: (...args) =>
      runSuccessfully(command, args, { env: { ...environment.env, ...stubTrialStart() }, cwd: environment.stage.root }),
  }
}

/** npm runs with the user's real home directory, for its cache and its registry settings. */
const runNpm = (cwd, ...args) => runSuccessfully('npm', [...args, '--no-audit', '--no-fund'], { cwd })

/** Copies the checkout's source files, including uncommitted ones, into `directory`. */
async function copySources(directory) {
  const files = await runSuccessfully('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  })
  for (const file of files.split('\n').filter(name => name && existsSync(join(CHECKOUT, name))))
    cpSync(join(CHECKOUT, file), join(directory, file))
}

async function packTarball() {
  packDirectory = mkdtempSync(join(tmpdir(), 'dsh-guard-tui-pack-'))
  await copySources(packDirectory)
  cpSync(join(CHECKOUT, 'dist'), join(packDirectory, 'dist'), { recursive: true })
  return join(packDirectory, (await runNpm(packDirectory, 'pack', '--ignore-scripts', '--silent')).trim())
}

let packDirectory, tarball
const getTarball = () => (tarball ??= packTarball())
afterAll(() => packDirectory && rmSync(packDirectory, { recursive: true }))

/** Runs one turn on a headless host that has only the installed plugins. */
const runInstalledHost = (environment, ...steps) =>
  environment.finish(environment.scriptModel(...steps), { guard: false })

/**
 * Checks that the installed plugin filters the main agent's tools, and that the TUI answers a subagent's requests.
 * The scenario runs on `webHost` if given, and otherwise on a new headless host.
 */
async function runMainScenario(environment, command, webHost) {
  environment.setPolicy(`${ESCALATION}default: lean`)
  const tui = environment.keep(new Terminal(command, [], { env: environment.env, cwd: environment.stage.root }))
  const appendLine = escalateCall(bashCall('echo line >> ../releases/log'))
  // With a literal path to the CLI, this call would itself need approval.
  const approveOwnSubagent = async () =>
    bashCall(`$(ls ${command}) allow ${(await environment.connectApprovalClient(false).next()).id}`)
  const child = environment.scriptModel(appendLine, appendLine)
  const main = environment.scriptModel(
    delegateCall(child, 'Errand', true),
    approveOwnSubagent,
    async () => (await child.done, toolCall('load_tools', { names: ['web_search'] })),
  )
  const headlessHost = webHost ? undefined : environment.headless(main, { guard: false })
  if (webHost) await (await webHost.session()).start(main)
  await waitUntil(() => main.results.length === 2)
  await tui.answer('$ echo line', 'enter')
  await waitUntil(() => child.results.length === 1)
  await tui.answer('$ echo line', 'escape')

  await main.done
  if (headlessHost) expect(await headlessHost.exited).toBe(0)
  expect(main.results[1]).toContain('Only someone who can write')
  expect([main, child].map(script => script.requests[0].tools.includes('web_search'))).toEqual([false, true])
  expect(main.results[2]).toContain('Loaded tools: web_search')
  expect(child.requests[0].raw).not.toContain('rejected automatically')
  expect(readFileSync(environment.outside('log'), 'utf8')).toBe('line\n')
}

test('the tarball works outside the checkout when it is added with `dsh plugin`', SLOW, async () => {
  const environment = await useEnvironmentWithDsh()
  await runSuccessfully('dsh', ['plugin', '--profile', 'web', 'add', await getTarball()], { env: environment.env })
  const host = await environment.web({ guard: false })
  expect((await (await host.session()).turn()).requests[0].tools).toContain('bash')

  await runMainScenario(environment, join(environment.paths.dshProfiles, 'web/node_modules/.bin/dsh-guard-tui'), host)
})

test(
  'a global install from the tarball: failed install, install, reinstall, upgrade, use, uninstall',
  SLOW,
  async () => {
    const { environment, prefix, command, installGlobally, runGuard } = await useInstallEnvironment()
    await installGlobally(await getTarball())
    expect(
      (await runChildProcess(command, ['install', '--dsh', 'no-such-dsh'], { env: environment.env })).stderr,
    ).toContain('Put dsh on PATH')
    expect(
      (await runChildProcess(command, ['install', '--profile', 'wbe'], { env: environment.env })).stderr,
    ).toContain('no dsh profile "wbe"')

    // If the trial start fails, nothing is installed and DSH still runs.
    const globalPlugin = join(prefix, 'lib/node_modules/dsh-guard-tui/dist/plugin.js')
    const pluginSource = readFileSync(globalPlugin)
    writeFileSync(globalPlugin, THROWING_PLUGIN)
    expect(
      await runChildProcess(command, ['install', '--profile', 'headless'], { env: environment.env }),
    ).toMatchObject({
      status: 1,
      stdout: expect.not.stringContaining('Installed'),
      stderr: expect.stringMatching(/headless does not start with the plugin[^]*it clashes/),
    })
    expect((await runInstalledHost(environment)).requests).toHaveLength(1)
    writeFileSync(globalPlugin, pluginSource)

    expect(await runGuard('install')).toMatch(
      /headless: checking[^]*for every dsh profile[^]*Created[^]*Restart.*: headless\.$/m,
    )
    expect(environment.policy).toMatch(/^# yaml-language-server[^]*^subagentEscalation: true$/m)
    const schema = JSON.parse(readFileSync(environment.paths.schema, 'utf8'))
    expect(schema).toMatchObject({
      additionalProperties: false,
      properties: { behavior: { enum: ['auto', 'hide', 'block'] } },
    })

    environment.setPolicy('subagentEscalation: false\n')
    expect(await runGuard('install')).toMatch(/is already installed\.\nNo rule asks .* --start auto\n$/)
    expect(environment.policy).toBe('subagentEscalation: false\n')
    await expect(runGuard('install', '--start', 'fast')).rejects.toThrow('auto, edits, careful')
    expect(await runGuard('install', '--start', 'edits', '--lean')).toContain('Start: edits.')
    expect(environment.policy).toMatch(/write\(\*\*\)[^]*main: lean/)
    environment.setPolicy('subagentEscalation: false\n')

    writeFileSync(globalPlugin, '\n// a newer build\n', { flag: 'a' })
    saveFile(join(environment.paths.packages, 'of-another-plugin'), 'theirs')
    await runGuard('install')
    expect(readFileSync(getInstalledPlugin(environment), 'utf8')).toMatch(/a newer build\n$/)
    expect(readdirSync(environment.paths.packages)).toEqual(['dsh-guard-tui', 'of-another-plugin'])

    await runMainScenario(environment, command)

    expect(await runGuard('uninstall')).toContain('no longer apply')
    expect((await runInstalledHost(environment)).requests[0].tools).toContain('web_search')
    expect([environment.paths.policy, environment.paths.audit].map(existsSync)).toEqual([true, true])
    expect(readdirSync(environment.paths.packages)).toEqual(['of-another-plugin'])
    expect(existsSync(join(environment.paths.home, 'cordis.patch.yml'))).toBe(false)
  },
)

test('a global install from a git URL works', SLOW, async () => {
  const { environment, command, installGlobally, runGuard } = await useInstallEnvironment()
  const source = join(environment.stage.root, 'source')
  await copySources(source)
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '-qm', 'Copy'],
  ]) {
    await runSuccessfully('git', args, { cwd: source })
  }
  await installGlobally(`git+file://${source}`)
  await runGuard('install', '--profile', 'headless', '--no-escalation')
  expect(environment.policy).toContain('subagentEscalation: false')

  await runMainScenario(environment, command)
})

test(
  '`install` applies to dsh profiles created later and to a moved home, and `uninstall --profile` affects one profile',
  SLOW,
  async () => {
    const environment = await useEnvironmentWithDsh()
    environment.setPolicy('deny: [bash]')
    const userPatch = '# Mine\r\n- id: subagent # deeper\r\n  config: { maxDepth: !!js 1 + 1 }\r\n'
    saveFile(join(environment.paths.home, 'cordis.patch.yml'), userPatch)
    const installResult = await environment.cli(['install'])
    expect(installResult).toMatchObject({ status: 0, stdout: expect.not.stringContaining('Restart') })
    expect((await environment.cli(['status', '--json'])).json).toMatchObject({ problems: [], warnings: [] })

    const movedHome = join(environment.stage.root, 'moved')
    renameSync(environment.stage.home, movedHome)
    environment.env.DSH_HOME = movedHome
    const web = await environment.web({ guard: false })
    expect((await (await web.session()).turn(bashCall('true'))).results[0]).toContain('turned off')
    await web.stop()

    expect((await environment.cli(['uninstall', '--profile', 'web'])).stdout).toContain('Removed from web.')
    expect(readFileSync(join(movedHome, 'cordis.patch.yml'), 'utf8')).toBe(userPatch)
    expect((await runInstalledHost(environment, bashCall('true'))).results[0]).toContain('turned off')
    expect((await environment.cli(['status', '--json'], { env: stubTrialStart() })).json.problems).toEqual([
      expect.stringContaining('web does not have'),
    ])
  },
)

test(
  'a broken installed plugin blocks every agent, `status` reports it, and `uninstall` still works',
  SLOW,
  async () => {
    const environment = await useEnvironmentWithDsh()
    for (const [source, cause] of [
      [THROWING_PLUGIN, /it clashes/],
      ["export const inject = ['gone']\nexport function apply() {}", /gone/],
      ['export function', /plugin/],
    ]) {
      await environment.cli(['install', '--start', 'auto'], { env: stubTrialStart() })
      writeFileSync(getInstalledPlugin(environment), source)
      const script = environment.scriptModel()
      const host = environment.headless(script, { guard: false })

      expect([await host.exited, script.requests], source).toEqual([1, []])
      expect(host.output).toContain("run 'dsh-guard-tui status' for the cause, or 'dsh-guard-tui uninstall'")
      expect(host.output).toMatch(cause)
      expect(await environment.cli(['status']), source).toMatchObject({
        status: 1,
        stdout: expect.stringMatching(/does not load the plugin in headless/),
      })
      expect((await environment.cli(['uninstall', '--dsh', 'no-such-dsh'])).status, source).toBe(0)
      expect(
        [getInstalledPlugin(environment), join(environment.paths.home, 'cordis.patch.yml')].filter(existsSync),
      ).toEqual([])
    }
    expect((await runInstalledHost(environment)).requests).toHaveLength(1)
  },
)

test('`install` reports an unsupported DSH version, and changes nothing', async () => {
  const environment = await useEnvironment()
  const dsh = environment.outside('dsh')
  writeFileSync(dsh, '#!/bin/sh\necho 0.1.0-rc.8\n', { mode: 0o755 })

  expect(await environment.cli(['install', '--dsh', dsh, '--start', 'auto'])).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('DSH 0.1.0-rc.8 is too old'),
  })
  expect(readdirSync(environment.stage.home)).toEqual([])
})

test(
  'a running web host loads the plugin after `install`, which asks for a restart only if it has not yet',
  SLOW,
  async () => {
    const environment = await useEnvironmentWithDsh()
    await environment.web({ guard: false })
    const { stdout } = await environment.cli(['install', '--profile', 'web'])

    const countHosts = async () =>
      (await environment.cli(['status', '--json'], { env: stubTrialStart() })).json.hosts.length
    // On a busy machine the host loads the plugin only after `install` has stopped waiting.
    expect(stdout.includes('Restart') || (await countHosts()) === 1).toBe(true)
    await expect.poll(countHosts).toBe(1)
  },
)
