// DSH 0.3 and later: a root registry decides what the model can call, and calls are executed in batches.
import { RUN_CODE } from '../../../calls/tools.ts'
import type { Generation } from '../generation.ts'
import type { Agent, Execution, ExecutionResult, ModelSelection, ToolDefinition } from '../services.ts'

interface DerivedDefinition extends ToolDefinition {
  origin?: DerivedDefinition
}

interface HostedExecution extends Execution {
  definition?: DerivedDefinition
  parent?: { token: symbol }
  host?: { id: string }
}

interface Batch {
  agent: Agent
  signal: AbortSignal
  calls: { type: 'tool-call'; id: string; name: string; arguments: string }[]
}

export interface ToolsV03 {
  /** Asks the root registry. It throws while `scope` has none. */
  get(name: string, scope?: object): ToolDefinition | undefined
  /** Private. It is the only list that has the definitions behind `run_code`. */
  registrations: {
    get(name: string, scope?: object): ToolDefinition | undefined
    getAll(scope?: object): readonly ToolDefinition[]
  }
  /** Private. */
  names(scope?: object): { known: ReadonlySet<string>; restrictable: ReadonlySet<string> }
  execute(batch: Batch): Promise<{
    results: { result: ExecutionResult }[]
    additionalContexts: readonly unknown[]
    concluded: boolean
  }>
}

export const V03_METHODS = ['get', 'registrations.get', 'registrations.getAll', 'names', 'execute']

const getOriginal = (definition: DerivedDefinition): DerivedDefinition =>
  definition.origin ? getOriginal(definition.origin) : definition

export function createGenerationV03(tools: ToolsV03): Generation {
  const getRunCode = (scope: object | undefined) => {
    try {
      return tools.get(RUN_CODE, scope)
    } catch {
      // `scope` has no root registry, and DSH fails its steps with its own error.
      return undefined
    }
  }
  return {
    catalog: {
      listTools: scope => tools.registrations.getAll(scope).concat(getRunCode(scope) ?? []),
      getTool: (name, scope) => (name === RUN_CODE ? getRunCode(scope) : tools.registrations.get(name, scope)),
      listNames(scope) {
        const { known, restrictable } = tools.names(scope)
        return { known, inherited: restrictable }
      },
      isCodeMode: agent => getRunCode(agent) !== undefined,
    },
    invoker: {
      getTarget({ name, definition, parent, host }: HostedExecution) {
        const toolName = definition ? getOriginal(definition).name : name
        // A program always runs on this machine. Its `host` applies to its nested calls.
        const remoteHost = toolName === RUN_CODE ? undefined : host?.id
        return { toolName, definition, parentToken: parent?.token, remoteHost }
      },
      async invoke({ callId, signal }, agent, name, args) {
        const calls = [{ type: 'tool-call' as const, id: callId, name, arguments: JSON.stringify(args) }]
        const { results, additionalContexts, concluded } = await tools.execute({ agent, signal, calls })
        const [first] = results
        if (!first) throw new Error(`DSH returned no result for the call to ${name}.`)
        return { ...first.result, additionalContexts, concludesTurn: concluded }
      },
    },
    listing: {
      kind: 'captured',
      // DSH has no hook for this. If it stops asking `declares`, the model is told to repeat the call instead.
      admitUnlisted({ toolStep }: { toolStep?: { declares(definition: ToolDefinition): boolean } }, isCallable) {
        if (!toolStep) return
        const declares = toolStep.declares.bind(toolStep)
        Reflect.set(toolStep, 'declares', (tool: ToolDefinition) => declares(tool) || isCallable(tool.name))
      },
      getModelSelection: agent =>
        (agent as Agent & { model: { current(): ModelSelection | undefined } }).model.current(),
    },
  }
}
