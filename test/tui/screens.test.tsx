import { rmSync } from 'node:fs'
import { afterEach, describe, expect, test } from 'vitest'
import { setLanguage, t } from '../../src/base/translate.ts'
import { writeAudit } from '../../src/store/audit-writer.ts'
import { openApp } from '../harness/app.tsx'
import { savePalette } from '../harness/palette.ts'
import { bashCall, saveFile, useEnvironment } from '../harness/use-environment.ts'

const POLICY = `# Mine.
presets:
  standard: small # everyday
  retired: small
profiles:
  small:
    tools: [web_search, web_serch]
`
afterEach(() => setLanguage('auto'))

/** The app on a real home with no host running. */
async function openTestApp(policy = POLICY) {
  const environment = await useEnvironment(policy)
  savePalette(environment)
  return openApp(environment)
}

async function confirmPermissionExpansion(ui) {
  await ui.expectText(t('widening.title'))
  await ui.press('y')
}

describe('Queue', () => {
  test('explains why it is empty, and e enables subagent escalation', async () => {
    const ui = await openTestApp()
    await ui.expectText(/No request is waiting[^]*dsh-guard-tui install[^]*e let subagents ask/)
    await ui.press('e', 'enter')
    await ui.expectText('Subagents can ask now')
    expect(ui.environment.policy).toBe(`${POLICY}subagentEscalation: true\n`)
  })
})

describe('Presets', () => {
  test('shows shipped and custom presets, a binding to a missing preset, and the default row', async () => {
    const ui = await openTestApp()
    await ui.press('2')
    await ui.expectText(
      /Shipped\n ▸ standard +\[small\] +\[–\] +5\/6 .*→.*█[^]*Custom\n +mine[^]*Gone.*\n +retired +small[^]*default[^]*The full coding agent/,
    )
  })

  test('binds a profile with a preview, undoes the change, and clears a binding', async () => {
    const ui = await openTestApp()
    await ui.press('2')
    await ui.expectText('Shipped')
    await ui.press('left', 'enter')
    await ui.moveTo('lazy-mcp')
    await ui.expectText(/4 on, 2 on demand, 0 off[^]*on demand +mcp__db__drop_table, mcp__db__query/)
    await ui.press('enter')
    await ui.expectText('u undoes it')
    expect(ui.environment.policy).toContain('standard: {main: small, subagents: lazy-mcp} # everyday')
    await ui.press('u')
    await expect.poll(() => ui.environment.policy).toBe(POLICY)
    await ui.moveTo('retired')
    await ui.press('x')
    await confirmPermissionExpansion(ui)
    await expect.poll(() => ui.rules().presets).toEqual({ standard: 'small' })
  })

  test('ignores keys for a row that has not been rendered yet', async () => {
    const ui = await openTestApp()
    await ui.expectText('No request')
    for (const key of ['2', 'enter']) ui.pressNow(key)
    await ui.expectText(/Shipped\n ▸ standard/)
    await ui.press('j')
    await ui.expectText(' ▸ mine')
  })

  test('binds both roles unless one is selected', async () => {
    const ui = await openTestApp()
    await ui.press('2')
    await ui.moveTo('mine')
    await ui.press('enter')
    await ui.moveTo('lazy-mcp')
    await ui.press('enter')
    await expect.poll(() => ui.rules().presets.mine).toEqual({ main: 'lazy-mcp', subagents: 'lazy-mcp' })
  })

  test('explains why a preset cannot be copied or deleted', async () => {
    const ui = await openTestApp()
    await ui.press('2')
    await ui.expectText('Shipped')
    await ui.press('c')
    await ui.expectText('needs a running')
    await ui.press('d')
    await ui.expectText('A shipped preset cannot be deleted')
  })
})

