import { tmpdir } from 'node:os'
import { resolveLinkTarget } from '../base/links.ts'
import { containsPath, type Paths } from '../base/paths.ts'
import type { AgentStatus } from '../ipc/host-protocol.ts'
import { getToolPrefix } from '../policy/palette.ts'
import type { SandboxPolicy } from './dsh/hooks.ts'

const MAX_REPORTED_TOOLS = 20

/** The tools that act outside DSH's sandbox, with each MCP server as one pattern. */
export function filterUnconfinedTools(tools: readonly string[], unconfinedNames: readonly string[]): string[] {
  const found = tools.flatMap(name =>
    name.startsWith('mcp__') ? `${getToolPrefix(name)}*` : unconfinedNames.includes(name) ? name : [],
  )
  return [...new Set(found)].slice(0, MAX_REPORTED_TOOLS)
}

/** Returns a function that lists the sandbox permissions that let an agent write `paths.policy` or `paths.run`. */
export function createExposureCheck(paths: Paths): (sandbox?: SandboxPolicy) => AgentStatus['exposure'] {
  const targets = [paths.run, paths.policy].map(resolveLinkTarget)
  const containsTarget = (directory: string) => targets.some(target => containsPath(directory, target))
  const isInTempDirectory = ['/tmp', tmpdir()].map(resolveLinkTarget).some(containsTarget)
  return sandbox => {
    if (!sandbox || sandbox.mode === 'danger-full-access') return ['fullAccess']
    if (sandbox.mode === 'read-only') return []
    const writableRoots = [sandbox.workspaceRoot, ...(sandbox.additionalWritableRoots ?? [])].map(resolveLinkTarget)
    const exposure: AgentStatus['exposure'] = writableRoots.some(containsTarget) ? ['workspace'] : []
    return isInTempDirectory ? [...exposure, 'tempFolder'] : exposure
  }
}
