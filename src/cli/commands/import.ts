import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { UserFacingError } from '../../base/user-facing-error.ts'
import { resolveLinkTarget } from '../../base/links.ts'
import { getHomePaths } from '../../base/paths.ts'
import { describeProblem } from '../../base/problem.ts'
import { formatList } from '../../base/quantities.ts'
import { translateMessage, t } from '../../base/translate.ts'
import { changePolicy } from '../../client/change-policy.ts'
import { formatOldPluginAdvice } from '../../client/diagnose.ts'
import type { HomeState } from '../../client/home-state.ts'
import { getRuleFileProject, findDefaultRuleFiles } from '../../client/rule-files.ts'
import { rewritePolicyText } from '../../policy/edit/rewrite.ts'
import { convertClaudeSettings, preserveAskPrecedence } from '../../policy/import/claude-code.ts'
import { convertCodexConfig } from '../../policy/import/codex-config.ts'
import { convertCodexRules } from '../../policy/import/codex-rules.ts'
import { combineImports } from '../../policy/import/combine.ts'
import { convertLegacySettings } from '../../policy/import/convert-legacy.ts'
import { getLegacyTools } from '../../policy/import/legacy-masks.ts'
import { readPatches, type LegacyPatches, type PatchFile } from '../../policy/import/patch-file.ts'
import { detectFormat, isTrustedByAgent } from '../../policy/import/sources.ts'
import { getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { getPaletteToolNames, type PresetPalette } from '../../policy/palette.ts'
import { Policy, ROLES } from '../../policy/policy.ts'
import { scanPreset, getPresetTools } from '../../policy/scan.ts'
import type { Rules } from '../../policy/schema.ts'
import { getKnownNames, getPolicyWarnings } from '../../policy/warnings.ts'
import { readRequiredText } from '../../policy/yaml/file.ts'
import { readProjectFiles } from '../../store/project-files.ts'
import type { CommandHandler } from '../invocation.ts'
import { readPresets, withHome } from '../open-home.ts'
import { printLine, printJson, printLines, printToStderr } from '../output.ts'

async function readPatchSources(
  { client }: HomeState,
  file: string,
): Promise<{ label: string; patches: LegacyPatches }[]> {
  const groups: PatchFile[][] = file
    ? [[{ path: file, text: readRequiredText(file) }]]
    : (await client.call('patchFiles', null)).map(({ files }) => files)
  return groups
    .map(files => ({ label: files[0]?.path ?? '', patches: readPatches(files) }))
    .filter(({ patches }) => Object.values(patches).some(settings => settings.config))
}

/** Maximum entries of one kind, and maximum warnings, in text output. `--json` lists all. */
const MAX_LISTED_ENTRIES = 3

/** Reads a file of Claude Code or Codex. The result is empty for any other file. */
function readImportSource(path: string, { client, info }: HomeState) {
  const text = readRequiredText(path)
  const format = detectFormat(path, text)
  if (!format) return []
  const project = getRuleFileProject(path)
  const root = project ?? dirname(resolve(path))
  // A file outside the default locations was most likely copied from a project.
  const isStandalone = !project && !findDefaultRuleFiles().includes(join(resolveLinkTarget(root), basename(path)))
  const isTrusted = project
    ? isTrustedByAgent(format, project) ||
      (client.remote === null && !!info && !!readProjectFiles(getHomePaths(info.home), project)[0]?.trusted)
    : // The user's `settings.local.json` applies there only to sessions in the home directory.
      isStandalone || basename(path) !== 'settings.local.json'
  return [{ path, text, format, project, root: isStandalone ? '.' : root, homeDirectory: homedir(), isTrusted }]
}

function importExternalRules(paths: readonly string[], home: HomeState, maxNames: number) {
  const isRemote = home.client.remote !== null
  const sources = paths.flatMap(path => readImportSource(path, home))
  const { claude = [], codexRules = [], codexConfig = [] } = Object.groupBy(sources, source => source.format)
  const files = [
    ...convertClaudeSettings(claude),
    ...codexRules.map(source => ({
      ...source,
      imported: convertCodexRules(source.path, source.text, source.isTrusted),
    })),
    ...convertCodexConfig(codexConfig),
  ]
  preserveAskPrecedence(files.map(({ imported }) => imported))
  return files.map(({ path, project, imported }) => {
    // The project's path may differ on a remote, so only `allow` rules are scoped to it there.
    const rules = imported.scopeToProject(project, isRemote ? ['allow'] : undefined)
    const scope = project ? [{ key: 'import.inProject' as const, params: { path: project } }] : []
    return { label: path, rules, conflicts: [], notes: [...imported.buildSummary(path, maxNames), ...scope] }
  })
}

/** Each preset's tools under the old plugins, and under the new policy. */
function compareToolSets(
  presets: readonly PresetPalette[],
  sources: readonly { patches: LegacyPatches }[],
  rules: Rules,
) {
  const policy = new Policy(rules).resolvePresetAliases(presets.map(({ id }) => id))
  return presets.flatMap(preset =>
    ROLES.map(role => {
      const subject = { preset: preset.id, role }
      const before = sources.reduce(
        (tools, { patches }) => getLegacyTools(patches, subject, tools),
        getPresetTools(preset, role),
      )
      const after = scanPreset(policy, preset, role).tools.filter(tool => tool.state !== 'off')
      return { ...subject, before: before.map(tool => tool.name), after: after.map(tool => tool.name) }
    }),
  )
}

export const runImportCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const { write, json } = invocation.options
    const { operand } = invocation
    const isRemote = home.client.remote !== null
    const files = operand ? [operand] : isRemote ? [] : findDefaultRuleFiles()
    const externalImports = importExternalRules(files, home, json ? Infinity : MAX_LISTED_ENTRIES)
    const sources = operand && externalImports.length > 0 ? [] : await readPatchSources(home, operand)
    if (externalImports.length + sources.length === 0)
      throw new UserFacingError('import.nothing', { where: operand || (home.info?.home ?? '') })
    const presets = await readPresets(home)
    const imports = [
      ...externalImports,
      ...sources.map(({ label, patches }) => ({
        label,
        ...convertLegacySettings(patches, getPaletteToolNames(presets)),
      })),
    ]
    const mergeWithExisting = (rules: Rules) =>
      combineImports({ label: home.policyPath, rules }, imports.slice(externalImports.length), externalImports)

    const { rules, conflicts: mergeConflicts } = mergeWithExisting(home.requirePolicy().rules)
    const conflicts = [...imports.flatMap(entry => entry.conflicts), ...mergeConflicts].map(translateMessage)
    const text = rewritePolicyText(getEffectivePolicyText(home.files), () => rules)
    const written = !!write && conflicts.length === 0
    if (written) {
      await changePolicy(home.client, current => {
        const {
          rules: merged,
          conflicts: [concurrentConflict],
        } = mergeWithExisting(current)
        if (concurrentConflict) throw new UserFacingError(concurrentConflict.key, concurrentConflict.params)
        return merged
      })
    }

    const oldPluginNotes = (home.info?.dshProfiles ?? []).flatMap(({ name, oldPlugins }) =>
      oldPlugins.map(plugin => formatOldPluginAdvice(plugin, name)),
    )
    const warnings = getPolicyWarnings(new Policy(rules), getKnownNames(presets)).map(warning =>
      describeProblem(warning),
    )
    const shouldSummarize = !json && externalImports.length > 0 && warnings.length > MAX_LISTED_ENTRIES
    const displayedWarnings = shouldSummarize ? [t('import.warnings', { total: warnings.length })] : warnings
    const notes = [
      ...externalImports.flatMap(entry => entry.notes).map(translateMessage),
      ...new Set([
        ...imports
          .slice(externalImports.length)
          .flatMap(entry => entry.notes)
          .map(translateMessage),
        ...displayedWarnings,
        ...oldPluginNotes,
      ]),
    ]
    const comparison = sources.length === 0 ? [] : compareToolSets(presets, sources, rules)

    if (json) printJson({ policy: text, rules, written, conflicts, notes, presets: comparison })
    else {
      // Standard output is the policy alone, so that it can be piped.
      if (!write) printLines(text)
      for (const { preset, role, before, after } of comparison) {
        const retainedTools = new Set(after)
        const removedTools = before.filter(name => !retainedTools.has(name))
        const params = {
          preset: preset ?? t('presets.noPreset'),
          role: t(`role.${role}`),
          before: before.length,
          after: after.length,
        }
        printToStderr(t('import.comparison', { ...params, tools: formatList(after, 12) }))
        if (removedTools.length > 0) printToStderr(`  ${t('import.noLonger', { tools: formatList(removedTools, 12) })}`)
      }
      notes.forEach(printToStderr)
      for (const conflict of conflicts) printToStderr(t('level.error', { text: conflict }))
      if (written) printLine(t('edit.saved', { path: home.policyPath }))
      else printToStderr(t(conflicts.length > 0 ? 'import.notWritten' : 'import.useWrite'))
    }
    return conflicts.length > 0 ? 1 : 0
  })
