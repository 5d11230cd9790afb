import { getDisplayWidth } from '../../base/cell-width.ts'
import { escapeText } from '../../base/escape.ts'
import { buildCell, createSpan, type Line, type Style } from './line.ts'

export interface Column<Row> {
  title?: string
  /** The minimum width. Spare cells are distributed up to `max`. */
  width: number
  max?: number
  align?: 'left' | 'right'
  /** Drop order when the table is too wide: highest first. If unset, the column is never dropped. */
  dropOrder?: number
  value(row: Row, width: number): string | Line
  style?(row: Row): Style
}

const COLUMN_GAP = 2

export interface Table<Row> {
  header: Line
  renderRow(row: Row): Line
}

/** The width of the widest of `texts`, capped at `max`. */
export const getMaxTextWidth = (texts: Iterable<string>, max: number): number =>
  Math.min(
    max,
    Iterator.from(texts).reduce((width, text) => Math.max(width, getDisplayWidth(text)), 0),
  )

/** Sizes a column to the content of `rows`, with its `width` capped at `min` and its growth at `max`. */
export function fitColumn<Row>(
  rows: readonly Row[],
  value: (row: Row) => string,
  min: number,
  max: number,
): Column<Row> {
  const cells = getMaxTextWidth(
    rows.map(row => escapeText(value(row))),
    max,
  )
  return { value, width: Math.min(min, cells), max: cells }
}

/** Drops optional columns until the table fits `width`, then distributes the remaining cells. */
export function layOutTable<Row extends object>(specs: readonly (Column<Row> | false)[], width: number): Table<Row> {
  let columns = specs.filter(column => column !== false)
  const getSpareWidth = () => width - columns.reduce((sum, column) => sum + column.width + COLUMN_GAP, -COLUMN_GAP)
  for (const column of columns
    .filter(({ dropOrder }) => dropOrder)
    .sort((a, b) => (b.dropOrder ?? 0) - (a.dropOrder ?? 0))) {
    if (getSpareWidth() < 0) columns = columns.filter(other => other !== column)
  }
  const widths = columns.map(column => column.width)
  for (let spareWidth = getSpareWidth(), hasGrown = true; spareWidth > 0 && hasGrown;) {
    hasGrown = false
    columns.forEach(({ max = 0 }, index) => {
      if (spareWidth === 0 || (widths[index] ?? 0) >= max) return
      widths[index] = (widths[index] ?? 0) + 1
      spareWidth--
      hasGrown = true
    })
  }
  const gap = createSpan(' '.repeat(COLUMN_GAP))
  const joinCells = (renderCell: (column: Column<Row>, width: number) => Line): Line =>
    columns.flatMap((column, index) => [...(index > 0 ? [gap] : []), ...renderCell(column, widths[index] ?? 0)])
  // A table that is kept across frames then lays out each row once, however often the cursor moves.
  const lines = new WeakMap<Row, Line>()
  return {
    header: joinCells((column, cells) => buildCell(column.title ?? '', cells, 'dim', column.align)),
    renderRow: row => {
      const line =
        lines.get(row) ??
        joinCells((column, cells) => buildCell(column.value(row, cells), cells, column.style?.(row), column.align))
      lines.set(row, line)
      return line
    },
  }
}
