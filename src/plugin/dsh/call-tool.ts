import { CALL_TOOL, LOAD_TOOLS, RUN_CODE } from '../../calls/tools.ts'
import { appendSchema } from '../model-text.ts'
import type { Generation } from './generation.ts'
import {
  joinTextBlocks,
  type Agent,
  type Block,
  type Parameters,
  type RunContext,
  type ToolSchema,
} from './services.ts'

const SCHEMA: ToolSchema = {
  name: CALL_TOOL,
  description: `Call a tool that ${LOAD_TOOLS} names.`,
  parameters: {
    type: 'object',
    properties: { name: { type: 'string' }, arguments: { type: 'object', additionalProperties: true } },
    required: ['name'],
  },
}

export const formatSchema = ({ name, description, parameters }: ToolSchema): string =>
  JSON.stringify({ name, description, parameters })

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function decodeJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? decodeJson(JSON.parse(value)) : (value ?? {})
  } catch {
    return value
  }
}

function getToolName(input: unknown): string {
  if (isRecord(input) && typeof input.name === 'string') return input.name
  throw new Error(`${CALL_TOOL} takes a tool's name and its arguments.`)
}

/** Extracts the target's arguments from nested, flat or JSON-encoded `input`. Throws if `targetSchema` is ambiguous. */
function unwrapArguments(input: unknown, targetSchema: ToolSchema | undefined): Record<string, unknown> {
  const { name, arguments: nestedArguments, ...siblingFields } = input as Record<string, unknown>
  const hasParameter = (key: string) =>
    Object.hasOwn((targetSchema?.parameters as Parameters | undefined)?.properties ?? {}, key)
  const isFlat = Object.keys(siblingFields).length > 0
  const args = isFlat ? siblingFields : decodeJson(nestedArguments)
  if (isRecord(args) && !(isFlat && (nestedArguments !== undefined || hasParameter('name')))) {
    if (!Object.hasOwn(args, 'arguments') || hasParameter('arguments')) return args
    if ((args.name ?? name) === name) return unwrapArguments({ ...args, name }, targetSchema)
  }
  const text = `Put the arguments of ${String(name)} into \`arguments\`, as one object.`
  throw new Error(targetSchema ? appendSchema(text, formatSchema(targetSchema)) : text)
}

/**
 * Defines `call_tool`, which sends the target call through DSH's whole pipeline, our gate included, under the target's
 * name. `resolveTool` loads the target and returns that name.
 */
export function defineCallTool(
  { catalog, invoker }: Generation,
  agent: Agent,
  resolveTool: (name: string) => string,
): object {
  const withTarget = <T>(input: unknown, use: (name: string, args: unknown) => T): T | undefined => {
    try {
      const name = getToolName(input)
      return name === CALL_TOOL ? undefined : use(name, unwrapArguments(input, catalog.getTool(name, agent)))
    } catch {
      return undefined
    }
  }
  return {
    ...SCHEMA,
    output: { schema: { type: 'string' }, render: (_: unknown, blocks: string) => JSON.parse(blocks) as Block[] },
    presentCall: (input: unknown) =>
      withTarget(input, (name, args) => catalog.getTool(name, agent)?.presentCall?.(args)),
    isConcurrencySafe: (input: unknown) =>
      withTarget(input, (name, args) => catalog.getTool(name, agent)?.isConcurrencySafe?.(args)) === true,
    async execute(input: unknown, outer: RunContext): Promise<string> {
      const name = resolveTool(getToolName(input))
      // The history records a load under the name of the call that made it.
      if ([CALL_TOOL, LOAD_TOOLS, RUN_CODE].includes(name)) throw new Error(`Call ${name} directly.`)
      const args = unwrapArguments(input, catalog.getTool(name, agent))
      const result = await invoker.invoke(outer, agent, name, args)
      for (const context of result.additionalContexts ?? []) outer.deferContext(context)
      if (result.concludesTurn) outer.concludeTurn()
      if (!result.isError) return JSON.stringify(result.content)
      throw new Error(joinTextBlocks(result.content).replace(/^Error: /, ''))
    },
  }
}
