// Error messages for a model that calls a tool whose schema it was not sent.
import { isLoadable } from '../policy/tool-plan.ts'
import type { CallResult } from './dsh/hooks.ts'
import type { HostCall } from './dsh/host-call.ts'
import type { AgentTools } from './filter/agent-tools.ts'
import { formatCallToolRequired, formatToolUnlisted, appendSchema } from './model-text.ts'
import { formatSuggestions } from './loading/selection.ts'

const isListed = ({ agent }: AgentTools, tool: string): boolean => agent.log.listLastSentTools().includes(tool)

const describeUnlisted = ({ loader }: AgentTools, tool: string): string =>
  loader.listCache.delivery === 'callTool'
    ? appendSchema(formatCallToolRequired(tool), loader.revealSchema(tool))
    : formatToolUnlisted(tool)

/** A tool may ignore an unknown argument, such as a guessed `dry_run`, so the keys must match its schema first. */
export function validateUnlistedCall(tools: AgentTools, call: HostCall): string | undefined {
  // DSH will not dispatch a tool that the step did not list, so no approval is requested.
  if (!call.isRegistered && !call.program && tools.mask.loaded.has(call.tool)) return describeUnlisted(tools, call.tool)
  if (!tools.loader.isSchemaUnseen(call.tool) || isListed(tools, call.tool)) return undefined
  const { properties, required = [], additionalProperties } = call.parameters ?? {}
  const isKnown = (key: string) => !properties || !!additionalProperties || Object.hasOwn(properties, key)
  const matchesSchema =
    Object.keys(call.fields).every(isKnown) && required.every(key => Object.hasOwn(call.fields, key))
  if (matchesSchema) return undefined
  return appendSchema(`${call.tool} takes other arguments, and did not run.`, tools.loader.revealSchema(call.tool))
}

export function addErrorAdvice(
  tools: AgentTools,
  { tool, program }: HostCall,
  { failure, text: error }: CallResult,
): string | undefined {
  const { plan, loaded } = tools.mask
  if (!plan.loader || program || !failure) return undefined
  const plannedTool = plan.tools.get(tool)
  if (!plannedTool)
    return failure === 'unknown-tool' && !tools.agent.tools.formatSchema(tool)
      ? `${error}. ${formatSuggestions(plan, tool)}`
      : undefined
  if (!isLoadable(plannedTool) || !loaded.has(tool) || isListed(tools, tool)) return undefined
  if (failure === 'unlisted' || failure === 'unknown-tool') return `Error: ${formatToolUnlisted(tool)}`
  const isArgumentError = failure === 'invalid-arguments' && !error.includes(appendSchema('', ''))
  return isArgumentError ? appendSchema(error, tools.loader.revealSchema(tool)) : undefined
}
