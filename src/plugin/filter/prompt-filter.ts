import type { ToolVisibility, PromptFilter } from '../dsh/prompt.ts'
import type { OutgoingTools } from './agent-tools.ts'
import { isHidden, type Mask } from './mask.ts'

const getToolVisibility = (mask: Mask, alsoHidden: ReadonlySet<string>): ToolVisibility => ({
  palette: mask.plan.palette,
  isHidden: name => alsoHidden.has(name) || isHidden(mask, name),
  areResourcesOff: server => mask.plan.getServer(server).resources.state === 'off',
  isServerUnused: server => {
    const { tools, resources } = mask.plan.getServer(server)
    return tools.length > 0
      ? tools.every(({ state, name }) => state !== 'on' && (!mask.loaded.has(name) || alsoHidden.has(name)))
      : resources.state === 'off'
  },
})

export const createPromptFilter = ({ mask, outsidePrefix, unlisted, sentAdvice }: OutgoingTools): PromptFilter => ({
  sentAdvice,
  systemPrompt: getToolVisibility(mask, outsidePrefix),
  callable: getToolVisibility(mask, new Set()),
  hiddenOwn: mask.hiddenOwn,
  unmasked: [...mask.hiddenOwn, ...outsidePrefix],
  isUnlisted: name => unlisted.has(name) || isHidden(mask, name),
})
