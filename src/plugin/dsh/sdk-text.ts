/** From DSH 0.4, the SDK has a heading for each tool, then its description and one fenced signature. */
const TOOL_SECTION = /\n\nAvailable `run_code` tool `(.+)`:\n[^]*?^```$/gm

/** Before that, it has interfaces with a member for each tool, indented by two spaces, after a one-line comment. */
const INTERFACE_MEMBER = /^(?: {2}\/\*\* .*\n)? {2}"?([^\s":]+)"?: .*\n(?:(?: {3}| {2}\}).*\n)*/gm

/** The code-mode prompt section `sdk` without the declarations of the tools `names`. */
export const omitSdkTools = (sdk: string, names: readonly string[]): string =>
  sdk.replace(sdk.includes('\ninterface ToolArgsMap') ? INTERFACE_MEMBER : TOOL_SECTION, (declaration, name: string) =>
    names.includes(name) ? '' : declaration,
  )
