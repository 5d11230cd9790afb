const CELL = { width: 8.4, height: 18 }
const PADDING = 12
const [BACKGROUND, FOREGROUND] = ['#1c1f26', '#d7dae0']
const COLOURS = ['#1c1f26', '#ef6b73', '#8fcf7a', '#e6c06c', '#6cb0f0', '#c792ea', '#5ccfd6', '#d7dae0']

const escapeXml = text => text.replace(/[<>&]/g, character => `&#${character.charCodeAt(0)};`)

/** Splits `line` into runs of equal style. Each non-ASCII character is its own run, since its width varies by font. */
function splitStyledRuns(line, columns) {
  const runs = []
  for (let column = 0; column < columns; column++) {
    const cell = line.getCell(column)
    if (cell.getWidth() === 0) continue
    const text = cell.getChars() || ' '
    const style = {
      fill: cell.isFgPalette() ? COLOURS[cell.getFgColor() % 8] : FOREGROUND,
      bold: !!cell.isBold(),
      dim: !!cell.isDim(),
      inverse: !!cell.isInverse(),
    }
    const styleKey = JSON.stringify(style) + (text <= '~' ? '' : '─█░'.includes(text) ? text : column)
    if (runs.at(-1)?.kind !== styleKey) runs.push({ kind: styleKey, column, cells: 0, text: '', ...style })
    runs.at(-1).text += text
    runs.at(-1).cells += cell.getWidth()
  }
  return runs
}

function renderRun({ column, cells, text, fill, bold, dim, inverse }, row) {
  const [x, y, width] = [PADDING + column * CELL.width, PADDING + row * CELL.height, cells * CELL.width].map(value =>
    Number(value.toFixed(1)),
  )
  const colour = inverse ? BACKGROUND : fill
  const renderRect = (top, height, fillColour, opacity = 1) =>
    `<rect shape-rendering="crispEdges" x="${x}" y="${y + top}" width="${width}" height="${height}" fill="${fillColour}" opacity="${opacity}"/>`
  const background = inverse ? renderRect(0, CELL.height, fill) : ''
  if (text.startsWith('─')) return renderRect(9, 1, fill, 0.35)
  if (/^[█░]/.test(text)) return background + renderRect(3, 12, colour, text.startsWith('░') ? 0.15 : dim ? 0.5 : 1)
  const words = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const length = (word.length === text.length ? width : word.length * CELL.width).toFixed(1)
    return `<text x="${(x + index * CELL.width).toFixed(1)}" y="${y + 13.5}" textLength="${length}">${escapeXml(word)}</text>`
  })
  return (
    background +
    (words.length > 0
      ? `<g fill="${colour}"${bold ? ' font-weight="bold"' : ''}${dim ? ' opacity=".6"' : ''}>${words.join('')}</g>`
      : '')
  )
}

/** Renders the active buffer of an xterm.js terminal. */
export function renderTerminalSvg({ cols, rows, buffer }) {
  const [width, height] = [Math.round(cols * CELL.width) + 2 * PADDING, rows * CELL.height + 2 * PADDING]
  const lines = Array.from({ length: rows }, (_, row) =>
    splitStyledRuns(buffer.active.getLine(row), cols)
      .map(run => renderRun(run, row))
      .join(''),
  )
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>
${lines.filter(Boolean).join('\n')}
</svg>
`
}
