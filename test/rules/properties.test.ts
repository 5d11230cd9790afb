import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { analyseCall } from '../../src/calls/analyse-call.ts'
import { bindCmdlet } from '../../src/calls/programs/bind-cmdlet.ts'
import { CMDLETS } from '../../src/calls/programs/table/cmdlets.ts'
import { listSedScriptFiles } from '../../src/calls/programs/table/scripts.ts'
import { parsePowerShell } from '../../src/calls/shell/powershell-syntax.ts'
import { UNRESOLVED } from '../../src/calls/words.ts'
import { parseCallRule } from '../../src/policy/rules/call-rule.ts'
import { PolicyFixture } from '../harness/policy-fixture.ts'
import { createShellLineArbitrary } from '../harness/shell-lines.ts'

const fixture = new PolicyFixture()
const { root, workspace } = fixture.stage
afterAll(() => fixture.stage.remove())

const { numRuns } = fc.readConfigureGlobal()
const canRun = (program, ...args) => spawnSync(program, args).status === 0
const hasPwsh = canRun('pwsh', '-Version')
const createTextArbitrary = (tokens, maxLength) =>
  fc.array(fc.constantFrom(...tokens), { maxLength }).map(all => all.join(''))

test('a denied command is never allowed, however it is wrapped', async () => {
  const policy = { allow: ['*'], deny: ['bash(git push *)', 'bash(rm -rf *)', 'read(.env)'] }
  const lines = [
    ['git', '-C', 'sub', 'push'],
    ['rm', '-f', 'x', '-r'],
    ['cat', '.env'],
  ].map(createShellLineArbitrary)
  await fc.assert(
    fc.property(fc.oneof(...lines), line => fixture.evaluate(policy, line).verdict !== 'allow'),
    { numRuns: 3 * numRuns },
  )
})

test('every command that a real bash runs is detected or marked unknown', async () => {
  const [bin, log] = [join(root, 'bin'), join(root, 'ran')]
  mkdirSync(bin)
  for (const name of ['probe', 'other'])
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\n' "${name} $*" >> ${log}\n`, { mode: 0o755 })
  writeFileSync(join(bin, 'sudo'), '#!/bin/sh\nshift 2; exec "$@"\n', { mode: 0o755 })
  // Only these real programs can be reached, so that a mutated line is harmless.
  for (const name of 'bash cat env find nice nohup setsid stdbuf timeout xargs'.split(' ')) {
    const path = ['/usr/bin', '/bin'].map(directory => join(directory, name)).find(existsSync)
    if (path) symlinkSync(path, join(bin, name))
  }
  const counts = { ran: 0, seen: 0 }
  const mutatedLines = fc
    .tuple(
      createShellLineArbitrary(['probe', 'one', '-two']),
      fc.nat(),
      fc.constantFrom('', '', '', '', '"', "'", '\\', '\n', ';', ')', '#', '`', ' '),
    )
    .map(([line, index, letter]) => line.slice(0, index % line.length) + letter + line.slice(index % line.length))
  await fc.assert(
    fc.property(mutatedLines, line => {
      rmSync(log, { force: true })
      spawnSync(join(bin, 'bash'), ['-c', line], { cwd: workspace, env: { PATH: bin }, input: '', timeout: 2000 })
      const { operations } = analyseCall('bash', { command: line }, fixture.executionContext)
      const seen = operations.flatMap(operation =>
        operation.kind === 'command' ? operation.command.words.map(word => word.value).join(' ') : [],
      )
      const isUnknown = operations.some(operation => operation.kind === 'unknown')
      for (const ran of existsSync(log)
        ? readFileSync(log, 'utf8')
            .split('\n')
            .filter(each => /^(?:probe|other)/.test(each))
        : []) {
        const wasSeen = seen.some(
          text =>
            ran.trim().startsWith(text.split(UNRESOLVED, 1)[0].split('\n', 1)[0].trim() || UNRESOLVED) &&
            (text.includes(UNRESOLVED) || text.includes('\n') || text.trim() === ran.trim()),
        )
        counts.ran++
        counts.seen += Number(wasSeen)
        expect(wasSeen || isUnknown, ran).toBe(true)
      }
    }),
    { numRuns: Math.ceil(numRuns * 0.6) },
  )
  expect(counts.ran).toBeGreaterThan(numRuns * 0.3)
  expect(counts.seen / counts.ran).toBeGreaterThan(0.7)
})

