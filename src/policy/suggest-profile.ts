import { estimateTokens } from '../base/quantities.ts'
import { LOAD_TOOLS, REQUIRED_TOOLS } from '../calls/tools.ts'
import { resolveToolAvailability } from './tool-availability.ts'
import { bindProfile } from './edit/changes.ts'
import type { PolicyChange } from './edit/rewrite.ts'
import { getToolPrefix, type PresetPalette } from './palette.ts'
import { Policy, type Role, type PolicySubject } from './policy.ts'
import { scanPreset, type ToolScan, type ScannedTool, type ScanTotals } from './scan.ts'
import type { Profile } from './schema.ts'

/** A tool that is on demand still costs its name in the loader's list. */
const TOKENS_PER_NAME = 4

/** Below these counts, the sample is too small for a suggestion. */
export const MIN_USAGE = { steps: 50, agents: 3 }

/** Usage totals for the agents of one preset and role. */
export interface RoleUsage {
  agents: number
  steps: number
  input: number
  cached: number
  /** The price of a cached token as a fraction of a fresh one's. */
  cachePrice: number
  /** The number of agents that called each tool. */
  users: ReadonlyMap<string, number>
}

export interface ProfileSuggestion extends PolicySubject {
  name: string
  profile: Profile
  agents: number
  steps: number
  /** The tools that are cheaper to send than to load, each with the agents that called it. */
  sent: { name: string; users: number }[]
  onDemand: number
  /** The estimated reduction in input cost, in uncached tokens. */
  savedTokens: number
}

/** Estimates a tool's total cost in uncached tokens, both if always sent and if loaded on demand. */
function createCostEstimator({ agents, steps, input, cached, cachePrice, users }: RoleUsage, totals: ScanTotals) {
  const alwaysSentFactor = agents + cachePrice * (steps - agents)
  const stepCost = input > 0 ? (input - cached * (1 - cachePrice)) / steps : estimateTokens(totals.after)
  // A load takes a step of its own, and its schema then stays for half of a typical agent's steps.
  const loadedFactor = 1 + (cachePrice * steps) / agents / 2
  return ({ name, bytes }: Pick<ScannedTool, 'name' | 'bytes'>) => ({
    on: estimateTokens(bytes) * alwaysSentFactor,
    onDemand:
      TOKENS_PER_NAME * alwaysSentFactor + (users.get(name) ?? 0) * (stepCost + estimateTokens(bytes) * loadedFactor),
  })
}

/** Moves tools only between `on` and `onDemand`. No tool that was off becomes available. */
function repartitionProfile(current: Profile, sent: readonly string[], deferred: readonly string[]): Profile {
  const { mode, tools = [], onDemand = [] } = current
  if (mode !== 'allow' && tools.length > 0) {
    const isWholeProvider = (name: string) =>
      getToolPrefix(name) && !sent.some(other => getToolPrefix(other) === getToolPrefix(name))
    return {
      ...current,
      onDemand: [...new Set(deferred.map(name => (isWholeProvider(name) ? `${getToolPrefix(name)}*` : name)))],
    }
  }
  const onDemandPatterns = mode === 'allow' && !onDemand.includes('*') ? [...tools, ...onDemand] : ['*']
  // Wildcards do not match required tools, so their exact entries must be kept.
  const requiredTools = mode === 'allow' ? tools.filter(name => REQUIRED_TOOLS.has(name)) : []
  const kept = [...sent, ...requiredTools]
  return {
    ...current,
    mode: 'allow',
    tools: kept,
    onDemand: [...new Set(onDemandPatterns)].filter(name => !kept.includes(name)),
  }
}

/** An earlier suggestion may have been edited since, or bound elsewhere. */
function findUnusedName(policy: Policy, requested: string): string {
  let name = requested
  for (let suffix = 2; policy.findProfile(name); suffix++) name = `${requested}-${suffix}`
  return name
}

/** The cheapest profile for `usage`, if that reaches `MIN_USAGE` and the profile saves more than 5%. */
export function suggestProfile(
  policy: Policy,
  preset: PresetPalette,
  role: Role,
  usage: RoleUsage,
): ProfileSuggestion | undefined {
  if (usage.steps < MIN_USAGE.steps || usage.agents < MIN_USAGE.agents) return undefined
  // The code-mode preset may be bound under its other name.
  const subject = { preset: policy.findPresetKey(preset.id) ?? preset.id, role }
  const before = scanPreset(policy.enforced, preset, role)
  const estimateCosts = createCostEstimator(usage, before.totals)
  const movable = before.tools.filter(
    tool => tool.state !== 'off' && !REQUIRED_TOOLS.has(tool.name) && tool.layer !== 'reserved',
  )
  const { sent = [], rest = [] } = Object.groupBy(movable, tool =>
    estimateCosts(tool).on <= estimateCosts(tool).onDemand ? 'sent' : 'rest',
  )
  const getNames = (tools: ScannedTool[]) => tools.map(tool => tool.name)
  const name = findUnusedName(policy, `suggested-${preset.id ?? 'default'}-${role}`)
  const profile = repartitionProfile(policy.getProfile(subject)?.profile ?? {}, getNames(sent), getNames(rest))
  const suggestion = { ...subject, name, profile }

  const updated = new Policy(withSuggestedProfiles([suggestion])(policy.rules)).enforced
  const after = scanPreset(updated, { ...preset, id: subject.preset }, role)
  const estimateTotalCost = ({ tools, totals }: ToolScan) =>
    estimateCosts({ name: '', bytes: totals.after }).on +
    tools.reduce((sum, tool) => sum + (tool.state === 'onDemand' ? estimateCosts(tool).onDemand : 0), 0)
  const savedTokens = Math.round(estimateTotalCost(before) - estimateTotalCost(after))
  const getDisabledSignature = (scan: ToolScan) => String(scan.tools.map(tool => tool.state === 'off'))
  const canLoad = rest.length === 0 || resolveToolAvailability(updated, subject, { name: LOAD_TOOLS }).state === 'on'
  const disablesSameTools = getDisabledSignature(before) === getDisabledSignature(after)
  if (savedTokens <= estimateTotalCost(before) / 20 || !canLoad || !disablesSameTools) return undefined
  const { agents, steps, users } = usage
  const sentTools = sent.map(tool => ({ name: tool.name, users: users.get(tool.name) ?? 0 }))
  return { ...suggestion, agents, steps, sent: sentTools, onDemand: rest.length, savedTokens }
}

/** Saves and binds `suggestions`. `default` is bound last, since a preset's other role inherits from it. */
export const withSuggestedProfiles =
  (suggestions: readonly Pick<ProfileSuggestion, 'name' | 'profile' | 'preset' | 'role'>[]): PolicyChange =>
  rules =>
    suggestions
      .toSorted((a, b) => Number(a.preset === null) - Number(b.preset === null))
      .reduce(
        (updated, { name, profile, preset, role }) =>
          bindProfile(preset, role, name)({ ...updated, profiles: { ...updated.profiles, [name]: profile } }),
        rules,
      )
