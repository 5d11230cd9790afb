import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { writeFiles } from '../../test/harness/policy-fixture.ts'
import { bashCall, CHECKOUT, saveFile } from '../../test/harness/test-environment.ts'
import {
  withEnvironment,
  formatMs,
  printRow,
  measureInterleaved,
  getMedianStepTime,
  measureDuration,
  formatRatio,
} from '../measure.ts'
import { generateRepository, listLargeRepositories } from '../repositories.ts'

const POLICY = 'ask: [group:secrets]\nallow: [group:confined]\n'
const SECRETS = ['app/.env', 'app/api/.env.local', 'app/certs/dev.key', '.ssh/id_ed25519', '.aws/credentials', '.npmrc']
const STEPS = Array.from({ length: 15 }, (_, index) => bashCall(`./nothing ${index}`))
const GIT_STEPS = STEPS.map((_, index) => bashCall(`git log --all -n ${index}`))

function populateWorkspace({ stage }, createRepository) {
  createRepository(stage.workspace)
  writeFiles(stage.root, SECRETS)
  saveFile(join(stage.workspace, '.git/info/exclude'), '.env*\n*.key\n')
  spawnSync('cp', ['/bin/true', join(stage.workspace, 'nothing')])
}

/** Each turn is a new session's, since a longer history makes DSH's steps slower. */
const createStepBenchmark =
  (host, steps = STEPS) =>
  async () =>
    getMedianStepTime((await (await host.session()).turn(...steps)).requests)

/** The time that sandbox-runtime adds relative to DSH's own sandbox, which it has to replace. */
async function measureSandboxRuntimeOverhead({ stage: { root, workspace } }) {
  if (['socat', 'rg'].some(name => spawnSync(name, ['-V']).error)) return undefined
  const { SandboxManager } = createRequire(join(CHECKOUT, 'host/package.json'))('@anthropic-ai/sandbox-runtime')
  const deniedPaths = SECRETS.map(name => join(root, name))
  const runProgram = (program, args) => {
    const { status, stderr } = spawnSync(program, args)
    if (status !== 0) throw new Error(String(stderr))
  }
  const sandbox = `--ro-bind / / --dev /dev --unshare-pid --proc /proc --die-with-parent --tmpfs /tmp`.split(' ')
  const cwd = process.cwd()
  process.chdir(workspace)
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: deniedPaths, denyWrite: deniedPaths, allowWrite: [workspace] },
  })
  const [stock, theirs] = await measureInterleaved(
    60,
    () =>
      measureDuration(() =>
        runProgram('bwrap', [...sandbox, '--bind', workspace, workspace, '--', 'bash', '-c', './nothing']),
      ),
    () => measureDuration(async () => runProgram('sh', ['-c', await SandboxManager.wrapWithSandbox('./nothing')])),
  )
  await SandboxManager.reset()
  process.chdir(cwd)
  return theirs - stock
}

const withRepository = (createRepository, callback) =>
  withEnvironment(POLICY, environment => (populateWorkspace(environment, createRepository), callback(environment)))

export default async () => {
  await withRepository(
    workspace => generateRepository(workspace, 100),
    async environment => {
      const measureSteps = createStepBenchmark(await environment.web())
      const createPolicyBenchmark = policy => () => (environment.setPolicy(policy), measureSteps())
      const [off, on] = await measureInterleaved(
        15,
        createPolicyBenchmark(`${POLICY}confine: false`),
        createPolicyBenchmark(POLICY),
      )
      const theirs = await measureSandboxRuntimeOverhead(environment)
      const label = 'time added to one command; sandbox-runtime'
      printRow(
        label,
        theirs ? formatMs(theirs) : 'not run: it needs socat and rg',
        formatMs(on - off),
        theirs && formatRatio((on - off) / theirs),
      )

      const createStartupBenchmark = policy => async () => {
        environment.setPolicy(policy)
        const startedAt = performance.now()
        return (await environment.finish(environment.scriptModel())).requests[0].receivedAt - startedAt
      }
      const starts = await measureInterleaved(
        9,
        createStartupBenchmark(`${POLICY}confine: false`),
        createStartupBenchmark(POLICY),
      )
      printRow(
        'dsh start until the first request; confine: false',
        ...starts.map(formatMs),
        formatRatio(starts[1] / starts[0]),
      )
    },
  )
  for (const [label, createRepository] of listLargeRepositories())
    await withRepository(createRepository, async environment => {
      const hosts = [await environment.web({ guard: false }), await environment.web()]
      const first = []
      for (const host of hosts) first.push(getMedianStepTime((await (await host.session()).turn(STEPS[0])).requests))
      const [stock, ours] = await measureInterleaved(9, ...hosts.map(host => createStepBenchmark(host)))
      printRow(
        `a step that runs a command, ${label}; stock DSH`,
        formatMs(stock),
        formatMs(ours),
        formatRatio(ours / stock),
      )
      const withGit = await measureInterleaved(3, ...hosts.map(host => createStepBenchmark(host, GIT_STEPS)))
      printRow('the same, with `git log`', ...withGit.map(formatMs), formatRatio(withGit[1] / withGit[0]))
      const perTurn = await measureInterleaved(5, ...hosts.map(host => createStepBenchmark(host, STEPS.slice(0, 1))))
      printRow("the same, a turn's first command", ...perTurn.map(formatMs), formatRatio(perTurn[1] / perTurn[0]))
      printRow("the same, a host's first command there", ...first.map(formatMs))
    })
}