describe('Profiles', () => {
  test('the editor cycles tool and provider states, previews the diff, and preserves a concurrent edit', async () => {
    const ui = await openTestApp()
    await ui.press('3', 'enter')
    await ui.expectText(
      /web_serch +! matches nothing[^]*Enabled \(4\)[^]*db \(2\)[^]*Filtered \(1\)[^]*Own-layer \(2\)/,
    )
    await ui.press('x')
    await ui.moveTo('bash')
    await ui.press('a')
    await ui.moveTo('db (2)')
    await ui.press('space')
    await ui.expectText(/2 on demand, 1 off[^]*\* bash +● on, ask[^]*db \(2\) +◐ on demand/)

    ui.environment.setPolicy(`${POLICY.replace('web_serch]', 'web_serch, theirs]')}deny: [ralph]\n`)
    await expect.poll(() => ui.home.files.source.text).toBe(ui.environment.policy)
    await ui.press('s')
    await ui.expectText(/- +tools: \[web_search, web_serch, theirs\]\n \+ +tools: \[web_search, theirs\]/)
    await ui.press('enter')
    await confirmPermissionExpansion(ui)
    await ui.expectText('Saved small')
    expect(ui.rules()).toMatchObject({
      deny: ['ralph'],
      profiles: { small: { tools: ['web_search', 'theirs'], ask: ['bash'], onDemand: ['mcp__db__*'] } },
    })

    ui.environment.setPolicy(`${ui.environment.policy}dryRun: true\n`)
    await ui.press('u')
    await confirmPermissionExpansion(ui)
    await ui.expectText('undone')
    expect([
      ui.rules().dryRun,
      ui.rules().profiles.small.tools.toSorted(),
      ui.rules().profiles.small.ask ?? [],
    ]).toEqual([true, ['theirs', 'web_search', 'web_serch'], []])
  })

  test('creates a profile from typed patterns, renames it and deletes it', async () => {
    const ui = await openTestApp()
    await ui.press('3', 'n', ...'lean', 'enter')
    await ui.expectText('already a profile')
    await ui.press(...'er', 'enter', '+', 'enter', ...'a(b)', 'enter')
    await ui.expectText('looks at a call')
    await ui.press('ctrl+u', ...'web_*,group:own', 'enter', 'q')
    await ui.expectText('Quit without saving?')
    await ui.press('escape', 's', 'enter')
    await expect.poll(() => ui.rules().profiles.leaner).toEqual({ tools: ['web_*', 'group:own'] })
    await ui.expectText('Saved leaner')
    await ui.press('r', ...'-2', 'enter')
    await ui.expectText('Renamed')
    await ui.press('d')
    await ui.expectText(/Delete.*leaner-2/)
    await ui.press('enter')
    await ui.expectText(/leaner-2[^]*y yes/)
    expect(ui.rules().profiles).toHaveProperty('leaner-2')
    await ui.press('y')
    await expect.poll(() => ui.environment.policy).toBe(POLICY)
    expect(ui.quits).toBe(0)
  })

  test('a built-in profile can be overridden and reset, but not deleted', async () => {
    const ui = await openTestApp()
    await ui.press('3')
    await ui.moveTo('soft (no-web)')
    await ui.press('d')
    await ui.expectText('cannot be deleted')
    await ui.press('enter')
    await ui.moveTo('read')
    await ui.press('space', 'space', 's', 'enter')
    await ui.expectText(/soft \(no-web\) +overridden/)
    expect(ui.rules().profiles.soft.tools).toEqual(['web_search', 'web_fetch', 'read'])
    await ui.press('d', 'y')
    await expect.poll(() => ui.environment.policy).toBe(POLICY)
  })
})

test('Tools counts layers, sorts, filters, explains, and removes an unknown name', async () => {
  const ui = await openTestApp()
  await ui.press('4')
  await ui.expectText(/5 restrictable, 1 own-layer[^]*"web_serch".*Did you mean "web_search"/)
  await ui.press('s')
  await ui.expectText(/mcp__db__drop_table +● on +db +restrictable +590 +137\n +mcp__db__query/)
  await ui.moveTo('web_serch')
  await ui.press('x', 'enter')
  await confirmPermissionExpansion(ui)
  await expect.poll(() => ui.rules().profiles.small.tools).toEqual(['web_search'])
  await ui.expectText('Removed')
  await ui.press('/', ...'web', 'enter')
  await ui.expectText(/profile small removes web_search \(line 7\)\n The web_search tool/)
  expect(ui.text()).not.toContain('bash')
})

