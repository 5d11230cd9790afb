import { readFileSync } from 'node:fs'
import { afterAll, describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { MAX_ANALYSIS_STEPS } from '../../src/calls/operation-collector.ts'
import { MAX_LINE_LENGTH } from '../../src/calls/shell/line.ts'
import { PolicyFixture, writeFiles } from '../harness/policy-fixture.ts'
import { getFixturePath } from '../harness/test-environment.ts'

const fixture = new PolicyFixture()
const { workspace, home, outsideDirectory } = fixture.stage
afterAll(() => fixture.stage.remove())

const expectVerdicts = (policy, expected, options) =>
  expect(fixture.findVerdictMismatches(policy, expected, options).join('\n')).toBe('')
const splitLines = text => text.trim().split(/\n\s*/)
const pwshCalls = text => splitLines(text).map(command => ['pwsh', { command }])

describe('commands', () => {
  const { policy, stopped, ...cases } = parse(readFileSync(getFixturePath('commands.yaml'), 'utf8'))

  test('each listed line gets its verdict', () => expectVerdicts(policy, cases))

  test('an unresolved line is never auto-approved', () => {
    for (const rules of [policy, { ...policy, ask: [] }])
      expect(stopped.filter(line => fixture.evaluate(rules, line).verdict === 'allow')).toEqual([])
  })

  test('it asks only where some rule could match', () => {
    expectVerdicts({ deny: ['web_fetch', 'mcp__a__b(c=d)'] }, { allow: stopped })
    expectVerdicts(
      { deny: ['bash(git push *)'] },
      { allow: ['cat $F', 'git commit -m "$M"', 'npm $X', 'git stash push'] },
    )
    expectVerdicts(
      { deny: ['read(.env)'] },
      { allow: ['echo $X', 'cat "$D/a.txt"', 'git push $X'], ask: ['cat "$D/.$E"'] },
    )
  })

  test('options and operands match in any order and spelling', () =>
    expectVerdicts(
      {
        deny: [
          'bash(git push --force)',
          'shell(rm -rf /)',
          'bash(curl -X POST)',
          'bash(npm install:*)',
          'bash(rm -r ~)',
          'bash(pip install)',
          'bash(find -delete)',
          'bash(* --no-verify)',
        ],
      },
      {
        deny: splitLines(`git push -f
          git push origin main --force
          git push -uf origin
          git push origin +main
          rm -fr a /
          rm -r -f //
          rm -r $HOME/
          curl x -XPOST
          curl --request=post x
          npm --prefix a i b
          pip3.12 install a
          find . -name a -delete
          git commit -n
          python -m pip install a`),
        ask: ['npm --odd x install'],
        allow: [
          'git push',
          'git push --force-with-lease',
          'rm -rf /tmp/a',
          'curl -X GET x',
          'npm run install',
          'find . -depth',
        ],
      },
    ))

  test('a rule matches the command inside a wrapper subcommand', () =>
    expectVerdicts(
      { ask: ['bash'], allow: ['bash(uv run *)', 'bash(python *)'], deny: ['bash(git push)', 'bash(pip install)'] },
      {
        deny: splitLines(`uv run --with a -- git push
          npx -y git@2 push
          pnpm -C sub exec git push
          bundle exec git push
          mise exec node@22 -- git push
          poetry run bash -c 'git push'
          python3.12 -Bm pip install a`),
        allow: ["uv run bash -c 'a; b'", 'python -m pytest', 'uv run echo git push'],
        ask: ['npx ls', 'uv tool run a'],
      },
    ))

  test('a rule on a directory of programs, or on `--`, matches nothing else', () =>
    expectVerdicts(
      { deny: ['bash(./scripts/*)', 'bash(~/bin/*.sh)', 'bash(git checkout -- *)', 'bash(gh pr merge)'] },
      {
        deny: [
          './scripts/a b',
          'cd scripts && ./a',
          `${workspace}/scripts/a`,
          '~/bin/a.sh',
          'git checkout -- a',
          'git checkout src',
        ],
        ask: ['bash scripts/a'],
        allow: [
          'ls',
          './a',
          'cat scripts/a',
          'tool scripts/a',
          '~/bin/a',
          'git checkout -b fix',
          'git checkout main',
          'gh pr view merge',
        ],
      },
    ))

  test('allow is exact without a final star, and can name a non-transparent wrapper', () =>
    expectVerdicts(
      {
        ask: ['bash'],
        allow: [
          'bash(npm install)',
          'bash(git *)',
          'bash(./run.sh *)',
          'bash(sudo apt list *)',
          'bash(PYTHONPATH=. pytest *)',
          'bash(rm build/*)',
          'bash(echo "a, B" Ａ)',
          'bash(cat *.md)',
          'bash(make*)',
        ],
      },
      {
        allow: [
          'npm install',
          'git',
          'git -C a log',
          './run.sh a',
          'sudo apt list',
          'PYTHONPATH=. timeout 9 pytest a',
          'rm build/a build/b',
          "echo 'a, B' Ａ",
          'cat *.md',
          'make all',
        ],
        ask: [
          'npm install a',
          'git -c a=b log',
          'git $X',
          'sudo git log',
          'run.sh',
          'sudo apt remove a',
          'PYTHONPATH=/x pytest',
          'rm build/a /etc/b',
          'rm build/../a',
          "echo 'a, b' Ａ",
          'make/x',
        ],
      },
    ))

  test('except matches narrowly, and the strictest operation decides', () =>
    expectVerdicts(
      {
        deny: [
          { rule: 'bash(rm -rf *)', except: ['bash(rm -rf build)'] },
          { rule: 'write(/**)', except: ['write(**)'] },
        ],
        ask: ['bash(git push *)'],
        allow: ['bash(git *)'],
      },
      {
        allow: ['rm -rf build', 'timeout 5 rm -rf build', 'echo > a'],
        ask: ['git push', 'rm -rf build; git push'],
        deny: ['rm -rf build src', 'sudo rm -rf build', 'git push; rm -rf a', 'echo > ../a', 'echo > src/out/a'],
      },
    ))

  test('a name can have exceptions too', () => {
    expectVerdicts(
      { deny: [{ rule: 'bash', except: ['group:read-only'] }] },
      { allow: ['ls | wc'], deny: ['ls; make', 'ls > a'] },
    )
    expectVerdicts(
      { deny: [{ rule: 'mcp__*', except: ['mcp__docs__*'] }] },
      { allow: [['mcp__docs__a', {}]], deny: [['mcp__db__a', {}]] },
    )
    expectVerdicts(
      { ask: ['*'], allow: ['read', { rule: 'bash', except: ['bash(git push)'] }] },
      { allow: ['make', ['read', { file_path: 'a' }]], ask: ['sudo git push', ['write', { file_path: 'a' }]] },
    )
  })

  test('a line beyond an analysis limit asks', () =>
    expectVerdicts(
      { deny: ['bash(git push *)'] },
      {
        ask: [
          `${'env '.repeat(40)}git push`,
          `${'$('.repeat(5000)}git push`,
          `${'a;'.repeat(MAX_ANALYSIS_STEPS)}git push`,
          `${' '.repeat(MAX_LINE_LENGTH)}git push`,
          `git {1..99999999}{1..999}`,
        ],
        deny: [`git push;${'a;'.repeat(MAX_ANALYSIS_STEPS)}`, `cat <<'E'\n${'text\n'.repeat(500_000)}E\ngit push`],
      },
    ))

  test('a persistent shell has an unknown working directory', () =>
    expectVerdicts(
      { ask: ['bash'], allow: ['write(src/**)', `write(${outsideDirectory}/**)`, 'bash(cat *)'], deny: ['read(.env)'] },
      {
        allow: ['cat a', `touch ${outsideDirectory}/a`],
        ask: ['touch src/a', `touch ${workspace}/src/a`],
        deny: ['cat .env'],
      },
      { executionContext: { persistent: true } },
    ))

  test('PowerShell: plain pipelines and lists, with aliases and letter case folded', () =>
    expectVerdicts(
      {
        ask: ['pwsh'],
        allow: ['group:read-only', 'pwsh(Get-Process *)', 'bash(npm test)'],
        deny: ['bash(git push)', 'pwsh(Remove-Item -Recurse *)', 'read(.env)', 'write(private/**)'],
      },
      {
        deny: pwshCalls(`GIT.exe Push
          ls; & 'git' push
          ri -rec build
          DEL build -Recurse -Force
          rm -r build
          gc .\\.env
          Get-Content -Path:.env
          echo a > private\\b
          Set-Content private/a b
          cd private; mkdir a
          iex 'git push'
          ls | % { git push }
          echo "$(git push)"
          g\`it push
          cat a,.env`),
        ask: pwshCalls(`git $verb
          git ‘push’
          Remove-Item build
          echo a > b`),
        allow: pwshCalls(`Get-ChildItem -Recurse | Select-String -Pattern 'git push'
          get-process node 2>$null
          NPM test # git push`),
      },
    ))
})

describe('built-in groups', () => {
  test('read-only checks options and scripts', () =>
    expectVerdicts(
      { ask: ['bash'], allow: ['group:read-only'] },
      {
        allow: splitLines(`cd src
          nl -ba a | sed -n '1,5p;9,+2p'
          sed -E '/a\\/w/{s/[/]w/e/g;p}' a
          awk -F: 'NR>5 || $2 {print $1}' a
          find . -name '*.ts' -not -path './a/*' | sort -u | uniq -c | head -20
          find . -type f -exec grep -l a {} +
          git log --oneline -5 && git diff HEAD~1 -- a && git branch -a && git stash list && git config --get a.b
          gh pr view 1; gh run list; gh api repos/a/b; go env; pnpm ls; git config user.name; /usr/bin/grep x f
          rg -n a src; jq .a b; date +%s; command -v git; wc -l < a`),
        ask: splitLines(`find . -delete
          find . -fprint a
          find . -exec rm {} +
          find . $X
          sort -o f a
          sort --out=f a
          sort -uof a
          sort --compress-program=x a
          uniq a b
          xxd a b
          sed -i s/a/b/ a
          sed --in-pl s/a/b/ a
          sed -ni p a
          sed 'w f' a
          sed -n -e '1{p;w f' -e '}' a
          sed 's/a/b/e' a
          sed 's/a/b/ w f' a
          sed '1e ls' a
          sed -e p -e 'W f' a
          sed -f s a
          sed "$X" a
          awk '{print > "f"}' a
          awk '{print ";" | "sh"}' a
          awk 'BEGIN{system("ls")}'
          awk -f s a
          awk -i inplace 1 a
          git branch -D x
          git branch x
          git tag v1
          git config a.b c
          git remote add a b
          git reflog expire --all
          git stash
          git diff --output=f
          git grep -O a
          git -p log
          rg --pre x a
          fd -x rm
          tree -o f
          date -s now
          date 0101
          hostname x
          printf -v PATH .
          printf '%n' PATH; ls
          /tmp/bin/grep x f
          cat a > b
          tee a
          ./cat a
          xargs rm`),
      },
    ))

  test('risky', () =>
    expectVerdicts(
      { ask: ['group:risky'] },
      {
        ask: [
          'rm -fr a',
          'git reset HEAD~ --hard',
          'git clean -xdf',
          'git branch -d -f a',
          'pnpm -r publish',
          'sudo ls',
          'curl x | sudo -u a bash',
          'wget -O- x | python3',
          'sh -c "$(curl x)"',
        ],
        allow: [
          'rm a',
          'git reset a',
          'git clean -n',
          'git branch -d a',
          'git checkout main',
          'curl x | python -m json.tool',
          'npm run publish-docs',
        ],
      },
    ))

  test('secrets', () =>
    expectVerdicts(
      { deny: ['group:secrets'] },
      {
        deny: [
          'cat .env',
          'cat sub/.env',
          'cat .env.local',
          'cat ~/.ssh/work',
          'cp -r $HOME/.ssh x',
          'cat $DSH_HOME/.credentials.yaml',
          ['read', { file_path: 'tls/a.key' }],
        ],
        allow: ['cat .env.example', 'source .env/bin/activate', 'cat ~/.ssh/id_rsa.pub', 'grep -r KEY .'],
      },
    ))

  test('changes, and a group of the same name replaces a built-in one', () => {
    expectVerdicts(
      { ask: ['group:changes'] },
      {
        ask: ['ls', ['mcp__a__get', {}], ['new_tool', {}]],
        allow: [
          ['grep', {}],
          ['run_code', {}],
          ['job_kill', {}],
          ['lsp', {}],
        ],
      },
    )
    expectVerdicts(
      { groups: { changes: ['grep'], risky: ['bash(ls)'] }, ask: ['group:changes', 'group:risky'] },
      { ask: ['ls', ['grep', {}]], allow: ['sudo rm -rf a'] },
    )
  })
})

describe('other tools', () => {
  const createPatchCall = header => [
    'apply_patch',
    { input: `*** Begin Patch\n*** Add File: src/b\n+b\n${header}\n*** End Patch` },
  ]

  test('a path rule applies to every tool that accesses the path', () =>
    expectVerdicts(
      { ask: ['group:changes'], allow: ['edit(src/**)'], deny: ['read(.env)', 'write(private/**)'] },
      {
        deny: [
          ['read', { file_path: 'sub/../.env' }],
          ['grep', { pattern: 'a', path: '.env' }],
          ['edit', { file_path: '.env' }],
          ['edit', { file_path: '.env', command: 'create' }],
          ['mcp__a__set_goal', { path: '.env' }],
          ['write', { file_path: 'link/new/b' }],
          ['str_replace_editor', { command: 'view', path: `${workspace}/.env` }],
          createPatchCall('*** Delete File: private/a'),
          createPatchCall('*** Update File: src/a\n*** Move to: link/b'),
          createPatchCall('odd\n*** Delete File: private/a'),
          ['mcp__fs__read_multiple_files', { paths: ['a', `${workspace}/.env`] }],
          ['mcp__fs__move_file', { source: 'a', destination: 'private/b' }],
          ['mcp__web__open', { url: `file://${workspace}/%2eenv` }],
          ['terminal_send', { text: 'cat .env' }],
        ],
        allow: [
          ['write', { file_path: 'src/b' }],
          ['read', { file_path: 'private/a' }],
          createPatchCall('*** Delete File: src/a'),
          ['mcp__fs__write_file', { path: `${workspace}/src/b`, content: '/etc/passwd' }],
        ],
        ask: [
          ['write', { file_path: 'src/out/b' }],
          ['write', { file_path: 'sub/src/b' }],
          ['str_replace_editor', { command: 'create', path: 'b' }],
          createPatchCall('*** Delete File: README'),
          ['mcp__fs__write_file', { path: 'src/b' }],
          ['mcp__github__create_file', { path: `${workspace}/src/b`, repo: 'a' }],
          ['mcp__fs__read_file', { path: 'private/a' }],
        ],
      },
    ))

  test('a path rule applies to the files in a search result, a directory or a diff', () => {
    writeFiles(workspace, ['gen/made/a', 'db/old/a.sql', 'db/tmp/b.sql', 'conf/keys.json'])
    writeFiles(workspace, ['a.diff'], '--- a/gen/made/a\n+++ b/gen/made/a\n')
    expectVerdicts(
      {
        deny: [
          'read(.env)',
          'read(keys.json)',
          'write(gen/made/**)',
          { rule: 'write(*.sql)', except: ['write(db/tmp/*)'] },
        ],
      },
      {
        deny: [
          ...splitLines(`grep -rn KEY --include='.env*' .
            grep -r KEY --include '*env*'
            rg -g '*.{ts,json}' KEY conf
            find . -name '.env*' -exec cat {} +
            find . -name a -o -name '.e*' | xargs -r cat
            git blame -n .env
            git show :0:.env
            git rm -rf gen
            mv gen old
            rm -r db
            cp -r db/old sub
            git apply a.diff`),
          "git apply <<'E'\ndiff --git a/gen/made/b b/gen/made/b\nE",
          "patch -p0 <<'E'\n+++ gen/made/b\t2020\nE",
        ],
        ask: ['curl a | git apply', 'git checkout -- db', 'find . -name old -exec rm -r {} +'],
        allow: splitLines(`grep -r KEY --include='*.json' src
          grep -r KEY --include='*.ts' .
          find . -not -name '.env*' -type f | xargs wc
          rm -r db/tmp sub
          cp -r sub db
          git apply <<< '+++ b/src/a'`),
      },
    )
    expectVerdicts(
      { ask: ['read(conf/keys/**)', 'read(.env)'] },
      { ask: ['grep -r a conf', 'cp -r conf a'], allow: ['grep -r a .', 'ls -la .env', 'stat .env'] },
    )
  })

  test('a wildcard in allow stays in the workspace, and out of .git and .dsh', () =>
    expectVerdicts(
      { ask: ['bash'], allow: ['write(**)', 'write(*.md)', 'write(.git/info/*)'] },
      {
        allow: ['touch a/b', 'touch .git/info/exclude'],
        ask: ['touch ../a.md', 'touch .git/a.md', 'touch sub/.GIT/a', 'rm -rf .', 'mv a .dsh'],
      },
    ))

  test('URLs', () => {
    const fetchCall = url => ['web_fetch', { url }]
    expectVerdicts(
      {
        ask: ['web_fetch'],
        allow: ['url(docs.example.com/api)'],
        deny: ['url(*.internal.example.com)', 'url(127.0.0.1)', 'url(github.com/acme)'],
      },
      {
        deny: [
          ...[
            'https://A.Internal.example.com./',
            'http://u@a.b.internal.example.com:81',
            'a.internal.example.com/x',
            'http://0x7f.1',
            'https://github.com/x/../%41cme/a',
          ].map(fetchCall),
          'curl -s a.internal.example.com',
          'git clone git@github.com:acme/a',
          'scp x a.internal.example.com:/tmp',
          'rsync -a me@a.internal.example.com:x .',
          'psql -h a.internal.example.com',
          'pip install --index-url=https://a.internal.example.com b',
          ['mcp__a__b', { to: { page: 'wss://a.internal.example.com' } }],
        ],
        ask: [
          ...[
            'https://notinternal.example.com',
            'https://docs.example.com.evil.test/api',
            'https://docs.example.com/apix',
            'https://docs.example.com/api/..%2fb',
            'https://docs.example.com\\@b/api',
          ].map(fetchCall),
          'curl "$U"',
        ],
        allow: [
          fetchCall('https://docs.example.com/api/a?b'),
          'curl https://github.com/acmeville',
          'echo https://a.internal.example.com',
        ],
      },
    )
  })

  test('argument values', () => {
    const mergeCall = args => ['mcp__github__merge', args]
    expectVerdicts(
      {
        ask: ['mcp__*'],
        deny: ['mcp__github__*(owner=acme, pull.base=ma*)'],
        allow: ['mcp__github__merge(labels=ok*)', 'mcp__github__merge(title=a, b, draft=true)'],
      },
      {
        deny: [mergeCall({ owner: 'ACME', pull: [{ base: 'dev' }, { base: 'main' }] })],
        allow: [mergeCall({ labels: ['ok', 'okay'] }), mergeCall({ title: 'a, b', draft: true })],
        ask: [
          mergeCall({ owner: 'acme' }),
          mergeCall({ labels: ['ok', 'no'] }),
          mergeCall({ labels: [] }),
          mergeCall({ labels: 'OK' }),
        ],
      },
    )
  })
})

test('a call that affects the guard asks, regardless of rules and settings', () => {
  const calls = [
    ...splitLines(`echo > ${home}/guard/policy.yaml
      sed -i d $DSH_HOME/guard/policy.yaml
      cd $DSH_HOME && rm -r profiles
      rm -rf ${home}
      python x.py ${home}/cordis.patch.yml
      rm $DSH_HOME/guard/$X
      cp a "$H/guard/policy.yaml"
      rm .dsh/guard.yaml
      mv .dsh x
      dsh-guard-tui --home a allow 1
      npx dsh-guard-tui allow 1
      npx dsh-guard-tui@latest allow 1
      yes | dsh-guard-tui
      dsh-guard-tui tui
      dsh-guard-tui later-command
      ssh box dsh-guard-tui allow 1
      dsh plugin --profile web remove dsh-guard-tui
      tmux -L a send-keys Enter
      tmux new -d \\; send Enter
      screen -S a -X stuff b`),
    ['write', { file_path: `${home}/guard-backups/a` }],
    ['plugin_manager', { action: 'remove_bundle', target: 'dsh-guard-tui' }],
    ['mcp__fs__write_file', { path: `${home}/guard/policy.yaml` }],
  ]
  const harmless = [
    'cat $DSH_HOME/guard/policy.yaml',
    'dsh-guard-tui status',
    'dsh-guard-tui --help',
    'tmux ls',
    'npm $X',
    ['plugin_manager', { action: 'list_bundles' }],
    'echo > $X',
    '$X',
    'rm -rf build',
    'echo "a',
  ]
  for (const policy of [{ version: 1 }, { enabled: false, allow: ['*', 'write(/**)'] }])
    expectVerdicts(policy, { ask: calls, allow: harmless })
  expectVerdicts('', { allow: calls })
})

test("a dry run disables deny but not ask, and a profile's lists extend the top-level ones", () => {
  const rules = {
    deny: ['bash(a)'],
    ask: ['bash(b)'],
    default: 'p',
    profiles: { p: { deny: ['bash(c)', 'grep'], ask: ['bash'], allow: ['bash(d)', 'bash(a)', 'bash(b)'] } },
  }
  expectVerdicts(rules, { deny: ['a', 'c', ['grep', {}]], ask: ['b', 'e'], allow: ['d'] })
  expectVerdicts({ ...rules, dryRun: true }, { ask: ['b', 'c', 'e'], allow: ['a', 'd'] })
})

test('only an unsandboxed rule auto-approves an escalation, and only if the user could be asked', () => {
  const policy = { allow: [{ rule: 'bash(npm install)', unsandboxed: true }, 'bash(make)', 'write(**)'] }
  const options = { hostRequiresApproval: 'escalation' }
  expectVerdicts(
    policy,
    {
      allow: ['cd sub && npm install | tail'],
      ask: ['ls', 'make', 'npm install && make', 'npm install > a', 'npm install $(make)'],
    },
    options,
  )
  expectVerdicts(policy, { ask: ['npm install'] }, { hostRequiresApproval: true })
  expectVerdicts(policy, { deny: ['npm install'] }, { ...options, caller: { approvalsOn: false } })
  expectVerdicts(policy, { deny: ['npm install'] }, { ...options, caller: { role: 'subagent' } })
})
