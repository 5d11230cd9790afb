import { RESOURCE_TOOLS } from '../../calls/tools.ts'
import type { Assembly } from './services.ts'
import { omitSdkTools } from './sdk-text.ts'

/** Advice sections that cover several tools, each with a pattern for their names. */
const TOOL_GROUP_SECTIONS: Record<string, RegExp> = {
  'tool:jobs': /^job_/,
  'tool:goal': /_goal$/,
  'tool:pty': /^terminal_/,
  'tool:cordis': /^cordis_/,
  'tool:session-query': /^session_/,
}

export interface Route {
  provider: string
  model: string
  /** Whether a tool can be added in mid-conversation without invalidating the prompt cache. */
  appendsTools: boolean
}

export interface ToolVisibility {
  /** Every tool that the agent would have without this plugin. */
  palette: readonly { name: string }[]
  isHidden(name: string): boolean
  /** Whether the agent can currently use neither the tools nor the resources of the MCP server `server`. */
  isServerUnused(server: string): boolean
  areResourcesOff(server: string): boolean
}

export interface PromptFilter {
  /** The tools that the system prompt omits. */
  systemPrompt: ToolVisibility
  /** Hides only uncallable tools. Advice that only `systemPrompt` omits goes in the history, to keep the cache. */
  callable: ToolVisibility
  /** Hidden own-layer tools, which no mask removes. */
  hiddenOwn: readonly string[]
  /** Tools that the system prompt leaves out, and that no mask removes. */
  unmasked: readonly string[]
  isUnlisted(name: string): boolean
  /** Each advice section as first sent, since it can name other tools. Empty when the prompt may change. */
  sentAdvice: Map<string, string>
  /** Replaces DSH's instruction to a subagent that it cannot request approval. */
  delegation?: string
}

function isAdviceForHiddenTool(section: string, { palette, isHidden }: ToolVisibility): boolean {
  if (!section.startsWith('tool:')) return false
  const toolPattern = TOOL_GROUP_SECTIONS[section]
  if (!toolPattern) return isHidden(section.slice('tool:'.length))
  const members = palette.filter(tool => toolPattern.test(tool.name))
  return members.length > 0 && members.every(tool => isHidden(tool.name))
}

/** The section that tells the model whose resources it can read ends in a JSON list of the servers. */
function filterResourceServers(text: string, { isHidden, areResourcesOff }: ToolVisibility): string {
  const [list] = /\[".*"\]/.exec(text) ?? []
  if (!list) return text
  const servers = (JSON.parse(list) as string[]).filter(server => !areResourcesOff(server))
  return servers.length === 0 || RESOURCE_TOOLS.every(isHidden) ? '' : text.replace(list, JSON.stringify(servers))
}

function filterSectionText({ name, text }: Assembly['sections'][number], filter: ToolVisibility): string {
  if (name === 'mcp-resource-servers') return filterResourceServers(text, filter)
  if (name.startsWith('mcp:')) return text && filter.isServerUnused(name.slice('mcp:'.length)) ? '' : text
  return isAdviceForHiddenTool(name, filter) ? '' : text
}

export function filterPrompt(assembly: Assembly, filter: PromptFilter): Assembly {
  const { delegation, systemPrompt, callable, unmasked } = filter
  const advice: string[] = []
  const resolveSectionText = (section: Assembly['sections'][number]): string => {
    const { name } = section
    if (name === 'tools:sdk') return unmasked.length > 0 ? omitSdkTools(section.text, unmasked) : section.text
    const currentText = filterSectionText(section, systemPrompt)
    const text = (currentText && name.startsWith('tool:') ? filter.sentAdvice.get(name) : undefined) ?? currentText
    const callableText = filterSectionText(section, callable)
    filter.sentAdvice.set(name, text)
    if (callableText !== text) advice.push(callableText)
    return text
  }
  return {
    ...assembly,
    // Emptied, not removed: DSH 0.3 keeps a removed section in effect.
    sections: assembly.sections.map(section => ({ ...section, text: resolveSectionText(section) })),
    // Renamed, because DSH recomputes each context whose name it knows, which would restore the original text.
    contexts: assembly.contexts
      .map(context =>
        delegation !== undefined && context.name === 'subagent:delegation'
          ? { ...context, name: 'guard:delegation', text: delegation }
          : context,
      )
      .concat(advice.length > 0 ? [{ name: 'guard:advice', text: advice.join('\n\n') }] : []),
  }
}
