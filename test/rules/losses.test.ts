import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { MAX_INSPECTED_FILES } from '../../src/calls/data-loss.ts'
import { getCallRisks } from '../../src/policy/rules/call-risks.ts'
import { describeDestructiveEffects } from '../../src/formatters/requests.ts'
import { PolicyFixture, runTestGit, writeFiles } from '../harness/policy-fixture.ts'

const RISKY = { ask: ['group:risky'] }

/** `src/a` and `src/b` are modified, `staged` is staged, `notes` is untracked, and `.env` and `dist` are ignored. */
function createRepository() {
  const fixture = new PolicyFixture()
  onTestFinished(() => fixture.stage.remove())
  const { workspace } = fixture.stage
  writeFiles(workspace, ['src/b', 'src/clean', 'staged', '.env.example', 'dist/out', 'hidden'])
  writeFiles(workspace, ['.gitignore'], '.env\ndist\n')
  runTestGit(workspace, 'init')
  runTestGit(workspace, 'add', '.')
  runTestGit(workspace, 'commit', '-m', 'a')
  runTestGit(workspace, 'update-index', '--skip-worktree', 'hidden')
  writeFiles(workspace, ['src/a', 'src/b', 'staged', 'notes', 'hidden', 'backup/notes'], 'changed\n')
  writeFiles(workspace, ['empty'], '')
  symlinkSync('notes', join(workspace, 'to-notes'))
  runTestGit(workspace, 'add', 'staged')
  const describeRisks = call =>
    fixture.withGit(() => describeDestructiveEffects({ stakes: getCallRisks(fixture.analyse(RISKY, call)) }))
  const findMismatches = expected => fixture.withGit(() => fixture.findVerdictMismatches(RISKY, expected))
  return { root: fixture.stage.root, workspace, describeRisks, findMismatches }
}

const splitLines = text => text.trim().split(/\n\s*/)

test('a call is risky if it destroys content that git cannot restore', async () => {
  const { workspace, findMismatches } = createRepository()
  const expected = {
    ask: [
      ...splitLines(`git checkout -- src/
        git checkout src/a
        git checkout HEAD staged
        git -C src checkout -- '*'
        git restore src/
        git restore -SW staged
        git rm -f src/a
        git clean -x dist
        cp .env.example .env
        cp -r backup/. .
        mv README notes
        rm -f *
        rm src/a
        rm hidden
        rm dist/out
        rm ../app/notes
        echo > notes
        echo > to-notes
        sort -o notes README
        ls | tee src/a
        mv notes x && rm x
        rm "$F"
        git checkout -- "$F"
        git --work-tree=.. checkout -- src/clean`),
      ['write', { file_path: 'notes' }],
      ['apply_patch', { input: '*** Begin Patch\n*** Delete File: notes\n*** End Patch' }],
      ['mcp__fs__write_file', { path: `${workspace}/.env` }],
    ],
    allow: [
      ...splitLines(`git checkout -- src/clean sub
        git checkout -- staged
        git checkout main
        git restore --staged staged
        git rm --cached src/a
        rm README src/clean staged
        rm -f missing empty to-notes
        cp .env.example new
        cp -n .env.example .env
        cp -r backup sub
        mv notes moved
        echo > README
        echo >> notes
        ls > /dev/null
        sed -i s/a/b/ notes src/a`),
      ['write', { file_path: 'README' }],
      ['edit', { file_path: 'notes' }],
    ],
  }
  expect(await findMismatches(expected)).toEqual([])
})

test('the last of conflicting options decides whether a file is lost', async () => {
  const expected = {
    ask: splitLines(`mv -n -f README notes
      cp -n -i README notes
      ln -sfn README notes
      git rm -f --cached --no-cached src/a
      git restore --staged --no-staged --worktree src/a
      git clean -n --no-dry-run`),
    allow: ['mv -f -n README notes', 'ln -s README notes', 'git clean -n'],
  }
  expect(await createRepository().findMismatches(expected)).toEqual([])
})

test('an argument that names an output file replaces that file', async () => {
  const expected = {
    ask: splitLines(`tar -czf notes src
      tar czf notes src
      tar cCf src notes a
      tar --create --file=notes src
      tar -xf a.tar -C backup notes
      tar -cf new.tar --remove-files notes
      gunzip -f notes.gz
      curl -O example.com/a/notes?b
      curl -D notes example.com
      git archive -o notes HEAD
      openssl rand -out notes 8
      pandoc README -o notes`),
    allow: splitLines(`tar -czf new.tgz notes
      tar czf README src
      tar -tf notes
      tar -xzf notes
      tar -xOf a.tar notes
      tar -cf - src
      gunzip notes.gz
      gzip -f notes
      curl -O example.com/new`),
  }
  expect(await createRepository().findMismatches(expected)).toEqual([])
})

