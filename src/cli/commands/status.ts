import { VERSION } from '../../base/package.ts'
import { formatList } from '../../base/quantities.ts'
import { translateMessage, t } from '../../base/translate.ts'
import { diagnoseHome } from '../../client/diagnose.ts'
import { unpackPresets } from '../../policy/palette.ts'
import type { CommandHandler } from '../invocation.ts'
import { withHome } from '../open-home.ts'
import { printLine, printJson, printTable } from '../output.ts'

const NEW_HOST_MAX_AGE_MS = 10_000
const MAX_LISTED_PATHS = 10

export const runStatusCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    // A host saves its palette soon after it starts, so only a new host needs a refresh.
    const refresh = home.runningHosts.some(host => Date.now() - host.startedAt < NEW_HOST_MAX_AGE_MS)
    const sections = diagnoseHome(home, unpackPresets(await home.client.call('palettes', { refresh })))
    const untrusted = (await home.client.call('projectFiles', null)).flatMap(({ file, awaitsTrust }) =>
      awaitsTrust ? { label: '', text: t('trust.awaited', { file }), level: 'warning' as const } : [],
    )
    if (untrusted.length > 0) sections.push({ title: t('trust.title'), diagnostics: untrusted })
    // A remote home of an earlier release has no such method.
    const loadProblems = home.info?.isInstalledInHome === undefined ? [] : await home.client.call('verifyStarts', null)
    for (const problem of loadProblems)
      sections[0]?.diagnostics.push({ label: t('status.dshProfile'), text: translateMessage(problem), level: 'error' })
    const { damagedPaths = [] } = home.info?.checkpoints ? await home.client.call('checkpointStore', null) : {}
    if (damagedPaths.length > 0) {
      const paths = formatList(
        damagedPaths.map(path => home.abbreviatePath(path)),
        MAX_LISTED_PATHS,
      )
      sections[0]?.diagnostics.push({
        label: t('status.checkpoints'),
        text: t('status.damagedCopies', { paths }),
        level: 'warning',
      })
    }
    const diagnostics = sections.flatMap(section => section.diagnostics)
    const getTextsByLevel = (level: string) =>
      diagnostics.filter(diagnostic => diagnostic.level === level).map(diagnostic => diagnostic.text)
    const problems = getTextsByLevel('error')
    const warnings = getTextsByLevel('warning')
    if (invocation.options.json) {
      printJson({
        ok: problems.length === 0,
        problems,
        warnings,
        client: VERSION,
        ...home.info,
        settings: home.effectivePolicy.policy?.settings ?? null,
        hosts: [...home.hosts.values()].map(host =>
          host.link === 'up' ? { id: host.id, link: host.link, ...host.status } : host,
        ),
      })
    } else {
      for (const section of sections) {
        printLine(section.title)
        await printTable(
          section.diagnostics.map(({ label, text, level }) => [label, level ? t(`level.${level}`, { text }) : text]),
          '  ',
        )
        printLine()
      }
      const counts = [
        ...(problems.length > 0 ? [t('status.problems', { count: problems.length })] : []),
        ...(warnings.length > 0 ? [t('status.warnings', { count: warnings.length })] : []),
      ]
      printLine(counts.join(' ') || t('status.allWell'))
    }
    return problems.length === 0 ? 0 : 1
  })
