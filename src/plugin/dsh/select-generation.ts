import { UserFacingError } from '../../base/user-facing-error.ts'
import type { Generation } from './generation.ts'
import { createGenerationV02, V02_METHODS, type ToolsV02 } from './generations/v0.2.ts'
import { createGenerationV03, V03_METHODS, type ToolsV03 } from './generations/v0.3.ts'
import { readDshVersion } from './host-info.ts'
import type { DshContext } from './services.ts'

/** `tools.guard` is what denies a call after every other plugin, so enforcement depends on no event's name. */
const COMMON_METHODS = [
  'tools.guard',
  'tools.restrict',
  'tools.register',
  'agents.list',
  'agents.get',
  'systemPrompt.section',
  'systemPrompt.context',
  'systemPrompt.variable',
]

const hasMethod = (context: DshContext, path: string): boolean =>
  typeof path.split('.').reduce<unknown>((owner, key) => Object(owner)[key], context) === 'function'

/** Detects the generation by its methods, never by a version number. Throws if a required method is missing. */
export function selectGeneration(context: DshContext): Generation {
  const isV02 = hasMethod(context, 'tools.view')
  const required = [...COMMON_METHODS, ...(isV02 ? V02_METHODS : V03_METHODS).map(name => `tools.${name}`)]
  const missing = required.filter(path => !hasMethod(context, path))
  // DSH 0.1 has the methods of 0.2.1, but neither this service nor the same session API.
  if (!context.get('profileContext')) missing.push('profileContext')
  if (missing.length > 0)
    throw new UserFacingError('load.unsupportedDsh', {
      version: readDshVersion(context) ?? '?',
      missing: missing.join(', '),
    })
  const tools: unknown = context.tools
  return isV02 ? createGenerationV02(tools as ToolsV02) : createGenerationV03(tools as ToolsV03)
}