test('no text crashes the rule parser or the analysis, or gets a preceding denied command allowed', async () => {
  const tokens = [
    ...'()[]{}$`"\'\\|&;<>*?!#~=,\n\0 -',
    'bash(',
    'read(',
    'url(',
    'a',
    '..',
    '/',
    '<<',
    '$((',
    '${',
    'cd ',
    'for ',
    'xargs ',
    'find ',
    '-exec ',
    'eval ',
  ]
  await fc.assert(
    fc.property(createTextArbitrary(tokens, 20), text => {
      for (const name of ['bash', 'read', 'url', 'a']) expect(parseCallRule(`${name}(${text})`)).toBeTypeOf('object')
      for (const tool of ['bash', 'pwsh'])
        expect(
          fixture.evaluate({ deny: ['bash(git push)', 'group:secrets'] }, [tool, { command: `git push\n${text}` }])
            .verdict,
        ).not.toBe('allow')
    }),
    { numRuns: 4 * numRuns },
  )
})

test.runIf(canRun('git', '--version'))('a glob matches the paths that it matches in .gitignore', async () => {
  const repository = join(root, 'repository')
  spawnSync('git', ['init', '-q', repository])
  const names = ['a', 'b', 'ab', '.a']
  const paths = names.flatMap(one => names.flatMap(two => names.map(three => `${one}/${two}/${three}`)))
  const glob = fc.array(fc.constantFrom('a', 'b', '*', 'a*', '?', '[ab]', '[!a]b', '**', '.a'), {
    minLength: 1,
    maxLength: 3,
  })
  await fc.assert(
    fc.property(
      glob.map(parts => parts.join('/')),
      text => {
        writeFileSync(join(repository, '.gitignore'), text)
        const ignored = spawnSync('git', ['check-ignore', ...paths], { cwd: repository, encoding: 'utf8' })
          .stdout.split('\n')
          .filter(Boolean)
        const policy = { ask: ['write'], allow: [`write(${text})`] }
        expect(
          paths.filter(path => fixture.evaluate(policy, ['write', { file_path: path }]).verdict === 'allow'),
        ).toEqual(ignored)
      },
    ),
    { numRuns: Math.ceil(numRuns / 6) },
  )
})

test.runIf(canRun('sed', '--sandbox', '', '/dev/null'))(
  "a script classified as read-only passes GNU sed's --sandbox",
  async () => {
    const tokens = [...'/sywWepd;{}\n\\[]a1,!#:b ', 's/a/b/', '/a/', 'w f', 'a x', '[/]', '[[:alpha:]]']
    await fc.assert(
      fc.property(
        createTextArbitrary(tokens, 7).filter(
          script => /[wWe]/.test(script) && listSedScriptFiles(script)?.length === 0,
        ),
        script => {
          expect(
            spawnSync('sed', ['--sandbox', '-n', '-e', script, '/dev/null'], { encoding: 'utf8' }).stderr,
          ).not.toContain('sandbox')
        },
      ),
      { numRuns: Math.ceil(numRuns / 3) },
    )
  },
)

