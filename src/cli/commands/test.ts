import { readFileSync } from 'node:fs'
import * as v from 'valibot'
import { describeError, UserFacingError } from '../../base/user-facing-error.ts'
import { formatTime } from '../../base/quantities.ts'
import { t, translateValue } from '../../base/translate.ts'
import type { DryRunResult, DryRunCall } from '../../ipc/home-protocol.ts'
import type { HomeState } from '../../client/home-state.ts'
import { replayAudit } from '../../client/replay-audit.ts'
import { evaluateCallsInBatches, createShellCall } from '../../client/evaluate-in-batches.ts'
import { getEffectivePolicyText } from '../../policy/effective-policy.ts'
import { requirePolicy, parsePolicy } from '../../policy/parse.ts'
import { decodeText, readRequiredText } from '../../policy/yaml/file.ts'
import { describeRule } from '../../formatters/rules.ts'
import { UsageError, type Invocation, type CommandHandler } from '../invocation.ts'
import { readPresets, requirePreset, withHome } from '../open-home.ts'
import { JsonArrayWriter, printLine, printTable } from '../output.ts'
import { printConfinement } from './print-confinement.ts'

const callLineSchema = v.union([
  v.object({ tool: v.string(), arguments: v.optional(v.unknown(), {}) }),
  v.pipe(
    v.object({ command: v.string() }),
    v.transform(({ command }) => createShellCall(command)),
  ),
])

function readCalls(path: string): DryRunCall[] {
  return decodeText(readFileSync(path === '-' ? 0 : path))
    .split(/\r\n?|\n/)
    .flatMap((text, index) => {
      try {
        return text.trim() ? v.parse(callLineSchema, JSON.parse(text)) : []
      } catch (error) {
        throw new UserFacingError('test.badLine', { path, line: index + 1, cause: describeError(error) })
      }
    })
}

function parseCallOptions({ operand, options: { tool, args, calls, audit } }: Invocation): DryRunCall[] {
  if ([operand, tool, calls, audit].filter(Boolean).length !== 1 || (args && !tool)) throw new UsageError('test.usage')
  if (calls) return readCalls(calls)
  if (!tool) return operand ? [createShellCall(operand)] : []
  try {
    return [{ tool, arguments: JSON.parse(args ?? '{}') }]
  } catch (error) {
    throw new UsageError('test.badArguments', { cause: describeError(error) })
  }
}

function readPolicyText(home: HomeState, file: string | undefined): string {
  if (file === undefined) return (home.requirePolicy(), getEffectivePolicyText(home.files))
  const text = readRequiredText(file)
  requirePolicy(parsePolicy(text), file)
  return text
}

const serializeResult = ({ verdict, cause, problem, parts, confinement }: DryRunResult) => ({
  verdict,
  cause,
  problem,
  parts: parts.map(({ text, verdict: operationVerdict, rule }) => ({
    text,
    verdict: operationVerdict,
    rule: rule ? (rule.pattern ?? rule.kind) : null,
    source: rule,
  })),
  confinement,
})

async function printCallResult(heading: string, { cause, problem, parts }: DryRunResult): Promise<void> {
  printLine(heading)
  await printTable(
    parts.map(({ text, verdict, rule }) => [
      translateValue('verdict', verdict),
      rule ? `${text}  ← ${describeRule(rule)}` : text,
    ]),
    '  ',
  )
  if (cause) printLine(`  ${t('explain.denied', { cause: problem ?? translateValue('cause', cause) })}`)
}

async function printAuditReplay(
  home: HomeState,
  params: { policy: string; confined?: boolean },
  json: JsonArrayWriter | undefined,
): Promise<void> {
  let [totalCount, changedCount] = [0, 0]
  for await (const page of replayAudit(home.client, params, 'newer')) {
    for (const result of page) {
      const { record, was: loggedVerdict, verdict } = result
      const { time, tool, summary } = record
      totalCount++
      if (json) await json.writeItem({ ...serializeResult(result), was: loggedVerdict, time, tool, summary })
      else if (loggedVerdict !== verdict) {
        changedCount++
        await printCallResult(
          `${formatTime(time)}  ${translateValue('verdict', loggedVerdict)} → ${translateValue('verdict', verdict)}  ${tool}  ${summary}`,
          result,
        )
      }
    }
  }
  if (!json) printLine(t('test.replayed', { total: totalCount, changed: changedCount }))
}

export const runTestCommand: CommandHandler = invocation => {
  const { options } = invocation
  const requestedCalls = parseCallOptions(invocation)
  return withHome(invocation, 'files', async home => {
    const policy = readPolicyText(home, options.policy)
    const preset = options.preset?.toLowerCase()
    if (preset) requirePreset(preset, await readPresets(home), parsePolicy(policy).policy)
    const json = options.json ? new JsonArrayWriter() : undefined
    if (options.audit) await printAuditReplay(home, { policy, confined: options.confined }, json)
    const calls = requestedCalls.map((call): DryRunCall => ({
      ...call,
      preset,
      role: options.subagent ? 'subagent' : 'main',
    }))
    const params = { policy, cwd: options.cwd, confine: !options.calls, confined: options.confined }
    for await (const result of evaluateCallsInBatches(home.client, params, calls)) {
      await (json
        ? json.writeItem(serializeResult(result))
        : printCallResult(translateValue('verdict', result.verdict), result))
      if (!json) await printConfinement(home, result.confinement)
    }
    json?.end()
    return 0
  })
}
