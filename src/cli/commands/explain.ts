import { findSimilarNames } from '../../base/similar-names.ts'
import { describeProblem } from '../../base/problem.ts'
import { t, translateValue } from '../../base/translate.ts'
import { resolveToolAvailability, isRequestable } from '../../policy/tool-availability.ts'
import { REQUIRED_TOOLS } from '../../calls/tools.ts'
import { getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { evaluatePolicy, createDefaultCaller } from '../../policy/evaluate-policy.ts'
import { getPaletteToolNames } from '../../policy/palette.ts'
import { parseGroupName, isExactToolName } from '../../policy/patterns.ts'
import type { PolicySubject } from '../../policy/policy.ts'
import { getRuleSets } from '../../policy/rules/rule-sets.ts'
import { getPresetTools } from '../../policy/scan.ts'
import { TOOL_PATTERN, VERDICTS } from '../../policy/schema.ts'
import { getKnownNames } from '../../policy/warnings.ts'
import { describeRule } from '../../formatters/rules.ts'
import { UsageError, type CommandHandler } from '../invocation.ts'
import { readPresets, requirePreset, withHome } from '../open-home.ts'
import { printLine, printJson } from '../output.ts'
import { explainGroup } from './explain-group.ts'
import { printConfinement } from './print-confinement.ts'

export const runExplainCommand: CommandHandler = invocation =>
  withHome(invocation, 'hosts', async home => {
    const { preset: requestedPreset, subagent, json } = invocation.options
    const presets = await readPresets(home)
    const subject: PolicySubject = {
      preset: requestedPreset?.toLowerCase() ?? null,
      role: subagent ? 'subagent' : 'main',
    }
    const preset = presets.find(({ id }) => id === subject.preset)
    const presetIds = getKnownNames(presets).presets
    const policy = home.requirePolicy().resolvePresetAliases(presetIds.length > 0 ? presetIds : [subject.preset])
    if (requestedPreset) requirePreset(requestedPreset, presets, policy)
    const toolName = invocation.operand.trim()
    const group = parseGroupName(toolName)
    if (group !== undefined) return explainGroup(policy, group, json)
    if (!TOOL_PATTERN.test(toolName) || !isExactToolName(toolName))
      throw new UsageError('explain.notAName', { value: toolName })
    const paletteTool =
      preset && getPresetTools(preset, subject.role).find(({ name }) => name.toLowerCase() === toolName.toLowerCase())
    const tool = { name: paletteTool?.name ?? toolName, own: paletteTool?.layer === 'own' }
    const availability = resolveToolAvailability(policy, subject, tool)
    const enforcedAvailability = policy.isFiltering
      ? undefined
      : resolveToolAvailability(policy.enforced, subject, tool)
    const requestable = isRequestable(policy, subject, availability)
    const decision = evaluatePolicy(policy, createDefaultCaller(subject), { tool, isListed: true })
    const hasArgumentRules = VERDICTS.some(list =>
      getRuleSets(list, policy, policy.getProfile(subject)).some(source => source.list.hasArgumentRules),
    )
    const profile = policy.getProfile(subject)?.name ?? null
    // An unknown program, so that no program-specific exception applies.
    const calls = [
      {
        tool: tool.name,
        arguments: { command: './script' },
        preset: requestedPreset?.toLowerCase(),
        role: subject.role,
      },
    ]
    const [{ confinement } = {}] =
      availability.state !== 'off' && hasArgumentRules
        ? await home.client.call('tryCalls', { policy: getEffectivePolicyText(home.files), calls, confine: true })
        : []

    if (json) {
      printJson({
        tool: tool.name,
        ...subject,
        profile,
        layer: paletteTool?.layer ?? null,
        ...availability,
        requestable,
        verdict: decision.verdict,
        cause: decision.verdict === 'deny' ? decision.denialReason : undefined,
        wouldBe: enforcedAvailability,
        confinement,
        file: home.policyPath,
      })
      return 0
    }
    const agent = t('explain.agent', { role: t(`role.${subject.role}`), preset: subject.preset ?? t('common.none') })
    printLine(
      t('explain.state', {
        tool: tool.name,
        state: t(`state.${availability.state}`),
        agent,
        rule: describeRule(availability.rule),
      }),
    )
    if (availability.ask) printLine(t('explain.ask', { rule: describeRule(availability.ask) }))
    if (availability.state !== 'off' && hasArgumentRules) printLine(t('explain.seeTest'))
    if (requestable) printLine(t('explain.requestable'))
    if (decision.verdict === 'deny' && decision.denialReason)
      printLine(t('explain.denied', { cause: translateValue('cause', decision.denialReason) }))
    if (enforcedAvailability)
      printLine(
        t('explain.would', {
          state: t(`state.${enforcedAvailability.state}`),
          rule: describeRule(enforcedAvailability.rule),
        }),
      )
    await printConfinement(home, confinement)

    const names = preset ? getPresetTools(preset, subject.role).map(({ name }) => name) : getPaletteToolNames(presets)

    if (!requestedPreset && presetIds.length > 0)
      printLine(t('explain.otherPresets', { presets: presetIds.join(', ') }))
    if (names.length > 0 && !REQUIRED_TOOLS.has(tool.name) && !names.includes(tool.name)) {
      printLine(
        describeProblem({
          key: 'explain.unknownTool',
          params: { name: toolName },
          suggestion: findSimilarNames(toolName, names)[0],
        }),
      )
    }
    return 0
  })
