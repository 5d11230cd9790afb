import { getStartRules, STARTS } from '../../src/policy/starts.ts'
import { PolicyFixture, runTestGit, writeFiles } from '../../test/harness/policy-fixture.ts'
import { bashCall } from '../../test/harness/test-environment.ts'
import {
  withEnvironment,
  getMedian,
  formatMs,
  measureDuration,
  measureInterleaved,
  printRow,
  getMedianStepTime,
  formatRatio,
} from '../measure.ts'
import { loadPublicData } from '../public-data.ts'

const formatPercent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`

/** Rules of every kind, in the proportions of a large real list. */
export function generatePolicy(count) {
  const programs = ['git', 'npm', 'python', 'sed', 'docker', 'make', 'grep', 'cargo']
  const generateRule = index =>
    [`read(secret${index}/**)`, `write(*.x${index})`, `url(*.host${index}.test)`][index % 10] ??
    `bash(${programs[index % 8]} word${index} *)`
  const generateRules = offset => Array.from({ length: count / 4 }, (_, index) => generateRule(index * 4 + offset))
  return JSON.stringify({
    deny: generateRules(0),
    ask: ['bash', ...generateRules(1)],
    allow: ['group:read-only', ...generateRules(2), ...generateRules(3)],
  })
}

function measureSync(action) {
  const start = performance.now()
  action()
  return performance.now() - start
}

const CONFINED = { isConfined: true, blocksRestrictedFiles: true, filtersConnections: true, hasPrivateTemp: true }

/** With no grants. A host that a session's confined commands name is one more prompt. */
function countPrompts(start, fixture, calls) {
  const policy = getStartRules(start)
  const promptKeys = calls.flatMap(({ task, command }, index) => {
    const { verdict, operations, autoApprovedBy } = fixture.evaluate(policy, command, { confinement: CONFINED })
    if (verdict !== 'allow') return index
    const urls = operations.filter(
      ({ operation }) => operation.kind === 'url' && autoApprovedBy.some(rule => rule.pattern === 'group:confined'),
    )
    return urls.map(({ operation }) => `${task} ${operation.url?.host}`)
  })
  return new Set(promptKeys).size
}

/** How often one set of commands prompts. Their project directory becomes the workspace. */
function reportPromptRates(fixture, label, data) {
  const calls = data.map(({ task, command }) => ({
    task,
    command: command.replace(/(?<![\w./-])\/project\b/g, fixture.stage.workspace),
  }))
  const formatVerdictShare = (policy, verdict) => {
    const text = JSON.stringify(policy)
    return formatPercent(
      calls.filter(({ command }) => fixture.evaluate(text, command).verdict === verdict).length,
      calls.length,
    )
  }
  printRow(
    `${label}: auto-approved by group:read-only`,
    '',
    formatVerdictShare({ ask: ['bash'], allow: ['group:read-only'] }, 'allow'),
  )
  const [policy, grantsByTask] = [JSON.stringify(getStartRules('edits')), new Map()]
  const promptedCalls = calls.filter(({ task, command }) => {
    const caller = { grants: grantsByTask.get(task) ?? [] }
    if (fixture.evaluate(policy, command, { caller }).verdict === 'allow') return false
    return grantsByTask.set(task, [...caller.grants, ...fixture.createGrants(policy, command, { caller }).grants])
  })
  printRow(
    `${label}: prompts under edits, when each proposed grant is accepted for its session`,
    '',
    formatPercent(promptedCalls.length, calls.length),
  )
  for (const start of STARTS)
    printRow(`${label}: prompts under ${start}`, '', formatPercent(countPrompts(start, fixture, calls), calls.length))
  printRow(`${label}: risky and secrets ask`, '', formatVerdictShare({ ask: ['group:risky', 'group:secrets'] }, 'ask'))
}

/** Times the calls whose evaluation runs git, in a small repository and a large one. */
async function measureDataLossChecks() {
  const times = await Array.fromAsync([1000, 100_000], async count => {
    const fixture = new PolicyFixture()
    const { workspace } = fixture.stage
    writeFiles(
      workspace,
      Array.from({ length: count }, (_, index) => `lib/${index % 300}/${index}`),
    )
    for (const args of [['init'], ['add', '.'], ['commit', '-qm', 'a']]) runTestGit(workspace, ...args)
    const durations = await measureInterleaved(
      5,
      ...['rm src/a', 'git restore lib'].map(
        line => () => measureDuration(() => fixture.withGit(() => fixture.evaluate({ ask: ['group:risky'] }, line))),
      ),
    )
    fixture.stage.remove()
    return durations
  })
  for (const [index, label] of ['removing a file', 'restoring every file'].entries())
    printRow(`evaluate ${label}, among 1,000 and 100,000 tracked files`, ...times.map(each => formatMs(each[index])))
}

export default async () => {
  await measureDataLossChecks()
  const [sessions, agents] = ['session', 'agent'].map(name => loadPublicData(`${name}-commands.jsonl.gz`))
  if (!sessions || !agents) return
  const commands = agents.map(({ command }) => command)
  const fixture = new PolicyFixture()
  fixture.executionContext.hasCheckpoint = true
  reportPromptRates(fixture, "people's sessions", sessions)
  reportPromptRates(fixture, 'SWE-bench runs', agents)

  const stepTime = await withEnvironment(undefined, async environment =>
    getMedianStepTime(
      (
        await environment.finish(environment.scriptModel(...Array.from({ length: 40 }, () => bashCall('true'))), {
          guard: false,
        })
      ).requests,
    ),
  )
  for (const count of [200, 2000]) {
    const policy = generatePolicy(count)
    const time = getMedian(commands.map(command => measureSync(() => fixture.evaluate(policy, command))))
    printRow(
      `evaluate a command with ${count} rules; a stock step that runs \`true\``,
      formatMs(stepTime),
      `${time.toFixed(3)} ms`,
      formatPercent(time, stepTime),
    )
  }
  const policy = generatePolicy(200)
  for (const [label, generateLine] of [
    ['here-document', bytes => `cat > a <<'E'\n${'some text\n'.repeat(bytes / 10)}E`],
    [
      'list of commands',
      bytes => Array.from({ length: bytes / 100 }, (_, index) => `grep '${'x'.repeat(80)}' file${index}`).join('\n'),
    ],
  ]) {
    const [small, large] = [1e5, 1e6]
      .map(generateLine)
      .map(line => getMedian([1, 2, 3].map(() => measureSync(() => fixture.evaluate(policy, line)))))
    printRow(`a ${label} of 100 kB, and of 1 MB`, formatMs(small), formatMs(large), formatRatio(large / small))
  }
  fixture.stage.remove()
}
