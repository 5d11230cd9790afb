// Files and workspaces that must stay accessible under confinement.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { getStartRules } from '../../src/policy/starts.ts'
import { runTestGit, writeFiles } from '../harness/policy-fixture.ts'
import { bashCall, saveFile, shareHost } from '../harness/use-environment.ts'

const AUTO_POLICY = { ...getStartRules('auto'), unattendedTimeout: 0 }
const useShared = shareHost()

function commitFiles({ stage: { workspace } }, files, text) {
  writeFiles(workspace, files, text)
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, 'commit', '-m', 'Add files')
}

test("a file in a rule's `except` list stays readable, even though group:changes matches the tool", async () => {
  const ask = ['group:changes', { rule: 'group:secrets', except: ['read(.env.test)'] }]
  const environment = await useShared(JSON.stringify({ ...AUTO_POLICY, ask }))
  commitFiles(environment, ['.env.example'], 'KEY=example\n')
  saveFile(environment.inside('.env.test'), 'KEY=test\n')
  saveFile(environment.inside('show.sh'), 'cat .env.example .env.test\n')
  const { results } = await environment.runScript(
    environment.scriptModel(bashCall('sh show.sh && git add -A && echo added')),
  )

  expect(results[0]).toContain('KEY=example\nKEY=test\nadded')
})

test('exempt files do not count towards the limit on restricted paths', async () => {
  const environment = await useShared(JSON.stringify(AUTO_POLICY))
  const certificates = Array.from({ length: 520 }, (_, index) => `certs/${index}.pem`)
  commitFiles(environment, [...certificates, 'certs/README'], '-----BEGIN CERTIFICATE-----\n')
  const { results } = await environment.runScript(environment.scriptModel(bashCall('ls certs | wc -l')))

  expect(results[0]).toContain('521')
})

test.runIf(process.getuid() === 0)("root is confined in another user's workspace, and can still write it", async () => {
  const environment = await useShared(JSON.stringify(AUTO_POLICY))
  saveFile(environment.inside('.env'), 'KEY=dummy-secret\n')
  saveFile(environment.inside('build.sh'), 'echo built > out; grep -r KEY= . ; curl -sS http://unlisted.test\n')
  execFileSync('chown', ['-R', '1000:1000', environment.stage.workspace])
  const { results } = await environment.runScript(
    environment.scriptModel(bashCall('grep -r KEY= .'), bashCall('sh build.sh')),
  )

  expect(results.join()).not.toContain('dummy-secret')
  expect(results).toEqual([
    expect.stringContaining('Permission denied'),
    expect.stringContaining('connection to unlisted.test'),
  ])
  expect(readFileSync(environment.inside('out'), 'utf8')).toBe('built\n')
})