test('Audit lists the newest first, follows the log, and filters it', async () => {
  const ui = await openTestApp()
  const writeBlockedRecord = tool =>
    writeAudit(ui.environment.paths.audit, {
      type: 'blocked',
      tool,
      summary: 'x\x1b[2Jy',
      arguments: { key: `${tool}-value`, more: tool === 'tool7' ? 'x'.repeat(3000) : '' },
    })
  await ui.press('5')
  await ui.expectText('Nothing is recorded yet')
  for (let index = 0; index < 3000; index++) writeBlockedRecord(`tool${index}`)
  await ui.expectText(/blocked +tool2999 +x\\x1b\[2Jy *\n.*tool2998/)
  await ui.press('/', ...'tool7-', 'enter')
  await ui.expectText(/▸.*tool7 [^]*arguments are large/)
  await ui.press('enter')
  await ui.expectText('key: tool7-value')
})

test('the Audit filter matches the translated text on the screen', async () => {
  const ui = await openTestApp('language: ru')
  for (const outcome of ['denied', 'allowed']) {
    const call = { requestId: outcome, tool: 'bash', summary: `make ${outcome.length}`, sessionId: 's1' }
    writeAudit(ui.environment.paths.audit, { type: 'request', ...call, role: 'subagent', assignment: 'Build' })
    writeAudit(ui.environment.paths.audit, { type: 'answer', ...call, outcome, by: 'tui' })
  }
  await ui.press('5', '/', ...'отклонено', 'enter')
  await ui.expectText(/Сессия · s1\n ▸.*отклонено +Build +bash +make 6/)
  expect(ui.text()).not.toContain('make 7')
})

test('G on Diagnostics puts the last line at the bottom', async () => {
  const ui = (await useEnvironment(POLICY)).tui({ columns: 60, rows: 14 })
  await ui.waitFor('Queue')
  await ui.press('6', 'G')
  await ui.waitFor(/▸.*\n─+\n.*$/)
})

test('Diagnostics changes settings and warns about `behavior: hide`, and every screen shows a policy error', async () => {
  const ui = await openTestApp()
  await ui.press('6', 'j', 'enter')
  await confirmPermissionExpansion(ui)
  await ui.expectText('! Dry run')
  await ui.press('j', 'enter', 'j')
  await ui.expectText('strict providers')
  await ui.press('enter')
  await ui.expectText('behavior: hide')
  await ui.moveTo('language')
  await ui.press('enter', 'j', 'j', 'enter')
  await ui.expectText('Диагностика')
  expect(ui.rules()).toMatchObject({ dryRun: true, behavior: 'hide', language: 'ru' })

  ui.environment.setPolicy('deny: [')
  for (const screen of '123456') {
    await ui.press(screen)
    await ui.expectText('! Политика не загружается: строка 1')
  }
  await ui.press('2', 'x')
  await ui.expectText('Работающие хосты')
  expect(ui.text()).not.toContain('standard')
  expect(ui.environment.policy).toBe('deny: [')
})

describe('permissions are never expanded by accident', () => {
  test('a save that expands permissions lists them, ignores Enter, and asks again if a concurrent edit adds more', async () => {
    const ui = await openTestApp()
    await ui.press('6', 'enter')
    await ui.expectText(
      /This widens access[^]*Filtering is turned off[^]*become available to Main \(standard.*web_search/,
    )
    await ui.press('enter', 'enter')
    expect(ui.environment.policy).toBe(POLICY)

    ui.environment.setPolicy(`${POLICY}deny: [bash]\n`)
    await ui.press('y')
    await ui.expectText(/available to .*: bash/)
    await ui.press('y')
    await expect.poll(() => ui.rules().enabled).toBe(false)
  })

  test('if the policy file is empty or missing, every screen warns, R restores the last valid policy, and saves extend it', async () => {
    const ui = await openTestApp()
    await ui.press('e', 'enter')
    await ui.expectText('Subagents can ask now')
    const lastValidPolicy = ui.environment.policy
    ui.environment.setPolicy('')
    for (const screen of '123456') {
      await ui.press(screen)
      await ui.expectText('! The policy file is empty or gone')
    }
    await ui.press('R')
    await expect.poll(() => ui.environment.policy).toBe(lastValidPolicy)

    rmSync(ui.environment.paths.policy)
    await ui.moveTo('debugLog')
    await ui.press('enter')
    await ui.expectText('debugLog: true')
    expect(ui.environment.policy).toBe(`${lastValidPolicy}debugLog: true\n`)
  })

  test('the warning about a split wildcard remains after a pattern is added', async () => {
    const ui = await openTestApp('profiles: { small: { tools: ["mcp__*"] } }\n')
    await ui.press('3', 'enter')
    await ui.moveTo('query')
    await ui.press('space', '+', 'enter', ...'grep', 'enter', 's')
    await ui.expectText(/Save this change[^]*mcp__\* gave way/)
  })
})

test('the first screen offers the starter rule sets, and Rules switches between them and keeps other rules', async () => {
  const ui = await openTestApp('deny: [bash(make)]\n')
  await ui.expectText(/choose a start:\n auto +Recommended here[^]*edits[^]*careful[^]*tokens/)
  await ui.press('c')
  await ui.expectText('allow: [group:confined')
  await ui.press('enter')
  await ui.expectText(/^(?![^]*choose a start)/)
  await ui.press('8')
  await ui.expectText('Start: auto')
  await ui.press('c')
  await ui.expectText('● auto')
  await ui.press('j', 'j', 'enter')
  await ui.expectText('Start: careful')
  expect(ui.rules()).toMatchObject({ allow: ['group:read-only'], deny: ['bash(make)'] })
  await ui.press('c')
  await ui.expectText('● careful')
  await ui.press('k', 'enter')
  await confirmPermissionExpansion(ui)
  await ui.expectText('Start: edits')
})

test('Rules adds and removes a rule, and evaluates a command line as it is typed', async () => {
  const ui = await openTestApp('version: 1\nask: [group:risky, group:secrets]\n')
  await ui.press('8')
  await ui.expectText(/ask +group:risky/)
  const callFields = { tool: 'bash', summary: 'make all', arguments: { command: 'make all' }, rules: [] }
  writeAudit(ui.environment.paths.audit, { type: 'spared', ...callFields })
  await ui.press('n', 'j', 'enter', ...'bash(make)', 'enter')
  await ui.expectText(/allow → deny +bash +make all/)
  await ui.press('y')
  await ui.expectText(/deny +bash\(make\)/)
  await ui.press('t', ...'ls;make')
  await ui.expectText(/allow +ls\n deny +make .*bash\(make\)/)
  await ui.press('escape', 'G', 'x')
  await confirmPermissionExpansion(ui)
  await expect.poll(() => ui.rules()).toEqual({ version: 1, ask: ['group:risky'], deny: ['bash(make)'] })
})

test('Rules lists a project file, and how often each rule has matched', async () => {
  const environment = await useEnvironment('deny: [bash(git push *)]\n')
  saveFile(environment.inside('.dsh/guard.yaml'), 'deny: [bash(make deploy)]\nallow: [bash(make test)]')
  const session = await (await environment.web()).session()
  await session.turn(bashCall('git push'), bashCall('git push -f'), bashCall('make deploy'))
  const ui = openApp(environment)
  await ui.press('8')
  await expect
    .poll(ui.text, { timeout: 20_000 })
    .toMatch(/git push \*\) +2×[^]*make deploy\) +1× .*guard.yaml[^]*make test\) +0× +not trusted/)
  await ui.press('G', 'x')
  await ui.expectText('belongs to the project')
})
