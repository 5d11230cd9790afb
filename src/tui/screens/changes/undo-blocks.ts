import { t } from '../../../base/translate.ts'
import { describeAgentNode, type AgentTreeNode } from '../../../client/agent-tree.ts'
import {
  describeSkipCause,
  describeUndoAction,
  describeUndoFailure,
  describeUndoPlan,
  describeUndoResult,
  formatChangedPath,
} from '../../../formatters/changes.ts'
import type { UndoResult } from '../../../ipc/changes.ts'
import { BLANK, type Block } from '../../text/document.ts'
import { buildCell, type Style } from '../../text/line.ts'
import { getMaxTextWidth } from '../../text/table.ts'
import { buildUnsavedBlocks, createRowBlock } from './change-blocks.ts'

/** The order of a plan's files. An undo's deletions are the most important to see. */
const STATUS_ORDER = ['deleted', 'modified', 'created']

interface PathEntry {
  label: string
  text: string
  style?: Style
}

function buildPathBlocks(entries: readonly PathEntry[]): Block[] {
  const labels = new Set(entries.map(({ label }) => label))
  const width = getMaxTextWidth(labels, 16) + 2
  const prefixes = new Map([...labels].map(label => [label, buildCell(label, width, 'accent')]))
  return entries.map(({ label, text, style }) => ({ ...createRowBlock(text, style), prefix: prefixes.get(label) }))
}

const listSkippedEntries = ({ skipped }: UndoResult): PathEntry[] =>
  skipped.map(({ path, cause }) => ({
    label: t('undoDialog.skip'),
    text: `${path}: ${describeSkipCause(cause)}`,
    style: 'warn',
  }))

export function buildPlanBlocks(plan: UndoResult, workingAgents: readonly AgentTreeNode[], isForced: boolean): Block[] {
  const agents = workingAgents.map(describeAgentNode).join(', ')
  const warnings = [
    plan.outcome === 'changed' && t('undoDialog.planChanged'),
    isForced && t('undoDialog.forced'),
    agents && t('undoDialog.pauses', { agents }),
  ]
  const files = plan.files
    .toSorted((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status))
    .map(file => ({ label: describeUndoAction(file), text: formatChangedPath(file) }))
  return [
    { text: describeUndoPlan(plan), style: 'bold' },
    ...warnings.flatMap(text => (text ? createRowBlock(`! ${text}`, 'warn') : [])),
    ...buildUnsavedBlocks(plan.unsaved),
    BLANK,
    ...buildPathBlocks([...listSkippedEntries(plan), ...files]),
  ]
}

export function buildResultBlocks(result: UndoResult): Block[] {
  const failures = result.failed.map(({ path, cause }): PathEntry => ({
    label: t('undoDialog.failure'),
    text: `${path}: ${describeUndoFailure(cause)}`,
    style: 'bad',
  }))
  return [
    { text: describeUndoResult(result), style: 'bold' },
    BLANK,
    ...buildPathBlocks([...failures, ...listSkippedEntries(result)]),
  ]
}
