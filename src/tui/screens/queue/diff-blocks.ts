import { diffWordsWithSpace } from 'diff'
import { t } from '../../../base/translate.ts'
import type { FileChange } from '../../../ipc/request.ts'
import { buildDiffBlock } from '../../text/blocks.ts'
import type { Block, Highlight } from '../../text/document.ts'

/** Word diffs are slow, so their text `length`, `changes` per file and `edits` are bounded. */
const WORD_DIFF_LIMITS = { length: 2000, changes: 200, edits: 60 }

type Hunk = FileChange['hunks'][number]

function countLines(text: string): number {
  let count = 1
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++
  return count
}

/** Highlights the words that differ between `before` and `after`, unless most do. */
function highlightWordDiff(before: string, after: string): [Highlight[], Highlight[]] {
  const isSmall = before.length + after.length <= WORD_DIFF_LIMITS.length
  const changes = (isSmall && diffWordsWithSpace(before, after, { maxEditLength: WORD_DIFF_LIMITS.edits })) || []
  const highlights: [Highlight[], Highlight[]] = [[], []]
  let [oldOffset, newOffset, commonLength] = [0, 0, 0]
  for (const { added, removed, value } of changes) {
    if (removed) highlights[0].push({ from: oldOffset, to: oldOffset + value.length, style: 'removed' })
    else if (added) highlights[1].push({ from: newOffset, to: newOffset + value.length, style: 'added' })
    else commonLength += value.trim().length
    if (!added) oldOffset += value.length
    if (!removed) newOffset += value.length
  }
  return commonLength * 3 >= Math.min(before.length, after.length) ? highlights : [[], []]
}

export function countChangedLines(hunks: readonly Hunk[]): { added: number; removed: number } {
  const runs = hunks.flatMap(hunk => hunk.runs)
  const countBySign = (sign: string) =>
    runs.reduce((sum, run) => sum + (run.sign === sign ? countLines(run.text) : 0), 0)
  return { added: countBySign('+'), removed: countBySign('-') }
}

/** A removed line has its number in the old file, and every other line its number in the new one. */
export function buildHunkBlocks(hunks: readonly Hunk[], isNumbered: boolean): Block[] {
  const ends = hunks
    .slice(-1)
    .map(({ oldStart, newStart, runs }) =>
      runs.reduce((end, run) => end + countLines(run.text), Math.max(oldStart, newStart)),
    )
  const digits = String(ends[0]).length
  let wordDiffCount = 0
  return hunks.flatMap(({ oldStart, newStart, runs }, hunkIndex) => {
    const blocks: Block[] = hunkIndex > 0 ? [{ text: `${' '.repeat(digits)} ⋮`, style: 'dim', code: true }] : []
    runs.forEach(({ sign, text }, index) => {
      const first = sign === '-' ? oldStart : newStart
      const formatGutter = (line: number) =>
        isNumbered ? `${sign === '\\' ? '' : first + line} `.padStart(digits + 1) : ''
      const block = buildDiffBlock(sign, sign === '\\' ? t('card.noNewline') : text, formatGutter)
      const removal = sign === '+' && runs[index - 1]?.sign === '-' ? blocks.at(-1) : undefined
      if (removal && wordDiffCount++ < WORD_DIFF_LIMITS.changes)
        [removal.highlights, block.highlights] = highlightWordDiff(removal.text, text)
      if (sign === ' ' || sign === '-') oldStart += countLines(text)
      if (sign === ' ' || sign === '+') newStart += countLines(text)
      blocks.push(block)
    })
    return blocks
  })
}
