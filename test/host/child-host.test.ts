import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  bashCall,
  toolCall,
  DSH,
  ESCALATION,
  escalateCall,
  GUARD_ROW,
  saveFile,
  useEnvironment,
} from '../harness/use-environment.ts'

/** No dsh profile can import this package by name. For a `TEST_DSH`, `TEST_DSH_ACP` names its `lib/index.js`. */
const ACP_PROVIDER = process.env.TEST_DSH
  ? process.env.TEST_DSH_ACP
  : '/snapshot/node/node_modules/@deepseek-ai/dsh-subagent-acp/lib/index.js'

/** Starts a parent `dsh` that auto-approves its child's requests, and delegates `script` to a child with the plugin. */
function delegateThroughAcp(environment, script, options) {
  const patch = join(environment.stage.root, 'child.patch.yml')
  saveFile(patch, JSON.stringify([{ insert: [GUARD_ROW] }]))
  const env = Object.fromEntries(Object.entries(environment.env).filter(([name]) => /^(?:DSH|DEEPSEEK)_/.test(name)))
  const rows = [
    {
      id: 'acp-child',
      name: ACP_PROVIDER,
      config: { command: DSH, args: ['--profile', 'acp', '--patch', patch], permission: 'allow', env },
    },
    {
      id: 'acp-tool',
      name: '@deepseek-ai/dsh-tool-subagent',
      config: { provider: 'acp', toolName: 'subagent_acp', maxDepth: 'provider-managed' },
    },
  ]
  const delegation = {
    ...toolCall('subagent_acp', { description: 'Errand', prompt: script.task }),
    awaits: script.done,
  }
  environment.headless(environment.scriptModel(delegation), { ...options, rows })
}

test.runIf(ACP_PROVIDER).each([true, false])(
  'a child dsh counts as a subagent, and only the user answers its requests (plugin in the parent: %s)',
  async guard => {
    const environment = await useEnvironment(`${ESCALATION}ask: [bash(touch asked)]\ndefault: { subagents: no-web }`)
    const client = environment.connectApprovalClient()
    const child = environment.scriptModel(
      bashCall('touch asked'),
      escalateCall(bashCall(`touch ${environment.outside('escalated')}`)),
    )
    delegateThroughAcp(environment, child, { guard })

    const first = await client.next()
    expect(first).toMatchObject({ role: 'subagent', summary: 'touch asked' })
    await client.deny(first)
    await client.allow(await client.next(request => request.widensTo))
    await child.done
    expect([environment.inside('asked'), environment.outside('escalated')].map(path => existsSync(path))).toEqual([
      false,
      true,
    ])
    expect(environment.audit.flatMap(({ type, by }) => (type === 'answer' ? by.split(' ')[0] : []))).toEqual([
      'cli',
      'cli',
    ])
    expect(child.requests[0].tools).not.toContain('web_fetch')
  },
)

test.runIf(ACP_PROVIDER)(
  "with no policy, the parent answers its child's requests, as it does without the plugin",
  async () => {
    const environment = await useEnvironment()
    const child = environment.scriptModel(escalateCall(bashCall(`touch ${environment.outside('escalated')}`)))
    delegateThroughAcp(environment, child)
    await child.done
    expect(existsSync(environment.outside('escalated'))).toBe(true)
  },
)
