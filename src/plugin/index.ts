import type { Context } from '@deepseek-ai/cordis'
import { NAME } from '../base/package.ts'
import { getHomePaths, resolveHome } from '../base/paths.ts'
import type { DshContext } from './dsh/hooks.ts'
import { loadGuard } from './dsh/load-guard.ts'
import { startGuard } from './guard.ts'

export const name = NAME
export const inject = ['tools', 'agents', 'systemPrompt']

export function apply(cordisContext: Context): void {
  const context = cordisContext as unknown as DshContext
  loadGuard(context, () => startGuard(context, getHomePaths(resolveHome())))
}