test('a git subcommand that discards changes asks only if there are some', async () => {
  const { workspace, describeRisks, findMismatches } = createRepository()
  for (const file of ['src/a', 'src/clean', 'staged'])
    writeFiles(workspace, [`${file}.diff`], `--- a/${file}\n+++ b/${file}\n`)
  const discardsStaged = [
    'git reset --merge',
    'git merge --abort',
    'git cherry-pick --skip',
    'git apply -R --index staged.diff',
  ]
  const discardsUnstaged = splitLines(`git apply -R src/a.diff
    patch -R -p1 -i src/a.diff
    git rebase --abort
    yes | git checkout -p
    yes | git restore -p`)
  const expected = {
    ask: [...discardsStaged, ...discardsUnstaged, 'git diff | git apply --reverse'],
    allow: ['git apply src/a.diff', 'git apply -R --check src/a.diff', 'git apply -R src/clean.diff'],
  }
  expect(await findMismatches(expected)).toEqual([])
  expect(await describeRisks('git reset --merge')).toEqual(['Discards uncommitted changes in staged'])
  runTestGit(workspace, 'commit', '-m', 'b')
  expect(await findMismatches({ ask: discardsUnstaged, allow: discardsStaged })).toEqual([])
  runTestGit(workspace, 'commit', '-am', 'c')
  expect(await findMismatches({ allow: discardsUnstaged })).toEqual([])
})

test('data loss is reported per file where possible, and otherwise by kind', async () => {
  const { root, workspace, describeRisks } = createRepository()
  runTestGit(workspace, 'worktree', 'add', '../wt')
  writeFiles(root, ['wt/.env'])
  expect(
    await Array.fromAsync(
      [
        'git reset --hard',
        'git clean -fdX',
        'cp README .env; rm src/a',
        'git worktree remove ../wt',
        'rm -r sub',
        'sudo git push',
        'rm $F',
      ],
      call => describeRisks(call),
    ),
  ).toEqual([
    ['Discards uncommitted changes in src/a and 2 more files'],
    ['Deletes .env and 1 more file, which git cannot bring back'],
    ['Overwrites .env, which git cannot bring back', 'Discards uncommitted changes in src/a'],
    [`Deletes ${root}/wt/.env, which git cannot bring back`],
    [],
    ["Runs with another user's rights", 'Sends something out to where other people can see it'],
    ['May lose work in files that could not be checked'],
  ])
})

test("querying git runs none of the repository's programs, and changes nothing", async () => {
  const { root, workspace, findMismatches } = createRepository()
  const [trap, log] = ['trap', 'ran'].map(name => join(root, name))
  for (const path of [trap, join(workspace, '.git/hooks/post-index-change')]) {
    writeFileSync(path, `#!/bin/sh\necho "$0" >> ${log}\ncat\n`)
    chmodSync(path, 0o755)
  }
  writeFiles(workspace, ['.gitattributes'], '* filter=a.b diff=c\nsrc/* filter=d\n')
  for (const key of [
    'core.fsmonitor',
    'filter.a.b.clean',
    'filter.d.process',
    'diff.external',
    'diff.c.textconv',
    'core.pager',
  ])
    runTestGit(workspace, 'config', key, trap)
  runTestGit(workspace, 'config', 'filter.d.required', 'true')
  // Git reads a file's content only if its time has changed.
  for (const file of ['README', 'src/clean']) utimesSync(join(workspace, file), 1, 1)
  const index = readFileSync(join(workspace, '.git/index'))

  const expected = {
    allow: ['rm README src/clean', 'git checkout HEAD README'],
    ask: ['rm src/a', 'git restore src', 'git clean -x'],
  }
  expect(await findMismatches(expected)).toEqual([])
  expect([existsSync(log), readFileSync(join(workspace, '.git/index')).equals(index)]).toEqual([false, true])
  spawnSync('git', ['-C', workspace, 'status'])
  expect(existsSync(log)).toBe(true)
})

test('the user is asked if git fails or there are too many files to inspect', async () => {
  const { workspace, findMismatches } = createRepository()
  const many = Array.from({ length: MAX_INSPECTED_FILES + 1 }, (_, index) => `many/${index}`)
  writeFiles(workspace, [...many, ...many.map(file => `copy/${file}`)], '')
  expect(await findMismatches({ ask: ['cp -r many copy'] })).toEqual([])
  writeFileSync(join(workspace, '.git/index'), 'garbled')
  expect(await findMismatches({ ask: ['rm README', 'git restore README'], allow: ['rm missing', 'ls'] })).toEqual([])
  rmSync(join(workspace, '.git'), { recursive: true })
  expect(await findMismatches({ ask: ['rm README'], allow: ['git restore README'] })).toEqual([])
})
