// DSH 0.2.1: one tools service, which has a private `view()` and executes one call at a time.
import type { Generation } from '../generation.ts'
import type { Assembly, Execution, ExecutionResult, ToolDefinition } from '../services.ts'

interface NestedExecution extends Omit<Execution, 'token'> {
  parent?: symbol
}

export interface ToolsV02 {
  get(name: string, scope?: object): ToolDefinition | undefined
  view(scope?: object): {
    visible: ReadonlyMap<string, ToolDefinition>
    knownNames: ReadonlySet<string>
    restrictableNames: ReadonlySet<string>
  }
  modeFor(scope?: object): string
  execute(execution: NestedExecution): Promise<ExecutionResult>
}

export const V02_METHODS = ['get', 'view', 'modeFor', 'execute']

export const createGenerationV02 = (tools: ToolsV02): Generation => ({
  catalog: {
    listTools: scope => [...tools.view(scope).visible.values()],
    getTool: (name, scope) => tools.get(name, scope),
    listNames(scope) {
      const { knownNames, restrictableNames } = tools.view(scope)
      return { known: knownNames, inherited: restrictableNames }
    },
    isCodeMode: agent => !['native', 'both'].includes(tools.modeFor(agent)),
  },
  invoker: {
    getTarget: ({ name, agent, parent }: NestedExecution) => ({
      toolName: name,
      // A lookup scans every tool, and its result follows the current masks.
      get definition() {
        return tools.get(name, agent)
      },
      parentToken: parent,
      remoteHost: undefined,
    }),
    invoke: ({ callId, signal, token }, agent, name, args) =>
      tools.execute({ callId, name, arguments: args, signal, agent, parent: token }),
  },
  listing: {
    kind: 'assembled',
    omitTools: (assembly, isOmitted) => ({
      ...assembly,
      tools: (assembly as Assembly & { tools: ToolDefinition[] }).tools.filter(tool => !isOmitted(tool.name)),
    }),
  },
})
