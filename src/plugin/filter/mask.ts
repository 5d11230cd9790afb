import type { AgentStatus } from '../../ipc/host-protocol.ts'
import { isLoadable, type ToolPlan } from '../../policy/tool-plan.ts'
import type { History } from '../dsh/history.ts'
import type { AgentLoader } from '../loading/agent-loader.ts'

/** The state of each of an agent's tools. */
export interface Mask {
  plan: ToolPlan
  /** Tools that are not on, and whose schema is still sent. */
  shown: ReadonlySet<string>
  /** The tools of `shown` that only the history or a compaction summary keeps. */
  kept: AgentStatus['kept']
  /** The tools of `shown` that can be called. */
  loaded: ReadonlySet<string>
  /** The number of tools that are off and whose schema is sent. */
  blocked: number
  hiddenOwn: string[]
  savedBytes: number
}

/**
 * Decides which of the tools that `plan` hides keep their schema. With `followsHistory`, those that the history mentions
 * do. `allowlist` is the argument for DSH's mask, and is undefined if that mask would remove nothing.
 */
export function computeMask(
  plan: ToolPlan,
  history: History,
  loader: Pick<AgentLoader, 'has' | 'selectEvictedTools'>,
  followsHistory: boolean,
): { mask: Mask; allowlist: string[] | undefined } {
  const { usedTools, calledTools, summaryWords, serverLoadedTools } = history
  const shown = new Set<string>()
  const loaded = new Set<string>()
  const allowlist = [...plan.enabledNames]
  const mask: Mask = { plan, shown, kept: [], loaded, blocked: 0, hiddenOwn: [], savedBytes: 0 }

  // A compaction can drop a load and keep the schema in the request, by a later call or a word in its summary.
  const isInUse = (name: string) =>
    serverLoadedTools.has(name) || (followsHistory && (usedTools.has(name) || summaryWords.has(name)))
  const loadedNames = new Set(
    plan.hiddenTools.flatMap(tool =>
      isLoadable(tool) && (loader.has(tool.name) || (plan.loader && isInUse(tool.name))) ? tool.name : [],
    ),
  )
  const evicted = loader.selectEvictedTools([...loadedNames])

  for (const tool of plan.hiddenTools) {
    const { name } = tool
    const isLoaded = loadedNames.has(name)
    const isBlocked = plan.policy.settings.behavior === 'block' && tool.state === 'off'
    const because = calledTools.has(name) ? 'history' : summaryWords.has(name) ? 'summary' : undefined
    if (evicted.has(name) || (!isLoaded && !isBlocked && !(followsHistory && because))) {
      mask.savedBytes += tool.bytes
      if (tool.layer !== 'restrictable') mask.hiddenOwn.push(name)
      continue
    }
    shown.add(name)
    if (tool.layer === 'restrictable') allowlist.push(name)
    if (isLoaded) loaded.add(name)
    else if (tool.state === 'off') mask.blocked++
    if (!isLoaded && !isBlocked && because) mask.kept.push({ tool: name, because })
  }
  return { mask, allowlist: shown.size + mask.hiddenOwn.length < plan.hiddenTools.length ? allowlist : undefined }
}

export const isHidden = ({ plan, shown }: Mask, name: string): boolean =>
  (plan.tools.get(name)?.state ?? 'on') !== 'on' && !shown.has(name)
