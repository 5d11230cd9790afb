import { escapeText } from '../../../base/escape.ts'
import { formatTime, formatDuration } from '../../../base/quantities.ts'
import { t } from '../../../base/translate.ts'
import { describeHost, describeAgentNode, type AgentTreeNode } from '../../../client/agent-tree.ts'
import type { AgentDetails } from '../../../ipc/agent.ts'
import { describeRetainedSchemas, describeTokens } from '../../../formatters/agents.ts'
import { describeCall, abbreviateId } from '../../../formatters/requests.ts'
import { describeGrant } from '../../../formatters/rules.ts'
import { buildProgramBlocks, buildFieldBlocks } from '../../text/blocks.ts'
import { BLANK, type Block } from '../../text/document.ts'
import { createSpan } from '../../text/line.ts'

export function buildAgentSummaryBlocks(agentNode: AgentTreeNode): Block[] {
  const { agent, home, host } = agentNode
  const { id, preset, call, repeats, tokens } = agent
  const locationLabels = [
    describeHost({ home, host }),
    agent.workspace && home.abbreviatePath(agent.workspace),
    preset !== null && t('card.preset', { preset }),
    abbreviateId(id),
  ]
  return [
    { text: escapeText(describeAgentNode(agentNode)), style: 'bold' },
    ...(repeats
      ? [
          {
            text: t('agents.repeats', { count: repeats.count, call: describeCall(repeats) }),
            style: 'bad' as const,
            prefix: [createSpan('↻ ', 'bad')],
          },
        ]
      : []),
    ...(call ? [{ text: describeCall(call), prefix: [createSpan('▸ ', 'accent')] }] : []),
    ...(agent.jobs ?? []).map(job => ({ text: escapeText(job.summary), prefix: [createSpan('& ', 'accent')] })),
    { text: describeTokens(tokens) },
    { text: locationLabels.filter(Boolean).join(' · '), style: 'dim' },
  ]
}

export function buildAgentDetailBlocks({ mask, loadedTools, grants, calls, program }: AgentDetails): Block[] {
  const { profile, kept, savedBytes: _saved, role: _role, preset: _preset, ...counts } = mask
  const noneText = t('common.none')
  const grantTexts = grants.map(grant => `${describeGrant(grant)} (${formatDuration(grant.expiresAt - Date.now())})`)
  return [
    ...buildFieldBlocks([
      { label: t('column.profile'), text: `${profile ?? noneText}: ${t('agents.mask', counts)}` },
      ...describeRetainedSchemas(kept).map(text => ({ label: '', text })),
      { label: t('agents.loaded'), text: loadedTools.join(', ') || noneText },
      { label: t('agents.grants'), text: grantTexts.join('\n') || noneText },
    ]),
    BLANK,
    { text: t('agents.latestCalls'), style: 'dim' },
    ...calls.map(call => ({
      text: describeCall(call),
      prefix: [
        createSpan(`${formatTime(call.since).slice(11)} `, 'dim'),
        call.ok ? createSpan('✓ ', 'good') : createSpan('✗ ', 'bad'),
      ],
    })),
    ...buildProgramBlocks(program),
  ]
}
