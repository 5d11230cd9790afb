// The interfaces that abstract over the differences between DSH's generations.
import type {
  Agent,
  Assembly,
  Execution,
  ExecutionResult,
  ModelSelection,
  RunContext,
  ToolDefinition,
} from './services.ts'

/** Lists the tools of a scope: an agent, a preset's scope key, or `undefined` for the global layer. */
export interface ToolCatalog {
  /** The tools that `scope` has under its masks. In code mode these are `run_code` and the tools behind it. */
  listTools(scope: object | undefined): readonly ToolDefinition[]
  /** The tool `name` of `listTools(scope)`, or `undefined` if it is masked or not registered. */
  getTool(name: string, scope: object | undefined): ToolDefinition | undefined
  /** Both sets include dormant tools, which a provider activates with no event. A mask may list only `inherited`. */
  listNames(scope: object | undefined): { known: ReadonlySet<string>; inherited: ReadonlySet<string> }
  /** Whether `agent` can call only `run_code` directly. */
  isCodeMode(agent: Agent): boolean
}

/** What an execution runs, and where. */
export interface ExecutionTarget {
  /** The name under which the tool was registered. A copy for another machine is offered under a different one. */
  toolName: string
  /** `undefined` if DSH will not dispatch the call. */
  definition: ToolDefinition | undefined
  /** The token of the execution that made this one, such as a `run_code` program. */
  parentToken: symbol | undefined
  /** The id of the machine that runs the call, or `undefined` for this one. */
  remoteHost: string | undefined
}

export interface ToolInvoker {
  getTarget(execution: Execution): ExecutionTarget
  /** Runs the tool `name` through DSH's whole pipeline, with the call id and the signal of `outer`. */
  invoke(outer: RunContext, agent: Agent, name: string, args: unknown): Promise<ExecutionResult>
}

/** How a tool that is callable is kept out of the list that a step sends. */
export type ToolListing =
  /** The list is part of the assembled prompt. */
  | { kind: 'assembled'; omitTools(assembly: Assembly, isOmitted: (name: string) => boolean): Assembly }
  /** The list is captured before the prompt is assembled, so only a mask affects it. */
  | {
      kind: 'captured'
      getModelSelection(agent: Agent): ModelSelection | undefined
      /** Lets the step that `assembleContext` belongs to dispatch a tool that it did not list, if `isCallable`. */
      admitUnlisted(assembleContext: object, isCallable: (name: string) => boolean): void
    }

export interface Generation {
  catalog: ToolCatalog
  invoker: ToolInvoker
  listing: ToolListing
}