test.runIf(hasPwsh)("we detect every command, file and method that PowerShell's own parser finds", async () => {
  const symbols = [
    ...' ;|\n\'"#&$`(){},@-.=[]<>%',
    ' && ',
    '2>&1',
    '–',
    '‘',
    '--%',
    '$x',
    '$(',
    '@(',
    '@{',
    '<#',
    '#>',
    "@'\n",
    "\n'@",
  ]
  const words = [
    'git',
    ' push',
    ' a',
    ' -b',
    '> f',
    'if (a) { b }',
    ' else ',
    '(c)',
    '{ d }',
    '"$(e)"',
    '.Trim()',
    '.Kill()',
    ' -eq ',
    '1',
    '$x = ',
  ]
  const lines = await fc.sample(
    fc
      .tuple(fc.constantFrom('git ', '$x', '', "'a'"), createTextArbitrary([...symbols, ...words, ...words], 8))
      .map(parts => parts.join(''))
      .filter(line => parsePowerShell(line).isWhole),
    { numRuns: 4 * numRuns },
  )
  const script = `$input | ConvertFrom-Json | % { $e = $null; $ast = [Management.Automation.Language.Parser]::ParseInput($_, [ref]$null, [ref]$e)
    $all = { param($kind) $ast.FindAll({ $args[0].GetType().Name -eq $kind }, $true) }
    if ($e) { 'null' } else { ConvertTo-Json -Compress -Depth 4 @{
      commands = @(& $all CommandAst | % { ,@($_.CommandElements | % { if ($_.StringConstantType -and -not $_.NestedExpressions) { "$($_.Value)" } else { $null } }) })
      files = @(& $all FileRedirectionAst).Count
      methods = @(& $all InvokeMemberExpressionAst | % { "$($_.Member)" }) } } }`
  const { stdout } = spawnSync('pwsh', ['-NoProfile', '-Command', script], {
    input: JSON.stringify(lines),
    encoding: 'utf8',
  })
  const theirs = stdout
    .trim()
    .split('\n')
    .map(line => JSON.parse(line))
  expect(theirs).toHaveLength(lines.length)
  const hasMismatch = (line, { commands, files, methods }) => {
    const { statements } = parsePowerShell(line)
    const ours = statements.flatMap(({ args }) => (args ? [args.map(({ items }) => items.join())] : []))
    const isSeen = words =>
      ours.some(ourWords =>
        words.every(
          (word, index) => word === null || ourWords[index] === word || ourWords[index]?.includes(UNRESOLVED),
        ),
      )
    return (
      !commands.every(isSeen) ||
      files > statements.filter(each => 'target' in each).length ||
      methods.some(name => name !== 'Trim')
    )
  }
  expect(theirs.filter(Boolean).length).toBeGreaterThan(numRuns)
  expect(lines.filter((line, index) => theirs[index] && hasMismatch(line, theirs[index]))).toEqual([])
})

test.runIf(hasPwsh)('each listed cmdlet parameter takes a value exactly when the real one does', () => {
  const names = Object.entries(CMDLETS).flatMap(([all, { parameters }]) => (parameters ? all.split(' ') : []))
  const script = `$input | ConvertFrom-Json | % { Get-Command $_ -CommandType Cmdlet -ErrorAction Ignore } | % { $name = $_.Name
    $_.Parameters.Values | % { foreach ($typed in @($_.Name) + $_.Aliases) { "$name $typed $($_.SwitchParameter)" } } }`
  const { stdout } = spawnSync('pwsh', ['-NoProfile', '-Command', script], {
    input: JSON.stringify(names),
    encoding: 'utf8',
  })
  const known = stdout.split('\n').flatMap(line => {
    const [name, typed, isSwitch] = line.split(' ')
    const bind = (...args) => bindCmdlet([name, ...args].map(word => ({ items: [word], isBare: true })))
    if (!typed || bind(`-${typed}`).options.includes(`--${typed}!`)) return []
    return { line, isRight: bind(`-${typed}`, '-odd').options.includes('--odd!') === (isSwitch === 'True') }
  })
  expect(known.length).toBeGreaterThan(200)
  expect(known.flatMap(({ line, isRight }) => (isRight ? [] : line))).toEqual([])
})

test('analysis of ever deeper `cd` commands stops after bounded work', () => {
  let lookups = 0
  const disk = {
    ...fixture.executionContext.disk,
    real: path => ((lookups += path.length), fixture.executionContext.disk.real(path)),
  }
  const line = `for i in 1 2; do ${'cat a; cd private; '.repeat(5000)}done; git push`
  const { verdict, operations } = fixture.evaluate({ deny: ['bash(git push)'] }, line, { executionContext: { disk } })
  const pathLength = operations.reduce((sum, { operation }) => sum + (operation.path?.length ?? 0), 0)
  expect([verdict, lookups < 5e6, pathLength < 2e7]).toEqual(['ask', true, true])
})
