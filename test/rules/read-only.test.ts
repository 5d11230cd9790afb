import { spawnSync } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { parseOptionSpecs } from '../../src/calls/programs/options.ts'
import { parseCommand } from '../../src/calls/programs/parse-command.ts'
import { listProgramEntries } from '../../src/calls/programs/table.ts'
import { quoteShellWord, createWord } from '../../src/calls/words.ts'
import { PolicyFixture, runTestGit, writeFiles } from '../harness/policy-fixture.ts'

const fixture = new PolicyFixture()
const { root, workspace } = fixture.stage
afterAll(() => fixture.stage.remove())

const isInstalled = program => spawnSync('bash', ['-c', 'command -v -- "$0"', program]).status === 0

/** Clients of services, and tools that keep a cache or a log of their own, are not run. */
const isLocal = ({ name }) => name.startsWith('git ') || !(name.includes(' ') || /^(?:dsh-|sleep|lsof)/.test(name))

/** The helper that each program executes as part of its normal operation. */
const HELPER_PROGRAMS = { egrep: 'grep', fgrep: 'grep', zcat: 'gzip' }

const VALUES = ['1', 'out', 'README', 'src', 'a', 'HEAD', 'main', 'probe', '%n', '%G?', '--']
const UNSAFE_ARGUMENTS = [
  ...[
    '-o',
    '-oout',
    '--output=out',
    '--out=out',
    '-delete',
    '-i',
    '-D',
    '-d',
    '-f',
    '-w',
    '-r',
    '-x',
    '-z',
    '--ext-diff',
  ].map(word => [word]),
  ...[
    '-o out',
    '-fprint out',
    '-exec probe ;',
    '--pre probe',
    '--compress-program=probe -S 1',
    '-O probe',
    'README out',
    'user.name a',
  ].map(words => words.split(' ')),
  ...['w out', 's/t/u/w out', 'e probe', '{print > "out"}', 'BEGIN{system("probe")}', 'p', '1', '.'].map(script => [
    script,
  ]),
]

/** Mixes a program's listed options with `UNSAFE_ARGUMENTS`, which a wrong arity could hide. */
function generateCommandLines({ name }) {
  const options = [...parseOptionSpecs(parseCommand(name.split(' ').map(createWord)).optionTable).keys(), '--']
  const option = fc.constantFrom(...options.map(each => each.replace('#', '2')))
  const value = fc.constantFrom(...VALUES)
  const argument = fc.oneof(
    option.map(word => [word]),
    fc.tuple(option, value),
    fc.tuple(option, value).map(([word, text]) => [word + (word.startsWith('--') ? '=' : '') + text]),
    fc.tuple(option, option).map(([one, other]) => [one + other.slice(1)]),
    value.map(word => [word]),
    fc.constantFrom(...UNSAFE_ARGUMENTS),
  )
  return fc
    .array(argument, { minLength: 1, maxLength: 4 })
    .map(pieces => [name, ...pieces.flat().map(quoteShellWord)].join(' '))
}

/** Runs `lines` under strace in a sandbox, and returns the first write or exec of each. */
function traceSideEffects(lines) {
  const traces = join(root, 'traces')
  rmSync(traces, { recursive: true, force: true })
  mkdirSync(traces)
  const script = lines.map(
    (line, index) =>
      `strace -fqq -e trace=%file -o ${traces}/${index} timeout 0.5 bash -c ${quoteShellWord(line)} <README`,
  )
  writeFileSync(join(root, 'script'), script.join('\n'))
  const sandbox = `--unshare-all --ro-bind / / --dev /dev --proc /proc --bind ${root} ${root} --chdir ${workspace}`
  spawnSync('bwrap', [...sandbox.split(' '), 'bash', join(root, 'script')], {
    stdio: 'ignore',
    env: { PATH: `${root}/bin:/usr/local/go/bin:/usr/bin:/bin:${process.env.PATH}`, HOME: root },
  })
  return lines.flatMap((line, index) => {
    const [program] = line.split(' ')
    const expectedPrograms = ['timeout', 'bash', program, HELPER_PROGRAMS[program]]
    const sideEffects = readFileSync(join(traces, String(index)), 'utf8')
      .split('\n')
      .filter(call => {
        const [, name = '', path = ''] = /^\d+ +(\w+)\([^"]*"([^"]*)"/.exec(call) ?? []
        if (name === 'execve') return !expectedPrograms.includes(basename(path))
        const isWrite =
          /^(?:unlink|rename|mkdir|rmdir|link|symlink|f?chmod|creat|truncate|utime)/.test(name) ||
          /O_WRONLY|O_RDWR/.test(call)
        // Git refreshes the timestamps in its index, and Go writes telemetry counters.
        return (
          isWrite && !call.includes('EISDIR') && !/^\/dev\/|\.git\/index(?:\.lock)?$|\/\.config(?:\/go|$)/.test(path)
        )
      })
    return sideEffects.length > 0 ? `${line}: ${sideEffects[0]}` : []
  })
}

const takeSnapshot = () => [
  runTestGit(workspace, 'ls-files', '--stage'),
  readdirSync(workspace, { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile() && entry.name !== 'index')
    .map(({ parentPath, name }) => [parentPath, name, readFileSync(join(parentPath, name), 'latin1')]),
]

test.runIf(process.env.CI || (isInstalled('strace') && isInstalled('bwrap')))(
  'a line classified as read-only writes no file and starts no other program when it runs',
  { timeout: 3_000_000 },
  async () => {
    runTestGit(workspace, 'init', '-b', 'main')
    runTestGit(workspace, 'add', 'README', 'src/a')
    runTestGit(workspace, 'commit', '-m', 'a')
    runTestGit(workspace, 'branch', 'a')
    writeFiles(workspace, ['src/a'], 'stashed\n')
    runTestGit(workspace, 'stash')
    writeFiles(workspace, ['src/a'], 'changed\n')
    mkdirSync(join(root, 'bin'))
    writeFileSync(join(root, 'bin/probe'), '#!/bin/sh\n', { mode: 0o755 })

    const entries = [...listProgramEntries()].filter(
      each => each.entry.behavior && isLocal(each) && isInstalled(each.name.split(' ')[0]),
    )
    const isReadOnly = line => fixture.evaluate({ ask: ['bash'], allow: ['group:read-only'] }, line).verdict === 'allow'
    const lines = []
    for (const each of entries) {
      // A program with unsafe options gets more samples.
      const weight = each.entry.hasOnlySafeOptions || each.entry.freeText ? 1 : 6
      const count = Math.ceil((weight * fc.readConfigureGlobal().numRuns) / 300)
      const sample = await fc.sample(generateCommandLines(each), { numRuns: count * 10 })
      lines.push(...new Set(sample.values().filter(isReadOnly).take(count)))
    }
    const before = takeSnapshot()
    expect(lines.length).toBeGreaterThan(300)
    expect(traceSideEffects(lines)).toEqual([])
    expect(takeSnapshot()).toEqual(before)
    expect(traceSideEffects(['sort -o out README', 'find . -exec probe \\;', 'git branch b'])).toHaveLength(3)
  },
)
