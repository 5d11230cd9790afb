import { translateMessage, t } from '../../base/translate.ts'
import { changePolicy, changePolicyText } from '../../client/change-policy.ts'
import { formatOldPluginAdvice } from '../../client/diagnose.ts'
import type { HomeState } from '../../client/home-state.ts'
import { recommendStart } from '../../client/recommend-start.ts'
import { rewritePolicyText } from '../../policy/edit/rewrite.ts'
import { parsePolicy } from '../../policy/parse.ts'
import { withLeanDefault, STARTS, withStart } from '../../policy/starts.ts'
import { createStarterPolicy } from '../../formatters/starter-policy.ts'
import { UsageError, type Invocation, type CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printWarning } from '../output.ts'

function runInstaller(
  invocation: Invocation,
  method: 'install' | 'uninstall',
  onComplete: (home: HomeState, changed: string[], hasFailed: boolean) => Promise<void> | void,
) {
  const { profile = [], dsh } = invocation.options
  return withHome(
    invocation,
    'hosts',
    async home => {
      // An invalid policy blocks every agent turn, so it must be fixed before installing.
      if (method === 'install') home.requirePolicy()
      const { changed, needRestart, failures } = await home.client.call(method, { dshProfiles: profile, dsh })
      await onComplete(home, changed, failures.length > 0)
      if (needRestart.length > 0) printLine(t('install.restart', { names: needRestart.join(', ') }))
      for (const { dshProfile, pid } of home.runningHosts)
        if (needRestart.includes(dshProfile)) printLine(`  ${t('status.hostTitle', { dshProfile, pid })}`)
      for (const failure of failures) printWarning(translateMessage(failure))
      return failures.length > 0 ? 1 : 0
    },
    update => update.type === 'progress' && printLine(translateMessage(update.message)),
  )
}

export const runInstallCommand: CommandHandler = invocation => {
  const requestedStart = invocation.options.start
  const start = STARTS.find(name => name === requestedStart?.toLowerCase())
  if (requestedStart && !start)
    throw new UsageError('usage.badStart', { value: requestedStart, known: STARTS.join(', ') })
  return runInstaller(invocation, 'install', async (home, _changed, hasFailed) => {
    const escalation = !invocation.options['no-escalation']
    const { before, after } = await changePolicyText(home.client, text => {
      if (text.trim() === '') return createStarterPolicy(escalation)
      return escalation ? rewritePolicyText(text, rules => ({ subagentEscalation: true, ...rules })) : text
    })
    if (before.trim() === '') printLine(t('install.policyCreated', { path: home.policyPath }))
    else if (before !== after) printLine(t('install.escalationOn', { path: home.policyPath }))
    if (start) await changePolicy(home.client, withStart(start))
    if (invocation.options.lean) await changePolicy(home.client, withLeanDefault)
    // The description of the start rules would be false for a dsh profile that failed to install.
    if (hasFailed) return
    const { ask = [] } = parsePolicy(after).policy?.rules ?? {}
    const recommendedStart = start === 'auto' || (!start && ask.length === 0) ? await recommendStart(home) : undefined
    if (start) printLine(`${t('start.label')} ${start}. ${t(`start.${start}`)}`)
    if (start && recommendedStart === 'edits') printWarning(t('install.cannotConfine'))
    if (!start && recommendedStart) printLine(t('install.chooseStart', { start: recommendedStart }))
    for (const { name, oldPlugins } of home.info?.dshProfiles ?? [])
      for (const plugin of oldPlugins) printLine(formatOldPluginAdvice(plugin, name))
  })
}

export const runUninstallCommand: CommandHandler = invocation =>
  runInstaller(invocation, 'uninstall', async (home, changed, hasFailed) => {
    if (hasFailed && changed.length === 0) return
    const params = { names: changed.join(', '), policy: home.policyPath, audit: home.info?.audit ?? '' }
    printLine(t(changed.length > 0 ? 'install.removed' : 'install.nothingToRemove', params))
    const path = home.info?.checkpoints
    if (path && !(await home.client.call('checkpointStore', null)).isEmpty)
      printLine(t('install.checkpointsKept', { path }))
  })
